//! `rocmkit gpu`.

use gfx_arch::{
    Capability, DataType, Facts, Family, Gpu, MatrixCores, MatrixInstruction, Override, Processor,
    Product,
};
use rocmkit_knowledge::{Os, Platform, suggested_override};
use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::{Answer, Outcome, texts};
use crate::error::{Error, Result};

/// The facts of one GPU, or of several targets.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Gpus {
    #[doc(hidden)]
    One(Box<GpuFacts>),
    #[doc(hidden)]
    Many { targets: Vec<GpuFacts> },
}

/// The facts of a target or product.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct GpuFacts {
    #[serde(skip)]
    pub gpu: Gpu,
    pub target: String,
    /// False for a target that is newer than known, of which most facts are null.
    pub known: bool,
    pub product: Option<ProductFacts>,
    pub family: Option<&'static str>,
    pub integrated: Option<bool>,
    pub wave_size: Option<u32>,
    pub wave_sizes: Option<Vec<u32>>,
    /// `mfma` or `wmma`.
    pub matrix: Option<String>,
    pub matrix_generation: Option<u32>,
    pub matrix_instructions: Option<Vec<Instruction>>,
    pub fp8: Option<String>,
    pub lds_bytes: Option<u32>,
    pub vgpr_file_bytes: Option<u32>,
    pub max_vgprs: Option<u32>,
    pub max_waves_per_simd: Option<u32>,
    pub capabilities: Option<Vec<&'static str>>,
    /// The generic target whose code it runs.
    pub generic: Option<String>,
    /// Of a generic target, the processors that run its code.
    pub members: Vec<String>,
    pub therock_families: Vec<&'static str>,
    pub elf_machine: Option<u32>,
    pub kfd_version: Option<u32>,
    pub version: Option<String>,
    pub first_llvm: Option<u32>,
    pub last_llvm: Option<u32>,
    pub overrides: Vec<OverrideFacts>,
    pub products: Vec<&'static str>,
    pub note: Option<&'static str>,
    pub source: Option<&'static str>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ProductFacts {
    pub name: &'static str,
    pub compute_units: Option<u32>,
    pub vram_bytes: Option<u64>,
}

/// A matrix instruction.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Instruction {
    pub m: u32,
    pub n: u32,
    pub k: u32,
    #[schemars(with = "String")]
    pub input: DataType,
    #[schemars(with = "String")]
    pub accumulator: DataType,
    pub builtin: String,
}

/// A value of `HSA_OVERRIDE_GFX_VERSION`, and the target that it passes the GPU off as.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct OverrideFacts {
    pub value: String,
    pub target: String,
    pub safety: String,
    pub derived: bool,
    pub reason: &'static str,
    /// Whether `check` would offer it for software that has code for `target`.
    #[serde(skip)]
    pub is_offered: bool,
}

/// Gives the facts of a target, product name or PCI id. The name of one of TheRock's families gives
/// those of its members, and no name those of every known target.
pub fn gpu(name: Option<&str>) -> Result<Answer<Gpus>> {
    let many = |processors: Vec<Processor>| Gpus::Many {
        targets: processors.into_iter().map(|it| facts(it.into())).collect(),
    };
    let body = match name.map(|name| (name, Family::new(name.trim()))) {
        None => many(Processor::known().collect()),
        Some((_, Some(family))) => many(family.members().collect()),
        Some((name, None)) => Gpus::One(facts(name.parse().map_err(Error::argument)?).into()),
    };
    Ok(Answer::new(Outcome::Yes, body))
}

fn facts(gpu: Gpu) -> GpuFacts {
    let processor = gpu.processor();
    let facts = processor.facts();
    let cores = facts.and_then(Facts::matrix);
    let instructions = cores.into_iter().flat_map(MatrixCores::instructions);
    GpuFacts {
        gpu,
        target: gpu.target().to_string(),
        known: facts.is_some(),
        product: gpu.product().map(|it| ProductFacts {
            name: it.name(),
            compute_units: it.compute_units(),
            vram_bytes: it.vram_bytes(),
        }),
        family: facts.map(Facts::family),
        integrated: gpu.integrated(),
        wave_size: facts.map(Facts::wave_size),
        wave_sizes: facts.map(|it| {
            let mut sizes = it.wave_sizes().to_vec();
            sizes.sort_unstable();
            sizes
        }),
        matrix: cores.map(|it| it.kind().to_string()),
        matrix_generation: cores.map(MatrixCores::generation),
        matrix_instructions: facts.map(|_| instructions.map(instruction).collect()),
        fp8: facts.and_then(Facts::fp8).map(|it| it.to_string()),
        lds_bytes: facts.and_then(Facts::lds_bytes),
        vgpr_file_bytes: facts.map(Facts::vgpr_file_bytes),
        max_vgprs: facts.map(Facts::max_vgprs),
        max_waves_per_simd: facts.map(Facts::max_waves_per_simd),
        capabilities: facts.map(|it| it.capabilities().map(Capability::name).collect()),
        generic: processor.generic().map(|it| it.to_string()),
        members: texts(processor.members()),
        therock_families: Family::containing(processor).map(Family::name).collect(),
        elf_machine: facts.and_then(Facts::elf_machine).map(Into::into),
        kfd_version: processor.kfd_version(),
        version: processor.version().map(|it| it.to_string()),
        first_llvm: facts.map(Facts::first_llvm),
        last_llvm: facts.and_then(Facts::last_llvm),
        overrides: Override::listed_for(processor).iter().map(pair).collect(),
        products: (Product::with_processor(processor).map(Product::name)).collect(),
        note: facts.and_then(Facts::note),
        source: facts.map(Facts::source),
    }
}

fn instruction(it: &MatrixInstruction) -> Instruction {
    let (m, n, k) = it.shape();
    Instruction {
        m,
        n,
        k,
        input: it.input(),
        accumulator: it.accumulator(),
        builtin: format!("__builtin_amdgcn_{}", it.builtin()),
    }
}

fn pair(it: &Override) -> OverrideFacts {
    let has_code = |target| target == it.posing_as();
    OverrideFacts {
        value: it.value().to_string(),
        target: it.posing_as().to_string(),
        safety: it.safety().to_string(),
        derived: it.is_derived(),
        reason: it.reason(),
        is_offered: suggested_override(it.real(), &Platform::new(Os::Linux), has_code).is_some(),
    }
}
