//! Loading a code object: its image, its metadata and its kernels.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::sync::Arc;

use gfx_arch::TargetId;
use object::elf::{EM_AMDGPU, PT_LOAD};
use object::read::elf::{ElfFile64, FileHeader, ProgramHeader};
use object::{LittleEndian, Object, ObjectSymbol};
use rmpv::Value;

use crate::code::Code;
use crate::isa::Isa;
use crate::kernel::Kernel;
use crate::start::Descriptor;
use crate::{Error, tools};

type Elf<'a> = ElfFile64<'a, LittleEndian>;

const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const NT_AMDGPU_METADATA: u32 = 32;
const MAX_IMAGE_BYTES: usize = 1 << 30;

/// A loaded code object.
#[derive(Clone)]
pub struct Module {
    pub(crate) image: Arc<Image>,
    kernels: Vec<Kernel>,
}

/// A code object as the loader lays it out in memory.
pub(crate) struct Image {
    pub(crate) processor: String,
    pub(crate) bytes: Vec<u8>,
}

impl Module {
    /// Loads an AMDGPU ELF file, or an uncompressed offload bundle with one of them.
    pub fn load(bytes: &[u8]) -> Result<Self, Error> {
        match code_objects(bytes)?[..] {
            [elf] => Self::load_elf(elf),
            ref all => Err(bad(format!(
                "the bundle has {} code objects, not one",
                all.len()
            ))),
        }
    }

    /// Loads the code object that a processor can run from an ELF file or a bundle.
    pub fn load_for(bytes: &[u8], device: &str) -> Result<Self, Error> {
        let mut others = Vec::new();
        for elf in code_objects(bytes)? {
            let processor = processor(&metadata(&parse(elf)?)?)?;
            if runs_on(&processor, device) {
                return Self::load_elf(elf);
            }
            others.push(processor);
        }
        Err(Error::WrongTarget {
            code: others.join(", "),
            device: device.to_owned(),
        })
    }

    fn load_elf(bytes: &[u8]) -> Result<Self, Error> {
        let elf = parse(bytes)?;
        let metadata = metadata(&elf)?;
        let processor = processor(&metadata)?;
        let isa = Isa::new(target(&metadata)?)?;
        let image = Arc::new(Image {
            processor,
            bytes: lay_out(&elf)?,
        });

        let mut texts: Vec<Arc<Code>> = Vec::new();
        let mut kernels = Vec::new();
        for entry in metadata["amdhsa.kernels"].as_array().into_iter().flatten() {
            let symbol = entry[".symbol"].as_str().unwrap_or_default();
            let descriptor = (elf.dynamic_symbols())
                .find(|candidate| candidate.name() == Ok(symbol))
                .and_then(|found| {
                    let bytes = image.bytes.get(found.address() as usize..)?.first_chunk()?;
                    Some(Descriptor::new(bytes, found.address()))
                })
                .ok_or_else(|| bad(format!("no kernel descriptor `{symbol}`")))?;
            let lanes = descriptor.lanes();
            let code = match texts.iter().find(|code| code.lanes == lanes) {
                Some(code) => code.clone(),
                None => {
                    let text = tools::disassemble(bytes, isa, lanes)?;
                    let code = Arc::new(Code::new(text, isa, lanes));
                    texts.push(code.clone());
                    code
                }
            };
            kernels.push(Kernel::new(entry, descriptor, image.clone(), code)?);
        }
        Ok(Self { image, kernels })
    }

    /// The processor that the code was built for, such as `gfx90a`.
    pub fn target(&self) -> &str {
        &self.image.processor
    }

    /// Every kernel, in the order of the metadata.
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// The kernel of that name.
    pub fn kernel(&self, name: &str) -> Result<Kernel, Error> {
        let found = self.kernels.iter().find(|kernel| kernel.name() == name);
        found
            .cloned()
            .ok_or_else(|| Error::NoKernel(name.to_owned()))
    }

    /// The instructions that would fault as unknown if a kernel reached them.
    pub fn unknown_instructions(&self) -> BTreeSet<String> {
        let mut texts: Vec<_> = self.kernels.iter().map(|kernel| &kernel.0.code).collect();
        texts.dedup_by_key(|code| code.lanes);
        texts.into_iter().flat_map(|code| code.unknown()).collect()
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Module({}, {:?})", self.target(), self.kernels)
    }
}

/// Whether code built for one processor runs on another.
pub(crate) fn runs_on(code: &str, device: &str) -> bool {
    match (code.parse::<TargetId>(), device.parse()) {
        (Ok(code), Ok(device)) => code == device || code.runs_on(device),
        _ => false,
    }
}

pub(crate) fn bad(reason: impl Display) -> Error {
    Error::CodeObject(reason.to_string())
}

/// The device entries of a bundle, or the input itself if it is none.
fn code_objects(bytes: &[u8]) -> Result<Vec<&[u8]>, Error> {
    fn number(rest: &mut &[u8]) -> Option<usize> {
        let (number, tail) = rest.split_first_chunk()?;
        *rest = tail;
        u64::from_le_bytes(*number).try_into().ok()
    }
    let Some(mut rest) = bytes.strip_prefix(BUNDLE_MAGIC) else {
        return Ok(vec![bytes]);
    };
    let mut entries = || {
        let mut found = Vec::new();
        for _ in 0..number(&mut rest)? {
            let (offset, size) = (number(&mut rest)?, number(&mut rest)?);
            let id_length = number(&mut rest)?;
            if !rest.split_off(..id_length)?.starts_with(b"host") {
                found.push(bytes.get(offset..)?.get(..size)?);
            }
        }
        Some(found)
    };
    entries().ok_or_else(|| bad("the offload bundle is cut short"))
}

fn parse(bytes: &[u8]) -> Result<Elf<'_>, Error> {
    let elf = Elf::parse(bytes).map_err(bad)?;
    if elf.elf_header().e_machine(LittleEndian) != EM_AMDGPU {
        return Err(bad("the ELF file is not for AMDGPU"));
    }
    Ok(elf)
}

fn metadata(elf: &Elf) -> Result<Value, Error> {
    for header in elf.elf_program_headers() {
        let notes = header.notes(LittleEndian, elf.data()).map_err(bad)?;
        for note in notes.into_iter().flatten() {
            let note = note.map_err(bad)?;
            if note.name() == b"AMDGPU" && note.n_type(LittleEndian).0 == NT_AMDGPU_METADATA {
                return rmpv::decode::read_value(&mut note.desc()).map_err(bad);
            }
        }
    }
    Err(bad("no metadata note; is it linked?"))
}

/// The target id, such as `gfx90a:xnack-`.
fn target(metadata: &Value) -> Result<&str, Error> {
    let target = metadata["amdhsa.target"].as_str().unwrap_or_default();
    let start = target
        .find("gfx")
        .ok_or_else(|| bad("the metadata names no target"))?;
    Ok(&target[start..])
}

fn processor(metadata: &Value) -> Result<String, Error> {
    let id = target(metadata)?;
    Ok(id.split(':').next().unwrap_or(id).to_owned())
}

fn lay_out(elf: &Elf) -> Result<Vec<u8>, Error> {
    if elf
        .dynamic_relocations()
        .is_some_and(|mut all| all.next().is_some())
    {
        return Err(bad("dynamic relocations are not implemented"));
    }
    let mut image = Vec::new();
    for header in elf.elf_program_headers() {
        if header.p_type(LittleEndian) != PT_LOAD {
            continue;
        }
        let data = header.data(LittleEndian, elf.data());
        let data = data.map_err(|()| bad("a segment lies outside the file"))?;
        let start = header.p_vaddr(LittleEndian) as usize;
        let end = start.saturating_add(data.len().max(header.p_memsz(LittleEndian) as usize));
        if end > MAX_IMAGE_BYTES {
            return Err(bad("a segment is too large"));
        }
        image.resize(image.len().max(end), 0);
        image[start..][..data.len()].copy_from_slice(data);
    }
    Ok(image)
}
