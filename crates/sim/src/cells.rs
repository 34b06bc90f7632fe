//! Bytes that remember who touched them, which is how races are found.
//!
//! Waves run one after another, each up to its next barrier, and every such run gets a new stamp.
//! So "another wave, with no barrier between" is a range of stamps, and a race is found whichever
//! of the two accesses the simulator happened to run first.

use crate::Fault;
use crate::error::{Checked, Violation};

/// The stamps that divide past accesses into ordered and concurrent ones.
///
/// Stamps are even. An atomic leaves its stamp plus one.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Clock {
    /// The first stamp of other workgroups that this one has not synchronised with.
    pub(crate) launch: u32,
    /// This workgroup's first stamp.
    pub(crate) group: u32,
    /// The first stamp since this workgroup's last barrier.
    pub(crate) barrier: u32,
    /// The running wave's stamp.
    pub(crate) now: u32,
}

impl Clock {
    #[inline(always)]
    fn is_concurrent(&self, stamp: u32) -> bool {
        let within = |start: u32, end: u32| stamp.wrapping_sub(start) < end.wrapping_sub(start);
        within(self.launch, self.group) | within(self.barrier, self.now)
    }

    #[inline(always)]
    fn any_concurrent(&self, stamps: &[u32]) -> bool {
        // A sum vectorises, where `any` would branch on every byte.
        stamps
            .iter()
            .map(|&stamp| u32::from(self.is_concurrent(stamp)))
            .sum::<u32>()
            != 0
    }

    #[cold]
    fn race(&self, stamps: &[u32], access: &str, earlier: &str) -> Box<Violation> {
        let other = match stamps
            .iter()
            .any(|stamp| (self.barrier..self.now).contains(stamp))
        {
            true => "with no barrier between, another wave",
            false => "in the same launch, another workgroup",
        };
        Fault::Race.because(format!("race: {access} what, {other} {earlier}"))
    }
}

/// A run of bytes, at first all `0xff`.
pub(crate) struct Cells {
    /// Stored inverted, so that untouched pages cost nothing.
    bytes: Vec<u8>,
    /// The stamp of each byte's last write.
    written: Vec<u32>,
    /// The stamp of a read of each byte; a concurrent one is kept in preference.
    read: Vec<u32>,
}

/// Calls `$body` with `$size` as a constant, for the sizes of most accesses.
macro_rules! unrolled {
    ($size:expr, |$name:ident| $body:expr) => {
        unrolled!($size, |$name| $body, 2, 4, 8, 16)
    };
    ($size:expr, |$name:ident| $body:expr, $($common:literal),*) => {
        match $size {
            $($common => { let $name = $common; $body })*
            $name => $body,
        }
    };
}

impl Cells {
    pub(crate) fn new(size: usize) -> Self {
        Self {
            bytes: vec![0; size],
            written: vec![0; size],
            read: vec![0; size],
        }
    }

    pub(crate) fn copy_in(&mut self, offset: usize, bytes: &[u8]) {
        self.bytes[offset..]
            .iter_mut()
            .zip(bytes)
            .for_each(|(cell, byte)| *cell = !byte);
    }

    pub(crate) fn fill(&mut self, offset: usize, value: u8, size: usize) {
        self.bytes[offset..][..size].fill(!value);
    }

    pub(crate) fn copy_out(&self, offset: usize, size: usize) -> Vec<u8> {
        self.bytes[offset..][..size]
            .iter()
            .map(|cell| !cell)
            .collect()
    }

    /// Whether all these bytes were written at or after a stamp.
    #[inline]
    pub(crate) fn written_since(&self, stamp: u32, offset: usize, size: usize) -> bool {
        unrolled!(size, |size| {
            self.written[offset..][..size]
                .iter()
                .map(|&one| u32::from(one < stamp))
                .sum::<u32>()
                == 0
        })
    }

    /// Makes bytes count as never written.
    pub(crate) fn forget(&mut self, offset: usize, size: usize) {
        self.written[offset..][..size].fill(0);
    }

    #[inline(always)]
    fn get(&self, offset: usize, size: usize) -> u128 {
        let mut value = [0xff; 16];
        value[..size].copy_from_slice(&self.bytes[offset..][..size]);
        !u128::from_le_bytes(value)
    }

    #[inline(always)]
    fn set(&mut self, offset: usize, size: usize, value: u128, stamp: u32) {
        self.bytes[offset..][..size].copy_from_slice(&(!value).to_le_bytes()[..size]);
        self.written[offset..][..size].fill(stamp);
    }

    /// Reads up to 16 bytes.
    pub(crate) fn load(&mut self, clock: Clock, offset: usize, size: usize) -> Checked<u128> {
        unrolled!(size, |size| {
            let written = &self.written[offset..][..size];
            if clock.any_concurrent(written) {
                return Err(clock.race(written, "reading", "wrote"));
            }
            for stamp in &mut self.read[offset..][..size] {
                *stamp = if clock.is_concurrent(*stamp) {
                    *stamp
                } else {
                    clock.now
                };
            }
            Ok(self.get(offset, size))
        })
    }

    /// Writes up to 16 bytes. Repeating another wave's write of the same value is no race.
    pub(crate) fn store(
        &mut self,
        clock: Clock,
        offset: usize,
        size: usize,
        value: u128,
    ) -> Checked<()> {
        unrolled!(size, |size| {
            let (written, read) = (
                &self.written[offset..][..size],
                &self.read[offset..][..size],
            );
            if clock.any_concurrent(written) {
                if (self.get(offset, size) ^ value) << (128 - 8 * size) != 0 {
                    return Err(clock.race(written, "overwriting", "wrote"));
                }
            } else if clock.any_concurrent(read) {
                return Err(clock.race(read, "overwriting", "read"));
            }
            self.set(offset, size, value, clock.now);
            Ok(())
        })
    }

    /// Changes up to 8 bytes atomically, and returns what they held.
    pub(crate) fn update(
        &mut self,
        clock: Clock,
        offset: usize,
        size: usize,
        change: impl FnOnce(u64) -> u64,
    ) -> Checked<u64> {
        if !offset.is_multiple_of(size) {
            return Err(Fault::Misaligned.because("misaligned atomic"));
        }
        let (written, read) = (
            &self.written[offset..][..size],
            &self.read[offset..][..size],
        );
        if written
            .iter()
            .any(|&stamp| stamp.is_multiple_of(2) && clock.is_concurrent(stamp))
        {
            return Err(clock.race(written, "updating", "wrote"));
        }
        if clock.any_concurrent(read) {
            return Err(clock.race(read, "updating", "read"));
        }
        let old = self.get(offset, size) as u64;
        self.set(offset, size, change(old).into(), clock.now + 1);
        Ok(old)
    }
}
