//! From an inventory to the plain data that a verdict is made from.

mod clues;
mod packages;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use rocm_version::FileTree;
use rocmkit_binary::{Binary, Format};
use rocmkit_compat::knowledge::{Component, Library};
use rocmkit_compat::{Artifact, ArtifactKind, KernelFolder, Member, Unreadable};

pub(crate) use self::packages::{Owners, condense};
use crate::inventory::Inventory;
use crate::limits::LINKED_BUILDS;
use crate::listing::{Item, Listing, key};
use crate::load::{self, Disk, Tree, member};
use crate::{kernel_folder, names};

/// What does not depend on a machine: no needed library is looked up yet. `disk` is this machine's.
pub(crate) fn build(inventory: &Inventory, disk: &Disk) -> Artifact {
    let listing = &inventory.listing;
    let mut artifact = Artifact::default();
    artifact.path = inventory.shown("");
    artifact.kind = inventory.kind;
    artifact.description = inventory.description().map(str::to_owned);
    artifact.kernel_folders = inventory.kernel_folders();
    artifact.unreadable = inventory.unreadable();
    artifact.unread = inventory.unread();
    artifact.dead_links = inventory.dead_links();

    artifact.is_sandbox = inventory.is_sandbox();
    (artifact.is_listing, artifact.is_in_set) = (inventory.is_listing, inventory.is_in_set);

    let mut owners = Owners::read(inventory);
    let roots: Vec<_> = inventory
        .installs
        .all()
        .iter()
        .map(|it| (key(it.root()), it.release()))
        .filter(|(root, _)| is_rocm_alone(listing, root))
        .collect();

    let mut indices = HashMap::new();
    let mut files = Vec::new();
    let builds = other_builds(inventory);
    if builds.len() > LINKED_BUILDS {
        let cause =
            format!("its links name more than {LINKED_BUILDS} further builds, which is the limit");
        artifact
            .unreadable
            .push(Unreadable::new(&artifact.path, cause));
    }
    for (path, binary) in inventory
        .binaries()
        .chain(builds.iter().map(|(path, binary)| (path.as_str(), *binary)))
        .filter(|(_, binary)| binary.format() != Format::ElfDebugInfo)
    {
        let mut member = member::of(inventory.shown(path), binary);
        clues::add_to_member(&mut member, binary);
        member.package = owners.of(path);
        member.rocm_install = match roots.iter().rfind(|(root, _)| names::is_below(path, root)) {
            _ if names::is_in_pip_rocm(path) => Some(owners.pip_release(member.package)),
            Some((_, release)) => Some(*release),
            None => names::ancestors(path).any(is_opt_rocm).then_some(None),
        };
        indices.insert(path, artifact.members.len());
        artifact.members.push(member);
        files.push((path, binary));
    }
    // Of the files that were not read, the rules know ROCm's libraries and a package's builds by name.
    let builds: HashSet<_> = listing.pending_builds().into_iter().collect();
    for (path, _) in listing.pending().filter(|it| names::is_library(it.0)) {
        let is_rocms = Library::of(path).is_some() && !kernel_folder::is_renamed(path);
        if is_rocms && inventory.is_listing || builds.contains(&(path, true)) {
            let mut member = Member::default();
            (member.path, member.is_pending) = (path.to_owned(), true);
            (member.names, member.package) =
                (vec![names::file_name(path).to_owned()], owners.of(path));
            member.rocm_install =
                names::is_in_pip_rocm(path).then(|| owners.pip_release(member.package));
            artifact.members.push(member);
        }
    }
    for (path, item) in &listing.0 {
        if names::is_kernel_source(path) {
            let package = owners.of(path);
            owners.packages[package].has_kernel_sources = true;
        } else if names::clue(path).is_some() {
            let package = owners.of(path);
            clues::add_to_package(
                &mut owners.packages[package],
                path,
                listing.text(path).unwrap_or_default(),
            );
        } else if matches!(item, Item::Text(text) if text == kernel_folder::ROCBLAS_VARIABLE) {
            let package = owners.of(path);
            owners.packages[package].names_kernel_variable = true;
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
    // The libraries of an image's install count only if its software loads them, as a machine's do.
    let uses_rocm = |it: &Member| {
        it.rocm_install.is_none() && it.needs.iter().any(|it| Library::of(&it.name).is_some())
    };
    if inventory.kind == ArtifactKind::Image && artifact.members.iter().any(uses_rocm) {
        let folders: Vec<_> = roots
            .iter()
            .map(|(root, _)| inventory.given(root))
            .collect();
        let is_installs = |path: &str| {
            names::is_library(path) && folders.iter().any(|it| names::is_below(path, it))
        };
        artifact.unreadable.retain(|it| !is_installs(&it.path));
    }
    let named = Component::ALL
        .iter()
        .filter_map(|&it| named_kernel_folder(inventory, it));
    artifact.kernel_folders.extend(named);
    for (index, (path, _)) in files.iter().enumerate() {
        let chosen = chosen_kernel_folders(inventory, disk, path, &artifact.members[index]);
        let is_replaced = |it: &KernelFolder| {
            it.chosen_from.is_none() && chosen.iter().any(|new| new.path == it.path)
        };
        artifact.kernel_folders.retain(|it| !is_replaced(it));
        artifact.kernel_folders.extend(chosen);
    }

    // A file on disk also opens what lies around it.
    let Some(base) = &inventory.on_disk else {
        return artifact;
    };
    let mut archives = HashSet::new();
    for (index, (path, binary)) in files.into_iter().enumerate() {
        let member = &artifact.members[index];
        let on_disk = if path.is_empty() {
            base.clone()
        } else {
            base.join(path)
        };
        for (shown, path) in disk.archives(&on_disk, member, binary) {
            if !listing.0.contains_key(&shown) && archives.insert(shown.clone()) {
                let mut archive = disk.read(&path).member.clone();
                archive.path = shown;
                load::add_outside(&mut artifact, archive);
            }
        }
    }
    artifact
}

/// Whether the install at `root` holds only ROCm. A prefix that it shares, such as `/usr` or an
/// application's folder, says nothing of a file's owner.
fn is_rocm_alone(listing: &Listing, root: &str) -> bool {
    let is_named = |folder| {
        let name = names::file_name(folder).to_ascii_lowercase();
        name.starts_with("rocm") || name.starts_with("therock")
    };
    let has = |folder| listing.below(&names::join(root, folder)).next().is_some();
    // Spack and Nix give each part of ROCm a prefix, in which HIP's says its version.
    let is_marked =
        [".info", "share/therock", "share/hip"].into_iter().any(has) && !has("conda-meta");
    names::ancestors(root).any(is_opt_rocm)
        || names::is_in_pip_rocm(root)
        || is_marked && names::ancestors(root).any(is_named)
}

/// Whether it is where AMD's packages install: `opt/rocm` or `opt/rocm-7.2.0`.
fn is_opt_rocm(folder: &str) -> bool {
    let is_version = |it: &str| {
        it.strip_prefix('-')
            .is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()))
    };
    let rest = names::file_name(folder).strip_prefix("rocm");
    names::file_name(names::parent(folder)) == "opt"
        && rest.is_some_and(|it| it.is_empty() || is_version(it))
}

/// The other names under which a file of code is another build: `rocm72/x.so`, linked to `rocm64/x.so`.
fn other_builds(inventory: &Inventory) -> Vec<(String, &Binary)> {
    let (listing, mut builds) = (&inventory.listing, Vec::new());
    let words = rocmkit_compat::build_words;
    for (path, item) in &listing.0 {
        let is_link = matches!(item, Item::Link(_) | Item::Alias(_));
        if !is_link
            || words(path).is_empty()
            || names::ancestors(path).any(is_opt_rocm)
            || builds.len() > LINKED_BUILDS
        {
            continue;
        }
        let real = listing
            .follow(path)
            .or_else(|| Some(key(&listing.resolve(Path::new(path))?.0)));
        let Some(real) = real.filter(|it| {
            words(path).iter().any(|word| !words(it).contains(word)) && !names::is_below(path, it)
        }) else {
            continue;
        };
        let own = listing.0.get(&real).map(|it| (path.clone(), it));
        let below = listing
            .below(&real)
            .map(|(name, it)| (names::join(path, name), it));
        builds.extend(
            own.into_iter()
                .chain(below)
                .filter_map(|(path, item)| match item {
                    Item::Code(binary) => Some((path, &**binary)),
                    _ => None,
                }),
        );
    }
    builds
}

/// Those that the member at `path` opens, if it is rocBLAS or hipBLASLt.
fn chosen_kernel_folders(
    inventory: &Inventory,
    disk: &Disk,
    path: &str,
    member: &Member,
) -> Vec<KernelFolder> {
    if kernel_folder::owner(member).is_none() {
        return Vec::new();
    }
    // A wheel in a folder lies on the disk, and its members do not.
    let base = inventory.on_disk.as_deref();
    let base = base.filter(|it| path.is_empty() || it.join(path).is_file());
    let (tree, root, file): (&dyn FileTree, _, _) = match base {
        Some(base) if path.is_empty() => (&disk.files, base, base.to_owned()),
        Some(base) => (&disk.files, base, base.join(path)),
        None => (
            &inventory.listing,
            Path::new("/"),
            Path::new("/").join(path),
        ),
    };
    let shown = names::parent(&member.path);
    let mut folders = kernel_folder::chosen(tree, &file.with_file_name(""), shown, member);
    for folder in &mut folders {
        if let Ok(inside) = Path::new(&folder.path).strip_prefix(root) {
            folder.path = key(inside);
        }
    }
    folders
}

/// The folder that an image's variable sends rocBLAS or hipBLASLt to. An empty value does so too.
fn named_kernel_folder(inventory: &Inventory, library: Component) -> Option<KernelFolder> {
    let path = inventory.variable(library.folder_variable()?)?;
    let (tree, shown) = (&inventory.listing, path.to_owned());
    Some(kernel_folder::read(tree, Path::new(path), library, shown))
}
