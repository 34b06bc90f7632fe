//! The processors, in their order. Each row starts from its architecture, which names the sources.

use super::architectures::*;
use super::matrix::{MFMA3_COMMON, WMMA3_F64};
use super::p;
use crate::{Facts, Fp8};

#[rustfmt::skip]
pub(crate) static TARGETS: &[Facts] = &[
    Facts { name: p("gfx600"), elf: Some(0x20), llvm: 8, ..GCN1 },
    Facts { name: p("gfx601"), elf: Some(0x21), llvm: 8, ..GCN1 },
    Facts { name: p("gfx602"), elf: Some(0x3a), llvm: 12, ..GCN1 },
    Facts { name: p("gfx700"), elf: Some(0x22), llvm: 8, apu: Some(true), ..GCN2 },
    Facts { name: p("gfx701"), elf: Some(0x23), llvm: 8, ..GCN2 },
    Facts { name: p("gfx702"), elf: Some(0x24), llvm: 8, ..GCN2 },
    Facts { name: p("gfx703"), elf: Some(0x25), llvm: 8, apu: Some(true), ..GCN2 },
    Facts { name: p("gfx704"), elf: Some(0x26), llvm: 8, ..GCN2 },
    Facts { name: p("gfx705"), elf: Some(0x3b), llvm: 12, apu: Some(true), ..GCN2 },
    Facts { name: p("gfx801"), elf: Some(0x28), llvm: 8, apu: Some(true), xnack: true, ..GCN3 },
    Facts { name: p("gfx802"), elf: Some(0x29), llvm: 8, ..GCN3 },
    Facts { name: p("gfx803"), elf: Some(0x2a), llvm: 8, family: "GCN3/GCN4", ..GCN3 },
    Facts { name: p("gfx805"), elf: Some(0x3c), llvm: 12, ..GCN3 },
    Facts { name: p("gfx810"), elf: Some(0x2b), llvm: 8, apu: Some(true), xnack: true, ..GCN3 },
    Facts { name: p("gfx900"), elf: Some(0x2c), llvm: 8, ..GCN5 },
    Facts { name: p("gfx902"), elf: Some(0x2d), llvm: 8, apu: Some(true), ..GCN5 },
    Facts { name: p("gfx904"), elf: Some(0x2e), llvm: 8, ..GCN5 },
    Facts { name: p("gfx906"), elf: Some(0x2f), llvm: 8, family: "GCN5.1", sramecc: true, instructions: DOT, ..GCN5 },
    Facts { name: p("gfx908"), elf: Some(0x30), llvm: 9, ..CDNA1 },
    Facts { name: p("gfx909"), elf: Some(0x31), llvm: 8, apu: Some(true), ..GCN5 },
    Facts { name: p("gfx90a"), elf: Some(0x3f), llvm: 13, ..CDNA2 },
    Facts { name: p("gfx90c"), elf: Some(0x32), llvm: 12, apu: Some(true), ..GCN5 },
    Facts { name: p("gfx940"), elf: Some(0x40), llvm: 15, ..CDNA3_EARLY },
    Facts { name: p("gfx941"), elf: Some(0x4b), llvm: 17, ..CDNA3_EARLY },
    Facts { name: p("gfx942"), elf: Some(0x4c), llvm: 17, ..CDNA3 },
    Facts { name: p("gfx950"), elf: Some(0x4f), llvm: 20, ..CDNA4 },
    Facts { name: p("gfx1010"), elf: Some(0x33), llvm: 9, ..RDNA1 },
    Facts { name: p("gfx1011"), elf: Some(0x34), llvm: 9, instructions: DOT, ..RDNA1 },
    Facts { name: p("gfx1012"), elf: Some(0x35), llvm: 9, instructions: DOT, ..RDNA1 },
    Facts { name: p("gfx1013"), elf: Some(0x42), llvm: 13, apu: Some(true), ..RDNA1 },
    Facts { name: p("gfx1030"), elf: Some(0x36), llvm: 11, ..RDNA2 },
    Facts { name: p("gfx1031"), elf: Some(0x37), llvm: 12, ..RDNA2 },
    Facts { name: p("gfx1032"), elf: Some(0x38), llvm: 12, ..RDNA2 },
    Facts { name: p("gfx1033"), elf: Some(0x39), llvm: 12, apu: Some(true), ..RDNA2 },
    Facts { name: p("gfx1034"), elf: Some(0x3e), llvm: 13, ..RDNA2 },
    Facts { name: p("gfx1035"), elf: Some(0x3d), llvm: 13, apu: Some(true), ..RDNA2 },
    Facts { name: p("gfx1036"), elf: Some(0x45), llvm: 15, apu: Some(true), ..RDNA2 },
    Facts { name: p("gfx1100"), elf: Some(0x41), llvm: 15, registers: LARGE_FILE, ..RDNA3 },
    Facts { name: p("gfx1101"), elf: Some(0x46), llvm: 15, registers: LARGE_FILE, ..RDNA3 },
    Facts { name: p("gfx1102"), elf: Some(0x47), llvm: 15, ..RDNA3 },
    Facts { name: p("gfx1103"), elf: Some(0x44), llvm: 15, apu: Some(true), ..RDNA3 },
    Facts { name: p("gfx1150"), elf: Some(0x43), llvm: 17, ..RDNA3_5 },
    Facts { name: p("gfx1151"), elf: Some(0x4a), llvm: 17, registers: LARGE_FILE, ..RDNA3_5 },
    Facts { name: p("gfx1152"), elf: Some(0x55), llvm: 19, ..RDNA3_5 },
    Facts { name: p("gfx1153"), elf: Some(0x58), llvm: 20, ..RDNA3_5 },
    Facts { name: p("gfx1154"), elf: Some(0x57), llvm: 23, ..RDNA3_5 },
    Facts { name: p("gfx1170"), elf: Some(0x5d), llvm: 23, ..RDNA4M },
    Facts { name: p("gfx1171"), elf: Some(0x5e), llvm: 23, ..RDNA4M },
    Facts { name: p("gfx1172"), elf: Some(0x5c), llvm: 23, ..RDNA4M },
    Facts { name: p("gfx1200"), elf: Some(0x48), llvm: 18, ..RDNA4 },
    Facts { name: p("gfx1201"), elf: Some(0x4e), llvm: 18, ..RDNA4 },
    Facts { name: p("gfx1250"), elf: Some(0x49), llvm: 21, fp8: Some(Fp8::Ocp), ..CDNA5 },
    Facts { name: p("gfx1250-strict"), elf: Some(0xeb), llvm: 24, generic: None, lds_kib: None, note: Some(STRICT), source: STRICT_SOURCE, ..CDNA5 },
    Facts { name: p("gfx1251"), elf: Some(0x5a), llvm: 22, matrix: WMMA3_F64, ..CDNA5 },
    Facts { name: p("gfx1310"), elf: Some(0x50), llvm: 23, ..RDNA5 },
    Facts { name: p("gfx9-generic"), elf: Some(0x51), llvm: 19, ..generic(GCN5) },
    Facts { name: p("gfx9-4-generic"), elf: Some(0x5f), llvm: 20, family: "CDNA3/CDNA4", matrix: MFMA3_COMMON, fp8: None, ..generic(CDNA3) },
    Facts { name: p("gfx10-1-generic"), elf: Some(0x52), llvm: 19, ..generic(RDNA1) },
    Facts { name: p("gfx10-3-generic"), elf: Some(0x53), llvm: 19, ..generic(RDNA2) },
    Facts { name: p("gfx11-generic"), elf: Some(0x54), llvm: 19, family: "RDNA3/RDNA3.5", ..generic(RDNA3) },
    Facts { name: p("gfx11-7-generic"), elf: Some(0x62), llvm: 23, ..generic(RDNA4M) },
    Facts { name: p("gfx12-generic"), elf: Some(0x59), llvm: 19, ..generic(RDNA4) },
    Facts { name: p("gfx12-5-generic"), elf: Some(0x5b), llvm: 23, sramecc: false, ..generic(CDNA5) },
    Facts { name: p("gfx13-generic"), elf: Some(0x63), llvm: 23, ..generic(RDNA5) },
];

const STRICT: &str = "the first silicon of gfx1250, which lacks some of its scaled matrix instructions; \
    a processor of its own, reported when HSA_DISABLE_GFX12_STRICT=0; not in LLVM 23.1.3";
const STRICT_SOURCE: &str = "ROCm/llvm-project llvm/docs/AMDGPUUsage.rst@023037adc29; \
    llvm/llvm-project#218543; PyPI rocm-bootstrap 0.3.0; instructions and registers derived from gfx1250";

const fn generic(architecture: Facts) -> Facts {
    Facts {
        generic: None,
        apu: None,
        ..architecture
    }
}

/// The rows' keys side by side, so that a search touches few cache lines.
static KEYS: [u32; TARGETS.len()] = {
    let mut keys = [0; TARGETS.len()];
    let mut i = 0;
    while i < keys.len() {
        keys[i] = TARGETS[i].name.key();
        assert!(
            i == 0 || keys[i - 1] < keys[i],
            "TARGETS must be in order, with no repeats"
        );
        i += 1;
    }
    keys
};

pub(crate) fn by_key(key: u32) -> Option<&'static Facts> {
    KEYS.binary_search(&key).ok().map(|row| &TARGETS[row])
}

pub(crate) fn by_elf_machine(machine: u8) -> Option<&'static Facts> {
    TARGETS.iter().find(|it| it.elf == Some(machine))
}
