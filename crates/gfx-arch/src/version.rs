//! Version numbers such as 10.3.0.

use std::fmt;
use std::str::FromStr;

use crate::{ParseError, ParseErrorKind, Processor};

/// A processor's version, written in decimal as `HSA_OVERRIDE_GFX_VERSION` takes it.
///
/// ```
/// use gfx_arch::{GfxVersion, Processor};
///
/// let version: GfxVersion = "9.0.10".parse()?;
/// assert_eq!(version.processor(), Processor::new("gfx90a"));
/// assert_eq!(Processor::from_static("gfx1030").version().unwrap().to_string(), "10.3.0");
/// # Ok::<(), gfx_arch::ParseError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GfxVersion {
    pub(crate) major: u8,
    pub(crate) minor: u8,
    pub(crate) stepping: u8,
}

impl GfxVersion {
    /// The version `major.minor.stepping`.
    pub const fn new(major: u8, minor: u8, stepping: u8) -> Self {
        Self {
            major,
            minor,
            stepping,
        }
    }

    /// The first number: 9 for `gfx90a`.
    pub const fn major(self) -> u8 {
        self.major
    }

    /// The second number: 0 for `gfx90a`.
    pub const fn minor(self) -> u8 {
        self.minor
    }

    /// The third number: 10 for `gfx90a`.
    pub const fn stepping(self) -> u8 {
        self.stepping
    }

    /// The processor that it names, known or not; `None` if no name can spell it.
    pub fn processor(self) -> Option<Processor> {
        Processor::from_version(self)
    }
}

impl FromStr for GfxVersion {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut parts = text.split('.').map(|part| part.trim_start().parse().ok());
        if let [
            Some(Some(major)),
            Some(Some(minor)),
            Some(Some(stepping)),
            None,
        ] = std::array::from_fn(|_| parts.next())
        {
            return Ok(Self::new(major, minor, stepping));
        }
        let squeezed = text.trim().trim_matches(['"', '\'']).replace('.', "");
        let meant = [
            squeezed.clone(),
            format!("gfx{squeezed}"),
            format!("gfx{squeezed}0"),
        ]
        .iter()
        .find_map(|name| Processor::new(name).filter(|it| it.is_known())?.version());
        let problem = "is not three decimal numbers, as in 10.3.0";
        Err(ParseError::new(ParseErrorKind::Version, text, problem).suggest(meant))
    }
}

impl fmt::Display for GfxVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}.{}.{}", self.major, self.minor, self.stepping))
    }
}
