//! Files on disk that lie outside an artifact, and that it would load.

use std::fs;
use std::path::Path;

use rocmkit_binary::{Binary, Reader};
use rocmkit_compat::knowledge::{Component, Library};
use rocmkit_compat::{Artifact, KernelFolder, Package, Unreadable};

use super::member;
use crate::{kernel_folder, names};

fn file_names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .collect();
    names.sort_unstable();
    names
}

/// Adds the file at `on_disk` as an outside member named `shown`. Returns its index and contents.
pub(super) fn add(
    artifact: &mut Artifact,
    on_disk: &Path,
    shown: String,
) -> Option<(usize, Binary)> {
    let binary = match Reader::new().open(on_disk) {
        Ok(binary) => binary?,
        Err(error) => {
            artifact
                .unreadable
                .push(Unreadable::new(on_disk.to_string_lossy(), error));
            return None;
        }
    };
    let mut member = member::of(shown, &binary);
    member.is_outside = true;
    member.package = artifact
        .packages
        .iter()
        .position(|package| package.name.is_none())
        .unwrap_or_else(|| {
            artifact.packages.push(Package::default());
            artifact.packages.len() - 1
        });
    let version = || {
        fs::read_to_string(on_disk.parent()?.with_file_name(".info").join("version"))
            .ok()?
            .parse()
            .ok()
    };
    if Library::of(member.file_name()).is_some() {
        member.rocm_install = Some(version());
    }
    let index = artifact.members.len();
    artifact.members.push(member);
    add_companions(artifact, index, on_disk);
    Some((index, binary))
}

/// Adds the kpack archives and kernel folders that the member at `on_disk` would open, if the
/// artifact does not hold them.
pub(super) fn add_companions(artifact: &mut Artifact, index: usize, on_disk: &Path) {
    let member = artifact.members[index].clone();
    let (folder, shown_folder) = (on_disk.with_file_name(""), names::parent(&member.path));
    if let Some(lookup) = &member.kpack
        && let Ok(Some(binary)) = Reader::new().open(on_disk)
    {
        let written = binary
            .kpack_ref()
            .into_iter()
            .flat_map(|pointer| pointer.search_paths());
        for (shown, written) in lookup.paths.iter().zip(written) {
            let pattern = names::file_name(written);
            let (before, after) = pattern.split_once("@GFXARCH@").unwrap_or((pattern, ""));
            let archives = folder.join(names::parent(written));
            for name in file_names(&archives)
                .iter()
                .filter(|name| name.starts_with(before) && name.ends_with(after))
            {
                let shown = names::join(names::parent(shown), name);
                if !artifact.members.iter().any(|it| it.path == shown)
                    && artifact.members.len() < 1 << 20
                {
                    add(artifact, &archives.join(name), shown);
                }
            }
        }
    }

    let (component, name) = match member
        .names
        .iter()
        .find_map(|name| Library::of(name))
        .map(Library::name)
    {
        Some(name @ "rocblas") => (Component::Rocblas, name),
        Some(name @ "hipblaslt") => (Component::Hipblaslt, name),
        _ => return,
    };
    let homes = [folder.join(name), folder.join("..").join(name)];
    let versioned = homes.iter().flat_map(|home| {
        file_names(home)
            .into_iter()
            .map(move |version| home.join(version))
    });
    for library in homes
        .iter()
        .cloned()
        .chain(versioned)
        .map(|home| home.join("library"))
        .filter(|it| it.is_dir())
    {
        let mut found = file_names(&library);
        let nested: Vec<_> = found
            .iter()
            .filter(|name| name.starts_with("gfx"))
            .flat_map(|name| file_names(&library.join(name)))
            .collect();
        found.extend(nested);
        let mut kernels = KernelFolder::new(
            component,
            names::normalize(&library.to_string_lossy()),
            Some(shown_folder.to_owned()),
        );
        kernels.processors = kernel_folder::processors(found.iter().map(String::as_str));
        artifact.kernel_folders.push(kernels);
    }
}
