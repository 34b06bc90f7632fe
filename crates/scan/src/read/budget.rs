//! What one archive on disk, with all those inside it, may still cost.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering};

use super::invalid;
use crate::limits;

pub(super) struct Budget {
    entries: AtomicU64,
    bytes: AtomicU64,
    most_bytes: u64,
}

impl Budget {
    pub(super) fn for_file(len: u64) -> Self {
        let most_bytes = len
            .saturating_mul(limits::INFLATION)
            .clamp(limits::FREE_BYTES, limits::INFLATED_BYTES);
        Self {
            entries: AtomicU64::new(0),
            bytes: AtomicU64::new(0),
            most_bytes,
        }
    }

    /// Books entries and unpacked bytes, as an archive declares them and before they are read.
    pub(super) fn spend(&self, entries: u64, bytes: u64) -> io::Result<()> {
        let add = |total: &AtomicU64, amount: u64| {
            total
                .fetch_add(amount.min(1 << 44), Ordering::Relaxed)
                .saturating_add(amount)
        };
        if add(&self.entries, entries) > limits::ENTRIES {
            return Err(invalid(format_args!(
                "it has more than {} entries, which is the limit",
                limits::ENTRIES
            )));
        }
        if add(&self.bytes, bytes) > self.most_bytes {
            return Err(invalid(format_args!(
                "it unpacks to more than {} GiB, which is the limit for its size",
                self.most_bytes >> 30
            )));
        }
        Ok(())
    }

    /// Reads what no archive has declared to its end.
    pub(super) fn drain(&self, reader: &mut dyn Read) -> io::Result<()> {
        loop {
            match io::copy(&mut reader.take(1 << 20), &mut io::sink())? {
                0 => return Ok(()),
                count => self.spend(0, count)?,
            }
        }
    }
}
