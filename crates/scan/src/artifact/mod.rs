//! From an inventory to the plain data that a verdict is made from.

mod loader;
mod member;
mod neighbours;
mod packages;
mod search_path;

use std::collections::HashMap;
use std::path::Path;

use rocm_version::{FileTree, Folder, Search};
use rocmkit_binary::Format;
use rocmkit_compat::{Artifact, ArtifactKind, KernelFolder, Machine};

pub(crate) use self::packages::condense;
use crate::listing::{Item, key};
use crate::{Inventory, kernel_folder, names};

pub(crate) fn build(inventory: &Inventory, machine: &Machine, system: Option<&Folder>) -> Artifact {
    let listing = &inventory.listing;
    let mut artifact = Artifact::default();
    artifact.path = inventory.shown("");
    artifact.kind = inventory.kind;
    artifact.description = inventory.description().map(str::to_owned);
    artifact.kernel_folders = inventory.kernel_folders();
    artifact.unreadable = inventory.unreadable();

    let mut owners = packages::Owners::read(listing);
    let installs = Search::new(listing)
        .vars(inventory.environment.iter().cloned())
        .run();
    // A prefix that ROCm shares with other software says nothing of a file's owner.
    let is_rocm_alone = |root: &str| root.contains("rocm") || root.contains("therock");
    let roots: Vec<_> = installs
        .all()
        .iter()
        .map(|it| (key(it.root()), it.release()))
        .filter(|(root, _)| is_rocm_alone(root))
        .collect();
    let pip_release = owners
        .packages
        .iter()
        .find(|it| {
            it.name
                .as_deref()
                .is_some_and(|name| name.starts_with("rocm-sdk-"))
        })
        .and_then(|it| it.version.as_ref()?.parse().ok());

    let mut indices = HashMap::new();
    let mut files = Vec::new();
    for (path, binary) in inventory
        .binaries()
        .filter(|(_, binary)| binary.format() != Format::ElfDebugInfo)
    {
        let mut member = member::of(inventory.shown(path), binary);
        member.package = owners.of(path);
        member.rocm_install = match roots.iter().rfind(|(root, _)| {
            path.strip_prefix(root)
                .is_some_and(|rest| rest.starts_with('/'))
        }) {
            _ if path.contains("_rocm_sdk_") => Some(pip_release),
            Some((_, release)) => Some(*release),
            None => path.starts_with("opt/rocm").then_some(None),
        };
        indices.insert(path, artifact.members.len());
        artifact.members.push(member);
        files.push((path, binary.linkage().clone()));
    }
    for (path, item) in &listing.0 {
        if names::is_kernel_source(path) {
            let package = owners.of(path);
            owners.packages[package].has_kernel_sources = true;
        } else if matches!(item, Item::Link(_) | Item::Alias(_))
            && names::is_library(path)
            && let Some(&index) = listing
                .follow(path)
                .and_then(|real| indices.get(real.as_str()))
        {
            artifact.members[index]
                .names
                .push(names::file_name(path).to_owned());
        }
    }
    artifact.packages = owners.packages;
    if inventory.kind == ArtifactKind::Image {
        artifact
            .kernel_folders
            .extend(named_kernel_folders(inventory));
    }
    loader::resolve(&mut artifact, inventory, files, machine, system);
    artifact
}

/// The folders that an image's variables send rocBLAS and hipBLASLt to.
fn named_kernel_folders(inventory: &Inventory) -> impl Iterator<Item = KernelFolder> {
    inventory.environment.iter().filter_map(|(name, value)| {
        let library = kernel_folder::named_by(name)?;
        let mut folder = KernelFolder::new(library, value.clone(), None);
        if let Some((real, _)) = inventory.listing.resolve(Path::new(value)) {
            folder.processors = kernel_folder::processors(
                inventory
                    .listing
                    .below(&key(&real))
                    .map(|(path, _)| names::file_name(path)),
            );
        }
        Some(folder)
    })
}
