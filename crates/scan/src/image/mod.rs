//! Container images, wherever they lie in a listing.
//!
//! The layers were read in one pass like any nested archive, in whatever order they came. Here
//! their listings are stacked. Source: opencontainers/image-spec `layer.md`.

mod manifest;
pub(crate) mod sandbox;
mod stack;

use std::collections::{BTreeMap, BTreeSet};

use self::manifest::{Saved, Store};
use self::stack::Stack;
use crate::limits::ENTRIES;
use crate::listing::{Item, Listing};
use crate::names;

type Variables = Vec<(String, String)>;
/// The `ENV` of each image, by the folder of a listing that is its root.
pub(crate) type Images = BTreeMap<String, Variables>;

/// Each folder that holds images and lies in no other image, with what its manifest says.
fn stores(listing: &Listing) -> Vec<(Store<'_>, Result<Vec<Saved>, String>)> {
    let is_mark = |it: &&String| matches!(names::file_name(it), "manifest.json" | "oci-layout");
    let folders: BTreeSet<_> = listing
        .0
        .keys()
        .filter(is_mark)
        .map(|it| names::parent(it))
        .collect();
    let (mut stores, mut layers) = (Vec::new(), BTreeSet::new());
    for folder in folders {
        let is_system = |it| {
            layers.contains(it)
                || listing
                    .0
                    .contains_key(&names::join(it, names::SANDBOX_MARK))
        };
        let store = Store { listing, folder };
        if !names::ancestors(folder).any(is_system)
            && let Some(images) = store.images()
        {
            layers.extend(layers_of(store, &images));
            stores.push((store, images));
        }
    }
    stores
}

fn layers_of(store: Store, images: &Result<Vec<Saved>, String>) -> Vec<String> {
    let names = images.iter().flatten().flat_map(|it| &it.layers);
    names.filter_map(|it| store.find(it)).collect()
}

/// Where [`manifest_of`] says that an image's configuration is.
pub(crate) const CONFIG: &str = "config.json";

/// The name and the contents of a manifest that makes these paths of a listing the layers of an image.
pub(crate) fn manifest_of(layers: &[&str]) -> (&'static str, Item) {
    let manifest = serde_json::json!([{"Config": CONFIG, "Layers": layers}]);
    ("manifest.json", Item::Text(manifest.to_string()))
}

/// The paths of all images' layers.
pub(crate) fn layers(listing: &Listing) -> Vec<String> {
    let stores = stores(listing);
    stores
        .iter()
        .flat_map(|(store, images)| layers_of(*store, images))
        .collect()
}

/// Replaces the parts of each image with its file system.
pub(crate) fn stack(listing: &mut Listing) -> Images {
    let (mut parts, mut stacked, mut entries) = (BTreeSet::new(), Vec::new(), 0);
    for (store, images) in stores(listing) {
        parts.extend(layers_of(store, &images));
        // Blobs that no image for this CPU uses are not loaded.
        let blobs = listing.below(store.folder).map(|(path, _)| path);
        let blobs = blobs.filter(|it| names::is_blob(it) && it.matches('/').count() <= 2);
        let is_unused =
            |it: &&str| !it.contains('/') && !it.contains('.') || it.starts_with("blobs/");
        let is_part = |it: &&str| images.is_err() || is_unused(it);
        parts.extend(
            blobs
                .filter(is_part)
                .map(|it| names::join(store.folder, it)),
        );
        let images = match images {
            Ok(images) if images.is_empty() => vec![Err("it holds no image for x86-64".to_owned())],
            Ok(images) => images
                .iter()
                .map(|it| read(store, it, &mut entries))
                .collect(),
            Err(cause) => vec![Err(cause)],
        };
        stacked.push((store.folder.to_owned(), images));
    }
    for part in parts {
        listing.remove_below(&part);
        listing.0.remove(&part);
    }
    let mut roots = Images::new();
    // What lies in another's folder comes first, so that the other sees it there.
    for (folder, images) in stacked.into_iter().rev() {
        let mut others = listing.below(&folder).filter(|(path, _)| !path.is_empty());
        let is_alone = images.len() == 1
            && !others.any(|(_, item)| item.counts())
            && !roots.keys().any(|it| names::is_below(it, &folder));
        drop(others);
        for (index, image) in images.into_iter().enumerate() {
            let root = match is_alone {
                true => folder.clone(),
                false => names::join(&folder, &format!("(image {})", index + 1)),
            };
            // The fault of the archive around is the cause of any other.
            let fault = listing.0.remove(&root).filter(Item::counts);
            listing.remove_below(&root);
            let (files, variables) = image.unwrap_or_else(|cause| {
                listing.0.insert(root.clone(), Item::Problem(cause));
                Default::default()
            });
            listing.0.extend(fault.map(|it| (root.clone(), it)));
            listing.put(&root, files);
            roots.insert(root, variables);
        }
    }
    roots
}

/// `entries` counts those of all images, as manifests may name one layer many times.
fn read(store: Store, image: &Saved, entries: &mut u64) -> Result<(Listing, Variables), String> {
    if image.layers.len() > 1024 {
        return Err("the image has more than 1024 layers, which is the limit".to_owned());
    }
    let config: serde_json::Value = store.json(&image.config)?;
    let variables = config["config"]["Env"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|it| it.as_str()?.split_once('='))
        .map(|(name, value)| (name.to_owned(), value.to_owned()));
    let mut stack = Stack::default();
    for layer in &image.layers {
        let path = store
            .find(layer)
            .ok_or_else(|| format!("the image lacks its layer {layer}"))?;
        *entries += store.listing.below(&path).count() as u64;
        if *entries > ENTRIES {
            return Err(format!(
                "its layers have more than {ENTRIES} entries, which is the limit"
            ));
        }
        stack.apply(store.listing, &path);
        let fault = match store.listing.0.get(&path) {
            Some(Item::Name) => continue,
            Some(fault @ (Item::Problem(_) | Item::Unread(_))) => fault.clone(),
            _ => Item::Problem("this layer is not a tar archive".to_owned()),
        };
        stack.listing.0.insert(names::normalize(layer), fault);
    }
    Ok((stack.listing, variables.collect()))
}
