//! HIP and clang come from the ROCm in use. Each case runs in a process with variables of its own.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use rocmkit_kernels::{Clang, Hip};

/// Set in the process that searches.
const CHILD: &str = "ROCMKIT_TEST_SEARCH";

/// What a process with these variables says of HIP, and of clang.
fn found(root: &Path, variables: &[(&str, &str)]) -> [String; 2] {
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env_clear()
        .env(CHILD, root)
        .envs(variables.iter().map(|(name, to)| (name, root.join(to))))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    ["hip", "clang"].map(|name| fs::read_to_string(root.join(name)).unwrap())
}

#[test]
fn the_rocm_in_use_is_searched() {
    if let Some(root) = env::var_os(CHILD) {
        testkit::write(root.as_ref(), "hip", format!("{:?}", Hip::load()));
        testkit::write(root.as_ref(), "clang", format!("{:?}", Clang::find()));
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    let wheels = "venv/lib/python3.12/site-packages/_rocm_sdk_core";
    for install in ["rocm", wheels, "broken"] {
        // It is no program, and the error names it.
        testkit::write(&root, &format!("{install}/lib/llvm/bin/clang"), "");
    }
    for install in ["rocm", wheels] {
        let file = root.join(install).join("lib/libamdhip64.so.7");
        symlink(rocmkit_sim::hip_library().unwrap(), file).unwrap();
    }
    testkit::write(&root, "broken/lib/libamdhip64.so.7", "");

    for (variables, expected, outcome) in [
        (&[("ROCM_HOME", "rocm")][..], "rocm", "Ok"),
        (&[("VIRTUAL_ENV", "venv")], wheels, "Ok"),
        (
            &[("CONDA_PREFIX", "venv"), ("HIP_PATH", "rocm")],
            "rocm",
            "Ok",
        ),
        (
            &[("ROCM_PATH", "nowhere"), ("VIRTUAL_ENV", "venv")],
            wheels,
            "Ok",
        ),
        (
            &[("ROCM_PATH", "broken"), ("HIP_PATH", "rocm")],
            "broken",
            "Err",
        ),
    ] {
        let [hip, clang] = found(&root, variables);
        let install = root.join(expected).display().to_string();
        assert!(
            hip.starts_with(outcome) && hip.contains(&format!("{install}/lib/libamdhip64.so.7")),
            "{variables:?}: {hip}"
        );
        assert!(
            clang.contains(&format!("{install}/lib/llvm/bin/clang")),
            "{variables:?}: {clang}"
        );
    }
}
