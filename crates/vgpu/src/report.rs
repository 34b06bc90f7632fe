//! What the drivers of a session tell it: one line of JSON for each event, appended to one file.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

const FILE: &str = "events.jsonl";

#[derive(Serialize, Deserialize)]
pub(crate) enum Event {
    Opened,
    Skipped,
    Fault(Fault),
}

impl Event {
    pub(crate) fn append(&self, folder: &Path) -> io::Result<()> {
        let mut line = serde_json::to_vec(self)?;
        line.push(b'\n');
        let mut options = OpenOptions::new();
        let mut file = options.create(true).append(true).open(folder.join(FILE))?;
        file.write_all(&line)
    }
}

/// Why the virtual GPU ended a process.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fault {
    /// The symbol of the kernel that was running, if one was and it has a name.
    pub kernel: Option<String>,
    /// What happened, and where.
    pub message: String,
    /// Whether the virtual GPU lacks something, so that the program may be right.
    pub unsupported: bool,
}

impl Fault {
    /// The process's exit code: 1 for its own fault, and 3 for "cannot tell".
    pub fn exit_code(&self) -> u8 {
        if self.unsupported { 3 } else { 1 }
    }
}

/// What happened on the virtual GPUs, over all of a session's processes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Whether a runtime talked to the driver.
    pub opened: bool,
    /// How many launches were skipped.
    pub skipped: u64,
    /// The faults, in the order in which they came.
    pub faults: Vec<Fault>,
}

impl Report {
    pub(crate) fn read(folder: &Path) -> io::Result<Self> {
        let mut report = Self::default();
        let path = folder.join(FILE);
        if path.exists() {
            for line in fs::read_to_string(path)?.lines() {
                match serde_json::from_str(line)? {
                    Event::Opened => report.opened = true,
                    Event::Skipped => report.skipped += 1,
                    Event::Fault(fault) => report.faults.push(fault),
                }
            }
        }
        Ok(report)
    }
}
