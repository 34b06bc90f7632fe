//! Target lists held against ROCm: filters by release and by library, `rocmkit.toml`, and the check
//! that a build holds its list.

mod expect;

pub use expect::*;
pub use rocmkit_knowledge::targets::{
    Compiler, Config, ConfigError, Filters, Library, LibraryFilter, NamedList, Need, UnknownNeed,
};
