//! The native part of the Python package `rocmkit`: arguments in, Python objects out.
//!
//! The doc comments of its functions and classes are their docstrings. `python/rocmkit/_native.pyi`
//! gives their types.

mod arguments;
mod devices;
mod error;
mod gpu;
mod install;
mod machine;
mod repr;
mod targets;
mod verdicts;
mod version;

/// The native part of rocmkit. Import its names from `rocmkit`.
#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        devices::{Device, Link, devices, fully_connected, link},
        gpu::{Gpu, gpu},
        install::{Install, install},
        targets::{Support, Targets, covers, support, targets},
        verdicts::{Check, DeviceVerdict, Explanation, Finding, check, explain},
        version::{Version, parse_version},
    };

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
