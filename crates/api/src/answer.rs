//! What every command returns.

use std::fmt::Display;
use std::ops::Deref;

use rocmkit_compat::{Finding, Severity, Verdict};
use schemars::JsonSchema;
use serde::Serialize;

/// The version of the JSON. Keys are only ever added within it.
const SCHEMA: u32 = 1;

/// How a command ended. Where several apply, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Outcome {
    /// It will run, nothing is wrong, or the question has its answer.
    Yes,
    /// It cannot be told.
    Unknown,
    /// It will not run, or an error was found.
    No,
    /// An input cannot be read. The answer covers the other inputs.
    BadInput,
}

impl Outcome {
    /// The command line's exit code: 0 for yes, 1 for no, 2 for bad input and 3 for unknown.
    pub const fn exit_code(self) -> u8 {
        match self {
            Self::Yes => 0,
            Self::No => 1,
            Self::BadInput => 2,
            Self::Unknown => 3,
        }
    }

    /// This outcome if `holds`, and otherwise a yes.
    pub(crate) fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::Yes }
    }

    /// A no if any finding is an error.
    pub(crate) fn of_findings(findings: &[Finding]) -> Self {
        Self::No.when(findings.iter().any(|it| it.severity() == Severity::Error))
    }

    #[doc(hidden)]
    pub fn of_verdict(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Yes => Self::Yes,
            Verdict::Unknown => Self::Unknown,
            Verdict::No => Self::No,
        }
    }
}

/// A command's answer. It serialises as the command's `--json` does, and dereferences to its body.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(description = "Keys are only ever added. A value that is not known is null.")]
pub struct Answer<T> {
    #[schemars(extend("const" = SCHEMA))]
    schema: u32,
    #[serde(flatten)]
    body: T,
    #[serde(skip)]
    outcome: Outcome,
    #[serde(skip)]
    remarks: Vec<(Severity, String)>,
}

impl<T> Answer<T> {
    #[doc(hidden)]
    pub fn new(outcome: Outcome, body: T) -> Self {
        Self {
            schema: SCHEMA,
            body,
            outcome,
            remarks: Vec::new(),
        }
    }

    #[doc(hidden)]
    pub fn with_remarks(
        mut self,
        severity: Severity,
        messages: impl IntoIterator<Item = impl Display>,
    ) -> Self {
        let remarks = messages.into_iter().map(|it| (severity, it.to_string()));
        self.remarks.extend(remarks);
        self
    }

    /// How the command ended.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// What the command line says beside the answer, on standard error. The texts quote names from
    /// the input: escape them before they reach a terminal.
    pub fn remarks(&self) -> impl Iterator<Item = (Severity, &str)> {
        (self.remarks.iter()).map(|(severity, text)| (*severity, text.as_str()))
    }
}

impl<T> Deref for Answer<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.body
    }
}

/// Each item as it prints.
pub(crate) fn texts(items: impl IntoIterator<Item = impl Display>) -> Vec<String> {
    items.into_iter().map(|it| it.to_string()).collect()
}
