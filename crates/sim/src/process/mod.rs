//! Runs the kernels of a real HIP runtime, in the address space of its process.
//!
//! Everything comes from memory, as it does for a GPU: the dispatch packet, the kernel's
//! descriptor, its arguments and its code. Races, unwritten LDS and missing waits are no faults
//! here, as real libraries have benign ones.

#![allow(unsafe_code)]

mod blocks;
mod grid;
mod schedule;
mod text;

use std::num::NonZero;
use std::thread;

pub use crate::host::{Allocation, Host};
pub use crate::wave::{PRIVATE_BASE, SHARED_BASE};

use self::blocks::Decoded;
use self::grid::Grid;
use crate::Error;
use crate::host::Allocations;
use crate::isa::Isa;

/// The compute units of one GPU. Several queues may dispatch on it at once.
pub struct Processor {
    target: String,
    isa: Isa,
    code: Decoded,
    pub(crate) threads: usize,
}

impl Processor {
    /// A processor such as `gfx942`, or with its features, such as `gfx906:sramecc-`.
    pub fn new(target: &str) -> Result<Self, Error> {
        let isa = Isa::new(target)?;
        Ok(Self {
            target: target.split(':').next().unwrap_or(target).to_owned(),
            isa,
            code: Decoded::new(isa),
            threads: thread::available_parallelism().map_or(1, NonZero::get),
        })
    }

    /// Runs the AQL kernel dispatch packet at `packet` to its end, or to its first fault.
    ///
    /// `queue` is the address of the `amd_queue_t`.
    ///
    /// # Safety
    /// `packet` is the address of 64 readable bytes. Every allocation that `host` gives stays readable
    /// and writable until this returns, and the kernel may change any byte of it.
    pub unsafe fn dispatch(
        &self,
        host: &dyn Host,
        packet: u64,
        queue: u64,
        dispatch_id: u64,
    ) -> Result<(), Error> {
        let place = std::ptr::with_exposed_provenance::<[u32; 16]>(packet as usize);
        // SAFETY: the caller's two promises.
        let (words, mut memory) = unsafe { (place.read_unaligned(), Allocations::new(host)) };
        let grid = Grid::read(&words, self.isa, &mut memory).map_err(Error::Packet)?;
        let dispatch = schedule::Dispatch {
            target: &self.target,
            code: &self.code,
            start: grid.start(self.isa, packet, queue, dispatch_id),
            grid: &grid,
        };
        dispatch.run(&memory, self.threads)
    }

    /// Drops decoded code. Call it when code is loaded or unloaded.
    pub fn forget_code(&self) {
        self.code.clear();
    }
}
