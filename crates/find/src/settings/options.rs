//! The options of an installer, and how their values are written.

use std::path::{Path, PathBuf};

use rocmkit_fetch::Address;

use crate::error::{Error, Result};

/// The options of pip and uv that say where packages come from. Each place is a URL or a path.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// `--index-url`.
    pub index_url: Option<String>,
    /// `--extra-index-url`.
    pub extra_index_urls: Vec<String>,
    /// `--find-links`.
    pub find_links: Vec<String>,
    /// `--no-index`.
    pub no_index: bool,
    /// `--pre`.
    pub pre: bool,
    pub(crate) certificates: Option<PathBuf>,
    pub(crate) proxy: Option<String>,
    /// Whether a name is taken from the first index that has it, as uv does, and not from the best of all.
    pub(crate) takes_first_index: bool,
    pub(crate) uses_uv: bool,
}

impl Settings {
    pub(crate) fn names_places(&self) -> bool {
        self.no_index || self.places().next().is_some()
    }

    /// With `stronger` laid over it.
    pub(crate) fn under(mut self, stronger: &Self) -> Self {
        self.index_url = stronger.index_url.clone().or(self.index_url);
        self.extra_index_urls
            .splice(..0, stronger.extra_index_urls.clone());
        self.find_links.splice(..0, stronger.find_links.clone());
        self.no_index |= stronger.no_index;
        self.pre |= stronger.pre;
        self
    }

    /// Every place that it names.
    pub(crate) fn places(&self) -> impl Iterator<Item = Result<Address>> {
        let places = self
            .find_links
            .iter()
            .chain(&self.index_url)
            .chain(&self.extra_index_urls);
        places.map(|it| address(it))
    }

    pub(crate) fn names(&self, place: &Address) -> bool {
        self.places().flatten().any(|it| it == *place)
    }
}

/// A URL, or a path from the current folder.
pub(crate) fn address(place: &str) -> Result<Address> {
    if place.contains("://") || place.starts_with("file:") {
        return place.parse().map_err(Error::new);
    }
    let home = place
        .strip_prefix("~/")
        .and_then(|it| Some(std::env::home_dir()?.join(it)));
    Address::of_path(&home.unwrap_or(place.into()))
        .ok_or_else(|| Error::new(format_args!("`{place}` is neither a URL nor a path")))
}

/// A place that a file in `folder` names.
pub(super) fn from_folder(folder: &Path, place: &str) -> String {
    let path = folder.join(place);
    match !place.contains("://") && path.exists() {
        true => path.to_string_lossy().into_owned(),
        false => place.to_owned(),
    }
}

pub(super) fn words(list: &str) -> Vec<String> {
    list.split_whitespace().map(str::to_owned).collect()
}

pub(super) fn is_true(value: &str) -> bool {
    ["1", "true", "yes", "on", "y", "t"].contains(&value.trim().to_ascii_lowercase().as_str())
}
