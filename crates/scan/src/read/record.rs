//! What the threads of one walk have found, within a bound on its memory.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use rocmkit_binary::{Binary, CodeObject, Container};

use super::invalid;
use crate::limits::LISTING_BYTES;
use crate::listing::{Item, Listing};
use crate::names::{self, Treatment};

#[derive(Default)]
pub(super) struct Record {
    items: Mutex<Vec<(String, Item)>>,
    /// Each archive, and whether it was read.
    archives: Mutex<Vec<(String, bool)>>,
    bytes: AtomicU64,
}

impl Record {
    /// Past the bound the item is dropped, and the listing says so.
    pub(super) fn add(&self, path: &str, item: Item) {
        if self.hold(path.len() + size(&item)).is_ok() {
            let mut items = self.items.lock().unwrap_or_else(PoisonError::into_inner);
            items.push((path.to_owned(), item));
        }
    }

    pub(super) fn archive(&self, path: &str, is_read: bool) {
        if self.hold(path.len() + size_of::<(String, bool)>()).is_ok() {
            let mut archives = self.archives.lock().unwrap_or_else(PoisonError::into_inner);
            archives.push((path.to_owned(), is_read));
        }
    }

    /// Books memory. Once this has failed it always does, which ends the walk early.
    pub(super) fn hold(&self, bytes: usize) -> io::Result<()> {
        let bytes = bytes as u64;
        if self.bytes.fetch_add(bytes, Ordering::Relaxed) + bytes > LISTING_BYTES {
            return Err(invalid(format_args!(
                "listing it takes more than {} MiB of memory, which is the limit",
                LISTING_BYTES >> 20
            )));
        }
        Ok(())
    }

    /// The listing, and each archive with whether it was read.
    pub(super) fn finish(self) -> (Listing, Vec<(String, bool)>) {
        if let Err(error) = self.hold(0) {
            return (Listing::of_problem(error.to_string()), Vec::new());
        }
        let mut listing = Listing::default();
        for (path, item) in self
            .items
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
        {
            // The last of a name wins, as in unpacking, but nothing hides a fault.
            if !matches!(
                listing.0.get(&path),
                Some(Item::Problem(_) | Item::Unread(_))
            ) {
                listing.0.insert(path, item);
            }
        }
        // Metadata counts under each of its names.
        let copy = |(path, item): (&String, &Item)| match item {
            Item::Alias(first) if names::treatment(path) == Treatment::Text => {
                let text = listing.text(first).filter(|it| {
                    self.bytes.fetch_add(it.len() as u64, Ordering::Relaxed) < LISTING_BYTES
                })?;
                Some((path.clone(), Item::Text(text.to_owned())))
            }
            _ => None,
        };
        let copies = Vec::from_iter(listing.0.iter().filter_map(copy));
        listing.0.extend(copies);
        let archives = self.archives.into_inner();
        (listing, archives.unwrap_or_else(PoisonError::into_inner))
    }
}

fn size(item: &Item) -> usize {
    size_of::<(String, Item)>()
        + match item {
            Item::Text(text)
            | Item::Link(text)
            | Item::Alias(text)
            | Item::Problem(text)
            | Item::Unread(text)
            | Item::DeadLink(text) => text.len(),
            Item::Code(binary) => size_of_binary(binary),
            Item::Name | Item::Other(_) | Item::Pending(_) => 0,
        }
}

/// Roughly. Kernels are listed only on request, and do not count.
fn size_of_binary(binary: &Binary) -> usize {
    let linkage = binary.linkage();
    let names = [
        linkage.needed(),
        linkage.rpath(),
        linkage.runpath(),
        linkage.defined_versions(),
    ];
    let versions = linkage.needed_versions().iter();
    let texts = (names.into_iter().flatten().map(String::as_str))
        .chain(versions.flat_map(|it| [it.library(), it.version()]))
        .chain(binary.containers().iter().filter_map(Container::name));
    size_of::<Binary>()
        + texts
            .map(|text| size_of::<String>() + text.len())
            .sum::<usize>()
        + size_of_val(binary.containers())
        + binary.code_objects().count() * size_of::<CodeObject>()
}
