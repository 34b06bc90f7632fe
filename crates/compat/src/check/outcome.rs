//! What the rules give back.

use std::collections::{BTreeSet, HashMap};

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
    /// The files that count, and are yet to be read.
    pub(super) awaited: Vec<String>,
}

impl Outcome {
    pub(super) fn verdict(&self) -> Verdict {
        let effects = self.entries.iter().map(|it| it.effect);
        effects.fold(Verdict::Yes, Verdict::worst)
    }

    /// The packages that were judged or are to blame, each with a verdict. The worst of a package's counts.
    pub(super) fn by_package(&self) -> impl Iterator<Item = (PackageId, Verdict)> {
        let mut worst = HashMap::new();
        for entry in &self.entries {
            let process = entry.process.filter(|_| entry.package.is_none());
            let verdict = worst
                .entry((entry.package, process))
                .or_insert(Verdict::Yes);
            *verdict = verdict.worst(entry.effect);
        }
        let causes = self.entries.iter().filter(|it| it.effect != Verdict::Yes);
        let blamed = causes.filter_map(|it| Some((it.package?, None)));
        let judged = self.packages.iter().map(|it| (it.0, Some(it.1)));
        judged.chain(blamed).map(move |(id, process)| {
            let scopes = [(Some(id), None), (None, process), (None, None)];
            let verdicts = scopes.iter().filter_map(|it| worst.get(it).copied());
            (id, verdicts.fold(Verdict::Yes, Verdict::worst))
        })
    }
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
