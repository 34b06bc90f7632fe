//! Container images: `docker save` archives and OCI layouts.
//!
//! The layers were read in one pass like any nested archive, in whatever order they came. Here
//! their listings are stacked. Source: opencontainers/image-spec `image-layout.md` and `layer.md`.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::listing::{Item, Listing};
use crate::names;

pub(crate) struct Image {
    pub(crate) listing: Listing,
    pub(crate) environment: Vec<(String, String)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Saved {
    config: String,
    layers: Vec<String>,
}

#[derive(Deserialize)]
struct Manifest {
    #[serde(default)]
    manifests: Vec<Descriptor>,
    config: Option<Descriptor>,
    #[serde(default)]
    layers: Vec<Descriptor>,
}

#[derive(Deserialize)]
struct Descriptor {
    digest: String,
    platform: Option<Platform>,
}

#[derive(Deserialize)]
struct Platform {
    architecture: String,
}

impl Descriptor {
    fn path(&self) -> String {
        format!("blobs/{}", self.digest.replace(':', "/"))
    }
}

/// The image that `outer` holds; `None` if it is not one.
pub(crate) fn stack(outer: &Listing) -> Option<Result<Image, String>> {
    let saved = outer
        .text("manifest.json")
        .filter(|text| text.contains("\"Layers\""));
    let images = match saved {
        Some(_) => json(outer, "manifest.json"),
        None => outer
            .text("oci-layout")
            .map(|_| oci_images(outer, "index.json", 0))?,
    };
    Some(images.and_then(|images: Vec<Saved>| match &images[..] {
        [image] => read(outer, image),
        _ => Err(format!(
            "it holds {} images for x86-64, and one is expected: save them one by one",
            images.len()
        )),
    }))
}

fn json<T: DeserializeOwned>(outer: &Listing, path: &str) -> Result<T, String> {
    let text = outer
        .follow(path)
        .and_then(|path| outer.text(&path))
        .ok_or_else(|| format!("the image lacks {path}"))?;
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| format!("the image's {path} is malformed: {error}"))
}

fn oci_images(outer: &Listing, path: &str, depth: u32) -> Result<Vec<Saved>, String> {
    let manifest: Manifest = json(outer, path)?;
    if let Some(config) = manifest.config {
        return Ok(vec![Saved {
            config: config.path(),
            layers: manifest.layers.iter().map(Descriptor::path).collect(),
        }]);
    }
    let mut paths: Vec<_> = manifest
        .manifests
        .iter()
        .filter(|it| {
            it.platform
                .as_ref()
                .is_none_or(|it| it.architecture == "amd64")
        })
        .map(Descriptor::path)
        .collect();
    paths.sort();
    paths.dedup();
    if depth > 3 || paths.len() > 16 {
        return Err("the image's indexes are too many, or nested too deeply".to_owned());
    }
    let nested: Result<Vec<_>, _> = paths
        .iter()
        .map(|path| oci_images(outer, path, depth + 1))
        .collect();
    Ok(nested?.into_iter().flatten().collect())
}

fn read(outer: &Listing, image: &Saved) -> Result<Image, String> {
    if image.layers.len() > 1024 {
        return Err("the image has more than 1024 layers, which is the limit".to_owned());
    }
    let config: serde_json::Value = json(outer, &image.config)?;
    let variables = config["config"]["Env"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|it| it.as_str()?.split_once('='));
    let mut listing = Listing::default();
    for layer in &image.layers {
        let path = outer
            .follow(layer)
            .ok_or_else(|| format!("the image lacks its layer {layer}"))?;
        apply(&mut listing, outer, &path);
        let fault = match outer.0.get(&path) {
            Some(Item::Name) => continue,
            Some(Item::Problem(cause)) => cause.as_str(),
            _ => "this layer is not a tar archive",
        };
        listing.0.insert(path, Item::Problem(fault.to_owned()));
    }
    Ok(Image {
        listing,
        environment: variables
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect(),
    })
}

/// Whiteouts hide only what lower layers hold, so they go first.
fn apply(stack: &mut Listing, outer: &Listing, layer: &str) {
    let whiteout = |path| names::file_name(path).strip_prefix(".wh.");
    for (path, _) in outer.below(layer) {
        match whiteout(path) {
            Some(".wh..opq") => remove_below(stack, names::parent(path)),
            Some(name) => remove(stack, &names::join(names::parent(path), name)),
            // A file replaces whatever had its name, and its folders replace files and links.
            None => {
                remove(stack, path);
                path.match_indices('/')
                    .for_each(|(end, _)| drop(stack.0.remove(&path[..end])));
            }
        }
    }
    for (path, item) in outer
        .below(layer)
        .filter(|(path, _)| whiteout(path).is_none())
    {
        let item = match item {
            Item::Alias(first) => outer
                .0
                .get(first)
                .map(|_| Item::Alias(first[layer.len()..].trim_start_matches('/').to_owned())),
            other => Some(other.clone()),
        };
        stack.0.extend(item.map(|item| (path.to_owned(), item)));
    }
}

fn remove(stack: &mut Listing, path: &str) {
    remove_file(stack, path);
    remove_below(stack, path);
}

fn remove_below(stack: &mut Listing, folder: &str) {
    let paths: Vec<_> = stack
        .below(folder)
        .map(|(path, _)| names::join(folder, path))
        .collect();
    paths.iter().for_each(|path| remove_file(stack, path));
}

/// Removes one name. If the file has others, the first of them takes over its contents.
fn remove_file(stack: &mut Listing, path: &str) {
    let Some(code @ Item::Code(_)) = stack.0.remove(path) else {
        return;
    };
    let mut others = stack
        .0
        .iter_mut()
        .filter(|(_, item)| matches!(item, Item::Alias(first) if first == path));
    if let Some((heir, item)) = others.next() {
        *item = code;
        others.for_each(|(_, item)| *item = Item::Alias(heir.clone()));
    }
}
