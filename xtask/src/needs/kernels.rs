//! What the kernels' tests need.

use testkit::runtimes::{HIP_5_2, HIP_6_3};

use super::{Need, on_path};
use crate::{install, runtimes};

pub(super) const NEEDS: &[Need] = &[
    Need {
        name: "hip_6",
        probe: |_| HIP_6_3.is_there(),
        install: |sh| runtimes::unpack(sh, &HIP_6_3),
    },
    Need {
        name: "hip_5",
        probe: |_| HIP_5_2.is_there(),
        install: |sh| runtimes::unpack(sh, &HIP_5_2),
    },
    Need {
        name: "clang_format",
        probe: |_| on_path(&["clang-format-22"]),
        install: |sh| install::apt(sh, &["clang-format-22"]),
    },
];
