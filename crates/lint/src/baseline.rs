//! The findings that a project has accepted for now.
//!
//! An entry names a finding by its source line and not by that line's number, so edits elsewhere in
//! the file leave it silenced.

use std::collections::HashMap;
use std::path::Path;

use rocmkit_finding::Finding;
use serde::{Deserialize, Serialize};

use crate::{Error, text};

const VERSION: u32 = 1;

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
struct Entry {
    path: String,
    code: String,
    /// A note that has become an error is news.
    severity: String,
    /// With single spaces between its words.
    source: String,
}

#[derive(Deserialize)]
pub(crate) struct Baseline {
    baseline: u32,
    findings: Vec<Entry>,
}

impl Entry {
    fn of(finding: &Finding) -> Self {
        let source = finding.excerpt().map_or("", |excerpt| excerpt.text());
        Self {
            path: finding.path().unwrap_or_default().to_owned(),
            code: finding.code().name().to_owned(),
            severity: finding.severity().to_string(),
            source: source.split_whitespace().collect::<Vec<_>>().join(" "),
        }
    }
}

pub(crate) fn read(path: &Path) -> Result<Baseline, Error> {
    let invalid = |line: usize, message| Error::Config {
        path: path.to_owned(),
        line: line.max(1) as u64,
        message,
    };
    let baseline: Baseline = serde_json::from_str(&text::read_required(path)?)
        .map_err(|error| invalid(error.line(), format!("it is no baseline: {error}")))?;
    match baseline.baseline {
        VERSION => Ok(baseline),
        other => Err(invalid(
            1,
            format!("it is of version {other}, and this rocmkit reads version {VERSION}"),
        )),
    }
}

/// JSON with one sorted entry a line, so that it merges well.
pub(crate) fn write(findings: &[Finding]) -> String {
    let mut entries: Vec<Entry> = findings.iter().map(Entry::of).collect();
    entries.sort();
    let line = |entry| {
        format!(
            "\n  {}",
            serde_json::to_string(entry).expect("only strings")
        )
    };
    let lines: Vec<String> = entries.iter().map(line).collect();
    format!(
        "{{\"baseline\": {VERSION}, \"findings\": [{}\n]}}\n",
        lines.join(",")
    )
}

impl Baseline {
    /// Each entry silences one finding, so a copy of an old fault is reported.
    pub(crate) fn silence(self, findings: &mut Vec<Finding>) {
        let mut left = HashMap::<Entry, usize>::new();
        for entry in self.findings {
            *left.entry(entry).or_default() += 1;
        }
        findings.retain(|finding| {
            let count = left
                .get_mut(&Entry::of(finding))
                .filter(|count| **count > 0);
            count.map(|count| *count -= 1).is_none()
        });
    }
}
