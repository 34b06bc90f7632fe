//! Real ROCm packages for install discovery to find. They are unpacked, never run.

use super::{Need, cached};
use crate::install;

pub(super) const NEEDS: &[Need] = &[
    Need {
        name: "debian_hip",
        probe: |_| {
            cached(&[
                "debian-hip/usr/share/hip/version",
                "debian-hip/usr/lib/x86_64-linux-gnu/amdgcn/bitcode",
            ])
        },
        install: |sh| {
            let packages = [
                "libamdhip64-5=5.2.3-8",
                "libamdhip64-dev=5.2.3-8",
                "rocm-device-libs",
            ];
            install::apt_unpack(sh, &testkit::cache().join("debian-hip"), &packages)
        },
    },
    Need {
        name: "conda_rocm",
        probe: |_| {
            cached(&[
                "conda-rocm-core/.info/version",
                "conda-hip-runtime/lib/libamdhip64.so.6",
            ])
        },
        install: |sh| {
            install::conda(sh, "conda-rocm-core", &["--no-deps", "rocm-core=7.2.4"])?;
            install::conda(
                sh,
                "conda-hip-runtime",
                &["--no-deps", "hip-runtime-amd=6.3.3"],
            )?;
            Ok(())
        },
    },
];
