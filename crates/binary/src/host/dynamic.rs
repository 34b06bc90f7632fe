//! What an ELF file asks of the dynamic loader, read from the segments as the loader reads it.

use std::collections::BTreeMap;

use object::read::elf::FileHeader;
use object::{Endianness, elf};

use super::layout::Layout;
use crate::error::{Error, Result, at_most, ensure};
use crate::source::View;
use crate::{Linkage, VersionNeed, limits};

pub(super) fn read<Elf: FileHeader<Endian = Endianness>>(
    view: &mut View,
    layout: &Layout<Elf>,
) -> Result<Linkage> {
    let entries = layout.dynamic_entries(view)?;
    let all = |tag| {
        entries
            .iter()
            .filter(move |entry| entry.0 == tag)
            .map(|entry| entry.1)
    };
    let first = |tag| all(tag).next();
    let Some(strings) = first(elf::DT_STRTAB) else {
        ensure!(
            first(elf::DT_NEEDED).is_none(),
            "the dynamic section has no string table"
        );
        return Ok(Linkage::default());
    };

    let defined = match first(elf::DT_VERDEF) {
        Some(address) => definitions(
            view,
            layout.endian,
            layout.locate(address, "the version definitions")?.start,
        )?,
        None => Vec::new(),
    };
    let wanted = match first(elf::DT_VERNEED) {
        Some(address) => needs(
            view,
            layout.endian,
            layout.locate(address, "the version needs")?.start,
        )?,
        None => Vec::new(),
    };

    // The table can be many megabytes. Only these strings are read, in file order.
    let tagged = [
        elf::DT_SONAME,
        elf::DT_NEEDED,
        elf::DT_RPATH,
        elf::DT_RUNPATH,
    ]
    .into_iter()
    .flat_map(all);
    let offsets = tagged
        .chain(defined.iter().copied())
        .chain(wanted.iter().flatten().copied());
    let mut texts: BTreeMap<u64, String> = offsets.map(|offset| (offset, String::new())).collect();
    let place = layout.locate(strings, "the dynamic strings")?;
    let size = first(elf::DT_STRSZ)
        .unwrap_or(u64::MAX)
        .min(place.end - place.start);
    let mut table = view.slice(place.start, size, "the dynamic strings")?;
    let mut total = 0;
    for (&offset, text) in &mut texts {
        *text = table.string(offset, "a dynamic string")?;
        total += text.len() as u64;
        at_most(total, 1 << 20, "bytes of library and version names")?;
    }

    let text = |offset: u64| texts[&offset].clone();
    // One long string could be named by every entry.
    let name = |offset: u64| match texts[&offset].len() {
        ..=4096 => Ok(text(offset)),
        len => Err(Error::damaged(format_args!(
            "a library or version has a name of {len} bytes"
        ))),
    };
    let folders = |tag| {
        first(tag).map_or(Vec::new(), |offset| {
            text(offset).split(':').map(str::to_owned).collect()
        })
    };
    let need = |[library, version]: [u64; 2]| {
        Ok(VersionNeed {
            library: name(library)?,
            version: name(version)?,
        })
    };
    Ok(Linkage {
        soname: first(elf::DT_SONAME).map(text),
        needed: all(elf::DT_NEEDED).map(name).collect::<Result<_>>()?,
        rpath: folders(elf::DT_RPATH),
        runpath: folders(elf::DT_RUNPATH),
        needed_versions: wanted.into_iter().map(need).collect::<Result<_>>()?,
        defined_versions: defined.into_iter().map(name).collect::<Result<_>>()?,
    })
}

/// The string offsets of the versions defined, less the one that only names the file.
fn definitions(view: &mut View, endian: Endianness, mut position: u64) -> Result<Vec<u64>> {
    const WHAT: &str = "a version definition";
    let mut names = Vec::new();
    for _ in 0..limits::LINK_ENTRIES {
        let definition: elf::Verdef<Endianness> = view.get(position, WHAT)?;
        ensure!(
            definition.vd_version.get(endian) == 1,
            "{WHAT} is malformed"
        );
        if definition.vd_flags.get(endian).0 & elf::VER_FLG_BASE.0 == 0 {
            let name: elf::Verdaux<Endianness> =
                view.get(position + u64::from(definition.vd_aux.get(endian)), WHAT)?;
            names.push(name.vda_name.get(endian).into());
        }
        match definition.vd_next.get(endian) {
            0 => return Ok(names),
            next => position += u64::from(next),
        }
    }
    Err(Error::limit("version definitions", limits::LINK_ENTRIES))
}

/// The string offsets of each library and version needed. The loader does not insist on weak ones.
fn needs(view: &mut View, endian: Endianness, mut position: u64) -> Result<Vec<[u64; 2]>> {
    const WHAT: &str = "a version need";
    let mut needs = Vec::new();
    let mut seen = 0;
    loop {
        let library: elf::Verneed<Endianness> = view.get(position, WHAT)?;
        ensure!(library.vn_version.get(endian) == 1, "{WHAT} is malformed");
        let mut entry = position + u64::from(library.vn_aux.get(endian));
        loop {
            seen += 1;
            at_most(seen, limits::LINK_ENTRIES, "version needs")?;
            let version: elf::Vernaux<Endianness> = view.get(entry, WHAT)?;
            if version.vna_flags.get(endian).0 & elf::VER_FLG_WEAK.0 == 0 {
                needs.push([
                    library.vn_file.get(endian).into(),
                    version.vna_name.get(endian).into(),
                ]);
            }
            match version.vna_next.get(endian) {
                0 => break,
                next => entry += u64::from(next),
            }
        }
        match library.vn_next.get(endian) {
            0 => return Ok(needs),
            next => position += u64::from(next),
        }
    }
}
