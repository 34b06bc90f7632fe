//! Which package each file belongs to, by Python's and conda's records.

use std::collections::HashMap;

use rocmkit_compat::Package;
use serde::Deserialize;

use crate::listing::Listing;
use crate::names::{self, Treatment};

#[derive(Deserialize, serde::Serialize)]
struct CondaRecord {
    name: String,
    version: String,
    #[serde(default)]
    files: Vec<String>,
}

/// Cuts a metadata file down to what is used: a large environment has tens of megabytes of them.
pub(crate) fn condense(path: &str, text: String) -> String {
    let matters = |path: &str| names::treatment(path) != Treatment::Skip;
    match names::file_name(path) {
        "RECORD" => text
            .lines()
            .map(record_path)
            .filter(|path| matters(path))
            .flat_map(|path| [path, "\n"])
            .collect(),
        // The headers end where the description starts.
        "METADATA" => text
            .lines()
            .take_while(|line| !line.is_empty())
            .flat_map(|line| [line, "\n"])
            .collect(),
        _ if names::parent(path).ends_with("conda-meta") => {
            match serde_json::from_str::<CondaRecord>(&text) {
                Ok(mut record) => {
                    record.files.retain(|path| matters(path));
                    serde_json::to_string(&record).unwrap_or_default()
                }
                Err(_) => String::new(),
            }
        }
        _ => text,
    }
}

/// A line's first field. A path with a comma in it is quoted.
fn record_path(line: &str) -> &str {
    let field = match line.trim_start().strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => line.split(',').next(),
    };
    field.unwrap_or_default().trim()
}

/// A name as PEP 503 spells it.
fn canonical(name: &str) -> String {
    name.trim().to_ascii_lowercase().replace(['_', '.'], "-")
}

pub(super) struct Owners {
    pub(super) packages: Vec<Package>,
    /// The package of a file, or of everything below a folder.
    by_path: HashMap<String, usize>,
    nameless: Option<usize>,
}

impl Owners {
    pub(super) fn read(listing: &Listing) -> Self {
        let mut owners = Self {
            packages: Vec::new(),
            by_path: HashMap::new(),
            nameless: None,
        };
        let mut sites: HashMap<&str, Vec<usize>> = HashMap::new();
        for (path, text) in listing
            .texts()
            .filter(|(path, _)| path.ends_with(".dist-info/METADATA"))
        {
            let (folder, index) = (names::parent(path), owners.packages.len());
            let site = names::parent(folder);
            let record = listing
                .text(&format!("{folder}/RECORD"))
                .unwrap_or_default();
            let mut package = python_package(names::file_name(folder), text);
            let origin = listing.text(&format!("{folder}/direct_url.json"));
            package.editable_url = origin.and_then(editable_url);
            // Where the record is missing or stale, the folder named after the package stands in.
            let top = package.name.iter().map(|name| name.replace('-', "_"));
            owners.by_path.extend(
                record
                    .lines()
                    .map(str::to_owned)
                    .chain(top)
                    .map(|file| (names::normalize(&names::join(site, &file)), index)),
            );
            owners.packages.push(package);
            sites.entry(site).or_default().push(index);
        }
        // A wheel has one package, which owns all of it.
        let wheels = sites.into_iter().filter(|(site, indices)| {
            indices.len() == 1 && (site.is_empty() || site.ends_with(".whl"))
        });
        owners
            .by_path
            .extend(wheels.map(|(site, indices)| (site.to_owned(), indices[0])));

        for (path, text) in listing
            .texts()
            .filter(|(path, _)| names::parent(path).ends_with("conda-meta"))
        {
            let Ok(record) = serde_json::from_str::<CondaRecord>(text) else {
                continue;
            };
            let files = record
                .files
                .iter()
                .map(|file| names::join(names::parent(names::parent(path)), file));
            let unowned: Vec<_> = files.filter(|file| owners.find(file).is_none()).collect();
            if !unowned.is_empty() {
                owners.by_path.extend(
                    unowned
                        .into_iter()
                        .map(|file| (file, owners.packages.len())),
                );
                let mut package = Package::default();
                (package.name, package.version) =
                    (Some(canonical(&record.name)), Some(record.version));
                owners.packages.push(package);
            }
        }
        for (path, text) in listing
            .texts()
            .filter(|(path, _)| names::file_name(path) == "version.py")
        {
            owners.torch(names::parent(path), text);
        }
        owners
    }

    /// `torch/version.py` says what a torch was built with, and makes a bare folder a package.
    fn torch(&mut self, folder: &str, text: &str) {
        let value = |key: &str| {
            let line = text.lines().find(|line| {
                line.split([':', '='])
                    .next()
                    .is_some_and(|name| name.trim() == key)
            })?;
            line.split_once('=')?.1.split(['\'', '"']).nth(1)
        };
        let is_torch = |index: &usize| self.packages[*index].name.as_deref() == Some("torch");
        let Some(version) = value("__version__") else {
            return;
        };
        let index = self.find(folder).filter(is_torch).unwrap_or_else(|| {
            self.by_path.insert(folder.to_owned(), self.packages.len());
            self.packages.push(Package::default());
            self.packages.len() - 1
        });
        let package = &mut self.packages[index];
        package.name = Some("torch".to_owned());
        package.version = Some(version.to_owned());
        package.hip = value("hip").and_then(|it| it.parse().ok());
        package.rocm = value("rocm").and_then(|it| it.parse().ok());
        package.cuda = value("cuda").map(str::to_owned);
    }

    fn find(&self, mut path: &str) -> Option<usize> {
        loop {
            match self.by_path.get(path) {
                Some(&index) => return Some(index),
                None if path.is_empty() => return None,
                None => path = names::parent(path),
            }
        }
    }

    /// The index of the package that owns `path`.
    pub(super) fn of(&mut self, path: &str) -> usize {
        self.find(path).unwrap_or_else(|| {
            *self.nameless.get_or_insert_with(|| {
                self.packages.push(Package::default());
                self.packages.len() - 1
            })
        })
    }
}

/// From a `direct_url.json` (PEP 610).
fn editable_url(json: &str) -> Option<String> {
    let origin: serde_json::Value = serde_json::from_str(json).ok()?;
    let url = origin.get("url")?.as_str()?;
    (origin["dir_info"]["editable"] == true).then(|| url.to_owned())
}

fn python_package(folder: &str, metadata: &str) -> Package {
    let fields = |key: &'static str| {
        let headers = metadata.lines().filter_map(|line| line.split_once(':'));
        headers
            .filter(move |(name, _)| name.trim_end().eq_ignore_ascii_case(key))
            .map(|(_, value)| value.trim())
    };
    let stem = folder.trim_end_matches(".dist-info");
    let (name, version) = stem.split_once('-').unwrap_or((stem, ""));
    let requirement = |line: &str| {
        canonical(
            line.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c))
                .next()
                .unwrap_or_default(),
        )
    };
    let mut package = Package::default();
    package.name = Some(canonical(fields("Name").next().unwrap_or(name)));
    package.version = Some(fields("Version").next().unwrap_or(version).to_owned());
    package.requires = fields("Requires-Dist")
        .filter(|line| {
            !line
                .split_once(';')
                .is_some_and(|(_, marker)| marker.contains("extra"))
        })
        .map(requirement)
        .collect();
    package
}
