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
        let key = pack(pack(1, name)?, suffix)?;
        INDEX
            .iter()
            .find(|(it, _)| *it == key)
            .map(|(_, name)| Self(name))
    }

    /// Every family.
    pub fn all() -> impl Iterator<Item = Self> {
        let used = INDEX.iter().take_while(|(key, _)| *key != 0);
        used.map(|(_, name)| Self(name))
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

/// Appends `text`, in lower case, to the bytes of `key`, so that names compare as numbers.
const fn pack(mut key: u128, text: &str) -> Option<u128> {
    let mut rest = text.as_bytes();
    while let [byte, tail @ ..] = rest {
        if key.leading_zeros() < 8 {
            return None;
        }
        (key, rest) = (key << 8 | byte.to_ascii_lowercase() as u128, tail);
    }
    Some(key)
}

/// Each family's name beside its key, built by the compiler. The unused end has the key 0.
static INDEX: [(u128, &str); 48] = {
    let mut index = [(0, ""); 48];
    let mut rows = MEMBERS;
    while let [(_, _, names), more_rows @ ..] = rows {
        let mut names = *names;
        while let [name, more_names @ ..] = names {
            let key = pack(1, name).expect("a family name of at most 15 bytes");
            let mut slot = 0;
            while index[slot].0 != 0 && index[slot].0 != key {
                slot += 1;
                assert!(slot < index.len(), "make INDEX longer");
            }
            (index[slot], names) = ((key, *name), more_names);
        }
        rows = more_rows;
    }
    index
};
