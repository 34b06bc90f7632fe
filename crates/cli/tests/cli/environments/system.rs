//! Symbol versions, `$LIB` and wheel tags, with this system's own loader and pip as the judges.

use std::process::Command;

use testkit::sysfs::RX_7900_XTX;

use crate::support::{Run, Scratch};

impl Scratch {
    /// A machine at `root` that has this system's glibc.
    fn machine_like_this(&self) -> &Self {
        self.machine(&[RX_7900_XTX], &[]).sh(
            "L=usr/lib/x86_64-linux-gnu; mkdir -p root/$L; cp /$L/libc.so.6 /$L/ld-linux-x86-64.so.2 root/$L",
        )
    }
}

/// PEP 600 and PEP 656: each C library has its own tags.
#[test]
fn a_machine_with_musl_takes_nothing_that_is_for_glibc() {
    let scratch = Scratch::new();
    scratch
        .machine(&[RX_7900_XTX], &[])
        .write("root/lib/ld-musl-x86_64.so.1", "")
        .copy("program", "program");
    assert_eq!(scratch.verdict_on_machine("program"), "no wrong-platform");
    for (tag, verdict) in [
        ("musllinux_1_2", "yes"),
        ("manylinux_2_17", "no wrong-platform"),
    ] {
        let name = format!("sample-1.0-py3-none-{tag}_x86_64.whl");
        scratch.copy(&name, crate::support::SAMPLE);
        assert_eq!(scratch.verdict_on_machine(&name), verdict);
    }
}

mod needs_clang {
    use super::*;

    /// `lib PATH VERSIONS SOURCE INPUT…` links a library whose `f` has the last of `VERSIONS`.
    const TOOLS: &str = r#"
        L=root/usr/lib/x86_64-linux-gnu HIP=root/opt/rocm-7.2.0/lib/libamdhip64.so.7
        lib() {
            out=$1 script=; mkdir -p "$(dirname $1)"; echo "$3" >s.c; : >v
            for v in $2; do script=-Wl,--version-script,v; [ $v = "${2##* }" ] && echo "$v { f; };" >>v || echo "$v {};" >>v; done
            shift 3; clang-22 -shared -fPIC -nostdlib -fuse-ld=lld $script -Wl,-soname,${out##*/} -o $out s.c "$@"
        }
        F='int f(void) { return 0; }' G='int f(void); int g(void) { return f(); }'
    "#;

    /// Whether glibc's loader lists the libraries of our own `path` without an error.
    fn loads(scratch: &Scratch, path: &str) -> bool {
        let mut loader = Command::new("/lib64/ld-linux-x86-64.so.2");
        loader
            .args(["--inhibit-cache", "--library-path"])
            .args([
                "root/opt/rocm-7.2.0/lib:root/usr/lib/x86_64-linux-gnu",
                "--list",
            ])
            .arg(scratch.path(path))
            .current_dir(scratch.path(""));
        let run = Run::of(&mut loader);
        run.code == 0 && !run.to_string().contains("not found")
    }

    #[test]
    #[ignore = "needs clang"]
    fn every_symbol_version_must_be_defined() {
        let scratch = Scratch::new();
        scratch.machine_like_this().sh(&format!(
            "{TOOLS} lib new/libstdc++.so.6 'GLIBCXX_3.4.25 GLIBCXX_3.4.32' \"$F\"; lib new/libmid.so.1 '' \"$G\" new/libstdc++.so.6"
        ));
        let old = "lib $L/libstdc++.so.6 GLIBCXX_3.4.25 \"$F\"";
        let direct = "lib app/a.so '' \"$G\" new/libstdc++.so.6 $HIP";
        let mut answers = Vec::new();
        for script in [
            &format!("{direct}; cp new/libstdc++.so.6 $L"),
            old,
            "lib $L/libstdc++.so.6 '' \"$F\"",
            // A library of the system needs it.
            &format!("{old}; cp new/libmid.so.1 $L; lib app/a.so '' '' new/libmid.so.1 $HIP"),
            "cp new/libstdc++.so.6 $L",
            // The program's own copy comes first, also for what ROCm loads.
            "lib $HIP '' '' new/libmid.so.1; lib app/libstdc++.so.6 GLIBCXX_3.4.25 \"$F\"
             lib app/a.so '' '' $HIP app/libstdc++.so.6 -Wl,--disable-new-dtags,-rpath,'$ORIGIN'",
            &format!("{old}; cp new/libstdc++.so.6 app"),
            "lib app/a.so '' '' $HIP",
        ] {
            scratch.sh(&format!("{TOOLS}{script}"));
            answers.push(loads(&scratch, "app/a.so"));
            let expected = match answers.last() {
                Some(true) => "yes",
                _ => "no missing-symbol-version",
            };
            for path in ["app/a.so", "app"] {
                assert_eq!(scratch.verdict_on_machine(path), expected, "{script}");
            }
        }
        assert_eq!(answers.iter().filter(|it| **it).count(), 4, "{answers:?}");
        assert_eq!(scratch.run("doctor --machine node.json").code, 1);
    }

    #[test]
    #[ignore = "needs clang"]
    fn lib_in_a_run_path_is_the_systems_own() {
        let mut answers = Vec::new();
        for folder in ["lib", "lib64", "lib/x86_64-linux-gnu"] {
            let scratch = Scratch::new();
            scratch.machine_like_this().sh(&format!(
                "{TOOLS} lib app/{folder}/libk.so '' ''; lib app/bin/a.so '' '' $HIP app/{folder}/libk.so -Wl,-rpath,'$ORIGIN/../${{LIB}}'"
            ));
            answers.push(loads(&scratch, "app/bin/a.so"));
            let is_yes = scratch.verdict_on_machine("app/bin/a.so") == "yes";
            assert_eq!(Some(&is_yes), answers.last(), "{folder}");
            scratch.sh("rm -r root/usr");
            assert_eq!(scratch.verdict_on_machine("app/bin/a.so"), "unknown");
        }
        assert!(answers.contains(&true));
    }
}

mod needs_pip {
    use super::*;

    /// What pip, in this folder, would install of each wheel that is named in turn.
    const ASK: &str = r#"
import sys
from pip._internal.models.wheel import Wheel
from pip._internal.utils.compatibility_tags import get_supported
from pip._vendor.packaging.requirements import Requirement
for text in sys.argv[1:]:
    print(Wheel(text).supported(get_supported()) if text.endswith(".whl") else Requirement(text).marker.evaluate({"extra": ""}))
"#;

    fn ask_pip(questions: &[String]) -> Vec<bool> {
        let mut python = Command::new(testkit::cache().join("pip/bin/python"));
        let run = Run::of(python.args(["-c", ASK]).args(questions));
        let answers = Vec::from_iter(run.stdout.lines().map(|it| it == "True"));
        assert!(
            answers.len() == questions.len() && answers.contains(&true) && answers.contains(&false),
            "{run}"
        );
        answers
    }

    #[test]
    #[ignore = "needs pip"]
    fn a_wheel_is_held_to_its_platform_tag() {
        let scratch = Scratch::new();
        scratch.machine_like_this();
        let names = [
            "any",
            "linux_x86_64",
            "manylinux1_x86_64",
            "manylinux2014_x86_64",
            "manylinux_2_28_x86_64",
            "manylinux_2_36_x86_64",
            "manylinux_2_37_x86_64",
            "manylinux_2_99_x86_64",
            "manylinux_2_99_x86_64.manylinux_2_31_x86_64",
            "manylinux_2_28_aarch64",
            "manylinux2010_i686",
            "musllinux_1_2_x86_64",
            "win_amd64",
            "macosx_11_0_x86_64",
        ]
        .map(|tag| format!("sample-1.0-py3-none-{tag}.whl"));
        for (name, installs) in names.iter().zip(ask_pip(&names)) {
            let expected = if installs { "yes" } else { "no wrong-platform" };
            scratch.copy(&format!("wheels/{name}"), crate::support::SAMPLE);
            assert_eq!(
                scratch.verdict(&format!("wheels/{name} --root root")),
                expected,
                "{name}"
            );
            assert_eq!(scratch.verdict("wheels --root root"), expected, "{name}");
            scratch.sh("rm wheels/*");
        }
        let name = "sample-1.0-py3-none-manylinux_2_34_x86_64.whl";
        let run = scratch
            .copy(name, crate::support::SAMPLE)
            .run(&format!("check --json {name} --gpu gfx1100"));
        assert!(run.stdout.contains("glibc 2.34 or later"), "{run}");
    }

    #[test]
    #[ignore = "needs pip"]
    fn a_requirement_counts_only_where_its_marker_holds() {
        let lines = [
            "sys_platform == 'win32'",
            "sys_platform == 'linux'",
            "platform_system != 'Linux' or platform_machine == 'aarch64'",
            "python_version < '3.8'",
            "extra == 'gpu'",
            "extra == 'gpu' or os_name == 'posix'",
        ]
        .map(|marker| format!("torch>=2; {marker}"));
        for (line, is_needed) in lines.iter().zip(ask_pip(&lines)) {
            let scratch = Scratch::new();
            let run = scratch
                .copy("w/k.so", "plain.so")
                .write(
                    "w/k-1.dist-info/METADATA",
                    format!("Name: k\nVersion: 1\nRequires-Dist: {line}\n"),
                )
                .run("check --json w --gpu gfx1100");
            assert_eq!(
                run.stdout.contains("dependency-not-given"),
                is_needed,
                "{line}"
            );
        }
    }
}
