//! The entry points, and the choice of a parser by magic.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use crate::error::Result;
use crate::gpu::{self, code_object};
use crate::source::{Buffered, Stream, View};
use crate::state::ReadState;
use crate::{Binary, Container, Error, Format, Positional, Sequential, host};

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
        read(&mut self.state(), &mut View::new(&mut bytes, len))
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
        read(
            &mut self.state(),
            &mut View::new(&mut Buffered::new(data), data.len()),
        )
    }

    /// Reads data that only comes forwards. One pass is enough for what linkers usually write.
    pub fn stream(&self, data: Sequential<'_>) -> std::result::Result<Option<Binary>, Error> {
        let len = data.len;
        read(
            &mut self.state(),
            &mut View::new(&mut Stream::new(data), len),
        )
    }

    fn state(&self) -> ReadState {
        ReadState::new(self.kernels, self.linkage_only)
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

fn read(state: &mut ReadState, view: &mut View) -> Result<Option<Binary>> {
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
        return read(
            state,
            &mut View::new(&mut view.bytes(0, len, "the file")?, len),
        );
    }
    let gpu_code = |containers: Vec<Container>| {
        Some(Binary {
            containers,
            ..Binary::new(Format::GpuCode)
        })
    };
    let mut binary = match magic {
        Magic::Elf if is_code_object => gpu_code(vec![code_object::read_file(state, view)?]),
        Magic::Elf => Some(host::elf::read(state, view)?),
        Magic::Pe => host::pe::read(state, view)?,
        Magic::Archive => Some(host::archive::read(state, view, read)?),
        Magic::Bundles => gpu_code(gpu::fat_binary::walk(
            state,
            view,
            0..view.len(),
            &mut Default::default(),
        )?),
        Magic::OffloadBinary => gpu_code(
            gpu::offload_binary::read(state, view)?
                .into_iter()
                .collect(),
        ),
        Magic::Kpack => gpu_code(gpu::kpack::read(state, view)?),
        Magic::Aks2 => gpu_code(vec![gpu::aks2::read(state, view)?]),
    };
    if let Some(binary) = &mut binary {
        state
            .foreign
            .drain(..)
            .for_each(|foreign| binary.note_foreign(foreign));
    }
    Ok(binary)
}
