//! Folders and files on disk.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, FileType, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rayon::prelude::*;
use rocmkit_binary::{Positional, ReadAt};

use super::budget::Budget;
use super::sniff::{Content, SNIFF_BYTES};
use super::{Data, Place, Walk, invalid};
use crate::listing::Item;
use crate::names;

pub(super) fn lone_file(walk: &Walk, path: &Path, metadata: &Metadata) -> io::Result<()> {
    if !metadata.is_file() {
        return Err(special(metadata.file_type()));
    }
    let file = open(path)?;
    walk.whole(Positional::new(&file, file.metadata()?.len()))
}

/// A file of interest. Those are read after the walk, once each and the largest first.
struct Found {
    name: String,
    path: PathBuf,
    content: Content,
    len: u64,
    identity: Option<(u64, u64)>,
}

struct Folder<'a> {
    walk: &'a Walk<'a>,
    root: PathBuf,
    /// Whether it is an unpacked image, out of which no link is followed.
    is_image: bool,
    found: Mutex<Vec<Found>>,
    /// The folders outside the root that links have led to.
    followed: Mutex<HashSet<PathBuf>>,
}

pub(super) fn read(walk: &Walk, root: &Path) {
    let real_root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
    let folder = Folder {
        walk,
        root: real_root,
        is_image: root.join("oci-layout").exists()
            || root.join("manifest.json").exists() && root.join("repositories").exists(),
        found: Mutex::default(),
        followed: Mutex::default(),
    };
    rayon::scope(|scope| folder.list(scope, root, "", false));

    let mut found = folder
        .found
        .into_inner()
        .unwrap_or_else(|poisoned| poisoned.into_inner());
    found.sort_by(|a, b| (b.len, &a.name).cmp(&(a.len, &b.name)));
    let mut first_names = HashMap::new();
    found.retain(|file| {
        let first = file.identity.map(|identity| {
            first_names
                .entry(identity)
                .or_insert_with(|| file.name.clone())
        });
        first
            .filter(|first| **first != file.name)
            .map(|first| walk.record.add(&file.name, Item::Alias(first.clone())))
            .is_none()
    });
    walk.scanner
        .progress
        .found(found.iter().map(|file| file.len).sum());
    found.iter().par_bridge().for_each(
        |Found {
             name,
             path,
             content,
             len,
             ..
         }| {
            let place = Place {
                path: name,
                depth: 0,
                in_layer: false,
                budget: &Budget::for_file(*len),
            };
            walk.report(
                name,
                open(path).and_then(|file| {
                    walk.content(
                        place,
                        *content,
                        Data::Seekable(Positional::new(&file, *len)),
                    )
                }),
            );
            if matches!(content, Content::Code | Content::Text) {
                walk.scanner.progress.done(*len);
            }
        },
    );
}

impl<'a> Folder<'a> {
    /// In a sandbox, as in an image's layer, links are kept as they are written and archives are only data.
    fn list<'s>(
        &'s self,
        scope: &rayon::Scope<'s>,
        folder: &Path,
        name: &str,
        mut in_sandbox: bool,
    ) {
        let listed = fs::read_dir(folder).and_then(|entries| {
            let entries = entries
                .map(|it| it.map(|it| (it.file_name(), it)))
                .collect::<io::Result<Vec<_>>>()?;
            if entries.iter().any(|(file, _)| file == names::SANDBOX_MARK) {
                self.walk
                    .note_sandbox(&names::join(name, names::SANDBOX_MARK));
                in_sandbox = true;
            }
            for (file, entry) in entries {
                let name = names::join(name, &file.to_string_lossy());
                let result = entry.file_type().and_then(|kind| match () {
                    () if kind.is_file() && !self.walk.wants(&name) => Ok(()),
                    () => self.entry(scope, entry.path(), &name, kind, in_sandbox),
                });
                self.walk.report(&name, result);
            }
            Ok(())
        });
        self.walk.report(name, listed);
    }

    fn entry<'s>(
        &'s self,
        scope: &rayon::Scope<'s>,
        path: PathBuf,
        name: &str,
        kind: FileType,
        in_sandbox: bool,
    ) -> io::Result<()> {
        if kind.is_dir() {
            let name = name.to_owned();
            scope.spawn(move |scope| self.list(scope, &path, &name, in_sandbox));
        } else if kind.is_file() {
            self.file(path, name, in_sandbox)?;
        } else if in_sandbox && kind.is_symlink() {
            let target = fs::read_link(path)?.to_string_lossy().into_owned();
            self.walk.record.add(name, Item::Link(target));
        } else if kind.is_symlink() {
            self.link(scope, path, name)?;
        } else if is_fifo(kind) && !in_sandbox || names::promises_code(name, false) {
            return Err(special(kind));
        }
        Ok(())
    }

    fn file(&self, path: PathBuf, name: &str, in_sandbox: bool) -> io::Result<()> {
        let file = open(&path)?;
        let mut start = [0; SNIFF_BYTES];
        let len = file.read_at(&mut start, 0)?;
        if let Some(content) = self.walk.is_of_interest(name, in_sandbox, &start[..len])? {
            let metadata = file.metadata()?;
            let identity = identity(&metadata).filter(|_| content != Content::Text);
            let found = Found {
                name: name.to_owned(),
                path,
                content,
                len: metadata.len(),
                identity,
            };
            self.found
                .lock()
                .unwrap_or_else(|poisoned| poisoned.into_inner())
                .push(found);
        }
        Ok(())
    }

    /// A link to something inside is only another name. One that leads outside is followed, as
    /// some installers link every file to a cache.
    fn link<'s>(&'s self, scope: &rayon::Scope<'s>, path: PathBuf, name: &str) -> io::Result<()> {
        let real = match path.canonicalize() {
            Err(error)
                if error.kind() == io::ErrorKind::NotFound
                    && !names::promises_code(name, false) =>
            {
                return Ok(());
            }
            real => real.map_err(|error| {
                invalid(format_args!("it is a link that leads nowhere: {error}"))
            })?,
        };
        if let Ok(inside) = real.strip_prefix(&self.root) {
            self.walk.record.add(
                name,
                Item::Link(format!("/{}", crate::listing::key(inside))),
            );
            return Ok(());
        }
        if self.is_image {
            return Ok(());
        }
        let kind = fs::metadata(&real)?.file_type();
        let is_system = ["/proc", "/sys", "/dev", "/run"]
            .iter()
            .any(|it| real.starts_with(it));
        let is_wanted = match kind.is_dir() {
            true => {
                !self.root.starts_with(&real)
                    && self
                        .followed
                        .lock()
                        .is_ok_and(|mut followed| followed.insert(real))
            }
            false => self.walk.wants(name),
        };
        if is_wanted && (!is_system || names::promises_code(name, false)) {
            self.entry(scope, path, name, kind, false)
        } else {
            Ok(())
        }
    }
}

fn special(kind: FileType) -> io::Error {
    invalid(if is_fifo(kind) {
        "it is a FIFO, not a regular file"
    } else {
        "it is not a regular file"
    })
}

/// Opens without waiting, in case a FIFO has just taken the file's place.
pub(super) fn open(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    options.read(true).open(path)
}

#[cfg(unix)]
fn is_fifo(kind: FileType) -> bool {
    std::os::unix::fs::FileTypeExt::is_fifo(&kind)
}

#[cfg(not(unix))]
fn is_fifo(_: FileType) -> bool {
    false
}

/// What hard links to one file share.
#[cfg(unix)]
fn identity(metadata: &Metadata) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    Some((metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identity(_: &Metadata) -> Option<(u64, u64)> {
    None
}
