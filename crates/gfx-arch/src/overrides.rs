//! `HSA_OVERRIDE_GFX_VERSION`: making a GPU pass for another, and how safe that is.

use std::fmt;

use crate::data::overrides::OVERRIDES;
use crate::{Capability, GfxVersion, Processor};

/// How an override is expected to go, from best to worst. AMD supports none of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Safety {
    /// The GPU has every instruction of the other.
    IsaSafe,
    /// Users report that it works.
    ReportedWorking,
    /// Nothing known speaks against it.
    LikelySafe,
    /// The same instruction family, with differences whose effect is not known.
    Unverified,
    /// The other's code can use something that the GPU lacks.
    Unsafe,
    /// Crashes, hangs or wrong results are reported.
    Misbehaves,
}

impl Safety {
    /// Whether it may be offered as a stopgap.
    pub fn is_worth_trying(self) -> bool {
        self <= Self::Unverified
    }
}

impl fmt::Display for Safety {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::IsaSafe => "isa-safe",
            Self::ReportedWorking => "reported-working",
            Self::LikelySafe => "likely-safe",
            Self::Unverified => "unverified",
            Self::Unsafe => "unsafe",
            Self::Misbehaves => "misbehaves",
        })
    }
}

/// A row of the table. Its `posing_as` holds the starts of processor names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Row {
    pub(crate) real: &'static [Processor],
    pub(crate) posing_as: &'static [&'static str],
    pub(crate) safety: Safety,
    pub(crate) derived: bool,
    pub(crate) reason: &'static str,
    pub(crate) source: &'static str,
}

/// One GPU passing for another.
///
/// ```
/// use gfx_arch::{Override, Processor, Safety};
///
/// let rx6600 = Processor::from_static("gfx1032");
/// let best = Override::best(rx6600, ["gfx90a", "gfx1030"].map(Processor::from_static)).unwrap();
/// assert_eq!(best.value().to_string(), "10.3.0");
/// assert_eq!(best.safety(), Safety::IsaSafe);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Override {
    real: Processor,
    posing_as: Processor,
    value: GfxVersion,
    row: &'static Row,
}

impl Override {
    /// The environment variable. With `_<n>` after it, it applies to KFD node `n` alone and wins.
    pub const VARIABLE: &str = "HSA_OVERRIDE_GFX_VERSION";

    /// Whether no GPU has the target `posing_as`, so that the runtime drops a `real` that passes for it.
    /// An override leads to a better-known GPU, and so not from a known one to a relative beyond the tables.
    #[doc(hidden)]
    pub fn names_no_gpu(real: Processor, posing_as: Processor) -> bool {
        let is_relative = |it: Processor| it.major() == posing_as.major();
        !posing_as.is_known()
            && (!posing_as.is_newer_than_known()
                || real.is_known() && Processor::known().any(is_relative))
    }

    /// How it goes when `real` passes for `posing_as`. A pair with no row is judged by comparing
    /// the two processors' facts, and is marked as derived.
    ///
    /// `None` if both have one version, or either has none (a generic target, SPIR-V), or no value
    /// of the variable selects `posing_as`.
    pub fn between(real: Processor, posing_as: Processor) -> Option<Self> {
        let value = posing_as.version()?;
        if real.version()? == value || value.processor() != Some(posing_as) {
            return None;
        }
        let among = |starts: &[&str]| starts.iter().any(|it| posing_as.as_str().starts_with(it));
        let listed = OVERRIDES
            .iter()
            .find(|row| row.real.contains(&real) && among(row.posing_as));
        let row = listed.unwrap_or_else(|| derive(real, posing_as));
        Some(Self {
            real,
            posing_as,
            value,
            row,
        })
    }

    /// The safest override worth trying that makes `real` pass for one of `available`.
    pub fn best(real: Processor, available: impl IntoIterator<Item = Processor>) -> Option<Self> {
        available
            .into_iter()
            .filter_map(|other| Self::between(real, other))
            .filter(|it| it.safety().is_worth_trying())
            .min_by_key(|it| (it.safety(), !it.is_listed(), it.posing_as))
    }

    /// The table's pairs for a GPU, the safest first.
    pub fn listed_for(real: Processor) -> Vec<Self> {
        let pairs = Processor::known().filter_map(|other| Self::between(real, other));
        let mut listed: Vec<_> = pairs.filter(Self::is_listed).collect();
        listed.sort_by_key(Self::safety);
        listed
    }

    /// The GPU's own processor.
    pub const fn real(&self) -> Processor {
        self.real
    }

    /// The processor that the runtime then reports.
    pub const fn posing_as(&self) -> Processor {
        self.posing_as
    }

    /// The value to give the variable.
    pub const fn value(&self) -> GfxVersion {
        self.value
    }

    /// How it is expected to go.
    pub const fn safety(&self) -> Safety {
        self.row.safety
    }

    /// Whether the judgement is inferred from the instruction sets rather than reported.
    pub const fn is_derived(&self) -> bool {
        self.row.derived
    }

    /// Whether the table has a row for this pair.
    pub const fn is_listed(&self) -> bool {
        !self.row.real.is_empty()
    }

    /// Why, in a phrase.
    pub const fn reason(&self) -> &'static str {
        self.row.reason
    }

    /// Where the judgement comes from.
    pub const fn source(&self) -> &'static str {
        self.row.source
    }
}

fn derive(real: Processor, posing_as: Processor) -> &'static Row {
    const fn row(safety: Safety, reason: &'static str) -> Row {
        let source = "derived from the two targets' facts";
        Row {
            real: &[],
            posing_as: &[],
            safety,
            derived: true,
            reason,
            source,
        }
    }
    if real.major() != posing_as.major() {
        return &const { row(Safety::Unsafe, "a different instruction set") };
    }
    let (Some(has), Some(wants)) = (real.facts(), posing_as.facts()) else {
        return &const {
            row(
                Safety::Unsafe,
                "not both are known, so their instructions may differ",
            )
        };
    };
    let lacks = |it| it != Capability::Sramecc && !has.has(it);
    if has.generic().is_none() || has.generic() != wants.generic() {
        &const { row(Safety::Unsafe, "a different instruction family") }
    } else if wants.capabilities().any(lacks) {
        &const {
            row(
                Safety::Unsafe,
                "the GPU lacks some of the other's instructions",
            )
        }
    } else if has.vgpr_file_bytes() < wants.vgpr_file_bytes() {
        &const { row(Safety::Unsafe, "the GPU has a smaller register file") }
    } else {
        &const { row(Safety::Unverified, "same instruction family") }
    }
}
