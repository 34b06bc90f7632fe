//! What a file is, by its first bytes.

use rocmkit_binary::Reader;

use super::origin::Codec;
use crate::names::{self, Treatment};

/// One tar header.
pub(super) const SNIFF_BYTES: usize = 512;

pub(super) const UNKNOWN: &str = "of no format that is known to hold code";
const LINKER_SCRIPT: &str = "a linker script";
const MACH_O: &str = "a macOS binary";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Code,
    /// Metadata that is read whole.
    Text,
    /// JSON that may be an image's configuration, to which its manifest can give any name.
    Json,
    Zip,
    Tar,
    Deb,
    Compressed(Codec),
    /// Anything else, as a phrase.
    Other(&'static str),
}

/// Whether such a file may well be named like a library.
pub(super) fn is_harmless(what: &str) -> bool {
    [LINKER_SCRIPT, MACH_O].contains(&what)
}

impl Content {
    /// `path` is empty for the input itself.
    pub(super) fn of(path: &str, start: &[u8]) -> Self {
        let is = |magic: &[u8]| start.starts_with(magic);
        let is_json = matches!(start.trim_ascii_start().first(), Some(b'{' | b'[' | 0xef));
        let describes_image =
            path == "manifest.json" || is_json && (names::is_layer(path) || path == "index.json");
        match () {
            () if names::treatment(path) == Treatment::Text || describes_image => Self::Text,
            () if is_json && may_configure_image(path, start) => Self::Json,
            () if is(b"!<arch>\ndebian-binary") => Self::Deb,
            () if start.get(257..262) == Some(b"ustar") => Self::Tar,
            // An empty tar, as some layers are.
            () if start == [0; SNIFF_BYTES] && names::is_layer(path) => Self::Tar,
            () if Reader::recognises(start) => Self::Code,
            () if is(b"PK\x03\x04") || is(b"PK\x05\x06") => Self::Zip,
            () if is(b"\x1f\x8b\x08") => Self::Compressed(Codec::Gzip),
            () if is(b"\xfd7zXZ\0") => Self::Compressed(Codec::Xz),
            () if is(b"\x28\xb5\x2f\xfd") => Self::Compressed(Codec::Zstd),
            () if is(b"BZh") => {
                Self::Other("a bzip2 archive, which rocmkit cannot read: unpack it first")
            }
            () if is(b"\xed\xab\xee\xdb") => {
                Self::Other("an RPM package, which rocmkit cannot read: unpack it first")
            }
            () if is(b"7z\xbc\xaf") => {
                Self::Other("a 7z archive, which rocmkit cannot read: unpack it first")
            }
            () if is(b"!<thin>\n") => Self::Other("a thin archive, which only names its members"),
            () if is(b"\xcf\xfa\xed\xfe") || is(b"\xca\xfe\xba\xbe") => Self::Other(MACH_O),
            () if start.is_empty() => Self::Other("empty"),
            // Only where the phrase will be used is the text looked into.
            () if path.is_empty() || names::promises_code(path, false) => {
                Self::Other(describe_text(start))
            }
            () => Self::Other(UNKNOWN),
        }
    }
}

fn may_configure_image(path: &str, start: &[u8]) -> bool {
    let has_key = || {
        let text = String::from_utf8_lossy(start);
        let keys = [
            "architecture",
            "config",
            "created",
            "history",
            "os",
            "rootfs",
        ];
        keys.iter().any(|it| text.contains(&format!("\"{it}\"")))
    };
    let is_placed = match path.matches('/').count() {
        0 => !path.is_empty(),
        depth => depth < 3 && has_key(),
    };
    is_placed && !names::promises_code(path, false)
}

fn describe_text(start: &[u8]) -> &'static str {
    let text = rocm_version::decode(start);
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
