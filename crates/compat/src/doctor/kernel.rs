//! Whether the kernel and its firmware can drive the GPU.

use gfx_arch::Processor;

use super::{Report, codes, name, severity_for};
use crate::knowledge::KnownIssue;
use crate::{Device, Finding, Kernel, Machine};

/// The fix for a DKMS module that Secure Boot refuses. The first path is DKMS's own default.
#[doc(hidden)]
pub const ENROL_KEY: &str = "sudo mokutil --import /var/lib/dkms/mok.pub (on Ubuntu, /var/lib/shim-signed/mok/MOK.der), then restart and confirm; or turn Secure Boot off";

/// A processor, a Linux before which no driver has it, and the start of its firmware's names.
///
/// The releases are lower bounds, by when AMD first posted each chip's driver; they were not held against the
/// kernel's tags. A GPU may need a later one to work well.
#[rustfmt::skip]
const CHIPS: &[(&str, [u32; 2], &str)] = &[
    ("gfx1030", [5, 9], "sienna_cichlid_"), ("gfx1031", [5, 9], "navy_flounder_"), ("gfx1032", [5, 11], "dimgrey_cavefish_"),
    ("gfx1034", [5, 14], "beige_goby_"), ("gfx1035", [5, 14], "yellow_carp_"), ("gfx90a", [5, 13], "aldebaran_"),
    ("gfx1100", [5, 19], "gc_11_0_0_"), ("gfx1101", [6, 0], "gc_11_0_3_"), ("gfx1102", [5, 19], "gc_11_0_2_"),
    ("gfx1103", [5, 19], "gc_11_0_"), ("gfx942", [6, 4], "gc_9_4_"), ("gfx950", [6, 13], "gc_9_5_0_"),
    ("gfx1150", [6, 7], "gc_11_5_0_"), ("gfx1151", [6, 9], "gc_11_5_1_"), ("gfx1152", [6, 10], "gc_11_5_2_"),
    ("gfx1200", [6, 11], "gc_12_0_0_"), ("gfx1201", [6, 11], "gc_12_0_1_"),
];

/// The first Linux with the fix that gfx1151 needs.
const HALO_FIXED: [u32; 3] = [6, 18, 4];
const HALO_SOURCE: &str = "ROCm/TheRock docs/faq.md@89553ce37";
const BAD_MES: u32 = 0x83;

/// The numbers of the kernel's release, if its own driver is the one in use. Enterprise kernels keep their number
/// and take newer drivers.
fn own_driver(kernel: &Kernel) -> Option<Vec<u32>> {
    let release = kernel.release.as_deref()?;
    let is_own = kernel.driver_version.is_none() && !kernel.has_dkms_module && !kernel.wsl;
    let is_enterprise = [".el", "-default", ".amzn"]
        .iter()
        .any(|it| release.contains(it));
    let numbers = Vec::from_iter(release.split(['.', '-']).map_while(|it| it.parse().ok()));
    (is_own && !is_enterprise && numbers.len() >= 2).then_some(numbers)
}

fn chip(processor: Processor) -> Option<([u32; 2], &'static str)> {
    let row = CHIPS
        .iter()
        .find(|it| Processor::new(it.0) == Some(processor))?;
    Some((row.1, row.2))
}

fn predates(kernel: &Kernel, processor: Processor) -> Option<Finding> {
    let first @ [major, minor] = chip(processor)?.0;
    let release = kernel.release.as_deref()?;
    (own_driver(kernel)?[..2] < first[..]).then(|| {
        Finding::error(
            codes::KERNEL_TOO_OLD,
            format!("Linux {release} is older than {processor}"),
        )
        .with_evidence(format!(
            "no amdgpu driver before that of Linux {major}.{minor} has it"
        ))
        .with_fix("boot the newest kernel of your distribution, or install AMD's amdgpu-dkms")
    })
}

/// What the machine's files show of why amdgpu has not taken a GPU.
pub(super) fn why_undriven(kernel: &Kernel, processor: Option<Processor>) -> Option<Finding> {
    if let Some(path) = kernel.blacklist.as_ref().filter(|_| !kernel.driver_loaded) {
        let finding = Finding::error(codes::DRIVER_NOT_LOADED, "the amdgpu driver is blacklisted");
        let fix = format!("remove that line from {path}, then: sudo modprobe amdgpu");
        return Some(
            finding
                .with_evidence(format!("{path} has `blacklist amdgpu`"))
                .with_fix(fix),
        );
    }
    if kernel.secure_boot && kernel.has_dkms_module && !kernel.driver_loaded {
        let message = "Secure Boot is on, and AMD's DKMS module is built but not loaded";
        let evidence = "the kernel refuses it unless its key is enrolled; `sudo modprobe amdgpu` then says that the key was rejected";
        return Some(
            Finding::error(codes::SECURE_BOOT, message)
                .with_evidence(evidence)
                .with_fix(ENROL_KEY),
        );
    }
    let processor = processor?;
    predates(kernel, processor).or_else(|| {
        let start = chip(processor)?.1;
        let files = kernel.firmware_files.as_ref()?;
        (!files.iter().any(|it| it.starts_with(start))).then(|| {
            Finding::error(
                codes::FIRMWARE,
                format!("the firmware for {processor} is not installed"),
            )
            .with_evidence(format!("/lib/firmware has no amdgpu/{start}*"))
            .with_fix(
                "install the newest linux-firmware (on Debian, firmware-amd-graphics), and restart",
            )
        })
    })
}

fn halo(kernel: &Kernel, device: &Device) -> Option<Finding> {
    let (release, numbers) = (kernel.release.as_deref()?, own_driver(kernel)?);
    // Ubuntu's OEM kernel has the fix from its build 1018 (ROCm/TheRock#2991).
    let is_patched = release.ends_with("-oem") && numbers.get(3).is_some_and(|&it| it >= 1018);
    (numbers[..] < HALO_FIXED[..] && !is_patched).then(|| {
        let message = format!("Linux {release} may lack a fix that {} needs", name(device));
        Finding::warning(codes::KERNEL_TOO_OLD, message)
            .with_evidence("without it, programs fault or hang; it is in Linux 6.18.4, and some distributions add it to older ones")
            .with_citation(None, HALO_SOURCE)
            .with_fix("boot Linux 6.18.4 or later")
    })
}

fn bad_firmware(kernel: &Kernel, device: &Device) -> Option<Finding> {
    let issue = KnownIssue::by_id("gfx1151-mes-0x83")?;
    let version = kernel.mes_firmware.get(device.seat().address.as_ref()?)?;
    (*version == BAD_MES && issue.affects(device.real_processor()?)).then_some(())?;
    let finding = Finding::error(
        codes::FIRMWARE,
        format!("{} runs MES firmware {BAD_MES:#x}", name(device)),
    );
    Some(
        finding
            .with_evidence(issue.summary())
            .with_citation(None, issue.source())
            .with_fix(issue.fix()?),
    )
}

pub(super) fn examine(machine: &Machine, report: &mut Report) {
    let Some(kernel) = machine.kernel() else {
        return;
    };
    for device in machine.devices() {
        let Some(processor) = device.real_processor() else {
            continue;
        };
        // A GPU that the kernel shows has a driver, whatever the kernel's number.
        let too_old = predates(kernel, processor).filter(|_| !kernel.has_topology);
        let too_old = too_old.map(|it| it.with_severity(severity_for(machine, device)));
        let unfixed =
            || halo(kernel, device).filter(|_| Processor::new("gfx1151") == Some(processor));
        let findings = [too_old.or_else(unfixed), bad_firmware(kernel, device)];
        findings.into_iter().flatten().for_each(|it| report.add(it));
    }
}
