//! Wording that several diagnoses share.

use rocmkit_compat::knowledge::KnownIssue;
use rocmkit_compat::{Code, Finding};

/// The finding for a symptom of a known issue.
pub(crate) fn of_issue(code: Code, issue: &KnownIssue) -> Finding {
    let releases: Vec<_> = issue.releases().iter().map(ToString::to_string).collect();
    let targets = issue
        .processors()
        .map(|names| format!(" on {names}"))
        .unwrap_or_default();
    let finding = Finding::error(code, issue.summary())
        .with_evidence(format!("known for ROCm {}{targets}", releases.join(", ")))
        .with_evidence(issue.citation());
    match issue.fix() {
        Some(fix) => finding.with_fix(fix),
        None => finding.with_fix("none is known; try another ROCm release"),
    }
}

/// Adds the lines of evidence that there are.
pub(super) fn with_evidence(
    finding: Finding,
    lines: impl IntoIterator<Item = Option<String>>,
) -> Finding {
    lines
        .into_iter()
        .flatten()
        .fold(finding, Finding::with_evidence)
}

pub(super) fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(" ")
}
