//! `gpu`.

use gfx_arch::{Facts, GfxVersion};
use pyo3::prelude::*;

use crate::arguments::One;
use crate::error::refused;
use crate::repr::repr;

/// The facts of a target or product. A fact that is not known is None.
#[pyclass(module = "rocmkit", frozen, eq, hash)]
#[derive(PartialEq, Hash)]
pub(crate) struct Gpu(gfx_arch::Gpu);

#[pymethods]
impl Gpu {
    /// Its processor, without features: "gfx942".
    #[getter]
    fn target(&self) -> String {
        self.0.processor().to_string()
    }

    /// The product's name, if what was given picks out one.
    #[getter]
    fn name(&self) -> Option<&'static str> {
        self.0.name()
    }

    /// As hipDeviceProp_t.major: 9 for gfx942.
    #[getter]
    fn major(&self) -> Option<u8> {
        self.0.processor().major()
    }

    /// As hipDeviceProp_t.minor: 4 for gfx942.
    #[getter]
    fn minor(&self) -> Option<u8> {
        self.0.processor().version().map(GfxVersion::minor)
    }

    /// The architecture's name, such as "CDNA3" or "RDNA3.5".
    #[getter]
    fn family(&self) -> Option<&'static str> {
        self.0.processor().facts().map(Facts::family)
    }

    /// The architecture's line and whole number: ("CDNA", 3), or ("RDNA", 3) for RDNA3.5.
    #[getter]
    fn generation(&self) -> Option<(&'static str, u32)> {
        self.0.processor().facts().map(Facts::generation)
    }

    /// The number of lanes in a wave, unless the compiler is told otherwise.
    #[getter]
    fn wave_size(&self) -> Option<u32> {
        self.0.processor().facts().map(Facts::wave_size)
    }

    /// Whether it came after this rocmkit's tables.
    #[getter]
    fn newer_than_known(&self) -> bool {
        self.0.processor().is_newer_than_known()
    }

    /// Whether it has a capability, such as "mfma" or "fp8-fnuz". None if that is not known.
    fn has(&self, capability: One<String>) -> PyResult<Option<bool>> {
        let capability = capability.0.trim().parse().map_err(refused)?;
        Ok(self.0.processor().supports(capability))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((py.import("rocmkit")?.getattr("gpu")?, (self.0.to_string(),)))
    }

    fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
        repr(this, &["target", "name", "family"])
    }
}

/// The facts of a target, a gcnArchName, a product name or a PCI id.
#[pyfunction]
pub(crate) fn gpu(name: One<String>) -> PyResult<Gpu> {
    name.0.parse().map(Gpu).map_err(refused)
}
