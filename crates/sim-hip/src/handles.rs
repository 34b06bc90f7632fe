//! Opaque handles. They are numbers that are never reused, so a stale one is an error.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::status::{Failure, INVALID_HANDLE, Result, failure};

/// Passed as the pointer that HIP's handles are.
pub(crate) type Handle = usize;

pub(crate) struct Handles<T> {
    kind: &'static str,
    live: Mutex<BTreeMap<Handle, T>>,
}

impl<T: Clone> Handles<T> {
    pub(crate) const fn new(kind: &'static str) -> Self {
        Self {
            kind,
            live: Mutex::new(BTreeMap::new()),
        }
    }

    pub(crate) fn insert(&self, value: T) -> Handle {
        static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
        let handle = NEXT.fetch_add(16, Ordering::Relaxed);
        lock(&self.live).insert(handle, value);
        handle
    }

    pub(crate) fn get(&self, handle: Handle) -> Result<T> {
        lock(&self.live)
            .get(&handle)
            .cloned()
            .ok_or_else(|| self.stale(handle))
    }

    pub(crate) fn remove(&self, handle: Handle) -> Result {
        lock(&self.live)
            .remove(&handle)
            .map(drop)
            .ok_or_else(|| self.stale(handle))
    }

    pub(crate) fn retain(&self, keep: impl Fn(&T) -> bool) {
        lock(&self.live).retain(|_, value| keep(value));
    }

    fn stale(&self, handle: Handle) -> Failure {
        failure(
            INVALID_HANDLE,
            format!("{handle:#x} is not a live {}", self.kind),
        )
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
