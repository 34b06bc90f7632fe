//! Memory with no address of its own, which the virtual memory API and HIP's pools map later.
//!
//! Each buffer is a file in memory. The runtime exports it from KFD, imports it on a render node,
//! and there maps it.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::fs::File;
use std::os::fd::{AsRawFd, BorrowedFd, IntoRawFd};
use std::os::unix::fs::MetadataExt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::system::file_in_memory;

/// Marks a buffer's handle on KFD, and its offset on a render node. No address has this bit.
const MARK: u64 = 1 << 62;

struct Buffer {
    file: File,
    size: u64,
    /// The GPU whose memory it counts against.
    vram: Option<usize>,
}

/// A buffer's key is its file's inode, which is also its handle on a render node.
#[derive(Default)]
pub(super) struct Buffers(Mutex<BTreeMap<u32, Buffer>>);

fn errno(error: std::io::Error) -> c_int {
    error.raw_os_error().unwrap_or(libc::ENOMEM)
}

/// The number by which KFD names the buffer with this key, and `mmap` finds it.
pub(super) fn handle(key: u32) -> u64 {
    MARK | u64::from(key) << 12
}

/// The key of the buffer with this handle, if it is a buffer's.
pub(super) fn key(handle: u64) -> Option<u32> {
    (handle & MARK != 0).then_some((handle >> 12) as u32)
}

/// The key of the buffer that was exported as this file.
pub(super) fn import(file: c_int) -> Result<u32, c_int> {
    // SAFETY: the runtime keeps it open during the call.
    let file = unsafe { BorrowedFd::borrow_raw(file.max(0)) }.try_clone_to_owned();
    let status = File::from(file.map_err(errno)?).metadata();
    Ok(status.map_err(errno)?.ino() as u32)
}

impl Buffers {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<u32, Buffer>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn create(&self, size: u64, vram: Option<usize>) -> Result<u32, c_int> {
        let file = file_in_memory().map_err(errno)?;
        file.set_len(size).map_err(errno)?;
        let key = import(file.as_raw_fd())?;
        self.lock().insert(key, Buffer { file, size, vram });
        Ok(key)
    }

    /// Its mappings keep its contents.
    pub(super) fn free(&self, key: u32) {
        self.lock().remove(&key);
    }

    pub(super) fn vram_used(&self, gpu: usize) -> u64 {
        let buffers = self.lock();
        let own = buffers.values().filter(|it| it.vram == Some(gpu));
        own.map(|it| it.size).sum()
    }

    pub(super) fn export(&self, key: u32) -> Result<c_int, c_int> {
        let file = self.lock().get(&key).ok_or(libc::EINVAL)?.file.try_clone();
        Ok(file.map_err(errno)?.into_raw_fd())
    }

    /// # Safety
    /// The caller must own these addresses.
    pub(super) unsafe fn map(
        &self,
        key: u32,
        offset: u64,
        at: u64,
        size: u64,
    ) -> Result<(), c_int> {
        let buffers = self.lock();
        let buffer = buffers.get(&key).filter(|it| offset + size <= it.size);
        let file = buffer.ok_or(libc::EINVAL)?.file.as_raw_fd();
        let (access, flags) = (
            libc::PROT_READ | libc::PROT_WRITE,
            libc::MAP_SHARED | libc::MAP_FIXED,
        );
        // SAFETY: the caller's promise.
        match unsafe { libc::mmap(at as _, size as _, access, flags, file, offset as _) } {
            libc::MAP_FAILED => Err(libc::ENOMEM),
            _ => Ok(()),
        }
    }
}
