//! Narrowing a list, with a reason for every target that goes.

use std::fmt;

use crate::{Capability, Feature, Setting, TargetId, TargetList};

/// What a [`Filter`] says of one target. A reason is a clause such as "it lacks fp8".
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision {
    /// It passes.
    Keep,
    /// It is not known to pass or to fail, so it is kept with a warning.
    Doubt(String),
    /// It fails.
    Drop(String),
}

impl Decision {
    /// Two decisions together: the worse one, with the reasons of both where they are as bad.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        let join = |a: String, b: String| {
            if a.contains(&b) {
                a
            } else {
                format!("{a}; {b}")
            }
        };
        match (self, other) {
            (Self::Drop(a), Self::Drop(b)) => Self::Drop(join(a, b)),
            (Self::Doubt(a), Self::Doubt(b)) => Self::Doubt(join(a, b)),
            (worse @ Self::Drop(_), _) | (worse, Self::Keep) | (_, worse) => worse,
        }
    }
}

/// A test that the targets of a list must pass: an [`Allow`] list, a [`Capability`], or a closure.
pub trait Filter {
    /// Judges one target.
    fn judge(&self, target: TargetId) -> Decision;
}

impl<F: Fn(TargetId) -> Decision> Filter for F {
    fn judge(&self, target: TargetId) -> Decision {
        self(target)
    }
}

impl Filter for Capability {
    fn judge(&self, target: TargetId) -> Decision {
        let meaning = self.meaning();
        match target.processor().supports(*self) {
            Some(true) => Decision::Keep,
            Some(false) => Decision::Drop(format!("it lacks {meaning}")),
            None => Decision::Doubt(format!("it is not known whether it has {meaning}")),
        }
    }
}

/// An allowlist. Names match whole, and an entry allows any setting of a feature that it does not
/// state: `gfx90a` allows `gfx90a:xnack-`, while `gfx1250` does not allow `gfx1250-strict`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allow(TargetList);

impl Allow {
    /// Allows these targets and no others.
    pub fn new(targets: TargetList) -> Self {
        Self(targets)
    }
}

impl Filter for Allow {
    fn judge(&self, target: TargetId) -> Decision {
        let entries = || {
            self.0
                .iter()
                .filter(|it| it.processor() == target.processor())
        };
        let allows = |entry: TargetId| {
            let agrees = |&it| [Setting::Any, target.setting(it)].contains(&entry.setting(it));
            Feature::ALL.iter().all(agrees)
        };
        if entries().any(allows) {
            Decision::Keep
        } else if entries().next().is_some() {
            let narrower: TargetList = entries().collect();
            Decision::Drop(format!("the allowlist has only {narrower}"))
        } else {
            Decision::Drop("it is not in the allowlist".to_owned())
        }
    }
}

/// Why a target was dropped, or is in doubt. It prints as `target: reason`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    target: TargetId,
    reason: String,
}

impl Remark {
    /// The target.
    pub fn target(&self) -> TargetId {
        self.target
    }

    /// The reason; if several filters gave one, all of them.
    pub fn reason(&self) -> &str {
        &self.reason
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.target, self.reason)
    }
}

/// The result of [`TargetList::filter`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filtered {
    kept: TargetList,
    dropped: Vec<Remark>,
    doubts: Vec<Remark>,
}

impl Filtered {
    /// The targets that are left, in their order.
    pub fn kept(&self) -> &TargetList {
        &self.kept
    }

    /// The targets that went, one remark each.
    pub fn dropped(&self) -> &[Remark] {
        &self.dropped
    }

    /// Warnings about targets that were kept.
    pub fn doubts(&self) -> &[Remark] {
        &self.doubts
    }
}

impl TargetList {
    /// Keeps the targets that no filter drops. With or without filters, a target that is newer than
    /// the table and a pair that clang refuses are among the doubts.
    pub fn filter(&self, filters: &[&dyn Filter]) -> Filtered {
        let mut result = Filtered::default();
        for target in self {
            let decisions = filters.iter().map(|filter| filter.judge(target));
            match decisions.fold(is_known(target), Decision::and) {
                Decision::Keep => result.kept.0.push(target),
                Decision::Doubt(reason) => {
                    result.kept.0.push(target);
                    result.doubts.push(Remark { target, reason });
                }
                Decision::Drop(reason) => result.dropped.push(Remark { target, reason }),
            }
        }
        for (other, target) in result.kept.conflicts() {
            let reason =
                format!("clang refuses it beside {other}: state the same features on both");
            result.doubts.push(Remark { target, reason });
        }
        result
    }
}

fn is_known(target: TargetId) -> Decision {
    match target.processor().nearest_known() {
        _ if target.processor().is_known() => Decision::Keep,
        Some(near) => Decision::Doubt(format!("it is newer than known, or a typo for {near}")),
        None => Decision::Doubt("it is newer than known".to_owned()),
    }
}
