//! Why the GPU cannot be reached.

use gfx_arch::Processor;
use rocmkit_compat::knowledge::OverrideGrade;
use rocmkit_compat::{Code, Finding};

use super::context::Gpu;
use super::matched::MatchedError;
use super::overrides::wrong_override;
use super::words::of_issue;
use crate::clues::Mark;
use crate::codes::{
    DRIVER_NOT_LOADED, KFD_NOT_PASSED, KFD_PERMISSION, KNOWN_ISSUE, NO_VISIBLE_GPU,
    OVERRIDE_MALFORMED,
};

const PASS_DEVICES: &str = "pass them in: docker run --device /dev/kfd --device /dev/dri, or for Apptainer --bind=/dev/kfd,/dev/dri";

/// Whether a finding with this code says why HIP finds no GPU.
pub(crate) fn explains_no_gpu(code: Code) -> bool {
    [
        DRIVER_NOT_LOADED,
        KFD_NOT_PASSED,
        KFD_PERMISSION,
        OVERRIDE_MALFORMED,
    ]
    .contains(&code)
}

pub(crate) fn permission(error: &MatchedError<'_>) -> Option<Finding> {
    let context = error.context;
    let (message, fix) = if context.has(Mark::KfdRootOnly) {
        (
            "/dev/kfd is for root only: no udev rule gives it to the render or video group",
            r#"add a udev rule, then restart: echo 'KERNEL=="kfd", GROUP="render", MODE="0660"' | sudo tee /etc/udev/rules.d/70-kfd.rules"#,
        )
    } else if context.has(Mark::Container) || error.wording.contains("not permitted") {
        (
            "the container may not open /dev/kfd",
            "docker run --device /dev/kfd --device /dev/dri --group-add $(stat -c %g /dev/kfd)",
        )
    } else {
        (
            "this user may not open /dev/kfd, which belongs to the render or video group",
            "sudo usermod -aG render,video $USER, then log in again",
        )
    };
    Some(Finding::error(KFD_PERMISSION, message).with_fix(fix))
}

pub(crate) fn no_kfd(error: &MatchedError<'_>) -> Option<Finding> {
    let context = error.context;
    let is_loaded =
        context.has(Mark::DriverLoaded) || error.window.has_near(&["amdgpu devices detected"]);
    if context.has(Mark::Wsl) {
        return no_driver(error);
    }
    Some(if is_loaded || context.has(Mark::Container) {
        Finding::error(
            KFD_NOT_PASSED,
            "the container was started without the GPU's device nodes, /dev/kfd and /dev/dri",
        )
        .with_fix(PASS_DEVICES)
    } else {
        Finding::error(KFD_NOT_PASSED, "there is no /dev/kfd: a container was started without it, or the amdgpu driver is not loaded")
            .with_fix(format!("in a container, {PASS_DEVICES}; otherwise, sudo modprobe amdgpu"))
    })
}

pub(crate) fn no_driver(error: &MatchedError<'_>) -> Option<Finding> {
    Some(if error.context.has(Mark::Wsl) {
        Finding::error(
            DRIVER_NOT_LOADED,
            "WSL has no amdgpu driver and no /dev/kfd; it reaches the GPU through /dev/dxg",
        )
        .with_fix("install AMD's ROCm runtime for WSL, and give containers --device /dev/dxg")
    } else {
        Finding::error(DRIVER_NOT_LOADED, "the amdgpu kernel driver is not loaded")
            .with_fix("sudo modprobe amdgpu; if that fails, `sudo dmesg | grep amdgpu` says why")
    })
}

pub(crate) fn malformed_override(error: &MatchedError<'_>) -> Option<Finding> {
    let value = error.window.word_after();
    let rest = crate::read::squeeze(error.window.after.split_once(value)?.1);
    rest.starts_with("isinvalid").then(|| malformed(value))
}

fn malformed(value: &str) -> Finding {
    let meant = Processor::new(value)
        .or_else(|| Processor::new(&format!("gfx{value}")))
        .and_then(Processor::version);
    let meant = meant.or_else(|| format!("{value}.0").parse().ok());
    let finding = Finding::error(
        OVERRIDE_MALFORMED,
        format!("HSA_OVERRIDE_GFX_VERSION is {value}, which is not major.minor.stepping"),
    );
    finding.with_fix(match meant {
        Some(version) => format!("write it as HSA_OVERRIDE_GFX_VERSION={version}, or unset it"),
        None => "unset HSA_OVERRIDE_GFX_VERSION, or write it like 10.3.0".to_owned(),
    })
}

pub(crate) fn no_gpu(error: &MatchedError<'_>) -> Option<Finding> {
    let context = error.context;
    if let Some(Err(value)) = &context.clues.gfx_override {
        return Some(malformed(value));
    }
    // The runtime drops a GPU that passes for no target.
    if context.gpu().and_then(Gpu::active_override) == Some(OverrideGrade::NoTarget) {
        return wrong_override(context);
    }
    if let Some(issue) = context.issue("gfx803-rejected", context.gpu()) {
        return Some(of_issue(KNOWN_ISSUE, issue));
    }
    Some(match &context.clues.visibility {
        Some((name, value)) if value.is_empty() || value.starts_with('-') => {
            Finding::error(NO_VISIBLE_GPU, format!("{name}={value} hides every GPU")).with_fix(format!("unset {name}"))
        }
        Some((name, value)) if !value.split(',').any(|index| index == "0") => {
            Finding::error(NO_VISIBLE_GPU, format!("HIP found no GPU, and {name}={value} hides all but those it names"))
                .with_fix(format!("unset {name}, or take the index from `rocmkit devices --all`"))
        }
        // Programs with several back ends probe for ROCm on every machine.
        _ if context.has(Mark::NvidiaGpu) && context.gpus.is_empty() && context.clues.packaged.is_none() => return None,
        _ if context.has(Mark::Container) && !context.clues.gpus.iter().any(|gpu| gpu.target.is_some()) => {
            Finding::error(NO_VISIBLE_GPU, "HIP found no GPU in the container, which needs /dev/kfd and /dev/dri")
                .with_fix(format!("{PASS_DEVICES}; if they are there, run `rocmkit doctor` inside"))
        }
        _ => Finding::error(NO_VISIBLE_GPU, "HIP found no GPU that it can use")
            .with_fix("run `rocmkit doctor` on that machine: it checks the driver, /dev/kfd, its permissions and the visibility variables"),
    })
}
