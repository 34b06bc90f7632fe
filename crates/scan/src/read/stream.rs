//! A single stream that may be compressed.

use std::io::{self, Read};

use super::sniff::Container;

/// Enough for the magic of every codec, and less than a line of a log that is still being written.
const START_BYTES: u64 = 10;

/// The bytes of `input`, decompressed if it starts as gzip, zstd, xz, bzip2 or LZ4 do.
#[doc(hidden)]
pub fn decompressed<'a>(mut input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut start = Vec::new();
    input.by_ref().take(START_BYTES).read_to_end(&mut start)?;
    let container = Container::of(&start);
    let whole = io::Cursor::new(start).chain(input);
    Ok(match container {
        Some(Container::Compressed(codec)) => Box::new(codec.decoder(whole)?),
        _ => Box::new(whole),
    })
}
