//! Which indexes the user's installer would search.

mod options;
mod pip;
pub(crate) mod requirements;
mod uv;

use std::path::Path;

pub use self::options::Settings;
pub(crate) use self::options::address;
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::host;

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
