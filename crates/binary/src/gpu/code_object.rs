//! AMDGPU code objects: the target and version in the ELF header, and the kernels in a note.
//!
//! Source: llvm-project `llvm/docs/AMDGPUUsage.rst`, `llvm/include/llvm/BinaryFormat/ELF.h`.

use gfx_arch::{Capability, Feature, Processor, Setting, TargetId};
use object::LittleEndian as LE;
use object::elf::{self, FileHeader64, ProgramHeader64, SectionHeader64};
use object::read::elf::NoteIterator;
use serde::Deserialize;

use super::message_pack;
use crate::error::{Error, Result, ensure};
use crate::model::KernelMetadata;
use crate::source::View;
use crate::state::ReadState;
use crate::{CodeObject, Container, ContainerKind, Kernel, Payload, Target};

/// The start of a 64-bit little-endian ELF file for the HSA runtime.
pub(crate) const MAGIC: &[u8] = b"\x7fELF\x02\x01\x01\x40";
const SPIRV_MAGIC: &[u8] = b"\x03\x02\x23\x07";
const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";
const OS_ABI_HSA: u8 = 64;
const NOTE_METADATA: u32 = 32;

/// Whether an ELF file that starts with these bytes is for an AMD GPU.
pub(crate) fn is_amdgpu(start: &[u8]) -> bool {
    start.starts_with(b"\x7fELF\x02\x01")
        && start.get(18..20) == Some(&elf::EM_AMDGPU.0.to_le_bytes())
}

struct Header {
    elf: FileHeader64<LE>,
    os_abi: u8,
    version: u8,
}

impl Header {
    fn read(view: &mut View) -> Result<Self> {
        let start = view.bytes(0, 64, "the ELF header")?;
        ensure!(is_amdgpu(start), "it is not an AMDGPU code object");
        let (os_abi, version) = (start[7], start[8].saturating_add(2));
        let header = Self {
            elf: view.get(0, "the ELF header")?,
            os_abi,
            version,
        };
        let entry_size = |count: u16, size: u16, expected| count == 0 || size == expected;
        ensure!(
            header.elf.e_ehsize.get(LE) == 64
                && entry_size(
                    header.elf.e_phnum.get(LE),
                    header.elf.e_phentsize.get(LE),
                    56
                )
                && entry_size(
                    header.elf.e_shnum.get(LE),
                    header.elf.e_shentsize.get(LE),
                    64
                ),
            "its ELF header is malformed"
        );
        view.range(0, header.len(), "the code object")?;
        Ok(header)
    }

    /// Where its tables end. LLVM writes the section table last, so this is the file's length.
    fn len(&self) -> u64 {
        let sections = self
            .elf
            .e_shoff
            .get(LE)
            .saturating_add(u64::from(self.elf.e_shnum.get(LE)) * 64);
        let segments = self
            .elf
            .e_phoff
            .get(LE)
            .saturating_add(u64::from(self.elf.e_phnum.get(LE)) * 56);
        sections.max(segments).max(64)
    }

    fn machine(&self) -> u8 {
        self.elf.e_flags.get(LE).0 as u8
    }

    fn lacks_generic_version(&self) -> bool {
        let processor = Processor::from_elf_machine(self.machine());
        processor.is_some_and(|it| it.is_generic()) && self.elf.e_flags.get(LE).0 >> 24 == 0
    }

    fn payload(&self) -> Payload {
        match self.elf.e_type.get(LE) {
            _ if self.os_abi != OS_ABI_HSA => Payload::OtherRuntime,
            elf::ET_DYN => Payload::Machine,
            _ => Payload::Unlinked,
        }
    }

    fn target(&self) -> Option<TargetId> {
        let processor = Processor::from_elf_machine(self.machine())?;
        let flags = self.elf.e_flags.get(LE).0;
        // Before version 4 a feature has one bit, and code that runs either way does not exist.
        let setting =
            |capability, old_bit: u32, shift: u32| match (self.version, flags >> shift & 3) {
                (..4, _) if processor.supports(capability) == Some(true) => {
                    Setting::from(flags & old_bit != 0)
                }
                (4.., 2) => Setting::Off,
                (4.., 3) => Setting::On,
                _ => Setting::Any,
            };
        let id =
            TargetId::new(processor).with(Feature::Xnack, setting(Capability::Xnack, 0x100, 8));
        Some(id.with(Feature::Sramecc, setting(Capability::Sramecc, 0x200, 10)))
    }

    /// The offset and size of each run of notes.
    fn notes(&self, view: &mut View) -> Result<Vec<(u64, u64)>> {
        let elf = &self.elf;
        if elf.e_phnum.get(LE) > 0 {
            let table: &[ProgramHeader64<LE>] = view.table(
                elf.e_phoff.get(LE),
                elf.e_phnum.get(LE).into(),
                "the segment table",
            )?;
            let notes = table
                .iter()
                .filter(|segment| segment.p_type.get(LE) == elf::PT_NOTE);
            return Ok(notes
                .map(|note| (note.p_offset.get(LE), note.p_filesz.get(LE)))
                .collect());
        }
        view.keep(0..view.len());
        let table: &[SectionHeader64<LE>] = view.table(
            elf.e_shoff.get(LE),
            elf.e_shnum.get(LE).into(),
            "the section table",
        )?;
        let notes = table
            .iter()
            .filter(|section| section.sh_type.get(LE) == elf::SHT_NOTE);
        Ok(notes
            .map(|note| (note.sh_offset.get(LE), note.sh_size.get(LE)))
            .collect())
    }

    /// Its metadata. Code compiled in several parts has a note for each.
    fn metadata(&self, view: &mut View) -> Result<Option<Metadata>> {
        let mut all: Option<Metadata> = None;
        for (offset, size) in self.notes(view)?.into_iter().take(16) {
            let mut notes =
                NoteIterator::<FileHeader64<LE>>::new(LE, 4, view.bytes(offset, size, "a note")?)
                    .map_err(Error::damaged)?;
            while let Some(note) = notes.next().map_err(Error::damaged)? {
                if note.name() == b"AMDGPU" && note.n_type(LE).0 == NOTE_METADATA {
                    let part: Metadata = message_pack(note.desc(), "the kernel metadata")?;
                    match &mut all {
                        Some(all) => all.kernels.extend(part.kernels),
                        None => all = Some(part),
                    }
                }
            }
        }
        Ok(all)
    }
}

#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "amdhsa.target")]
    target: Option<String>,
    #[serde(rename = "amdhsa.kernels", default)]
    kernels: Vec<KernelMetadata>,
}

impl Metadata {
    fn into_kernels(self) -> Vec<Kernel> {
        self.kernels.into_iter().map(Kernel).collect()
    }
}

/// Completes `object`, whose target its container names, from its bytes in `view`.
pub(crate) fn describe(state: &ReadState, view: &mut View, object: &mut CodeObject) -> Result<()> {
    let magic = view.peek(0, 4)?;
    if magic == BITCODE_MAGIC {
        object.payload = Payload::Unlinked;
    } else if object.payload == Payload::Spirv {
        ensure!(magic == SPIRV_MAGIC, "it is not SPIR-V");
    } else {
        let header = Header::read(view)?;
        if let (Some(named), Some(real)) = (object.target.id(), header.target()) {
            // Version 2 may leave the processor to a note, and a new name may share an old number.
            let has_number = named
                .processor()
                .facts()
                .is_some_and(|facts| facts.elf_machine().is_some());
            ensure!(
                !has_number || named.processor() == real.processor(),
                "it holds code for {real}"
            );
        }
        (object.payload, object.version) = (header.payload(), Some(header.version));
        object.lacks_generic_version = header.lacks_generic_version();
        if state.kernels {
            object.kernels = header.metadata(view)?.map(Metadata::into_kernels);
        }
    }
    Ok(())
}

/// Reads a code object that no container names the target of.
pub(crate) fn read(state: &ReadState, view: &mut View) -> Result<CodeObject> {
    let header = Header::read(view)?;
    let id = header.target();
    let metadata = if state.kernels || id.is_none() {
        header.metadata(view)?
    } else {
        None
    };
    // A processor newer than the table is named by the metadata.
    let named = || {
        let triple = metadata.as_ref()?.target.as_ref()?;
        Some(Target::parse(&triple[triple.find("gfx")?..]))
    };
    let unnamed = || Target::Other(format!("elf-machine-{:#04x}", header.machine()).into());
    let target = id.map(Target::Id).or_else(named).unwrap_or_else(unnamed);
    Ok(CodeObject {
        payload: header.payload(),
        lacks_generic_version: header.lacks_generic_version(),
        version: (header.os_abi == OS_ABI_HSA).then_some(header.version),
        kernels: metadata
            .filter(|_| state.kernels)
            .map(Metadata::into_kernels),
        ..CodeObject::new(target, view.len())
    })
}

/// Reads a file that is one code object.
pub(crate) fn read_file(state: &mut ReadState, view: &mut View) -> Result<Container> {
    state.count_code_objects(1)?;
    Ok(Container::new(
        ContainerKind::Bare,
        vec![read(state, view)?],
    ))
}

/// Reads the code object at the start of `view`, which goes on past it. Returns it and its length.
pub(crate) fn read_embedded(state: &mut ReadState, view: &mut View) -> Result<(Container, u64)> {
    let header = Header::read(view)?;
    ensure!(header.elf.e_shnum.get(LE) > 0, "it has no sections");
    Ok((
        read_file(state, &mut view.slice(0, header.len(), "the code object")?)?,
        header.len(),
    ))
}
