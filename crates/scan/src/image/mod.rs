//! Container images: `docker save` archives and OCI layouts.
//!
//! The layers were read in one pass like any nested archive, in whatever order they came. Here
//! their listings are stacked. Source: opencontainers/image-spec `image-layout.md` and `layer.md`.

pub(crate) mod sandbox;
mod stack;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use self::stack::Stack;
use crate::limits::ENTRIES;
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
    // With a damaged manifest it must not pass for a plain archive, which the host's ROCm would serve.
    let has_layers = || {
        let is_tar =
            |(path, item): (&String, &Item)| names::is_layer(path) && matches!(item, Item::Name);
        outer.0.iter().any(is_tar)
    };
    let images = match (outer.text("manifest.json"), outer.text("oci-layout")) {
        (Some(text), _) if text.contains("\"Layers\"") => json(outer, "manifest.json"),
        (_, Some(_)) => oci_images(outer, "index.json", 0),
        (Some(_), None) if has_layers() => json(outer, "manifest.json"),
        _ => return None,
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
    let (mut stack, mut entries) = (Stack::default(), 0);
    for layer in &image.layers {
        let path = outer
            .follow(layer)
            .ok_or_else(|| format!("the image lacks its layer {layer}"))?;
        // A manifest may name one layer many times.
        entries += outer.below(&path).count() as u64;
        if entries > ENTRIES {
            return Err(format!(
                "its layers have more than {ENTRIES} entries, which is the limit"
            ));
        }
        stack.apply(outer, &path);
        let fault = match outer.0.get(&path) {
            Some(Item::Name) => continue,
            Some(Item::Problem(cause)) => cause.as_str(),
            _ => "this layer is not a tar archive",
        };
        stack
            .listing
            .0
            .insert(path, Item::Problem(fault.to_owned()));
    }
    Ok(Image {
        listing: stack.listing,
        environment: variables
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect(),
    })
}
