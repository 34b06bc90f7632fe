//! Packages that are the wrong build, or that misjudge the ROCm version.

use rocm_version::{HipVersion, Version};
use rocmkit_compat::knowledge::{Project, describe_lines};
use rocmkit_compat::{Finding, Severity, advise};

use super::matched::MatchedError;
use super::setup::other_torch;
use super::words::with_evidence;
use crate::clues::Mark;
use crate::codes::{
    AMDSMI_MISMATCH, CUDA_BUILD, VERSION_FILE_MOVED, VERSION_MISREAD, VERSION_NOT_LISTED,
};

pub(crate) fn amdsmi(error: &MatchedError<'_>) -> Option<Finding> {
    let release = error
        .context
        .installed()
        .map(|release| format!(" ({release})"))
        .unwrap_or_default();
    let (severity, message) = match error.wording.starts_with("No module") {
        true if error.window.has_near(&["Failed to import from amdsmi"]) => (
            Severity::Warning,
            "the amdsmi Python package is not installed",
        ),
        true => (
            Severity::Error,
            "the amdsmi Python package is not installed",
        ),
        false => (
            Severity::Error,
            "the amdsmi Python package is of another release than the system's libamd_smi",
        ),
    };
    let fix = format!(
        "install the amdsmi version that matches ROCm{release}: {}",
        error.context.words("{amdsmi}")
    );
    Some(Finding::new(AMDSMI_MISMATCH, severity, message).with_fix(fix))
}

pub(crate) fn cuda_build(error: &MatchedError<'_>) -> Option<Finding> {
    let context = error.context;
    // ROCm's torch says "No CUDA GPUs" too.
    let is_ambiguous = error.wording.starts_with("No CUDA GPUs") && !context.has(Mark::CudaBuild);
    let is_zludas = context.has(Mark::Zluda) && error.wording.starts_with("CUDA driver");
    if !context.has_only_amd_gpus() || is_ambiguous || is_zludas {
        return None;
    }
    let is_cpu_build = error.wording.starts_with("Torch not");
    if is_cpu_build || error.wording.starts_with("Found no") || error.wording.starts_with("No CUDA")
    {
        // ZLUDA runs the CUDA build.
        let is_meant = context.has(Mark::Zluda) && !is_cpu_build;
        return (!is_meant).then(|| other_torch(context, is_cpu_build));
    }
    let project = context.clues.project().filter(|it| *it != Project::Torch);
    let message = format!(
        "a package that was built for CUDA is installed on {}",
        context.amd_machine()
    );
    let finding = Finding::error(CUDA_BUILD, message)
        .with_fix("uninstall it, and install or compile its ROCm build");
    Some(match project.zip(context.gpu().and_then(|gpu| gpu.real)) {
        Some((project, real)) => {
            advise::with_build(finding, project, real.into(), context.os, None)
        }
        None => finding,
    })
}

pub(crate) fn bitsandbytes(error: &MatchedError<'_>) -> Option<Finding> {
    let after = crate::read::squeeze(&error.window.after);
    let (_, digits) = after.split_once("libbitsandbytes_rocm")?;
    let number: u16 = digits
        .split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()?;
    // There is no ROCm 8 or 9, so these are 7 * 10 + minor.
    Some(if (80..100).contains(&number) {
        let message = format!(
            "bitsandbytes encodes the version as major*10+minor, so 7.{} became {number}",
            number - 70
        );
        Finding::error(VERSION_MISREAD, message)
            .with_fix("upgrade bitsandbytes (its pull request 1889 fixed this); BNB_ROCM_VERSION picks the library by hand")
    } else {
        let hip = format!("libbitsandbytes_rocm{number}")
            .parse()
            .ok()
            .and_then(release_of);
        let finding = Finding::error(
            VERSION_NOT_LISTED,
            format!(
                "this bitsandbytes has no library libbitsandbytes_rocm{number} for the HIP in use"
            ),
        );
        with_evidence(finding, [hip]).with_fix("upgrade bitsandbytes, or set BNB_ROCM_VERSION to the number of a library that it has for the same HIP major version")
    })
}

/// A line that says which ROCm a HIP version is.
fn release_of(hip: HipVersion) -> Option<String> {
    let origin = hip.origin();
    (!origin.lines().is_empty()).then(|| {
        format!(
            "{hip} is HIP's version number, not ROCm's: it belongs to ROCm {}",
            describe_lines(origin.lines())
        )
    })
}

pub(crate) fn version_not_listed(error: &MatchedError<'_>) -> Option<Finding> {
    let word = if error.wording.starts_with("is not") {
        error.window.word_before()
    } else {
        error.window.word_after()
    };
    let version = if error.wording.contains("HIP") {
        word.parse().map(Version::Hip)
    } else {
        word.parse()
    }
    .ok();
    let named = version.map_or("this ROCm".to_owned(), |version| version.to_string());
    let hip = version.and_then(|version| match version {
        Version::Hip(hip) => release_of(hip),
        Version::Rocm(_) => None,
    });
    let finding = Finding::error(
        VERSION_NOT_LISTED,
        format!("the package's own list of ROCm releases does not have {named}"),
    );
    Some(
        with_evidence(finding, [hip])
            .with_fix("upgrade the package, or use a ROCm release that it lists"),
    )
}

pub(crate) fn cubecl(error: &MatchedError<'_>) -> Option<Finding> {
    let hip = error
        .context
        .clues
        .hip
        .map_or("this HIP".to_owned(), |hip| format!("HIP {hip}"));
    let message =
        format!("cubecl-hip-sys picks its bindings by HIP's patch number, and has none for {hip}");
    Some(Finding::error(VERSION_NOT_LISTED, message).with_fix("cargo update cubecl-hip-sys"))
}

pub(crate) fn version_file(error: &MatchedError<'_>) -> Option<Finding> {
    let (before, after) = (
        crate::read::squeeze(&error.window.before),
        crate::read::squeeze(&error.window.after),
    );
    let root = error.window.word_before();
    let ahead_of_path = before
        .strip_suffix(&root.to_ascii_lowercase())?
        .trim_end_matches([':', ')']);
    let is_missing = ahead_of_path.ends_with("nosuchfileordirectory")
        || ahead_of_path.ends_with("failedtoopen")
        || ["nosuchfile", "doesnotexist"].iter().any(|text| {
            after
                .trim_start_matches("-dev")
                .trim_start_matches(':')
                .starts_with(text)
        });
    if !is_missing || root.contains("/core") {
        return None;
    }
    let finding = Finding::error(
        VERSION_FILE_MOVED,
        format!(
            "the software reads {root}/.info/version, which ROCm's new package layout keeps at /opt/rocm/core/.info/version"
        ),
    );
    Some(
        finding
            .with_evidence("distributions' HIP packages have no such file at all; `rocmkit rocm` shows what is installed")
            .with_fix("point ROCM_PATH at /opt/rocm/core, or make the software fall back to core/.info/version"),
    )
}
