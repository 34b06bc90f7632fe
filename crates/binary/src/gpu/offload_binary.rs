//! LLVM offload binaries, as in `.llvm.offloading`: records of one or more images with string keys.
//!
//! Source: llvm-project `llvm/include/llvm/Object/OffloadBinary.h`.

use crate::error::{Result, ensure};
use crate::source::View;
use crate::state::ReadState;
use crate::{CodeObject, Container, ContainerKind, Foreign, Payload, Target, limits};

pub(crate) const MAGIC: &[u8] = b"\x10\xff\x10\xad";
const RECORD: &str = "an offload binary";
const OFFLOAD_OPENMP: u16 = 1;
const OFFLOAD_SYCL: u16 = 8;

/// Reads the records that fill `view`, as one container; `None` if none is for an AMD GPU.
pub(crate) fn read(state: &mut ReadState, view: &mut View) -> Result<Option<Container>> {
    let mut objects = Vec::new();
    let mut position = 0;
    while position < view.len() {
        ensure!(
            view.bytes(position, 4, RECORD)? == MAGIC,
            "there is no offload binary at byte {position}"
        );
        let (version, size) = (
            view.u32(position + 4, RECORD)?,
            view.u64(position + 8, RECORD)?,
        );
        if version > 2 {
            return Ok(Some(Container::new(ContainerKind::Unsupported, Vec::new())));
        }
        let mut record = view.slice(position, size, RECORD)?;
        let first = record.u64(16, RECORD)?;
        let count = if version == 2 {
            record.u64(24, RECORD)?
        } else {
            1
        };
        record.range(first, count.saturating_mul(40), RECORD)?;
        state.count_code_objects(count.max(1))?;
        for index in 0..count {
            objects.extend(image(state, &mut record, first + index * 40, version)?);
        }
        position = (position + size).next_multiple_of(8);
    }
    Ok((!objects.is_empty()).then(|| Container::new(ContainerKind::OffloadBinary, objects)))
}

fn image(
    state: &mut ReadState,
    record: &mut View,
    entry: u64,
    version: u32,
) -> Result<Option<CodeObject>> {
    let offload_kind = record.u16(entry + 2, RECORD)?;
    let (strings, count) = (
        record.u64(entry + 8, RECORD)?,
        record.u64(entry + 16, RECORD)?,
    );
    let (offset, size) = (
        record.u64(entry + 24, RECORD)?,
        record.u64(entry + 32, RECORD)?,
    );
    record.range(offset, size, "an offload binary's image")?;
    ensure!(
        count <= limits::BUNDLE_ENTRIES,
        "an offload binary claims {count} strings"
    );
    let stride = if version == 2 { 24 } else { 16 };
    record.range(strings, count * stride, RECORD)?;

    let (mut triple, mut arch) = (String::new(), String::new());
    for pair in (0..count).map(|index| strings + index * stride) {
        let (key, value) = (record.u64(pair, RECORD)?, record.u64(pair + 8, RECORD)?);
        match record.string(key, "a key")?.as_str() {
            "triple" => triple = record.string(value, "a triple")?,
            "arch" => arch = record.string(value, "a target")?,
            _ => {}
        }
    }
    if !triple.contains("-amd-") {
        state
            .foreign
            .extend(triple.starts_with("nvptx").then_some(Foreign::Cuda));
        state
            .foreign
            .extend((offload_kind == OFFLOAD_SYCL).then_some(Foreign::Sycl));
        return Ok(None);
    }
    let payload = if offload_kind == OFFLOAD_OPENMP {
        Payload::OtherRuntime
    } else {
        Payload::Unlinked
    };
    Ok(Some(CodeObject {
        payload,
        ..CodeObject::new(Target::parse(&arch), size)
    }))
}
