//! A real machine, as its loader sees it.

use std::collections::BTreeMap;

use rocm_version::Folder;
use rocmkit_binary::Reader;
use rocmkit_smi::{Options, Variables};

use super::record::Record;
use super::search_path::SearchPath;
use super::tree::Unrecorded;

/// What a [`Machine`](rocmkit_compat::Machine) that was read keeps, so that libraries can be looked up later.
#[derive(Debug)]
pub(crate) struct System {
    pub(crate) files: Files,
    pub(crate) search_path: SearchPath,
    pub(crate) gpus: Option<Gpus>,
}

/// How to list its GPUs again, for a container that has other variables.
#[derive(Clone, Debug)]
pub(crate) struct Gpus {
    pub(crate) options: Options,
    /// The host's own.
    pub(crate) variables: Variables,
    /// The names of the groups that own the device files, by id.
    pub(crate) groups: BTreeMap<String, String>,
}

impl System {
    pub(crate) fn recorded(record: Record) -> Self {
        Self {
            search_path: record.search_path.clone(),
            files: Files::Recorded(Box::new(record)),
            gpus: None,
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
