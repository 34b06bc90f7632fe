//! The GPU code in a host file's sections, the same for ELF and PE.

use std::ops::Range;

use crate::error::{Error, Result, ensure};
use crate::gpu::entry_id::EntryId;
use crate::gpu::fat_binary::{self, Carved};
use crate::gpu::mention::Mention;
use crate::gpu::{bundle, carve, kpack, offload_binary};
use crate::source::View;
use crate::state::ReadState;
use crate::{Binary, CodeObject, Container, ContainerKind, Foreign, Format, Payload, Placement};

/// The start of a wrapper in `.hipFatBinSegment`, by which a file registers a bundle with HIP.
pub(super) const WRAPPER_MAGIC: &[u8] = b"FPIH\x01\0\0\0";

const WRAPPERS: [&str; 2] = [".hipFatBinSegment", ".hipFatB"];
const KPACK_REF: [&str; 2] = [".rocm_kpack_ref", ".kpackrf"];

/// A section that has bytes in the file.
pub(super) struct Section {
    pub(super) name: String,
    pub(super) range: Range<u64>,
    /// Whether it is the program's data, in which code objects may be embedded.
    pub(super) is_data: bool,
}

/// What a forward pass over a stream has searched, and found, before the sections were known.
#[derive(Default)]
pub(super) struct FirstPass {
    pub(super) searched: Vec<Range<u64>>,
    pub(super) carved: Carved,
}

impl FirstPass {
    /// Whether it found in a section what a search of that section alone would. A find that lies
    /// across an end of the section is a false one, and may have hidden true ones.
    fn covers(&self, section: &Range<u64>) -> bool {
        let holds = |done: &Range<u64>| done.start <= section.start && section.end <= done.end;
        let is_crossed = |edge| {
            let before = self.carved.range(..edge).next_back();
            before.is_some_and(|(_, found)| found.end > edge)
        };
        self.searched.iter().any(holds) && !is_crossed(section.start) && !is_crossed(section.end)
    }
}

/// Adds what the sections hold to `binary`. PE cuts their names to eight characters.
/// Returns the section that holds XLA's strings, if one does.
pub(super) fn read(
    state: &mut ReadState,
    view: &mut View,
    mut sections: Vec<Section>,
    mut pass: FirstPass,
    binary: &mut Binary,
) -> Result<Option<Range<u64>>> {
    sections.sort_by_key(|section| section.range.start);
    let named = |names: [&str; 2]| {
        let section = sections.iter().find(|it| names.contains(&&*it.name));
        section.map(|it| it.range.clone())
    };
    let (wrappers, kpack_ref) = (named(WRAPPERS), named(KPACK_REF));
    let (mut leftover, mut xla_strings) = (None, None);
    let mut relocatable = Vec::new();
    let mut end_of_last = 0;
    for Section {
        name,
        range,
        is_data,
    } in sections
    {
        // Sections laid over each other would have the same bytes searched again and again.
        ensure!(
            range.start >= end_of_last,
            "section {name} overlaps the one before it"
        );
        end_of_last = range.end;
        let len = range.end - range.start;
        let place = |error: Error| error.within(format_args!("section {name}"));
        match name.as_str() {
            ".hip_fatbin" | ".hip_fat" if kpack_ref.is_some() => leftover = Some(range),
            ".hip_fatbin" | ".hip_fat" => {
                read_bundles(state, view, range, &mut pass.carved, binary).map_err(place)?
            }
            name if WRAPPERS.contains(&name) || KPACK_REF.contains(&name) => {}
            ".llvm.offloading" | ".llvm.of" => {
                let container =
                    offload_binary::read(state, &mut view.slice(range.start, len, &name)?)
                        .map_err(place)?;
                binary
                    .containers
                    .extend(container.map(|container| container.placed(Placement::FatBinary)));
            }
            ".nv_fatbin" | ".nv_fatb" | "__nv_relfatbin" | "__nv_rel" => {
                binary.note_foreign(Foreign::Cuda)
            }
            // Large, and never a home of embedded files.
            ".eh_frame" | ".eh_frame_hdr" | ".gcc_except_table" | ".pdata" | ".reloc" => {}
            _ if name.as_bytes().starts_with(bundle::MAGIC) => {
                match EntryId::parse(&name[bundle::MAGIC.len()..]) {
                    EntryId::Amd { target, .. } => relocatable.push(CodeObject {
                        payload: Payload::Unlinked,
                        ..CodeObject::new(target, len)
                    }),
                    EntryId::Foreign(foreign) => binary.note_foreign(foreign),
                    EntryId::Host | EntryId::Unknown => {}
                }
            }
            _ if is_data => {
                let mut afresh = Carved::new();
                let carved = if pass.covers(&range) {
                    &pass.carved
                } else {
                    carve::carve(state, view, range.clone(), &mut afresh).map_err(place)?;
                    &afresh
                };
                let inside = carved.range(range.clone()).map(|(_, found)| found);
                let found = inside.filter(|found| !found.container.code_objects.is_empty());
                binary
                    .containers
                    .extend(found.map(|found| found.container.clone().placed(Placement::Embedded)));
                for (_, mention) in state.mentions.range(range.clone()) {
                    match mention {
                        Mention::Library(name) => drop(binary.clues.libraries.insert(name.clone())),
                        Mention::Xla => xla_strings = Some(range.clone()),
                        Mention::Gpu(_) => {}
                    }
                }
            }
            _ => {}
        }
    }
    if !relocatable.is_empty() {
        state.count_code_objects(relocatable.len() as u64)?;
        binary.containers.push(
            Container::new(ContainerKind::BundleSections, relocatable).placed(Placement::FatBinary),
        );
    }

    if let Some(pointer) = kpack_ref {
        let wrappers = wrappers.unwrap_or_default();
        // The split takes out whole pages only (ROCm/rocm-kpack `coff/zero_page.py`@e348328).
        // What it leaves is no bundle, unless a wrapper still registers one.
        let mut registers = false;
        carve::search(view, wrappers.clone(), &[WRAPPER_MAGIC], |_, _| {
            registers = true;
            Ok(wrappers.end)
        })?;
        let bundles = kpack::wrapped_bundles(&mut view.slice(
            wrappers.start,
            wrappers.end - wrappers.start,
            "the wrappers",
        )?)?;
        binary.kpack_ref = Some(kpack::read_ref(
            &mut view.slice(
                pointer.start,
                pointer.end - pointer.start,
                "the kpack reference",
            )?,
            bundles,
        )?);
        if let Some(range) = leftover.filter(|_| registers) {
            read_bundles(state, view, range, &mut pass.carved, binary)?;
        }
    } else if wrappers.is_some() && binary.format != Format::ElfObject {
        let has_bundle = binary
            .containers
            .iter()
            .any(|container| container.kind != ContainerKind::Bare);
        ensure!(
            has_bundle || !state.foreign.is_empty(),
            "it registers GPU code with HIP, but holds no bundle"
        );
    }
    Ok(xla_strings)
}

fn read_bundles(
    state: &mut ReadState,
    view: &mut View,
    range: Range<u64>,
    carved: &mut Carved,
    binary: &mut Binary,
) -> Result<()> {
    let bundles = fat_binary::walk(state, view, range, carved)?.into_iter();
    binary
        .containers
        .extend(bundles.map(|it| it.placed(Placement::FatBinary)));
    Ok(())
}
