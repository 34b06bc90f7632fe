//! `cargo xtask test --gpu` on made-up machines, with a `cargo` that records what it is asked.

mod needs_namespace {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    use testkit::sysfs::{self, Gpu, RADEON_780M, RX_6600};

    /// Whether it passed, its errors, and the device of each test run. Those on `broken` fail.
    fn test_on(gpus: &[Gpu], broken: &str) -> (bool, String, String) {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        sysfs::write_machine(root, gpus);
        let cargo = format!(
            "#!/bin/sh\n\
             [ \"$2 $5\" = 'run gpu' ] || exit 0\n\
             echo \"$HIP_VISIBLE_DEVICES\" >> /dev/runs\n\
             [ \"$HIP_VISIBLE_DEVICES\" != '{broken}' ]\n"
        );
        fs::create_dir_all(root.join("dev")).unwrap();
        for (name, text) in [("cargo", &*cargo), ("null", ""), ("runs", "")] {
            let path = root.join("dev").join(name);
            fs::write(&path, text).unwrap();
            fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
        }
        let script = r#"mount --bind "$0/dev" /dev && PATH=/dev exec "$1" test --gpu"#;
        let output = sysfs::mounted(root, "sh")
            .args(["-c", script])
            .args([root.as_os_str(), env!("CARGO_BIN_EXE_xtask").as_ref()])
            .current_dir(root)
            .env_remove("HIP_VISIBLE_DEVICES")
            .env_remove("CUDA_VISIBLE_DEVICES")
            .env_remove("ROCR_VISIBLE_DEVICES")
            .output()
            .unwrap();
        (
            output.status.success(),
            String::from_utf8(output.stderr).unwrap(),
            fs::read_to_string(root.join("dev/runs")).unwrap(),
        )
    }

    #[test]
    #[ignore = "needs a mount namespace"]
    fn each_gpu_is_tested_and_one_failure_fails_all() {
        let (passed, errors, runs) = test_on(&[RADEON_780M, RX_6600], "none");
        assert!(passed && runs == "0\n1\n", "{runs}{errors}");

        let (passed, errors, runs) = test_on(&[RADEON_780M, RX_6600], "0");
        assert!(!passed && runs == "0\n1\n", "{runs}{errors}");
        assert!(errors.contains("hardware tests failed on"), "{errors}");
    }

    #[test]
    #[ignore = "needs a mount namespace"]
    fn no_gpu_is_a_failure() {
        let (passed, errors, runs) = test_on(&[], "none");
        assert!(!passed && runs.is_empty(), "{runs}{errors}");
        assert!(errors.contains("the hardware tests cannot run"), "{errors}");
    }
}
