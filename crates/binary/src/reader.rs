//! The entry points, and the choice of a parser by magic.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use crate::error::{Result, at_most};
use crate::gpu::{self, code_object};
use crate::source::{Buffered, Stream, View};
use crate::{
    Binary, Container, Error, Foreign, Format, Positional, Sequential, Target, host, limits,
};

/// Reads files. Each method gives `Ok(None)` for a file of no format that can hold GPU code.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reader {
    kernels: bool,
    linkage_only: bool,
}

impl Reader {
    /// How many of a file's first bytes [`recognises`](Self::recognises) wants.
    pub const MAGIC_BYTES: usize = 64;

    /// A reader that lists targets and needs, but not kernels.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also lists each code object's kernels, for which compressed containers are inflated whole.
    #[must_use]
    pub fn with_kernels(self) -> Self {
        Self {
            kernels: true,
            ..self
        }
    }

    /// Does not look for GPU code in host files.
    #[must_use]
    pub fn linkage_only(self) -> Self {
        Self {
            linkage_only: true,
            ..self
        }
    }

    /// Whether a file that starts with these bytes is worth reading.
    pub fn recognises(start: &[u8]) -> bool {
        Magic::of(start).is_some()
    }

    /// Reads a file in memory.
    pub fn parse(&self, mut bytes: &[u8]) -> std::result::Result<Option<Binary>, Error> {
        let len = bytes.len() as u64;
        self.job().read(&mut View::new(&mut bytes, len))
    }

    /// Reads a regular file. Anything else, such as a FIFO, is an error and is not opened.
    pub fn open(&self, path: impl AsRef<Path>) -> std::result::Result<Option<Binary>, Error> {
        if !fs::metadata(&path)?.is_file() {
            return Err(io::Error::other("not a regular file").into());
        }
        let file = File::open(path)?;
        self.read_at(Positional::new(&file, file.metadata()?.len()))
    }

    /// Reads data that can be read at any offset.
    pub fn read_at(&self, data: Positional<'_>) -> std::result::Result<Option<Binary>, Error> {
        self.job()
            .read(&mut View::new(&mut Buffered::new(data), data.len()))
    }

    /// Reads data that only comes forwards. One pass is enough for what linkers usually write.
    pub fn stream(&self, data: Sequential<'_>) -> std::result::Result<Option<Binary>, Error> {
        let len = data.len;
        self.job().read(&mut View::new(&mut Stream::new(data), len))
    }

    fn job(&self) -> Job {
        Job {
            kernels: self.kernels,
            linkage_only: self.linkage_only,
            code_objects: 0,
            inflated: 0,
            foreign: Vec::new(),
            last_targets: Vec::new(),
        }
    }
}

enum Magic {
    Elf,
    Pe,
    Archive,
    Bundles,
    OffloadBinary,
    Kpack,
    Aks2,
}

impl Magic {
    fn of(start: &[u8]) -> Option<Self> {
        let is = |magic: &[u8]| start.starts_with(magic);
        // A short magic in ASCII counts only before binary data, as a text can start with it.
        let binary = start
            .iter()
            .take(Reader::MAGIC_BYTES)
            .any(|&byte| byte == 0);
        Some(match () {
            () if is(b"\x7fELF") => Self::Elf,
            () if is(b"MZ") && binary => Self::Pe,
            () if is(host::archive::MAGIC) => Self::Archive,
            () if is(gpu::bundle::MAGIC) || is(gpu::ccob::MAGIC) && binary => Self::Bundles,
            () if is(gpu::offload_binary::MAGIC) => Self::OffloadBinary,
            () if is(gpu::kpack::MAGIC) && binary => Self::Kpack,
            () if is(gpu::aks2::MAGIC) && binary => Self::Aks2,
            () => return None,
        })
    }
}

/// The options and running totals of reading one file.
pub(crate) struct Job {
    pub(crate) kernels: bool,
    pub(crate) linkage_only: bool,
    code_objects: u64,
    inflated: u64,
    /// Other vendors' code met inside containers.
    pub(crate) foreign: Vec<Foreign>,
    /// The targets of the last bundle that was read.
    pub(crate) last_targets: Vec<Target>,
}

impl Job {
    pub(crate) fn count_code_objects(&mut self, count: u64) -> Result<()> {
        self.code_objects = self.code_objects.saturating_add(count);
        at_most(
            self.code_objects,
            limits::CODE_OBJECTS,
            "code objects in one file",
        )
    }

    /// Books bytes that are about to be inflated.
    pub(crate) fn count_inflated(&mut self, bytes: u64) -> Result<()> {
        self.inflated = self.inflated.saturating_add(bytes);
        let limit = if self.kernels {
            limits::INFLATED_BYTES_WITH_KERNELS
        } else {
            limits::INFLATED_BYTES
        };
        at_most(self.inflated, limit, "bytes inflated from one file")
    }

    pub(crate) fn read(&mut self, view: &mut View) -> Result<Option<Binary>> {
        let start = view.peek(0, Reader::MAGIC_BYTES as u64)?;
        let Some(magic) = Magic::of(start) else {
            return Ok(None);
        };
        let is_code_object = code_object::is_amdgpu(start);
        // A small file is held whole, which frees its parser from going forwards. So is a larger
        // object, which has no segments to say where its tables lie.
        let whole = if host::elf::is_object(start) {
            64 << 20
        } else {
            1 << 20
        };
        if view.is_sequential() && view.len() <= whole && !matches!(magic, Magic::Aks2) {
            let len = view.len();
            return self.read(&mut View::new(&mut view.bytes(0, len, "the file")?, len));
        }
        let gpu_code = |containers: Vec<Container>| {
            Some(Binary {
                containers,
                ..Binary::new(Format::GpuCode)
            })
        };
        let mut binary = match magic {
            Magic::Elf if is_code_object => gpu_code(vec![code_object::read_file(self, view)?]),
            Magic::Elf => Some(host::elf::read(self, view)?),
            Magic::Pe => host::pe::read(self, view)?,
            Magic::Archive => Some(host::archive::read(self, view)?),
            Magic::Bundles => gpu_code(gpu::fat_binary::walk(
                self,
                view,
                0..view.len(),
                &mut Default::default(),
            )?),
            Magic::OffloadBinary => {
                gpu_code(gpu::offload_binary::read(self, view)?.into_iter().collect())
            }
            Magic::Kpack => gpu_code(gpu::kpack::read(self, view)?),
            Magic::Aks2 => gpu_code(vec![gpu::aks2::read(self, view)?]),
        };
        if let Some(binary) = &mut binary {
            self.foreign
                .drain(..)
                .for_each(|foreign| binary.note_foreign(foreign));
        }
        Ok(binary)
    }
}
