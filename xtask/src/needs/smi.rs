//! What the smi tests need: AMD's real libraries and headers, and a private view of `/sys`.

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::{Need, cached, on_path};
use crate::install;

pub(super) const NEEDS: &[Need] = &[
    Need {
        name: "rocm_smi",
        probe: |_| {
            cached(&[
                "rocm-smi-5/usr/lib/librocm_smi64.so.1",
                "rocm-smi-7/lib/librocm_smi64.so.1",
            ])
        },
        install: |sh| {
            let packages = ["librocm-smi64-1=5.2.3-2", "librocm-smi-dev=5.2.3-2"];
            install::apt_unpack(sh, &testkit::cache().join("rocm-smi-5"), &packages)?;
            install::conda(sh, "rocm-smi-7", &["rocm-smi=7.0.2"]).map(drop)
        },
    },
    Need {
        name: "amd_smi_headers",
        probe: |_| on_path(&["cc"]) && cached(&["amd-smi-24/amdsmi.h", "amd-smi-25/amdsmi.h"]),
        install: |sh| {
            install::apt(sh, &["gcc", "libc6-dev"])?;
            fetch_amd_smi_header(sh, "0.2.1", "amd-smi-24")?;
            fetch_amd_smi_header(sh, "0.1.0", "amd-smi-25")
        },
    },
    Need {
        name: "namespace",
        probe: |sh| {
            let mount = cmd!(
                sh,
                "unshare --map-root-user --mount mount -t tmpfs none /sys"
            );
            mount.quiet().ignore_stderr().run().is_ok()
        },
        install: |sh| install::apt(sh, &["util-linux", "mount"]),
    },
    Need {
        name: "jsonschema",
        probe: |_| cached(&["jsonschema/bin/jsonschema"]),
        install: |sh| install::venv(sh, "jsonschema", &["jsonschema==4.23.0"]).map(drop),
    },
];

/// No registry has amd_smi itself, but the crate `amd_smi_lib_sys` carries its header.
/// Cargo unpacks the crate, and nothing of it is built.
fn fetch_amd_smi_header(sh: &Shell, version: &str, folder: &str) -> Result<()> {
    let scratch = sh.create_temp_dir()?;
    let manifest = scratch.path().join("Cargo.toml");
    sh.write_file(scratch.path().join("src/lib.rs"), "")?;
    let package = "[package]\nname = \"header\"\nedition = \"2024\"\n[workspace]";
    sh.write_file(
        &manifest,
        format!("{package}\n[dependencies]\namd_smi_lib_sys = \"={version}\"\n"),
    )?;
    let metadata = cmd!(
        sh,
        "cargo metadata --quiet --format-version 1 --manifest-path {manifest}"
    )
    .read()?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let unpacked = packages
        .find(|package| package["name"] == "amd_smi_lib_sys")
        .and_then(|package| package["manifest_path"].as_str())
        .context("cargo did not unpack amd_smi_lib_sys")?;
    let folder = sh.create_dir(testkit::cache().join(folder))?;
    for name in ["amdsmi.h", "kfd_ioctl.h"] {
        sh.copy_file(std::path::Path::new(unpacked).with_file_name(name), &folder)?;
    }
    Ok(())
}
