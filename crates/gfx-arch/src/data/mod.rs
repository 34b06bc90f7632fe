//! The tables. Every row names a public source; `repo path@ref` is a file at that commit or tag.

mod architectures;
pub(crate) mod chips;
pub(crate) mod families;
mod matrix;
pub(crate) mod overrides;
pub(crate) mod products;
pub(crate) mod targets;

use crate::Processor;

/// Short for [`Processor::from_static`], to keep rows on one line.
const fn p(name: &'static str) -> Processor {
    Processor::from_static(name)
}
