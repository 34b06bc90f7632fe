//! From sightings and clues to findings, one for each cause.

use rocmkit_compat::knowledge::KnownIssue;
use rocmkit_compat::{Code, Finding, Machine, Severity};

use crate::clues::{Clues, Mark};
use crate::codes::{
    KNOWN_ISSUE, MISSING_LIBRARY, NO_CODE_FOR_TARGET, NO_VISIBLE_GPU, REMOVED_API,
    TARGET_NOT_COMPILED,
};
use crate::diagnose::{LogContext, MatchedError, access, of_issue};
use crate::sightings::Seen;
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

struct Cause {
    finding: Finding,
    /// The signature that it was first seen by, and how often that one was seen.
    wording: &'static str,
    count: u64,
}

pub(crate) fn findings(seen: &[Seen], clues: &Clues, machine: &Machine) -> Vec<Finding> {
    let context = LogContext::new(clues, machine);
    let mut found = Vec::new();
    for seen in seen
        .iter()
        .filter(|seen| !seen.signature.needs_amd || context.is_amd())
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
                Meaning::Reasoned(reason) => reason(&MatchedError {
                    context: &context,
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
        cause.finding.severity() == Severity::Error || !clues.has(Mark::OutOfMemory)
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
