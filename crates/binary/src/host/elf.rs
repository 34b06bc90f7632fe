//! ELF libraries, executables and objects.

use std::collections::BTreeSet;
use std::ops::Range;

use object::read::elf::FileHeader;
use object::{Endianness, elf};

use super::layout::{Layout, Segment};
use super::sections::{self, FirstPass, Section};
use super::{dynamic, xla};
use crate::error::{Result, ensure};
use crate::gpu::fat_binary::Carved;
use crate::gpu::mention::Mention;
use crate::gpu::{carve, kpack, mention};
use crate::model::Cpu;
use crate::source::View;
use crate::state::ReadState;
use crate::{Binary, ContainerKind, Foreign, Format, Linkage, Placement};

/// Whether a file that starts with these bytes is a little-endian relocatable object.
pub(crate) fn is_object(start: &[u8]) -> bool {
    start.starts_with(b"\x7fELF") && start.get(16..18) == Some(&elf::ET_REL.0.to_le_bytes())
}

pub(crate) fn read(state: &mut ReadState, view: &mut View) -> Result<Binary> {
    if view.peek(4, 1)? == [1] {
        read_as::<elf::FileHeader32<Endianness>>(state, view)
    } else {
        read_as::<elf::FileHeader64<Endianness>>(state, view)
    }
}

fn read_as<Elf: FileHeader<Endian = Endianness>>(
    state: &mut ReadState,
    view: &mut View,
) -> Result<Binary> {
    let layout = Layout::<Elf>::read(view)?;
    if layout.machine() == elf::EM_CUDA {
        return Ok(Binary {
            foreign: vec![Foreign::Cuda],
            ..Binary::new(Format::GpuCode)
        });
    }
    let mut binary = Binary::new(if layout.is_object() {
        Format::ElfObject
    } else {
        Format::Elf
    });
    binary.cpu = Some(match layout.machine() {
        elf::EM_X86_64 => Cpu::X86_64,
        elf::EM_AARCH64 => Cpu::Aarch64,
        elf::EM_386 => Cpu::X86,
        elf::EM_PPC64 => Cpu::Powerpc64,
        elf::EM_RISCV => Cpu::Riscv64,
        _ => Cpu::Other,
    });
    let table = layout.section_table();
    if view.is_sequential() {
        keep_tables(view, &layout);
    }
    // XLA's strings count only in a file that links to HIP, which a stream shows too late.
    let mut early = None;
    if !view.is_sequential() {
        early = link_tables(view, &layout).ok();
    }
    state.sought = match &early {
        Some((_, linkage, _)) if !links_hip(linkage) => &[mention::SO],
        Some(_) => &[mention::SO, mention::XLA_REFUSAL],
        None => &[mention::SO, mention::XLA_REFUSAL, mention::GFX],
    };
    state.mentions.clear();

    let mut xla_strings = None;
    match table {
        Some(table) => {
            let pass = if view.is_sequential() {
                first_pass(state, view, &layout.loads)?
            } else {
                FirstPass::default()
            };
            let mut sections = Vec::new();
            let all = layout.sections(view, table.start)?;
            // A split debug file keeps the headers of the code that it no longer has.
            if all
                .iter()
                .any(|it| it.kind == elf::SHT_NOBITS && matches!(&*it.name, ".text" | ".dynamic"))
            {
                return Ok(Binary {
                    format: Format::ElfDebugInfo,
                    ..binary
                });
            }
            for section in all.into_iter().filter(|it| {
                !matches!(it.kind, elf::SHT_NOBITS | elf::SHT_NULL) && !it.range.is_empty()
            }) {
                let range = view.range(
                    section.range.start,
                    section.range.end - section.range.start,
                    &format!("section {}", section.name),
                )?;
                sections.push(Section {
                    name: section.name,
                    range,
                    is_data: section.is_data,
                });
            }
            check_segments(view, &layout.loads)?;
            if !state.linkage_only {
                xla_strings = sections::read(state, view, sections, pass, &mut binary)?;
            }
        }
        None => {
            ensure!(
                !layout.loads.is_empty(),
                "it has neither sections nor segments"
            );
            check_segments(view, &layout.loads)?;
            if !state.linkage_only {
                read_segments(state, view, &layout.loads, &mut binary)?;
            }
        }
    }
    let (entries, linkage, imports) = early.map_or_else(|| link_tables(view, &layout), Ok)?;
    if !links_hip(&linkage) {
        binary.clues.unlinked_symbols = imports;
    } else if let Some(strings) = xla_strings {
        if !state.sought.contains(&mention::GFX) {
            let note =
                |view: &mut View, hit| mention::note(&mut state.mentions, view, hit).map(|()| 0);
            carve::search(view, strings.clone(), &[mention::GFX], note)?;
        }
        let names = state.mentions.range(strings).filter_map(|it| match it {
            (&offset, &Mention::Gpu(name)) => Some((offset, name)),
            _ => None,
        });
        binary.clues.xla = Some(xla::accepted_gpus(
            view,
            &layout,
            &entries,
            &names.collect(),
        )?);
    }
    binary.linkage = linkage;
    Ok(binary)
}

/// The dynamic section, what it says, and the functions of HIP that the file imports.
type LinkTables = (Vec<(elf::DynamicTag, u64)>, Linkage, BTreeSet<String>);

fn link_tables<Elf: FileHeader<Endian = Endianness>>(
    view: &mut View,
    layout: &Layout<Elf>,
) -> Result<LinkTables> {
    let entries = layout.dynamic_entries(view)?;
    let (linkage, imports) = dynamic::read(view, layout, &entries)?;
    Ok((entries, linkage, imports))
}

fn links_hip(linkage: &Linkage) -> bool {
    let mut names = linkage.needed.iter();
    names.any(|it| it.contains("amdhip64") || it.contains("hip_hcc"))
}

fn check_segments(view: &View, loads: &[Segment]) -> Result<()> {
    loads.iter().try_for_each(|load| {
        view.range(
            load.range.start,
            load.range.end - load.range.start,
            "a segment",
        )
        .map(drop)
    })
}

/// Asks a stream to keep the small tables that are wanted after its end has been reached.
fn keep_tables<Elf: FileHeader<Endian = Endianness>>(view: &mut View, layout: &Layout<Elf>) {
    for range in [layout.section_table(), layout.dynamic.clone()]
        .into_iter()
        .flatten()
    {
        view.keep(range);
    }
    // The wrappers end the writable data. patchelf, auditwheel and kpack append segments.
    for load in layout
        .loads
        .iter()
        .skip(1)
        .rev()
        .take(3)
        .filter(|load| !load.is_executable)
    {
        view.keep(load.range.start.max(load.range.end.saturating_sub(2 << 20))..load.range.end);
    }
}

/// The parts of the segments that can hold data, in file order and without overlap.
fn data_ranges(view: &View, loads: &[Segment]) -> Vec<Range<u64>> {
    // Older linkers put read-only data in the first segment, together with the code.
    let code_is_apart = loads.first().is_some_and(|load| !load.is_executable);
    let mut ranges: Vec<Range<u64>> = Vec::new();
    for load in loads
        .iter()
        .filter(|load| !(load.is_executable && code_is_apart))
    {
        let start = load
            .range
            .start
            .max(ranges.last().map_or(0, |last| last.end));
        ranges
            .extend(Some(start..load.range.end.min(view.len())).filter(|range| !range.is_empty()));
    }
    ranges
}

/// The section table ends a stream, so its data is searched before it is known what lies where.
fn first_pass(state: &mut ReadState, view: &mut View, loads: &[Segment]) -> Result<FirstPass> {
    let mut pass = FirstPass::default();
    let data = if state.linkage_only {
        Vec::new()
    } else {
        data_ranges(view, loads)
    };
    let mut position = 0;
    for load in loads {
        keep_section_names(view, position..load.range.start.min(view.len()))?;
        position = position.max(load.range.end);
        while let Some(range) = data
            .get(pass.searched.len())
            .filter(|range| range.end <= position)
        {
            carve::carve(state, view, range.clone(), &mut pass.carved)?;
            pass.searched.push(range.clone());
        }
    }
    keep_section_names(view, position..view.len())?;
    Ok(pass)
}

/// The section names lie outside every segment, and include their own.
fn keep_section_names(view: &mut View, gap: Range<u64>) -> Result<()> {
    const REACH: u64 = 8 << 10;
    carve::search(view, gap, &[b".shstrtab\0"], |view, hit| {
        view.keep(hit.saturating_sub(REACH)..hit + REACH);
        Ok(hit + REACH)
    })
}

/// Finds the GPU code of a file whose section table was stripped.
fn read_segments(
    state: &mut ReadState,
    view: &mut View,
    loads: &[Segment],
    binary: &mut Binary,
) -> Result<()> {
    let ranges = data_ranges(view, loads);
    let mut carved = Carved::new();
    for range in &ranges {
        if let Some(fault) = carve::carve(state, view, range.clone(), &mut carved)? {
            return Err(fault);
        }
    }
    let (mut registers, mut packed) = (false, BTreeSet::new());
    let is_writable = |range: &&Range<u64>| {
        loads
            .iter()
            .any(|load| load.is_writable && load.range.end == range.end)
    };
    for range in ranges.iter().filter(is_writable) {
        carve::search(
            view,
            range.clone(),
            &[sections::WRAPPER_MAGIC, kpack::WRAPPER_MAGIC],
            |view, hit| {
                registers = true;
                packed.extend(kpack::wrapper_bundle(view, hit)?);
                Ok(0)
            },
        )?;
    }
    for range in ranges.iter().filter(|_| !packed.is_empty()) {
        carve::search(view, range.clone(), &[kpack::REF_MAGIC], |view, hit| {
            binary.kpack_ref = Some(kpack::read_ref(
                &mut view.slice(hit, range.end - hit, "the kpack reference")?,
                packed.clone(),
            )?);
            Ok(range.end)
        })?;
    }
    for container in carved
        .into_values()
        .map(|found| found.container)
        .filter(|it| !it.code_objects.is_empty())
    {
        let is_registered = registers && container.kind != ContainerKind::Bare;
        binary.containers.push(container.placed(if is_registered {
            Placement::FatBinary
        } else {
            Placement::Embedded
        }));
    }
    let has_code = binary.kpack_ref.is_some()
        || binary
            .containers
            .iter()
            .any(|it| it.placement == Placement::FatBinary);
    ensure!(
        has_code || !registers,
        "it registers GPU code with HIP, but holds no bundle"
    );
    Ok(())
}
