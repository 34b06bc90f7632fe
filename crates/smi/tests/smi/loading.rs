//! Which file a backend opens, and whether a process is started for it.

use std::cell::Cell;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use rocmkit_smi::{BackendKind, Smi};
use tempfile::TempDir;
use testkit::write;

/// The loader names the file that it rejects, so none of these has to be a library.
#[test]
fn the_library_comes_from_the_rocm_in_use() {
    let folder = TempDir::new().unwrap();
    let root = folder.path().canonicalize().unwrap();
    let wheels = "venv/lib/python3.12/site-packages/_rocm_sdk_core/lib";
    for libraries in ["rocm/lib", wheels, "conda/lib"] {
        write(&root, &format!("{libraries}/libamdhip64.so.7"), "");
    }
    for libraries in ["rocm/lib", wheels, "smi/lib64"] {
        write(&root, &format!("{libraries}/libamd_smi.so.26"), "");
    }
    for (variables, expected) in [
        (&[("ROCM_HOME", "rocm")][..], "rocm/lib"),
        (&[("VIRTUAL_ENV", "venv")], wheels),
        (&[("VIRTUAL_ENV", "venv"), ("HIP_PATH", "rocm")], "rocm/lib"),
        (&[("ROCM_PATH", "smi"), ("HIP_PATH", "rocm")], "smi/lib64"),
        (
            &[("CONDA_PREFIX", "conda"), ("LD_LIBRARY_PATH", "rocm/lib")],
            "rocm/lib",
        ),
    ] {
        let options = Smi::options()
            .environment(variables.iter().map(|(name, to)| (name, root.join(to))))
            .backend(BackendKind::AmdSmi);
        let error = options.open().unwrap_err().to_string();
        let file = root.join(expected).join("libamd_smi.so.26");
        assert!(
            error.contains(file.to_str().unwrap()),
            "{variables:?}: {error}"
        );
    }
}

#[test]
fn the_environment_also_orders_the_devices() {
    let root = crate::machine(&[testkit::sysfs::MI210]);
    let options = Smi::options().root(root.path());
    let smi = options
        .environment([("HIP_VISIBLE_DEVICES", "")])
        .open()
        .unwrap();
    assert_eq!((smi.devices().count(), smi.all_devices().count()), (0, 1));
}

#[test]
#[allow(unsafe_code)]
fn only_a_trial_run_starts_a_process() {
    thread_local!(static FORKS: Cell<u32> = const { Cell::new(0) });
    extern "C" fn count() {
        FORKS.set(FORKS.get() + 1);
    }
    // SAFETY: the handler only counts, in the thread that is about to fork.
    assert_eq!(unsafe { libc::pthread_atfork(Some(count), None, None) }, 0);

    // `rocmkit rocm` would ask this install's hipconfig, as no file gives its HIP version.
    let rocm = TempDir::new().unwrap();
    write(rocm.path(), ".info/version", "7.2.0");
    write(rocm.path(), "lib/libamd_smi.so.26", "");
    let hipconfig = write(rocm.path(), "bin/hipconfig", "#!/bin/sh\n: >\"$0.ran\"\n");
    fs::set_permissions(&hipconfig, Permissions::from_mode(0o755)).unwrap();

    let options = Smi::options().environment([("ROCM_PATH", rocm.path())]);
    for without_fork in [
        options.clone().backend(BackendKind::Sysfs),
        options.clone().root("/"),
        options.clone().trial_run(false),
    ] {
        without_fork.open().unwrap().record();
    }
    assert!(FORKS.get() == 0 && !hipconfig.with_extension("ran").exists());
    options.open().unwrap();
    assert!(FORKS.get() > 0);
}
