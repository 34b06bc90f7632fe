//! kpack archives, into which TheRock's builds move GPU code, and the host files' pointers to them.
//!
//! Source: ROCm/rocm-kpack `python/rocm_kpack/kpack.py` and `runtime/src/loader.cpp`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::{ccob, code_object, message_pack};
use crate::error::{Error, Result, ensure};
use crate::source::{Stream, View};
use crate::state::ReadState;
use crate::{CodeObject, Compression, Container, ContainerKind, KpackRef, Sequential, Target};

pub(crate) const MAGIC: &[u8] = b"KPAK";
/// The start of a wrapper in `.hipFatBinSegment` whose bundle went into an archive.
pub(crate) const WRAPPER_MAGIC: &[u8] = b"HIPK\x01\0\0\0";
/// The start of the pointer, a MessagePack map of two entries.
pub(crate) const REF_MAGIC: &[u8] = b"\x82\xabkernel_name";
const WRAPPER_LEN: u64 = 24;

#[derive(Deserialize)]
struct Contents {
    toc: BTreeMap<String, BTreeMap<String, Entry>>,
    compression_scheme: Option<String>,
    #[serde(default)]
    blobs: Vec<Blob>,
    zstd_offset: Option<u64>,
    zstd_size: Option<u64>,
}

#[derive(Deserialize)]
struct Entry {
    ordinal: usize,
    original_size: u64,
}

#[derive(Clone, Copy, Deserialize)]
struct Blob {
    offset: u64,
    size: u64,
}

/// Reads an archive: a container for each bundle of each host file.
pub(crate) fn read(state: &mut ReadState, view: &mut View) -> Result<Vec<Container>> {
    const CONTENTS: &str = "the table of contents";
    let unsupported = || Ok(vec![Container::new(ContainerKind::Unsupported, Vec::new())]);
    if view.u32(4, "the kpack header")? != 1 {
        return unsupported();
    }
    let offset = view.u64(8, "the kpack header")?;
    let contents: Contents = message_pack(
        view.bytes(offset, view.len().saturating_sub(offset), CONTENTS)?,
        CONTENTS,
    )?;
    let mut data = view.slice(0, offset, CONTENTS)?;
    let is_compressed = match contents.compression_scheme.as_deref() {
        None | Some("none") => false,
        Some("zstd-per-kernel") => true,
        Some(_) => return unsupported(),
    };

    let mut containers = Vec::new();
    let mut ordinals = Vec::new();
    for (key, entries) in &contents.toc {
        state.count_code_objects(entries.len() as u64)?;
        ordinals.extend(
            entries
                .values()
                .enumerate()
                .map(|(index, entry)| (entry.ordinal, containers.len(), index)),
        );
        let objects = entries
            .iter()
            .map(|(target, entry)| CodeObject::new(Target::parse(target), entry.original_size));
        containers.push(Container {
            name: Some(key.clone()),
            ..Container::new(ContainerKind::Kpack, objects.collect())
        });
    }
    ordinals.sort_unstable();

    let (count, blobs) = if is_compressed {
        frames(state, &mut data, &contents)?
    } else {
        (contents.blobs.len(), contents.blobs)
    };
    for blob in &blobs {
        data.range(blob.offset, blob.size, "a code object")?;
    }
    for (ordinal, container, index) in ordinals {
        ensure!(
            ordinal < count,
            "{CONTENTS} names code object {ordinal} of {count}"
        );
        if state.kernels {
            let mut blob =
                data.slice(blobs[ordinal].offset, blobs[ordinal].size, "a code object")?;
            let object = &mut containers[container].code_objects[index];
            if is_compressed {
                state.count_inflated(object.size)?;
                let mut decoder = ccob::decoder(Compression::Zstd, blob.into_cursor())?;
                let mut stream = Stream::new(Sequential::new(&mut decoder, object.size));
                code_object::describe(state, &mut View::new(&mut stream, object.size), object)
                    .map_err(Error::in_compressed_data)?;
            } else {
                code_object::describe(state, &mut blob, object)?;
            }
        }
    }
    Ok(containers)
}

/// How many zstd frames there are and, if kernels are listed, where each lies.
fn frames(state: &ReadState, data: &mut View, contents: &Contents) -> Result<(usize, Vec<Blob>)> {
    const FRAMES: &str = "the compressed code";
    let (Some(start), Some(size)) = (contents.zstd_offset, contents.zstd_size) else {
        return Err(Error::damaged(
            "the table of contents does not say where the code lies",
        ));
    };
    let mut frames = data.slice(start, size, FRAMES)?;
    let count = frames.u32(0, FRAMES)?;
    frames.range(4, u64::from(count) * 4, FRAMES)?;
    let mut blobs = Vec::new();
    let mut position = 4;
    for _ in 0..if state.kernels { count } else { 0 } {
        let size = frames.u32(position, FRAMES)?.into();
        blobs.push(Blob {
            offset: start + position + 4,
            size,
        });
        position += 4 + size;
    }
    Ok((count as usize, blobs))
}

/// The number of the bundle that the wrapper at `offset` stands for, if it went into an archive.
pub(crate) fn wrapper_bundle(view: &mut View, offset: u64) -> Result<Option<u32>> {
    if view.peek(offset, 8)? != WRAPPER_MAGIC {
        return Ok(None);
    }
    view.u32(offset + 16, "a fat binary wrapper").map(Some)
}

/// The bundles that the wrappers which fill `view` look up in archives.
pub(crate) fn wrapped_bundles(view: &mut View) -> Result<BTreeSet<u32>> {
    let wrappers = 0..view.len() / WRAPPER_LEN;
    wrappers
        .filter_map(|index| wrapper_bundle(view, index * WRAPPER_LEN).transpose())
        .collect()
}

/// Reads the pointer at the start of `view`.
pub(crate) fn read_ref(view: &mut View, bundles: BTreeSet<u32>) -> Result<KpackRef> {
    #[derive(Deserialize)]
    struct Pointer {
        kernel_name: String,
        kpack_search_paths: Vec<String>,
    }
    let pointer: Pointer = message_pack(view.peek(0, 64 << 10)?, "the kpack reference")?;
    ensure!(
        !bundles.is_empty(),
        "it points at a kpack archive, but names no bundle of it"
    );
    Ok(KpackRef {
        kernel_name: pointer.kernel_name,
        search_paths: pointer.kpack_search_paths,
        bundles: bundles.into_iter().collect(),
    })
}
