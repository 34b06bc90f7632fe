//! What the kernels' tests need.

use super::{Need, cached, on_path};
use crate::install;

pub(super) const NEEDS: &[Need] = &[
    Need {
        name: "hip_6",
        probe: |_| cached(&["hip-6.3.3/lib/libhiprtc.so.6"]),
        install: |sh| install::conda(sh, "hip-6.3.3", &["hip-runtime-amd=6.3.3"]).map(drop),
    },
    Need {
        name: "hip_5",
        probe: |_| cached(&["hip-5.2.3/usr/share/hip/version"]),
        install: |sh| {
            install::apt(sh, &["libllvm15", "libdrm-amdgpu1", "libelf1", "libnuma1"])?;
            // Unpacked, because once installed it would be this machine's ROCm in every test.
            let rocm = [
                "libamdhip64-5=5.2.3-8",
                "libamdhip64-dev=5.2.3-8",
                "libhiprtc-builtins5=5.2.3-8",
                "libamd-comgr2",
                "libhsa-runtime64-1",
                "libhsakmt1",
            ];
            install::apt_unpack(sh, &testkit::cache().join("hip-5.2.3"), &rocm)
        },
    },
    Need {
        name: "clang_format",
        probe: |_| on_path(&["clang-format-22"]),
        install: |sh| install::apt(sh, &["clang-format-22"]),
    },
];
