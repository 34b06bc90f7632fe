//! A queue is a thread that watches a ring of packets.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::device::Device;
use crate::Fault;

struct Queue {
    ring: Ring,
    stop: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

#[derive(Default)]
pub(super) struct Queues(Mutex<BTreeMap<u32, Queue>>);

/// The addresses are the process's, and the runtime keeps them mapped until it destroys the queue.
#[derive(Clone, Copy)]
pub(super) struct Ring {
    pub(super) device: &'static Device,
    pub(super) gpu: usize,
    pub(super) start: u64,
    pub(super) size: u64,
    pub(super) read_pointer: u64,
    pub(super) write_pointer: u64,
}

/// Does the packet at a read position, and returns the next position; or `None` if it must wait.
pub(super) type Engine = fn(&Ring, u64) -> Result<Option<u64>, Fault>;

impl Ring {
    /// How far the GPU has got.
    pub(super) fn read(&self) -> &AtomicU64 {
        // SAFETY: see the type.
        unsafe { AtomicU64::from_ptr(self.read_pointer as _) }
    }

    fn written(&self) -> u64 {
        // SAFETY: see the type.
        unsafe { AtomicU64::from_ptr(self.write_pointer as _) }.load(SeqCst)
    }

    fn serve(&self, engine: Engine, stop: &AtomicBool) {
        const SHORTEST: Duration = Duration::from_micros(10);
        const LONGEST: Duration = Duration::from_millis(2);
        let mut pause = SHORTEST;
        while !stop.load(SeqCst) {
            let position = self.read().load(SeqCst);
            let step = || (position < self.written()).then(|| engine(self, position));
            // A dead thread would leave the program waiting for ever.
            let step = std::panic::catch_unwind(std::panic::AssertUnwindSafe(step));
            let bug = || Fault::unsupported("the virtual GPU has a bug: please report it".into());
            match step.unwrap_or_else(|_| Some(Err(bug()))) {
                Some(Ok(Some(next))) => {
                    self.read().store(next, SeqCst);
                    pause = SHORTEST;
                }
                Some(Err(fault)) => self.device.end(fault),
                _ => {
                    thread::park_timeout(pause);
                    pause = LONGEST.min(pause + pause / 4);
                }
            }
        }
    }
}

impl Queues {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<u32, Queue>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn create(&self, ring: Ring, engine: Engine) -> Result<u32, c_int> {
        let stop = Arc::new(AtomicBool::new(false));
        let flag = stop.clone();
        let thread = thread::Builder::new().name("virtual-gpu".into());
        let thread = thread.spawn(move || ring.serve(engine, &flag));
        let thread = thread.map_err(|_| libc::ENOMEM)?;
        let mut queues = self.lock();
        let id = queues.last_key_value().map_or(0, |(id, _)| id + 1);
        queues.insert(id, Queue { ring, stop, thread });
        Ok(id)
    }

    /// Returns when the thread has finished its packet, so that the ring can be freed.
    pub(super) fn destroy(&self, id: u32) {
        let queue = self.lock().remove(&id);
        if let Some(Queue { stop, thread, .. }) = queue {
            stop.store(true, SeqCst);
            thread.thread().unpark();
            let _ = thread.join();
        }
    }

    /// Waits until every queue is empty, but no longer than this: a kernel may be waiting for the host.
    pub(super) fn drain(&self, longest: Duration) {
        let start = Instant::now();
        let is_busy = |it: &Queue| it.ring.read().load(SeqCst) < it.ring.written();
        while self.lock().values().any(is_busy) && start.elapsed() < longest {
            thread::sleep(Duration::from_micros(200));
        }
    }
}
