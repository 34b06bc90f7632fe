//! What was found in a folder or archive, by path. Files that tell nothing are left out.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rocm_version::{Entry, FileTree};
use rocmkit_binary::Binary;
use serde::{Deserialize, Serialize};

use crate::names;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Item {
    Code(Box<Binary>),
    Text(String),
    /// Only the name matters.
    Name,
    /// A symbolic link, with its target as written.
    Link(String),
    /// Another name of the file at this path of the listing.
    Alias(String),
    /// Why a container that may be sound was not read.
    Unread(String),
    /// A link on disk that leads nowhere, with its target.
    DeadLink(String),
    /// What an input is, if nothing that can hold code.
    Other(Cow<'static, str>),
    /// A member of a zip on a server that was not read, and bytes of the zip that only it takes.
    Pending(Range<u64>),
    /// Why it could not be read. Variants are stored by number, so one that is skipped comes last.
    #[serde(skip)]
    Problem(String),
}

impl Item {
    /// Whether it is code, or could be.
    pub(crate) fn counts(&self) -> bool {
        matches!(self, Self::Code(_) | Self::Problem(_) | Self::Unread(_))
    }
}

/// One with a problem cannot be serialised, so no fault is remembered.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Listing(pub(crate) BTreeMap<String, Item>);

impl Listing {
    /// That of an input which could not be read at all.
    pub(crate) fn of_problem(cause: String) -> Self {
        Self([(String::new(), Item::Problem(cause))].into())
    }

    pub(crate) fn text(&self, path: &str) -> Option<&str> {
        match self.0.get(path)? {
            Item::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .keys()
            .filter_map(|path| Some((path.as_str(), self.text(path)?)))
    }

    /// The headers of its `METADATA`, if it is a wheel's.
    pub(crate) fn metadata(&self) -> Option<&str> {
        let is_own = |path: &str| path.ends_with("/METADATA") && path.matches('/').count() == 1;
        Some(self.texts().find(|it| is_own(it.0))?.1)
    }

    /// The members that were not read, each with bytes of the zip that only it takes.
    pub(crate) fn pending(&self) -> impl Iterator<Item = (&str, Range<u64>)> {
        self.0.iter().filter_map(|(path, item)| match item {
            Item::Pending(bytes) => Some((path.as_str(), bytes.clone())),
            _ => None,
        })
    }

    /// Of those, the [alternative builds](rocmkit_compat::alternative_builds).
    pub(crate) fn pending_builds(&self) -> Vec<(&str, bool)> {
        if self.pending().next().is_none() {
            return Vec::new();
        }
        let libraries = self
            .0
            .keys()
            .map(String::as_str)
            .filter(|it| names::is_library(it));
        let mut builds = rocmkit_compat::alternative_builds(&Vec::from_iter(libraries));
        builds.retain(|it| matches!(self.0[it.0], Item::Pending(_)));
        builds
    }

    /// What lies below `folder`, with paths relative to it.
    pub(crate) fn below<'a>(
        &'a self,
        folder: &str,
    ) -> impl Iterator<Item = (&'a str, &'a Item)> + use<'a> {
        let prefix = if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        };
        self.0
            .range(prefix.clone()..)
            .map_while(move |(path, item)| Some((path.strip_prefix(&prefix)?, item)))
    }

    pub(crate) fn remove_below(&mut self, folder: &str) {
        let paths = Vec::from_iter(
            self.below(folder)
                .map(|(path, _)| names::join(folder, path)),
        );
        paths.iter().for_each(|path| drop(self.0.remove(path)));
    }

    /// Puts `inner` below `folder`.
    pub(crate) fn put(&mut self, folder: &str, inner: Self) {
        self.0
            .extend(inner.0.into_iter().map(|(path, item)| match item {
                Item::Alias(first) => (
                    names::join(folder, &path),
                    Item::Alias(names::join(folder, &first)),
                ),
                item => (names::join(folder, &path), item),
            }));
    }

    /// Takes out what lies below each folder, as a listing of its own. No folder lies in another.
    pub(crate) fn take(&mut self, folders: &BTreeSet<&str>) -> Vec<Self> {
        // A hard link keeps the file, if its first name goes another way.
        let folder = |path| names::ancestors(path).find(|it| folders.contains(it));
        let copies = self.0.iter().filter_map(|(path, item)| match item {
            Item::Alias(first) if folder(first) != folder(path) => {
                Some((path.clone(), self.0.get(first)?.clone()))
            }
            _ => None,
        });
        self.0.extend(Vec::from_iter(copies));
        Vec::from_iter(folders.iter().map(|it| self.take_folder(it)))
    }

    fn take_folder(&mut self, folder: &str) -> Self {
        let prefix = format!("{folder}/");
        let inner = |(path, item): (&str, &Item)| {
            let item = match item {
                Item::Alias(first) => Item::Alias(first.strip_prefix(&prefix)?.to_owned()),
                item => item.clone(),
            };
            Some((path.to_owned(), item))
        };
        let taken = Self(self.below(folder).filter_map(inner).collect());
        self.remove_below(folder);
        taken
    }

    /// The path of the file that `path` leads to, through symbolic and hard links.
    pub(crate) fn follow(&self, path: &str) -> Option<String> {
        let real = key(&self.resolve(Path::new(path))?.0);
        Some(match self.0.get(&real)? {
            Item::Alias(first) => first.clone(),
            _ => real,
        })
    }
}

/// The listing's spelling of a path of its tree.
pub(crate) fn key(path: &Path) -> String {
    names::text(path.as_os_str().as_encoded_bytes())
        .replace(std::path::MAIN_SEPARATOR, "/")
        .trim_start_matches('/')
        .to_owned()
}

impl FileTree for Listing {
    fn entry(&self, path: &Path) -> Option<Entry> {
        let path = key(path);
        match self.0.get(&path) {
            Some(Item::Link(target)) => Some(Entry::Link(PathBuf::from(target))),
            Some(Item::DeadLink(_)) => None,
            Some(Item::Code(_)) if names::is_library(&path) => Some(Entry::File),
            // An archive is the folder of its members.
            _ if self.below(&path).next().is_some() => Some(Entry::Directory),
            item => item.map(|_| Entry::File),
        }
    }

    fn names(&self, path: &Path) -> io::Result<Vec<OsString>> {
        let mut names: Vec<_> = self
            .below(&key(path))
            .filter_map(|(path, _)| path.split('/').next())
            .collect();
        names.sort_unstable();
        names.dedup();
        Ok(names.into_iter().map(OsString::from).collect())
    }

    fn bytes(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let text = self
            .follow(&key(path))
            .and_then(|path| self.text(&path))
            .ok_or(io::ErrorKind::NotFound)?;
        Ok(text.bytes().take(limit).collect())
    }
}
