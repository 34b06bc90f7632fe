//! Versions inside longer text, told by the word before them.

use super::number::{Dotted, is_date, rocm_integer};
use super::{Kind, Version};
use crate::{HipVersion, ParseError, ReleaseLine, RocmVersion, Status};

/// What the words just before a number say about it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Label {
    /// `rocm`, `ROCm version:`, `roc-`, `therock-`.
    Rocm,
    /// `HIP version:`, `hip-version_`.
    Hip,
    /// A package, image or folder that is numbered as its release: `rocm-core_`, `rocm/dev-ubuntu-24.04:`.
    Release,
    /// A library or package of the HIP runtime, which packagers number after HIP or after ROCm.
    Runtime,
    Driver,
    Compiler,
    /// A word between the label and its number, such as `version`.
    Filler,
    None,
}

/// Ends of the text before a number, without separators. The first match counts.
const LABELS: &[(&str, Label)] = &[
    ("rocm", Label::Rocm),
    ("hip", Label::Hip),
    ("therock", Label::Rocm),
    ("roc", Label::Rocm),
    ("amdrocm", Label::Rocm),
    ("devrocm", Label::Rocm),
    ("rocmsdk", Label::Rocm),
    ("rocm-rel", Label::Rocm),
    ("rocm_build_info", Label::Rocm),
    ("hip runtime", Label::Hip),
    ("hipcc", Label::Hip),
    ("hip sdk", Label::Release),
    ("rocm-core", Label::Release),
    ("rocm/core", Label::Release),
    ("rocm/apt", Label::Release),
    ("rocm-dev", Label::Release),
    ("rocm-device-libs", Label::Release),
    ("rocm-libs", Label::Release),
    ("rocm-hip-runtime", Label::Release),
    ("rocm-hip-libraries", Label::Release),
    ("rocm-hip-sdk", Label::Release),
    ("hip_python", Label::Release),
    ("hip-python", Label::Release),
    ("libamdhip64.so", Label::Runtime),
    ("libhiprtc.so", Label::Runtime),
    ("libamdhip64-dev", Label::Runtime),
    ("hip-runtime-amd", Label::Runtime),
    ("hip-dev", Label::Runtime),
    ("hip-devel", Label::Runtime),
    ("amdgpu", Label::Driver),
    ("amdgpu-dkms", Label::Driver),
    ("driver", Label::Driver),
    ("module", Label::Driver),
    ("kernel", Label::Driver),
    ("clang", Label::Compiler),
    ("llvm", Label::Compiler),
    ("v", Label::Filler),
    ("int", Label::Filler),
    ("flat", Label::Filler),
    ("name", Label::Filler),
    ("version", Label::Filler),
    ("ver", Label::Filler),
    ("release", Label::Filler),
    ("used to build pytorch", Label::Filler),
    ("optional[str", Label::Filler),
];

/// For each letter, a bit for each row of [`LABELS`] that ends in it.
static BY_LAST_LETTER: [u64; 26] = {
    let mut letters = [0; 26];
    let mut row = 0;
    while row < LABELS.len() {
        let word = LABELS[row].0.as_bytes();
        letters[(word[word.len() - 1] - b'a') as usize] |= 1 << row;
        row += 1;
    }
    letters
};

/// Starts of package names whose first dotted number is the release, whatever lies between.
const RELEASE_PACKAGES: &[&str] = &[
    "therock-dist-",
    "amdrocm",
    "rocm_sdk",
    "rocm-sdk",
    "rocm-hip-",
];

/// AMD's wheels for Windows carry a date, and lie in a release's folder: `rocm-rel-7.1.1`
/// (ROCm/legacy-rocm-build issue 5871) and `rocm-rel-7.2` (secondary: install scripts).
const DATED_WHEELS: &[(u64, RocmVersion)] = &[
    (20_251_116, RocmVersion::new(7, 1, 1)),
    (20_260_116, ReleaseLine::new(7, 2).version()),
];

pub(super) fn parse(text: &[u8], prefer: Option<Kind>) -> Result<Version, ParseError> {
    let mut other_kind = None;
    let mut refusal = ParseError::NoVersion;
    let mut at = 0;
    while let Some(skip) = text[at..].iter().position(u8::is_ascii_digit) {
        let (before, from) = text.split_at(at + skip);
        let Some(dotted) = Dotted::read(from) else {
            break;
        };
        at = text.len() - dotted.rest.len();
        // No label ends in a digit, so this is the `0` of `2.11.0a0` or the `64` of `x86_64`.
        if dotted.numbers().len() == 1 && matches!(before, [.., b'0'..=b'9', _]) {
            continue;
        }
        match read(before, &dotted, prefer) {
            Ok(version) if prefer.is_none_or(|kind| kind == version.kind()) => return Ok(version),
            Ok(version) => other_kind = other_kind.or(Some(version)),
            Err(ParseError::NoVersion) => {}
            // The first specific reason is kept.
            Err(reason) if matches!(refusal, ParseError::NoVersion | ParseError::OtherSoftware) => {
                refusal = reason
            }
            Err(_) => {}
        }
    }
    other_kind.ok_or(refusal)
}

/// Reads one number in the light of the text `before` it.
fn read(before: &[u8], dotted: &Dotted<'_>, prefer: Option<Kind>) -> Result<Version, ParseError> {
    let is_dotted = dotted.numbers().len() > 1;
    let label = match label(before) {
        Label::None
            if is_dotted && matches!(before, [.., b'-' | b'_' | b':' | b'=' | b'a'..=b'z']) =>
        {
            package_label(before)
        }
        label => label,
    };
    match (label, dotted.numbers()) {
        (Label::Rocm, &[number]) => undotted(before, number, dotted, prefer),
        (Label::Hip, &[(30_000_000..)]) => dotted.version(Some(Kind::Hip)),
        (Label::Driver, &[_, _, ..] | &[(30_000..)]) => Err(ParseError::Driver),
        (Label::Runtime, &[major @ 3..20]) => Err(ParseError::MajorOnly(major as u16)),
        (_, &[_]) => Err(ParseError::NoVersion),
        (Label::Compiler, _) => stamped(before, dotted).ok_or(ParseError::Compiler),
        (Label::Hip, _) => dotted.version(Some(Kind::Hip)),
        (Label::Rocm | Label::Release | Label::Runtime, &[0..3, ..])
            if dotted.stamped_release().is_none() =>
        {
            Err(ParseError::OtherSoftware)
        }
        (Label::Rocm | Label::Release, _) => dotted.version(Some(Kind::Rocm)),
        (Label::Runtime, &[_, _, (100..), ..]) => dotted.version(prefer),
        // `libamdhip64.so.7.2` is HIP's number, and `libamdhip64-dev_5.2.3` the release's.
        (Label::Runtime, _) if before.ends_with(b".so.") => dotted.version(Some(Kind::Hip)),
        (Label::Runtime, _) => dotted.version(Some(Kind::Rocm)),
        _ => stamped(before, dotted).ok_or(ParseError::OtherSoftware),
    }
}

/// The release in the last number of any of AMD's packages or libraries, if such a release exists.
fn stamped(before: &[u8], dotted: &Dotted<'_>) -> Option<Version> {
    let rocm = match *dotted.numbers() {
        // `librocblas.so.4.2.60204`
        [_, _, stamp] if before.ends_with(b".so.") => rocm_integer(stamp)?,
        _ => dotted.stamped_release()?,
    };
    (!rocm.line().never_existed() && rocm.patch() < Some(10)).then_some(Version::Rocm(rocm))
}

/// Reads digits without a dot after `rocm`.
fn undotted(
    before: &[u8],
    number: u64,
    dotted: &Dotted<'_>,
    prefer: Option<Kind>,
) -> Result<Version, ParseError> {
    if is_date(number) {
        let wheels = DATED_WHEELS.iter().find(|it| it.0 == number);
        let wheels = wheels.filter(|_| ends_with(before, "rocmsdk"));
        return wheels
            .map(|it| Version::Rocm(it.1))
            .ok_or(ParseError::BuildDate);
    }
    if before.ends_with(b".") {
        return Err(ParseError::PortRevision);
    }
    // `jax-rocm60-plugin` and `rocm713`: one digit of major version until there were two.
    let digit = |place: u64| (number / place % 10) as u16;
    let by_digits = RocmVersion::new(digit(100), digit(10), digit(1));
    let is_glued = before.last().is_some_and(u8::is_ascii_alphabetic);
    let (major, minor) = match number {
        30..200 => (number / 10, number % 10),
        710..720 => (7, number % 100),
        // vLLM's `+rocm723`.
        500..1000 if is_glued && by_digits.release().is_some() => {
            return Ok(Version::Rocm(by_digits));
        }
        _ => {
            // `cupy-rocm-7-0` has one separator on both sides of the major version, as `rocm_v7_2`
            // has but for its `v`. Python prints a pair as `(7, 2)`.
            let opens = before.strip_suffix(b"v").unwrap_or(before).last();
            if let (3..20, [separator, rest @ ..]) = (number, dotted.rest)
                && matches!(
                    (opens, separator),
                    (Some(b'-'), b'-') | (Some(b'_'), b'_') | (Some(b'('), b',')
                )
                && let Some(minor) = Dotted::read(rest.trim_ascii_start())
                && let &[minor @ 0..100] = minor.numbers()
            {
                return Ok(Version::Rocm(
                    ReleaseLine::new(number as u16, minor as u16).version(),
                ));
            }
            return dotted.version(Some(Kind::Rocm));
        }
    };
    let (major, minor) = (major as u16, minor as u16);
    // bitsandbytes names its libraries after torch.version.hip (ROCm/TheRock issue 5425).
    if ends_with(before, "bitsandbytes_rocm") {
        let hip = HipVersion::without_patch(major, minor);
        if !hip.origin().lines().is_empty() || prefer == Some(Kind::Hip) {
            return Ok(Version::Hip(hip));
        }
    }
    let rocm = ReleaseLine::new(major, minor).version();
    match rocm.status() {
        Status::NeverExisted => Err(ParseError::Ambiguous),
        _ if !is_glued => Err(ParseError::Ambiguous),
        _ => Ok(Version::Rocm(rocm)),
    }
}

fn label(before: &[u8]) -> Label {
    // A deb epoch stands between a package's name and its version.
    let before = match before {
        [name @ .., b' ', b'0'..=b'9', b':'] => name,
        _ => before,
    };
    let mut words = trim_separators(before);
    loop {
        let last = words.last().map_or(0, u8::to_ascii_lowercase);
        let mut candidates = last
            .checked_sub(b'a')
            .and_then(|letter| BY_LAST_LETTER.get(usize::from(letter)))
            .map_or(0, |rows| *rows);
        let (label, rest) = loop {
            let Some(&(word, label)) = LABELS.get(candidates.trailing_zeros() as usize) else {
                return Label::None;
            };
            if let Some(rest) = strip_word(words, word) {
                break (label, rest);
            }
            candidates &= candidates - 1;
        };
        if label != Label::Filler {
            return label;
        }
        words = trim_separators(rest);
    }
}

/// The label that the start of the package or image name around a number gives it.
fn package_label(before: &[u8]) -> Label {
    // Names are short; the bound keeps the search linear on one long line.
    let before = &before[before.len().saturating_sub(128)..];
    let start = before
        .iter()
        .rposition(|byte| matches!(byte, 0..=b' ' | b'/' | b'\\'))
        .map_or(0, |at| at + 1);
    let (folder, name) = before.split_at(start);
    let is_sdk_image = folder.ends_with(b"rocm/")
        && name.ends_with(b":")
        && (name.starts_with(b"dev-") || name.starts_with(b"rocm-terminal"));
    let is_package = || {
        RELEASE_PACKAGES
            .iter()
            .any(|start| name.starts_with(start.as_bytes()))
            && !name.contains(&b'.')
    };
    if is_sdk_image || is_package() {
        Label::Release
    } else if name.starts_with(b"libamdhip64-") && name.ends_with(b"_") {
        Label::Runtime
    } else {
        Label::None
    }
}

/// Drops the punctuation and blanks at the end, no-break spaces too, but no line break: a label
/// holds for its own line.
fn trim_separators(mut text: &[u8]) -> &[u8] {
    while let [
        rest @ ..,
        b' ' | b'\t' | b':' | b'=' | b'-' | b'_' | b'.' | b'/' | b'\\' | b'"' | b'\'' | b'@' | b']'
        | b'(' | b'|',
    ]
    | [rest @ .., 0xc2, 0xa0] = text
    {
        text = rest;
    }
    text
}

/// `text` without the `word` that it ends in.
fn strip_word<'a>(text: &'a [u8], word: &str) -> Option<&'a [u8]> {
    let rest = &text[..text.len().checked_sub(word.len())?];
    // `%2B` is the `+` of a wheel's name in a URL.
    let starts_word =
        || !rest.last().is_some_and(u8::is_ascii_alphabetic) || ends_with(rest, "%2b");
    (ends_with(text, word) && starts_word()).then_some(rest)
}

fn ends_with(text: &[u8], end: &str) -> bool {
    text.len()
        .checked_sub(end.len())
        .is_some_and(|at| text[at..].eq_ignore_ascii_case(end.as_bytes()))
}
