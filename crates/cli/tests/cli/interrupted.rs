//! A full disk and Ctrl-C. Only `selftest`, `bench` and `man-pages` write files of their own.

use std::fs::{self, File};

use crate::support::{Run, Scratch, TORCH, command};

#[test]
fn output_to_a_full_disk_is_an_error() {
    let inspect = format!("inspect fixtures/built/{TORCH}");
    for args in [
        &inspect,
        "snapshot",
        "targets gfx942 --emit header",
        "completions bash",
    ] {
        let full = File::create("/dev/full").unwrap();
        let run = Run::of(command(args.split(' ')).stdout(full));
        let error = "cannot write to standard output: No space left";
        assert!(run.code == 2 && run.stderr.contains(error), "{run}");
    }
}

fn files_in(scratch: &Scratch, folder: &str) -> usize {
    fs::read_dir(scratch.path(folder)).unwrap().count()
}

mod needs_namespace {
    use std::process::Command;

    use super::*;
    use crate::kernels::simulated;

    /// Runs it with `disk` as a file system of 4 KiB, and lists in `left` the files that stay there.
    fn on_a_full_disk(scratch: &Scratch, rocmkit: &Command) -> Run {
        let script = r#"mkdir -p disk; mount -t tmpfs -o size=4k none disk || exit 99
            "$@"; code=$?; find disk -type f > left; exit $code"#;
        let set = rocmkit
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?)));
        Run::of(
            Command::new("unshare")
                .args(["--map-root-user", "--mount", "sh", "-c", script, "sh"])
                .arg(rocmkit.get_program())
                .args(rocmkit.get_args())
                .envs(set)
                .current_dir(scratch.path("")),
        )
    }

    #[test]
    #[ignore = "needs a mount namespace and clang"]
    fn a_full_disk_is_named_and_keeps_no_temporary_file() {
        let scratch = Scratch::new();
        let run = on_a_full_disk(&scratch, &command(["man-pages", "disk"]));
        assert!(
            run.code == 2 && run.stderr.contains("disk: No space left"),
            "{run}"
        );

        // A cache that cannot be written only costs time, but the compiler needs room.
        for (variable, code, text) in [
            ("ROCMKIT_KERNEL_CACHE", 0, "right answers"),
            ("TMPDIR", 3, "No space left"),
        ] {
            let mut selftest = simulated("selftest --compiler clang --only max", "gfx1100");
            selftest.env_remove("ROCMKIT_KERNEL_CACHE");
            let run = on_a_full_disk(&scratch, selftest.env(variable, scratch.path("disk")));
            assert!(run.code == code && run.stdout.contains(text), "{run}");
            assert_eq!(fs::read_to_string(scratch.path("left")).unwrap(), "");
        }
    }
}

mod needs_clang {
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::Stdio;

    use super::*;
    use crate::kernels::simulated;

    #[test]
    #[ignore = "needs the simulator"]
    fn a_signal_while_compiling_leaves_nothing() {
        // A terminal signals the whole process group, and a batch system often only the command.
        for (kill, signal) in [("-INT -$group", 2), ("-TERM $group", 15)] {
            let scratch = Scratch::new();
            let clang = format!(
                "#!/bin/sh\n\
                 [ $1 = --version ] && exec echo clang version 22\n\
                 touch $TMPDIR/half-written\n\
                 group=$(cut -d' ' -f5 /proc/self/stat); kill {kill}\n\
                 while [ -d /proc/$group ]; do sleep 0.1; done\n"
            );
            scratch
                .write("text", clang)
                .sh("mkdir tmp; install text clang");
            let output = simulated("selftest --compiler clang --only max", "gfx1100")
                .env("ROCMKIT_CLANG", scratch.path("clang"))
                .env("TMPDIR", scratch.path("tmp"))
                .stderr(Stdio::inherit())
                .process_group(0)
                .output()
                .unwrap();
            assert_eq!(output.status.signal(), Some(signal), "{output:?}");
            assert_eq!((files_in(&scratch, "tmp"), output.stdout.len()), (0, 0));
        }
    }
}
