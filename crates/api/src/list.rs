//! A target list as a user gives it: spelt out, or named in `rocmkit.toml`.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{env, fs};

use gfx_arch::{ListParser, TargetList};
use rocmkit_compat::Device;
use rocmkit_knowledge::targets::{Config, Filters, NamedList};
use rocmkit_scan::MachineSpec;

use crate::error::{Error, Result};

/// Where a target list comes from. By default, it is the default list of the nearest `rocmkit.toml`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ListSource {
    /// Targets, TheRock families or `native`; or `@NAME`, for that list of `rocmkit.toml`.
    pub text: Option<String>,
    /// The `rocmkit.toml` to read, in place of the one in the current folder or the nearest above it.
    pub config: Option<PathBuf>,
    /// The environment variables, which a list of `rocmkit.toml` can take its targets from.
    pub variables: Vec<(OsString, OsString)>,
}

/// An unparsed list, with the filters that come with it.
pub(crate) struct Unparsed {
    pub(crate) text: String,
    /// The flag or environment variable that gave the text.
    pub(crate) place: Option<String>,
    pub(crate) filters: Filters,
}

impl ListSource {
    pub(crate) fn read(&self) -> Result<Unparsed> {
        let name = (self.text.as_deref()).and_then(|text| text.trim().strip_prefix('@'));
        if let (Some(text), None) = (&self.text, name) {
            if self.config.is_some() {
                return Err(Error::argument("--config goes with @NAME, or with no list"));
            }
            return Ok(Unparsed {
                text: text.clone(),
                place: None,
                filters: Filters::new(),
            });
        }
        let list = named_list(name, self.config.as_deref())?;
        let (text, variable) = list.source(|name| {
            let (_, value) = self.variables.iter().rfind(|(it, _)| it == name)?;
            Some(value.to_string_lossy().into_owned())
        });
        Ok(Unparsed {
            text,
            place: variable.map(str::to_owned),
            filters: list.filters().clone(),
        })
    }

    /// The targets that are left by the list's own filters, of which there must be some.
    pub(crate) fn resolve(&self, machine: &MachineSpec) -> Result<TargetList> {
        let list = self.read()?;
        let filtered = list.filters.apply(&list.parse(machine)?);
        if filtered.kept().is_empty() {
            return Err(Error::argument("the list holds no target"));
        }
        Ok(filtered.kept().clone())
    }
}

impl Unparsed {
    /// Looks at the machine only if the list says `native`.
    pub(crate) fn parse(&self, machine: &MachineSpec) -> Result<TargetList> {
        let mut parser = self.filters.parser();
        if ListParser::wants_devices(&self.text) {
            parser = parser.native(machine.read()?.devices().iter().filter_map(Device::target));
        }
        parser.parse(&self.text).map_err(|error| match &self.place {
            Some(place) => Error::Argument(format!("in {place}: {error}")),
            None => Error::argument(error),
        })
    }
}

fn named_list(name: Option<&str>, path: Option<&Path>) -> Result<NamedList> {
    let path = path.map_or_else(nearest_config, |it| Ok(it.to_owned()))?;
    let shown = path.display();
    let text = fs::File::open(&path).and_then(read_text);
    let config = Config::parse(&text.map_err(Error::reading(&shown))?)
        .map_err(|error| Error::Config(format!("{shown}:{}: {}", error.line(), error.message())))?;
    let list = name.map_or_else(|| config.default_list(), |name| config.list(name));
    list.cloned().ok_or_else(|| {
        let names = config.lists().iter().map(|it| format!("@{}", it.name()));
        let (name, names) = (name.unwrap_or("default"), Vec::from_iter(names).join(", "));
        Error::Config(match config.lists() {
            [] => format!("{shown} has no lists; add a [lists.default] table"),
            _ => format!("{shown} has no list `{name}`; it has {names}"),
        })
    })
}

/// The `rocmkit.toml` of this folder or the nearest one above it, as a relative path.
fn nearest_config() -> Result<PathBuf> {
    const NONE: &str =
        "there is no rocmkit.toml in this folder or above; give a list such as \"gfx90a;gfx942\"";
    let folder = env::current_dir().map_err(Error::reading("the current folder"))?;
    (0..folder.ancestors().count())
        .map(|up| PathBuf::from("../".repeat(up) + Config::FILE_NAME))
        .find(|path| path.is_file())
        .ok_or_else(|| Error::Config(NONE.to_owned()))
}

/// Reads a list or a `rocmkit.toml`.
pub fn read_text(reader: impl Read) -> io::Result<String> {
    const LIMIT: u64 = 1 << 20;
    let mut bytes = Vec::new();
    reader.take(LIMIT + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LIMIT {
        return Err(io::Error::other("it is larger than 1 MiB"));
    }
    let text = rocm_version::decode(&bytes);
    if text.contains('\0') {
        return Err(io::Error::other("it is not text; save it as UTF-8"));
    }
    Ok(text)
}
