//! Walks folders and archives, and hands each file of code to `rocmkit-binary`.

mod budget;
mod code;
mod codec;
mod cpio;
mod data;
mod deb;
mod folder;
mod held;
mod input;
mod origin;
mod place;
mod record;
mod replay;
mod rpm;
mod seven_zip;
mod sif;
mod sniff;
mod sparse;
mod squashfs;
mod stream;
mod tar;
mod trailer;
mod walk;
mod zip;

use std::fmt::Display;
use std::io::{self, Read};

pub(crate) use self::input::{finish, input, is_code, layer, source};
pub use self::stream::decompressed;
pub use self::walk::Depth;
pub(crate) use self::zip::directory;
use crate::limits;

/// The error for what is damaged.
fn invalid(message: impl Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message.to_string())
}

/// The error for a container that may be sound. "it is `what` that rocmkit cannot read", or
/// "which" after a comma.
fn unread(what: impl Display) -> io::Error {
    let what = what.to_string();
    let which = if what.ends_with(',') { "which" } else { "that" };
    let message = format!("it is {what} {which} rocmkit cannot read");
    io::Error::new(io::ErrorKind::Unsupported, message)
}

fn too_large(limit: u64) -> io::Error {
    invalid(format_args!(
        "it would have to be held in memory, and is larger than {} MiB, which is the limit",
        limit >> 20
    ))
}

/// Passes over exactly `len` bytes.
fn skip(reader: &mut dyn Read, len: u64) -> io::Result<()> {
    match io::copy(&mut reader.take(len), &mut io::sink())? == len {
        true => Ok(()),
        false => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

/// The target of a link that an archive stores as its contents.
fn link_target(reader: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut target = Vec::new();
    let most = limits::NAME_BYTES as u64 + 1;
    reader.take(most).read_to_end(&mut target).map(|_| target)
}

/// The little-endian number in at most eight bytes.
fn little(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .rfold(0, |sum, byte| sum << 8 | u64::from(*byte))
}
