//! A queue of work on one device.

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::{Mutex, PoisonError};

use super::api::{Api, call};
use super::sys::hip;
use super::{Buffer, Device, Event, Slice, SliceMut};
use crate::error::ensure_shape;
use crate::{Plain, Result};

/// How much of a caller's values is copied aside at a time, on the way to the device.
const STAGED_BYTES: usize = 16 << 20;

/// Work given to a stream runs in order, and after the call that gave it has returned. Work on two
/// streams is in no order until one [waits](Self::wait) for the other.
#[derive(Debug)]
pub struct Stream {
    device: Device,
    pub(super) handle: hip::hipStream_t,
    owned: bool,
    workspace: Mutex<Option<Buffer<u8>>>,
}

// SAFETY: HIP's streams may be used from any thread.
unsafe impl Send for Stream {}
// SAFETY: HIP locks a stream around each call, and the workspace has a lock of its own.
unsafe impl Sync for Stream {}

impl Stream {
    pub(super) fn new(device: &Device) -> Result<Self> {
        let mut handle = ptr::null_mut();
        // SAFETY: the callee writes one handle.
        (device.context).current(|api| unsafe { call!(api, hipStreamCreate(&raw mut handle)) })?;
        // SAFETY: it was just made on this device, and only `drop` destroys it.
        let mut stream = unsafe { Self::from_raw(device, handle.cast()) };
        stream.owned = true;
        Ok(stream)
    }

    /// Uses a `hipStream_t` that something else made, and will destroy. Null is the default stream.
    ///
    /// # Safety
    /// `handle` is null, or a stream of `device` and of the same copy of HIP that outlives the
    /// result.
    pub unsafe fn from_raw(device: &Device, handle: *mut c_void) -> Self {
        Self {
            device: device.clone(),
            handle: handle.cast(),
            owned: false,
            workspace: Mutex::new(None),
        }
    }

    /// Its `hipStream_t`.
    pub fn as_raw(&self) -> *mut c_void {
        self.handle.cast()
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// A new buffer of zeros.
    pub fn zeros<T: Plain>(&self, len: usize) -> Result<Buffer<T>> {
        let buffer = Buffer::allocate(&self.device, len)?;
        let (pointer, bytes) = (buffer.slice().pointer(), buffer.slice().bytes());
        if bytes > 0 {
            // SAFETY: the buffer has that many bytes, and is not freed before the device is idle.
            self.calling(|api| unsafe {
                call!(api, hipMemsetAsync(pointer, 0, bytes, self.handle))
            })?;
        }
        Ok(buffer)
    }

    /// A new buffer that holds `values`. It waits for the stream.
    pub fn upload<T: Plain>(&self, values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = Buffer::allocate(&self.device, values.len())?;
        self.write(buffer.slice_mut(), values)?;
        Ok(buffer)
    }

    /// Overwrites `to` with as many `values`. It waits for the stream.
    pub fn write<T: Plain>(&self, to: SliceMut<'_, T>, values: &[T]) -> Result<()> {
        let to = self.destination(&to, values.len())?;
        if values.is_empty() {
            return self.synchronize();
        }
        // After a failure the copy may still run, and the borrow of `values` would end under it.
        let mut staged = Vec::new();
        for (index, part) in values.chunks(STAGED_BYTES / size_of::<T>()).enumerate() {
            part.clone_into(&mut staged);
            let to = to.wrapping_byte_add(index * STAGED_BYTES);
            // SAFETY: both sides have that many bytes, and the host's stays until the copy is done.
            staged = self.lending(staged, |from| unsafe {
                self.transfer(to, from, size_of_val(part), hip::hipMemcpyHostToDevice)
            })?;
        }
        Ok(())
    }

    /// The elements of `from`, once the stream's work so far is done.
    pub fn download<T: Plain>(&self, from: Slice<'_, T>) -> Result<Vec<T>> {
        self.owns("the source", from)?;
        // SAFETY: both sides have that many bytes, any bytes are a `T`, and the host's side stays
        // until the copy is done.
        self.lending(vec![T::default(); from.len()], |to| unsafe {
            self.transfer(to, from.pointer(), from.bytes(), hip::hipMemcpyDeviceToHost)
        })
    }

    /// Copies `from` to `to`, which has as many elements.
    pub fn copy<T: Plain>(&self, from: Slice<'_, T>, to: SliceMut<'_, T>) -> Result<()> {
        self.owns("the source", from)?;
        let to = self.destination(&to, from.len())?;
        // SAFETY: both sides have that many bytes, and stay until the device is done with them.
        unsafe {
            self.transfer(
                to,
                from.pointer(),
                from.bytes(),
                hip::hipMemcpyDeviceToDevice,
            )
        }
    }

    /// Waits until all its work is done. A kernel's fault surfaces here.
    #[doc(alias = "hipStreamSynchronize")]
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the handle is live.
        self.calling(|api| unsafe { call!(api, hipStreamSynchronize(self.handle)) })
    }

    /// An event that happens when the stream's work so far is done.
    #[doc(alias = "hipEventRecord")]
    pub fn record(&self) -> Result<Event> {
        let event = Event::new(&self.device)?;
        // SAFETY: both handles are live.
        self.calling(|api| unsafe { call!(api, hipEventRecord(event.handle, self.handle)) })?;
        Ok(event)
    }

    /// Holds this stream's later work back until `event` has happened. It does not wait itself.
    #[doc(alias = "hipStreamWaitEvent")]
    pub fn wait(&self, event: &Event) -> Result<()> {
        event.check_runtime(&self.device.context)?;
        // SAFETY: both handles are live, and of one runtime.
        self.calling(|api| unsafe { call!(api, hipStreamWaitEvent(self.handle, event.handle, 0)) })
    }

    /// Fails unless `memory`, which a message calls `name`, is on this stream's device.
    pub(crate) fn owns<T>(&self, name: &str, memory: Slice<'_, T>) -> Result<()> {
        let (theirs, ours) = (memory.context, &self.device.context);
        ensure_shape!(
            ours.is(theirs),
            "{name} is on device {}, but the stream is on device {}",
            theirs.ordinal,
            ours.ordinal
        );
        Ok(())
    }

    /// Calls `launch` with the address of `bytes` of scratch memory, for it to hand to this
    /// stream's kernels. The stream's order keeps one call's kernels from the next one's.
    pub(crate) fn with_workspace<T>(
        &self,
        bytes: usize,
        launch: impl FnOnce(u64) -> Result<T>,
    ) -> Result<T> {
        let mut workspace = self
            .workspace
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let buffer = match workspace.take().filter(|buffer| buffer.len() >= bytes) {
            Some(buffer) => buffer,
            None => Buffer::allocate(&self.device, bytes)?,
        };
        launch(workspace.insert(buffer).slice().address())
    }

    pub(super) fn calling(&self, calls: impl FnOnce(&Api) -> Result<()>) -> Result<()> {
        self.device.context.current(calls)
    }

    fn destination<T: Plain>(&self, to: &SliceMut<'_, T>, len: usize) -> Result<*mut c_void> {
        self.owns("the destination", to.slice())?;
        ensure_shape!(
            to.len() == len,
            "cannot copy {len} elements to {}",
            to.len()
        );
        Ok(to.slice().pointer())
    }

    /// Has `queue` start work on `memory`, waits for it, and gives the memory back. After a failure
    /// the work may still be under way, so the memory is never freed.
    fn lending<T>(
        &self,
        memory: Vec<T>,
        queue: impl FnOnce(*mut c_void) -> Result<()>,
    ) -> Result<Vec<T>> {
        let mut memory = ManuallyDrop::new(memory);
        queue(memory.as_mut_ptr().cast())?;
        self.synchronize()?;
        Ok(ManuallyDrop::into_inner(memory))
    }

    /// # Safety
    /// Both sides are of the kinds named, and have `bytes` bytes until the copy is done.
    unsafe fn transfer(
        &self,
        to: *mut c_void,
        from: *const c_void,
        bytes: usize,
        kind: hip::hipMemcpyKind,
    ) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        self.calling(|api| unsafe {
            call!(api, hipMemcpyAsync(to, from, bytes, kind, self.handle))
        })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.owned {
            // SAFETY: the handle is ours, and HIP lets work in flight finish.
            let _ = self.calling(|api| unsafe { call!(api, hipStreamDestroy(self.handle)) });
        }
    }
}
