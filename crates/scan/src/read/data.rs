//! Archives that are only data where they lie, because nothing loads code from them: a test's
//! sample in an environment, or a cached wheel in an image.

use std::collections::HashSet;

use crate::listing::Listing;
use crate::names::{self, ancestors, file_name, is_site, parent};

/// Whether what lies at `path` is loaded although it is packed: by AOTriton, or by Python.
fn is_loaded(path: &str) -> bool {
    ancestors(path).any(|it| file_name(it) == "aotriton.images" || it.ends_with(".egg"))
}

/// A guess from the path alone, which saves reading most of them. [`Places`] has the last word.
pub(super) fn seems_so(path: &str, in_system: bool) -> bool {
    (in_system || ancestors(parent(path)).any(is_site)) && !is_loaded(path)
}

/// An environment's data, and conda's cache and packed copy of itself.
const BESIDE_PYTHON: [&str; 3] = ["share", "pkgs", "standalone_conda"];

/// The folders of a listing in which archives are data.
pub(super) struct Places {
    folders: HashSet<String>,
    /// Environments, which keep Python in `lib/python3.x` or `Lib/site-packages`.
    prefixes: HashSet<String>,
}

impl Places {
    /// `name` is the input's own.
    pub(super) fn of(listing: &Listing, name: &str) -> Self {
        let (mut folders, mut prefixes) = (HashSet::new(), HashSet::new());
        for path in listing.0.keys() {
            let (folder, outer) = (parent(path), parent(parent(path)));
            match file_name(path) {
                names::SANDBOX_MARK => drop(folders.insert(folder.to_owned())),
                "pyvenv.cfg" => drop(prefixes.insert(folder.to_owned())),
                _ if file_name(folder) == "conda-meta" => drop(prefixes.insert(outer.to_owned())),
                "METADATA" | "PKG-INFO" if is_site(if outer.is_empty() { name } else { outer }) => {
                    // The standard library around it has samples too.
                    let is_python = file_name(parent(outer)).starts_with("python3");
                    folders.insert(if is_python { parent(outer) } else { outer }.to_owned());
                }
                // A wheel's tests.
                "RECORD" => {
                    let files = listing.text(path).into_iter().flat_map(str::lines);
                    let is_tests = |it: &&str| matches!(file_name(it), "test" | "tests");
                    let tests = files.flat_map(|it| ancestors(parent(it)).find(is_tests));
                    folders.extend(tests.map(|it| names::join(outer, it)));
                }
                _ => {}
            }
        }
        folders.extend(crate::image::layers(listing));
        Self { folders, prefixes }
    }

    pub(super) fn hold(&self, path: &str) -> bool {
        let is_place = |folder: &str| {
            let (name, outer) = (file_name(folder), parent(folder));
            let is_python = name.starts_with("python") || is_site(name);
            self.folders.contains(folder)
                || BESIDE_PYTHON.contains(&name) && self.prefixes.contains(outer)
                || is_python && self.prefixes.contains(parent(outer))
        };
        let is_conda = matches!(file_name(path), "_conda" | "_conda.exe")
            && self.prefixes.contains(parent(path));
        !path.is_empty() && (ancestors(parent(path)).any(is_place) || is_conda) && !is_loaded(path)
    }
}
