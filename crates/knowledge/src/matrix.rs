//! The support matrix: everything known about one GPU in one release.

use rocm_version::{ReleaseLine, RocmVersion};

use crate::fact::Fact;
use crate::platform::Os;
use crate::rows::{Component, KnownIssue, Support};

/// One target in one release.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    support: Support,
    components: [(Component, Fact); Component::ALL.len()],
    issues: Vec<&'static KnownIssue>,
    assumed_from: Option<ReleaseLine>,
}

impl Cell {
    /// Looks up `processor` in `rocm`. A release newer than the tables gets the newest known one's answers.
    pub fn new(processor: &str, rocm: RocmVersion, os: Os) -> Self {
        let assumed_from = rocm.is_newer_than_known().then(ReleaseLine::newest);
        let known = assumed_from.map_or(rocm, ReleaseLine::version);
        let mut issues: Vec<_> = KnownIssue::of(processor, known, os).collect();
        if assumed_from.is_some() {
            // Some issues are already reported against the newer release's nightlies.
            issues.extend(
                KnownIssue::of(processor, rocm, os).filter(|issue| !issue.affects_release(known)),
            );
        }
        Self {
            support: Support::of(processor, known, os),
            components: std::array::from_fn(|index| Component::ALL[index])
                .map(|component| (component, component.covers(processor, known, os))),
            issues,
            assumed_from,
        }
    }

    /// AMD's support tier.
    pub const fn support(&self) -> Support {
        self.support
    }

    /// Whether each kernel library covers the target.
    pub const fn components(&self) -> &[(Component, Fact)] {
        &self.components
    }

    /// The known issues, also those that affect every target.
    pub fn issues(&self) -> &[&'static KnownIssue] {
        &self.issues
    }

    /// The release whose answers these are, if the one asked for is newer than the tables.
    pub const fn assumed_from(&self) -> Option<ReleaseLine> {
        self.assumed_from
    }
}

/// Every processor that has a tier in some release for `os`, by generation and number.
pub fn processors(os: Os) -> Vec<&'static str> {
    let mut names: Vec<_> = os
        .tiers()
        .iter()
        .flat_map(|row| row.processors.split(' '))
        .collect();
    names.sort_unstable_by_key(|name| (name.len(), *name));
    names.dedup();
    names
}
