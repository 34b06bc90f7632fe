//! The verdict: will these artifacts run on this machine?
//!
//! A `LinkGraph` says which file loads which. An `Evaluation` is one artifact on one device with one
//! ROCm, and each of the `rules` returns its findings for it. `advice` judges further evaluations to
//! find what would do, and this module sums them up.

mod advice;
#[doc(hidden)]
pub mod advise;
pub mod codes;
mod evaluation;
mod graph;
mod no_gpu;
mod outcome;
mod report;
mod rules;
mod runtime;

pub use codes::CODES;
pub use report::{ArtifactVerdict, DeviceVerdict, PackageVerdict, Report};

use self::graph::LinkGraph;
pub use crate::verdict::Verdict;
use crate::{Artifact, Device, Finding, Machine, Rocm, Severity, doctor};

/// Judges each artifact on each of the machine's devices.
///
/// ```
/// use rocmkit_compat::{Artifact, CodeRole, GpuCode, Machine, Member, Verdict};
/// use rocmkit_compat::{gfx_arch::Gpu, rocm_version::RocmVersion};
///
/// let mut library = Member::default();
/// library.code.push(GpuCode::new(CodeRole::Bundle, ["gfx942".parse()?]));
/// let mut artifact = Artifact::default();
/// artifact.members.push(library);
///
/// let machine = Machine::default()
///     .with_devices(["RX 7900 XTX".parse::<Gpu>()?])
///     .with_rocm("7.2".parse::<RocmVersion>()?);
/// let report = rocmkit_compat::check(&[artifact], &machine);
/// assert_eq!(report.verdict(), Verdict::No);
/// assert_eq!(report.findings()[0].code().name(), "no-code-for-target");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(artifacts: &[Artifact], machine: &Machine) -> Report {
    // With a release that is only named, and with the machine's own ROCm.
    let named = LinkGraph::all(artifacts, &Rocm::Any, None);
    let summary = match machine.rocm() {
        Rocm::Installed(install) => Some(install.summary()),
        _ => None,
    };
    let is_real = matches!(machine.rocm(), Rocm::Installed(_) | Rocm::Missing);
    let real = is_real.then(|| LinkGraph::all(artifacts, machine.rocm(), summary.as_ref()));
    let mut report = Report::new(artifacts);
    if machine.devices().is_empty() {
        no_gpu::advise(&named, machine, &mut report);
        for reason in machine.device_findings().into_iter().rev() {
            // The runtime refuses to start with such a value, whichever GPU there is.
            let is_fatal = reason.code() == doctor::codes::OVERRIDE_MALFORMED;
            if is_fatal {
                report
                    .artifacts
                    .iter_mut()
                    .for_each(|it| it.verdict = Verdict::No);
            }
            let severity = if is_fatal {
                Severity::Error
            } else {
                Severity::Warning
            };
            report.findings.insert(0, reason.with_severity(severity));
        }
        return report.finish();
    }

    // Eight identical GPUs are judged once.
    let mut distinct: Vec<&Device> = Vec::new();
    for device in machine.devices() {
        if !distinct.iter().any(|seen| alike(seen, device)) {
            distinct.push(device);
        }
    }
    let has_card = distinct
        .iter()
        .any(|device| device.integrated() != Some(true));
    let decides = |device: &Device| !has_card || device.integrated() != Some(true);
    let deciding: Vec<_> = distinct
        .iter()
        .copied()
        .filter(|device| decides(device))
        .collect();
    report.rocm_releases = advice::releases(&named, &deciding, machine);
    // With several GPUs or paths, "any ROCm" must be the same one for all.
    let any = match machine.rocm() {
        Rocm::Any => advice::best_release(&named, &deciding, machine, &report.rocm_releases),
        _ => None,
    };
    let rocm = any.map_or_else(
        || machine.rocm().clone(),
        |line| Rocm::Release(line.version()),
    );

    let mut verdicts = Vec::new();
    for device in &distinct {
        let mut worst = Verdict::Yes;
        for (index, graph) in real.as_ref().unwrap_or(&named).iter().enumerate() {
            let mut outcome = rules::judge(graph, device, &rocm, machine);
            worst = worst.worst(outcome.verdict());
            if decides(device) {
                advice::complete(
                    &mut outcome,
                    graph,
                    &named[index],
                    &report.rocm_releases,
                    device,
                    &rocm,
                    machine,
                );
                report.record(index, graph, outcome);
            }
        }
        verdicts.push(worst);
    }
    for device in machine.devices() {
        let verdict = distinct
            .iter()
            .zip(&verdicts)
            .find(|(seen, _)| alike(seen, device));
        report.devices.push(DeviceVerdict::new(
            device,
            verdict.map_or(Verdict::Unknown, |(_, verdict)| *verdict),
            decides(device),
        ));
    }
    // Code that fits does not help while no program can reach the GPU.
    for obstacle in machine.device_findings() {
        let effect = if obstacle.severity() == Severity::Error {
            Verdict::No
        } else {
            Verdict::Unknown
        };
        report
            .artifacts
            .iter_mut()
            .for_each(|it| it.verdict = it.verdict.worst(effect));
        report
            .devices
            .iter_mut()
            .for_each(|it| it.verdict = it.verdict.worst(effect));
        report.findings.push(obstacle);
    }
    if report
        .artifacts
        .iter()
        .all(|artifact| artifact.verdict() == Verdict::Yes)
    {
        report
            .findings
            .extend(uncovered_integrated_gpu(machine, &report.devices));
    }
    report.finish()
}

fn alike(a: &Device, b: &Device) -> bool {
    (a.target(), a.real_processor(), a.integrated())
        == (b.target(), b.real_processor(), b.integrated())
}

/// HIP picks code for every visible device, and gives up at the first that has none.
fn uncovered_integrated_gpu(machine: &Machine, verdicts: &[DeviceVerdict]) -> Option<Finding> {
    let uncovered = verdicts
        .iter()
        .position(|device| device.verdict() != Verdict::Yes)?;
    let is_covered = |device: &Device| {
        let mut all = machine.devices().iter().zip(verdicts);
        all.any(|(other, it)| alike(other, device) && it.verdict() == Verdict::Yes)
    };
    let message = format!(
        "it will not run, or may not, on the integrated {}",
        machine.devices()[uncovered]
    );
    Some(
        Finding::warning(codes::IGPU_UNCOVERED, message).with_fix(format!(
            "export HIP_VISIBLE_DEVICES={}",
            machine.hip_visible_devices(is_covered)
        )),
    )
}
