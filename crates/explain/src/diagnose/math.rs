//! Kernel libraries that have nothing for the GPU.

use rocm_version::ReleaseLine;
use rocmkit_compat::knowledge::{
    Component, Fact, KernelFiles, KnownIssue, Subject, describe_lines,
};
use rocmkit_compat::{Finding, Os, Severity};

use super::kernels::{integrated_first, unless_card_is_meant};
use super::matched::MatchedError;
use super::overrides::{stopgap, wrong_override};
use super::rules::{HARMLESS, LIKELY, alternative};
use super::words::{cited, joined, of_issue, with_evidence};
use crate::clues::Mark;
use crate::codes::{
    AOTRITON_NO_KERNELS, HIPBLASLT_NO_KERNELS, KNOWN_ISSUE, MIXED_RUNTIMES, ROCBLAS_NO_KERNELS,
};

/// What stands before the GPU's target in these messages, without blanks.
const TARGET_LABELS: &[&str] = &["gpuarch:", "gpu_type=", "gfx_target=", "onarchitecture"];
const FILE_LABELS: &[&str] = &["tensilelibrary_lazy_", "tensilelibrary_"];

pub(crate) fn rocblas(error: &MatchedError<'_>) -> Option<Finding> {
    let context = error.context;
    let in_file_name = || {
        error
            .target_labelled(FILE_LABELS)
            .filter(|_| error.wording.contains("Could not load"))
    };
    let named = error.target_labelled(TARGET_LABELS).or_else(in_file_name);
    let is_skipped = !["rocBLAS", "library/"]
        .iter()
        .any(|it| error.wording.starts_with(it));
    if let Some(finding) =
        wrong_override(context).or_else(|| integrated_first(context, named).filter(|_| !is_skipped))
    {
        return Some(finding);
    }
    let restore = match context.has(Mark::Wheels) {
        true => {
            "install ROCm's wheel with this GPU's kernels (`rocmkit find torch` names it), and leave ROCBLAS_TENSILE_LIBPATH unset"
        }
        false => {
            "reinstall rocBLAS with its kernel files, or point ROCBLAS_TENSILE_LIBPATH at their folder"
        }
    };
    let Some(gpu) = context.gpu_named(named) else {
        let lost = "rocBLAS cannot find its kernel files";
        // It asks for this file only when it has found none for the GPU's own target.
        if !error.window.line().contains("TensileLibrary.dat") {
            return Some(Finding::error(ROCBLAS_NO_KERNELS, lost).with_fix(restore));
        }
        let message =
            format!("{LIKELY}rocBLAS has no kernels for this GPU, which the log does not name");
        let fix = "use a ROCm that covers it; with --gpu NAME this names one, or a stopgap";
        return Some(
            Finding::error(ROCBLAS_NO_KERNELS, message)
                .with_evidence(alternative(lost, restore))
                .with_fix(fix),
        );
    };
    // Ollama passes over an integrated GPU and goes on with the card.
    if is_skipped && gpu.integrated && context.gpus.iter().any(|other| !other.integrated) {
        return None;
    }
    let processor = gpu.processor();
    let listed: Vec<_> = context
        .clues
        .built_for
        .iter()
        .map(|it| it.processor())
        .filter(|_| is_skipped)
        .collect();
    let files = context.installed_files(Component::Rocblas);
    let installed = match files {
        Some(KernelFiles::Listed(served, ..)) => served.iter().copied().collect(),
        _ => Vec::new(),
    };
    let available = match &context.clues.tensile_files {
        _ if is_skipped => &listed,
        logged if logged.is_empty() => &installed,
        logged => logged,
    };
    let list =
        (!available.is_empty()).then(|| format!("it has kernels for: {}", joined(available)));
    let in_install = files.map(|files| Component::Rocblas.has_kernels(gpu.reported, files));
    let fact = (in_install.filter(Fact::is_yes))
        .or_else(|| context.released_kernels(Component::Rocblas, gpu.reported));
    let subject = context
        .release()
        .map_or("this rocBLAS".to_owned(), |release| {
            format!("the rocBLAS of ROCm {release}")
        });

    // With no file to list, it is the folder that is wrong, whatever the GPU.
    let has_no_folder = error
        .window
        .after
        .contains("directory iterator cannot open")
        || (["_rocm_sdk_devel", "supported types:[]"].iter())
            .any(|it| error.window.line().contains(it));
    if has_no_folder && !fact.is_some_and(|it| it.is_no()) {
        let message = "rocBLAS looks for its kernel files in a folder that does not hold them";
        return Some(Finding::error(ROCBLAS_NO_KERNELS, message).with_fix(restore));
    }
    // rocBLAS says this of a file that is there.
    if error.wording.contains("Could not load") && fact.is_some_and(|it| it.is_yes()) {
        let message = "rocBLAS cannot use its kernel file, which is of another release than the library that was loaded, or is damaged";
        let fix =
            "use a torch or program that is built for the installed ROCm || reinstall rocBLAS";
        return Some(Finding::error(MIXED_RUNTIMES, message).with_fix(context.fix(fix)));
    }
    if fact.is_some_and(|it| it.is_yes()) {
        let message = format!(
            "{subject} covers {processor}, but its kernel files for it are not installed, or not where it looks"
        );
        let finding = cited(Finding::error(ROCBLAS_NO_KERNELS, message), fact);
        return Some(with_evidence(finding, [list]).with_fix(restore));
    }
    let covering = Component::Rocblas.releases_with_kernels(gpu.reported, context.os);
    let issue = KnownIssue::all().iter().find(|issue| {
        issue.subject() == Subject::Component(Component::Rocblas)
            && issue.condition().is_none()
            && (context.release()).is_some_and(|release| context.allows(issue, processor, release))
    });
    let mut fix = match issue.and_then(KnownIssue::fix) {
        Some(fix) => fix.to_owned(),
        None if context.has(Mark::Ollama) => {
            "upgrade Ollama, which brings its own rocBLAS, or use its Vulkan back end with OLLAMA_VULKAN=1".to_owned()
        }
        None if context.os == Os::Windows => {
            format!("use a HIP SDK or AMD's wheels with kernels for {processor}: `rocmkit find torch --gpu {processor}` names the wheels")
        }
        None if covering.is_empty() => format!("rebuild rocBLAS for {processor}"),
        None => format!(
            "use ROCm {}, or rebuild rocBLAS for {processor}",
            describe_lines(&covering)
        ),
    };
    if let Some(stopgap) =
        stopgap(context, &gpu, available).filter(|_| !fix.contains("HSA_OVERRIDE"))
    {
        fix = format!("{fix}; until then, {stopgap}");
    }
    let dropped = covering.last().filter(|last| {
        context
            .release()
            .is_some_and(|release| **last < release.line())
    });
    let dropped = dropped.map(|last| format!("AMD's packages dropped them after ROCm {last}"));
    let finding = Finding::error(
        ROCBLAS_NO_KERNELS,
        format!("{subject} has no kernels for {gpu}"),
    );
    let finding = with_evidence(finding, [list, dropped]).with_fix(fix);
    let finding = context.with_build(finding, context.clues.project(), processor);
    Some(match is_skipped {
        true => finding,
        false => unless_card_is_meant(context, &gpu, finding),
    })
}

pub(crate) fn hipblaslt_unsupported(error: &MatchedError<'_>) -> Option<Finding> {
    let context = error.context;
    let falls_back = error.window.has_near(&["Overriding blas backend"]);
    let gpu = context.gpu();
    if error.wording.starts_with("HIPBLAS_STATUS") {
        // The status is also that of a shape or type that hipBLASLt has no kernel for.
        let target = gpu?.reported;
        let newest = || {
            Component::Hipblaslt.covers_device(target, ReleaseLine::newest().version(), Os::Linux)
        };
        let fact = context.released_kernels(Component::Hipblaslt, target);
        if fact.map_or_else(|| newest().is_yes(), |fact| !fact.is_no()) {
            return None;
        }
    }
    let regression = (context.issue("gfx1100-torch-hipblaslt", gpu)).filter(|_| !falls_back);
    if let Some(issue) = regression {
        return Some(of_issue(KNOWN_ISSUE, issue));
    }
    let whom = gpu.map_or("this GPU".to_owned(), ToString::to_string);
    let finding = Finding::error(
        HIPBLASLT_NO_KERNELS,
        format!("PyTorch called hipBLASLt, which in this build does not cover {whom}"),
    );
    Some(
        if falls_back {
            finding
                .with_severity(HARMLESS)
                .with_evidence("it falls back to hipBLAS, so this is not fatal")
                .with_evidence("torch also does so if HIP sees an integrated GPU beside the card; HIP_VISIBLE_DEVICES hides that")
        } else {
            finding
        }
        .with_fix(context.fix("{set TORCH_BLAS_PREFER_HIPBLASLT=0} || upgrade torch")),
    )
}

pub(crate) fn hipblaslt_files(error: &MatchedError<'_>) -> Option<Finding> {
    let context = error.context;
    let gpu = context.gpu_named(error.target_labelled(FILE_LABELS));
    let whom = gpu
        .as_ref()
        .map_or("this GPU".to_owned(), ToString::to_string);
    // AMD's wheels cover more GPUs than its releases do.
    let covering = (gpu.filter(|_| !context.has(Mark::Wheels)))
        .map(|gpu| Component::Hipblaslt.releases_with_kernels(gpu.reported, Os::Linux));
    let (message, fix) = if covering.is_some_and(|lines| lines.is_empty()) {
        (
            format!("hipBLASLt is not built for {whom}"),
            "make the caller use rocBLAS: {set TORCH_BLAS_PREFER_HIPBLASLT=0}; {set ROCBLAS_USE_HIPBLASLT=0}",
        )
    } else if context.has(Mark::Ollama) {
        (
            format!("the hipBLASLt bundled with Ollama lacks its kernel data file for {whom}"),
            "upgrade Ollama; a user reports it gone with ROCm 7.2.2",
        )
    } else {
        (
            format!("hipBLASLt lacks its kernel data file for {whom}"),
            "upgrade or reinstall what bundles it || point HIPBLASLT_TENSILE_LIBPATH at the files' folder || {set ROCBLAS_USE_HIPBLASLT=0}",
        )
    };
    let finding = Finding::warning(HIPBLASLT_NO_KERNELS, message);
    Some(
        finding
            .with_evidence(
                "this is noisy but not fatal where the caller falls back to rocBLAS's own kernels",
            )
            .with_fix(context.fix(fix)),
    )
}

pub(crate) fn aotriton(error: &MatchedError<'_>) -> Option<Finding> {
    let gpu = error
        .context
        .gpu_named(error.target_labelled(TARGET_LABELS));
    let whom = gpu.map_or("this GPU".to_owned(), |gpu| gpu.to_string());
    let severity = if error.wording.starts_with("[AOTriton]") {
        Severity::Error
    } else {
        HARMLESS
    };
    let finding = Finding::new(
        AOTRITON_NO_KERNELS,
        severity,
        format!("this torch's attention kernels (AOTriton) do not cover {whom}"),
    );
    Some(finding.with_fix(
        "upgrade torch, or run attention under torch.nn.attention.sdpa_kernel(SDPBackend.MATH)",
    ))
}
