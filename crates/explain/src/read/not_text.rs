//! Files that are no text log, and so must not pass for one without errors.

use std::io;

/// Starts of files that are compressed or packed.
const MAGIC: [(&[u8], &str); 6] = [
    (b"\x1f\x8b", "gzip"),
    (b"\x28\xb5\x2f\xfd", "zstd"),
    (b"\xfd7zXZ\0", "xz"),
    (b"PK\x03\x04", "zip"),
    (b"\x7fELF", "ELF"),
    (b"\x89PNG", "PNG"),
];

/// Fails if the `start` of a log shows that it is not text.
pub(super) fn refuse(start: &[u8]) -> io::Result<()> {
    // A run of NULs counts once: a crash or a rotation leaves one in a sound log.
    let runs = memchr::memchr_iter(0, start).filter(|&at| at > 0 && start[at - 1] != 0);
    let cause = match MAGIC.iter().find(|(magic, _)| start.starts_with(magic)) {
        Some((_, kind)) => format!("it is a {kind} file, not a text log"),
        None if runs.count() > start.len() / 5 => {
            "it is not text: it is full of NUL bytes, as UTF-16 without a byte order mark is; save it as UTF-8".to_owned()
        }
        None => return Ok(()),
    };
    Err(io::Error::new(io::ErrorKind::InvalidData, cause))
}
