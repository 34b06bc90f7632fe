//! The memory of the process that the simulator runs in.
//!
//! Every address that a kernel makes is held to the driver's allocations here before it is used.

#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use crate::Fault;
use crate::error::{Checked, Violation};

/// What the driver gives the simulator.
pub trait Host: Sync {
    /// The allocation that holds this address, if the GPU may touch it.
    ///
    /// It may be slow: each thread keeps the answer until the dispatch ends.
    fn allocation(&self, address: u64) -> Option<Range<u64>>;

    /// LLVM's text of the instruction at `address`, without a comment, and its size in bytes.
    ///
    /// Lane masks may be printed for either wave size.
    fn disassemble(&self, address: u64) -> Option<(String, usize)>;

    /// A wave has sent an interrupt with `s_sendmsg`. `m0` is its register M0.
    fn interrupt(&self, m0: u32);
}

/// One thread's view of the driver's allocations.
pub(crate) struct Allocations<'a> {
    host: &'a dyn Host,
    /// Those seen so far, in the order of their addresses.
    known: Vec<Range<u64>>,
    /// That of the last access, where the next one most likely goes.
    recent: Range<u64>,
}

impl<'a> Allocations<'a> {
    /// # Safety
    /// Every range that `host` gives stays readable and writable for as long as this lives.
    pub(crate) unsafe fn new(host: &'a dyn Host) -> Self {
        Self {
            host,
            known: Vec::new(),
            recent: 0..0,
        }
    }

    /// Another view, for another thread.
    pub(crate) fn fork(&self) -> Self {
        Self {
            host: self.host,
            known: self.known.clone(),
            recent: 0..0,
        }
    }

    pub(crate) fn host(&self) -> &'a dyn Host {
        self.host
    }

    /// The allocation that holds an address.
    #[inline]
    fn around(&mut self, address: u64) -> Option<Range<u64>> {
        if !self.recent.contains(&address) {
            self.recent = self.search(address)?;
        }
        Some(self.recent.clone())
    }

    fn search(&mut self, address: u64) -> Option<Range<u64>> {
        let above = self.known.partition_point(|range| range.start <= address);
        if let Some(range) = self.known[..above].last().filter(|it| address < it.end) {
            return Some(range.clone());
        }
        let range = self.host.allocation(address)?;
        let place = self.known.partition_point(|it| it.start <= range.start);
        self.known.insert(place, range.clone());
        range.contains(&address).then_some(range)
    }

    /// Whether all these bytes are allocated. They may lie in allocations that touch.
    #[inline]
    pub(crate) fn holds(&mut self, mut address: u64, size: usize) -> bool {
        let Some(end) = address.checked_add(size as u64) else {
            return false;
        };
        while let Some(range) = self.around(address) {
            if end <= range.end {
                return true;
            }
            address = range.end;
        }
        false
    }

    #[inline]
    fn pointer(&mut self, address: u64, size: usize, verb: &str) -> Checked<*mut u8> {
        match self.holds(address, size) {
            true => Ok(std::ptr::with_exposed_provenance_mut(address as usize)),
            false => Err(self.out_of_bounds(address, size, verb)),
        }
    }

    #[cold]
    fn out_of_bounds(&mut self, address: u64, size: usize, verb: &str) -> Box<Violation> {
        // An overrun by less than a page, or else by less than the access, names what it left.
        let near = [address, (address & !0xfff).wrapping_sub(1)];
        let place = match near.into_iter().find_map(|it| self.around(it)) {
            Some(Range { start, end }) => format!(
                "at offset {} of the {}-byte allocation at {start:#x}",
                address - start,
                end - start
            ),
            None => "in no allocation".to_owned(),
        };
        Fault::OutOfBounds.because(format!(
            "out of bounds: a {verb} of {size} bytes at {address:#x}, which is {place}"
        ))
    }

    /// Reads up to 16 bytes.
    #[inline]
    pub(crate) fn load(&mut self, address: u64, size: usize) -> Checked<u128> {
        let from = self.pointer(address, size, "read")?;
        // SAFETY: the bytes are allocated.
        Ok(unsafe { read(from, size) })
    }

    /// Writes up to 16 bytes.
    #[inline]
    pub(crate) fn store(&mut self, address: u64, size: usize, value: u128) -> Checked<()> {
        let to = self.pointer(address, size, "write")?;
        // SAFETY: the bytes are allocated.
        unsafe { write(to, size, value) };
        Ok(())
    }

    /// Changes 4 or 8 bytes atomically, and returns what they held.
    pub(crate) fn update(
        &mut self,
        address: u64,
        size: usize,
        change: impl Fn(u64) -> u64,
    ) -> Checked<u64> {
        const ORDER: Ordering = Ordering::SeqCst;
        let size = if size == 8 { 8 } else { 4 };
        let place = self.pointer(address, size, "atomic update")?;
        if !address.is_multiple_of(size as u64) {
            return Err(Fault::Misaligned.because(format!("misaligned atomic at {address:#x}")));
        }
        let (Ok(old) | Err(old)) = if size == 8 {
            // SAFETY: the bytes are allocated and aligned.
            let place = unsafe { AtomicU64::from_ptr(place.cast()) };
            place.fetch_update(ORDER, ORDER, |old| Some(change(old)))
        } else {
            // SAFETY: the bytes are allocated and aligned.
            let place = unsafe { AtomicU32::from_ptr(place.cast()) };
            let old = place.fetch_update(ORDER, ORDER, |old| Some(change(old.into()) as u32));
            old.map(u64::from).map_err(u64::from)
        };
        Ok(old)
    }
}

/// Volatile accesses to this are single instructions, whatever the address.
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Unaligned<T>(T);

/// Sixteen bytes that move at once: rocPRIM's scans rely on that.
#[cfg(target_arch = "x86_64")]
type Quad = std::arch::x86_64::__m128i;
#[cfg(not(target_arch = "x86_64"))]
type Quad = u128;

/// Reads 1, 2, 4, 8, 12 or 16 bytes. Other threads may be writing them, as the kernel's author
/// allowed: the access is volatile, and the value is only ever data.
///
/// # Safety
/// The bytes are readable.
#[inline(always)]
unsafe fn read(from: *const u8, size: usize) -> u128 {
    // SAFETY: the caller's promise; no arm reads more than `size` bytes, and any bits are a value.
    unsafe {
        let word = |offset| u128::from(from.add(offset).cast::<Unaligned<u32>>().read_volatile().0);
        match size {
            1 => from.read_volatile().into(),
            2 => from.cast::<Unaligned<u16>>().read_volatile().0.into(),
            4 => word(0),
            8 => from.cast::<Unaligned<u64>>().read_volatile().0.into(),
            16 if from.addr().is_multiple_of(16) => {
                std::mem::transmute::<Quad, u128>(from.cast::<Quad>().read_volatile())
            }
            _ => (0..size / 4).fold(0, |all, index| all | word(4 * index) << (32 * index)),
        }
    }
}

/// The counterpart of [`read`].
///
/// # Safety
/// The bytes are writable.
#[inline(always)]
unsafe fn write(to: *mut u8, size: usize, value: u128) {
    // SAFETY: the caller's promise; no arm writes more than `size` bytes.
    unsafe {
        let word = |index: usize| {
            let word = Unaligned((value >> (32 * index)) as u32);
            to.cast::<Unaligned<u32>>().add(index).write_volatile(word);
        };
        match size {
            1 => to.write_volatile(value as u8),
            2 => (to.cast::<Unaligned<u16>>()).write_volatile(Unaligned(value as u16)),
            4 => word(0),
            8 => (to.cast::<Unaligned<u64>>()).write_volatile(Unaligned(value as u64)),
            16 if to.addr().is_multiple_of(16) => {
                (to.cast::<Quad>()).write_volatile(std::mem::transmute::<u128, Quad>(value));
            }
            _ => (0..size / 4).for_each(word),
        }
    }
}
