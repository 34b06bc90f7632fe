//! Target ids such as `gfx90a:sramecc+:xnack-`, and HIP's rule for matching code to a device.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use crate::{Capability, ParseError, ParseErrorKind, Processor, closest};

/// A hardware mode that code can be compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Feature {
    /// Error correction of on-chip memory.
    Sramecc,
    /// Retrying a memory access after a page fault; `HSA_XNACK=1` turns it on.
    Xnack,
}

impl Feature {
    /// Every feature, in the order in which target ids spell them.
    pub const ALL: &[Self] = &[Self::Sramecc, Self::Xnack];

    /// The name in a target id.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Sramecc => "sramecc",
            Self::Xnack => "xnack",
        }
    }

    const fn capability(self) -> Capability {
        match self {
            Self::Sramecc => Capability::Sramecc,
            Self::Xnack => Capability::Xnack,
        }
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What a target id says of one feature. Its syntax allows these three and no more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Setting {
    /// Nothing. Such code runs in either mode; of a device, the mode is not known.
    #[default]
    Any,
    /// `-`
    Off,
    /// `+`
    On,
}

impl From<bool> for Setting {
    fn from(on: bool) -> Self {
        if on { Self::On } else { Self::Off }
    }
}

/// How code for one target meets a device: the answer of [`TargetId::fit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fit {
    /// It runs: the code is for the device's own processor.
    Own,
    /// It runs: the code is for the device's generic target.
    Generic,
    /// It runs: the code is SPIR-V, compiled at load time.
    Spirv,
    /// It does not run: the code is for another processor.
    OtherProcessor,
    /// It does not run: the code needs this feature set the other way.
    OtherSetting(Feature),
    /// Cannot tell: the code needs one setting of this feature, and the device's is not known.
    UnknownSetting(Feature),
    /// Cannot tell: the code is generic, and the table lacks the device or that generic target.
    UnknownMembership,
}

impl Fit {
    /// Whether the code runs; `None` where that cannot be told.
    pub const fn runs(self) -> Option<bool> {
        match self {
            Self::Own | Self::Generic | Self::Spirv => Some(true),
            Self::OtherProcessor | Self::OtherSetting(_) => Some(false),
            Self::UnknownSetting(_) | Self::UnknownMembership => None,
        }
    }
}

/// A processor with its feature settings: what code is compiled for, or what a device reports.
///
/// ```
/// use gfx_arch::TargetId;
///
/// let device: TargetId = "gfx90a:xnack-:sramecc+".parse()?;
/// assert_eq!(device.to_string(), "gfx90a:sramecc+:xnack-");
/// assert!("gfx90a".parse::<TargetId>()?.runs_on(device));
/// assert!(!"gfx90a:xnack+".parse::<TargetId>()?.runs_on(device));
/// assert!(!"gfx908".parse::<TargetId>()?.runs_on(device));
/// # Ok::<(), gfx_arch::ParseError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TargetId {
    processor: Processor,
    sramecc: Setting,
    xnack: Setting,
}

impl TargetId {
    /// The processor with no feature stated.
    pub const fn new(processor: Processor) -> Self {
        Self {
            processor,
            sramecc: Setting::Any,
            xnack: Setting::Any,
        }
    }

    /// Parses what a person wrote. Beyond [`str::parse`], which takes any well-formed id that a
    /// file may hold, this refuses typos (`gfx924`) and features that the processor does not have.
    pub fn parse_checked(text: &str) -> Result<Self, ParseError> {
        text.parse::<Self>()?.checked(text)
    }

    /// Itself, if a person could mean it. An error quotes `text`.
    pub(crate) fn checked(self, text: &str) -> Result<Self, ParseError> {
        let processor = self.processor;
        if !processor.is_known() && !processor.is_newer_than_known() {
            let error = ParseError::new(ParseErrorKind::Target, text, "is not an AMD GPU target");
            return Err(error.suggest(processor.nearest_known()));
        }
        for &feature in Feature::ALL {
            if self.setting(feature) != Setting::Any
                && (processor.is_spirv() || processor.supports(feature.capability()) == Some(false))
            {
                let problem = format!("sets {feature}, which cannot be chosen on {processor}");
                return Err(ParseError::new(ParseErrorKind::Feature, text, problem)
                    .suggest(Some(self.with(feature, Setting::Any))));
            }
        }
        Ok(self)
    }

    /// The processor, without features.
    pub const fn processor(self) -> Processor {
        self.processor
    }

    /// What it says of one feature.
    pub const fn setting(self, feature: Feature) -> Setting {
        match feature {
            Feature::Sramecc => self.sramecc,
            Feature::Xnack => self.xnack,
        }
    }

    /// What it says of `sramecc`.
    pub const fn sramecc(self) -> Setting {
        self.sramecc
    }

    /// What it says of `xnack`.
    pub const fn xnack(self) -> Setting {
        self.xnack
    }

    /// The same target with one feature set.
    #[must_use]
    pub const fn with(mut self, feature: Feature, setting: Setting) -> Self {
        match feature {
            Feature::Sramecc => self.sramecc = setting,
            Feature::Xnack => self.xnack = setting,
        }
        self
    }

    /// A device as it comes: unstated features take the hardware's default.
    ///
    /// That is `xnack-`, and `sramecc+` on CDNA 1 to 4. On other processors `sramecc` differs from
    /// card to card or is not sourced, and stays unstated.
    #[must_use]
    pub fn with_defaults(mut self) -> Self {
        if let Some(facts) = self.processor.facts() {
            if self.xnack == Setting::Any && facts.has(Capability::Xnack) {
                self.xnack = Setting::Off;
            }
            if self.sramecc == Setting::Any && facts.sramecc_by_default {
                self.sramecc = Setting::On;
            }
        }
        self
    }

    /// How code compiled for this target meets `device`, by the rule that HIP applies.
    ///
    /// The processors must be equal, or the code must be for the device's generic target, or be
    /// SPIR-V. A feature that the code states must equal the device's. The device is taken as
    /// given: see [`with_defaults`](Self::with_defaults).
    pub fn fit(self, device: Self) -> Fit {
        let (code, hardware) = (self.processor, device.processor);
        let mut fit = if code.is_spirv() {
            return Fit::Spirv;
        } else if code == hardware {
            Fit::Own
        } else if !code.is_generic() || hardware.is_generic() || code.major() != hardware.major() {
            return Fit::OtherProcessor;
        } else if hardware.generic() == Some(code) {
            Fit::Generic
        } else if code.is_known() && hardware.is_known() {
            return Fit::OtherProcessor;
        } else {
            Fit::UnknownMembership
        };
        for &feature in Feature::ALL {
            match (self.setting(feature), device.setting(feature)) {
                (Setting::Any, _) => {}
                (_, Setting::Any) if hardware.supports(feature.capability()) != Some(false) => {
                    fit = Fit::UnknownSetting(feature);
                }
                (wanted, set) if wanted != set => return Fit::OtherSetting(feature),
                _ => {}
            }
        }
        fit
    }

    /// Whether code compiled for this target is known to run on `device`. See [`fit`](Self::fit).
    #[doc(alias = "can_run")]
    pub fn runs_on(self, device: Self) -> bool {
        self.fit(device).runs() == Some(true)
    }

    /// Whether both name one processor and no feature is set in opposite ways.
    pub fn overlaps(self, other: Self) -> bool {
        let agree = |a, b| a == b || a == Setting::Any || b == Setting::Any;
        self.processor == other.processor
            && agree(self.sramecc, other.sramecc)
            && agree(self.xnack, other.xnack)
    }
}

impl From<Processor> for TargetId {
    fn from(processor: Processor) -> Self {
        Self::new(processor)
    }
}

impl FromStr for TargetId {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut parts = text.split(':');
        let mut id = Self::new(parts.next().unwrap_or_default().parse()?);
        for part in parts {
            let Some((feature, setting)) = parse_feature(part) else {
                let problem = "has a feature other than sramecc+, sramecc-, xnack+ and xnack-";
                let meant = closest(part, ["xnack-", "xnack+", "sramecc+", "sramecc-"]);
                return Err(ParseError::new(ParseErrorKind::Feature, text, problem)
                    .suggest(meant.map(|feature| format!("{id}:{feature}"))));
            };
            if id.setting(feature) != Setting::Any {
                let problem = format!("sets {feature} twice");
                return Err(ParseError::new(ParseErrorKind::Feature, text, problem));
            }
            id = id.with(feature, setting);
        }
        Ok(id)
    }
}

fn parse_feature(text: &str) -> Option<(Feature, Setting)> {
    let (name, setting) = match text.strip_suffix('+') {
        Some(name) => (name, Setting::On),
        None => (text.strip_suffix('-')?, Setting::Off),
    };
    let feature = Feature::ALL
        .iter()
        .find(|it| it.name().eq_ignore_ascii_case(name))?;
    Some((*feature, setting))
}

impl fmt::Display for TargetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Cow::Borrowed(self.processor.as_str());
        for &feature in Feature::ALL {
            let sign = match self.setting(feature) {
                Setting::Any => continue,
                Setting::Off => "-",
                Setting::On => "+",
            };
            text.to_mut().extend([":", feature.name(), sign]);
        }
        f.pad(&text)
    }
}

impl fmt::Debug for TargetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
