//! Names a kernel from the loaded image of its code object, which keeps its dynamic symbols but no sections.

use object::LittleEndian as LE;
use object::elf::{self, Dyn64, FileHeader64, Sym64};
use object::read::elf::{FileHeader, ProgramHeader};
use object::{ReadRef, pod};

use super::memory::Memory;

/// The symbol of the kernel whose descriptor lies at this address.
pub(super) fn kernel_at(memory: &Memory, descriptor: u64) -> Option<String> {
    let range = memory.find(descriptor)?.range;
    let size = range.end - range.start;
    // SAFETY: it is one allocation, which the runtime keeps while one of its kernels is queued.
    let image =
        unsafe { std::slice::from_raw_parts(memory.host(range.start, size).ok()?, size as _) };

    let header = FileHeader64::<LE>::parse(image).ok()?;
    let mut segments = header.program_headers(LE, image).ok()?.iter();
    let dynamic = segments.find(|it| it.p_type(LE) == elf::PT_DYNAMIC)?;
    let entries = image.read_bytes_at(dynamic.p_vaddr(LE), dynamic.p_memsz(LE));
    let entries: &[Dyn64<LE>] = pod::slice_from_all_bytes(entries.ok()?).ok()?;
    let entry = |tag| {
        let entry = entries.iter().find(|it| it.d_tag.get(LE) == tag)?;
        Some(entry.d_val.get(LE))
    };
    let (symbols, names) = (entry(elf::DT_SYMTAB)?, entry(elf::DT_STRTAB)?);
    // The table's length is not recorded. It ends where the next table begins.
    let tables = [elf::DT_GNU_HASH, elf::DT_HASH, elf::DT_STRTAB];
    let end = tables
        .into_iter()
        .filter_map(entry)
        .filter(|&it| it > symbols)
        .min()?;
    let count = (end - symbols) as usize / size_of::<Sym64<LE>>();
    let symbols: &[Sym64<LE>] = image.read_slice_at(symbols, count).ok()?;
    let mut here = symbols
        .iter()
        .filter(|it| it.st_value.get(LE) == descriptor - range.start);
    here.find_map(|symbol| {
        let start = names + u64::from(symbol.st_name.get(LE));
        let name = image.read_bytes_at_until(start..size, 0).ok()?;
        Some(String::from_utf8_lossy(name.strip_suffix(b".kd")?).into_owned())
    })
}
