//! Clang offload bundles: a table of (offset, size, id), then the payloads.
//!
//! Source: llvm-project `clang/docs/ClangOffloadBundler.rst`.

use super::code_object;
use super::entry_id::EntryId;
use crate::error::{Result, ensure};
use crate::source::View;
use crate::state::ReadState;
use crate::{CodeObject, Payload, Target, limits};

pub(crate) const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

/// The linker starts each bundle on such a boundary.
pub(crate) const ALIGNMENT: u64 = 4096;

/// HIP shows comgr only this much of a plain bundle.
const TABLE_WINDOW: u64 = 4096;

/// Reads the bundle at the start of `view`. Returns its code objects and its length.
///
/// Of a compressed bundle only the first code object's header is read, as reaching the others
/// means inflating everything before them. The same goes for a library's later bundles that name the
/// same targets and are packed in the usual way: a table that lies breaks one or the other.
pub(crate) fn read(
    state: &mut ReadState,
    view: &mut View,
    is_compressed: bool,
) -> Result<(Vec<CodeObject>, u64)> {
    ensure!(
        view.bytes(0, MAGIC.len() as u64, "the magic")? == MAGIC,
        "it is not an offload bundle"
    );
    let count = view.u64(24, "the entry count")?;
    ensure!(
        (1..=limits::BUNDLE_ENTRIES).contains(&count),
        "it claims {count} entries"
    );

    // One read for the whole table: an entry takes about 70 bytes.
    view.peek(32, count * 80)?;
    let mut entries = Vec::new();
    let (mut table_end, mut end) = (32, 0);
    for _ in 0..count {
        let offset = view.u64(table_end, "the entry table")?;
        let size = view.u64(table_end + 8, "the entry table")?;
        let id_len = view.u64(table_end + 16, "the entry table")?;
        ensure!(
            (1..=1024).contains(&id_len),
            "an entry's id claims {id_len} bytes"
        );
        let id = view.bytes(table_end + 24, id_len, "the entry table")?;
        ensure!(
            id.iter().all(|byte| byte.is_ascii_graphic() || *byte == 0),
            "an entry's id is not text"
        );
        let id = String::from_utf8_lossy(id).into_owned();
        table_end += 24 + id_len;
        end = end.max(view.range(offset, size, "an entry")?.end);
        let mut object = match EntryId::parse(&id) {
            EntryId::Host => continue,
            EntryId::Foreign(foreign) => {
                state.foreign.push(foreign);
                continue;
            }
            EntryId::Unknown => CodeObject {
                payload: Payload::OtherRuntime,
                ..CodeObject::new(Target::Other(id.into()), size)
            },
            EntryId::Amd {
                target,
                is_hip: false,
                ..
            } => CodeObject {
                payload: Payload::OtherRuntime,
                ..CodeObject::new(target, size)
            },
            EntryId::Amd {
                target,
                is_old_kind,
                is_short,
                names_environment,
                ..
            } => CodeObject {
                is_overlooked: is_short,
                is_old_kind,
                names_environment,
                ..CodeObject::new(target, size)
            },
        };
        object.is_overlooked |= !is_compressed && table_end > TABLE_WINDOW;
        entries.push((offset, object));
    }
    state.count_code_objects(count)?;
    for (_, object) in &mut entries {
        object.is_in_long_table = !is_compressed && table_end > TABLE_WINDOW;
    }

    entries.sort_by_key(|(offset, _)| *offset);
    let (mut previous_end, mut inflated) = (table_end, 0);
    let mut first = None;
    let targets: Vec<_> = entries.iter().map(|(_, it)| it.target.clone()).collect();
    let is_packed = entries
        .windows(2)
        .all(|pair| (pair[0].0 + pair[0].1.size).next_multiple_of(ALIGNMENT) == pair[1].0);
    let first_is_enough =
        !state.kernels && (is_compressed || is_packed && targets == state.last_targets);
    for (offset, object) in entries
        .iter_mut()
        .filter(|(_, object)| object.payload != Payload::OtherRuntime)
    {
        ensure!(
            *offset >= previous_end,
            "the entry for {} overlaps what comes before it",
            object.target
        );
        previous_end = *offset + object.size;
        if first_is_enough {
            if object.payload == Payload::Spirv {
                continue;
            }
            if let Some(first) = first {
                (object.payload, object.version) = first;
                continue;
            }
        }
        if is_compressed {
            let reach = if state.kernels { previous_end } else { *offset };
            state.count_inflated(reach - inflated)?;
            inflated = reach;
        }
        code_object::describe(
            state,
            &mut view.slice(*offset, object.size, "an entry")?,
            object,
        )
        .map_err(|error| error.within(format_args!("the entry for {}", object.target)))?;
        first = Some((object.payload, object.version));
    }
    state.last_targets = targets;
    Ok((
        entries.into_iter().map(|(_, object)| object).collect(),
        end.max(table_end),
    ))
}
