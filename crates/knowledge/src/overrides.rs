//! `HSA_OVERRIDE_GFX_VERSION`: how bad one is, and which one to offer.

use gfx_arch::{Override, Processor};

use crate::fact::{Answer, Basis};
use crate::platform::{Os, Platform};

/// How it goes when a GPU passes for another.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OverrideGrade {
    /// The table has the pair, and nothing known speaks against it.
    WorthTrying(Override),
    /// The table lacks the pair, and the facts of the two targets do not rule it out.
    Unlisted,
    /// The other is a relative whose code can use what the GPU lacks.
    Unsafe(Override),
    /// The other is of another instruction family.
    OtherFamily(Override),
    /// The value names no GPU, so the runtime drops the device.
    NoTarget,
}

impl OverrideGrade {
    /// The grade of `real` passing for `reported`; `None` if they are the same.
    pub fn of(real: Processor, reported: Processor) -> Option<Self> {
        if real == reported {
            return None;
        }
        if Override::names_no_gpu(real, reported) {
            return Some(Self::NoTarget);
        }
        let Some(pair) = Override::between(real, reported) else {
            return Some(Self::Unlisted);
        };
        let are_known = real.is_known() && reported.is_known();
        let share_generic = real.generic().is_some() && real.generic() == reported.generic();
        Some(match pair.safety().is_worth_trying() {
            true if pair.is_listed() => Self::WorthTrying(pair),
            true => Self::Unlisted,
            false if real.major() != reported.major() => Self::OtherFamily(pair),
            false if !real.is_known() => Self::Unlisted,
            false if are_known && !share_generic => Self::OtherFamily(pair),
            false => Self::Unsafe(pair),
        })
    }

    /// Whether the other's code can be expected to run.
    pub fn answer(self) -> Answer {
        match self {
            Self::WorthTrying(_) => Answer::Yes,
            Self::Unlisted => Answer::Unknown,
            Self::Unsafe(_) | Self::OtherFamily(_) | Self::NoTarget => Answer::No,
        }
    }

    /// Why, in a line.
    pub fn reason(self) -> String {
        match self.pair() {
            Some(pair) => format!("{}: {}", pair.safety(), pair.reason()),
            None if self == Self::NoTarget => "no GPU has that target".to_owned(),
            None => "nothing is known of this pair".to_owned(),
        }
    }

    /// `derived`, if the grade is inferred from the instruction sets.
    pub fn weakness(self) -> Option<&'static str> {
        Basis::Derived
            .weakness()
            .filter(|_| self.pair().is_some_and(|it| it.is_derived()))
    }

    /// Where the grade comes from.
    pub fn source(self) -> Option<&'static str> {
        self.pair().map(|pair| pair.source())
    }

    fn pair(self) -> Option<Override> {
        match self {
            Self::WorthTrying(pair) | Self::Unsafe(pair) | Self::OtherFamily(pair) => Some(pair),
            Self::Unlisted | Self::NoTarget => None,
        }
    }
}

/// The safest override that the table has for `real`, towards a processor that `has_code`.
///
/// HIP on Windows does not read the variable. Under WSL it does not make the runtime take a GPU.
#[doc(hidden)]
pub fn suggested_override(
    real: Processor,
    platform: &Platform,
    mut has_code: impl FnMut(Processor) -> bool,
) -> Option<Override> {
    if platform.os() != Os::Linux || platform.is_wsl() {
        return None;
    }
    Override::listed_for(real)
        .into_iter()
        .find(|pair| pair.safety().is_worth_trying() && has_code(pair.posing_as()))
}
