//! Target lists: what a build is compiled for.

mod filter;
mod parse;

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

pub use filter::{Allow, Decision, Filter, Filtered, Remark};
pub use parse::ListParser;

use crate::{Feature, ParseError, Setting, TargetId};

/// Targets in the order given, each once. It prints with `;` between them.
///
/// It parses from what people write: see [`ListParser`], which also takes the devices for `native`.
///
/// ```
/// use gfx_arch::{Capability, TargetList};
///
/// let list: TargetList = "GFX942, gfx120X-all; 'gfx906' gfx942".parse()?;
/// assert_eq!(list.to_string(), "gfx942;gfx1200;gfx1201;gfx906");
///
/// let filtered = list.filter(&[&Capability::Matrix]);
/// assert_eq!(filtered.kept().to_string(), "gfx942;gfx1200;gfx1201");
/// assert_eq!(filtered.dropped()[0].to_string(), "gfx906: it lacks matrix cores (MFMA or WMMA)");
/// # Ok::<(), gfx_arch::ParseError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TargetList(Vec<TargetId>);

impl TargetList {
    /// The targets.
    pub fn as_slice(&self) -> &[TargetId] {
        &self.0
    }

    /// The targets, in order.
    pub fn iter(&self) -> std::iter::Copied<std::slice::Iter<'_, TargetId>> {
        self.0.iter().copied()
    }

    /// How many targets it holds.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it holds exactly this target, features included.
    pub fn contains(&self, target: TargetId) -> bool {
        self.0.contains(&target)
    }

    /// Whether a build for this list has code that runs on `device`, whose unstated features take
    /// the hardware's defaults. A device's `gcnArchName` parses as a [`TargetId`].
    pub fn covers(&self, device: TargetId) -> bool {
        let device = device.with_defaults();
        self.iter().any(|code| code.runs_on(device))
    }

    /// Pairs that clang refuses in one build: a processor both with and without a feature stated,
    /// such as `gfx90a` and `gfx90a:xnack+`.
    pub fn conflicts(&self) -> impl Iterator<Item = (TargetId, TargetId)> {
        let states = |target: TargetId, feature| target.setting(feature) != Setting::Any;
        let pairs = self.iter().enumerate();
        let pairs = pairs.flat_map(|(i, a)| self.iter().skip(i + 1).map(move |b| (a, b)));
        pairs.filter(move |&(a, b)| {
            a.processor() == b.processor() && {
                // clang sorts the ids as text, and lets no later one bring in a feature.
                let (first, later) = if a.to_string() < b.to_string() {
                    (a, b)
                } else {
                    (b, a)
                };
                Feature::ALL
                    .iter()
                    .any(|&it| states(later, it) && !states(first, it))
            }
        })
    }
}

impl FromStr for TargetList {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        ListParser::new().parse(text)
    }
}

impl<T: Into<TargetId>> FromIterator<T> for TargetList {
    fn from_iter<I: IntoIterator<Item = T>>(targets: I) -> Self {
        let mut seen = HashSet::new();
        Self(
            targets
                .into_iter()
                .map(T::into)
                .filter(|it| seen.insert(*it))
                .collect(),
        )
    }
}

impl<'a> IntoIterator for &'a TargetList {
    type Item = TargetId;
    type IntoIter = std::iter::Copied<std::slice::Iter<'a, TargetId>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Display for TargetList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (i, target) in self.iter().enumerate() {
            write!(f, "{}{target}", if i == 0 { "" } else { ";" })?;
        }
        Ok(())
    }
}
