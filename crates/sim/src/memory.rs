//! Global memory and LDS: bounds, and the counts of bytes moved.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::Fault;
use crate::cells::{Cells, Clock};
use crate::error::{Checked, Violation};

/// Bytes moved in global memory, summed over the active lanes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Traffic {
    pub(crate) read: u64,
    pub(crate) written: u64,
}

impl Traffic {
    /// Bytes read.
    pub fn read(&self) -> u64 {
        self.read
    }

    /// Bytes written.
    pub fn written(&self) -> u64 {
        self.written
    }
}

/// A device's buffers, in the order of their addresses.
#[derive(Default)]
pub(crate) struct Memory {
    buffers: Vec<Buffer>,
    /// The buffer of the last access, where the next one most likely goes.
    recent: usize,
}

pub(crate) struct Buffer {
    pub(crate) base: u64,
    pub(crate) size: usize,
    pub(crate) cells: Cells,
    traffic: Traffic,
}

impl Buffer {
    #[inline]
    fn offset(&self, address: u64, size: usize, limit: usize) -> Option<usize> {
        let offset = address.wrapping_sub(self.base) as usize;
        (offset <= limit && size <= limit - offset).then_some(offset)
    }

    #[cold]
    fn explain(&self, mut violation: Box<Violation>, offset: usize) -> Box<Violation> {
        let Self { base, size, .. } = self;
        violation.what += &format!(" (offset {offset} of the {size}-byte buffer at {base:#x})");
        violation
    }
}

impl Memory {
    pub(crate) fn alloc(&mut self, size: usize) -> u64 {
        /// No address is used twice in a process, so a stale or foreign pointer always faults.
        static NEXT: AtomicU64 = AtomicU64::new(0x1000_8000_0000);
        const GAP: u64 = 16 << 20;
        let span = (size as u64 + GAP).next_multiple_of(GAP);
        let base = NEXT.fetch_add(span, Ordering::Relaxed);
        let cells = Cells::new(size.next_multiple_of(4));
        self.buffers.push(Buffer {
            base,
            size,
            cells,
            traffic: Traffic::default(),
        });
        base
    }

    pub(crate) fn upload(&mut self, bytes: &[u8]) -> u64 {
        let base = self.alloc(bytes.len());
        if let Some(buffer) = self.buffers.last_mut() {
            buffer.cells.copy_in(0, bytes);
        }
        base
    }

    /// Frees the buffer that starts at an address, and says whether there was one.
    pub(crate) fn free(&mut self, base: u64) -> bool {
        let found = self
            .buffers
            .binary_search_by_key(&base, |buffer| buffer.base);
        found.map(|index| self.buffers.remove(index)).is_ok()
    }

    pub(crate) fn allocated(&self) -> usize {
        self.buffers.iter().map(|buffer| buffer.size).sum()
    }

    /// The bytes moved in each buffer since the last call.
    pub(crate) fn take_traffic(&mut self) -> BTreeMap<u64, Traffic> {
        let buffers = self.buffers.iter_mut();
        buffers
            .map(|buffer| (buffer.base, std::mem::take(&mut buffer.traffic)))
            .collect()
    }

    /// The buffer that holds some bytes, and their offset in it.
    #[inline]
    pub(crate) fn find(&mut self, address: u64, size: usize) -> Checked<(&mut Buffer, usize)> {
        self.find_padded(address, size, 1)
    }

    #[inline]
    fn find_padded(
        &mut self,
        address: u64,
        size: usize,
        padding: usize,
    ) -> Checked<(&mut Buffer, usize)> {
        let offset_in =
            |buffer: &Buffer| buffer.offset(address, size, buffer.size.next_multiple_of(padding));
        let mut offset = self.buffers.get(self.recent).and_then(offset_in);
        if offset.is_none() {
            let above = self
                .buffers
                .partition_point(|buffer| buffer.base <= address);
            self.recent = above.saturating_sub(1);
            offset = self.buffers.get(self.recent).and_then(offset_in);
        }
        match offset {
            Some(offset) => Ok((&mut self.buffers[self.recent], offset)),
            None => Err(self.out_of_bounds(address, size)),
        }
    }

    #[cold]
    fn out_of_bounds(&self, address: u64, size: usize) -> Box<Violation> {
        let distance = |buffer: &&Buffer| {
            let end = buffer.base + buffer.size as u64;
            address.abs_diff(address.clamp(buffer.base, end))
        };
        let near = self
            .buffers
            .iter()
            .min_by_key(distance)
            .filter(|it| distance(it) < 8 << 20);
        let place = match near {
            Some(Buffer { base, size, .. }) => {
                let offset = address.wrapping_sub(*base) as i64;
                format!("offset {offset} of the {size}-byte buffer at {base:#x}")
            }
            None => format!("{address:#x}, which is in no buffer"),
        };
        Fault::OutOfBounds.because(format!("out of bounds: {size} bytes at {place}"))
    }

    #[inline]
    pub(crate) fn load(&mut self, clock: Clock, address: u64, size: usize) -> Checked<u128> {
        self.load_padded(clock, address, size, 1)
    }

    /// Loads from a buffer whose size is rounded up to a multiple of `padding`, at most 4.
    #[inline]
    pub(crate) fn load_padded(
        &mut self,
        clock: Clock,
        address: u64,
        size: usize,
        padding: usize,
    ) -> Checked<u128> {
        let (buffer, offset) = self.find_padded(address, size, padding)?;
        buffer.traffic.read += size as u64;
        buffer
            .cells
            .load(clock, offset, size)
            .map_err(|race| buffer.explain(race, offset))
    }

    #[inline]
    pub(crate) fn store(
        &mut self,
        clock: Clock,
        address: u64,
        size: usize,
        value: u128,
    ) -> Checked<()> {
        let (buffer, offset) = self.find(address, size)?;
        buffer.traffic.written += size as u64;
        buffer
            .cells
            .store(clock, offset, size, value)
            .map_err(|race| buffer.explain(race, offset))
    }

    pub(crate) fn update(
        &mut self,
        clock: Clock,
        address: u64,
        size: usize,
        change: impl FnOnce(u64) -> u64,
    ) -> Checked<u64> {
        let (buffer, offset) = self.find(address, size)?;
        buffer.traffic.read += size as u64;
        buffer.traffic.written += size as u64;
        let old = buffer.cells.update(clock, offset, size, change);
        old.map_err(|race| buffer.explain(race, offset))
    }
}

/// The local data share of the running workgroup.
pub(crate) struct Lds {
    size: usize,
    cells: Cells,
}

impl Lds {
    pub(crate) fn new(size: usize) -> Self {
        Self {
            size,
            cells: Cells::new(size),
        }
    }

    /// Runs an access within bounds, on a clock that knows no other workgroup.
    #[inline]
    fn access<T>(
        &mut self,
        clock: Clock,
        address: u32,
        size: usize,
        access: impl FnOnce(&mut Cells, Clock, usize) -> Checked<T>,
    ) -> Checked<T> {
        let result = match address as usize + size <= self.size {
            true => access(
                &mut self.cells,
                Clock {
                    launch: clock.group,
                    ..clock
                },
                address as usize,
            ),
            false => Err(Fault::OutOfBounds.because("out of bounds")),
        };
        result.map_err(|violation| self.explain(violation, address, size))
    }

    #[cold]
    fn explain(&self, mut violation: Box<Violation>, address: u32, size: usize) -> Box<Violation> {
        let (address, limit) = (address as i32, self.size);
        violation.what += &format!(" ({size} bytes at offset {address} of {limit} bytes of LDS)");
        violation
    }

    #[inline]
    pub(crate) fn load(&mut self, clock: Clock, address: u32, size: usize) -> Checked<u128> {
        self.access(clock, address, size, |cells, clock, offset| {
            require_written(cells, clock, offset, size)?;
            cells.load(clock, offset, size)
        })
    }

    #[inline]
    pub(crate) fn store(
        &mut self,
        clock: Clock,
        address: u32,
        size: usize,
        value: u128,
    ) -> Checked<()> {
        self.access(clock, address, size, |cells, clock, offset| {
            cells.store(clock, offset, size, value)
        })
    }

    pub(crate) fn update(
        &mut self,
        clock: Clock,
        address: u32,
        size: usize,
        change: impl FnOnce(u64) -> u64,
    ) -> Checked<u64> {
        self.access(clock, address, size, |cells, clock, offset| {
            require_written(cells, clock, offset, size)?;
            cells.update(clock, offset, size, change)
        })
    }

    /// Starts a write that lands later. Until it does, the bytes count as unwritten.
    pub(crate) fn reserve(
        &mut self,
        clock: Clock,
        address: u32,
        size: usize,
        value: u128,
    ) -> Checked<()> {
        self.store(clock, address, size, value)?;
        self.cells.forget(address as usize, size);
        Ok(())
    }
}

#[inline]
fn require_written(cells: &Cells, clock: Clock, offset: usize, size: usize) -> Checked<()> {
    match cells.written_since(clock.group, offset, size) {
        true => Ok(()),
        false => Err(Fault::UnwrittenLds
            .because("reading LDS that has not been written; is a barrier missing?")),
    }
}
