//! One installed package, with what it loads of its environment.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use rocmkit_compat::Package;
use rocmkit_compat::knowledge::Project;

use crate::artifact::Owners;
use crate::listing::{Item, Listing, key};
use crate::{Inventory, Scanner, names};

impl Scanner<'_> {
    /// Reads the packages of these names in the folder `site`, and all that they depend on there.
    /// `folder_of` gives the folder at a `file:` URL, where an editable install keeps its files.
    #[doc(hidden)]
    pub fn scan_installed(
        &self,
        site: &Path,
        names: &[String],
        folder_of: fn(&str) -> Option<PathBuf>,
    ) -> Inventory {
        let mut inventory = self.scan(site);
        loop {
            let owners = Owners::read(&inventory);
            let used = used_by(names, &owners, &inventory);
            let editable = used.iter().find_map(|&id| {
                let package = &owners.packages[id];
                Some((
                    package.name.clone()?,
                    folder_of(package.editable_url.as_ref()?)?,
                ))
            });
            let (Some((name, folder)), Some(site)) = (editable, &inventory.on_disk) else {
                let is_used = |path: &str| owners.find(path).is_some_and(|it| used.contains(&it));
                inventory
                    .listing
                    .0
                    .retain(|path, _| path.is_empty() || is_used(path));
                return inventory;
            };
            let project = self.scan(&folder);
            let place = relative(site, project.on_disk.as_ref().unwrap_or(&folder));
            inventory.listing.put(&place, imported(project.listing));
            inventory.editables.insert(name, place);
        }
    }
}

/// The packages of these names, those that they require or link to, and their plugins and device packages.
fn used_by(names: &[String], owners: &Owners, inventory: &Inventory) -> BTreeSet<usize> {
    let mut providers = HashMap::new();
    for path in inventory
        .listing
        .0
        .keys()
        .filter(|it| names::is_library(it))
    {
        providers
            .entry(names::file_name(path))
            .or_insert(Vec::new())
            .extend(owners.find(path));
    }
    let mut links: HashMap<usize, BTreeSet<usize>> = HashMap::new();
    for (id, binary) in inventory
        .binaries()
        .filter_map(|it| Some((owners.find(it.0)?, it.1)))
    {
        let found = binary
            .linkage()
            .needed()
            .iter()
            .filter_map(|it| providers.get(it.as_str()));
        links
            .entry(id)
            .or_default()
            .extend(found.filter(|it| !it.contains(&id)).flatten());
    }
    let name = |package: &Package| package.name.clone().unwrap_or_default();
    let all = Vec::from_iter(owners.packages.iter().map(name));
    let mut next = Vec::from_iter((0..all.len()).filter(|&it| names.contains(&all[it])));
    let mut used = BTreeSet::from_iter(next.clone());
    while let Some(id) = next.pop() {
        let (package, project) = (&owners.packages[id], Project::of_package(&all[id]));
        let is_rocm = |name: &str| name == "rocm" || name.starts_with("rocm-sdk-");
        let is_used = |&other: &usize| {
            package.requires.contains(&all[other])
                || package.pins.iter().any(|it| it.0 == all[other])
                || project.is_some() && Project::of_package(&all[other]) == project
                || is_rocm(&all[id]) && is_rocm(&all[other])
                || links.get(&id).is_some_and(|it| it.contains(&other))
        };
        next.extend((0..all.len()).filter(is_used).filter(|&it| used.insert(it)));
    }
    used
}

/// The way from one real folder to another.
fn relative(from: &Path, to: &Path) -> String {
    let mut above = from.ancestors().enumerate();
    let found = above.find_map(|(up, it)| Some((up, to.strip_prefix(it).ok()?)));
    let (up, rest) = found.unwrap_or((0, to));
    names::normalize(&format!("{}{}", "../".repeat(up), key(rest)))
}

/// A project's folder without its environments and packed releases, and without `build` if its code lies elsewhere too.
fn imported(mut listing: Listing) -> Listing {
    let apart = listing.0.keys().filter_map(|path| {
        let is_packed =
            |it: &&str| names::is_archive(it) || names::file_name(it).starts_with(".git");
        match names::file_name(path) {
            "pyvenv.cfg" => Some(names::parent(path)),
            _ if names::file_name(names::parent(path)) == "conda-meta" => {
                Some(names::parent(names::parent(path)))
            }
            _ => names::ancestors(path).find(is_packed),
        }
    });
    let apart = BTreeSet::from_iter(apart.filter(|it| !it.is_empty()).map(str::to_owned));
    apart.iter().for_each(|it| listing.remove_below(it));
    let is_built_in_place = |(path, item): (&String, &Item)| {
        matches!(item, Item::Code(_)) && names::is_library(path) && !path.starts_with("build/")
    };
    if listing.0.iter().any(is_built_in_place) {
        listing.remove_below("build");
    }
    listing
}
