//! What a launch did.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::code::Code;
use crate::loops::{self, Loop};
use crate::world::Tally;
use crate::{Class, Traffic};

/// An instruction that was executed, with its totals over all waves.
#[derive(Clone)]
pub struct Line {
    code: Arc<Code>,
    pub(crate) index: usize,
    pub(crate) tally: Tally,
    class: Class,
    flops: u64,
}

impl Line {
    /// Its address in the code object.
    pub fn address(&self) -> u64 {
        self.code.address(self.index)
    }

    /// Its disassembly.
    pub fn text(&self) -> &str {
        self.code.text(self.index)
    }

    /// Its kind.
    pub fn class(&self) -> Class {
        self.class
    }

    /// How many times a wave issued it.
    pub fn count(&self) -> u64 {
        self.tally.count
    }

    /// Two for every multiply-add that it did on the matrix cores.
    pub fn matrix_flops(&self) -> u64 {
        self.flops * self.count()
    }

    /// The cycles that it lost to bank conflicts.
    pub fn lds_conflicts(&self) -> u64 {
        self.tally.lds_conflicts
    }
}

impl fmt::Debug for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:#x} {:>8} {}",
            self.address(),
            self.count(),
            self.text()
        )
    }
}

/// The counts of one launch. Kernel arguments and the module's own data are not traffic.
#[derive(Debug, Clone, Default)]
pub struct Counters {
    lines: Vec<Line>,
    pub(crate) buffers: BTreeMap<u64, Traffic>,
    by_width: [u64; 17],
}

impl Counters {
    pub(crate) fn new(code: &Arc<Code>, tallies: &[Tally], by_width: [u64; 17]) -> Self {
        let executed = tallies
            .iter()
            .enumerate()
            .filter(|(_, tally)| tally.count > 0);
        let lines = executed.filter_map(|(index, &tally)| {
            let instruction = code.instruction(index)?;
            let class = if tally.scratch {
                Class::Scratch
            } else {
                instruction.class
            };
            Some(Line {
                code: code.clone(),
                index,
                tally,
                class,
                flops: instruction.flops,
            })
        });
        Self {
            lines: lines.collect(),
            buffers: BTreeMap::new(),
            by_width,
        }
    }

    /// Instructions issued, by all waves.
    pub fn instructions(&self) -> u64 {
        self.lines.iter().map(Line::count).sum()
    }

    /// Instructions of one kind.
    pub fn class(&self, class: Class) -> u64 {
        self.lines
            .iter()
            .filter(|line| line.class == class)
            .map(Line::count)
            .sum()
    }

    /// Two for every multiply-add done on the matrix cores.
    pub fn matrix_flops(&self) -> u64 {
        self.lines.iter().map(Line::matrix_flops).sum()
    }

    /// Bytes read from all buffers.
    pub fn bytes_read(&self) -> u64 {
        self.buffers.values().map(Traffic::read).sum()
    }

    /// Bytes written to all buffers.
    pub fn bytes_written(&self) -> u64 {
        self.buffers.values().map(Traffic::written).sum()
    }

    /// The bytes moved in the buffer that starts at an address.
    pub fn buffer(&self, address: u64) -> Traffic {
        self.buffers.get(&address).copied().unwrap_or_default()
    }

    /// The start of each buffer that was touched, and the bytes moved in it.
    pub fn buffers(&self) -> impl Iterator<Item = (u64, Traffic)> {
        let all = self
            .buffers
            .iter()
            .map(|(&address, &traffic)| (address, traffic));
        all.filter(|(_, traffic)| *traffic != Traffic::default())
    }

    /// Bytes moved by vector loads and stores of `width` bytes a lane.
    pub fn bytes_by_width(&self, width: usize) -> u64 {
        self.by_width.get(width).copied().unwrap_or_default()
    }

    /// Cycles that LDS reads and writes took, with their conflicts.
    pub fn lds_cycles(&self) -> u64 {
        self.lines.iter().map(|line| line.tally.lds_cycles).sum()
    }

    /// Cycles lost to bank conflicts.
    pub fn lds_conflicts(&self) -> u64 {
        self.lines.iter().map(Line::lds_conflicts).sum()
    }

    /// Every instruction that was executed, by address.
    pub fn profile(&self) -> &[Line] {
        &self.lines
    }

    /// The loop with the most matrix FLOPs, or without any, the most instructions.
    ///
    /// A loop inside it is taken instead if that does over three quarters of the work.
    /// A loop counts only if some wave went round it more than once.
    pub fn main_loop(&self) -> Option<Loop> {
        loops::main_loop(&self.lines)
    }
}
