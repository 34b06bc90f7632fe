//! What files on a server hold, read in order and as far as is needed, in a form that can be kept.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use rocmkit_binary::{Positional, ReadAt};
use rocmkit_compat::knowledge::Library;
use serde::{Deserialize, Serialize};

use crate::listing::{Item, Listing};
pub use crate::read::Depth;
use crate::scanner::in_pool;
use crate::{Inventory, Scanner, image, read};

/// What was read of one file or layer. It does not depend on any machine.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    listing: Listing,
    is_listing: bool,
}

/// Where the directory starts, if the file is a zip.
pub fn zip_directory(data: &dyn ReadAt, len: u64) -> Option<u64> {
    read::directory(Positional::new(data, len))
}

fn blob(sha256: &str) -> String {
    format!("blobs/sha256/{sha256}")
}

impl Facts {
    /// Reads a file, and a zip's members in the order in which they lie.
    pub fn read(scanner: &Scanner, name: &str, data: &dyn ReadAt, len: u64, depth: &Depth) -> Self {
        let data = Positional::new(data, len);
        let listing =
            in_pool(|| read::source(scanner.reader, scanner.progress, name, data, Some(depth)));
        let is_listing = matches!(depth, Depth::Listing) && listing.pending().next().is_some();
        Self {
            listing,
            is_listing,
        }
    }

    /// Reads the layer of an image that has this hash.
    pub fn of_layer(scanner: &Scanner, sha256: &str, data: &dyn ReadAt, len: u64) -> Self {
        let data = Positional::new(data, len);
        let listing =
            in_pool(|| read::layer(scanner.reader, scanner.progress, &blob(sha256), data));
        Self {
            listing,
            is_listing: false,
        }
    }

    /// Those of an image, from its configuration and its layers with their hashes, the lowest first.
    pub fn of_image(config: &[u8], layers: Vec<(String, Self)>) -> Self {
        let paths = Vec::from_iter(layers.iter().map(|it| blob(&it.0)));
        let (name, manifest) =
            image::manifest_of(&Vec::from_iter(paths.iter().map(String::as_str)));
        let mut items = layers
            .into_iter()
            .flat_map(|it| it.1.listing.0)
            .collect::<BTreeMap<_, _>>();
        items.insert(name.to_owned(), manifest);
        items.insert(
            image::CONFIG.to_owned(),
            Item::Text(rocm_version::decode(config)),
        );
        Self {
            listing: Listing(items),
            is_listing: false,
        }
    }

    /// Those of a wheel that holds only this `METADATA`.
    pub fn of_metadata(text: String) -> Self {
        let items = [("package.dist-info/METADATA".to_owned(), Item::Text(text))];
        Self {
            listing: Listing(items.into()),
            is_listing: false,
        }
    }

    /// Those of something that cannot be read for this cause, and may be sound.
    pub fn of_unread(cause: String) -> Self {
        Self {
            listing: Listing([(String::new(), Item::Unread(cause))].into()),
            is_listing: false,
        }
    }

    /// The headers of its `METADATA`, if it is a wheel.
    pub fn metadata(&self) -> Option<&str> {
        self.listing.metadata()
    }

    /// Whether no file of code was read.
    pub fn is_listing(&self) -> bool {
        self.is_listing
    }

    /// The members that were not read, each with bytes of the zip that only it takes.
    pub fn pending(&self) -> impl Iterator<Item = (&str, Range<u64>)> {
        self.listing.pending()
    }

    /// Of those, the builds for other vendors' GPUs, and those for a ROCm release that are not `wanted`.
    pub fn spare_builds(&self, wanted: impl Fn(&str) -> bool) -> Vec<&str> {
        // Which build is picked then depends on which of them load that HIP.
        let is_hip = |path: &String| Library::of(path).is_some_and(Library::is_hip_runtime);
        if self.listing.0.keys().any(is_hip) {
            return Vec::new();
        }
        let builds = self.listing.pending_builds().into_iter();
        builds
            .filter(|it| !it.1 || !wanted(it.0))
            .map(|it| it.0)
            .collect()
    }

    /// As a file that reports call `name`.
    pub fn into_inventory(self, name: &str) -> Inventory {
        let mut inventory = read::finish(self.listing, Path::new(name), false);
        inventory.is_listing = self.is_listing;
        inventory
    }

    /// As bytes that this build can read back. `None` if anything could not be read.
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        rmp_serde::to_vec(self).ok()
    }

    /// From [`to_bytes`](Self::to_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        rmp_serde::from_slice(bytes).ok()
    }
}
