//! What a file is, by its first bytes.

use std::io::{self, Read};

use memchr::memmem;
use rocmkit_binary::Reader;

use super::codec::Codec;
use crate::names::{self, Treatment};

/// Enough for a program's table of segments or sections, and for most file systems' magic.
pub(super) const SNIFF_BYTES: u64 = 4096;

pub(super) const UNKNOWN: &str = "of no format that is known to hold code";
pub(super) const BLANK: &str = "nothing but zeros";
const LINKER_SCRIPT: &str = "a linker script";
const MACH_O: &str = "a macOS binary";
const PICKLE: &str = "a Python pickle";
const APPLE_DOUBLE: &str = "the attributes that macOS keeps beside a file";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Code,
    /// Metadata that is read whole.
    Text,
    /// JSON that may describe an image.
    Json,
    Container(Container),
    /// Anything else, as a phrase.
    Other(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Container {
    Compressed(Codec),
    Cpio,
    Deb,
    Rpm,
    /// A script that unpacks what starts at this offset, as makeself writes.
    Script(u64),
    SevenZip,
    Sif,
    Squashfs,
    Tar,
    Zip,
    /// One that is only known by sight, as a phrase.
    Foreign(&'static str),
}

/// Formats by their magic, at its offset.
#[rustfmt::skip]
const MAGIC: &[(usize, &[u8], Container)] = {
    use Container::*;
    &[
        (0, b"!<arch>\ndebian-binary", Deb),
        (0, b"PK\x03\x04", Zip),
        (0, b"PK\x05\x06", Zip),
        (0, b"\xed\xab\xee\xdb", Rpm),
        (0, b"7z\xbc\xaf\x27\x1c", SevenZip),
        (32, b"SIF_MAGIC\0", Sif),
        (0, b"\x1f\x8b\x08", Compressed(Codec::Gzip)),
        (0, b"\xfd7zXZ\0", Compressed(Codec::Xz)),
        (0, b"\x28\xb5\x2f\xfd", Compressed(Codec::Zstd)),
        // A skippable frame, with which pzstd starts.
        (1, b"\x2a\x4d\x18", Compressed(Codec::Zstd)),
        (4, b"1AY&SY", Compressed(Codec::Bzip2)),
        (0, b"\x04\x22\x4d\x18", Compressed(Codec::Lz4)),
        (0, b"\x02\x21\x4c\x18", Compressed(Codec::Lz4)),
        (0, b"PK\x07\x08", Foreign("a part of a split zip")),
        (0, b"LZIP\x01", Foreign("compressed with lzip")),
        (0, b"\x89LZO\0", Foreign("compressed with lzop")),
        (0, b"\x1f\x9d\x90", Foreign("compressed with `compress`")),
        (0, b"Rar!\x1a\x07", Foreign("a RAR archive")),
        (0, b"MSCF\0\0\0\0", Foreign("a Windows cabinet")),
        (0, b"MSWIM\0", Foreign("a Windows image")),
        (4, b"\xef\xbe\xad\xdeNullsoft", Foreign("an NSIS installer")),
        (0, b"zlb\x1a", Foreign("an Inno Setup installer")),
        (0, b"xar!\0", Foreign("a xar archive")),
        (8, b"nix-archive-1\0", Foreign("a Nix archive")),
        (0, b"DWARFS\x02", Foreign("a DwarFS file system")),
        (0, b"\x45\x3d\xcd\x28", Foreign("a cramfs file system")),
        (0, b"XFSB\0", Foreign("an XFS file system")),
        (1024, b"\xe2\xe1\xf5\xe0", Foreign("an EROFS file system")),
        (32769, b"CD001\x01", Foreign("an ISO image")),
        (32769, b"BEA01\x01", Foreign("a UDF image")),
        (65600, b"_BHRfS_M", Foreign("a Btrfs file system")),
        (512, b"EFI PART\0", Foreign("a disk image")),
        (0, b"QFI\xfb", Foreign("a disk image")),
        (0, b"KDMV\x01\0", Foreign("a disk image")),
        (0, b"vhdxfile", Foreign("a disk image")),
        (0, b"LUKS\xba\xbe", Foreign("an encrypted disk image")),
    ]
};

/// As many of a file's first bytes as [`Content::of`] needs.
pub(super) fn start(reader: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::with_capacity(SNIFF_BYTES as usize);
    reader.take(SNIFF_BYTES).read_to_end(&mut start)?;
    let more = match &start[..] {
        // An installer's script can hold a licence.
        [b'#', b'!', ..] => 1 << 20,
        // A file system leaves room for a boot loader.
        _ if is_blank(start.get(1024..).unwrap_or(&[1])) => 64 << 10,
        _ => 0,
    };
    reader.take(more).read_to_end(&mut start)?;
    Ok(start)
}

fn is_blank(bytes: &[u8]) -> bool {
    bytes.iter().all(|it| *it == 0)
}

/// Whether such a file may well be named like a library or an archive.
pub(super) fn is_harmless(what: &str) -> bool {
    [LINKER_SCRIPT, MACH_O, APPLE_DOUBLE, PICKLE].contains(&what)
}

impl Content {
    /// `path` is empty for the input itself, and for what has no name.
    pub(super) fn of(path: &str, start: &[u8]) -> Self {
        let is = |magic: &[u8]| start.starts_with(magic);
        if is(b"\0\x05\x16\x07") {
            return Self::Other(APPLE_DOUBLE);
        } else if names::treatment(path) == Treatment::Text {
            return Self::Text;
        } else if let Some(container) = Container::of(start) {
            return Self::Container(container);
        }
        match () {
            () if Reader::recognises(start) => Self::Code,
            () if may_describe_image(path, start) => Self::Json,
            () if is(b"!<thin>\n") => Self::Other("a thin archive, which only names its members"),
            () if is(b"\xcf\xfa\xed\xfe") || is(b"\xca\xfe\xba\xbe") => Self::Other(MACH_O),
            // PyTorch's checkpoints are often named `.pth.tar`.
            () if is(b"\x80\x02") && !names::promises_code(path) => Self::Other(PICKLE),
            () if start.is_empty() => Self::Other("empty"),
            () if is_blank(start) => Self::Other(BLANK),
            // Only where the phrase will be used is the text looked into.
            () if path.is_empty() || names::promises_code(path) || names::is_archive(path) => {
                Self::Other(describe_text(start))
            }
            () => Self::Other(UNKNOWN),
        }
    }
}

impl Container {
    pub(super) fn of(start: &[u8]) -> Option<Self> {
        Self::of_magic(start).or_else(|| start.starts_with(b"#!").then(|| after_script(start))?)
    }

    fn of_magic(start: &[u8]) -> Option<Self> {
        let has = |at: usize, magic: &[u8]| start.get(at..at + magic.len()) == Some(magic);
        let is_cpio = |magic: &[u8], len| {
            has(0, magic)
                && (start.get(..len)).is_some_and(|it| it.iter().all(u8::is_ascii_hexdigit))
        };
        // Text can start with a magic of letters, and a program can hold any further in.
        let is_binary = || start.iter().take(512).any(|it| *it == 0);
        let is_code = has(0, b"\x7fELF") || has(0, b"MZ");
        Some(match () {
            () if is_tar(start) => Self::Tar,
            () if is_code => return None,
            () if has(0, b"hsqs") && is_binary() => Self::Squashfs,
            () if is_cpio(b"070701", 110) && is_binary() => Self::Cpio,
            () if is_cpio(b"070702", 110) && is_binary() => Self::Cpio,
            () if is_cpio(b"070707", 76) && is_binary()
                || has(0, b"\xc7\x71") && is_old_cpio(start) =>
            {
                Self::Foreign("a cpio archive of an old kind")
            }
            () if has(0, b"sqsh") && is_binary() => Self::Foreign("a squashfs of an old kind"),
            () if is_lzma(start) => Self::Compressed(Codec::Lzma),
            () if has(1080, b"\x53\xef") && is_blank(&start[..1024]) => {
                Self::Foreign("an ext file system")
            }
            () if has(510, b"\x55\xaa")
                && (446..510).step_by(16).all(|it| start[it] & 0x7f == 0) =>
            {
                Self::Foreign("a disk image")
            }
            () => MAGIC.iter().find(|(at, magic, _)| has(*at, magic))?.2,
        })
    }
}

/// The oldest tars, and a label, have no magic, so the checksum tells.
pub(super) fn is_tar(start: &[u8]) -> bool {
    start.get(..512).is_some_and(|block| {
        let sum = || {
            block[..148]
                .iter()
                .chain(&[b' '; 8])
                .chain(&block[156..])
                .map(|it| u32::from(*it))
                .sum::<u32>()
        };
        // Text has no zeros, and is not worth the sum.
        &block[257..262] == b"ustar"
            || block[148..156].contains(&0)
                && tar::Header::from_byte_slice(block)
                    .cksum()
                    .is_ok_and(|it| it == sum())
    })
}

/// It has no magic: only the usual properties, a dictionary of 2^n or 3·2^n bytes, and a size.
fn is_lzma(start: &[u8]) -> bool {
    let &[0x5d, 0, 0, low, high, _, _, _, _, _, a, b, c, 0, ..] = start else {
        return false;
    };
    let dictionary = u16::from_le_bytes([low, high]);
    dictionary != 0
        && dictionary >> dictionary.trailing_zeros() <= 3
        && matches!([a, b, c], [0, 0, 0] | [0xff, 0xff, 0xff])
}

/// Its magic has only two bytes, so the name that follows the header must be whole too.
fn is_old_cpio(start: &[u8]) -> bool {
    let name = || start.get(26..26 + usize::from(*start.get(20)?));
    matches!(name(), Some([name @ .., 0]) if !name.is_empty() && !name.contains(&0))
        && start[21] == 0
}

/// The container that starts on some line of a script.
fn after_script(script: &[u8]) -> Option<Container> {
    let Some(binary) = memchr::memchr(0, script) else {
        // gzip, xz, bzip2, zstd and zip in base64.
        let encoded = ["\nH4sI", "\n/Td6WFoA", "\nQlpo", "\nKLUv/", "\nUEsDB"];
        let has = |text: &str| memmem::find(script, text.as_bytes()).is_some();
        return (encoded.into_iter().any(has) || has("generated using Makeself"))
            .then_some(Container::Foreign("a script with an encoded archive in it"));
    };
    // A compressed stream can go on for some way before its first zero.
    let mut lines = memchr::memrchr_iter(b'\n', &script[..binary]).take(256);
    let found = lines.find_map(|end| Some((end + 1, Container::of_magic(&script[end + 1..])?)));
    Some(match found {
        // A zip is found from its end.
        Some((_, Container::Zip)) => Container::Zip,
        Some((offset, _)) => Container::Script(offset as u64),
        None => Container::Foreign("a script with other data after it"),
    })
}

/// A manifest can give an image's configuration any name.
fn may_describe_image(path: &str, start: &[u8]) -> bool {
    let is_json = matches!(start.trim_ascii_start().first(), Some(b'{' | b'[' | 0xef));
    let has_key = || {
        let keys = ["\"architecture\"", "\"Env\"", "\"rootfs\"", "\"manifests\""];
        keys.iter()
            .any(|it| memmem::find(start, it.as_bytes()).is_some())
    };
    let is_at_top = !path.is_empty() && !path.contains('/');
    let is_placed = is_at_top || names::is_blob(path) || names::file_name(path) == "index.json";
    names::file_name(path) == "manifest.json"
        || is_json
            && (is_placed || !path.is_empty() && has_key())
            && !names::promises_code(path)
            && !names::is_archive(path)
}

fn describe_text(start: &[u8]) -> &'static str {
    let text = rocm_version::decode(&start[..start.len().min(512)]);
    let text = text.trim_start();
    let is_script = ["INPUT", "GROUP", "OUTPUT_FORMAT"].iter().any(|word| {
        text.split(word)
            .skip(1)
            .any(|rest| rest.trim_start().starts_with('('))
    });
    match () {
        () if text.starts_with("version https://git-lfs") => {
            "a Git LFS pointer (run `git lfs pull`)"
        }
        () if text.starts_with('<') => "a web page (did the download fail?)",
        () if is_script || text.starts_with("/*") => LINKER_SCRIPT,
        () => UNKNOWN,
    }
}
