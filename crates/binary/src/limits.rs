//! Bounds on one file, each far above any real one. Past them, reading stops with
//! [`ErrorKind::Limit`](crate::ErrorKind::Limit).

/// Entries in one offload bundle. The widest real bundles have about 30.
pub const BUNDLE_ENTRIES: u64 = 1024;
/// Code objects in one file. ROCm's torch has about 20,000 in its largest library.
pub const CODE_OBJECTS: u64 = 2_000_000;
/// Bytes in one table: section headers, a note, a table of contents.
pub const TABLE_BYTES: u64 = 256 << 20;
/// Needed libraries, and symbol versions, of one file.
pub const LINK_ENTRIES: u64 = 65_536;
/// Bytes inflated from one file's compressed containers, to list their targets.
pub const INFLATED_BYTES: u64 = 4 << 30;
/// The same when kernels are listed, which inflates every container whole.
pub const INFLATED_BYTES_WITH_KERNELS: u64 = 256 << 30;
/// Memory for one xz decoder. `xz -9` needs 65 MiB.
pub const XZ_MEMORY: u64 = 1 << 30;
/// How often a stream is read again from its start to reach a table behind its position.
pub const REWINDS: u32 = 8;
