//! What a failure on a device is reported as.

use rocmkit_compat::Finding;

use super::worker::{Failure, Status};

rocmkit_compat::codes! {
    WRONG_RESULT = "wrong-result": "A kernel ran, and its result differs from the reference. Under HSA_OVERRIDE_GFX_VERSION, the GPU is not like the target that it is passed off as. Otherwise suspect the compiler, the driver, or unstable clocks or memory.";
    GPU_FAULT = "gpu-fault": "HIP reported an error, or ended the process, as it does on a bad memory access or an illegal instruction. The kernel's log (dmesg) usually says more.";
    GPU_HANG = "gpu-hang": "A kernel, or HIP itself, did not finish within the time limit. The driver may have reset the GPU.";
    NOT_TESTED = "not-tested": "Kernels could not be run: there is no HIP, no GPU, or no compiler or code for it. This says nothing about the GPU.";
}

/// A compiler's log is cut to this.
const EVIDENCE_LINES: usize = 8;

/// `subject` is what failed, such as `softmax f16 on device 0`.
pub(super) fn of(subject: &str, failure: &Failure, gfx_override: Option<&str>) -> Finding {
    let (finding, fix) = match failure.status {
        Status::Wrong => (
            Finding::error(WRONG_RESULT, format!("{subject}: wrong result")),
            "try another ROCm, and the GPU's stock clocks",
        ),
        Status::Fault => (
            Finding::error(GPU_FAULT, format!("{subject}: fault")),
            "run `rocmkit doctor`, and read `sudo dmesg | grep amdgpu`",
        ),
        Status::Hang => (
            Finding::error(GPU_HANG, format!("{subject}: hang")),
            "read `sudo dmesg | grep amdgpu`; on a busy machine, raise --timeout",
        ),
        Status::Passed | Status::NotRun => (
            Finding::warning(NOT_TESTED, format!("{subject}: not run")),
            "run `rocmkit doctor`",
        ),
    };
    let finding = failure
        .text
        .lines()
        .take(EVIDENCE_LINES)
        .fold(finding, Finding::with_evidence);
    match gfx_override.filter(|_| failure.status != Status::NotRun) {
        Some(version) => finding.with_fix(format!(
            "do not rely on HSA_OVERRIDE_GFX_VERSION={version}: unset it, and use a build for the GPU's own target"
        )),
        None => finding.with_fix(failure.hint.as_deref().unwrap_or(fix)),
    }
}
