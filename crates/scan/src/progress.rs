//! How a caller follows the work.

/// Is told of the work as it goes, from several threads.
pub trait Progress: Sync {
    /// More bytes are waiting to be read.
    fn found(&self, bytes: u64);
    /// So many of them have been read, or passed over.
    fn done(&self, bytes: u64);
}

impl Progress for () {
    fn found(&self, _: u64) {}
    fn done(&self, _: u64) {}
}
