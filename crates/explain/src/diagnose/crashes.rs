//! Crashes. Most are bugs of the program, so a cause is named only where the log shows one.

use rocmkit_compat::knowledge::Answer;
use rocmkit_compat::{Finding, Severity};

use super::context::LogContext;
use super::matched::MatchedError;
use super::overrides::{graded_override, wrong_override};
use super::setup::of_failed_work;
use super::words::of_issue;
use crate::clues::Mark::{
    self, BadMesFirmware, ComfyUi, Hipblaslt, LlamaCpp, Ollama, RocmSmi, SkinnyGemm, Torch, Vllm,
    Wsl,
};
use crate::codes::{KERNEL_TOO_OLD, KNOWN_ISSUE};

/// A known issue that shows as a crash; marks of which the log must have one, if any are given; and how
/// sure that makes it. One whose condition a log cannot show is a warning.
type Suspect = (&'static str, &'static [Mark], Severity);

const ON_THE_GPU: &[Suspect] = &[
    ("gfx1151-mes-0x83", &[BadMesFirmware], Severity::Error),
    ("gfx115x-wsl", &[Wsl], Severity::Error),
    ("gfx1151-old-kernel", &[], Severity::Warning),
    (
        "gfx12-hipblaslt-reset",
        &[Hipblaslt, Torch, ComfyUi],
        Severity::Warning,
    ),
];

const ANYWHERE: &[Suspect] = &[
    ("gfx1103-vllm-skinny-gemm", &[SkinnyGemm], Severity::Error),
    ("gfx1151-vgpr-count", &[], Severity::Warning),
    ("gfx1103-hang", &[Vllm, ComfyUi], Severity::Warning),
];

const ON_THE_HOST: &[Suspect] = &[
    ("gfx1010-torch-segfault", &[Torch], Severity::Warning),
    ("gfx1152-llama-cpp", &[LlamaCpp, Ollama], Severity::Warning),
];

/// What is sure comes first. Of two suspicions, an override is the quicker to try.
fn issue_or_override(context: &LogContext<'_>, suspects: &[Suspect]) -> Option<Finding> {
    let suspects = [
        wrong_override(context),
        graded_override(context, Answer::Unknown),
        known_issue(context, suspects.iter().chain(ANYWHERE)),
    ];
    suspects.into_iter().flatten().min_by_key(Finding::severity)
}

pub(crate) fn gpu_fault(error: &MatchedError<'_>) -> Option<Finding> {
    issue_or_override(error.context, ON_THE_GPU)
        // A kernel that only may lack a fix is one of the symptom's several causes.
        .or_else(|| {
            of_failed_work(error.context)
                .filter(|it| it.severity() == Severity::Error || it.code() != KERNEL_TOO_OLD)
        })
}

pub(crate) fn segfault(error: &MatchedError<'_>) -> Option<Finding> {
    issue_or_override(error.context, ON_THE_HOST).or_else(|| of_failed_work(error.context))
}

pub(crate) fn no_smi_devices(error: &MatchedError<'_>) -> Option<Finding> {
    known_issue(
        error.context,
        [&("both-smi-libraries", &[RocmSmi] as &[Mark], Severity::Error)].into_iter(),
    )
}

fn known_issue<'a>(
    context: &LogContext<'_>,
    mut suspects: impl Iterator<Item = &'a Suspect>,
) -> Option<Finding> {
    suspects.find_map(|&(id, marks, severity)| {
        let is_marked = marks.is_empty() || marks.iter().any(|&mark| context.has(mark));
        let issue = context.issue(id, context.gpu()).filter(|_| is_marked)?;
        let finding = of_issue(KNOWN_ISSUE, issue).with_severity(severity);
        Some(match severity {
            Severity::Error => finding,
            _ => finding
                .with_evidence("GPU and release fit, but a bug in the program would look the same"),
        })
    })
}

#[cfg(test)]
mod tests {
    use rocmkit_compat::knowledge::KnownIssue;

    use super::*;

    #[test]
    fn every_suspect_is_a_known_issue() {
        for (id, ..) in [ON_THE_GPU, ANYWHERE, ON_THE_HOST].concat() {
            assert!(KnownIssue::by_id(id).is_some(), "{id}");
        }
    }
}
