//! Reads files and images on servers, no further than is asked, and remembers what it has read.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet, VecDeque};
use std::fs;
use std::rc::Rc;

use rocmkit_compat::knowledge::rocm_requirements;
use rocmkit_fetch::{Address, Client, Image, Remote};
use rocmkit_scan::Scanner;
use rocmkit_scan::afar::{Depth, Facts, zip_directory};

use crate::cache::Cache;
use crate::error::{Error, Result};
use crate::index::File;

/// A smaller file is read whole at once.
const SMALL: u64 = 256 << 10;
/// Files that stay open, each with its directory in memory.
const OPEN: usize = 8;

pub(crate) struct Reader<'a> {
    client: &'a Client,
    cache: Option<Cache>,
    scanner: Scanner<'a>,
    facts: RefCell<HashMap<Address, Facts>>,
    metadata: RefCell<HashMap<Address, Rc<str>>>,
    open: RefCell<VecDeque<(Address, Rc<Remote<'a>>)>>,
    /// How many bytes of files have come.
    pub(crate) received: Cell<u64>,
}

pub(crate) fn whole() -> Depth {
    Depth::Without(HashSet::new())
}

fn reaches(facts: &Facts, depth: &Depth) -> bool {
    match depth {
        Depth::Listing => true,
        Depth::Without(spare) => facts.pending().all(|it| spare.contains(it.0)),
    }
}

/// As reports call a file.
pub(crate) fn shown(address: &Address) -> String {
    match address.to_path() {
        Some(path) => path.to_string_lossy().into_owned(),
        // `+` is read as part of a wheel's version.
        None => address.to_string().replace("%2B", "+").replace("%2b", "+"),
    }
}

impl<'a> Reader<'a> {
    pub(crate) fn new(client: &'a Client, cache: Option<Cache>, scanner: Scanner<'a>) -> Self {
        Self {
            client,
            cache,
            scanner,
            facts: RefCell::default(),
            metadata: RefCell::default(),
            open: RefCell::default(),
            received: Cell::new(0),
        }
    }

    /// What a file holds, to that depth or further.
    pub(crate) fn facts(&self, address: &Address, depth: &Depth) -> Result<Facts> {
        if let Some(facts) = self
            .facts
            .borrow()
            .get(address)
            .filter(|it| reaches(it, depth))
        {
            return Ok(facts.clone());
        }
        let is_wheel = address.file_name().ends_with(".whl");
        let whole = whole();
        let depth = if is_wheel { depth } else { &whole };
        let facts = match address.to_path() {
            Some(path) => {
                let read = |file: fs::File| {
                    Ok(Facts::read(
                        &self.scanner,
                        &shown(address),
                        &file,
                        file.metadata()?.len(),
                        depth,
                    ))
                };
                fs::File::open(&path)
                    .and_then(read)
                    .map_err(|it| Error::reading(&path, it))?
            }
            None => {
                let remote = self.remote(address)?;
                let before = remote.received();
                let is_worth_a_part = remote.has_ranges() && remote.size() > SMALL;
                let facts = self.cached_or_read(
                    address,
                    &remote,
                    if is_worth_a_part { depth } else { &whole },
                )?;
                self.received
                    .set(self.received.get() + remote.received() - before);
                facts
            }
        };
        self.facts
            .borrow_mut()
            .insert(address.clone(), facts.clone());
        Ok(facts)
    }

    fn remote(&self, address: &Address) -> Result<Rc<Remote<'a>>> {
        let mut open = self.open.borrow_mut();
        if let Some((_, remote)) = open.iter().find(|it| it.0 == *address) {
            return Ok(remote.clone());
        }
        let remote = Rc::new(Remote::open(self.client, address)?);
        open.push_front((address.clone(), remote.clone()));
        open.truncate(OPEN);
        Ok(remote)
    }

    /// An entry is looked up by the hash that the index states, but only ever written under one that was computed.
    fn cached_or_read(&self, address: &Address, remote: &Remote, depth: &Depth) -> Result<Facts> {
        let fingerprint = remote.fingerprint()?;
        let keys = [remote.finish()?.or(address.sha256()), fingerprint.clone()];
        let mut cached = keys
            .iter()
            .flatten()
            .filter_map(|it| self.cache.as_ref()?.get(it));
        if let Some(facts) = cached.find(|it| reaches(it, depth)) {
            return Ok(facts);
        }

        let (size, directory) = (remote.size(), zip_directory(remote, remote.size()));
        let is_in_order = directory
            .map(|it| remote.hold_from(it))
            .transpose()?
            .unwrap_or(address.sha256().is_some());
        let mut scanner = self.scanner;
        let mut is_whole = false;
        match depth {
            Depth::Listing => scanner = scanner.with_progress(&()),
            Depth::Without(spare) if is_in_order => {
                let known = self.facts.borrow();
                let pending = known.get(address).into_iter().flat_map(Facts::pending);
                let mut gaps =
                    Vec::from_iter(pending.filter(|it| spare.contains(it.0)).map(|it| it.1));
                gaps.sort_by_key(|it| it.start);
                let starts = [0].into_iter().chain(gaps.iter().map(|it| it.end));
                remote.plan(
                    starts
                        .zip(gaps.iter().map(|it| it.start).chain([size]))
                        .map(|it| it.0..it.1),
                );
                is_whole = gaps.is_empty();
            }
            Depth::Without(_) => {}
        }
        let facts = Facts::read(&scanner, &shown(address), remote, size, depth);
        is_whole.then(|| remote.read_rest()).transpose()?;
        let hash = remote
            .finish()?
            .filter(|_| facts.pending().next().is_none());
        for key in hash.iter().chain(&fingerprint) {
            self.cache.as_ref().and_then(|it| it.put(key, &facts));
        }
        Ok(facts)
    }

    /// What a package's file holds. AMD's `rocm` holds nothing that counts, and is never built or read.
    pub(crate) fn package(&self, file: &File, depth: &Depth) -> Result<Facts> {
        match rocm_metadata(file) {
            Some(text) => Ok(Facts::of_metadata(text)),
            None => self.facts(&file.link.address, depth),
        }
    }

    /// The headers of a package's `METADATA`: none for a source archive, or for a wheel that is damaged.
    pub(crate) fn metadata(&self, file: &File) -> Result<Rc<str>> {
        if let Some(text) = self.metadata.borrow().get(&file.link.address) {
            return Ok(text.clone());
        }
        let alone = file
            .link
            .metadata
            .as_ref()
            .filter(|it| it.to_path().is_none() && file.is_wheel());
        let text: Rc<str> = match alone.map(|it| self.client.page(it, "*/*")) {
            Some(Ok(page)) => rocm_version::decode(&page.bytes).into(),
            // Mirrors copy the attribute, and not always the file.
            Some(Err(error)) if error.status().is_none() => return Err(error.into()),
            _ if file.is_wheel() => self
                .facts(&file.link.address, &Depth::Listing)?
                .metadata()
                .unwrap_or_default()
                .into(),
            _ => rocm_metadata(file).unwrap_or_default().into(),
        };
        self.metadata
            .borrow_mut()
            .insert(file.link.address.clone(), text.clone());
        Ok(text)
    }

    /// What `docker://…` holds. Each layer is read whole, and held to its digest.
    pub(crate) fn image(&self, name: &str) -> Result<Facts> {
        let image = Image::open(self.client, name)?;
        let mut layers = Vec::new();
        for blob in image.layers {
            let key = format!("layer {}", blob.sha256);
            let facts = match self.cache.as_ref().and_then(|it| it.get(&key)) {
                Some(facts) => facts,
                None => {
                    let remote = Remote::open(self.client, &blob.address)?;
                    remote.plan(std::iter::once(0..remote.size()));
                    let facts =
                        Facts::of_layer(&self.scanner, &blob.sha256, &remote, remote.size());
                    remote.read_rest()?;
                    remote.finish()?;
                    self.cache.as_ref().and_then(|it| it.put(&key, &facts));
                    facts
                }
            };
            layers.push((blob.sha256, facts));
        }
        Ok(Facts::of_image(&image.config, layers))
    }
}

/// Whether it is AMD's `rocm`, whose requirements come from a table.
pub(crate) fn is_rocm_source(file: &File) -> bool {
    file.name == "rocm" && !file.is_wheel() && file.version.release()[0] > 0
}

fn rocm_metadata(file: &File) -> Option<String> {
    let version = &file.version;
    let lines = |(name, extra)| match extra {
        Some(extra) => format!(
            "Provides-Extra: {extra}\nRequires-Dist: {name}=={version}; extra == '{extra}'\n"
        ),
        None => format!("Requires-Dist: {name}=={version}\n"),
    };
    is_rocm_source(file).then(|| {
        format!(
            "Name: rocm\nVersion: {version}\n{}",
            String::from_iter(rocm_requirements().map(lines))
        )
    })
}
