//! TheRock's families: for each target, the release that first built it and the families it is in.
//!
//! Source: ROCm/TheRock `cmake/therock_amdgpu_targets.cmake`, from the tag therock-7.9.0 to
//! 89553ce37. The gfx90X families ended with 7.11. gfx117X-all came after that commit, and its
//! members are those that projects built on TheRock list (secondary).

use super::p;
use crate::Processor;

pub(crate) type Row = (Processor, (u32, u32), &'static [&'static str]);

#[rustfmt::skip]
pub(crate) static MEMBERS: &[Row] = &[
    (p("gfx900"), (7, 13), &["gfx900-dgpu", "dgpu-all"]),
    (p("gfx906"), (7, 9), &["gfx906-dgpu", "gfx90X-all", "gfx90X-dcgpu", "gfx90X-dgpu", "dgpu-all"]),
    (p("gfx908"), (7, 9), &["gfx908-dcgpu", "gfx90X-all", "gfx90X-dcgpu", "dcgpu-all"]),
    (p("gfx90a"), (7, 9), &["gfx90X-all", "gfx90X-dcgpu", "gfx90a-dcgpu", "dcgpu-all"]),
    (p("gfx90c"), (7, 13), &["gfx90c-igpu", "igpu-all"]),
    (p("gfx942"), (7, 9), &["gfx94X-all", "gfx94X-dcgpu", "dcgpu-all"]),
    (p("gfx950"), (7, 9), &["gfx950-all", "gfx950-dcgpu", "dcgpu-all"]),
    (p("gfx1010"), (7, 9), &["gfx101X-all", "gfx101X-dgpu", "dgpu-all"]),
    (p("gfx1011"), (7, 9), &["gfx101X-all", "gfx101X-dgpu", "dgpu-all"]),
    (p("gfx1012"), (7, 9), &["gfx101X-all", "gfx101X-dgpu", "dgpu-all"]),
    (p("gfx1030"), (7, 9), &["gfx103X-all", "gfx103X-dgpu", "dgpu-all"]),
    (p("gfx1031"), (7, 12), &["gfx103X-all", "gfx103X-dgpu", "dgpu-all"]),
    (p("gfx1032"), (7, 9), &["gfx103X-all", "gfx103X-dgpu", "dgpu-all"]),
    (p("gfx1033"), (7, 12), &["gfx103X-all", "gfx103X-igpu", "igpu-all"]),
    (p("gfx1034"), (7, 12), &["gfx103X-all", "gfx103X-dgpu", "dgpu-all"]),
    (p("gfx1035"), (7, 9), &["gfx103X-all", "gfx103X-igpu", "igpu-all"]),
    (p("gfx1036"), (7, 9), &["gfx103X-all", "gfx103X-igpu", "igpu-all"]),
    (p("gfx1100"), (7, 9), &["gfx110X-all", "gfx110X-dgpu", "dgpu-all"]),
    (p("gfx1101"), (7, 9), &["gfx110X-all", "gfx110X-dgpu", "dgpu-all"]),
    (p("gfx1102"), (7, 9), &["gfx110X-all", "gfx110X-dgpu", "dgpu-all"]),
    (p("gfx1103"), (7, 9), &["gfx110X-all", "gfx110X-igpu", "igpu-all"]),
    (p("gfx1150"), (7, 9), &["gfx115X-all", "gfx115X-igpu", "igpu-all"]),
    (p("gfx1151"), (7, 9), &["gfx115X-all", "gfx115X-igpu", "igpu-all"]),
    (p("gfx1152"), (7, 11), &["gfx115X-all", "gfx115X-igpu", "igpu-all"]),
    (p("gfx1153"), (7, 11), &["gfx115X-all", "gfx115X-igpu", "igpu-all"]),
    (p("gfx1170"), (10, 1), &["gfx117X-all"]),
    (p("gfx1171"), (10, 1), &["gfx117X-all"]),
    (p("gfx1172"), (10, 1), &["gfx117X-all"]),
    (p("gfx1200"), (7, 9), &["gfx120X-all", "dgpu-all"]),
    (p("gfx1201"), (7, 9), &["gfx120X-all", "dgpu-all"]),
    (p("gfx1250"), (7, 14), &["gfx125X-all", "gfx125X-dcgpu", "dcgpu-all"]),
];
