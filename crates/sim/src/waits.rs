//! Wait counts: which registers still wait for a memory instruction.
//!
//! A load takes effect at once, but its registers stay busy until a wait proves that the
//! hardware would have delivered them. Registers are tracked in halves, as 16-bit loads fill one.

use std::collections::VecDeque;
use std::ops::Range;

use crate::syntax::{Operand, Place};
use crate::wave::{ROWS, SCALARS};

/// A queue of memory instructions that one counter watches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Counter {
    /// Vector loads, and on gfx9 stores too.
    Vector,
    Lds,
    /// Scalar loads, which return in any order.
    Scalar,
}

impl Counter {
    const ALL: [Self; 3] = [Self::Vector, Self::Lds, Self::Scalar];

    /// Its field in a `busy` word.
    pub(crate) fn mask(self) -> u32 {
        0x3ff * self.one()
    }

    fn one(self) -> u32 {
        1 << (10 * self as u32)
    }
}

/// Halves of registers.
pub(crate) type Halves = Range<u16>;

pub(crate) fn halves(operand: &Operand) -> Halves {
    let first = match operand.place {
        Place::Vector(row) => 2 * row as u16,
        Place::Scalar(first) => 2 * (ROWS + first) as u16,
        _ => return 0..0,
    };
    match operand.high {
        Some(high) => first + u16::from(high)..first + u16::from(high) + 1,
        None => first..first + 2 * operand.count as u16,
    }
}

/// Bytes on their way from global memory straight to LDS.
pub(crate) struct Transfer {
    pub(crate) address: u32,
    pub(crate) size: usize,
    pub(crate) value: u128,
}

pub(crate) struct Waits {
    /// For each half register, how many loads of each counter are to write it. Empty before the
    /// first load.
    busy: Vec<u32>,
    queues: [VecDeque<(Halves, Vec<Transfer>)>; 3],
    /// Transfers that have been waited for, and are due in LDS.
    pub(crate) arrived: Vec<Transfer>,
}

impl Waits {
    /// More than any hardware counter holds: by then the oldest instruction has finished.
    const DEPTH: usize = 128;

    pub(crate) fn new() -> Self {
        Self {
            busy: Vec::new(),
            queues: Default::default(),
            arrived: Vec::new(),
        }
    }

    pub(crate) fn clear(&mut self) {
        Counter::ALL
            .into_iter()
            .for_each(|counter| self.wait(counter, 0));
        self.arrived.clear();
    }

    pub(crate) fn issue(&mut self, counter: Counter, result: Halves) {
        self.busy.resize(2 * (ROWS + SCALARS), 0);
        for half in result.clone() {
            self.busy[usize::from(half)] += counter.one();
        }
        self.queues[counter as usize].push_back((result, Vec::new()));
        self.wait(counter, Self::DEPTH);
    }

    pub(crate) fn issue_transfers(&mut self, transfers: Vec<Transfer>) {
        self.queues[Counter::Vector as usize].push_back((0..0, transfers));
    }

    /// Waits until at most `left` instructions of a counter are outstanding.
    pub(crate) fn wait(&mut self, counter: Counter, left: usize) {
        if counter == Counter::Scalar && left > 0 {
            return;
        }
        let queue = &mut self.queues[counter as usize];
        while queue.len() > left
            && let Some((result, transfers)) = queue.pop_front()
        {
            for half in result {
                self.busy[usize::from(half)] -= counter.one();
            }
            self.arrived.extend(transfers);
        }
    }

    /// The counter among those in `mask` that some of these registers wait for.
    #[inline]
    pub(crate) fn blocker(&self, halves: &Halves, mask: u32) -> Option<Counter> {
        let busy = self.busy.get(halves.start.into()..halves.end.into())?;
        match busy.iter().fold(0, |all, one| all | one) & mask {
            0 => None,
            busy => Counter::ALL
                .into_iter()
                .find(|counter| busy & counter.mask() != 0),
        }
    }
}
