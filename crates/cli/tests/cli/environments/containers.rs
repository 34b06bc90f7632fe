//! What an image brings besides its files: its variables, its glibc and its search path.
//! Sources: opencontainers/image-spec `config.md`, and Apptainer's "Environment and Metadata".

use testkit::sysfs::{MI210, RX_7900_XTX};

use crate::support::Scratch;

impl Scratch {
    /// A root file system with HIP, and a library with code for gfx942 and gfx1100 but not gfx1030.
    fn root_file_system(&self, folder: &str) -> &Self {
        self.copy(
            &format!("{folder}/opt/rocm/lib/libamdhip64.so.7"),
            "libamdhip64.so.7",
        )
        .write(&format!("{folder}/opt/rocm/.info/version"), "7.2.0")
        .copy(&format!("{folder}/app/plain.so"), "plain.so")
    }
}

#[test]
fn a_sandbox_has_its_own_variables_over_the_hosts() {
    let scratch = Scratch::new();
    scratch.machine(&[RX_7900_XTX], &[]).root_file_system("box");
    for (own, hosts, verdict) in [
        ("A=1", "A=1", "yes"),
        ("HIP_VISIBLE_DEVICES=$SLURM_LOCALID", "A=1", "yes"),
        ("HSA_OVERRIDE_GFX_VERSION=$(which-gpu)", "A=1", "yes"),
        ("HIP_VISIBLE_DEVICES=0; export A=1", "A=1", "yes"),
        (
            "HSA_OVERRIDE_GFX_VERSION=10.3.0\nunset HSA_OVERRIDE_GFX_VERSION",
            "A=1",
            "yes",
        ),
        ("HSA_OVERRIDE_GFX_VERSION=10.3.0", "A=1", "no"),
        ("A=1", "HSA_OVERRIDE_GFX_VERSION=10.3.0", "no"),
        (
            "HSA_OVERRIDE_GFX_VERSION=11.0.0",
            "HSA_OVERRIDE_GFX_VERSION=10.3.0",
            "yes",
        ),
    ] {
        scratch.write(
            "box/.singularity.d/env/90-environment.sh",
            format!("export {own}\n"),
        );
        let run = scratch.run_with(hosts, "check --json box --root root");
        assert_eq!(run.json()["verdict"], verdict, "{own} in {hosts}: {run}");
    }
}

mod needs_archivers {
    use super::*;

    impl Scratch {
        /// Saves the folder `r` as `image.tar`, with its configuration under this name.
        fn saved(&self, configuration: &str, variables: &str) -> &Self {
            let env = Vec::from_iter(variables.split_whitespace());
            let manifest = serde_json::json!([{"Config": configuration, "Layers": ["layer.tar"]}]);
            self.write(
                configuration,
                serde_json::json!({"config": {"Env": env}}).to_string(),
            )
            .write("manifest.json", manifest.to_string())
            .sh(&format!(
                "tar cf layer.tar -C r .; tar cf image.tar {configuration} layer.tar manifest.json"
            ))
        }
    }

    #[test]
    #[ignore = "needs archivers"]
    fn an_image_has_only_its_own_variables() {
        let scratch = Scratch::new();
        let gfx1101 = testkit::sysfs::Gpu {
            target_version: 110_001,
            bus: 0x44,
            ..RX_7900_XTX
        };
        scratch
            .machine(&[RX_7900_XTX, gfx1101], &[])
            .root_file_system("r");
        for (own, hosts, verdict) in [
            ("", "A=1", "no"),
            ("HIP_VISIBLE_DEVICES=0", "A=1", "yes"),
            (
                "ROCR_VISIBLE_DEVICES=0",
                "HSA_OVERRIDE_GFX_VERSION=10.3.0",
                "yes",
            ),
            ("HIP_VISIBLE_DEVICES=1", "HIP_VISIBLE_DEVICES=0", "no"),
            ("HIP_VISIBLE_DEVICES=2", "A=1", "no"),
            ("HSA_OVERRIDE_GFX_VERSION=11.0.0", "A=1", "yes"),
            ("HSA_OVERRIDE_GFX_VERSION_2=11.0.0", "A=1", "yes"),
            ("HSA_OVERRIDE_GFX_VERSION=10.3.0", "A=1", "no"),
            ("HSA_OVERRIDE_GFX_VERSION=11", "A=1", "no"),
            ("", "HSA_OVERRIDE_GFX_VERSION=11.0.0", "no"),
            ("", "HIP_VISIBLE_DEVICES=0", "no"),
        ] {
            let snapshot = scratch.run_with(hosts, "snapshot --root root").stdout;
            scratch
                .saved("config.json", own)
                .write("node.json", snapshot);
            for machine in [
                "--root root",
                "--machine node.json",
                "--gpu gfx1100,gfx1101",
            ] {
                let run = scratch.run_with(hosts, &format!("check --json image.tar {machine}"));
                assert_eq!(
                    run.json()["verdict"],
                    verdict,
                    "{own} in {hosts}, {machine}: {run}"
                );
            }
        }
    }

    #[test]
    #[ignore = "needs archivers"]
    fn an_images_variables_do_not_reach_its_neighbours() {
        let scratch = Scratch::new();
        let run = scratch
            .machine(&[MI210], &[])
            .root_file_system("r")
            .saved("config.json", "HSA_OVERRIDE_GFX_VERSION=10.3.0")
            .run("check --json r/app image.tar r/app/plain.so --root root --gpu gfx1100");
        let artifacts = run.json()["artifacts"].clone();
        assert_eq!(
            [0, 1, 2].map(|it| artifacts[it]["verdict"].clone()),
            ["yes", "no", "yes"]
        );
    }

    /// Jib writes the first, and kaniko and crane the second.
    #[test]
    #[ignore = "needs archivers"]
    fn a_configuration_may_have_any_name() {
        let scratch = Scratch::new();
        scratch.root_file_system("r");
        for name in [
            "config.json",
            &format!("sha256:{:064}", 0),
            "meta/image.cfg",
        ] {
            assert_eq!(
                scratch.saved(name, "").verdict("image.tar --gpu gfx1100"),
                "yes",
                "{name}"
            );
        }
    }

    /// `readelf -V` shows that the program needs GLIBC_2.34.
    #[test]
    #[ignore = "needs archivers"]
    fn a_program_needs_the_images_glibc_and_a_way_to_its_rocm() {
        let scratch = Scratch::new();
        let verdict = |variables| {
            scratch
                .saved("c", variables)
                .verdict("image.tar --gpu gfx1100")
        };
        let glibc = |versions: &str| {
            scratch.write("v", versions).sh(
                "mkdir -p r/usr/lib64; cc -shared -nostdlib -Wl,-soname,libc.so.6,--version-script,v -x c /dev/null -o r/usr/lib64/libc.so.6",
            );
        };
        const PATH: &str = "LD_LIBRARY_PATH=/opt/rocm/lib";
        scratch
            .root_file_system("r")
            .copy("r/app/program", "program");
        assert_eq!(verdict(PATH), "no wrong-platform");
        glibc("GLIBC_2.2.5 {}; GLIBC_2.28 {};");
        assert_eq!(verdict(PATH), "no wrong-platform");
        glibc("GLIBC_2.2.5 {}; GLIBC_2.34 {};");
        assert_eq!(verdict(PATH), "yes");
        assert_eq!(verdict(""), "no library-not-found");
        scratch.write("r/etc/ld.so.conf", "/opt/rocm/lib\n");
        assert_eq!(verdict(""), "yes");
        // The loader reads only the cache.
        scratch.sh("echo /usr/lib64 >r/etc/few.conf; /sbin/ldconfig -r r -f /etc/few.conf");
        assert_eq!(verdict(""), "no library-not-found");
        scratch.sh("/sbin/ldconfig -r r /usr/lib64; rm r/etc/*.conf");
        assert_eq!(verdict(""), "yes");
    }
}

#[test]
fn an_application_is_no_rocm_install() {
    for folder in [
        "opt/rocm-tools",
        "whisper-rocm",
        "rocm",
        "therock-app",
        "whisper",
    ] {
        let scratch = Scratch::new();
        scratch
            .copy("d/generic.so", "generic.so")
            .copy(&format!("d/{folder}/lib/plain.so"), "plain.so")
            .copy(
                &format!("d/{folder}/lib/libamdhip64.so.7"),
                "libamdhip64.so.7",
            );
        assert_eq!(
            scratch.verdict("d --gpu gfx1101 --rocm 7.2"),
            "no no-code-for-target",
            "{folder}"
        );
    }
}
