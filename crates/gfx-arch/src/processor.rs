//! Processor names such as `gfx942`.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use crate::data::targets::{self, TARGETS};
use crate::{Capability, Facts, GfxVersion, ParseError, ParseErrorKind, closest};

/// Room for the longest well-formed name, such as `gfx10-3-generic`.
const CAPACITY: usize = 15;

/// A processor as LLVM names it: `gfx942`, `gfx1250-strict`, `gfx11-generic` or `amdgcnspirv`.
///
/// Any well-formed name is kept; one that is not in the table has no [`facts`](Self::facts).
/// The order is for display (`gfx90a` < `gfx942` < `gfx1030` < generic targets) and says nothing
/// about what runs where: ask [`TargetId::runs_on`](crate::TargetId::runs_on).
///
/// ```
/// use gfx_arch::Processor;
///
/// let mi300: Processor = "GFX942".parse()?;
/// assert_eq!(mi300.facts().map(|facts| facts.wave_size()), Some(64));
/// assert_eq!(Processor::from_kfd_version(90402), Some(mi300));
/// assert!("gfx1400".parse::<Processor>()?.facts().is_none());
/// # Ok::<(), gfx_arch::ParseError>(())
/// ```
#[derive(Clone, Copy, Eq)]
pub struct Processor {
    name: [u8; CAPACITY],
    len: u8,
    /// Kind, major, minor and stepping, a byte each: the identity and the sort key.
    key: u32,
}

const STRICT: u32 = 1;
const GENERIC: u32 = 1 << 24;
const SPIRV: u32 = 2 << 24;

const fn key(major: u8, minor: u8, stepping: u8) -> u32 {
    u32::from_be_bytes([0, major, minor, stepping << 1])
}

/// The key of a well-formed lower-case name.
const fn parse_key(name: &[u8]) -> Option<u32> {
    const fn digit(c: u8) -> u8 {
        if c >= b'a' { c - b'a' + 10 } else { c - b'0' }
    }
    let (major, rest) = match name {
        b"amdgcnspirv" => return Some(SPIRV),
        [b'g', b'f', b'x', rest @ ..] => match rest {
            [a @ b'6'..=b'9', rest @ ..]
                if matches!(rest, [b'-', ..] | [_, _] | [_, _, b'-', ..]) =>
            {
                (digit(*a), rest)
            }
            [a @ b'1'..=b'9', b @ b'0'..=b'9', rest @ ..] => (digit(*a) * 10 + digit(*b), rest),
            _ => return None,
        },
        _ => return None,
    };
    match rest {
        b"-generic" => Some(GENERIC | key(major, 0, 0)),
        [b'-', minor @ b'1'..=b'9', ..] if matches!(rest.split_at(2).1, b"-generic") => {
            Some(GENERIC | key(major, digit(*minor), 0))
        }
        [
            minor @ b'0'..=b'9',
            stepping @ (b'0'..=b'9' | b'a'..=b'f'),
            rest @ ..,
        ] => {
            let key = key(major, digit(*minor), digit(*stepping));
            match rest {
                b"" => Some(key),
                b"-strict" => Some(key | STRICT),
                _ => None,
            }
        }
        _ => None,
    }
}

impl Processor {
    /// `amdgcnspirv`: SPIR-V, which HIP compiles for the device when it is loaded.
    pub const SPIRV: Self = Self::from_static("amdgcnspirv");

    /// Parses a name in any letter case. Unlike [`str::parse`] it builds no error.
    pub const fn new(text: &str) -> Option<Self> {
        let bytes = text.as_bytes();
        if bytes.len() > CAPACITY {
            return None;
        }
        let mut name = [0; CAPACITY];
        let mut i = 0;
        while i < bytes.len() {
            name[i] = bytes[i].to_ascii_lowercase();
            i += 1;
        }
        match parse_key(name.split_at(i).0) {
            Some(key) => Some(Self {
                name,
                len: i as u8,
                key,
            }),
            None => None,
        }
    }

    /// A processor for a table or a constant.
    ///
    /// # Panics
    /// If the name is malformed; in a constant that is a compile error.
    pub const fn from_static(name: &'static str) -> Self {
        Self::new(name).expect("a processor name such as gfx942")
    }

    /// Every processor in the table, in order.
    pub fn known() -> impl Iterator<Item = Self> + Clone {
        TARGETS.iter().map(Facts::processor)
    }

    /// The processor of an ELF header's `e_flags & 0xff`, or `None` for a number not in the table.
    pub fn from_elf_machine(machine: u8) -> Option<Self> {
        targets::by_elf_machine(machine).map(Facts::processor)
    }

    /// The processor of KFD's `gfx_target_version`, such as 90010 for `gfx90a`. CPU nodes have 0.
    pub fn from_kfd_version(version: u32) -> Option<Self> {
        let part = |value: u32| u8::try_from(value).ok();
        let (major, minor) = (part(version / 10_000)?, part(version / 100 % 100)?);
        Self::from_version(GfxVersion::new(major, minor, part(version % 100)?))
    }

    /// The processor of that version, known or not; `None` if no name can spell it.
    pub fn from_version(version: GfxVersion) -> Option<Self> {
        let GfxVersion {
            major,
            minor,
            stepping,
        } = version;
        if !(6..100).contains(&major) || minor > 9 || stepping > 15 {
            return None;
        }
        targets::by_key(key(major, minor, stepping))
            .map(Facts::processor)
            .or_else(|| Self::new(&format!("gfx{major}{minor}{stepping:x}")))
    }

    /// The canonical, lower-case name.
    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.name.split_at(self.len as usize).0) {
            Ok(name) => name,
            Err(_) => unreachable!(),
        }
    }

    pub(crate) const fn key(self) -> u32 {
        self.key
    }

    /// What the table knows of it; `None` for SPIR-V and for a processor that is not in the table.
    pub fn facts(self) -> Option<&'static Facts> {
        targets::by_key(self.key)
    }

    /// Whether it is in the table, or is SPIR-V.
    pub fn is_known(self) -> bool {
        self.is_spirv() || self.facts().is_some()
    }

    /// Whether it has a capability; `None` where that is not known.
    pub fn supports(self, capability: Capability) -> Option<bool> {
        self.facts()?.supports(capability)
    }

    /// Whether it stands for a group of processors, as `gfx11-generic` does.
    pub const fn is_generic(self) -> bool {
        self.key & GENERIC != 0
    }

    /// Whether it is [`Processor::SPIRV`].
    pub const fn is_spirv(self) -> bool {
        self.key == SPIRV
    }

    /// The generic target whose code also runs on this processor.
    pub fn generic(self) -> Option<Self> {
        self.facts()?.generic()
    }

    /// The known processors that this generic target stands for; none for any other processor.
    pub fn members(self) -> impl Iterator<Item = Self> + Clone {
        let members = TARGETS.iter().filter(move |it| it.generic() == Some(self));
        members.map(Facts::processor)
    }

    /// The instruction set's major version: 9 for `gfx942` and `gfx9-generic`, `None` for SPIR-V.
    pub const fn major(self) -> Option<u8> {
        if self.is_spirv() {
            None
        } else {
            Some(self.key.to_be_bytes()[1])
        }
    }

    /// The version, which prints as `HSA_OVERRIDE_GFX_VERSION` takes it. Generic targets have none.
    pub const fn version(self) -> Option<GfxVersion> {
        match self.key.to_be_bytes() {
            [0, major, minor, stepping] => Some(GfxVersion::new(major, minor, stepping >> 1)),
            _ => None,
        }
    }

    /// KFD's `gfx_target_version`. `gfx1250-strict` shares that of `gfx1250`.
    pub fn kfd_version(self) -> Option<u32> {
        let GfxVersion {
            major,
            minor,
            stepping,
        } = self.version()?;
        Some(u32::from(major) * 10_000 + u32::from(minor) * 100 + u32::from(stepping))
    }

    /// Whether it is missing from the table and could be a GPU that came after it.
    ///
    /// `gfx1202` and `gfx1400` could. `gfx924` and `gfx1003` belong to generations that are
    /// complete, and `gfx9420` is `gfx942` with a stray digit, so from a person they are typos.
    pub fn is_newer_than_known(self) -> bool {
        let [_, major, minor, _] = self.key.to_be_bytes();
        let open_generation = major >= 11 || (major == 9 && minor >= 5);
        let stray_digit = || {
            let stem = self.as_str().get(..6).and_then(Self::new);
            self.len == 7 && stem.is_some_and(Self::is_known)
        };
        !self.is_known() && open_generation && !stray_digit()
    }

    /// For a processor that is not in the table, the known one with the nearest spelling.
    pub fn nearest_known(self) -> Option<Self> {
        (!self.is_known()).then(|| Self::nearest(self.as_str()))?
    }

    pub(crate) fn nearest(word: &str) -> Option<Self> {
        // Those that LLVM has dropped and the oldest are the least likely to be meant.
        let mut known: Vec<_> = TARGETS.iter().collect();
        known.sort_by_key(|it| (it.last_llvm().is_some(), it.processor().major() < Some(9)));
        let known = known.into_iter().map(Facts::processor).chain([Self::SPIRV]);
        Self::new(&format!("gfx{word}"))
            .filter(|it| it.is_known())
            .or_else(|| closest(word, known))
    }
}

impl FromStr for Processor {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::new(text).ok_or_else(|| {
            ParseError::new(ParseErrorKind::Target, text, "is not an AMD GPU target")
                .suggest(Self::nearest(text))
        })
    }
}

impl PartialEq for Processor {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Hash for Processor {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

impl Ord for Processor {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key.cmp(&other.key)
    }
}

impl PartialOrd for Processor {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl AsRef<str> for Processor {
    fn as_ref(&self) -> &str {
        self.as_str()
    }
}

impl fmt::Display for Processor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Processor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
