//! Files of CPU code, which may carry GPU code in their sections.

pub(crate) mod archive;
mod dynamic;
pub(crate) mod elf;
mod layout;
pub(crate) mod pe;
mod sections;
mod xla;
