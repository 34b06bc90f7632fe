//! What the kernels' tests need.

use super::{Need, on_path};
use crate::install;

pub(super) const NEEDS: &[Need] = &[
    Need {
        name: "hip_6",
        probe: |_| testkit::cache().join("hip-6.3.3/lib/libhiprtc.so.6").is_file(),
        install: |sh| install::conda(sh, "hip-6.3.3", &["hip-runtime-amd=6.3.3"]).map(drop),
    },
    Need {
        name: "clang_format",
        probe: |_| on_path(&["clang-format-22"]),
        install: |sh| install::apt(sh, &["clang-format-22"]),
    },
];
