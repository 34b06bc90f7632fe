//! Needs that several crates' tests share.

use super::{Need, on_path};
use crate::install;

pub(super) const NEEDS: &[Need] = &[Need {
    name: "clang",
    probe: |_| {
        on_path(&[
            "clang-22",
            "ld.lld-22",
            "llvm-objdump-22",
            "clang-offload-bundler-22",
        ])
    },
    install: |sh| install::apt(sh, &["clang-22", "lld-22", "llvm-22", "clang-tools-22"]),
}];
