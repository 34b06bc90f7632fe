//! What an ELF file asks of the dynamic loader, read from the segments as the loader reads it.

use std::collections::{BTreeMap, BTreeSet};

use object::read::elf::{FileHeader, Sym};
use object::{Endianness, elf};

use super::layout::Layout;
use crate::error::{Error, Result, at_most, ensure};
use crate::source::View;
use crate::{Linkage, VersionNeed, limits};

/// Also returns the functions of HIP that it imports.
pub(super) fn read<Elf: FileHeader<Endian = Endianness>>(
    view: &mut View,
    layout: &Layout<Elf>,
    entries: &[(elf::DynamicTag, u64)],
) -> Result<(Linkage, BTreeSet<String>)> {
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
        return Ok(Default::default());
    };

    let mut imports = match first(elf::DT_SYMTAB).and_then(|it| layout.offset_of(it)) {
        Some(table) => imports(view, layout, table)?,
        None => Vec::new(),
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
    let (mut total, mut of_hip) = (0, BTreeSet::new());
    imports.sort_unstable();
    let mut imports = imports.into_iter().peekable();
    let mut read_imports = |table: &mut View, end: u64| {
        while let Some(offset) = imports.next_if(|&it| it < end) {
            of_hip.extend(hip_function(table.peek(offset, 64)?));
        }
        Ok::<_, Error>(())
    };
    for (&offset, text) in &mut texts {
        read_imports(&mut table, offset)?;
        *text = table.string(offset, "a dynamic string")?;
        total += text.len() as u64;
        at_most(total, 1 << 20, "bytes of library and version names")?;
    }
    read_imports(&mut table, size)?;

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
    let linkage = Linkage {
        soname: first(elf::DT_SONAME).map(text),
        needed: all(elf::DT_NEEDED).map(name).collect::<Result<_>>()?,
        rpath: folders(elf::DT_RPATH),
        runpath: folders(elf::DT_RUNPATH),
        needed_versions: wanted.into_iter().map(need).collect::<Result<_>>()?,
        defined_versions: defined.into_iter().map(name).collect::<Result<_>>()?,
    };
    Ok((linkage, of_hip))
}

/// The string offsets of the symbols that it cannot do without. The table's length is not stated,
/// but a GNU hash table has these before all that the file defines.
fn imports<Elf: FileHeader<Endian = Endianness>>(
    view: &mut View,
    layout: &Layout<Elf>,
    table: u64,
) -> Result<Vec<u64>> {
    const AT_ONCE: u64 = 64;
    let (size, mut names) = (size_of::<Elf::Sym>() as u64, Vec::new());
    for first in (1..limits::LINK_ENTRIES).step_by(AT_ONCE as usize) {
        let start = view.len().min(table.saturating_add(first * size));
        let count = AT_ONCE.min((view.len() - start) / size);
        for symbol in view.table::<Elf::Sym>(start, count, "the dynamic symbols")? {
            match (symbol.is_undefined(layout.endian), symbol.st_bind()) {
                (true, elf::STB_GLOBAL) => names.push(symbol.st_name(layout.endian).into()),
                (true, elf::STB_WEAK) | (false, elf::STB_LOCAL) => {}
                _ => return Ok(names),
            }
        }
    }
    Ok(names)
}

/// The name that `bytes` start with, if it is like `hipMalloc`, `hiprtcGetCode` or `__hipRegisterVar`.
fn hip_function(bytes: &[u8]) -> Option<String> {
    let rest = bytes
        .strip_prefix(b"hip")
        .or(bytes.strip_prefix(b"__hip"))?;
    let rest = rest.strip_prefix(b"rtc").unwrap_or(rest);
    let name = bytes.split(|&byte| byte == 0).next()?;
    (rest.first()?.is_ascii_uppercase()).then(|| String::from_utf8_lossy(name).into_owned())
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
