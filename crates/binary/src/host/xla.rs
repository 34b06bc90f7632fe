//! The list of GPUs that XLA accepts, which JAX and TensorFlow are built on.
//!
//! `kSupportedGfxVersions` is an array of string views (openxla/xla
//! `xla/stream_executor/rocm/rocm_compute_capability.h`@0970ea3). It is found by its relocations, one
//! every 16 bytes: its symbol may be stripped, and in a stream would cost a whole second pass.

use std::collections::BTreeMap;

use gfx_arch::Processor;
use object::read::elf::FileHeader;
use object::{Endianness, LittleEndian as LE, elf};

use super::layout::Layout;
use crate::error::Result;
use crate::source::View;

const STRING_VIEW_BYTES: u64 = 16;

/// The list, or nothing if no array is plainly it. `names` has the strings that name a GPU, by offset.
pub(super) fn accepted_gpus<Elf: FileHeader<Endian = Endianness>>(
    view: &mut View,
    layout: &Layout<Elf>,
    entries: &[(elf::DynamicTag, u64)],
    names: &BTreeMap<u64, Option<Processor>>,
) -> Result<Vec<Processor>> {
    const WHAT: &str = "the relocations";
    let value = |tag| entries.iter().find(|it| it.0 == tag).map(|it| it.1);
    let (Some(address), Some(size), elf::EM_X86_64) =
        (value(elf::DT_RELA), value(elf::DT_RELASZ), layout.machine())
    else {
        return Ok(Vec::new());
    };
    let count = size / size_of::<elf::Rela64<LE>>() as u64;
    let table = view.table::<elf::Rela64<LE>>(layout.locate(address, WHAT)?.start, count, WHAT)?;
    let pointer = |it: &elf::Rela64<LE>| {
        let name = names.get(&layout.offset_of(it.r_addend.get(LE).try_into().ok()?)?)?;
        let is_relative = it.r_info.get(LE) == u64::from(elf::R_X86_64_RELATIVE.0);
        is_relative.then_some((it.r_offset.get(LE), *name))
    };
    let mut pointers: Vec<_> = table.iter().filter_map(pointer).collect();
    pointers.sort_unstable();
    let arrays = pointers.chunk_by(|a, b| b.0 - a.0 == STRING_VIEW_BYTES);
    Ok(choose(
        arrays
            .map(|it| it.iter().filter_map(|it| it.1).collect())
            .collect(),
    ))
}

/// XLA's shorter arrays name one family or the GPUs with one feature. LLVM's go back to gfx600.
fn choose(mut arrays: Vec<Vec<Processor>>) -> Vec<Processor> {
    arrays.retain(|array| {
        let majors = || array.iter().filter_map(|it| it.major());
        majors().min() == Some(9)
            && majors().max() > Some(9)
            && !array.iter().any(|it| it.is_generic())
    });
    arrays.sort_by_key(Vec::len);
    let longest = arrays.pop().unwrap_or_default();
    match arrays.iter().flatten().all(|it| longest.contains(it)) {
        true => longest,
        false => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_array_that_holds_all_its_rivals_is_the_list() {
        let array = |names: &str| Vec::from_iter(names.split(' ').filter_map(Processor::new));
        let list = "gfx908 gfx942 gfx1030 gfx1100";
        for (others, expected) in [
            (["gfx942 gfx950", "gfx942 gfx1100"], list),
            (["gfx1030 gfx1031 gfx1100 gfx600 gfx908 gfx942", ""], list),
            (["gfx942 gfx1200", ""], ""),
        ] {
            let arrays = others.into_iter().chain([list]).map(array);
            assert_eq!(choose(arrays.collect()), array(expected), "{others:?}");
        }
    }
}
