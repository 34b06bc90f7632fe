//! Holding a build to its target list.

#[cfg(test)]
mod tests;
mod units;

use gfx_arch::{Capability, Feature, Processor, Setting, TargetId, TargetList};

use self::units::{Targets, Unit};
use crate::knowledge::Component;
use crate::words::spaced;
use crate::{Artifact, Finding, Severity};

crate::codes! {
    EXPECTED_TARGET_MISSING = "expected-target-missing": "A library, or the rocBLAS shipped with it, has no code at all for a target of the expected list. Find the place where its build takes another list.";
    NARROWER_THAN_EXPECTED = "narrower-than-expected": "Some of the code covers less than the expected list: a bundle, a set of code objects, or one setting of a feature. That is safe only if the program does not use it on the other GPUs.";
    UNEXPECTED_TARGET = "unexpected-target": "There is code for a target that is not in the expected list. It costs size and build time, and shows that the build takes its list from somewhere else.";
    BUILD_PER_TARGET = "build-per-target": "The package holds a build for each target, so together they were held to the expected list.";
}

/// Compares the GPU code in `artifact` with the list that it should have been built for.
///
/// A library that lacks a target altogether is an error. Narrower bundles and extra targets are
/// warnings. No finding of either kind means that every library holds exactly the list.
pub fn expect(artifact: &Artifact, list: &TargetList) -> Vec<Finding> {
    let units = units::of(artifact);
    let mut findings: Vec<_> = units.iter().flat_map(|unit| compare(unit, list)).collect();
    if units.is_empty() {
        let message = format!("{} holds no AMD GPU code", artifact.path);
        findings.push(
            Finding::error(EXPECTED_TARGET_MISSING, message)
                .with_evidence(format!("expected: {}", spaced(list))),
        );
    }
    findings.extend(kernel_files(
        artifact,
        Component::Rocblas,
        Severity::Error,
        list,
    ));
    findings.extend(kernel_files(
        artifact,
        Component::Hipblaslt,
        Severity::Warning,
        list,
    ));
    findings.sort_by_key(Finding::severity);
    findings
}

/// The devices that code for `target` serves, with only the features that it states.
fn devices(target: TargetId) -> Vec<TargetId> {
    let with_features = |member: Processor| {
        let copy = |id: TargetId, &feature| id.with(feature, target.setting(feature));
        Feature::ALL.iter().fold(member.into(), copy)
    };
    let members: Vec<_> = target.processor().members().map(with_features).collect();
    if members.is_empty() {
        vec![target]
    } else {
        members
    }
}

/// Whether `held` serves the devices of `target` as they come.
fn serves(held: &Targets, target: TargetId) -> bool {
    // Where a feature has no known default, code for either setting is not a gap, only narrower.
    let runs = |device: TargetId| {
        held.iter().any(|code| {
            code.runs_on(device.with_defaults()) || code.overlaps(device.with_defaults())
        })
    };
    held.contains(&target) || devices(target).into_iter().all(runs)
}

/// Whether `held` serves them in every setting of the features that `target` leaves open.
fn serves_every_setting(held: &Targets, target: TargetId) -> bool {
    let mut devices = devices(target);
    for (feature, capability) in [
        (Feature::Sramecc, Capability::Sramecc),
        (Feature::Xnack, Capability::Xnack),
    ] {
        let settings = |device: TargetId| {
            let open = device.setting(feature) == Setting::Any
                && device.processor().supports(capability) == Some(true);
            [Setting::Off, Setting::On].map(|it| {
                if open {
                    device.with(feature, it)
                } else {
                    device
                }
            })
        };
        devices = devices.into_iter().flat_map(settings).collect();
    }
    held.contains(&target)
        || devices
            .iter()
            .all(|&device| held.iter().any(|code| code.runs_on(device)))
}

fn compare(unit: &Unit, list: &TargetList) -> Vec<Finding> {
    let (name, held) = (&unit.name, unit.targets());
    let built_for = format!("built for: {}", spaced(&held));
    let (present, missing): (Vec<_>, Vec<_>) = list.iter().partition(|it| serves(&held, *it));
    let mut findings = Vec::new();

    if !missing.is_empty() {
        let message = format!("{name} holds no code for {}", spaced(&missing));
        let finding = match unit.optional {
            Some(_) => Finding::warning(NARROWER_THAN_EXPECTED, message),
            None => Finding::error(EXPECTED_TARGET_MISSING, message)
                .with_fix(format!("build it with GPU_TARGETS='{list}'")),
        };
        let remarks = unit.optional.into_iter().chain(unit.caveat);
        findings.push(remarks.fold(finding.with_evidence(&built_for), Finding::with_evidence));
    }

    let lacked =
        |bundle: &Targets| Vec::from_iter(present.iter().filter(|it| !serves(bundle, **it)));
    let narrower: Vec<_> = unit
        .bundles
        .iter()
        .filter(|(bundle, _)| !lacked(bundle).is_empty())
        .collect();
    if !narrower.is_empty() {
        let some: usize = narrower.iter().map(|(_, count)| **count).sum();
        let all: usize = unit.bundles.values().sum();
        let message = format!("{name} covers less than the list in {some} of its {all} bundles");
        let lines = narrower.iter().map(|(bundle, count)| {
            format!(
                "{count} built for {}, without {}",
                spaced(*bundle),
                spaced(lacked(bundle))
            )
        });
        findings.push(lines.fold(
            Finding::warning(NARROWER_THAN_EXPECTED, message),
            Finding::with_evidence,
        ));
    }

    let in_part = |&target: &TargetId| {
        unit.bundles
            .keys()
            .any(|it| serves(it, target) && !serves_every_setting(it, target))
    };
    let in_part: Vec<_> = present.iter().copied().filter(in_part).collect();
    if !in_part.is_empty() {
        let message = format!(
            "{name} covers {} with only some settings of xnack or sramecc",
            spaced(in_part)
        );
        findings.push(Finding::warning(NARROWER_THAN_EXPECTED, message).with_evidence(&built_for));
    }

    let extra: Vec<_> = held
        .iter()
        .filter(|code| !list.iter().any(|it| it.overlaps(**code)))
        .collect();
    if !extra.is_empty() {
        let message = format!(
            "{name} holds code for {}, which the list does not name",
            spaced(extra)
        );
        findings.push(Finding::warning(UNEXPECTED_TARGET, message));
    }

    if !unit.alternatives.is_empty() {
        let message = format!("{name} comes in {} builds", unit.alternatives.len());
        let lines = unit
            .alternatives
            .iter()
            .map(|(path, held)| format!("{path}: {}", spaced(held)));
        findings.push(lines.fold(
            Finding::note(BUILD_PER_TARGET, message),
            Finding::with_evidence,
        ));
    }
    findings
}

/// A shipped rocBLAS or hipBLASLt that has no kernel files for some of the list.
fn kernel_files(
    artifact: &Artifact,
    library: Component,
    severity: Severity,
    list: &TargetList,
) -> Option<Finding> {
    let folders = || {
        artifact
            .kernel_folders
            .iter()
            .filter(move |it| it.library == library)
    };
    let path = &folders().next()?.path;
    let has = |device: &TargetId| folders().any(|it| it.processors.contains(&device.processor()));
    let lacks =
        |target: &TargetId| !target.processor().is_spirv() && !devices(*target).iter().any(has);
    let missing: Vec<_> = list.iter().filter(lacks).collect();
    let code = if severity == Severity::Error {
        EXPECTED_TARGET_MISSING
    } else {
        NARROWER_THAN_EXPECTED
    };
    let message = format!(
        "{library} in {path} has no kernels for {}",
        spaced(&missing)
    );
    (!missing.is_empty()).then(|| Finding::new(code, severity, message))
}
