//! aotriton's `.aks2`: a header, then one xz stream of a directory and the code objects.
//!
//! Source: ROCm/aotriton `python/aks2.py`.

use super::code_object;
use crate::error::{Error, Result, ensure};
use crate::source::{Stream, View};
use crate::state::ReadState;
use crate::{CodeObject, Container, ContainerKind, Sequential, Target, limits};

pub(crate) const MAGIC: &[u8] = b"AKS2";
const XZ_FOOTER_MAGIC: &[u8] = b"YZ";

pub(crate) fn read(state: &mut ReadState, view: &mut View) -> Result<Container> {
    const HEADER: &str = "the aks2 header";
    let inflated = view.u32(4, HEADER)?.into();
    let (count, directory_len) = (view.u32(8, HEADER)?.into(), view.u32(12, HEADER)?.into());
    state.count_code_objects(count)?;

    let xz = liblzma::stream::Stream::new_stream_decoder(limits::XZ_MEMORY, 0)
        .map_err(Error::damaged)?;
    let mut decoder =
        liblzma::bufread::XzDecoder::new_stream(view.tail(16, HEADER)?.into_cursor(), xz);
    let mut stream = Stream::new(Sequential::new(&mut decoder, inflated));
    let objects = images(
        state,
        &mut View::new(&mut stream, inflated),
        count,
        directory_len,
    )
    .map_err(Error::in_compressed_data)?;
    drop(stream);
    drop(decoder);
    // The directory is all that was inflated, so only the footer shows that the rest is there.
    ensure!(
        view.peek(view.len() - 2, 2)? == XZ_FOOTER_MAGIC,
        "its xz stream is cut short"
    );
    Ok(Container::new(ContainerKind::Aks2, objects))
}

fn images(
    state: &mut ReadState,
    view: &mut View,
    count: u64,
    directory_len: u64,
) -> Result<Vec<CodeObject>> {
    const DIRECTORY: &str = "the aks2 directory";
    state.count_inflated(directory_len)?;
    let mut directory = view.slice(0, directory_len, DIRECTORY)?;
    let mut entries = Vec::new();
    let mut position = 0;
    for _ in 0..count {
        let offset = directory_len + u64::from(directory.u32(position + 8, DIRECTORY)?);
        let size = u64::from(directory.u32(position + 12, DIRECTORY)?);
        let name_len = u64::from(directory.u32(position + 16, DIRECTORY)?);
        ensure!(name_len <= 4096, "a kernel's name claims {name_len} bytes");
        let name = String::from_utf8_lossy(directory.bytes(position + 20, name_len, DIRECTORY)?);
        let named = name
            .trim_end_matches('\0')
            .rsplit_once("Arch_")
            .and_then(|(_, arch)| arch.parse().ok());
        position += 20 + name_len;
        // Size 0 marks a kernel that failed to compile.
        if size > 0 {
            entries.push((offset, size, named));
        }
    }
    ensure!(
        position == directory_len,
        "its directory does not hold the {count} entries that it claims"
    );

    // Names end in the target, which spares inflating every image to read its header.
    entries.sort_unstable();
    let mut objects: Vec<CodeObject> = Vec::new();
    let mut inflated = directory_len;
    for (offset, size, named) in entries {
        let mut image = view.slice(offset, size, "an aks2 image")?;
        objects.push(match (named, objects.first()) {
            (Some(id), Some(first)) if !state.kernels => CodeObject {
                version: first.version,
                ..CodeObject::new(Target::Id(id), size)
            },
            _ => {
                state.count_inflated((offset + size).saturating_sub(inflated))?;
                inflated = offset + size;
                code_object::read(state, &mut image)?
            }
        });
    }
    Ok(objects)
}
