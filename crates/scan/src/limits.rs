//! Bounds on one archive, each far above real packages. Past them it is reported as unreadable.
//! [`rocmkit_binary::limits`] has those on one file.

/// Archives within archives. A compressed `docker save` has three levels, and a `.conda` two.
pub const NESTING: u32 = 8;
/// Entries in an archive and those within it. A ROCm PyTorch image has about 400,000.
pub const ENTRIES: u64 = 4_000_000;
/// Bytes that an archive and those within it may unpack to. Such an image has under 100 GiB.
pub const INFLATED_BYTES: u64 = 512 << 30;
/// Past [`FREE_BYTES`], how many times its own size it may unpack to. Debian's rocSPARSE has 14.
pub const INFLATION: u64 = 400;
/// Bytes that an archive of any size may unpack to.
pub const FREE_BYTES: u64 = 4 << 30;
/// The largest squashfs, 7z archive or Debian package inside a compressed archive, as it is held in memory.
pub const BUFFERED_BYTES: u64 = 1 << 30;
/// Memory for what is kept of one input, a folder too: names, metadata and tables of code.
pub const LISTING_BYTES: u64 = 512 << 20;
/// Bytes of a metadata file such as `RECORD`, or of a name in a tar.
pub const TEXT_BYTES: u64 = 64 << 20;
/// Bytes of a path in an archive, or of a link's target: Linux's own limit.
pub(crate) const NAME_BYTES: usize = 4096;
/// Files of code that count a second time, because a link names them as another build.
pub(crate) const LINKED_BUILDS: usize = 1 << 16;
