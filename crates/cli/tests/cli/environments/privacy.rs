//! Snapshots and `doctor`'s report name nobody, and a snapshot still answers as its machine does.

use testkit::elf::Library;
use testkit::sysfs::RX_7900_XTX;

use crate::support::{Run, Scratch, command};

const NAMES: [&str; 6] = ["alice", "bob", "carol", "dave", "lab7", "example"];

/// A cluster's node. The user's home is a link, and so is a third way there.
fn node() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .machine(&[RX_7900_XTX], &["gfx1100"])
        .rocm("root/gpfs/u/alice", "7.1.0", &["gfx1100", "gfx942"])
        .rocm("root/gpfs/u/bob", "7.1.0", &["gfx1100", "gfx1030"])
        .rocm("root/sw/carol", "7.1.0", &["gfx90a"])
        .link("root/home/alice", "../gpfs/u/alice")
        .link("root/people", "/gpfs/u")
        .link("root/gpfs/u/alice/borrowed", "../../../sw/carol")
        .copy(
            "root/gpfs/u/alice/opt/rocm-7.1.0/lib/hook-alice.so",
            "cpu.so",
        )
        .write("root/opt/dave/README", "")
        .write("root/etc/passwd", "carol:x:1001:1::/:\ndave:x:1002:1::/:\n")
        .write("root/etc/hostname", "lab7.example.org\n")
        .write("root/proc/sys/kernel/osrelease", "6.8.0-lab7-Alice\n");
    let user = Library {
        needs: ["libamdhip64.so.7", "libhipblas.so.3"]
            .map(String::from)
            .into(),
        ..Library::default()
    };
    scratch.write("app.so", user.bytes());
    scratch
}

fn as_alice(scratch: &Scratch, variable: (&str, &str), args: &str) -> Run {
    let mut command = command(args.split(' '));
    command.envs([("USER", "alice"), ("HOME", "/home/alice"), variable]);
    Run::of(command.current_dir(scratch.path("")))
}

#[test]
fn no_format_holds_a_name_unless_asked() {
    let scratch = node();
    for (value, rest) in [
        ("/home/alice/opt/rocm-7.1.0", "~/opt/rocm-7.1.0"),
        ("/people/alice/opt/rocm-7.1.0", "~/opt/rocm-7.1.0"),
        ("/gpfs/u/bob/opt/rocm-7.1.0", "/opt/rocm-7.1.0"),
        ("/lustre/ALICE/lab7/kept", "/lustre/user/host/kept"),
        ("~bob/kept", "/kept"),
        ("/x:'/mnt/e/Users/Bob/kept'", "/kept"),
        ("carol", "ROCM_PATH"),
    ] {
        for args in [
            "snapshot",
            "doctor",
            "doctor --json",
            "doctor --format markdown",
        ] {
            let run = |flag| {
                as_alice(
                    &scratch,
                    ("ROCM_PATH", value),
                    &format!("{args} --root root {flag}"),
                )
            };
            let has_name = |run: &Run| {
                NAMES
                    .iter()
                    .any(|it| run.to_string().to_lowercase().contains(it))
            };
            let (plain, asked) = (run("-v"), run("--keep-names"));
            assert!(
                !has_name(&plain) && plain.stdout.contains(rest),
                "{value} {args}: {plain}"
            );
            assert!(has_name(&asked), "{value} {args}: {asked}");
        }
    }
}

#[test]
fn a_snapshot_without_names_gives_the_same_verdicts() {
    let scratch = node();
    for (homes, served) in [
        (&["/home/alice"][..], "gfx942"),
        (&["/people/alice", "/gpfs/u/bob"], "gfx942"),
        (&["/gpfs/u/bob", "/gpfs/u/alice"], "gfx1030"),
        (&["/home/alice/borrowed", "/home/alice"], "gfx90a"),
        (&["/home/dave", "/gpfs/u/alice"], "gfx942"),
    ] {
        let path =
            Vec::from_iter(homes.iter().map(|it| format!("{it}/opt/rocm-7.1.0/lib"))).join(":");
        let run = |args: &str| as_alice(&scratch, ("LD_LIBRARY_PATH", &path), args);
        let snapshot = run("snapshot --root root").stdout;
        scratch.write("node.json", &snapshot);
        assert_eq!(run("snapshot --machine node.json").stdout, snapshot);
        for gpu in ["gfx90a", "gfx942", "gfx1030"] {
            let expected = if gpu == served {
                "yes"
            } else {
                "no rocblas-no-kernels"
            };
            for machine in ["--root root", "--machine node.json"] {
                let run = run(&format!("check --json app.so --gpu {gpu} {machine}"));
                assert_eq!(run.verdict(), expected, "{path} {gpu} {machine}: {run}");
            }
        }
    }
}

#[test]
fn a_fix_in_the_home_folder_can_be_pasted() {
    let run = as_alice(
        &node(),
        ("ROCM_PATH", "/home/alice/opt/rocm-7.1.0"),
        "doctor --root root",
    );
    assert!(
        run.stdout.contains("export ROCM_PATH=~/opt/rocm-7.1.0 "),
        "{run}"
    );
}
