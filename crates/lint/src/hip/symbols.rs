//! The names that the rules follow through a file and into the files that include it.

use std::collections::HashMap;

use crate::names;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// `warpSize`, or something computed from it.
    WarpSize,
    /// A wave size that the compiler's target macros choose, or something computed from one.
    PerTarget,
    /// A function that returns one.
    PerTargetFunction,
    /// A 32-bit mask.
    NarrowMask,
    /// A variable of the type `hipPointerAttribute_t`.
    PointerAttributes,
    /// The project's own definition of a name that HIP has, or had.
    Shim,
    /// Something else, which hides any earlier meaning.
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Symbol {
    pub meaning: Meaning,
    /// The index of the header that defines it; `None` in the file being read.
    pub file: Option<usize>,
    /// The byte offset of its definition; `None` for `warpSize` itself.
    pub at: Option<usize>,
}

impl Meaning {
    pub(super) fn is_wave_size(self) -> bool {
        matches!(
            self,
            Self::WarpSize | Self::PerTarget | Self::PerTargetFunction
        )
    }
}

/// Whether a name reads like the number of lanes in a wave.
pub(crate) fn names_wave_size(name: &str) -> bool {
    let has = |parts: &[&str]| names::contains_any(name, parts);
    (has(&["warp", "wave", "wf_"]) && has(&["size", "width", "threads_per"]))
        || has(&["lanes"])
        || ["warp", "wave", "wavefront"]
            .iter()
            .any(|word| name.eq_ignore_ascii_case(word))
}

/// Names by scope. Macros and imports belong to depth 0.
#[derive(Default)]
pub(super) struct Table<'a> {
    names: HashMap<&'a str, Vec<(usize, Symbol)>>,
    /// Names declared below depth 0, in order.
    scoped: Vec<(usize, &'a str)>,
    /// One bit for each length and first letter in use, so that most words need no hashing.
    seen: [u64; 32],
}

fn slot(name: &str) -> (usize, u64) {
    (
        name.len() % 32,
        1 << (name.bytes().next().unwrap_or(0) % 64),
    )
}

impl<'a> Table<'a> {
    pub(super) fn get(&self, name: &str) -> Option<Symbol> {
        let (row, bit) = slot(name);
        if self.seen[row] & bit == 0 {
            return None;
        }
        self.names.get(name)?.last().map(|&(_, symbol)| symbol)
    }

    pub(super) fn meaning(&self, name: &str) -> Option<Meaning> {
        self.get(name).map(|symbol| symbol.meaning)
    }

    pub(super) fn declare(&mut self, name: &'a str, depth: usize, symbol: Symbol) {
        let (row, bit) = slot(name);
        self.seen[row] |= bit;
        let stack = self.names.entry(name).or_default();
        match stack.last_mut() {
            Some((top, old)) if *top >= depth => *old = symbol,
            _ => {
                stack.push((depth, symbol));
                if depth > 0 {
                    self.scoped.push((depth, name));
                }
            }
        }
    }

    pub(super) fn forget(&mut self, name: &str) {
        self.names.remove(name);
    }

    /// Drops what was declared deeper than `depth`.
    pub(super) fn leave(&mut self, depth: usize) {
        while let Some((_, name)) = self.scoped.pop_if(|(declared, _)| *declared > depth) {
            self.names.get_mut(name).and_then(Vec::pop);
        }
    }

    /// What the file itself leaves defined for those that include it.
    pub(super) fn exports(&self) -> Vec<(String, Symbol)> {
        let outermost = self
            .names
            .iter()
            .filter_map(|(name, stack)| Some((name, *stack.first()?)));
        let mut exports: Vec<_> = outermost
            .filter(|(_, (depth, symbol))| {
                *depth == 0 && symbol.file.is_none() && symbol.at.is_some()
            })
            .filter(|(name, (_, symbol))| symbol.meaning != Meaning::Plain || names_wave_size(name))
            .map(|(name, (_, symbol))| ((*name).to_owned(), symbol))
            .collect();
        exports.sort_by(|a, b| a.0.cmp(&b.0));
        exports
    }
}
