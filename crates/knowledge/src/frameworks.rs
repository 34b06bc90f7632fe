//! Frameworks that keep a list of GPUs of their own.

use gfx_arch::Processor;

use crate::names::holds;
use crate::rows::GpuList;
use crate::tables::frameworks::{OLLAMA_INTEGRATED, XLA_BUILDS, XLA_BY_HIP};

impl GpuList {
    /// The integrated GPUs that Ollama uses without `OLLAMA_IGPU_ENABLE=1`, from 0.30 on.
    pub const OLLAMA_INTEGRATED: Self = OLLAMA_INTEGRATED;

    /// Whether the package of this name is a ROCm build of JAX or TensorFlow, which run on XLA.
    pub fn is_xla_package(name: &str) -> bool {
        let starts = [
            "jax-rocm",
            "jaxlib-rocm",
            "tensorflow-rocm",
            "tf-nightly-rocm",
        ];
        starts.iter().any(|it| name.starts_with(it))
    }

    /// The whole list of that package's XLA, if the build is known.
    pub fn of_xla_build(name: &str, version: &str) -> Option<Self> {
        let version = version.split('+').next()?;
        let mut rows = XLA_BUILDS.iter();
        rows.find_map(|row| (name.starts_with(row.0) && version == row.1).then_some(row.2))
    }

    /// What the known builds of XLA for this major version of HIP accept; without one, the newest.
    pub fn of_xla_for(hip: Option<u16>) -> Self {
        let mut rows = XLA_BY_HIP.iter();
        let row = rows.find(|row| hip.is_none_or(|hip| hip >= row.0));
        row.unwrap_or(&XLA_BY_HIP[0]).1
    }

    pub fn holds(self, processor: Processor) -> bool {
        holds(self.processors, processor)
    }
}
