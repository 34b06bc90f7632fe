//! What reading a file yields.

mod clues;
mod container;
mod kernel;
mod linkage;

use std::fmt;

pub use clues::Clues;
pub use container::{
    CodeObject, Compression, Container, ContainerKind, Payload, Placement, Target,
};
pub(crate) use kernel::KernelMetadata;
pub use kernel::{Kernel, demangle};
pub use linkage::{KpackRef, Linkage, VersionNeed};

/// The GPU code and the link-time needs of one file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "stored", derive(serde::Serialize, serde::Deserialize))]
pub struct Binary {
    pub(crate) format: Format,
    pub(crate) cpu: Option<Cpu>,
    pub(crate) linkage: Linkage,
    pub(crate) containers: Vec<Container>,
    pub(crate) kpack_ref: Option<KpackRef>,
    pub(crate) foreign: Vec<Foreign>,
    pub(crate) clues: Clues,
}

impl Binary {
    pub(crate) fn new(format: Format) -> Self {
        Self {
            format,
            cpu: None,
            linkage: Linkage::default(),
            containers: Vec::new(),
            kpack_ref: None,
            foreign: Vec::new(),
            clues: Clues::default(),
        }
    }

    pub(crate) fn note_foreign(&mut self, foreign: Foreign) {
        if !self.foreign.contains(&foreign) {
            self.foreign.push(foreign);
        }
    }

    /// What kind of file it is.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The CPU that its host code is for, spelled as Rust does (`x86_64`), or `other`.
    pub fn cpu(&self) -> Option<&'static str> {
        Some(match self.cpu? {
            Cpu::X86_64 => "x86_64",
            Cpu::Aarch64 => "aarch64",
            Cpu::X86 => "x86",
            Cpu::Powerpc64 => "powerpc64",
            Cpu::Riscv64 => "riscv64",
            Cpu::Other => "other",
        })
    }

    /// What it asks of the dynamic loader, and offers.
    pub fn linkage(&self) -> &Linkage {
        &self.linkage
    }

    /// Its containers of AMD GPU code.
    pub fn containers(&self) -> &[Container] {
        &self.containers
    }

    /// The code objects of all its containers.
    pub fn code_objects(&self) -> impl Iterator<Item = &CodeObject> {
        self.containers.iter().flat_map(Container::code_objects)
    }

    /// Where its GPU code went, if that was split off into kpack archives.
    pub fn kpack_ref(&self) -> Option<&KpackRef> {
        self.kpack_ref.as_ref()
    }

    /// The other vendors' GPU code that it holds.
    pub fn foreign(&self) -> &[Foreign] {
        &self.foreign
    }

    #[doc(hidden)]
    pub fn clues(&self) -> &Clues {
        &self.clues
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "stored", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Cpu {
    X86_64,
    Aarch64,
    X86,
    Powerpc64,
    Riscv64,
    Other,
}

/// The kind of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "stored", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Format {
    /// An ELF shared library or executable.
    Elf,
    /// An ELF object that is yet to be linked.
    ElfObject,
    /// The debug information split from an ELF file. It holds no code.
    ElfDebugInfo,
    /// A Windows DLL or executable.
    Pe,
    /// A static archive.
    StaticArchive,
    /// GPU code with no host code around it.
    GpuCode,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Elf => "ELF",
            Self::ElfObject => "ELF object",
            Self::ElfDebugInfo => "ELF debug information",
            Self::Pe => "PE",
            Self::StaticArchive => "static archive",
            Self::GpuCode => "GPU code",
        })
    }
}

/// GPU code that is not AMD's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "stored", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Foreign {
    /// NVIDIA's.
    Cuda,
    /// Intel's SYCL.
    Sycl,
}

impl fmt::Display for Foreign {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Cuda => "CUDA",
            Self::Sycl => "SYCL",
        })
    }
}
