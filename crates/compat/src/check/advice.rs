//! What would do instead, found by judging other releases, targets and overrides.

use gfx_arch::Processor;
use rocm_version::ReleaseLine;

use super::graph::{LinkGraph, Owner};
use super::outcome::{Entry, Outcome};
use super::rules::judge;
use super::{advise, codes};
use crate::knowledge::{Project, describe_lines, suggested_override};
use crate::{ArtifactKind, Code, Device, Finding, Machine, Rocm};
use crate::{Verdict, fitness};

/// The findings that other GPU code would cure.
const ABOUT_THE_GPU: [Code; 4] = [
    codes::NO_CODE_FOR_TARGET,
    codes::NO_CODE_IN_ROCM,
    codes::ROCBLAS_NO_KERNELS,
    codes::MISSING_DEVICE_PACKAGE,
];

/// The findings that another ROCm can cure.
const ABOUT_THE_ROCM: [Code; 7] = [
    codes::MISSING_LIBRARY,
    codes::MISSING_SYMBOL_VERSION,
    codes::UNSUPPORTED_FORMAT,
    codes::ROCBLAS_NO_KERNELS,
    codes::NO_BUILD_FOR_ROCM,
    codes::NO_ROCM,
    codes::GPU_NEWER_THAN_ROCM,
];

const ASK_THE_FILES: &str = "run the check on a machine that has this ROCm";
const TRY_IT: &str = "try it";

fn with_release(
    graph: &LinkGraph,
    device: &Device,
    line: ReleaseLine,
    machine: &Machine,
) -> Outcome {
    judge(graph, device, &Rocm::Release(line.version()), machine)
}

/// The releases with which every artifact runs on every device.
pub(super) fn releases(
    graphs: &[LinkGraph],
    devices: &[&Device],
    machine: &Machine,
) -> Vec<ReleaseLine> {
    let runs = |line| {
        graphs.iter().all(|graph| {
            devices
                .iter()
                .all(|device| with_release(graph, device, line, machine).verdict() == Verdict::Yes)
        })
    };
    ReleaseLine::all().filter(|&line| runs(line)).collect()
}

/// The release that answers "with any ROCm?": the newest of those that come nearest to a yes.
pub(super) fn best_release(
    graphs: &[LinkGraph],
    devices: &[&Device],
    machine: &Machine,
    working: &[ReleaseLine],
) -> Option<ReleaseLine> {
    let distance = |line: &ReleaseLine| {
        let outcomes = graphs.iter().flat_map(|graph| {
            devices
                .iter()
                .map(|device| with_release(graph, device, *line, machine))
        });
        let effects: Vec<_> = outcomes
            .flat_map(|outcome| outcome.entries)
            .map(|entry| entry.effect)
            .collect();
        [Verdict::No, Verdict::Unknown]
            .map(|effect| effects.iter().filter(|it| **it == effect).count())
    };
    working
        .last()
        .copied()
        .or_else(|| ReleaseLine::all().rev().min_by_key(distance))
}

/// Gives every cause its next step. `named` is the same artifact as `graph`, for releases that are only named.
/// `for_all` has the releases with which everything that was given runs.
pub(super) fn complete(
    outcome: &mut Outcome,
    graph: &LinkGraph,
    named: &LinkGraph,
    for_all: &[ReleaseLine],
    device: &Device,
    rocm: &Rocm,
    machine: &Machine,
) {
    let Some(target) = device
        .target()
        .filter(|_| outcome.verdict() != Verdict::Yes)
    else {
        return;
    };
    let others: Vec<_> = ReleaseLine::all()
        .map(|line| (line, with_release(named, device, line, machine)))
        .collect();
    let lines = |test: &dyn Fn(&Outcome) -> bool| {
        others
            .iter()
            .filter(|(_, other)| test(other))
            .map(|(line, _)| *line)
            .collect::<Vec<_>>()
    };
    let working = match for_all {
        [] => lines(&|other| other.verdict() == Verdict::Yes),
        _ => for_all.to_vec(),
    };
    let mut stopgap = stopgap(graph, device, rocm, machine);
    let mut advised = Vec::new();
    let is_real = matches!(rocm, Rocm::Installed(_)) || graph.artifact.kind == ArtifactKind::Image;

    for entry in outcome
        .entries
        .iter_mut()
        .filter(|entry| entry.effect != Verdict::Yes)
    {
        let (code, package) = (entry.finding.code(), entry.package);
        let mut finding = entry.finding.clone();
        if finding.fix().is_none() && ABOUT_THE_ROCM.contains(&code) {
            let is_same = |other: &Entry| {
                other.effect != Verdict::Yes
                    && other.package == package
                    && ABOUT_THE_ROCM.contains(&other.finding.code())
            };
            let curing = if working.is_empty() {
                lines(&|other| !other.entries.iter().any(is_same))
            } else {
                working.clone()
            };
            // Then the install differs from AMD's build of its release.
            let is_among_them = matches!(rocm, Rocm::Installed(it) if it.version.is_some_and(|it| curing.contains(&it.line())));
            finding = finding.with_fix(
                match curing.is_empty() || graph.artifact.kind == ArtifactKind::Image {
                    // The files have been asked.
                    true if entry.effect == Verdict::Unknown && is_real => TRY_IT.to_owned(),
                    false if entry.effect == Verdict::Unknown && is_real => {
                        format!("{TRY_IT}, or use ROCm {}", describe_lines(&curing))
                    }
                    true if entry.effect == Verdict::Unknown => ASK_THE_FILES.to_owned(),
                    false if entry.effect == Verdict::Unknown => {
                        format!("{ASK_THE_FILES}, or use ROCm {}", describe_lines(&curing))
                    }
                    false if is_among_them && code != codes::NO_ROCM => format!(
                        "install AMD's build of ROCm {} whole, with its packages for {}",
                        describe_lines(&curing),
                        target.processor()
                    ),
                    true if code == codes::ROCBLAS_NO_KERNELS => {
                        format!("build rocBLAS for {}", target.processor())
                    }
                    false if code == codes::ROCBLAS_NO_KERNELS => format!(
                        "use ROCm {}, with its rocBLAS kernels for {}",
                        describe_lines(&curing),
                        target.processor()
                    ),
                    true if code == codes::NO_ROCM
                        && graph.artifact.kind == ArtifactKind::Image =>
                    {
                        "build it again with the ROCm that its software was built for".to_owned()
                    }
                    true if code == codes::NO_ROCM => {
                        "install the ROCm that it was built for".to_owned()
                    }
                    true => format!(
                        "use a build made for this ROCm and {}; no other release is known to help",
                        target.processor()
                    ),
                    false if code == codes::NO_ROCM => {
                        format!("install ROCm {}, or set ROCM_PATH", describe_lines(&curing))
                    }
                    false => format!(
                        "use ROCm {}, or a build made for this ROCm",
                        describe_lines(&curing)
                    ),
                },
            );
        } else if let (Some(fix), false, true) = (
            finding.fix(),
            working.is_empty(),
            code == codes::NO_CODE_FOR_TARGET,
        ) {
            let fix = format!(
                "use ROCm {}, for which it picks another build; or {fix}",
                describe_lines(&working)
            );
            finding = finding.with_fix(fix);
        }
        if entry.effect == Verdict::No && ABOUT_THE_GPU.contains(&code) {
            finding = stopgap
                .take()
                .into_iter()
                .fold(finding, Finding::with_stopgap);
        }
        let owner = package.map(|id| &graph.packages[id]);
        let file = graph.artifact.path.trim_end_matches('/').rsplit('/').next();
        let name = owner
            .map(Owner::name)
            .filter(|it| !it.is_empty())
            .or(file)
            .unwrap_or_default();
        if let Some(project) = Project::of_package(name).filter(|_| entry.effect == Verdict::No) {
            let installed = owner.and_then(|it| graph.installed_with(it));
            let advised_too = advise::for_machine(
                finding.clone(),
                project,
                target,
                machine,
                installed.as_deref(),
            );
            // One build cures them all, and is described once.
            finding = match advised.contains(&package) {
                true => advised_too
                    .fix()
                    .into_iter()
                    .fold(finding, Finding::with_fix),
                false => advised_too,
            };
            advised.push(package);
        }
        entry.finding = finding;
    }
}

/// An override worth trying, towards a target for which all the code is there.
fn stopgap(graph: &LinkGraph, device: &Device, rocm: &Rocm, machine: &Machine) -> Option<String> {
    let has_code = |processor: Processor| {
        let outcome = judge(graph, &Device::new(Some(processor.into())), rocm, machine);
        let is_gap =
            |it: &Entry| it.effect != Verdict::Yes && ABOUT_THE_GPU.contains(&it.finding.code());
        !outcome.entries.iter().any(is_gap)
    };
    let best = suggested_override(
        device.real_processor()?,
        &fitness::platform(machine),
        has_code,
    )?;
    let derived = if best.is_derived() { ", derived" } else { "" };
    Some(format!(
        "HSA_OVERRIDE_GFX_VERSION={} (runs {}'s code: {}{derived}, and not supported by AMD)",
        best.value(),
        best.posing_as(),
        best.safety()
    ))
}
