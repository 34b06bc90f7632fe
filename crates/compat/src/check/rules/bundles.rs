//! Every bundle that HIP registers needs code for the device, in the library or in a kpack archive.

use std::collections::BTreeMap;

use gfx_arch::TargetId;

use super::guards::{excuse, is_optional};
use super::selection::{Pick, RuntimeRequirements};
use crate::check::evaluation::{Evaluation, Group, Process};
use crate::check::graph::{Node, PackageId};
use crate::check::outcome::{Entry, Evidence};
use crate::check::{codes, runtime};
use crate::knowledge::GuardedBundles;
use crate::{ArtifactKind, CodeRole, Finding, GpuCode, KpackLookup, Verdict, words};

/// How many of one library's bundles have code for the device.
#[derive(Default)]
struct Tally {
    covered: usize,
    undecided: usize,
    /// The targets of the bundles that have none, and how many such bundles there are.
    gaps: Vec<(Vec<TargetId>, usize)>,
}

impl Tally {
    fn built_for(&self) -> impl Iterator<Item = TargetId> {
        self.gaps.iter().flat_map(|(targets, _)| targets).copied()
    }
}

/// Libraries that have no code for the device, and the targets that they do have.
#[derive(Default)]
struct Bare<'a>(Vec<&'a Node<'a>>, Vec<TargetId>);

pub(super) fn judge<'a>(process: &Process<'a>, group: &Group<'a>) -> Vec<Entry> {
    let (at, package) = (&process.at, group.package);
    let (mut entries, mut requirements) = (Vec::new(), RuntimeRequirements::default());
    let [mut own, mut installed, mut unpacked] = <[Bare; 3]>::default();
    let is_alone =
        at.graph.roots.len() == 1 && group.nodes.iter().all(|node| node.library.is_some());
    for &node in &group.nodes {
        if node.library.is_some_and(is_optional) && (!is_alone || node.is_installed) {
            continue;
        }
        let tally = match &node.member.kpack {
            Some(lookup) => tally_archives(at, node, lookup, &mut requirements),
            None => tally_own(at, node, &mut requirements),
        };
        if tally.gaps.is_empty() {
            continue;
        }
        if let Some(finding) = excuse(process, node) {
            entries.push(Entry::remark(package, finding.with_files(&[node])));
        } else if tally.covered + tally.undecided > 0 {
            entries.push(partial(at, package, node, &tally));
        } else {
            let bare = match node.member.kpack {
                _ if node.is_installed => &mut installed,
                Some(_) => &mut unpacked,
                None => &mut own,
            };
            bare.0.push(node);
            bare.1.extend(tally.built_for());
        }
    }
    if !own.0.is_empty() {
        let wanted = at.wanted(&own.1);
        let message = format!(
            "{} no code for {wanted}",
            words::count(own.0.len(), "library holds", "libraries hold")
        );
        let finding = Finding::error(codes::NO_CODE_FOR_TARGET, message)
            .with_files(&own.0)
            .with_evidence(format!("built for: {}", words::list(own.1)))
            .with_fix(format!("install or build one for {wanted}"));
        entries.push(Entry::no(package, finding));
    }
    if !installed.0.is_empty() {
        entries.push(no_code_in_rocm(at, package, &installed.0, &installed.1));
    }
    if !unpacked.0.is_empty() {
        entries.push(missing_archives(at, package, &unpacked));
    }
    entries.extend(requirements.judge(process, package));
    entries
}

/// Libraries of the machine's install hold no code for the device.
pub(super) fn no_code_in_rocm(
    at: &Evaluation,
    package: PackageId,
    nodes: &[&Node],
    built: &[TargetId],
) -> Entry {
    let (label, wanted, processor) = (
        runtime::label(at.rocm),
        at.wanted(built),
        at.target.processor(),
    );
    // By the name that it is needed under.
    let names = nodes
        .iter()
        .filter_map(|it| it.member.names.iter().min_by_key(|it| it.len()));
    let message = format!(
        "{label} has no code for {wanted} in {}",
        Vec::from_iter(names.cloned()).join(", ")
    );
    let finding = Finding::error(codes::NO_CODE_IN_ROCM, message)
        .with_evidence(format!("built for: {}", words::list(built)))
        .with_fix(format!("install ROCm's packages for {wanted}, or a release that has them (see: rocmkit gpu {processor})"));
    Entry::no(package, finding)
}

fn tally_own<'a>(
    at: &Evaluation,
    node: &'a Node<'a>,
    requirements: &mut RuntimeRequirements<'a>,
) -> Tally {
    let mut tally = Tally::default();
    for code in node
        .member
        .code
        .iter()
        .filter(|code| code.role == CodeRole::Bundle)
    {
        match requirements.pick(node, code, at.target) {
            Pick::Code(_) => tally.covered += code.count.max(1),
            Pick::Nothing => tally
                .gaps
                .push((code.targets().collect(), code.count.max(1))),
            Pick::Undecided(reason) => {
                tally.undecided += code.count.max(1);
                requirements.doubt(node, reason);
            }
        }
    }
    tally
}

/// Whether `host` opens `archive` on the device; `None` if it does so on none.
pub(super) fn is_opened(at: &Evaluation, host: &Node, archive: &Node) -> Option<bool> {
    let named = host
        .member
        .kpack
        .as_ref()?
        .target_in(&archive.member.path)?;
    // Wheels in two folders unpack to the same paths, but not together.
    let is_apart = archive.member.path.contains(".whl/") && archive.environment != host.environment;
    (!is_apart).then(|| {
        named.is_empty()
            || named
                .parse::<TargetId>()
                .is_ok_and(|it| it.runs_on(at.target))
    })
}

fn tally_archives<'a>(
    at: &Evaluation,
    node: &'a Node<'a>,
    lookup: &KpackLookup,
    requirements: &mut RuntimeRequirements<'a>,
) -> Tally {
    let mut entries: BTreeMap<&str, Vec<(&GpuCode, bool)>> = lookup
        .keys
        .iter()
        .map(|it| (it.as_str(), Vec::new()))
        .collect();
    for archive in at.graph.archives.iter().map(|&id| &at.graph.nodes[id]) {
        let Some(is_opened) = is_opened(at, node, archive) else {
            continue;
        };
        // It is named among the files that cannot be read.
        if is_opened && archive.member.damage.is_some() {
            return Tally::default();
        }
        for code in &archive.member.code {
            if let CodeRole::Kpack(key) = &code.role
                && let Some(found) = entries.get_mut(key.as_str())
            {
                found.push((code, is_opened));
            }
        }
    }
    let mut tally = Tally::default();
    for entries in entries.values() {
        let mut opened = entries.iter().filter(|(_, is_opened)| *is_opened);
        if opened.any(|(code, _)| matches!(requirements.pick(node, code, at.target), Pick::Code(_)))
        {
            tally.covered += 1;
        } else {
            tally.gaps.push((
                entries
                    .iter()
                    .flat_map(|(code, _)| code.targets())
                    .collect(),
                1,
            ));
        }
    }
    tally
}

fn partial(at: &Evaluation, package: PackageId, node: &Node, tally: &Tally) -> Entry {
    let (name, processor) = (node.member.file_name(), at.target.processor());
    let guard = |(targets, _): &(Vec<TargetId>, usize)| {
        let processors: Vec<_> = targets.iter().map(|target| target.processor()).collect();
        GuardedBundles::of(name, &processors).filter(|row| !row.lets_through(processor))
    };
    let guards: Option<Vec<_>> = tally.gaps.iter().map(guard).collect();
    let missing: usize = tally.gaps.iter().map(|(_, count)| count).sum();
    let total = missing + tally.covered + tally.undecided;
    let has = if missing == 1 { "has" } else { "have" };
    let message = format!("{missing} of {total} bundles in {name} {has} no code for {processor}");
    let evidence = match tally.built_for().next() {
        Some(_) => format!("those are built for: {}", words::list(tally.built_for())),
        None => "no kpack archive that was read holds them: they are for other GPUs, or in a device package that is missing".to_owned(),
    };
    let finding = |code| {
        Finding::note(code, &message)
            .with_files(&[node])
            .with_evidence(&evidence)
    };
    match guards.as_deref() {
        Some([guard, ..]) => {
            let finding =
                finding(codes::GUARDED_CODE).with_evidence(format!("they are {}", guard.what()));
            Entry::remark(
                package,
                finding.with_citation(guard.basis().weakness(), guard.source()),
            )
        }
        _ => {
            let fix = "try it: it fails only if it launches a kernel from such a bundle";
            Entry::unknown(package, finding(codes::PARTIAL_COVERAGE).with_fix(fix))
        }
    }
}

fn missing_archives(at: &Evaluation, package: PackageId, Bare(nodes, built): &Bare) -> Entry {
    let (graph, processor) = (at.graph, at.target.processor());
    let message = format!(
        "{} no kpack archive for {processor}",
        words::count(nodes.len(), "library has", "libraries have")
    );
    let owner = &graph.packages[nodes[0].package];
    let wanted = match owner.name() {
        "" => format!("the device package for {processor}"),
        name if name.starts_with("rocm") => format!("rocm-sdk-device-{processor}"),
        name => format!("amd-{name}-device-{processor}"),
    };
    let mut beside = graph.packages_in(&owner.package.environment);
    let placeholder = beside
        .find(|(_, it)| it.name() == wanted)
        .and_then(|(_, it)| it.label());
    let path = nodes[0]
        .member
        .kpack
        .as_ref()
        .and_then(|it| it.paths.first());
    let finding = Finding::error(codes::MISSING_DEVICE_PACKAGE, message)
        .with_files(nodes)
        .with_lines(path.map(|it| {
            format!(
                "looked for: {}",
                it.replace("@GFXARCH@", processor.as_str())
            )
        }))
        .with_lines(
            (!built.is_empty()).then(|| format!("there are archives for: {}", words::list(built))),
        )
        .with_lines(placeholder.iter().map(|it| {
            format!("{it} is there, but holds no code for it (PyPI has only placeholders)")
        }));
    // An installed tree is complete. A lone host package may just have been named without its device package.
    let is_complete = matches!(
        graph.artifact.kind,
        ArtifactKind::Folder | ArtifactKind::Image
    ) || nodes.iter().any(|it| {
        it.member.is_outside
            || it.member.rocm_install.is_some() && graph.artifact.kind == ArtifactKind::File
    }) || !built.is_empty()
        || placeholder.is_some();
    let (verdict, fix) = match is_complete {
        true => (
            Verdict::No,
            format!("install {wanted}, from the index that the library came from"),
        ),
        false => (
            Verdict::Unknown,
            format!("name {wanted} too, to have them judged together"),
        ),
    };
    Entry::new(verdict, package, finding.with_fix(fix))
}

#[cfg(test)]
mod tests {
    use crate::{Artifact, CodeRole, GpuCode, Machine, Member, Verdict};

    #[test]
    fn a_guard_does_not_excuse_a_gpu_that_it_lets_through() {
        let bundle = |list: &str| {
            GpuCode::new(
                CodeRole::Bundle,
                &list.parse::<gfx_arch::TargetList>().unwrap(),
            )
        };
        let torch = [Artifact {
            members: vec![Member {
                path: "libtorch_hip.so".to_owned(),
                code: vec![bundle("gfx90a gfx942 gfx1100"), bundle("gfx942")],
                ..Member::default()
            }],
            ..Artifact::default()
        }];
        for (gpu, verdict) in [("gfx1100", Verdict::Yes), ("gfx90a", Verdict::Unknown)] {
            let machine = Machine::default().with_devices([gpu.parse::<gfx_arch::Gpu>().unwrap()]);
            assert_eq!(crate::check(&torch, &machine).verdict(), verdict, "{gpu}");
        }
    }
}
