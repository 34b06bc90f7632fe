//! What the threads of one walk have found, within a bound on its memory.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use rocmkit_binary::{Binary, CodeObject, Container};

use super::invalid;
use crate::limits::LISTING_BYTES;
use crate::listing::{Item, Listing};

#[derive(Default)]
pub(super) struct Record {
    items: Mutex<Vec<(String, Item)>>,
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

    pub(super) fn into_listing(self) -> Listing {
        if let Err(error) = self.hold(0) {
            return Listing::of_problem(error.to_string());
        }
        let mut listing = Listing::default();
        for (path, item) in self
            .items
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
        {
            // The last of a name wins, as in unpacking, but nothing hides a fault.
            if !matches!(listing.0.get(&path), Some(Item::Problem(_))) {
                listing.0.insert(path, item);
            }
        }
        listing
    }
}

fn size(item: &Item) -> usize {
    size_of::<(String, Item)>()
        + match item {
            Item::Text(text) | Item::Link(text) | Item::Alias(text) | Item::Problem(text) => {
                text.len()
            }
            Item::Code(binary) => size_of_binary(binary),
            Item::Name | Item::Other(_) => 0,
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
