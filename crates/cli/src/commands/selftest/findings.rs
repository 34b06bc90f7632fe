//! What a failure on a device is reported as.

use rocmkit_api::selftest::{GPU_FAULT, GPU_HANG, NOT_TESTED, Status, WRONG_RESULT};
use rocmkit_compat::Finding;

use super::worker::Failure;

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
