//! Which kernel files rocBLAS and hipBLASLt open. The expected answers are those of their sources:
//! ROCm/rocm-libraries `projects/rocblas/library/src/tensile_host.cpp`@01d27db, and `rocblaslt_auxiliary.cpp`@006ad88.

use testkit::elf::Library;
use testkit::sysfs::{MI210, RX_7900_XTX};

use super::SITE;
use crate::support::Scratch;

const NO: &str = "no rocblas-no-kernels";
const ROCBLAS: &str = "librocblas.so.5";

impl Scratch {
    /// A library that needs HIP and `needs`, and has this run path.
    fn linking(&self, path: &str, needs: &[&str], runpath: Option<&str>) -> &Self {
        let needs = needs.iter().chain(&["libamdhip64.so.7"]);
        let library = Library {
            soname: path.rsplit('/').next().map(str::to_owned),
            needs: needs.map(ToString::to_string).collect(),
            runpath: runpath.map(str::to_owned),
            ..Library::default()
        };
        self.write(path, library.bytes())
    }

    /// The index of `target` in `folder`, and code whose name ends in each of `modes`.
    fn kernel_files(&self, folder: &str, target: &str, modes: &[&str]) -> &Self {
        for mode in modes {
            self.copy(
                &format!("{folder}/Kernels.so-000-{target}{mode}.hsaco"),
                "v4.hsaco",
            );
        }
        self.write(
            &format!("{folder}/TensileLibrary_lazy_{target}.dat"),
            "index",
        )
    }
}

#[test]
fn rocblas_opens_the_first_folder_that_exists() {
    for (with_kernels, for_another_gpu, verdict) in [
        ("a/lib/rocblas/library", "b", "yes"),
        ("a/lib/library", "a/lib/rocblas/library", "yes"),
        ("a/rocblas/library", "a/lib/rocblas/library", "yes"),
        ("Tensile/library", "a/lib/library", "yes"),
        ("a/lib/rocblas/library", "a/lib/library", NO),
        ("a/lib/rocblas/library", "a/rocblas/library", NO),
        ("a/lib/library", "Tensile/library", NO),
        (
            "a/lib/rocblas/library/gfx1100",
            "a/lib/rocblas/library",
            "yes",
        ),
        ("a/lib/rocblas/library", "a/lib/rocblas/library/gfx1100", NO),
        ("a/lib/rocblas/library/gfx110X", "b", NO),
        ("Tensile/library", "a/lib/rocblas/5.2.0/library", NO),
        ("a/lib/rocblas/library/extra", "b", NO),
        (
            "a/lib/rocblas/5.2.0/library",
            "a/lib/rocblas/4.4.0/library",
            "yes",
        ),
        (
            "a/lib/rocblas/4.4.0/library",
            "a/lib/rocblas/5.2.0/library",
            NO,
        ),
    ] {
        let scratch = Scratch::new();
        for top in ["app", "root/opt/x"] {
            scratch
                .linking(&format!("{top}/a/lib/{ROCBLAS}"), &[], None)
                .kernel_files(&format!("{top}/{with_kernels}"), "gfx1100", &[""])
                .kernel_files(&format!("{top}/{for_another_gpu}"), "gfx942", &[""]);
        }
        scratch
            .machine(&[RX_7900_XTX], &["gfx1100"])
            .write("root/etc/ld.so.conf", "/opt/x/a/lib\n/opt/rocm/lib")
            .linking("app/a/lib/app.so", &[ROCBLAS], Some("$ORIGIN"))
            .linking("plain.so", &[ROCBLAS], None);
        let case = format!("{with_kernels} and {for_another_gpu}");
        for path in ["app/a", "app/a/lib/app.so"] {
            assert_eq!(
                scratch.verdict(&format!("{path} --gpu gfx1100 --rocm 7.2")),
                verdict,
                "{case}"
            );
        }
        assert_eq!(scratch.verdict_on_machine("plain.so"), verdict, "{case}");
        let doctor = scratch.run("doctor --root root");
        assert_eq!(doctor.code, i32::from(verdict == NO), "{case}: {doctor}");
    }
}

#[test]
fn rocblas_needs_code_for_its_xnack_mode() {
    for (folder, modes, off, on) in [
        ("", &[""][..], "yes", "yes"),
        ("", &["-xnack-"], "yes", NO),
        ("", &["-xnack+"], NO, "yes"),
        ("", &["-xnack-", "-xnack+"], "yes", "yes"),
        ("", &["", "-xnack-"], "yes", "unknown"),
        ("/gfx90a-xnack+", &[""], NO, "yes"),
    ] {
        let scratch = Scratch::new();
        scratch
            .machine(&[MI210], &[])
            .linking("app/app.so", &[ROCBLAS], Some("$ORIGIN"))
            .linking(&format!("app/{ROCBLAS}"), &[], None)
            .linking("plain.so", &[ROCBLAS], None);
        for home in ["app", "root/opt/rocm-7.2.0/lib"] {
            scratch.kernel_files(&format!("{home}/rocblas/library{folder}"), "gfx90a", modes);
        }
        for (gpu, verdict) in [("gfx90a", off), ("gfx90a:xnack+", on)] {
            let case = format!("{folder} {modes:?} on {gpu}");
            assert_eq!(
                scratch.verdict(&format!("app --gpu {gpu} --rocm 7.2")),
                verdict,
                "{case}"
            );
            assert_eq!(
                scratch.verdict_on_machine(&format!("plain.so --gpu {gpu}")),
                verdict,
                "{case}"
            );
            let doctor = scratch.run(&format!("doctor --machine node.json --gpu {gpu}"));
            assert_eq!(doctor.code, i32::from(verdict == NO), "{case}: {doctor}");
        }
    }
}

#[test]
fn an_index_is_of_no_use_without_code_or_compressed() {
    let scratch = Scratch::new();
    scratch
        .linking("app/app.so", &[ROCBLAS], Some("$ORIGIN"))
        .linking(&format!("app/{ROCBLAS}"), &[], None)
        .kernel_files("app/rocblas/library", "gfx1100", &[]);
    assert_eq!(scratch.verdict("app --gpu gfx1100 --rocm 7.2"), NO);
    scratch
        .kernel_files("app/rocblas/library", "gfx1100", &[""])
        .sh("cd app/rocblas/library; for f in *.dat; do mv $f $f.zlib; done");
    assert_eq!(scratch.verdict("app --gpu gfx1100 --rocm 7.2"), NO);
}

#[test]
fn hipblaslt_has_its_own_places() {
    for (folder, is_found) in [
        ("lib/hipblaslt/library", true),
        ("lib/library", true),
        ("Tensile/library", true),
        ("hipblaslt/library", false),
    ] {
        let scratch = Scratch::new();
        let run = scratch
            .linking(
                "e/lib/app.so",
                &["libhipblaslt-1a2b3c4d.so.1"],
                Some("$ORIGIN"),
            )
            .linking("e/lib/libhipblaslt-1a2b3c4d.so.1", &[], None)
            .kernel_files(&format!("e/{folder}"), "gfx1100", &[""])
            .sh(&format!(
                "cd e/{folder}; for f in *.dat; do mv $f $f.zlib; done"
            ))
            .run("check --json e --gpu gfx1100 --rocm 7.2");
        assert_eq!(run.verdict(), "yes");
        assert_eq!(
            !run.stdout.contains("hipblaslt-no-kernels"),
            is_found,
            "{run}"
        );
    }
}

#[test]
fn a_renamed_rocblas_looks_in_opt_rocm() {
    const RENAMED: &str = "librocblas-1a2b3c4d.so.5";
    for (on_machine, python, verdict) in [
        ("gfx942", "import os", NO),
        ("gfx1100", "import os", "unknown"),
        (
            "gfx942",
            "os.environ['ROCBLAS_TENSILE_LIBPATH'] = here",
            "unknown",
        ),
    ] {
        let scratch = Scratch::new();
        scratch
            .machine(&[RX_7900_XTX], &[on_machine])
            .package("app", "1.0", &[("app.libs/x.so", "cpu.so")])
            .write(
                &format!("{SITE}/app-1.0.dist-info/RECORD"),
                format!("app.libs/{RENAMED},,"),
            )
            .write(&format!("{SITE}/app/__init__.py"), python)
            .linking(
                &format!("{SITE}/app/_C.so"),
                &[RENAMED],
                Some("$ORIGIN/../app.libs"),
            )
            .linking(&format!("{SITE}/app.libs/{RENAMED}"), &[], None)
            .kernel_files(
                &format!("{SITE}/app.libs/rocblas/library"),
                "gfx1100",
                &[""],
            );
        assert_eq!(scratch.verdict_on_machine("venv"), verdict, "{python}");
        let fix = &scratch.run("check --json venv --root root").json()["findings"][0]["fix"];
        assert!(
            fix.to_string().contains("app.libs/rocblas/library"),
            "{fix}"
        );
    }
}

#[test]
fn a_link_to_rocblas_moves_the_place_where_it_looks() {
    let scratch = Scratch::new();
    scratch
        .machine(&[RX_7900_XTX], &["gfx1100"])
        .linking(&format!("c/real/{ROCBLAS}"), &[], None)
        .kernel_files("c/real/rocblas/library", "gfx1100", &[""])
        .link(&format!("c/lib/{ROCBLAS}"), &format!("../real/{ROCBLAS}"))
        .linking("c/app.so", &[ROCBLAS], Some("$ORIGIN/lib"));
    assert_eq!(scratch.verdict_on_machine("c"), NO);
    assert_eq!(scratch.verdict_on_machine("c/app.so"), NO);
    scratch.sh("mv c/real/rocblas c/lib");
    assert_eq!(scratch.verdict_on_machine("c"), "yes");

    scratch
        .linking("plain.so", &[ROCBLAS], None)
        .link(
            &format!("root/usr/local/lib/{ROCBLAS}"),
            &format!("/opt/rocm/lib/{ROCBLAS}"),
        )
        .write("root/etc/ld.so.conf", "/usr/local/lib\n/opt/rocm/lib");
    assert_eq!(scratch.verdict_on_machine("plain.so"), NO);
    assert_eq!(scratch.run("doctor --machine node.json").code, 1);
    let fix = &scratch.run("check --json plain.so --root root").json()["findings"][0]["fix"];
    let value = fix.as_str().unwrap().strip_prefix("export ").unwrap();
    assert_eq!(
        scratch
            .run_with(value, "check --json plain.so --root root")
            .verdict(),
        "yes"
    );
    scratch.link("root/usr/local/lib/rocblas", "/opt/rocm/lib/rocblas");
    assert_eq!(scratch.verdict_on_machine("plain.so"), "yes");
    assert_eq!(scratch.run("doctor --machine node.json").code, 0);
}

#[test]
fn the_variable_is_the_only_place_even_if_it_is_empty() {
    let scratch = Scratch::new();
    scratch
        .machine(&[RX_7900_XTX], &["gfx1100"])
        .linking("plain.so", &[ROCBLAS], None)
        .kernel_files("root/k", "gfx942", &[""]);
    for value in ["", "/nowhere", "/k"] {
        let run = |args: &str| scratch.run_with(&format!("ROCBLAS_TENSILE_LIBPATH={value}"), args);
        scratch.write("node.json", run("snapshot --root root").stdout);
        for machine in [
            "--root root",
            "--machine node.json",
            "--root root --rocm 7.2",
        ] {
            let check = run(&format!("check --json plain.so {machine}"));
            assert_eq!(check.verdict(), NO, "{value}");
            for run in [check, run(&format!("doctor --json {machine}"))] {
                let fix = run.json()["findings"][0]["fix"].to_string();
                assert!(
                    run.code == 1 && fix.contains("unset ROCBLAS_TENSILE_LIBPATH"),
                    "{run}"
                );
            }
        }
    }
}

/// ROCm/rocm-libraries#3413 is on 7.1, and #4781 mended it.
#[test]
fn two_kinds_of_gpu_get_a_warning_before_the_fix() {
    let scratch = Scratch::new();
    scratch.linking("plain.so", &[ROCBLAS], None);
    for (machine, is_warned) in [
        ("gfx908,gfx1030 --rocm 7.1", true),
        ("gfx908,gfx908 --rocm 7.1", false),
        ("gfx908,gfx1030 --rocm 7.14", false),
    ] {
        let run = scratch.run(&format!("check --json plain.so --gpu {machine}"));
        assert_eq!(run.verdict(), "yes");
        assert_eq!(
            run.stdout.contains("wrong results if one process"),
            is_warned,
            "{run}"
        );
    }
}
