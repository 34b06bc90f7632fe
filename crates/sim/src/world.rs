//! Everything outside its wave that an instruction can touch, in the simulator's two modes.

use std::sync::atomic::AtomicU64;

use crate::Fault;
use crate::cells::Clock;
use crate::error::{Checked, Violation};
use crate::host::Allocations;
use crate::memory::{Lds, Memory};

/// The running totals of one instruction.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tally {
    pub(crate) count: u64,
    /// How often it jumped, and the index that it last jumped to.
    pub(crate) jumps: u64,
    pub(crate) target: usize,
    pub(crate) lds_cycles: u64,
    pub(crate) lds_conflicts: u64,
    /// Whether a buffer or flat instruction turned out to address scratch.
    pub(crate) scratch: bool,
}

/// An address space of the simulator's own, where races are found and everything is counted.
pub(crate) struct Strict<'a> {
    pub(crate) memory: &'a mut Memory,
    pub(crate) lds: Lds,
    pub(crate) clock: Clock,
    pub(crate) tallies: Vec<Tally>,
    /// The index of the running instruction.
    pub(crate) current: usize,
    /// Global bytes moved, by the bytes a lane of the access.
    pub(crate) by_width: [u64; 17],
}

impl Strict<'_> {
    pub(crate) fn tally(&mut self) -> &mut Tally {
        &mut self.tallies[self.current]
    }
}

/// The process's own address space, shared with other threads.
pub(crate) struct Live<'a> {
    pub(crate) memory: Allocations<'a>,
    /// The running workgroup's LDS.
    pub(crate) lds: Vec<u8>,
    /// How many waves of this dispatch have arrived at the grid's barrier, in all its rounds.
    pub(crate) arrivals: &'a AtomicU64,
    /// How often the running wave has slept or looked for another's write, since it last changed
    /// memory itself. This tells a wave that waits from one that works.
    pub(crate) polls: u32,
}

impl Live<'_> {
    /// As on hardware, a read past the end of LDS gives zero. Compilers and libraries rely on it.
    #[inline]
    fn load_lds(&self, address: u32, size: usize) -> u128 {
        let mut value = [0; 16];
        let bytes = self.lds.get(address as usize..).unwrap_or_default();
        let size = size.min(bytes.len());
        value[..size].copy_from_slice(&bytes[..size]);
        u128::from_le_bytes(value)
    }

    #[inline]
    fn store_lds(&mut self, address: u32, size: usize, value: u128) -> Checked<()> {
        match self.lds.get_mut(address as usize..address as usize + size) {
            Some(bytes) => bytes.copy_from_slice(&value.to_le_bytes()[..size]),
            None => return Err(self.past_lds(address, size)),
        }
        Ok(())
    }

    #[cold]
    fn past_lds(&self, address: u32, size: usize) -> Box<Violation> {
        let (address, limit) = (address as i32, self.lds.len());
        Fault::OutOfBounds.because(format!(
            "out of bounds: a write of {size} bytes at offset {address} of {limit} bytes of LDS"
        ))
    }
}

pub(crate) enum World<'a> {
    Strict(Strict<'a>),
    Live(Live<'a>),
}

impl<'a> World<'a> {
    #[inline]
    pub(crate) fn strict(&mut self) -> Option<&mut Strict<'a>> {
        match self {
            Self::Strict(strict) => Some(strict),
            Self::Live(_) => None,
        }
    }

    #[inline]
    pub(crate) fn live(&mut self) -> Option<&mut Live<'a>> {
        match self {
            Self::Strict(_) => None,
            Self::Live(live) => Some(live),
        }
    }

    /// Notes that the wave may be waiting for someone else.
    #[inline]
    pub(crate) fn poll(&mut self) {
        if let Self::Live(live) = self {
            live.polls += 1;
        }
    }

    /// Reads `size` bytes of a vector load that is `width` bytes wide.
    #[inline]
    pub(crate) fn load(&mut self, address: u64, size: usize, width: usize) -> Checked<u128> {
        match self {
            Self::Strict(strict) => {
                strict.by_width[width] += size as u64;
                strict.memory.load(strict.clock, address, size)
            }
            Self::Live(live) => live.memory.load(address, size),
        }
    }

    /// Fills `words` for a scalar load, with `size` bytes each.
    #[inline]
    pub(crate) fn load_scalars(
        &mut self,
        address: u64,
        size: usize,
        words: &mut [u32],
    ) -> Checked<()> {
        let aligned = address & !(size as u64 - 1);
        if let Self::Live(live) = self
            && size == 4
            && let Some((window, start)) = live.memory.window(aligned)
            && aligned - start + 4 * words.len() as u64 <= window.len() as u64
        {
            for (word, offset) in words.iter_mut().zip((aligned - start..).step_by(4)) {
                *word = window.read(offset, 4) as u32;
            }
            return Ok(());
        }
        for (index, word) in words.iter_mut().enumerate() {
            let place = aligned.wrapping_add(4 * index as u64);
            *word = match self {
                Self::Strict(_) if aligned != address => {
                    let what = format!("misaligned scalar load of {address:#x}");
                    return Err(Fault::Misaligned.because(what));
                }
                // The compiler loads the whole aligned word around a narrower value.
                Self::Strict(strict) => strict.memory.load_padded(strict.clock, place, size, 4)?,
                // It also widens a load past the end of the arguments.
                Self::Live(live) => match index == 0 || live.memory.holds(place, size) {
                    true => live.memory.load(place, size)?,
                    false => 0,
                },
            } as u32;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn store(
        &mut self,
        address: u64,
        size: usize,
        width: usize,
        value: u128,
    ) -> Checked<()> {
        match self {
            Self::Strict(strict) => {
                strict.by_width[width] += size as u64;
                strict.memory.store(strict.clock, address, size, value)
            }
            Self::Live(live) => live.memory.store(address, size, value),
        }
    }

    pub(crate) fn update(
        &mut self,
        address: u64,
        size: usize,
        change: impl Fn(u64) -> u64,
    ) -> Checked<u64> {
        match self {
            Self::Strict(strict) => strict.memory.update(strict.clock, address, size, change),
            Self::Live(live) => {
                let old = live.memory.update(address, size, &change)?;
                if (change(old) ^ old) << (64 - 8 * size) != 0 {
                    live.polls = 0;
                }
                Ok(old)
            }
        }
    }

    #[inline]
    pub(crate) fn load_lds(&mut self, address: u32, size: usize) -> Checked<u128> {
        match self {
            Self::Strict(strict) => strict.lds.load(strict.clock, address, size),
            Self::Live(live) => Ok(live.load_lds(address, size)),
        }
    }

    #[inline]
    pub(crate) fn store_lds(&mut self, address: u32, size: usize, value: u128) -> Checked<()> {
        match self {
            Self::Strict(strict) => strict.lds.store(strict.clock, address, size, value),
            Self::Live(live) => live.store_lds(address, size, value),
        }
    }

    pub(crate) fn update_lds(
        &mut self,
        address: u32,
        size: usize,
        change: impl Fn(u64) -> u64,
    ) -> Checked<u64> {
        match self {
            Self::Strict(strict) => strict.lds.update(strict.clock, address, size, change),
            Self::Live(live) => {
                let old = live.load_lds(address, size) as u64;
                live.store_lds(address, size, change(old).into())?;
                Ok(old)
            }
        }
    }

    /// Notes that a flat or buffer instruction went to scratch.
    #[inline]
    pub(crate) fn count_scratch(&mut self) {
        if let Self::Strict(strict) = self {
            strict.tally().scratch = true;
        }
    }
}
