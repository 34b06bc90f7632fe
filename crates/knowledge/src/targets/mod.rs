//! Target lists held against ROCm: filters by release, by library and by support tier, and `rocmkit.toml`.
//!
//! ```
//! use rocmkit_knowledge::targets::Filters;
//!
//! let filters = Filters::new().rocm("7.2".parse()?).need("rocblas".parse()?);
//! let filtered = filters.apply(&"gfx906;gfx908;gfx1010;gfx1030".parse()?);
//! assert_eq!(filtered.kept().to_string(), "gfx908;gfx1030");
//! assert_eq!(filtered.dropped()[0].reason(), "rocBLAS in ROCm 7.2 has no kernels for it");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compiler;
#[cfg(feature = "config")]
mod config;
mod filters;
mod library;
mod supported;
#[cfg(test)]
mod tests;

pub use compiler::Compiler;
#[cfg(feature = "config")]
pub use config::{Config, ConfigError, NamedList};
pub use filters::{Filters, Need, UnknownNeed};
pub use library::{Library, LibraryFilter};
