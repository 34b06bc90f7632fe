//! Whether this ROCm serves these GPUs: AMD's support, rocBLAS's kernels and known issues.

use gfx_arch::Processor;
use rocm_version::RocmVersion;

use super::{Report, codes, is_sidekick, name, os, release};
use crate::knowledge::{
    Answer, Component, KnownIssue, Subject, Support, describe_lines, lines_where,
};
use crate::{Device, Finding, InstalledRocm, Machine, Rocm, Severity};

/// The install, if it has a rocBLAS or a folder of its kernels.
fn installed_rocblas(machine: &Machine) -> Option<&InstalledRocm> {
    let Rocm::Installed(install) = machine.rocm() else {
        return None;
    };
    let has_library = install
        .libraries
        .iter()
        .any(|name| name.starts_with("librocblas.so") || name == "rocblas.dll");
    (has_library || install.rocblas.is_some()).then_some(install)
}

/// The processors that rocBLAS has kernels for: by its files, else by the release's table.
pub(super) fn kernels(machine: &Machine) -> Vec<Processor> {
    match installed_rocblas(machine) {
        Some(install) => install.rocblas.iter().flatten().copied().collect(),
        None => release(machine)
            .into_iter()
            .flat_map(|rocm| Component::Rocblas.processors(rocm))
            .filter_map(Processor::new)
            .collect(),
    }
}

pub(super) fn has_kernels(machine: &Machine, processor: Processor) -> Option<bool> {
    if installed_rocblas(machine).is_some() {
        let serves = |have: &Processor| *have == processor || Some(*have) == processor.generic();
        return Some(kernels(machine).iter().any(serves));
    }
    match Component::Rocblas
        .covers(processor.as_str(), release(machine)?, os(machine))
        .answer()
    {
        Answer::Yes => Some(true),
        Answer::No => Some(false),
        Answer::Unknown => None,
    }
}

pub(super) fn examine(machine: &Machine, report: &mut Report) {
    for device in machine.devices() {
        let Some(real) = device.real_processor() else {
            let finding =
                Finding::warning(codes::GPUS_UNKNOWN, "the target of an AMD GPU is not known");
            report.add(
                finding
                    .with_evidence(
                        "the kernel does not give it, and its PCI id is not in the tables",
                    )
                    .with_fix("rocminfo | grep gfx"),
            );
            continue;
        };
        rocblas(machine, device, report);
        if let Some(rocm) = release(machine).filter(|_| !is_sidekick(machine, device)) {
            tier(machine, device, real, rocm, report);
            issues(machine, real, rocm, report);
        }
    }
}

fn rocblas(machine: &Machine, device: &Device, report: &mut Report) {
    let install = installed_rocblas(machine);
    let named = matches!(machine.rocm(), Rocm::Release(_));
    let Some(processor) = device
        .target()
        .map(|target| target.processor())
        .filter(|_| install.is_some() || named)
    else {
        return;
    };
    match has_kernels(machine, processor) {
        Some(true) => return report.pass(format!("rocBLAS has kernels for {processor}")),
        Some(false) => {}
        None => return,
    }
    let have: Vec<_> = kernels(machine).iter().map(Processor::to_string).collect();
    let evidence = match install {
        Some(install) if have.is_empty() => {
            format!("no kernel files were found for the one in {}", install.root)
        }
        Some(install) => format!("the one in {} has: {}", install.root, have.join(" ")),
        None => format!("AMD's build of this release has: {}", have.join(" ")),
    };
    let mut finding = Finding::error(
        codes::ROCBLAS_NO_KERNELS,
        format!("rocBLAS has no kernels for {device}"),
    )
    .with_evidence(evidence);
    if is_sidekick(machine, device) {
        let cards = machine.hip_visible_devices(|device| device.integrated() != Some(true));
        return report.add(
            finding
                .with_severity(Severity::Note)
                .with_fix(format!("export HIP_VISIBLE_DEVICES={cards}")),
        );
    }
    let covers = |rocm| Component::Rocblas.covers(processor.as_str(), rocm, os(machine));
    let lines = Component::Rocblas.lines_covering(processor.as_str(), os(machine));
    if let Some(caveat) = release(machine)
        .filter(|_| named)
        .and_then(|rocm| covers(rocm).caveat())
    {
        finding = finding.with_evidence(caveat);
    }
    let is_pip = machine
        .rocm_setup()
        .and_then(|setup| setup.installs.first())
        .is_some_and(|install| install.kind == "pip");
    let see = format!("rocmkit gpu {processor}");
    report.add(finding.with_fix(match release(machine).is_some_and(|rocm| covers(rocm).is_yes()) {
        _ if device.real_processor() != Some(processor) => "unset HSA_OVERRIDE_GFX_VERSION, or choose one of those targets".to_owned(),
        true if is_pip => format!("from the index that ROCm came from: pip install rocm-sdk-device-{processor}"),
        true => format!("AMD's build of this release has them: reinstall rocBLAS with its files for {processor} (see: {see})"),
        false if lines.is_empty() => format!("no release is known to have them: build rocBLAS with -DGPU_TARGETS={processor}"),
        false => format!("use ROCm {} (see: {see})", describe_lines(&lines)),
    }));
}

fn tier(
    machine: &Machine,
    device: &Device,
    real: Processor,
    rocm: RocmVersion,
    report: &mut Report,
) {
    let support = |rocm| Support::of(real.as_str(), rocm, os(machine));
    let here = support(rocm);
    match here.tier().is_official() {
        Some(true) => report.pass(format!("AMD supports {real} in ROCm {rocm}")),
        Some(false) => {
            let lines = lines_where(|rocm| support(rocm).tier().is_official() == Some(true));
            let finding = Finding::warning(
                codes::UNSUPPORTED_GPU,
                format!("AMD does not support {} in ROCm {rocm}", name(device)),
            )
            .with_evidence(format!(
                "{real} is {} in that release; what has kernels for it may still work",
                here.tier()
            ));
            let evidence = here
                .note()
                .map(str::to_owned)
                .into_iter()
                .chain(here.caveat());
            report.add(evidence.fold(finding, Finding::with_evidence).with_fix(match lines.is_empty() {
                true => format!("no release supports it; see what has kernels for it: rocmkit gpu {real}"),
                false => format!("use ROCm {} (see: rocmkit gpu {real})", describe_lines(&lines)),
            }));
        }
        None => {}
    }
}

fn issues(machine: &Machine, real: Processor, rocm: RocmVersion, report: &mut Report) {
    let wsl = machine.kernel().is_some_and(|kernel| kernel.wsl);
    for issue in KnownIssue::at_run_time(real.as_str(), rocm, os(machine), |_| true) {
        let for_wsl = issue
            .condition()
            .is_some_and(|condition| condition.contains("WSL"));
        // Which software will run is not known here, so only a fault of ROCm itself is certain to matter.
        let severity = match (issue.subject(), issue.condition()) {
            _ if for_wsl && !wsl => continue,
            (Subject::Anything, condition) if condition.is_none() || for_wsl => Severity::Warning,
            (Subject::Packages(_), Some(_)) => continue,
            _ if issue.processors().is_none() => continue,
            _ => Severity::Note,
        };
        let finding = Finding::new(
            codes::KNOWN_ISSUE,
            severity,
            format!("ROCm {rocm} has a known issue on {real}"),
        )
        .with_evidence(issue.summary())
        .with_evidence(issue.citation());
        report.add(finding.with_fix(issue.fix().unwrap_or("none is known")));
    }
}
