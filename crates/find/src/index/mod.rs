//! The files that indexes list.

mod file;
mod links;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::OnceLock;
use std::thread;

use rocmkit_compat::Os;
use rocmkit_compat::knowledge::{Publisher, publishers};
use rocmkit_fetch::{Address, Client};

pub(crate) use self::file::File;
pub use self::file::Python;
pub(crate) use self::links::Link;
use crate::error::{Error, Result};
use crate::settings::{self, Settings};

pub(crate) struct Index {
    pub(crate) address: Address,
    /// The option of pip that names it.
    pub(crate) option: &'static str,
    pub(crate) publisher: Option<&'static Publisher>,
    /// Whether the search goes on if it cannot be reached. The user did not name such an index.
    is_optional: bool,
    /// The one page of a `--find-links`.
    flat: OnceLock<Result<Vec<Link>>>,
    failure: OnceLock<Error>,
}

impl Index {
    fn new(option: &'static str, place: &str, is_optional: bool) -> Result<Self> {
        Ok(Self {
            address: settings::address(place)?,
            option,
            publisher: None,
            is_optional,
            flat: OnceLock::new(),
            failure: OnceLock::new(),
        })
    }

    pub(crate) fn is_flat(&self) -> bool {
        self.option == "--find-links"
    }

    /// As a command names it.
    pub(crate) fn place(&self) -> String {
        let path = self.address.to_path().filter(|_| self.is_flat());
        path.map_or(self.address.to_string(), |it| {
            it.to_string_lossy().into_owned()
        })
    }

    fn links(&self, client: &Client, name: &str) -> Result<Vec<Link>> {
        let is_asked = |it: &Publisher| it.names.iter().any(|start| name.starts_with(start));
        if !self.publisher.is_none_or(is_asked) || self.failure.get().is_some() {
            return Ok(Vec::new());
        }
        let links = match self.is_flat() {
            true => self
                .flat
                .get_or_init(|| self.page(client, &self.address))
                .clone(),
            false => self.page(client, &self.address.folder(name)),
        };
        links.or_else(|error| match self.is_optional {
            true => Ok(self
                .failure
                .set(error)
                .map(|()| Vec::new())
                .unwrap_or_default()),
            false => Err(error),
        })
    }

    fn page(&self, client: &Client, address: &Address) -> Result<Vec<Link>> {
        if let Some(path) = address.to_path() {
            let is_absent =
                !self.is_flat() && !path.exists() && path.parent().is_some_and(|it| it.is_dir());
            return if is_absent {
                Ok(Vec::new())
            } else {
                links::of_path(&path, !self.is_flat())
            };
        }
        match client.page(address, links::FORMS) {
            // An index on S3 answers 403 for a name that it lacks.
            Err(error) if !self.is_flat() && matches!(error.status(), Some(403 | 404)) => {
                Ok(Vec::new())
            }
            page => {
                let page = page?;
                links::of_page(&page.address, &rocm_version::decode(&page.bytes))
            }
        }
    }
}

/// The indexes of one search, in order, and what they have answered.
pub(crate) struct Catalog<'a> {
    client: &'a Client,
    pub(crate) indexes: Vec<Index>,
    takes_first_index: bool,
    files: RefCell<HashMap<String, Vec<Rc<File>>>>,
}

impl<'a> Catalog<'a> {
    /// The places that `given` names, over the user's own.
    pub(crate) fn of_installer(
        client: &'a Client,
        user: &Settings,
        given: &Settings,
    ) -> Result<Self> {
        let mut all = user.clone().under(given);
        let is_default = all.index_url.is_none() && !all.no_index;
        let has_others = all.names_places();
        if is_default {
            all.index_url = all
                .default_index()
                .map(Some)
                .or_else(|it| if has_others { Ok(None) } else { Err(it) })?;
        }
        let mut catalog = Self::of_places(client, &all)?;
        for index in &mut catalog.indexes {
            // pip only warns of these.
            index.is_optional = match index.option {
                "--index-url" => is_default && has_others,
                "--find-links" => !given.names(&index.address),
                _ => false,
            };
        }
        catalog.takes_first_index = user.takes_first_index;
        Ok(catalog)
    }

    /// Only the places that `settings` names, in uv's order.
    pub(crate) fn of_places(client: &'a Client, settings: &Settings) -> Result<Self> {
        let indexes = (settings
            .extra_index_urls
            .iter()
            .map(|it| ("--extra-index-url", it)))
        .chain(settings.index_url.iter().map(|it| ("--index-url", it)))
        .filter(|_| !settings.no_index);
        let all = settings
            .find_links
            .iter()
            .map(|it| ("--find-links", it))
            .chain(indexes);
        Ok(Self {
            client,
            indexes: all
                .map(|it| Index::new(it.0, it.1, false))
                .collect::<Result<_>>()?,
            takes_first_index: false,
            files: RefCell::default(),
        })
    }

    /// With the publishers' indexes first.
    pub(crate) fn after_publishers(mut self, os: Os) -> Result<Self> {
        let index = |it: &'static Publisher| {
            Ok(Index {
                publisher: Some(it),
                ..Index::new(it.option, it.url, true)?
            })
        };
        self.indexes
            .splice(..0, publishers(os).map(index).collect::<Result<Vec<_>>>()?);
        self.takes_first_index = false;
        Ok(self)
    }

    /// Every file of the package with this canonical name.
    pub(crate) fn files(&self, name: &str) -> Result<Vec<Rc<File>>> {
        if let Some(files) = self.files.borrow().get(name) {
            return Ok(files.clone());
        }
        let client = self.client;
        let pages = thread::scope(|scope| {
            let asked = self.indexes.iter().map(|it| {
                (
                    it,
                    thread::Builder::new().spawn_scoped(scope, || it.links(client, name)),
                )
            });
            // Login nodes allow few threads.
            let answer =
                |(index, thread): (&Index, std::io::Result<thread::ScopedJoinHandle<_>>)| {
                    thread
                        .ok()
                        .and_then(|it| it.join().ok())
                        .unwrap_or_else(|| index.links(client, name))
                };
            Vec::from_iter(Vec::from_iter(asked).into_iter().map(answer))
        });
        let mut files = Vec::new();
        for (number, links) in pages.into_iter().enumerate() {
            let before = files.len();
            let found = links?
                .into_iter()
                .filter_map(|it| File::new(it, Some(number)));
            files.extend(found.filter(|it| it.name == name).map(Rc::new));
            if self.takes_first_index && files.len() > before && !self.indexes[number].is_flat() {
                break;
            }
        }
        self.files
            .borrow_mut()
            .insert(name.to_owned(), files.clone());
        Ok(files)
    }

    /// Why some indexes could not be searched: a line for each server.
    pub(crate) fn failures(&self) -> Vec<&Error> {
        let mut failed =
            Vec::from_iter(self.indexes.iter().filter(|it| it.failure.get().is_some()));
        failed.dedup_by_key(|it| it.publisher.map_or(it.place(), |it| it.owner.to_owned()));
        failed
            .into_iter()
            .filter_map(|it| it.failure.get())
            .collect()
    }

    /// Whether one of those is a server, and not a folder that the user's settings name.
    pub(crate) fn lacks_a_server(&self) -> bool {
        self.indexes
            .iter()
            .any(|it| it.failure.get().is_some() && it.address.to_path().is_none())
    }

    /// Where it looks, in words.
    pub(crate) fn places(&self) -> String {
        let place = |it: &Index| {
            it.publisher
                .map_or(it.place(), |it| format!("{}'s indexes", it.owner))
        };
        let mut places = Vec::from_iter(self.indexes.iter().map(place));
        places.dedup();
        if places.is_empty() {
            "no index".to_owned()
        } else {
            places.join(", ")
        }
    }
}
