//! What the user may not read is "could not look": never a no, and never a yes that rests on it.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use testkit::elf::Library;
use testkit::sysfs::RX_7900_XTX;

use super::SITE;
use crate::support::{Run, Scratch};

const ROCM: &str = "root/opt/rocm-7.2.0";

impl Scratch {
    /// A machine on which `blas.so` runs, and a copy of the binary that anyone may start.
    fn open_to_all() -> Self {
        let scratch = Self::new();
        scratch
            .machine(&[RX_7900_XTX], &["gfx1100"])
            .copy("blas.so", "blas.so")
            .sh(&format!(
                "cp '{}' rocmkit; chmod a+rx .; chmod -R a+w root/dev",
                env!("CARGO_BIN_EXE_rocmkit")
            ));
        scratch
    }

    /// Root reads everything, so it gives that up first.
    fn unprivileged(&self, variable: &str, args: &str) -> Run {
        let mut command = Command::new(self.path("rocmkit"));
        command
            .env_clear()
            .envs(variable.split_once('='))
            .args(args.split(' '));
        if self.path("").metadata().unwrap().uid() == 0 {
            command.uid(65534).gid(65534);
        }
        Run::of(command.current_dir(self.path("")))
    }

    /// `check` says yes, and with `path` closed it says unknown and why, on the machine and on its snapshot.
    #[track_caller]
    fn closing(&self, path: &str, mode: &str, variable: &str, software: &str) -> [Run; 2] {
        let run = |args: &str| self.unprivileged(variable, args);
        let open = run(&format!("check {software} --root root"));
        assert_eq!(open.code, 0, "{path}: {open}");
        self.sh(&format!("chmod {mode} {path}"));
        self.write("node.json", run("snapshot --root root").stdout);
        let machines = ["--root root", "--machine node.json"];
        let checks = machines.map(|it| run(&format!("check {software} {it}")));
        let doctors = machines.map(|it| run(&format!("doctor {it}")));
        self.sh(&format!("chmod 755 {path}"));
        for (index, check) in checks.iter().enumerate() {
            // A snapshot shows only the folders that the machine's own settings lead to.
            let causes = ["Permission denied", "permission", "on the machine itself"];
            let causes = &causes[..2 + index];
            let is_named = causes.iter().any(|it| check.to_string().contains(it));
            assert!(
                check.stdout.starts_with("unknown") && is_named,
                "{path} {mode}: {check}"
            );
        }
        doctors
    }
}

#[test]
fn any_part_of_the_install_or_of_sysfs() {
    let scratch = Scratch::open_to_all();
    for configured in ["/opt/rocm/lib\n", ""] {
        scratch.write("root/etc/ld.so.conf", configured);
        for (path, mode) in [
            ("root/opt", "0"),
            (ROCM, "0"),
            (&format!("{ROCM}/lib"), "0"),
            (&format!("{ROCM}/lib"), "444"),
            (&format!("{ROCM}/lib/libamdhip64.so.7"), "0"),
            (&format!("{ROCM}/lib/librocblas.so.5"), "0"),
            (&format!("{ROCM}/lib/rocblas"), "0"),
            (&format!("{ROCM}/lib/rocblas/library"), "111"),
            ("root/sys", "0"),
            ("root/sys/class/kfd", "0"),
            ("root/dev", "0"),
            ("root/dev/dri", "0"),
        ] {
            for doctor in scratch.closing(path, mode, "", "blas.so") {
                assert_eq!(doctor.code, 3, "{path} {mode}: {doctor}");
            }
        }
    }
}

#[test]
fn a_folder_that_a_variable_or_a_run_path_names() {
    let scratch = Scratch::open_to_all();
    let user = Library {
        needs: vec!["libamdhip64.so.7".to_owned()],
        runpath: Some("/sw/opt/rocm-7.2.0/lib".to_owned()),
        ..Library::default()
    };
    scratch
        .write("user.so", user.bytes())
        .sh("mkdir root/sw; mv root/opt root/sw");
    for (variable, software) in [
        ("ROCM_PATH=/sw/opt/rocm-7.2.0", "blas.so"),
        ("LD_LIBRARY_PATH=/sw/opt/rocm-7.2.0/lib", "blas.so"),
        ("", "user.so"),
    ] {
        for doctor in scratch.closing("root/sw/opt", "0", variable, software) {
            assert_ne!(doctor.code, 1, "{variable}: {doctor}");
        }
    }
    scratch
        .sh("mv root/sw/opt root; cp -r root/opt/rocm-7.2.0/lib/rocblas/library root/kernels")
        .closing(
            "root/kernels",
            "0",
            "ROCBLAS_TENSILE_LIBPATH=/kernels",
            "blas.so",
        );
}

#[test]
fn a_distributions_folder_that_alone_shows_the_install() {
    let (scratch, folder) = (Scratch::open_to_all(), "root/x/lib/x86_64-linux-gnu");
    scratch
        .sh(&format!(
            "mkdir -p root/x/lib; mv {ROCM}/lib {folder}; rm -r root/opt"
        ))
        .copy("plain.so", "plain.so")
        .closing(folder, "0", "ROCM_PATH=/x", "plain.so");
}

#[test]
fn a_folder_of_an_environment() {
    let scratch = Scratch::open_to_all();
    scratch
        .torch()
        .package("ext", "1", &[("ext/_C.so", "extension.so")])
        .sh("rm -r root/opt");
    for folder in ["", "torch", "torch/lib", "torch/lib/rocblas/library"] {
        scratch.closing(&format!("{SITE}/{folder}"), "0", "", "venv");
    }
}

#[test]
fn other_closed_folders_change_nothing() {
    let scratch = Scratch::open_to_all();
    scratch.sh("mkdir -p -m 0 root/root root/opt/containerd root/home/bob");
    let verdict = |args| {
        scratch
            .unprivileged("", &format!("check --json blas.so --root root {args}"))
            .verdict()
    };
    assert_eq!(verdict("-v"), "yes");
    assert_eq!(verdict("--gpu gfx942"), "no rocblas-no-kernels");
    // What the files show stays a no, and a release that is named needs no files.
    scratch.sh(&format!("chmod 0 {ROCM}"));
    assert_eq!(verdict("--gpu gfx1201"), "no no-code-for-target");
    assert_eq!(verdict("--rocm 7.2"), "yes");
    assert_eq!(scratch.unprivileged("", "rocm --root root").code, 3);
    scratch.sh(&format!("chmod 755 {ROCM}; rm -r root/opt/rocm*"));
    assert_eq!(verdict("-v"), "no no-rocm");
    scratch.sh("chmod 755 root/root root/opt/containerd root/home/bob");
}
