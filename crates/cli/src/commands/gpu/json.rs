//! A GPU's facts as JSON.

use gfx_arch::{Capability, Facts, Family, Gpu, MatrixCores, Override, Product};
use serde_json::{Value, json};

pub(super) fn to_json(gpu: Gpu) -> Value {
    let processor = gpu.processor();
    let facts = processor.facts();
    let cores = facts.and_then(Facts::matrix);
    let instruction = |it: &gfx_arch::MatrixInstruction| {
        let (m, n, k) = it.shape();
        json!({
            "m": m, "n": n, "k": k,
            "input": it.input().to_string(),
            "accumulator": it.accumulator().to_string(),
            "builtin": format!("__builtin_amdgcn_{}", it.builtin()),
        })
    };
    let pair = |it: Override| {
        json!({
            "value": it.value().to_string(),
            "target": it.posing_as().as_str(),
            "safety": it.safety().to_string(),
            "derived": it.is_derived(),
            "reason": it.reason(),
        })
    };
    let product = |it: &Product| json!({ "name": it.name(), "compute_units": it.compute_units(), "vram_bytes": it.vram_bytes() });
    let wave_sizes = facts.map(|it| {
        let mut sizes = it.wave_sizes().to_vec();
        sizes.sort_unstable();
        sizes
    });
    json!({
        "target": gpu.target().to_string(),
        "known": facts.is_some(),
        "product": gpu.product().map(product),
        "family": facts.map(Facts::family),
        "integrated": gpu.integrated(),
        "wave_size": facts.map(Facts::wave_size),
        "wave_sizes": wave_sizes,
        "matrix": cores.map(|it| it.kind().to_string()),
        "matrix_generation": cores.map(MatrixCores::generation),
        "matrix_instructions": facts.map(|_| Vec::from_iter(cores.into_iter().flat_map(MatrixCores::instructions).map(instruction))),
        "fp8": facts.and_then(Facts::fp8).map(|it| it.to_string()),
        "lds_bytes": facts.and_then(Facts::lds_bytes),
        "vgpr_file_bytes": facts.map(Facts::vgpr_file_bytes),
        "max_vgprs": facts.map(Facts::max_vgprs),
        "max_waves_per_simd": facts.map(Facts::max_waves_per_simd),
        "capabilities": facts.map(|it| Vec::from_iter(it.capabilities().map(Capability::name))),
        "generic": processor.generic().map(|it| it.to_string()),
        "members": Vec::from_iter(processor.members().map(|it| it.to_string())),
        "therock_families": Vec::from_iter(Family::containing(processor).map(Family::name)),
        "elf_machine": facts.and_then(Facts::elf_machine),
        "kfd_version": processor.kfd_version(),
        "version": processor.version().map(|it| it.to_string()),
        "first_llvm": facts.map(Facts::first_llvm),
        "last_llvm": facts.and_then(Facts::last_llvm),
        "overrides": Vec::from_iter(Override::listed_for(processor).into_iter().map(pair)),
        "products": Vec::from_iter(Product::with_processor(processor).map(Product::name)),
        "note": facts.and_then(Facts::note),
        "source": facts.map(Facts::source),
    })
}
