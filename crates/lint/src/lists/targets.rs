//! Checks each target of one list: its spelling, and what the list's ROCm does with it.

use std::collections::BTreeMap;

use gfx_arch::{Decision, Filter, Processor, TargetId};
use rocm_version::ReleaseLine;
use rocmkit_finding::{Finding, Severity};
use rocmkit_knowledge::targets::Compiler;
use rocmkit_knowledge::{
    Answer, Component, KnownIssue, Os, Phase, Situation, Subject, Support, Tier,
};

use super::binding::Role;
use super::extract::List;
use super::wording::{MARK, spaced};
use crate::{RocmVersion, codes};

pub(super) fn check(list: &List, rocm: Option<RocmVersion>) -> Vec<Finding> {
    let mut findings = spelling(list);
    if list.role == Role::Request && !list.per_release {
        let asked = rocm.map(|rocm| (rocm, None));
        let beside = list
            .releases
            .iter()
            .map(|mention| (mention.version, Some(mention.at)));
        for (rocm, named_at) in asked.into_iter().chain(beside.filter(|_| asked.is_none())) {
            let place = |(target, finding): (TargetId, Finding)| {
                let position = named_at
                    .map(|at| format!("ROCm {rocm} is named at {}", list.document.position(at)));
                list.place(
                    position.into_iter().fold(finding, Finding::with_evidence),
                    list.span_of(target),
                )
            };
            let found = against_release(list, rocm).into_iter();
            findings.extend(found.chain(gap(list, rocm)).filter_map(place));
        }
    }
    findings
}

fn spelling(list: &List) -> Vec<Finding> {
    let mut findings = Vec::new();
    for entry in &list.entries {
        let finding = match &entry.targets {
            Err(error) if list.role != Role::Request && is_prefix(error.input()) => None,
            Err(error) => Some(
                Finding::error(codes::TARGET_TYPO, error.to_string()).with_fix(
                    error.suggestion().map_or_else(
                        || "`rocmkit gpu` lists the targets".to_owned(),
                        |meant| format!("write `{meant}`"),
                    ),
                ),
            ),
            Ok(targets) => targets
                .iter()
                .map(TargetId::processor)
                .find(|processor| !processor.is_known())
                .map(|processor| {
                    let hint = processor
                        .nearest_known()
                        .map(|near| format!(", or a typo for {near}"))
                        .unwrap_or_default();
                    Finding::note(
                        codes::TARGET_NEWER,
                        format!("{processor} is newer than known{hint}"),
                    )
                    .with_fix("check the spelling, or upgrade rocmkit")
                }),
        };
        findings.extend(finding.and_then(|finding| list.place(finding, entry.span.clone())));
    }
    findings
}

/// `gfx11` or `gfx94x`, as lists that are matched against a device's name have them.
fn is_prefix(word: &str) -> bool {
    let stem = word.trim_end_matches(['x', 'X']);
    Processor::known().any(|processor| processor.as_str().starts_with(stem))
}

fn os(list: &List) -> Os {
    if list.windows { Os::Windows } else { Os::Linux }
}

/// Whether `rocm` cannot compile for a processor, or has no rocBLAS for it.
pub(super) fn is_unusable(processor: Processor, rocm: RocmVersion, list: &List) -> bool {
    matches!(
        Compiler::new(rocm).judge(processor.into()),
        Decision::Drop(_)
    ) || Component::Rocblas
        .covers_device(processor.into(), rocm, os(list))
        .is_no()
}

/// Each finding, with the first target that it is about.
fn against_release(list: &List, rocm: RocmVersion) -> Vec<(TargetId, Finding)> {
    let (mut findings, mut without_rocblas, mut first_gap) = (Vec::new(), Vec::new(), None);
    let mut issues = BTreeMap::<&str, (&KnownIssue, Answer, Vec<TargetId>)>::new();
    let uses = |subject| uses(list, subject);
    let spelled_right = list
        .entries
        .iter()
        .filter_map(|entry| entry.targets.as_ref().ok())
        .flatten();
    for target in spelled_right.filter(|target| target.processor().is_known()) {
        let processor = target.processor();
        if let Decision::Drop(reason) = Compiler::new(rocm).judge(target) {
            let finding = Finding::error(codes::TARGET_NOT_COMPILED, format!("ROCm {rocm} cannot compile for {target}"))
                .with_evidence(reason)
                .with_fix(format!("drop it, or build with another release: `rocmkit matrix --gpu {processor}` lists them"));
            findings.push((target, finding));
            continue;
        }
        let rocblas = Component::Rocblas.covers_device(target, rocm, os(list));
        if rocblas.is_no() && !processor.is_generic() && !processor.is_spirv() {
            without_rocblas.push(target);
            first_gap = first_gap.or(Some((target, rocblas)));
        }
        let mut situation = Situation::new(processor, rocm, os(list));
        situation.uses = Some(&uses);
        for issue in KnownIssue::all().iter().filter(|it| is_specific(it)) {
            let applies = issue.applies(&situation);
            if applies != Answer::No {
                let entry = issues.entry(issue.id());
                entry.or_insert((issue, applies, Vec::new())).2.push(target);
            }
        }
    }
    if let Some((first, fact)) = first_gap {
        let message = format!(
            "ROCm {rocm} ships no rocBLAS kernels for {}",
            spaced(&without_rocblas)
        );
        let finding = Finding::warning(codes::TARGET_NO_ROCBLAS, message)
            .with_citation(fact.basis().weakness(), fact.source())
            .with_evidence("the build succeeds, and a program that calls rocBLAS or hipBLAS then fails on such a GPU")
            .with_fix(format!("filter the list with `rocmkit targets LIST --rocm {rocm} --needs rocblas`, or ship a rocBLAS of your own"));
        findings.push((first, finding));
    }
    findings.extend(issues.into_values().map(|(issue, applies, targets)| {
        (targets[0], known_issue(issue, applies, &targets, rocm))
    }));
    findings
}

/// The GPUs that AMD supports in a release.
pub(super) fn supported(rocm: RocmVersion, os: Os) -> Vec<Processor> {
    let is_supported =
        |it: &Processor| Support::of(it.as_str(), rocm, os).tier() == Tier::Supported;
    Processor::known().filter(is_supported).collect()
}

/// A list that has most of the supported GPUs, and others besides, is meant to have them all.
fn gap(list: &List, rocm: RocmVersion) -> Option<(TargetId, Finding)> {
    let own = list.processors();
    if own.len() < 6 || !list.complete || list.is_narrower() || !list.component.is_empty() {
        return None;
    }
    let supported = supported(rocm, os(list));
    let targets = list.targets();
    let (held, lacking): (Vec<Processor>, Vec<_>) =
        (supported.iter()).partition(|it| own.contains(it) || targets.covers((**it).into()));
    if lacking.is_empty() || held.len() < 2 * lacking.len() || own.len() < held.len() + 2 {
        return None;
    }
    let message = format!(
        "`{}` lacks {}, which ROCm {rocm} supports",
        list.name,
        spaced(lacking)
    );
    let finding =
        Finding::note(codes::TARGET_MISSING, message).with_fix(format!("add them; {MARK}"));
    Some((targets.iter().next()?, finding))
}

/// Whether an issue is about particular targets and releases.
fn is_specific(issue: &KnownIssue) -> bool {
    issue.processors().is_some()
        && issue.phase() != Phase::Tooling
        && !issue.restates_table()
        && ReleaseLine::all().any(|line| !issue.affects_release(line.version()))
}

/// Whether the list's build mentions an issue's subject.
fn uses(list: &List, subject: Subject) -> bool {
    let mentions = |name: &str| list.context.mentions(name);
    match subject {
        Subject::Library(name) => mentions(name),
        Subject::Packages(packages) => packages.iter().any(|name| mentions(name)),
        Subject::Component(component) => mentions(component.name()),
        _ => false,
    }
}

fn known_issue(
    issue: &KnownIssue,
    applies: Answer,
    targets: &[TargetId],
    rocm: RocmVersion,
) -> Finding {
    // The source may work around what a library does not compile.
    let in_library = matches!(issue.subject(), Subject::Component(_) | Subject::Library(_));
    let severity = match applies {
        Answer::Yes if !(in_library && issue.phase() == Phase::Build) => Severity::Warning,
        _ => Severity::Note,
    };
    let message = format!(
        "ROCm {rocm} has a known issue on {}: {}",
        spaced(targets),
        issue.summary()
    );
    Finding::new(codes::TARGET_KNOWN_ISSUE, severity, message)
        .with_citation(issue.basis().weakness(), issue.source())
        .with_fix(issue.fix().unwrap_or("none is known; try another release"))
}
