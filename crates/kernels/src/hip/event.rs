//! A point in a stream's work.

use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use super::Device;
use super::api::call;
use super::device::Context;
use super::sys::hip;
use crate::Result;
use crate::error::ensure_shape;

/// A point in a stream's work, made by [`Stream::record`](crate::Stream::record).
#[derive(Debug)]
pub struct Event {
    context: Arc<Context>,
    pub(super) handle: hip::hipEvent_t,
}

// SAFETY: HIP's events may be used from any thread.
unsafe impl Send for Event {}
// SAFETY: it is recorded once, before it is shared, and only read after that.
unsafe impl Sync for Event {}

impl Event {
    pub(super) fn new(device: &Device) -> Result<Self> {
        let (context, mut handle) = (device.context.clone(), ptr::null_mut());
        // SAFETY: the callee writes one handle.
        context.current(|api| unsafe { call!(api, hipEventCreate(&raw mut handle)) })?;
        Ok(Self { context, handle })
    }

    /// Waits until it has happened.
    #[doc(alias = "hipEventSynchronize")]
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the handle is live.
        self.context
            .current(|api| unsafe { call!(api, hipEventSynchronize(self.handle)) })
    }

    /// Waits for both events, and gives the device's time between them; zero if `start` was later.
    #[doc(alias = "hipEventElapsedTime")]
    pub fn since(&self, start: &Self) -> Result<Duration> {
        start.check_runtime(&self.context)?;
        start.synchronize()?;
        self.synchronize()?;
        let mut milliseconds = 0.0;
        // SAFETY: both handles are live, and the callee writes one `float`.
        self.context.current(|api| unsafe {
            call!(
                api,
                hipEventElapsedTime(&raw mut milliseconds, start.handle, self.handle)
            )
        })?;
        Ok(Duration::try_from_secs_f32(milliseconds / 1e3).unwrap_or_default())
    }

    /// One copy of HIP cannot read another's handles.
    pub(super) fn check_runtime(&self, user: &Context) -> Result<()> {
        let path = self.context.hip.path();
        ensure_shape!(
            path == user.hip.path(),
            "the event is of another HIP: {}",
            path.display()
        );
        Ok(())
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and HIP keeps what a pending wait needs.
        let _ = self
            .context
            .current(|api| unsafe { call!(api, hipEventDestroy(self.handle)) });
    }
}
