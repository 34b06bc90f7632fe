//! Why HIP found no code to run.

use std::fmt::Display;

use gfx_arch::TargetId;
use rocm_version::RocmVersion;
use rocmkit_compat::knowledge::{Format, Project, describe_lines, lines_where};
use rocmkit_compat::{Finding, Os};

use super::context::{Gpu, LogContext};
use super::matched::MatchedError;
use super::overrides::{is_usual, override_in_force, stopgap, wrong_override};
use super::rules::{Cause, Fact, LIKELY, On, alternative, cause, decide, or_else};
use super::words::{joined, of_issue, with_evidence};
use crate::clues::Mark;
use crate::codes::{
    IGPU_FIRST, KNOWN_ISSUE, MISSING_DEVICE_PACKAGE, NO_CODE_FOR_TARGET, PATH_HAS_SPACE,
    UNSUPPORTED_FORMAT,
};

pub(crate) const HIDE_INTEGRATED: &str = "hide it with HIP_VISIBLE_DEVICES, whose index `rocmkit devices` shows || disable it in the BIOS";

#[rustfmt::skip]
const OF_UNNAMED_GPU: &[Cause] = &[
    cause(NO_CODE_FOR_TARGET, On::Any, "the software holds no code for this GPU, which the log does not name",
        "install or build one for the GPU's target; with --gpu NAME this names a build or a stopgap"),
    cause(IGPU_FIRST, On::Any, "HIP took the GPU inside the CPU, and not the card", "{set HIP_VISIBLE_DEVICES=1}").only(&[Fact::MayHaveIntegrated]),
];

/// "invalid device function" and its kin: an override, an integrated GPU, a device package, or the build.
pub(crate) fn no_code(error: &MatchedError<'_>) -> Option<Finding> {
    let context = error.context;
    let named =
        error.target_labelled(&["foundfor:", "forisa:amdgcn-amd-amdhsa--", "amdgpuversion:"]);
    if let Some(finding) = wrong_override(context).or_else(|| integrated_first(context, named)) {
        return Some(finding);
    }
    if let Some(finding) = space_in_path(context) {
        return Some(finding);
    }
    let is_bad_image = [
        "image is invalid",
        "InvalidImage",
        "InvalidKernelFile",
        "kernel file",
    ]
    .iter()
    .any(|it| error.wording.contains(it));
    let gpu = context.gpu_named(named);
    if is_bad_image
        && context
            .release()
            .map_or(context.has(Mark::Wheels), |release| {
                Format::Kpack.loads_on(release).is_yes() || release.is_newer_than_known()
            })
    {
        let finding = device_package(context, gpu.as_ref());
        return Some(match gpu.filter(|it| hides_integrated(context, it)) {
            Some(card) if context.has(Mark::UnnamedIntegrated) => {
                either(behind_integrated(context, &card), &finding)
            }
            Some(card) => either(finding, &behind_integrated(context, &card)),
            None => finding,
        });
    }
    let Some(gpu) = gpu else {
        let finding = decide(OF_UNNAMED_GPU, "rocmkit explain --here", error)?;
        return Some(with_evidence(finding, [override_in_force(context)]));
    };
    let finding = not_built(context, &gpu);
    Some(match named.is_none() && hides_integrated(context, &gpu) {
        true => either(behind_integrated(context, &gpu), &finding),
        false => unless_card_is_meant(context, &gpu, finding),
    })
}

/// `finding` about `gpu`, after the likelier cause if that is the small GPU of a desktop CPU, which few use on purpose.
pub(super) fn unless_card_is_meant(
    context: &LogContext<'_>,
    gpu: &Gpu,
    finding: Finding,
) -> Finding {
    let is_alone = context.machine.devices().is_empty() && context.gpus.len() < 2;
    if !is_alone
        || gpu.name.is_some()
        || !context.clues.masks.is_empty()
        || gpu.processor().to_string() != "gfx1036"
    {
        return finding;
    }
    let message =
        format!("{LIKELY}HIP took the small GPU inside the CPU, {gpu}, and not a graphics card");
    let first = Finding::error(IGPU_FIRST, message).with_fix(context.fix(HIDE_INTEGRATED));
    either(first, &finding)
}

/// Two causes that differ in which GPU ran.
fn either(first: Finding, second: &Finding) -> Finding {
    or_else(first, second).with_evidence("to tell them apart: rocmkit doctor")
}

/// The finding for a card that may not be the GPU that ran.
fn behind_integrated(context: &LogContext<'_>, card: &Gpu) -> Finding {
    let message = format!(
        "{LIKELY}HIP took a GPU inside the CPU, which Windows lists before the card; most packages do cover {card}"
    );
    let fix = "{set HIP_VISIBLE_DEVICES=1} || disable the integrated GPU in the Device Manager";
    Finding::error(IGPU_FIRST, message).with_fix(context.fix(fix))
}

/// Whether a log from Windows names only a card that software usually covers, and may leave out the GPU that ran.
fn hides_integrated(context: &LogContext<'_>, gpu: &Gpu) -> bool {
    let clues = context.clues;
    // A GPU with an index was listed by the program or by the machine, and so were all others.
    let is_listed = gpu.index.is_some() || !clues.masks.is_empty() || !clues.built_for.is_empty();
    context.os == Os::Windows && !is_listed && !gpu.integrated && is_covered(context, gpu)
}

pub(super) fn not_built(context: &LogContext<'_>, gpu: &Gpu) -> Finding {
    let (built, target) = (&context.clues.built_for, gpu.reported);
    let processor = target.processor();
    let list = (!built.is_empty()).then(|| format!("built for: {}", joined(built)));
    if built
        .iter()
        .any(|code| code.runs_on(target.with_defaults()))
    {
        let message = format!(
            "a library other than the one whose targets the log lists holds no code for {processor}"
        );
        let fix = format!(
            "find it with `rocmkit check PATH --gpu {processor}` on the environment, and rebuild it for {processor}"
        );
        return with_evidence(Finding::error(NO_CODE_FOR_TARGET, message), [list]).with_fix(fix);
    }
    if let Some(code) = built.iter().find(|code| code.processor() == processor) {
        let message = format!(
            "the code is built for {code}, but the GPU runs as {}",
            target.with_defaults()
        );
        let fix = format!(
            "build for plain {processor}, which runs in either mode, or switch the mode with HSA_XNACK"
        );
        return Finding::error(NO_CODE_FOR_TARGET, message).with_fix(fix);
    }
    let real = gpu.real.unwrap_or(processor);
    let active_override = (gpu.active_override().and(processor.version())).map(|value| {
        format!(", which HSA_OVERRIDE_GFX_VERSION={value} makes pass for {processor}")
    });
    let message = format!(
        "the software holds no code for {gpu}{}",
        active_override.unwrap_or_default()
    );
    let is_usually_built = built.is_empty() && !gpu.integrated && is_covered(context, gpu);
    let doubt = is_usually_built.then(|| {
        format!("most packages do cover {processor}: look for an extension built elsewhere, a space in the software's path, or an integrated GPU that `rocmkit doctor` would show")
    });
    let is_split = context.has(Mark::Torch)
        && context
            .clues
            .packaged
            .is_some_and(|release| Format::Kpack.loads_on(release).is_yes());
    let split = is_split.then(|| {
        format!(
            "this torch may keep its kernels in a package per GPU: {}",
            torch_device_line(real)
        )
    });
    let flag = (context.has(Mark::LlamaCpp) && !context.has(Mark::Ollama)).then(|| {
        format!(
            "llama.cpp takes it as -DGPU_TARGETS={processor}, or in older versions -DAMDGPU_TARGETS"
        )
    });
    let evidence = [
        list,
        flag,
        doubt,
        override_in_force(context).filter(|_| gpu.real.is_none()),
        split,
    ];
    let available: Vec<_> = built.iter().map(|code| code.processor()).collect();
    let stopgap =
        stopgap(context, gpu, &available).map(|stopgap| format!("; until then, {stopgap}"));
    let fix = match real == processor {
        true => format!(
            "install or build one for {real}{}",
            stopgap.unwrap_or_default()
        ),
        // HIP asks for the target that the GPU passes for.
        false => format!(
            "install or build one for {processor}; or one for {real}, and {}",
            context.unset("HSA_OVERRIDE_GFX_VERSION")
        ),
    };
    let finding = with_evidence(Finding::error(NO_CODE_FOR_TARGET, message), evidence);
    context.with_build(finding.with_fix(fix), context.clues.project(), processor)
}

/// The finding for an integrated GPU beside a card, if that is what failed. `named` is the target in the error.
pub(super) fn integrated_first(
    context: &LogContext<'_>,
    named: Option<TargetId>,
) -> Option<Finding> {
    let integrated = context.gpus.iter().position(|gpu| gpu.integrated)?;
    let card = context.gpus.iter().position(|gpu| !gpu.integrated)?;
    let is_to_blame = match named {
        Some(target) => {
            [integrated, card].map(|at| context.gpus[at].processor() == target.processor())
                == [true, false]
        }
        // Behind a card, it still stops HIP's search for code, unless the card lacks code itself.
        None => {
            context.clues.masks.is_empty()
                && (integrated < card || is_covered(context, &context.gpus[card]))
        }
    };
    if !is_to_blame {
        return None;
    }
    let index = context.gpus[card].index.unwrap_or(card as u32);
    let is_first = integrated < card;
    let (integrated, card) = (&context.gpus[integrated], &context.gpus[card]);
    let finding = Finding::error(
        IGPU_FIRST,
        if is_first {
            format!(
                "HIP used the integrated GPU, {integrated}, instead of the discrete card, {card}"
            )
        } else {
            format!(
                "HIP also sees the integrated GPU, {integrated}, beside the discrete card, {card}, and wants code for both"
            )
        },
    );
    let next = stopgap(context, card, &[]).filter(|_| !is_covered(context, card));
    let next = next.map(|stopgap| {
        format!(
            "if the software has no code for {} either, {stopgap}",
            card.processor()
        )
    });
    Some(
        with_evidence(finding, [next])
            .with_fix(context.set(&format!("HIP_VISIBLE_DEVICES={index}"))),
    )
}

/// Whether the software is likely to have code for `gpu`: by its list, or else by rocBLAS's in its release.
fn is_covered(context: &LogContext<'_>, gpu: &Gpu) -> bool {
    match context.clues.built_for.as_slice() {
        [] => is_usual(context, gpu.reported),
        built => built
            .iter()
            .any(|code| code.runs_on(gpu.reported.with_defaults())),
    }
}

pub(crate) fn no_kpack(error: &MatchedError<'_>) -> Option<Finding> {
    wrong_override(error.context)
        .or_else(|| Some(device_package(error.context, error.context.gpu())))
}

/// How to add a GPU's kernels to a split torch. pip keeps the installed versions, and takes the
/// device packages that they pin.
fn torch_device_line(target: impl Display) -> String {
    format!(
        "pip install \"torch[device-{target}]\" \"torchvision[device-{target}]\" from the index that torch came from (it pulls amd-torch-device-{target})"
    )
}

fn device_package(context: &LogContext<'_>, gpu: Option<&Gpu>) -> Finding {
    let target = gpu.map_or("<target>".to_owned(), |gpu| gpu.processor().to_string());
    let ids = ["gfx1250-strict"]
        .into_iter()
        .chain(context.has(Mark::Torch).then_some("gfx90a-torch-kpack"));
    if let Some(issue) = ids.filter_map(|id| context.issue(id, gpu)).next() {
        let install = format!("if `amd-torch-device-{target}` is not installed, that comes first");
        return with_evidence(
            of_issue(KNOWN_ISSUE, issue),
            [context.has(Mark::Torch).then_some(install)],
        );
    }
    let whom = gpu.map_or("this GPU".to_owned(), ToString::to_string);
    if context.has(Mark::DevicePackage) && context.has(Mark::Torch) {
        let message = format!(
            "HIP cannot load the kernels for {whom} from their device packages: one is missing, is of another version, or is faulty"
        );
        let fix = "`rocmkit check` on the environment names a missing or stray one || use another release of the wheels";
        return Finding::error(MISSING_DEVICE_PACKAGE, message).with_fix(context.fix(fix));
    }
    let finding = Finding::error(
        MISSING_DEVICE_PACKAGE,
        format!("the kernels for {whom} ship in a separate device package, which is not installed"),
    );
    let on_windows = (context.os == Os::Windows).then(|| {
        alternative(
            "that package is faulty, or its files' paths are too long for Windows",
            "use another release, in a folder with a short path",
        )
    });
    let finding = with_evidence(finding, [on_windows]);
    finding.with_fix(match context.clues.project() {
        Some(Project::Torch | Project::Vllm) => {
            torch_device_line(&target)
        }
        _ => format!("install ROCm's package for {target}; for the wheels, pip install \"rocm[device-{target}]\" from the index that ROCm came from"),
    })
}

pub(crate) fn code_object_version(error: &MatchedError<'_>) -> Option<Finding> {
    let version: u8 = error.window.word_after().parse().ok()?;
    let lines =
        lines_where(|release: RocmVersion| Format::CodeObject(version).loads_on(release).is_yes());
    let releases = if lines.is_empty() {
        "a newer ROCm".to_owned()
    } else {
        format!("ROCm {}", describe_lines(&lines))
    };
    let finding = Finding::error(
        UNSUPPORTED_FORMAT,
        format!("this ROCm cannot load code object version {version}"),
    );
    Some(finding.with_fix(format!(
        "use {releases}, or rebuild with this ROCm's compiler"
    )))
}

/// HIP 6 cuts the path of a library at its first blank (ROCm/legacy-rocm-build#3894, #4478).
fn space_in_path(context: &LogContext<'_>) -> Option<Finding> {
    let is_affected =
        context.os != Os::Windows && context.release().is_none_or(|it| it.major() == 6);
    let has_code = context.gpu().is_none_or(|it| is_covered(context, it));
    (is_affected && has_code && context.has(Mark::SpaceInPath)).then(|| {
        Finding::error(
            PATH_HAS_SPACE,
            "the environment's path holds a space, and HIP 6 then cannot find the GPU code of its libraries",
        )
        .with_fix("make the environment again in a folder whose path has no space")
    })
}
