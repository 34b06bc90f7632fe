use std::fmt;

use gfx_arch::TargetId;

use super::Kernel;

/// Code objects that belong together: usually one source file, compiled once per target.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "stored", derive(serde::Serialize, serde::Deserialize))]
pub struct Container {
    pub(crate) kind: ContainerKind,
    pub(crate) placement: Placement,
    pub(crate) name: Option<String>,
    pub(crate) code_objects: Vec<CodeObject>,
}

impl Container {
    pub(crate) fn new(kind: ContainerKind, code_objects: Vec<CodeObject>) -> Self {
        Self {
            kind,
            placement: Placement::Standalone,
            name: None,
            code_objects,
        }
    }

    pub(crate) fn placed(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    /// Its format.
    pub fn kind(&self) -> ContainerKind {
        self.kind
    }

    /// Where it lies, which decides how its code is chosen.
    pub fn placement(&self) -> Placement {
        self.placement
    }

    /// Its key in a kpack archive (`lib/x.so#0`), or the member of a static archive that holds it.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Its AMD code objects.
    pub fn code_objects(&self) -> &[CodeObject] {
        &self.code_objects
    }
}

/// The format of a [`Container`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "stored", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum ContainerKind {
    /// A clang offload bundle.
    Bundle,
    /// A compressed offload bundle (`CCOB`).
    #[non_exhaustive]
    CompressedBundle {
        /// The version of its header.
        version: u16,
        /// How it is compressed.
        compression: Compression,
    },
    /// A code object with nothing around it.
    Bare,
    /// The entries of a kpack archive for one bundle of one host file.
    Kpack,
    /// An aotriton `.aks2` file.
    Aks2,
    /// LLVM offload binaries, as in `.llvm.offloading`.
    OffloadBinary,
    /// An object built with `-fgpu-rdc` by the old offload driver: a section per target.
    BundleSections,
    /// A known magic with a version or method that is newer than this crate. Its code is not listed.
    Unsupported,
}

impl ContainerKind {
    /// Whether it is an offload bundle, compressed or not.
    pub fn is_bundle(self) -> bool {
        matches!(self, Self::Bundle | Self::CompressedBundle { .. })
    }
}

impl fmt::Display for ContainerKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bundle => "bundle",
            Self::CompressedBundle {
                version,
                compression,
            } => return write!(f, "CCOB v{version} {compression}"),
            Self::Bare => "code object",
            Self::Kpack => "kpack",
            Self::Aks2 => "aks2",
            Self::OffloadBinary => "LLVM offload binary",
            Self::BundleSections => "relocatable bundle",
            Self::Unsupported => "container newer than known",
        })
    }
}

/// The method of a compressed bundle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "stored", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Compression {
    /// zlib.
    Zlib,
    /// Zstandard.
    Zstd,
}

impl fmt::Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Zlib => "zlib",
            Self::Zstd => "zstd",
        })
    }
}

/// Where a [`Container`] lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "stored", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Placement {
    /// In a host file's offload section: the compiler's own code hands it to the runtime.
    FatBinary,
    /// Among a host file's data: the program chooses and loads it itself.
    Embedded,
    /// In a file of GPU code alone.
    Standalone,
}

/// GPU code for one target.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "stored", derive(serde::Serialize, serde::Deserialize))]
pub struct CodeObject {
    pub(crate) target: Target,
    pub(crate) payload: Payload,
    pub(crate) version: Option<u8>,
    pub(crate) size: u64,
    pub(crate) is_overlooked: bool,
    pub(crate) is_old_kind: bool,
    pub(crate) is_in_long_table: bool,
    pub(crate) lacks_generic_version: bool,
    pub(crate) names_environment: bool,
    #[cfg_attr(feature = "stored", serde(skip))]
    pub(crate) kernels: Option<Vec<Kernel>>,
}

impl CodeObject {
    /// Machine code of which only the target and size are known so far.
    pub(crate) fn new(target: Target, size: u64) -> Self {
        let is_spirv = target.id().is_some_and(|id| id.processor().is_spirv());
        let payload = if is_spirv {
            Payload::Spirv
        } else {
            Payload::Machine
        };
        Self {
            target,
            payload,
            version: None,
            size,
            is_overlooked: false,
            is_old_kind: false,
            is_in_long_table: false,
            lacks_generic_version: false,
            names_environment: false,
            kernels: None,
        }
    }

    /// What it was compiled for.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// What form the code has.
    pub fn payload(&self) -> Payload {
        self.payload
    }

    /// The code object version, such as 5. Unless kernels are listed, it may be that of the
    /// container's first object. `None` for SPIR-V, for bitcode, and where no header was read.
    pub fn version(&self) -> Option<u8> {
        self.version
    }

    /// Its size in bytes, uncompressed.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Whether some versions of HIP would not find it in its bundle: the entry's id has ROCm 4.0's
    /// short triple, or lies past the 4096 bytes of a plain bundle's table that HIP looks at.
    pub fn may_be_overlooked(&self) -> bool {
        self.is_overlooked
    }

    /// Whether its entry in a bundle is of the kind `hip` or `hcc`, and not `hipv4`.
    #[doc(hidden)]
    pub fn is_old_kind(&self) -> bool {
        self.is_old_kind
    }

    /// Whether the table of its plain bundle is longer than those 4096 bytes.
    #[doc(hidden)]
    pub fn is_in_long_table(&self) -> bool {
        self.is_in_long_table
    }

    /// Whether it is for a generic target, and its header gives 0 as the generic version.
    #[doc(hidden)]
    pub fn lacks_generic_version(&self) -> bool {
        self.lacks_generic_version
    }

    /// Whether its id in a bundle fills in the triple's fourth field, as
    /// `hip-spirv64-amd-amdhsa-unknown-amdgcnspirv` does.
    #[doc(hidden)]
    pub fn names_environment(&self) -> bool {
        self.names_environment
    }

    /// Its kernels, if they were asked for and it has MessagePack metadata (version 3 and later).
    pub fn kernels(&self) -> Option<&[Kernel]> {
        self.kernels.as_deref()
    }
}

/// The form of a [`CodeObject`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "stored", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Payload {
    /// Linked machine code.
    Machine,
    /// SPIR-V, which HIP compiles when it loads it.
    Spirv,
    /// Bitcode, or an object that is yet to be linked.
    Unlinked,
    /// Code for another runtime than HIP: OpenMP offloading, PAL or Mesa.
    OtherRuntime,
}

/// What a [`CodeObject`] was compiled for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "stored", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Target {
    /// A well-formed target id, which may be newer than the tables.
    Id(TargetId),
    /// Something that cannot be read as one, as the file spells it.
    Other(Box<str>),
}

impl Target {
    pub(crate) fn parse(text: &str) -> Self {
        text.parse()
            .map_or_else(|_| Self::Other(text.into()), Self::Id)
    }

    /// The target id, if it is one.
    pub fn id(&self) -> Option<TargetId> {
        match self {
            Self::Id(id) => Some(*id),
            Self::Other(_) => None,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => id.fmt(f),
            Self::Other(text) => f.pad(text),
        }
    }
}
