//! From sightings and clues to findings, one for each cause.

use rocmkit_compat::knowledge::KnownIssue;
use rocmkit_compat::{Code, Finding, Severity};

use crate::codes::{
    KNOWN_ISSUE, MISSING_LIBRARY, NO_CODE_FOR_TARGET, REMOVED_API, TARGET_NOT_COMPILED,
};
use crate::diagnose::{HARMLESS, LogContext, MatchedError, decide, of_issue, or_else};
use crate::sightings::{Seen, Sighting};
use crate::signatures::{Group, Maker, Meaning, Rank};

/// Codes of which one log can have several findings, told apart by their messages.
const REPEATABLE: [Code; 4] = [
    KNOWN_ISSUE,
    MISSING_LIBRARY,
    REMOVED_API,
    TARGET_NOT_COMPILED,
];

struct Found {
    finding: Finding,
    rank: Rank,
    /// The signature that it was first seen by, and how often that one was seen.
    wording: &'static str,
    count: u64,
}

fn meaning(group: &Group, error: &MatchedError<'_>) -> Option<Finding> {
    let first = group.first.and_then(|reason| reason(error));
    if first.as_ref().is_some_and(is_error) {
        return first;
    }
    let own = match group.meaning {
        Meaning::Issue(id) => KnownIssue::by_id(id).map(|issue| of_issue(group.code, issue)),
        Meaning::Reasoned(reason) => reason(error),
        Meaning::Causes(causes) => decide(causes, group.test, error),
    };
    // What the facts only suggest does not hide what the symptom says.
    match (first, own) {
        (Some(first), Some(own)) if is_error(&own) => Some(or_else(own, &first)),
        (Some(first), Some(own)) => Some(or_else(first, &own)),
        (first, own) => first.or(own),
    }
}

fn is_error(finding: &Finding) -> bool {
    finding.severity() == Severity::Error
}

fn found(seen: &Seen, sighting: &Sighting, context: &LogContext<'_>) -> Option<Found> {
    let (window, wording) = (&sighting.window, seen.signature.wording);
    let error = MatchedError {
        context,
        window,
        wording,
    };
    let finding = meaning(seen.group, &error).filter(|_| !error.is_ignored())?;
    let finding = match finding.severity() {
        HARMLESS if context.shows_outcome() => return None,
        HARMLESS => finding.with_severity(Severity::Warning),
        _ => finding,
    };
    Some(Found {
        finding: finding
            .with_line(sighting.line)
            .with_excerpt(sighting.excerpt.clone()),
        rank: seen.group.rank,
        wording,
        count: sighting.count,
    })
}

pub(crate) fn findings(seen: &[Seen], context: &LogContext<'_>) -> Vec<Finding> {
    let counts = |it: &&Seen| {
        context.is_on(it.group.on)
            && match it.signature.needs {
                Maker::Any => true,
                Maker::NotNvidia => context.is_amd() || context.is_of_unknown_maker(),
                Maker::Amd => context.is_amd(),
            }
    };
    let mut all = Vec::new();
    for seen in seen.iter().filter(counts) {
        all.extend(
            seen.sightings
                .iter()
                .filter_map(|it| found(seen, it, context)),
        );
    }
    let is_error = |it: &Found| is_error(&it.finding);
    let best = all.iter().filter(|it| is_error(it)).map(|it| it.rank).min();
    // Warnings beside a program that ran out of memory are not why it failed.
    all.retain(|it| {
        best.is_none_or(|best| it.rank <= best) && (is_error(it) || !context.ran_out_of_memory())
    });
    all.sort_by_key(|Found { finding, .. }| {
        (
            finding.severity(),
            finding.code() == NO_CODE_FOR_TARGET,
            finding.line(),
        )
    });

    let mut causes: Vec<Found> = Vec::new();
    for cause in all {
        let (code, message) = (cause.finding.code(), cause.finding.message());
        let is_same = |earlier: &&mut Found| {
            earlier.finding.code() == code
                && (!REPEATABLE.contains(&code) || earlier.finding.message() == message)
        };
        match causes.iter_mut().find(is_same) {
            Some(earlier) if earlier.wording == cause.wording => earlier.count += cause.count,
            Some(_) => {}
            None => causes.push(cause),
        }
    }
    let counted = |Found { finding, count, .. }| match count {
        1 => finding,
        _ => finding.with_evidence(format!("the log has this {count} times")),
    };
    causes.into_iter().map(counted).collect()
}
