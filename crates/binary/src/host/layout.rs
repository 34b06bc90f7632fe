//! The header, segments and sections of an ELF file, whatever its word size and byte order.

use std::ops::Range;

use object::read::elf::{Dyn, FileHeader, ProgramHeader, SectionHeader};
use object::{Endianness, elf};

use crate::error::{Error, Result, at_most, ensure};
use crate::limits;
use crate::source::View;

pub(super) struct Segment {
    pub(super) range: Range<u64>,
    pub(super) address: u64,
    pub(super) is_executable: bool,
    pub(super) is_writable: bool,
}

pub(super) struct RawSection {
    pub(super) name: String,
    pub(super) kind: elf::SectionType,
    pub(super) range: Range<u64>,
    pub(super) is_data: bool,
}

pub(super) struct Layout<Elf> {
    header: Elf,
    pub(super) endian: Endianness,
    /// The loaded segments, in file order.
    pub(super) loads: Vec<Segment>,
    pub(super) dynamic: Option<Range<u64>>,
}

fn span(offset: impl Into<u64>, size: impl Into<u64>) -> Range<u64> {
    let offset = offset.into();
    offset..offset.saturating_add(size.into())
}

impl<Elf: FileHeader<Endian = Endianness>> Layout<Elf> {
    pub(super) fn read(view: &mut View) -> Result<Self> {
        let header: Elf = view.get(0, "the ELF header")?;
        ensure!(header.is_supported(), "the ELF header is malformed");
        let endian = header.endian().map_err(Error::damaged)?;
        let count = header.e_phnum(endian);
        ensure!(
            count == 0
                || usize::from(header.e_phentsize(endian)) == size_of::<Elf::ProgramHeader>(),
            "the ELF header gives a wrong size of segment headers"
        );
        let mut layout = Self {
            header,
            endian,
            loads: Vec::new(),
            dynamic: None,
        };
        for segment in view.table::<Elf::ProgramHeader>(
            header.e_phoff(endian).into(),
            count.into(),
            "the segment table",
        )? {
            let range = span(segment.p_offset(endian), segment.p_filesz(endian));
            let flags = segment.p_flags(endian).0;
            match segment.p_type(endian) {
                _ if range.is_empty() => {}
                elf::PT_LOAD => layout.loads.push(Segment {
                    range,
                    address: segment.p_vaddr(endian).into(),
                    is_executable: flags & elf::PF_X.0 != 0,
                    is_writable: flags & elf::PF_W.0 != 0,
                }),
                elf::PT_DYNAMIC => layout.dynamic = Some(range),
                _ => {}
            }
        }
        layout.loads.sort_by_key(|load| load.range.start);
        Ok(layout)
    }

    pub(super) fn is_object(&self) -> bool {
        self.header.e_type(self.endian) == elf::ET_REL
    }

    pub(super) fn machine(&self) -> elf::Machine {
        self.header.e_machine(self.endian)
    }

    /// Where the section table lies, as far as the header says; `None` if it was stripped.
    pub(super) fn section_table(&self) -> Option<Range<u64>> {
        let size = u64::from(self.header.e_shnum(self.endian)).max(1)
            * size_of::<Elf::SectionHeader>() as u64;
        Some(span(self.header.e_shoff(self.endian), size)).filter(|table| table.start != 0)
    }

    /// The file offset of a loaded address.
    pub(super) fn offset_of(&self, address: u64) -> Option<u64> {
        self.rest_of_segment(address).map(|it| it.start)
    }

    /// The file offsets from a loaded address to the end of its segment.
    pub(super) fn locate(&self, address: u64, what: &str) -> Result<Range<u64>> {
        self.rest_of_segment(address)
            .ok_or_else(|| Error::damaged(format_args!("{what} lies outside every segment")))
    }

    fn rest_of_segment(&self, address: u64) -> Option<Range<u64>> {
        let inside = |load: &Segment| {
            let start = load
                .range
                .start
                .checked_add(address.checked_sub(load.address)?)?;
            (start < load.range.end).then_some(start..load.range.end)
        };
        self.loads.iter().find_map(inside)
    }

    pub(super) fn sections(&self, view: &mut View, table: u64) -> Result<Vec<RawSection>> {
        const TABLE: &str = "the section table";
        let (header, endian) = (&self.header, self.endian);
        ensure!(
            usize::from(header.e_shentsize(endian)) == size_of::<Elf::SectionHeader>(),
            "the ELF header gives a wrong size of section headers"
        );
        // Numbers that do not fit the header are kept in section 0.
        let zero: Elf::SectionHeader = view.get(table, TABLE)?;
        let count = match header.e_shnum(endian) {
            0 => zero.sh_size(endian).into(),
            count => count.into(),
        };
        let names_index = match header.e_shstrndx(endian) {
            elf::SHN_XINDEX => zero.sh_link(endian) as usize,
            index => index.0.into(),
        };
        let headers = view
            .table::<Elf::SectionHeader>(table, count, TABLE)?
            .to_vec();
        let names = headers
            .get(names_index)
            .filter(|names| names.sh_type(endian) == elf::SHT_STRTAB);
        let names = names.ok_or_else(|| Error::damaged("the section table has no names"))?;
        let names = view.bytes(
            names.sh_offset(endian).into(),
            names.sh_size(endian).into(),
            "the section names",
        )?;

        let section = |header: &Elf::SectionHeader| {
            let name = names.get(header.sh_name(endian) as usize..);
            let name = name
                .ok_or_else(|| Error::damaged("a section's name lies outside the section names"))?;
            let name = name[..name.len().min(256)]
                .split(|&byte| byte == 0)
                .next()
                .unwrap_or_default();
            let (kind, flags) = (header.sh_type(endian), header.sh_flags(endian).0);
            Ok(RawSection {
                name: String::from_utf8_lossy(name).into_owned(),
                kind,
                range: span(header.sh_offset(endian), header.sh_size(endian)),
                is_data: kind == elf::SHT_PROGBITS
                    && flags & (elf::SHF_ALLOC.0 | elf::SHF_EXECINSTR.0) == elf::SHF_ALLOC.0,
            })
        };
        headers.iter().skip(1).map(section).collect()
    }

    /// The tags and values of the dynamic section.
    pub(super) fn dynamic_entries(&self, view: &mut View) -> Result<Vec<(elf::DynamicTag, u64)>> {
        let range = self.dynamic.clone().unwrap_or_default();
        let count = (range.end - range.start) / size_of::<Elf::Dyn>() as u64;
        at_most(
            count,
            limits::LINK_ENTRIES,
            "entries in the dynamic section",
        )?;
        let table = view.table::<Elf::Dyn>(range.start, count, "the dynamic section")?;
        let entries = table
            .iter()
            .map(|entry| (entry.d_tag(self.endian), entry.d_val(self.endian).into()));
        Ok(entries
            .take_while(|(tag, _)| *tag != elf::DT_NULL)
            .collect())
    }
}
