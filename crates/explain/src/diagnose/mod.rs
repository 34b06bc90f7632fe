//! From sightings and clues to findings.

pub(crate) mod access;
pub(crate) mod compiling;
pub(crate) mod crashes;
pub(crate) mod kernels;
pub(crate) mod libraries;
pub(crate) mod math;
pub(crate) mod packages;
mod scene;

use gfx_arch::TargetId;
use rocmkit_compat::knowledge::KnownIssue;
use rocmkit_compat::{Code, Finding, Machine, Severity};

use self::scene::Scene;
use crate::clues::{Mark, target_at};
use crate::codes::{
    KNOWN_ISSUE, MISSING_LIBRARY, NO_CODE_FOR_TARGET, NO_VISIBLE_GPU, REMOVED_API,
    TARGET_NOT_COMPILED,
};
use crate::log::Log;
use crate::read::Window;
use crate::signatures::Meaning;

/// Codes of which one log can have several findings, told apart by their messages.
const REPEATABLE: [Code; 4] = [
    KNOWN_ISSUE,
    MISSING_LIBRARY,
    REMOVED_API,
    TARGET_NOT_COMPILED,
];
/// Codes that any other error explains better, the weakest last.
const VAGUE: [Code; 2] = [NO_CODE_FOR_TARGET, NO_VISIBLE_GPU];

/// One sighting, and all that is known around it.
pub(crate) struct Case<'a> {
    scene: &'a Scene<'a>,
    window: &'a Window,
    wording: &'static str,
}

impl Case<'_> {
    /// The first target that the message names, on its line or the next.
    fn target_after(&self) -> Option<TargetId> {
        let mut lines = self.window.after.lines().take(2);
        lines.find_map(|line| {
            line.match_indices("gfx")
                .find_map(|(at, _)| target_at(&line[at..]))
        })
    }

    /// The target that directly follows one of `labels` in the message.
    fn target_labelled(&self, labels: &[&str]) -> Option<TargetId> {
        let message = [&*self.window.matched, &self.window.after].concat();
        message.match_indices("gfx").find_map(|(at, _)| {
            let before = crate::read::squeeze(&message[..at]);
            labels
                .iter()
                .any(|label| before.ends_with(label))
                .then(|| target_at(&message[at..]))?
        })
    }
}

struct Cause {
    finding: Finding,
    /// The signature that it was first seen by, and how often that one was seen.
    wording: &'static str,
    count: u64,
}

pub(crate) fn findings(log: &Log, machine: &Machine) -> Vec<Finding> {
    let scene = Scene::new(&log.clues, machine);
    let mut found = Vec::new();
    for seen in log
        .seen
        .iter()
        .filter(|seen| !seen.signature.needs_amd || scene.is_amd())
    {
        for sighting in &seen.sightings {
            let wording = seen.signature.wording;
            let finding = match seen.group.meaning {
                Meaning::Plain(message, fix) => {
                    Some(Finding::error(seen.group.code, message).with_fix(fix))
                }
                Meaning::Issue(id) => {
                    KnownIssue::by_id(id).map(|issue| of_issue(seen.group.code, issue))
                }
                Meaning::Reasoned(reason) => reason(&Case {
                    scene: &scene,
                    window: &sighting.window,
                    wording,
                }),
            };
            let placed = |finding: Finding| {
                finding
                    .with_line(sighting.line)
                    .with_excerpt(sighting.excerpt.clone())
            };
            found.extend(finding.map(|finding| Cause {
                finding: placed(finding),
                wording,
                count: sighting.count,
            }));
        }
    }
    // Warnings beside a program that ran out of memory are not why it failed.
    found.retain(|cause| {
        cause.finding.severity() == Severity::Error || !log.clues.has(Mark::OutOfMemory)
    });
    found.sort_by_key(|Cause { finding, .. }| {
        (
            finding.severity(),
            VAGUE.iter().position(|code| *code == finding.code()),
            finding.line(),
        )
    });

    let mut causes: Vec<Cause> = Vec::new();
    for cause in found {
        let (code, message) = (cause.finding.code(), cause.finding.message());
        if code == NO_VISIBLE_GPU
            && causes
                .iter()
                .any(|earlier| access::explains_no_gpu(earlier.finding.code()))
        {
            continue;
        }
        let is_same = |earlier: &&mut Cause| {
            earlier.finding.code() == code
                && (!REPEATABLE.contains(&code) || earlier.finding.message() == message)
        };
        match causes.iter_mut().find(is_same) {
            Some(earlier) if earlier.wording == cause.wording => earlier.count += cause.count,
            Some(_) => {}
            None => causes.push(cause),
        }
    }
    let counted = |Cause { finding, count, .. }| match count {
        1 => finding,
        _ => finding.with_evidence(format!("the log has this {count} times")),
    };
    causes.into_iter().map(counted).collect()
}

/// The finding for a symptom of a known issue.
fn of_issue(code: Code, issue: &KnownIssue) -> Finding {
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
fn with_evidence(finding: Finding, lines: impl IntoIterator<Item = Option<String>>) -> Finding {
    lines
        .into_iter()
        .flatten()
        .fold(finding, Finding::with_evidence)
}

fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(" ")
}
