//! Wording that several diagnoses share.

use rocmkit_compat::knowledge::{Fact, KnownIssue};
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
        .with_citation(issue.basis().weakness(), issue.source());
    match issue.fix() {
        Some(fix) => finding.with_fix(fix),
        None => finding.with_fix("none is known; try another ROCm release"),
    }
}

/// Names the source of the row that a finding rests on.
pub(super) fn cited(finding: Finding, fact: Option<Fact>) -> Finding {
    let weakness = fact.and_then(|it| it.basis().weakness());
    finding.with_citation(weakness, fact.and_then(|it| it.source()))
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
