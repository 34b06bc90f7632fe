//! `rocmkit explain`.

use std::io::Read;

use rocmkit_compat::Finding;
use rocmkit_explain::Log;
use rocmkit_scan::MachineSpec;
use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::{Answer, Outcome};
use crate::error::{Error, Result};

/// The causes of the errors in a log.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Explanation {
    /// The most important first.
    pub findings: Vec<Finding>,
}

/// Names the causes of the errors in `log`, which findings and errors call `name`.
///
/// A log may come from anywhere, so a machine counts only if one is given. The outcome is a yes if
/// a cause is named, and otherwise unknown.
pub fn explain(
    name: &str,
    log: impl Read,
    machine: Option<&MachineSpec>,
) -> Result<Answer<Explanation>> {
    let machine = machine.map(MachineSpec::read).transpose()?;
    let log = Log::read(log).map_err(Error::reading(name))?;
    let findings = log.explain(&machine.unwrap_or_default()).into_iter();
    let findings: Vec<_> = findings.map(|it| it.with_path(name)).collect();
    let outcome = Outcome::Unknown.when(findings.is_empty());
    Ok(Answer::new(outcome, Explanation { findings }))
}
