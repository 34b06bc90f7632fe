//! Puts off Ctrl-C and `SIGTERM` while there is something to clean up.

use std::io;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, OnceLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// Whether a signal may end the process at once.
static AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// The signal that has come, or 0.
static PENDING: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// A signal that comes while this lives ends the process when it is dropped. There is one at a time.
pub(super) struct Deferral(());

impl Deferral {
    pub(super) fn new() -> Self {
        static HANDLERS: OnceLock<io::Result<()>> = OnceLock::new();
        // If they cannot be set, a signal still ends the process.
        HANDLERS.get_or_init(|| {
            [SIGINT, SIGTERM].into_iter().try_for_each(|signal| {
                flag::register_usize(signal, PENDING.clone(), signal as usize)?;
                flag::register_conditional_default(signal, AT_ONCE.clone()).map(drop)
            })
        });
        AT_ONCE.store(false, SeqCst);
        Self(())
    }

    pub(super) fn is_interrupted(&self) -> bool {
        PENDING.load(SeqCst) != 0
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        AT_ONCE.store(true, SeqCst);
        if self.is_interrupted() {
            let _ = low_level::emulate_default_handler(PENDING.load(SeqCst) as i32);
        }
    }
}
