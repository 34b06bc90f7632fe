//! What seems to be missing may lie where this user may not look.

use std::collections::HashSet;

use crate::check::codes;
use crate::check::evaluation::Evaluation;
use crate::check::outcome::{Entry, Outcome};
use crate::permission::{could_not_look, is_denied};
use crate::{Code, MemberKind, Rocm, Verdict, variant};

/// The causes that other files, or another ROCm, would take away.
const LACKS: [Code; 12] = [
    codes::NO_ROCM,
    codes::NO_CODE_IN_ROCM,
    codes::NO_BUILD_FOR_ROCM,
    codes::MISSING_LIBRARY,
    codes::MISSING_SYMBOL_VERSION,
    codes::MISSING_DEVICE_PACKAGE,
    codes::LIBRARY_NOT_FOUND,
    codes::ROCBLAS_NO_KERNELS,
    codes::UNSUPPORTED_FORMAT,
    codes::GPU_NEWER_THAN_ROCM,
    codes::AMDSMI_MISMATCH,
    codes::CPU_BUILD,
];
/// The artifact's own are all named among what cannot be read.
const SHOWN: usize = 6;

/// Turns each no that rests on a lack into an unknown, if there is a closed place that could fill it.
pub(super) fn soften(at: &Evaluation, outcome: &mut Outcome) {
    let graph = at.graph;
    let own = graph
        .artifact
        .unreadable
        .iter()
        .filter(|it| is_denied(&it.cause));
    let own = Vec::from_iter(own.map(|it| &it.path));
    let is_real = matches!(at.rocm, Rocm::Installed(_) | Rocm::Missing);
    // A variable steers the rocBLAS that the software brings, too.
    let is_used = outcome.uses_machines_hip || !at.machine.kernel_folders().is_empty();
    let setup = at.machine.rocm_setup().filter(|_| is_real && is_used);
    let machines = setup.into_iter().flat_map(|it| &it.closed);
    let places = Vec::from_iter(machines.chain(own.iter().copied().take(SHOWN)));
    if places.is_empty() {
        return;
    }
    // A library without code stays one, unless it is one of several builds or files to pick from.
    let is_build = |path: &&String| {
        let path = path.strip_prefix(&graph.artifact.path).unwrap_or(path);
        !variant::targets(path).is_empty() || !variant::releases(path).is_empty()
    };
    let hides_builds = own.iter().any(is_build);
    let roots = graph.roots.iter().map(|&id| &graph.nodes[id]);
    let pools = roots.filter(|it| it.member.kind == MemberKind::GpuCode && !own.is_empty());
    let pools: HashSet<_> = pools.map(|it| Some(it.package)).collect();
    for entry in outcome
        .entries
        .iter_mut()
        .filter(|it| it.effect == Verdict::No)
    {
        let code = entry.finding.code();
        let may_pick_other = hides_builds || pools.contains(&entry.package);
        if LACKS.contains(&code) || code == codes::NO_CODE_FOR_TARGET && may_pick_other {
            let message = "what it needs may lie where this user may not look";
            let finding = could_not_look(codes::FOLDER_NOT_SEEN, message, &places)
                .with_evidence(format!("by what can be seen: {}", entry.finding.message()));
            *entry = Entry {
                process: entry.process,
                ..Entry::unknown(entry.package, finding)
            };
        }
    }
}
