//! Which folder of kernel files a copy of rocBLAS or hipBLASLt opens.

use std::collections::{BTreeMap, BTreeSet};

use gfx_arch::{Processor, TargetId};
use rocm_version::RocmVersion;

use crate::check::evaluation::{Evaluation, Process};
use crate::check::graph::Node;
use crate::knowledge::{Component, KernelFiles};
use crate::paths::{installed, parent};
use crate::{ArtifactKind, KernelFolder, fitness, words};

/// One folder, which several wheels may fill.
pub(super) struct Folder<'a> {
    pub(super) path: &'a str,
    pub(super) served: BTreeSet<Processor>,
    xnack: BTreeMap<TargetId, Option<bool>>,
    pub(super) lacks_code: bool,
}

impl<'a> Folder<'a> {
    fn of(parts: impl Iterator<Item = &'a KernelFolder> + Clone) -> Option<Self> {
        Some(Self {
            path: &parts.clone().next()?.path,
            served: parts
                .clone()
                .flat_map(|it| &it.processors)
                .copied()
                .collect(),
            xnack: parts.clone().flat_map(|it| it.xnack.clone()).collect(),
            lacks_code: parts.clone().all(|it| it.lacks_code),
        })
    }

    pub(super) fn files(&self, release: Option<RocmVersion>) -> KernelFiles<'_> {
        KernelFiles::Listed(&self.served, release, &self.xnack)
    }

    pub(super) fn listing(&self) -> String {
        format!(
            "{} has kernels for: {}",
            self.path,
            words::list(&self.served)
        )
    }
}

/// The folders of a library that a copy in `home` is known to choose, or that none is.
fn chosen_from<'a: 'h, 'h>(
    at: &Evaluation<'a>,
    library: Component,
    home: Option<&'h str>,
) -> impl Iterator<Item = &'a KernelFolder> + Clone + use<'a, 'h> {
    let all = at.graph.kernel_folders.get(&home).into_iter().flatten();
    all.copied().filter(move |it| it.library == library)
}

/// The folder that a variable sends every copy to.
pub(super) fn sent<'a>(at: &Evaluation<'a>, library: Component) -> Option<Folder<'a>> {
    let own = chosen_from(at, library, None).filter(|it| it.base.is_none());
    let on_machine = fitness::sent_folder(at.machine, at.rocm, library)
        .filter(|_| at.graph.artifact.kind != ArtifactKind::Image);
    Folder::of(own.chain(on_machine))
}

/// The folder that the copy `node` opens if it is loaded from `home`.
pub(super) fn beside<'a>(
    at: &Evaluation<'a>,
    library: Component,
    node: &Node,
    home: &str,
) -> Option<Folder<'a>> {
    let chosen = chosen_from(at, library, Some(home));
    let unclaimed = chosen_from(at, library, None).filter(|it| it.base.is_some());
    if let Some(first) = chosen.clone().next() {
        // Wheels that are given together unpack into one tree.
        let is_same = |it: &&KernelFolder| installed(&it.path) == installed(&first.path);
        return Folder::of(chosen.chain(unclaimed.filter(is_same)));
    }
    let soname = node.member.names.first().map_or("", String::as_str);
    let looks_up = library
        .kernel_places(soname)
        .any(|it| it == "../rocblas/library");
    let home = installed(home);
    let mut bases = looks_up.then(|| parent(home)).into_iter().chain([home]);
    bases.find_map(|base| {
        let is_below = |it: &&KernelFolder| it.base.as_deref().map(installed) == Some(base);
        Folder::of(unclaimed.clone().filter(is_below))
    })
}

/// The folders that `node` is loaded from. The library does not follow a link to its file.
pub(super) fn homes<'a>(process: &Process<'a>, node: &Node<'a>) -> BTreeSet<&'a str> {
    let own = parent(&node.member.path);
    let edges = process.led_to(node).iter();
    let mut homes =
        BTreeSet::from_iter(edges.map(|it| it.need.trail.link_folder.as_deref().unwrap_or(own)));
    homes.extend(homes.is_empty().then_some(own));
    homes
}
