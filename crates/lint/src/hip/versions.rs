//! Tests of `HIP_VERSION` against a number of another scheme.
//!
//! `hip_version.h` defines it as major * 10000000 + minor * 100000 + patch. HIP 3 and the first
//! releases of HIP 4 had major * 100 + minor, so a test against a number below 500 may be right.

use std::collections::HashSet;

use rocmkit_finding::{Finding, Severity};

use super::comparisons::{NAME, Test};
use super::{CYTHON, SourceFile};
use crate::{codes, names};

/// PyTorch's is major * 100 + minor.
const TORCH: &str = "TORCH_HIP_VERSION";
const EIGHT_DIGITS: i64 = 10_000_000;

pub(super) fn check(files: &[SourceFile]) -> Vec<Finding> {
    // A project's own macro may count otherwise, so another test must show how.
    let all = files.iter().flat_map(|file| &file.version_tests);
    let long = all.filter(|test| test.number >= EIGHT_DIGITS);
    let long: HashSet<&str> = long.map(|test| &*test.name).collect();
    let mut findings = Vec::new();
    for file in files {
        let mut document = None;
        for Test { name, number, span } in &file.version_tests {
            // Cython sees no header, so the build passes HIP's version to it under some other name.
            let severity = match CYTHON.contains(&&*names::extension(&file.path)) {
                _ if !(500..EIGHT_DIGITS).contains(number) || name == TORCH => continue,
                _ if name == NAME || long.contains(&**name) => Severity::Warning,
                true if long.contains(NAME) => Severity::Warning,
                true => Severity::Note,
                false => continue,
            };
            // A test for HIP 5 still comes out right on any later release.
            let severity = match number.to_string().starts_with('5') {
                true => Severity::Note,
                false => severity,
            };
            let message = format!(
                "`{name}` has eight digits, so comparing it with {number} gives one answer for every release"
            );
            let finding = Finding::new(codes::VERSION_TEST, severity, message)
                .with_fix("write major * 10000000 + minor * 100000, such as 60200000 for HIP 6.2");
            let document = document.get_or_insert_with(|| file.document());
            if document.text.get(span.clone()).is_some() {
                findings.extend(document.place(finding, span.clone()));
            }
        }
    }
    findings
}
