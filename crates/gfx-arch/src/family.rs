//! TheRock's names for groups of targets.

use std::fmt;

use crate::Processor;
use crate::data::families::{MEMBERS, Row};

/// A group of targets as TheRock, ROCm's build system, names it in package indexes and tarballs.
///
/// ```
/// let family = gfx_arch::Family::new("gfx120x-all").unwrap();
/// assert_eq!(family.name(), "gfx120X-all");
/// assert_eq!(family.members().map(|it| it.to_string()).collect::<Vec<_>>(), ["gfx1200", "gfx1201"]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Family(&'static str);

impl Family {
    /// The family of that name, in any letter case. `gfx110X` is short for `gfx110X-all`.
    pub fn new(name: &str) -> Option<Self> {
        let suffix = if name.ends_with(['x', 'X']) {
            "-all"
        } else {
            ""
        };
        let is_it = |known: &str| {
            known.len() == name.len() + suffix.len()
                && known
                    .strip_suffix(suffix)
                    .is_some_and(|it| it.eq_ignore_ascii_case(name))
        };
        MEMBERS
            .iter()
            .find_map(|(_, _, names)| names.iter().copied().find(|it| is_it(it)))
            .map(Self)
    }

    /// Every family.
    pub fn all() -> Vec<Self> {
        let mut names: Vec<_> = MEMBERS.iter().flat_map(|(_, _, names)| *names).collect();
        names.sort();
        names.dedup();
        names.into_iter().copied().map(Self).collect()
    }

    /// The families that hold a processor, the narrow ones before `dgpu-all` and its like.
    pub fn containing(processor: Processor) -> impl Iterator<Item = Self> {
        let rows = MEMBERS
            .iter()
            .filter(move |(member, ..)| *member == processor);
        rows.flat_map(|(_, _, names)| *names).copied().map(Self)
    }

    /// The name as TheRock spells it.
    pub const fn name(self) -> &'static str {
        self.0
    }

    /// Its targets in the newest known release.
    pub fn members(self) -> impl Iterator<Item = Processor> {
        self.rows().map(|(member, ..)| *member)
    }

    /// Its targets in ROCm `major.minor`; none before TheRock's first release, 7.9.
    pub fn members_in(self, major: u32, minor: u32) -> impl Iterator<Item = Processor> {
        let built = self
            .rows()
            .filter(move |(_, since, _)| *since <= (major, minor));
        built.map(|(member, ..)| *member)
    }

    fn rows(self) -> impl Iterator<Item = &'static Row> {
        MEMBERS
            .iter()
            .filter(move |(_, _, names)| names.contains(&self.0))
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}
