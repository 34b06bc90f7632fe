//! What the tests of `gfx-arch`, the header and the examples need.

use super::{Need, cached, on_path};
use crate::install;

pub(super) const NEEDS: &[Need] = &[
    Need {
        name: "older_clangs",
        probe: |_| on_path(&["clang-16", "clang-19"]),
        install: |sh| install::apt(sh, &["clang-16", "clang-19"]),
    },
    Need {
        name: "newest_clang",
        probe: |_| on_path(&["clang-23"]) || cached(&["clang-23/bin/clang-23"]),
        install: |sh| install::conda(sh, "clang-23", &["clang-23"]).map(drop),
    },
    Need {
        name: "cmake",
        probe: |_| on_path(&["cmake", "make"]),
        install: |sh| install::apt(sh, &["cmake", "make"]),
    },
    Need {
        name: "cmake_lint",
        probe: |_| cached(&["cmake-lint/bin/cmake-lint"]),
        install: |sh| install::venv(sh, "cmake-lint", &["cmakelang==0.6.13"]).map(drop),
    },
];
