//! A real machine, as its loader sees it.

use rocm_version::Folder;
use rocmkit_binary::Reader;

use super::record::Record;
use super::search_path::SearchPath;
use super::tree::Unrecorded;

/// What a [`Machine`](rocmkit_compat::Machine) that was read keeps, so that libraries can be looked up later.
#[derive(Debug)]
pub(crate) struct System {
    pub(crate) files: Files,
    pub(crate) search_path: SearchPath,
}

impl System {
    pub(crate) fn recorded(record: Record) -> Self {
        Self {
            search_path: record.search_path.clone(),
            files: Files::Recorded(Box::new(record)),
        }
    }
}

#[derive(Debug)]
pub(crate) enum Files {
    /// With the reader to use on them.
    Live(Folder, Reader),
    Recorded(Box<Record>),
    Unrecorded(Unrecorded),
}
