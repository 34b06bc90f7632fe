//! One cause is one finding, however many packages and devices share it.

use std::collections::{HashMap, HashSet};

use super::codes;
use super::outcome::Evidence;
use crate::{Code, Finding, Severity, words};

/// The causes that lie in the machine's ROCm, and so are one for all the packages that meet them.
const SHARED: [Code; 12] = [
    codes::IGPU_UNCOVERED,
    codes::OTHER_GPU_IN_THE_WAY,
    codes::NO_ROCM,
    codes::NO_CODE_IN_ROCM,
    codes::ROCBLAS_NO_KERNELS,
    codes::HIPBLASLT_NO_KERNELS,
    codes::MISSING_LIBRARY,
    codes::MISSING_PROFILER_LIBRARY,
    codes::MISSING_SYMBOL_VERSION,
    codes::UNSUPPORTED_FORMAT,
    codes::LIBRARY_NOT_FOUND,
    codes::DEPENDENCY_NOT_GIVEN,
];

/// What the findings of one cause have in common.
type Key = (Code, Severity, Vec<Option<String>>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Cause {
    finding: Finding,
    /// The packages or paths that it is about, and the evidence that later findings have added.
    subjects: Vec<String>,
    evidence: Vec<String>,
    seen_subjects: HashSet<String>,
    seen_evidence: HashSet<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Causes {
    all: Vec<Cause>,
    by_key: HashMap<Key, usize>,
}

fn key(finding: &Finding, subject: Option<&str>) -> Key {
    // Whichever libraries of another release are missing, that release is the cure.
    let is_release = finding.code() == codes::MISSING_LIBRARY
        && finding.fix().is_some_and(|it| it.starts_with("use ROCm"));
    let mut texts = vec![finding.fix(), (!is_release).then(|| finding.message())];
    if !SHARED.contains(&finding.code()) {
        texts.extend([subject, finding.path(), finding.stopgap()]);
        let lines = finding.evidence().iter().chain(finding.citations());
        texts.extend(lines.map(|it| Some(it.as_str())));
    }
    let texts = texts.into_iter().map(|it| it.map(str::to_owned));
    (finding.code(), finding.severity(), texts.collect())
}

impl Causes {
    pub(super) fn add(&mut self, new: Finding, subject: Option<String>) {
        let place = self.by_key.entry(key(&new, subject.as_deref()));
        let index = *place.or_insert_with(|| {
            self.all.push(Cause {
                finding: new.clone(),
                subjects: Vec::new(),
                evidence: Vec::new(),
                seen_subjects: HashSet::new(),
                seen_evidence: new.evidence().iter().cloned().collect(),
            });
            self.all.len() - 1
        });
        let cause = &mut self.all[index];
        let lines = new.evidence().iter().cloned();
        let lines = lines.filter(|it| cause.seen_evidence.insert(it.clone()));
        cause.evidence.extend(lines);
        let subject = subject.filter(|it| cause.seen_subjects.insert(it.clone()));
        cause.subjects.extend(subject);
    }

    pub(super) fn into_findings(self) -> impl Iterator<Item = Finding> {
        self.all.into_iter().map(|it| {
            let subjects = it.subjects.first().map(|_| words::some_of(&it.subjects));
            it.finding.with_lines(it.evidence).about(subjects)
        })
    }
}
