//! What would do instead, found by judging other releases, targets and overrides.

use gfx_arch::{Override, Processor};
use rocm_version::ReleaseLine;

use super::case::{Case, Entry, Outcome};
use super::world::World;
use super::{Verdict, codes};
use crate::knowledge::{Project, describe_lines};
use crate::{ArtifactKind, Code, Device, Finding, Machine, Os, Platform, Rocm};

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

fn with_release(world: &World, device: &Device, line: ReleaseLine, machine: &Machine) -> Outcome {
    Case::judge(world, device, &Rocm::Release(line.version()), machine)
}

/// The releases with which every artifact runs on every device.
pub(super) fn releases(
    worlds: &[World],
    devices: &[&Device],
    machine: &Machine,
) -> Vec<ReleaseLine> {
    let runs = |line| {
        worlds.iter().all(|world| {
            devices
                .iter()
                .all(|device| with_release(world, device, line, machine).verdict() == Verdict::Yes)
        })
    };
    ReleaseLine::all().filter(|&line| runs(line)).collect()
}

/// The release that answers "with any ROCm?": the newest of those that come nearest to a yes.
pub(super) fn best_release(
    worlds: &[World],
    devices: &[&Device],
    machine: &Machine,
    working: &[ReleaseLine],
) -> Option<ReleaseLine> {
    let distance = |line: &ReleaseLine| {
        let outcomes = worlds.iter().flat_map(|world| {
            devices
                .iter()
                .map(|device| with_release(world, device, *line, machine))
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

/// Gives every cause its next step.
pub(super) fn complete(
    outcome: &mut Outcome,
    world: &World,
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
        .map(|line| (line, with_release(world, device, line, machine)))
        .collect();
    let lines = |test: &dyn Fn(&Outcome) -> bool| {
        others
            .iter()
            .filter(|(_, other)| test(other))
            .map(|(line, _)| *line)
            .collect::<Vec<_>>()
    };
    let working = lines(&|other| other.verdict() == Verdict::Yes);
    let mut stopgap = stopgap(world, device, rocm, machine);
    let mut advised = Vec::new();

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
            finding = finding.with_fix(
                match curing.is_empty() || world.artifact.kind == ArtifactKind::Image {
                    true if entry.effect == Verdict::Unknown => ASK_THE_FILES.to_owned(),
                    false if entry.effect == Verdict::Unknown => {
                        format!("{ASK_THE_FILES}, or use ROCm {}", describe_lines(&curing))
                    }
                    true if code == codes::ROCBLAS_NO_KERNELS => {
                        format!("build rocBLAS for {}", target.processor())
                    }
                    false if code == codes::ROCBLAS_NO_KERNELS => format!(
                        "use ROCm {}, with its rocBLAS kernels for {}",
                        describe_lines(&curing),
                        target.processor()
                    ),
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
        if entry.effect == Verdict::No {
            if ABOUT_THE_GPU.contains(&code) {
                finding = stopgap
                    .take()
                    .into_iter()
                    .fold(finding, Finding::with_stopgap);
            }
            let name = package
                .map(|id| world.packages[id].name())
                .filter(|name| !name.is_empty());
            let name = name.unwrap_or_else(|| {
                world
                    .artifact
                    .path
                    .trim_end_matches('/')
                    .rsplit('/')
                    .next()
                    .unwrap_or_default()
            });
            if let Some(project) = Project::of_package(name).filter(|_| !advised.contains(&package))
            {
                advised.push(package);
                finding = known_build(finding, project, target.processor(), machine);
            }
        }
        entry.finding = finding;
    }
}

/// An override worth trying, towards a target for which all the code is there.
fn stopgap(world: &World, device: &Device, rocm: &Rocm, machine: &Machine) -> Option<String> {
    let real = device.real_processor()?;
    let is_covered = |pair: &Override| {
        let outcome = Case::judge(
            world,
            &Device::new(Some(pair.posing_as().into())),
            rocm,
            machine,
        );
        !outcome.entries.iter().any(|entry| {
            entry.effect != Verdict::Yes && ABOUT_THE_GPU.contains(&entry.finding.code())
        })
    };
    let covered = Override::listed_for(real)
        .into_iter()
        .filter(is_covered)
        .map(|pair| pair.posing_as());
    let best = Override::best(real, covered)?;
    let derived = if best.is_derived() { ", derived" } else { "" };
    Some(format!(
        "HSA_OVERRIDE_GFX_VERSION={} (runs {}'s code: {}{derived}, and not supported by AMD)",
        best.value(),
        best.posing_as(),
        best.safety()
    ))
}

/// Names a published build of a well-known project that covers the GPU.
fn known_build(
    finding: Finding,
    project: Project,
    processor: Processor,
    machine: &Machine,
) -> Finding {
    let os = machine.platform().map_or(Os::Linux, Platform::os);
    let Some(build) = project.builds_for(processor.as_str(), os).next() else {
        return finding.with_evidence(format!(
            "no published build of {project} is known to cover {processor}"
        ));
    };
    let finding = finding.with_evidence(format!(
        "{} covers {processor}, with ROCm {}",
        build.name(),
        build.rocm()
    ));
    let finding = build
        .basis()
        .caveat(build.source())
        .into_iter()
        .fold(finding, Finding::with_evidence);
    let line = build.install_line(processor.as_str());
    // Where the fix is another ROCm or a device package, the other build is the second choice.
    if [
        codes::NO_CODE_FOR_TARGET,
        codes::CUDA_BUILD,
        codes::CPU_BUILD,
        codes::ROCBLAS_NO_KERNELS,
    ]
    .contains(&finding.code())
    {
        finding.with_fix(line)
    } else {
        finding.with_evidence(format!("to install it: {line}"))
    }
}
