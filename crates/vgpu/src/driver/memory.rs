//! The allocations that the GPUs may touch.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use rocmkit_sim::process::Allocation;

use crate::Fault;

/// One allocation. Its GPU address is its key, and its handle too.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub(super) size: u64,
    /// Where the process has it. That is its GPU address, unless it is the program's own memory, pinned.
    pub(super) host: u64,
    /// The GPU whose memory it counts against.
    pub(super) vram: Option<usize>,
    /// Whether the simulator has decoded instructions from it.
    pub(super) holds_code: bool,
}

impl Block {
    pub(super) fn at(address: u64, size: u64) -> Self {
        Self {
            size,
            host: address,
            vram: None,
            holds_code: false,
        }
    }
}

#[derive(Default)]
pub(super) struct Memory(RwLock<BTreeMap<u64, Block>>);

/// Maps zeroed memory, of which only the pages that are touched cost anything.
pub(super) unsafe fn map(at: *mut c_void, size: usize, fixed: c_int) -> *mut c_void {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | fixed;
    // SAFETY: the caller owns a fixed address.
    unsafe { libc::mmap(at, size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) }
}

impl Memory {
    fn read(&self) -> RwLockReadGuard<'_, BTreeMap<u64, Block>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, BTreeMap<u64, Block>> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn insert(&self, address: u64, block: Block) {
        self.write().insert(address, block);
    }

    pub(super) fn remove(&self, address: u64) -> Option<Block> {
        self.write().remove(&address)
    }

    /// Shortens the allocation at this address. The compiler may widen a load to the end of a word.
    pub(super) fn trim(&self, address: u64, size: u64) {
        if let Some(block) = self.write().get_mut(&address) {
            block.size = block.size.min(size.next_multiple_of(4));
        }
    }

    pub(super) fn mark_code(&self, address: u64) {
        if let Some((_, block)) = self.write().range_mut(..=address).next_back() {
            block.holds_code = true;
        }
    }

    pub(super) fn is_vram(&self, address: u64) -> bool {
        self.read()
            .get(&address)
            .is_some_and(|it| it.vram.is_some())
    }

    pub(super) fn vram_used(&self, gpu: usize) -> u64 {
        let blocks = self.read();
        let own = blocks.values().filter(|it| it.vram == Some(gpu));
        own.map(|it| it.size).sum()
    }

    /// Pinned memory is found by its host address too, as with a driver that shares the process's page tables.
    pub(super) fn find(&self, address: u64) -> Option<Allocation> {
        let blocks = self.read();
        let nearest = blocks.range(..=address).next_back();
        let pinned = blocks.values().map(|block| (&block.host, block));
        nearest
            .into_iter()
            .chain(pinned)
            .find_map(|(&start, block)| {
                let (range, host) = (start..start + block.size, block.host);
                range
                    .contains(&address)
                    .then_some(Allocation { range, host })
            })
    }

    /// Where the process has these bytes, which must lie in one allocation.
    pub(super) fn host(&self, address: u64, size: u64) -> Result<*mut u8, Fault> {
        let found = self.find(address);
        let found = found.filter(|it| size <= it.range.end - address);
        let host = found.map(|it| (it.host + (address - it.range.start)) as *mut u8);
        host.ok_or_else(|| {
            Fault::of_program(format!(
                "out of bounds: a queue's packet reaches {size} bytes at {address:#x}, outside every allocation"
            ))
        })
    }

    pub(super) fn word(&self, address: u64) -> Result<&AtomicU32, Fault> {
        // SAFETY: it is aligned, and stays mapped while the runtime has a packet that names it.
        Ok(unsafe { AtomicU32::from_ptr(self.host(address & !3, 4)?.cast()) })
    }

    pub(super) fn long(&self, address: u64) -> Result<&AtomicU64, Fault> {
        // SAFETY: as above.
        Ok(unsafe { AtomicU64::from_ptr(self.host(address & !7, 8)?.cast()) })
    }
}
