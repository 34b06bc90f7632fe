//! A module's disassembly. Each instruction is decoded once, when it is first reached.

use std::ops::Range;
use std::sync::OnceLock;

use crate::instructions::{self, Instruction, Site};
use crate::isa::Isa;

pub(crate) struct Code {
    pub(crate) isa: Isa,
    pub(crate) lanes: usize,
    listing: String,
    entries: Vec<Entry>,
}

struct Entry {
    address: u64,
    text: Range<usize>,
    decoded: OnceLock<Option<Instruction>>,
}

impl Code {
    /// Indexes `llvm-objdump`'s lines of the form `\tTEXT // ADDRESS: ENCODING`.
    pub(crate) fn new(listing: String, isa: Isa, lanes: usize) -> Self {
        let mut entries = Vec::new();
        let mut start = 0;
        for line in listing.split_inclusive('\n') {
            if let Some((text, comment)) = line.strip_prefix('\t').and_then(|l| l.split_once("// "))
                && let Some((address, _)) = comment.split_once(':')
                && let Ok(address) = u64::from_str_radix(address, 16)
            {
                let text = start + 1..start + 1 + text.trim_end().len();
                entries.push(Entry {
                    address,
                    text,
                    decoded: OnceLock::new(),
                });
            }
            start += line.len();
        }
        entries.sort_by_key(|entry| entry.address);
        Self {
            isa,
            lanes,
            listing,
            entries,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn index_of(&self, address: u64) -> Option<usize> {
        self.entries
            .binary_search_by_key(&address, |entry| entry.address)
            .ok()
    }

    pub(crate) fn address(&self, index: usize) -> u64 {
        self.entries[index].address
    }

    pub(crate) fn text(&self, index: usize) -> &str {
        &self.listing[self.entries[index].text.clone()]
    }

    /// The instruction at an index, unless it is unknown.
    #[inline]
    pub(crate) fn instruction(&self, index: usize) -> Option<&Instruction> {
        let decoded = &self.entries[index].decoded;
        decoded
            .get_or_init(|| {
                let site = Site {
                    isa: self.isa,
                    lanes: self.lanes,
                    address: self.address(index),
                    is_strict: true,
                    high_halves: [false; 4],
                };
                instructions::decode(self.text(index), &site)
            })
            .as_ref()
    }

    pub(crate) fn unknown(&self) -> impl Iterator<Item = String> {
        let unknown = (0..self.len()).filter(|&index| self.instruction(index).is_none());
        unknown.map(|index| self.text(index).to_owned())
    }
}
