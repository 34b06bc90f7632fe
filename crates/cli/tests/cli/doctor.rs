//! `rocmkit doctor`.
