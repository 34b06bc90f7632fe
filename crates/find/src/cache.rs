//! What earlier runs have read of files on servers. It holds facts, and no verdict.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use rocmkit_fetch::sha256;
use rocmkit_scan::afar::Facts;

use crate::host;

/// The folder `rocmkit` under `XDG_CACHE_HOME`. Any number of processes may share it.
pub struct Cache {
    folder: PathBuf,
    /// Tells this build of the program from any other, whose readers may differ.
    reader: String,
}

impl Cache {
    /// `None` if there is no home folder.
    pub fn open() -> Option<Self> {
        let program = env::current_exe().and_then(fs::metadata).ok()?;
        let build = (
            env!("CARGO_PKG_VERSION"),
            program.len(),
            program.modified().ok()?,
        );
        Some(Self {
            folder: host::xdg("XDG_CACHE_HOME", ".cache")?.join("rocmkit"),
            reader: format!("{build:?}"),
        })
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Removes every entry, and returns how many there were.
    pub fn clean(&self) -> io::Result<usize> {
        match fs::read_dir(self.entries()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(0),
            entries => {
                let count = entries?.count();
                fs::remove_dir_all(self.entries()).map(|()| count)
            }
        }
    }

    fn entries(&self) -> PathBuf {
        self.folder.join("facts")
    }

    fn name(&self, key: &str) -> String {
        sha256(format!("{} {key}", self.reader).as_bytes())
    }

    /// An entry starts with this, so one that is damaged or has another's name is a miss.
    fn seal(name: &str, facts: &[u8]) -> String {
        sha256(format!("{name} {}", sha256(facts)).as_bytes())
    }

    pub(crate) fn get(&self, key: &str) -> Option<Facts> {
        let name = self.name(key);
        let bytes = fs::read(Some(self.entries().join(&name)).filter(|it| it.is_file())?).ok()?;
        let (seal, facts) = bytes.split_at_checked(name.len())?;
        (seal == Self::seal(&name, facts).as_bytes()).then(|| Facts::from_bytes(facts))?
    }

    /// A cache that cannot be written only costs time.
    pub(crate) fn put(&self, key: &str, facts: &Facts) -> Option<()> {
        let (name, facts) = (self.name(key), facts.to_bytes()?);
        fs::create_dir_all(self.entries()).ok()?;
        let mut file = tempfile::NamedTempFile::new_in(self.entries()).ok()?;
        file.write_all(&[Self::seal(&name, &facts).as_bytes(), &facts].concat())
            .ok()?;
        file.persist(self.entries().join(name)).ok().map(drop)
    }
}
