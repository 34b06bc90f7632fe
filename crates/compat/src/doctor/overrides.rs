//! `HSA_OVERRIDE_GFX_VERSION`: malformed, harmful, needless or needed.

use gfx_arch::{GfxVersion, Override, Processor};

use super::support::{has_kernels, kernels};
use super::{Report, codes, is_sidekick, name, severity_for, shell_word};
use crate::{Device, Finding, Machine};

fn all_devices(machine: &Machine) -> impl Iterator<Item = &Device> {
    let hidden = machine
        .gpu_setup()
        .into_iter()
        .flat_map(|setup| &setup.hidden);
    machine
        .devices()
        .iter()
        .chain(hidden.map(|(device, _)| device))
}

fn assignment((variable, value): &(String, String)) -> String {
    format!("{variable}={}", shell_word(value))
}

/// The values that stop the runtime from starting.
pub(super) fn malformed(machine: &Machine) -> Vec<Finding> {
    let applied = |set: &&(String, String)| {
        set.0 == Override::VARIABLE
            || all_devices(machine)
                .any(|device| device.seat().override_variable.as_ref() == Some(set))
    };
    let judge = |set @ (variable, value): &(String, String)| {
        let meant = match value.parse::<GfxVersion>() {
            Ok(version) if version.major() <= 63 => return None,
            Ok(_) => None,
            Err(error) => error.suggestion().map(str::to_owned),
        };
        let variable = shell_word(variable);
        let fix = meant.map_or(format!("unset {variable}"), |meant| {
            format!("export {variable}={meant}")
        });
        let finding = Finding::error(
            codes::OVERRIDE_MALFORMED,
            format!(
                "{} is malformed, so the runtime finds no GPU",
                assignment(set)
            ),
        );
        Some(finding.with_evidence("the value must be three decimal numbers: 10.3.0 is gfx1030, and 9.0.10 is gfx90a").with_fix(fix))
    };
    machine
        .gpu_setup()
        .into_iter()
        .flat_map(|setup| &setup.overrides)
        .filter(applied)
        .filter_map(judge)
        .collect()
}

/// The line that sets an override: for this device alone, if the machine has unlike ones.
fn export(machine: &Machine, device: &Device, value: GfxVersion) -> String {
    let alike = machine
        .devices()
        .iter()
        .all(|other| other.real_processor() == device.real_processor());
    match device.seat().runtime_node.filter(|_| !alike) {
        Some(node) => format!("export {}_{node}={value}", Override::VARIABLE),
        None => format!("export {}={value}", Override::VARIABLE),
    }
}

/// The override that would give a device the kernels that it lacks.
pub(super) fn cure(machine: &Machine, real: Processor) -> Option<Override> {
    (has_kernels(machine, real) == Some(false)).then(|| Override::best(real, kernels(machine)))?
}

pub(super) fn examine(machine: &Machine, report: &mut Report) {
    for device in machine.devices() {
        let finding =
            device
                .real_processor()
                .and_then(|real| match &device.seat().override_variable {
                    Some(set) => judge(machine, device, real, set),
                    None => needed(machine, device, real),
                });
        if let Some(finding) = finding {
            report.add(finding);
        }
    }
    let nodes: Vec<_> = machine
        .devices()
        .iter()
        .filter_map(|device| Some(device.seat().runtime_node?.to_string()))
        .collect();
    for set in machine
        .gpu_setup()
        .into_iter()
        .flat_map(|setup| &setup.overrides)
    {
        let applies = all_devices(machine)
            .any(|device| device.seat().override_variable.as_ref() == Some(set));
        if !applies && set.0 != Override::VARIABLE && !nodes.is_empty() {
            report.add(
                Finding::warning(
                    codes::OVERRIDE_NEEDLESS,
                    format!("{} applies to no GPU", assignment(set)),
                )
                .with_evidence(format!(
                    "its number is a node's, and CPUs are nodes too; the GPUs here are: {}",
                    nodes.join(", ")
                ))
                .with_fix(format!("unset {}", shell_word(&set.0))),
            );
        }
    }
}

fn needed(machine: &Machine, device: &Device, real: Processor) -> Option<Finding> {
    let cure = cure(machine, real).filter(|_| !is_sidekick(machine, device))?;
    let message = format!(
        "{} needs an override to use this ROCm's kernels for {}",
        name(device),
        cure.posing_as()
    );
    Some(
        Finding::warning(codes::OVERRIDE_NEEDED, message)
            .with_evidence(format!("{}: {}", cure.safety(), cure.reason()))
            .with_evidence("AMD does not support overrides")
            .with_fix(export(machine, device, cure.value())),
    )
}

fn judge(
    machine: &Machine,
    device: &Device,
    real: Processor,
    set: &(String, String),
) -> Option<Finding> {
    let (variable, what) = (shell_word(&set.0), name(device));
    // Another GPU may be the one that the variable is there for.
    let served = machine.devices().iter().find(|other| {
        let cure = other
            .real_processor()
            .filter(|&other| other != real)
            .and_then(|other| cure(machine, other));
        other.seat().override_variable.as_ref() == Some(set)
            && cure.is_some_and(|cure| Ok(cure.value()) == set.1.parse())
    });
    let mut fix = format!("unset {variable}");
    for device in served.into_iter().chain([device]) {
        if let Some(cure) = device.real_processor().and_then(|real| cure(machine, real)) {
            fix += &format!("; {}", export(machine, device, cure.value()));
        }
    }
    let needless = |why: String| {
        Finding::warning(
            codes::OVERRIDE_NEEDLESS,
            format!("{} is not needed for {what}", assignment(set)),
        )
        .with_evidence(why)
    };

    let reported = device.target().map(|target| target.processor());
    if reported == Some(real) {
        return served
            .is_none()
            .then(|| needless(format!("the GPU is {real} already")).with_fix(fix));
    }
    let posing = reported.filter(|reported| reported.is_known() || reported.is_newer_than_known());
    let Some(posing) = posing.and_then(|posing| Override::between(real, posing)) else {
        let finding = Finding::error(
            codes::OVERRIDE_MALFORMED,
            format!("{} names no target", assignment(set)),
        );
        return Some(
            finding
                .with_evidence(format!("the GPU is {what}"))
                .with_fix(fix),
        );
    };
    let other = posing.posing_as();
    let passes = format!("{} makes {what} pass for {other}", assignment(set));
    let judgement = format!(
        "{}{}: {}",
        posing.safety(),
        if posing.is_derived() {
            " (derived)"
        } else {
            ""
        },
        posing.reason()
    );
    let known = real.is_known() && other.is_known();
    let related = real.major() == other.major()
        && (!known || real.generic().is_some() && real.generic() == other.generic());
    let finding = if !related {
        Finding::new(
            codes::OVERRIDE_WRONG,
            severity_for(machine, device),
            format!("{passes}, which is of another generation"),
        )
        .with_evidence(judgement)
    } else if has_kernels(machine, real) == Some(true) {
        needless(format!(
            "this ROCm has kernels for {real}, and the override makes it use those of {other}"
        ))
    } else if !posing.safety().is_worth_trying() {
        Finding::warning(codes::OVERRIDE_UNSAFE, passes).with_evidence(judgement)
    } else {
        let finding = Finding::note(codes::OVERRIDE_IN_USE, passes).with_evidence(judgement);
        return Some(finding.with_fix(format!(
            "for software with code for {real} itself: unset {variable}"
        )));
    };
    Some(finding.with_fix(fix))
}
