//! Occupancy against the figure that clang writes into its assembly.

use gfx_arch::{Facts, KernelUsage};

use crate::compiler::{Clang, numbers_after};

/// A register that the kernel clobbers, its LDS in bytes, and its workgroup size.
fn kernels(facts: &Facts) -> Vec<(String, u32, u32)> {
    let vgprs = [
        0, 23, 24, 40, 47, 48, 63, 64, 72, 84, 95, 96, 119, 120, 127, 128, 168, 192, 215, 216, 255,
    ];
    let mut registers = Vec::from(vgprs.map(|n| format!("v{n}")));
    registers.extend([41, 50, 75, 78, 84, 90, 95].map(|n| format!("s{n}")));
    if facts.has(gfx_arch::Capability::Mfma) {
        registers.extend([40, 200].map(|n| format!("a{n}")));
    }
    let by_registers = registers.into_iter().map(|register| (register, 0, 256));
    let by_size = [64, 96, 128, 192, 320, 704, 1024].map(|threads| (0, threads));
    let most = facts.lds_bytes().expect("clang's targets have a known LDS");
    let by_lds = [
        (4096, 64),
        (6500, 128),
        (most / 13, 256),
        (9000, 256),
        (13100, 256),
        (16384, 256),
        (21800, 192),
        (32768, 1024),
        (most, 256),
    ];
    let by_group = by_size.into_iter().chain(by_lds);
    by_registers
        .chain(by_group.map(|(lds, threads)| ("v0".to_owned(), lds, threads)))
        .collect()
}

pub(crate) fn check(clang: &Clang, facts: &Facts) -> Vec<String> {
    let kernels = kernels(facts);
    let source = |(i, (register, lds, threads)): (usize, &(String, u32, u32))| {
        let touch = format!(
            "__attribute__((shared)) char lds[{lds}];
            asm volatile(\"\" :: \"v\"((__attribute__((address_space(3))) char *)lds));"
        );
        format!(
            "__attribute__((global, amdgpu_flat_work_group_size({threads}, {threads}))) void k{i}() {{
                asm volatile(\"\" ::: \"{register}\"); {} }}\n",
            if *lds > 0 { &touch } else { "" }
        )
    };
    let source: String = kernels.iter().enumerate().map(source).collect();
    let mut faults = Vec::new();
    for &lanes in facts.wave_sizes() {
        let args: &[&str] = if lanes == 64 {
            &["-mwavefrontsize64"]
        } else {
            &[]
        };
        let assembly = clang
            .hip_assembly(facts.processor(), args, &source)
            .unwrap();
        // clang 23 pads the SGPRs of some kernels, and its figure counts the padding.
        let sgprs = if clang.version < 23 {
            ".sgpr_count:"
        } else {
            "; NumSGPRsForWavesPerEU:"
        };
        let [vgprs, sgprs, figures] =
            [".vgpr_count:", sgprs, "; Occupancy:"].map(|label| numbers_after(&assembly, label));
        assert_eq!(
            [vgprs.len(), sgprs.len(), figures.len()],
            [kernels.len(); 3]
        );
        for (i, &(_, lds, threads)) in kernels.iter().enumerate() {
            let usage = KernelUsage::new(vgprs[i])
                .sgprs(sgprs[i])
                .lds_bytes(lds)
                .workgroup_size(threads)
                .wave_size(lanes)
                .as_in_llvm(clang.version);
            let ours = facts.occupancy(usage).map(|it| it.waves_per_simd());
            if ours != Some(figures[i]) {
                faults.push(format!(
                    "{usage:?} gives {ours:?}, and {} in clang",
                    figures[i]
                ));
            }
        }
    }
    faults
}
