//! Folders and files on disk.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, FileType, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rayon::prelude::*;
use rocmkit_binary::Positional;

use super::budget::Budget;
use super::invalid;
use super::place::{Data, Place};
use super::sniff::{self, Content};
use super::walk::Walk;
use crate::listing::Item;
use crate::names;

pub(super) fn lone_file(walk: &Walk, path: &Path, metadata: &Metadata) -> io::Result<()> {
    if !metadata.is_file() {
        return Err(special(metadata.file_type()));
    }
    let file = open(path)?;
    walk.whole("", Positional::new(&file, file.metadata()?.len()))
}

/// A file of interest. Those are read after the walk, once each and the largest first.
struct Found {
    name: String,
    path: PathBuf,
    content: Content,
    within: Within,
    len: u64,
    identity: Option<(u64, u64)>,
}

/// What a folder lies in.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Nothing,
    /// An unpacked image, out of which no link is followed.
    Image,
    /// As in an image's layer, links are kept as they are written.
    Sandbox,
}

struct Folder<'a> {
    walk: &'a Walk<'a>,
    root: PathBuf,
    found: Mutex<Vec<Found>>,
    /// The folders outside the root that links have led to.
    followed: Mutex<HashSet<PathBuf>>,
}

pub(super) fn read(walk: &Walk, root: &Path) {
    let real_root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
    let folder = Folder {
        walk,
        root: real_root,
        found: Mutex::default(),
        followed: Mutex::default(),
    };
    rayon::scope(|scope| folder.list(scope, root, "", Within::Nothing));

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
    walk.progress.found(found.iter().map(|file| file.len).sum());
    found.iter().par_bridge().for_each(|file| {
        let place = Place {
            path: &file.name,
            depth: 0,
            in_system: file.within == Within::Sandbox,
            budget: &Budget::for_file(file.len),
        };
        let read = |opened| walk.file(place, Data::Seekable(Positional::new(&opened, file.len)));
        walk.report(&file.name, open(&file.path).and_then(read));
        if matches!(file.content, Content::Code | Content::Text) {
            walk.progress.done(file.len);
        }
    });
}

impl<'a> Folder<'a> {
    fn list<'s>(&'s self, scope: &rayon::Scope<'s>, folder: &Path, name: &str, mut within: Within) {
        let listed = fs::read_dir(folder).and_then(|entries| {
            let entries = entries
                .map(|it| it.map(|it| (it.file_name(), it)))
                .collect::<io::Result<Vec<_>>>()?;
            let has = |name: &str| entries.iter().any(|(file, _)| file == name);
            if has(names::SANDBOX_MARK) {
                self.walk.note_system(name);
                within = Within::Sandbox;
            } else if within == Within::Nothing
                && (has("oci-layout") || has("manifest.json") && has("repositories"))
            {
                within = Within::Image;
            }
            for (file, entry) in entries {
                let name = names::join(name, &names::text(file.as_encoded_bytes()));
                let result = entry.file_type().and_then(|kind| match () {
                    () if kind.is_file() && !self.walk.wants(&name) => Ok(()),
                    () => self.entry(scope, entry.path(), &name, kind, within),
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
        within: Within,
    ) -> io::Result<()> {
        if kind.is_dir() {
            let name = name.to_owned();
            scope.spawn(move |scope| self.list(scope, &path, &name, within));
        } else if kind.is_file() {
            self.file(path, name, within)?;
        } else if within == Within::Sandbox && kind.is_symlink() {
            let target = names::text(fs::read_link(path)?.as_os_str().as_encoded_bytes());
            self.walk.record.add(name, Item::Link(target));
        } else if kind.is_symlink() {
            self.link(scope, path, name, within)?;
        } else if is_fifo(kind) && within != Within::Sandbox || names::promises_code(name) {
            return Err(special(kind));
        }
        Ok(())
    }

    fn file(&self, path: PathBuf, name: &str, within: Within) -> io::Result<()> {
        let mut file = open(&path)?;
        if let Some(content) = self.walk.is_of_interest(name, &sniff::start(&mut file)?)? {
            let metadata = file.metadata()?;
            let identity = identity(&metadata).filter(|_| content == Content::Code);
            let found = Found {
                name: name.to_owned(),
                path,
                content,
                within,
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
    fn link<'s>(
        &'s self,
        scope: &rayon::Scope<'s>,
        path: PathBuf,
        name: &str,
        within: Within,
    ) -> io::Result<()> {
        let real = match path.canonicalize() {
            Err(error)
                if error.kind() == io::ErrorKind::NotFound && !names::promises_code(name) =>
            {
                let target = names::text(fs::read_link(path)?.as_os_str().as_encoded_bytes());
                self.walk.record.add(name, Item::DeadLink(target));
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
        if within == Within::Image {
            return Err(invalid("it is a link that leads out of the image"));
        }
        let kind = fs::metadata(&real)?.file_type();
        // USB disks and RAM disks lie below `/run` and `/dev`.
        let is_kernels = real.starts_with("/proc") || real.starts_with("/sys");
        let is_system = is_kernels
            || ["/dev", "/run"].iter().any(|it| match kind.is_dir() {
                true => real == Path::new(it),
                false => real.starts_with(it) && !kind.is_file(),
            });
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
        if is_wanted && (!is_system || names::promises_code(name)) {
            self.entry(scope, path, name, kind, within)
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
