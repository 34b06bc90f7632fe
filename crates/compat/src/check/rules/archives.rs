//! Which kpack archives HIP opens for a library on a GPU, and in which order.

use std::collections::BTreeMap;

use gfx_arch::{Fit, Setting, TargetId};

use crate::check::evaluation::Evaluation;
use crate::check::graph::Node;
use crate::{CodeRole, GpuCode};

/// What the archives hold of one library's bundles.
pub(super) struct Archives<'a> {
    /// For each bundle its entries, each with the target that it is opened for, if it is.
    pub(super) bundles: BTreeMap<&'a str, Vec<(&'a GpuCode, Option<TargetId>)>>,
    /// The target of the archive that HIP comes to first, whichever library's bundles it holds.
    first: Option<TargetId>,
}

/// Whether `host` opens `archive` on a GPU; `None` if it does so on none.
pub(super) fn is_opened(device: TargetId, host: &Node, archive: &Node) -> Option<bool> {
    let lookup = host.member.kpack.as_ref()?;
    let named = lookup.target_in(&archive.member.path)?;
    // Wheels in two folders unpack to the same paths, but not together.
    let is_apart = archive.member.path.contains(".whl/") && archive.environment != host.environment;
    let fits = || named.parse::<TargetId>().is_ok_and(|it| it.runs_on(device));
    (!is_apart).then(|| named.is_empty() || fits())
}

/// The GPU's own processor comes before its generic target, and more features before fewer.
fn order(target: &TargetId) -> (bool, bool, bool) {
    (
        target.processor().is_generic(),
        target.sramecc() == Setting::Any,
        target.xnack() == Setting::Any,
    )
}

impl<'a> Archives<'a> {
    /// `None` if `host` has no code in archives, or opens one that cannot be read.
    pub(super) fn of(at: &Evaluation<'a>, host: &Node<'a>, device: TargetId) -> Option<Self> {
        let keys = host.member.kpack.as_ref()?.keys.iter();
        let mut bundles = BTreeMap::from_iter(keys.map(|it| (it.as_str(), Vec::new())));
        let mut opened = Vec::new();
        for archive in at.graph.archives.iter().map(|&id| &at.graph.nodes[id]) {
            let Some(is_opened) = is_opened(device, host, archive) else {
                continue;
            };
            if is_opened && archive.member.damage.is_some() {
                return None;
            }
            for code in &archive.member.code {
                let CodeRole::Kpack(key) = &code.role else {
                    continue;
                };
                let fitting = code.targets().filter(|it| is_opened && it.runs_on(device));
                let target = fitting.min_by_key(|it| (it.processor().is_spirv(), order(it)));
                opened.extend(target.filter(|it| it.fit(device) != Fit::Spirv));
                if let Some(entries) = bundles.get_mut(key.as_str()) {
                    entries.push((code, target));
                }
            }
        }
        Some(Self {
            bundles,
            first: opened.into_iter().min_by_key(order),
        })
    }

    /// Whether none is opened.
    pub(super) fn is_empty(&self) -> bool {
        self.first.is_none()
    }

    pub(super) fn first(&self) -> Option<TargetId> {
        self.first
    }
}

#[cfg(test)]
mod tests {
    use gfx_arch::Gpu;
    use rocm_version::RocmVersion;

    use crate::{Artifact, CodeRole, GpuCode, KpackLookup, Machine, Member, Verdict};

    /// A library with two bundles, and archives that each hold some of them.
    fn verdict(archives: &[(&str, &str)], rocm: &str) -> Verdict {
        let host = Member {
            path: "libx.so".to_owned(),
            kpack: Some(KpackLookup {
                keys: vec!["a".to_owned(), "b".to_owned()],
                paths: vec!["x_@GFXARCH@.kpack".to_owned()],
            }),
            ..Member::default()
        };
        let archive = |(target, keys): &(&str, &str)| {
            let entry = |key: char| GpuCode::new(CodeRole::Kpack(key.into()), target.parse());
            Member {
                path: format!("x_{target}.kpack"),
                kind: crate::MemberKind::GpuCode,
                code: keys.chars().map(entry).collect(),
                ..Member::default()
            }
        };
        let artifact = Artifact {
            kind: crate::ArtifactKind::Folder,
            members: [host]
                .into_iter()
                .chain(archives.iter().map(archive))
                .collect(),
            ..Artifact::default()
        };
        let machine = Machine::default()
            .with_devices(["gfx90a".parse::<Gpu>().unwrap()])
            .with_rocm(rocm.parse::<RocmVersion>().unwrap());
        crate::check(&[artifact], &machine).verdict()
    }

    /// ROCm/rocm-kpack `runtime/src/loader.cpp`@e348328, and ROCm/rocm-systems#9953 and #11040.
    #[test]
    fn only_the_most_specific_archive_is_searched() {
        use Verdict::{No, Unknown, Yes};
        for (archives, rocm, expected) in [
            (&[("gfx90a", "ab")][..], "7.14", Yes),
            (&[("gfx90a", "ab"), ("gfx90a:xnack+", "a")], "7.14", Yes),
            (&[("gfx90a", "ab"), ("gfx90a:xnack-", "a")], "7.14", Unknown),
            (&[("gfx90a", "ab"), ("gfx90a:xnack-", "c")], "7.14", No),
            (&[("gfx90a", "ab"), ("gfx90a:xnack-", "a")], "10.2", Yes),
            (&[("amdgcnspirv", "ab")], "7.14", No),
        ] {
            assert_eq!(verdict(archives, rocm), expected, "{archives:?} {rocm}");
        }
    }
}
