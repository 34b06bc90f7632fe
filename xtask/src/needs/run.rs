//! What the tests of `rocmkit run` need.

use testkit::runtimes::{ALL, HIP_5_2, HIP_6_3, Origin, Runtime};

use super::{Need, cached, on_path};
use crate::{install, runtimes};

fn conda() -> impl Iterator<Item = &'static Runtime> {
    ALL.iter().filter(|it| it.origin == Origin::Conda)
}

pub(super) const NEEDS: &[Need] = &[
    Need {
        name: "conda_runtimes",
        probe: |_| conda().all(Runtime::is_there),
        install: |sh| {
            let mut absent = conda().filter(|it| !it.is_there());
            absent.try_for_each(|it| runtimes::unpack(sh, it))
        },
    },
    Need {
        name: "hip_tools",
        probe: |_| {
            on_path(&["g++", "clang++-22"])
                && cached(&["device-libs", "rocminfo/usr/bin/rocminfo"])
                && [HIP_5_2, HIP_6_3].iter().all(Runtime::is_there)
        },
        install: |sh| {
            for need in ["clang", "hip_5", "hip_6"] {
                super::ensure(sh, need)?;
            }
            install::apt(sh, &["g++"])?;
            install::conda(sh, "device-libs", &["--no-deps", "rocm-device-libs=6.4.3"])?;
            install::apt_unpack(sh, &testkit::cache().join("rocminfo"), &["rocminfo"])
        },
    },
];
