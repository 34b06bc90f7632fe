//! `rocmkit lint`.

use std::path::Path;

use rocmkit_compat::Finding;
use rocmkit_lint::Linter;
use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::{Answer, Outcome};
use crate::error::Result;

/// What will break in a source tree.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Lint {
    /// How many source and build files were read.
    pub files: usize,
    /// How many target lists they hold.
    pub lists: usize,
    /// How many findings the baseline left out.
    pub silenced: usize,
    /// Errors first, then by file and line.
    pub findings: Vec<Finding>,
}

/// Checks a source tree, or one file of it. The outcome is a no if any finding is an error.
pub fn lint(path: &Path, linter: &Linter) -> Result<Answer<Lint>> {
    let report = linter.run(path)?;
    let body = Lint {
        files: report.files(),
        lists: report.lists(),
        silenced: report.silenced(),
        findings: report.findings().to_vec(),
    };
    Ok(Answer::new(Outcome::of_findings(&body.findings), body))
}
