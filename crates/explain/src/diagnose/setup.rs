//! Causes that the facts alone show, whatever the symptom.

use rocm_version::ReleaseLine;
use rocmkit_compat::knowledge::{Component, Project};
use rocmkit_compat::{Code, Finding, Os, Severity, advise, doctor};

use super::context::LogContext;
use super::kernels::{integrated_first, not_built};
use super::matched::MatchedError;
use super::overrides::{stopgap, wrong_override};
use crate::clues::Mark;
use crate::codes::{
    CPU_BUILD, CUDA_BUILD, DRIVER_OUT_OF_RANGE, GPU_BLOCKS_RUNTIME, GPU_NEWER_THAN_ROCM,
    KERNEL_TOO_OLD, MIXED_RUNTIMES, ROCBLAS_NO_KERNELS, VERSION_MISMATCH,
};

pub(crate) const NO_ISOLATION: &str =
    "install ROCm's torch first, then repeat the command with --no-build-isolation";

/// The first of `codes` that `doctor` finds on the machine that the log shows.
pub(super) fn by_doctor(context: &LogContext<'_>, codes: &[Code]) -> Option<Finding> {
    let report = doctor::examine(&context.as_machine());
    report.findings().iter().find_map(|found| {
        let code = codes.iter().find(|it| it.name() == found.code().name())?;
        let finding = Finding::new(*code, found.severity(), found.message());
        let finding = found
            .evidence()
            .iter()
            .fold(finding, Finding::with_evidence);
        Some(finding.with_fix(found.fix()?)).filter(|it| it.severity() != Severity::Note)
    })
}

/// The finding for a torch that is the CUDA or CPU build.
pub(super) fn other_torch(context: &LogContext<'_>, is_cpu: bool) -> Finding {
    let (code, build) = if is_cpu {
        (CPU_BUILD, "CPU")
    } else {
        (CUDA_BUILD, "CUDA")
    };
    let message = format!(
        "the {build} build of torch is installed on {}",
        context.amd_machine()
    );
    let finding = Finding::error(code, message).with_fix(
        "`rocmkit find torch` prints the line that installs its ROCm build; add torchvision and torchaudio if you use them",
    );
    match context.gpu().and_then(|gpu| gpu.real) {
        Some(real) => advise::with_build(finding, Project::Torch, real.into(), context.os, None),
        None => finding,
    }
}

/// A version of torch that names CUDA or the CPU, where there is only an AMD GPU to run on.
pub(crate) fn wrong_torch(error: &MatchedError<'_>) -> Option<Finding> {
    let context = error.context;
    // Any laptop may have a Radeon inside its CPU, and these programs do not run on ROCm's torch.
    let is_meant = |gpu: &super::context::Gpu| !gpu.integrated || context.has(Mark::Rocm);
    let needs_none = [Mark::Zluda, Mark::DirectMl, Mark::LlamaCpp, Mark::Ollama];
    let is_wrong = context.has_only_amd_gpus()
        && context.clues.packaged.is_none()
        && !context.has(Mark::HipRuntime)
        && context.gpu().map_or(context.has(Mark::Rocm), is_meant)
        && !needs_none.iter().any(|&it| context.has(it));
    is_wrong.then(|| match context.has(Mark::BuildIsolation) {
        true => Finding::error(
            CUDA_BUILD,
            "pip builds the package in an environment of its own, for which it took PyPI's torch and not ROCm's",
        )
        .with_fix(NO_ISOLATION),
        false => other_torch(context, error.wording.contains("cpu")),
    })
}

/// An installer's report that it took ROCm's torch out, and put one in that names no ROCm.
pub(crate) fn replaced_torch(error: &MatchedError<'_>) -> Option<Finding> {
    let window = error.window;
    let is_torch = |it: &&str| it.starts_with("torch==") || it.starts_with("torch-2");
    let old = window.before.split_whitespace().rfind(is_torch)?;
    let line = window.line();
    let new = line.split_whitespace().rfind(is_torch)?;
    (old.contains("+rocm") && !new.contains("rocm")).then(|| {
        let cause =
            "the installer replaced ROCm's torch, for a package that asks for another version";
        other_torch(error.context, error.context.os == Os::Windows).with_evidence(cause)
    })
}

/// A wheel whose ROCm has no kernels for the GPU. AMD's nightlies cover more than their release does.
fn lacks_gpu(context: &LogContext<'_>) -> Option<Finding> {
    let gpu = context.gpu()?;
    let is_released = context.clues.packaged.is_some() && !context.has(Mark::Wheels);
    let fact = context.released_kernels(Component::Rocblas, gpu.reported)?;
    (is_released && fact.is_no()).then(|| not_built(context, gpu))
}

/// Libraries of two releases in one backtrace.
fn two_installs(context: &LogContext<'_>) -> Option<Finding> {
    let [first, second, ..] = context.clues.loaded_from.as_slice() else {
        return None;
    };
    let message = format!("libraries of ROCm {first} and of ROCm {second} are loaded together");
    let fix = format!("put one install first: {}", context.library_path());
    Some(Finding::warning(MIXED_RUNTIMES, message).with_fix(fix))
}

/// torch and one of its add-ons, built for different releases.
fn mixed_family(context: &LogContext<'_>) -> Option<Finding> {
    let family = &context.clues.torch_family;
    let own = family.get("torch")?;
    let (package, other) = family.iter().find(|it| it.1 != own)?;
    let message = format!("torch is built for ROCm {own}, and {package} for ROCm {other}");
    let fix = format!("reinstall both with the line that `rocmkit find torch {package}` prints");
    Some(Finding::error(VERSION_MISMATCH, message).with_fix(fix))
}

/// What would keep the runtime from taking the GPU.
pub(super) fn of_missing_gpu(context: &LogContext<'_>) -> Option<Finding> {
    let codes = [
        GPU_BLOCKS_RUNTIME,
        GPU_NEWER_THAN_ROCM,
        KERNEL_TOO_OLD,
        DRIVER_OUT_OF_RANGE,
    ];
    wrong_override(context).or_else(|| by_doctor(context, &codes))
}

/// What would make work on the GPU fail, in any way.
pub(super) fn of_failed_work(context: &LogContext<'_>) -> Option<Finding> {
    wrong_override(context)
        .or_else(|| lacks_gpu(context))
        .or_else(|| integrated_first(context, None))
        .or_else(|| of_missing_gpu(context))
        .or_else(|| mixed_family(context))
        .or_else(|| two_installs(context))
        .or_else(|| left_out_by_ollama(context))
        .or_else(|| never_supported(context))
}

/// A GPU for which the ROCm inside Ollama has no kernels, by the log's list of files or by Ollama's last releases.
fn left_out_by_ollama(context: &LogContext<'_>) -> Option<Finding> {
    let gpu = context.gpu().filter(|_| context.has(Mark::Ollama))?;
    let is_covered = match context.clues.tensile_files.as_slice() {
        [] => (Project::Ollama.builds_serving(gpu.reported, context.os))
            .any(|it| it.rocm().major() >= 7),
        listed => listed.contains(&gpu.processor()),
    };
    let message = format!("the ROCm that comes with Ollama has no kernels for {gpu}");
    let fix = context.fix("use its Vulkan back end: {set OLLAMA_VULKAN=1}");
    let fix = match stopgap(context, gpu, &[]) {
        Some(stopgap) => format!("{fix}; or {stopgap}"),
        None => fix,
    };
    // On Windows, users often swap in other builds of rocBLAS.
    let severity = match context.os == Os::Windows && context.clues.tensile_files.is_empty() {
        true => Severity::Warning,
        false => Severity::Error,
    };
    (!is_covered).then(|| Finding::new(ROCBLAS_NO_KERNELS, severity, message).with_fix(fix))
}

/// A GPU for which none of AMD's regular releases has had rocBLAS kernels since ROCm 6, with no override to help.
fn never_supported(context: &LogContext<'_>) -> Option<Finding> {
    let gpu = context
        .gpu()
        .filter(|it| it.active_override().is_none() && !context.has(Mark::Wheels))?;
    let regular = ReleaseLine::new(6, 0)..=ReleaseLine::new(7, 2);
    let covering = Component::Rocblas.releases_with_kernels(gpu.reported, Os::Linux);
    let is_old = context
        .release()
        .is_none_or(|it| it.line() <= *regular.end());
    (is_old && !covering.iter().any(|it| regular.contains(it))).then(|| {
        let doubt = "AMD's builds up to ROCm 7.2 leave this GPU out, but a bug in the program would look the same";
        not_built(context, gpu).with_severity(Severity::Warning).with_evidence(doubt)
    })
}

/// An error of the GPU's libraries that names no cause.
pub(crate) fn gpu_failure(error: &MatchedError<'_>) -> Option<Finding> {
    of_failed_work(error.context)
}

/// Any error at all. It may be the program's own, so what the facts show is a warning.
pub(crate) fn any_failure(error: &MatchedError<'_>) -> Option<Finding> {
    let finding = wrong_override(error.context)
        .or_else(|| lacks_gpu(error.context))
        .or_else(|| mixed_family(error.context))?;
    let doubt = "the log's facts show this; the error that it quotes may have another cause";
    Some(
        finding
            .with_severity(Severity::Warning)
            .with_evidence(doubt),
    )
}

/// An override to another generation, under which no kernel can run, whatever else the log says.
pub(crate) fn hopeless_override(error: &MatchedError<'_>) -> Option<Finding> {
    let gpu = error.context.gpu()?;
    let is_hopeless = gpu.real?.version()?.major() != gpu.processor().version()?.major();
    wrong_override(error.context).filter(|_| is_hopeless && !error.context.has(Mark::Progress))
}

/// Two versions of LLVM's library in one backtrace.
pub(crate) fn two_llvms(error: &MatchedError<'_>) -> Option<Finding> {
    let major = |text: &str| {
        let digits = text.trim_start_matches(['.', '-', 's', 'o']);
        digits
            .split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse::<u8>()
            .ok()
    };
    let own = major(&error.window.after)?;
    let mut others = error
        .window
        .after
        .split("libLLVM")
        .skip(1)
        .filter_map(major);
    let other = others.find(|&it| it != own)?;
    let message = format!(
        "LLVM {own} and LLVM {other} are loaded together, and call each other's code; ROCm brings one, and the program or Mesa another"
    );
    let fix = "take the program, Mesa and ROCm from one source, or use the program's own build, which links LLVM statically";
    Some(Finding::error(MIXED_RUNTIMES, message).with_fix(fix))
}
