//! What can be said of a wheel on a server, of which only a part was read.

use crate::check::codes;
use crate::check::evaluation::Evaluation;
use crate::check::graph::{NodeId, Owner};
use crate::check::outcome::{Entry, Outcome};
use crate::{Finding, Verdict, knowledge, words};

/// `roots` are the files that count, once each package has picked among its builds.
pub(super) fn apply(at: &Evaluation, roots: &[NodeId], outcome: &mut Outcome) {
    let graph = at.graph;
    let members = roots.iter().map(|&id| graph.nodes[id].member);
    outcome.awaited = Vec::from_iter(members.filter(|it| it.is_pending).map(|it| it.path.clone()));
    let pending = graph
        .artifact
        .members
        .iter()
        .filter(|it| it.is_pending)
        .count();
    if graph.is_listing {
        outcome.entries.retain(|it| is_shown_by_listing(at, it));
        outcome.unreadable.clear();
        outcome.entries.extend(
            graph
                .packages
                .iter()
                .zip(0..)
                .filter_map(|it| no_device_package(at, it)),
        );
        let message = "only the listing was read, so other causes were not looked for";
        outcome.entries.push(Entry {
            effect: Verdict::Unknown,
            ..Entry::remark(None, Finding::note(codes::NOT_READ, message))
        });
    } else if pending > 0 {
        let builds = words::count(
            pending,
            "build for another ROCm was",
            "builds for other ROCm releases were",
        );
        let finding = Finding::note(codes::NOT_READ, format!("{builds} not read"));
        outcome.entries.push(match outcome.awaited.is_empty() {
            true => Entry::remark(None, finding),
            false => Entry::unknown(None, finding),
        });
    }
}

/// Whether it is a no that the contents of no unread file could change.
fn is_shown_by_listing(at: &Evaluation, entry: &Entry) -> bool {
    let package = entry.package.map(|id| at.graph.packages[id].package);
    let label = package.and_then(|it| Some(it.version.as_ref()?.split_once('+')?.1));
    entry.effect == Verdict::No
        && match entry.finding.code() {
            codes::WRONG_PLATFORM => true,
            // One that it brings, as the machine's counts only if a file needs it.
            codes::ROCBLAS_NO_KERNELS => entry.finding.path().is_some_and(|path| {
                at.graph
                    .nodes
                    .iter()
                    .any(|it| it.member.is_pending && it.member.path == path)
            }),
            // A package that brings its own HIP picks by that.
            codes::NO_BUILD_FOR_ROCM => !at
                .graph
                .nodes
                .iter()
                .any(|it| it.is_hip_runtime() && !it.member.is_outside),
            codes::CUDA_BUILD => {
                package.is_some_and(|it| it.cuda.is_some())
                    || label.is_some_and(|it| it.starts_with("cu"))
            }
            codes::CPU_BUILD => label == Some("cpu"),
            _ => false,
        }
}

/// A package whose metadata names device packages has no GPU code without one.
fn no_device_package(at: &Evaluation, (owner, id): (&Owner, usize)) -> Option<Entry> {
    let processor = at.target.processor();
    let wanted = knowledge::device_package(owner.name(), processor)?;
    let start = wanted.strip_suffix(processor.as_str())?;
    let offered = Vec::from_iter(
        owner
            .package
            .pins
            .iter()
            .filter_map(|it| it.0.strip_prefix(start)),
    );
    let is_given = at.graph.packages_named(&wanted).next().is_some();
    if !owner.is_own || !at.graph.artifact.is_in_set || offered.is_empty() || is_given {
        return None;
    }
    let finding = Finding::error(
        codes::MISSING_DEVICE_PACKAGE,
        format!("no device package for {processor} would be installed"),
    );
    let finding = match offered.contains(&processor.as_str()) {
        true => finding.with_fix(format!(
            "ask for {}[device-{processor}], from an index that has {wanted}",
            owner.name()
        )),
        false => finding
            .with_evidence(format!(
                "it has device packages for: {}",
                words::list(offered)
            ))
            .with_fix(format!("install or build one for {processor}")),
    };
    Some(Entry::no(id, finding))
}
