//! The entry point: options and threads.

use std::path::Path;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use rocmkit_binary::{Positional, ReadAt, Reader};

use crate::{Inventory, Progress, read};

/// Reads files, folders, archives and images.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    pub(crate) reader: Reader,
    pub(crate) progress: &'a dyn Progress,
}

impl Default for Scanner<'_> {
    fn default() -> Self {
        Self {
            reader: Reader::new(),
            progress: &(),
        }
    }
}

impl<'a> Scanner<'a> {
    /// A scanner that lists targets and needs, but not kernels.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also lists each code object's kernels, which takes much longer.
    #[must_use]
    pub fn with_kernels(self) -> Self {
        Self {
            reader: self.reader.with_kernels(),
            ..self
        }
    }

    /// Reports progress.
    #[must_use]
    pub fn with_progress(self, progress: &'a dyn Progress) -> Self {
        Self { progress, ..self }
    }

    /// Reads one path. What cannot be read, the path itself included, is in [`Inventory::unreadable`].
    pub fn scan(&self, path: impl AsRef<Path>) -> Inventory {
        self.scan_all([path]).remove(0)
    }

    /// Reads several paths at once.
    pub fn scan_all<P: AsRef<Path>>(&self, paths: impl IntoIterator<Item = P>) -> Vec<Inventory> {
        let paths: Vec<_> = paths
            .into_iter()
            .map(|path| path.as_ref().to_owned())
            .collect();
        // Starting threads would take as long as reading one library's tables.
        if let [path] = &paths[..]
            && read::is_code(path)
        {
            return vec![read::input(self.reader, self.progress, path)];
        }
        in_pool(|| {
            paths
                .par_iter()
                .map(|path| read::input(self.reader, self.progress, path))
                .collect()
        })
    }

    pub(crate) fn scan_source(&self, name: &str, data: &dyn ReadAt, len: u64) -> Inventory {
        let data = Positional::new(data, len);
        let listing = in_pool(|| read::source(self.reader, self.progress, name, data, None));
        read::finish(listing, Path::new(name), false)
    }
}

/// Runs `work` where rayon has as many threads as can be had.
pub fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match pool() {
        Some(pool) => pool.install(work),
        // This thread is already in one.
        None => work(),
    }
}

/// A pool of as many threads as can be had, down to the calling one alone: login nodes allow few.
fn pool() -> Option<ThreadPool> {
    /// Each holds a few MiB, and one archive rarely has more large members.
    const MOST: usize = 8;
    if rayon::current_thread_index().is_some() {
        return None;
    }
    let asked = std::env::var("RAYON_NUM_THREADS")
        .ok()
        .and_then(|count| count.parse().ok())
        .filter(|&count| count > 0);
    let wanted = asked.unwrap_or_else(|| {
        std::thread::available_parallelism()
            .map_or(1, usize::from)
            .min(MOST)
    });
    let mut counts = std::iter::successors(Some(wanted), |&count| (count > 1).then_some(count / 2));
    let spawned = counts.find_map(|count| ThreadPoolBuilder::new().num_threads(count).build().ok());
    spawned.or_else(|| {
        ThreadPoolBuilder::new()
            .num_threads(1)
            .use_current_thread()
            .build()
            .ok()
    })
}
