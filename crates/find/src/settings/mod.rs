//! Which indexes the user's installer would search.

mod pip;
pub(crate) mod requirements;
mod uv;

use std::path::{Path, PathBuf};

use rocmkit_fetch::Address;

use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::host;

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
    /// Those of the user's variables and configuration files, for the installer that is in use.
    pub(crate) fn of_user(environment: &Environment) -> Result<Self> {
        let (pip, uv) = (pip::settings(environment), uv::settings());
        let has_places = |it: &Result<Self>| it.as_ref().map_or(true, Self::names_places);
        let is_uv = environment.is_made_by_uv()
            || host::variable("UV").is_some()
            || uv.as_ref().is_ok_and(Self::names_places) && !has_places(&pip)
            || environment.prefix.is_none()
                && ["uv.lock", "uv.toml"]
                    .iter()
                    .any(|it| Path::new(it).is_file())
            || host::program("uv").is_some()
                && host::program("pip").or(host::program("pip3")).is_none();
        if is_uv { uv } else { pip }
    }

    pub(crate) fn names_places(&self) -> bool {
        self.index_url.is_some()
            || self.no_index
            || !self.extra_index_urls.is_empty()
            || !self.find_links.is_empty()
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

    /// The index that the installer says it uses when nothing names one.
    pub(crate) fn default_index(&self) -> Result<String> {
        let mut asked: [(&[&str], &[&str]); 2] = [
            (&["pip", "pip3"], &["install", "--help"]),
            (&["uv"], &["help", "pip", "install"]),
        ];
        asked.rotate_left(self.uses_uv.into());
        let helps = asked.into_iter().flat_map(|(names, arguments)| {
            names
                .iter()
                .filter_map(move |it| host::output(&host::program(it)?, arguments))
        });
        let module = || {
            host::output(
                &host::program("python3")?,
                &["-I", "-m", "pip", "install", "--help"],
            )
        };
        let mut helps = helps.chain(std::iter::once_with(module).flatten());
        helps.find_map(|it| stated_default(&it)).ok_or_else(|| {
            Error::new("no pip or uv says which index to use: name one with --index-url")
        })
    }
}

/// pip's help says `(default URL)`, and uv's `(by default: <URL>)`.
fn stated_default(help: &str) -> Option<String> {
    let words = Vec::from_iter(help.split_whitespace());
    let pair = words
        .windows(2)
        .find(|it| ["(default", "default:"].contains(&it[0]) && it[1].contains("://"))?;
    Some(pair[1].trim_matches(['<', '>', ')', '.']).to_owned())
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
fn from_folder(folder: &Path, place: &str) -> String {
    let path = folder.join(place);
    match !place.contains("://") && path.exists() {
        true => path.to_string_lossy().into_owned(),
        false => place.to_owned(),
    }
}

fn words(list: &str) -> Vec<String> {
    list.split_whitespace().map(str::to_owned).collect()
}

fn is_true(value: &str) -> bool {
    ["1", "true", "yes", "on", "y", "t"].contains(&value.trim().to_ascii_lowercase().as_str())
}
