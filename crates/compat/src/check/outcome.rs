//! What the rules give back.

use std::collections::BTreeSet;

use super::graph::{Node, PackageId};
use crate::knowledge::Fact;
use crate::{Finding, Severity, Unreadable, Verdict, words};

#[derive(Default)]
pub(super) struct Outcome {
    pub(super) entries: Vec<Entry>,
    /// The packages that were judged, each with the number of a process that it runs in.
    pub(super) packages: Vec<(PackageId, usize)>,
    /// Whether any process would run on the machine's HIP.
    pub(super) uses_machines_hip: bool,
    /// The files that would be loaded and cannot be read.
    pub(super) unreadable: BTreeSet<Unreadable>,
}

impl Outcome {
    pub(super) fn verdict(&self) -> Verdict {
        worst(&self.entries)
    }

    /// The verdict on one of its packages.
    pub(super) fn verdict_of(&self, id: PackageId) -> Verdict {
        worst(
            self.entries
                .iter()
                .filter(|entry| match (entry.package, entry.process) {
                    (Some(package), _) => package == id,
                    (None, process) => process.is_none_or(|it| self.packages.contains(&(id, it))),
                }),
        )
    }
}

fn worst<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Verdict {
    entries
        .into_iter()
        .fold(Verdict::Yes, |worst, entry| worst.worst(entry.effect))
}

pub(super) struct Entry {
    pub(super) finding: Finding,
    /// The best that the verdict can still be.
    pub(super) effect: Verdict,
    /// With no package it concerns a whole process, and with no process either, the whole artifact.
    pub(super) package: Option<PackageId>,
    pub(super) process: Option<usize>,
}

impl Entry {
    pub(super) fn new(
        effect: Verdict,
        package: impl Into<Option<PackageId>>,
        finding: Finding,
    ) -> Self {
        let finding = match effect {
            Verdict::No => finding.with_severity(Severity::Error),
            Verdict::Unknown => finding.with_severity(Severity::Warning),
            Verdict::Yes => finding,
        };
        Self {
            finding,
            effect,
            package: package.into(),
            process: None,
        }
    }

    pub(super) fn no(package: impl Into<Option<PackageId>>, finding: Finding) -> Self {
        Self::new(Verdict::No, package, finding)
    }

    pub(super) fn unknown(package: impl Into<Option<PackageId>>, finding: Finding) -> Self {
        Self::new(Verdict::Unknown, package, finding)
    }

    /// A warning or note that leaves the verdict as it is.
    pub(super) fn remark(package: impl Into<Option<PackageId>>, finding: Finding) -> Self {
        Self::new(Verdict::Yes, package, finding)
    }
}

pub(super) trait Evidence {
    /// Names the files concerned, of which there is at least one.
    fn with_files(self, nodes: &[&Node]) -> Self;
    /// Adds why a table cannot tell, and whether its row is a weak one.
    fn with_fact(self, fact: Option<&Fact>) -> Self;
    fn with_lines(self, lines: impl IntoIterator<Item = String>) -> Self;
}

impl Evidence for Finding {
    fn with_files(self, nodes: &[&Node]) -> Self {
        let (path, count) = (&nodes[0].member.path, nodes.iter().map(|it| it.files).sum());
        self.with_path(path)
            .with_evidence(words::first_of(path, count))
    }

    fn with_fact(self, fact: Option<&Fact>) -> Self {
        let Some(fact) = fact else {
            return self;
        };
        let note = fact.note().filter(|_| !fact.is_yes()).map(str::to_owned);
        self.with_lines(note)
            .with_citation(fact.basis().weakness(), fact.source())
    }

    fn with_lines(self, lines: impl IntoIterator<Item = String>) -> Self {
        lines.into_iter().fold(self, Self::with_evidence)
    }
}
