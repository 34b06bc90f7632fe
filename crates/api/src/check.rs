//! `rocmkit check`.

use std::path::PathBuf;

use gfx_arch::TargetList;
use rocmkit_compat::{Machine, Report};
use rocmkit_scan::{Checker, MachineSpec, Progress, Scanner};
use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::{Answer, Outcome};
use crate::error::Result;
use crate::list::ListSource;

/// What [`check()`] is asked.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckQuery {
    /// Wheels, libraries, archives, folders, environments or container images.
    pub paths: Vec<PathBuf>,
    /// A target list to hold the GPU code to.
    pub expect: Option<ListSource>,
    /// With `expect`, whether narrower bundles and extra targets fail too.
    pub strict: bool,
    /// With `expect`, whether the list is all that is checked. The machine then only says what
    /// `native` stands for.
    pub list_only: bool,
}

/// Whether software will run.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Check {
    /// The verdicts and their causes.
    #[serde(flatten)]
    pub report: Report,
    #[doc(hidden)]
    #[serde(skip)]
    pub against: Against,
}

/// What a verdict is about.
#[derive(Clone, Debug)]
pub enum Against {
    Machine(Box<Machine>),
    List(TargetList),
}

/// Tells whether software will run on a machine. The outcome is the verdict, or bad input if a file
/// cannot be read.
///
/// `&()` is a `progress` that does nothing. A [`Checker`] judges one reading on many machines.
pub fn check(
    query: &CheckQuery,
    machine: &MachineSpec,
    progress: &dyn Progress,
) -> Result<Answer<Check>> {
    let question = Question::new(query, machine)?;
    let scanner = Scanner::new().with_progress(progress);
    Ok(question.answer(&Checker::new().with_inventories(scanner.scan_all(&query.paths))))
}

/// A query with its machine and its list read, to be put to software that was read in any way.
#[derive(Clone, Debug)]
pub struct Question {
    list: Option<TargetList>,
    strict: bool,
    against: Against,
}

impl Question {
    pub fn new(query: &CheckQuery, machine: &MachineSpec) -> Result<Self> {
        let list = query.expect.as_ref().map(|it| it.resolve(machine));
        let list = list.transpose()?;
        let against = match &list {
            Some(list) if query.list_only => Against::List(list.clone()),
            _ => Against::Machine(machine.read()?.into()),
        };
        Ok(Self {
            list,
            strict: query.strict,
            against,
        })
    }

    /// The same question, of another machine.
    pub(crate) fn on(&self, machine: Machine) -> Self {
        Self {
            list: self.list.clone(),
            strict: self.strict,
            against: Against::Machine(machine.into()),
        }
    }

    /// The machine, unless the list is all that is checked.
    pub fn machine(&self) -> Option<&Machine> {
        match &self.against {
            Against::Machine(machine) => Some(machine),
            Against::List(_) => None,
        }
    }

    pub fn answer(self, checker: &Checker) -> Answer<Check> {
        let report = match (&self.against, &self.list) {
            (Against::List(list), _) => checker.expect(list, self.strict, None),
            (Against::Machine(it), Some(list)) => checker.expect(list, self.strict, Some(it)),
            (Against::Machine(it), None) => checker.judge(it),
        };
        let unreadable = Outcome::BadInput.when(!report.unreadable().is_empty());
        let outcome = Outcome::of_verdict(report.verdict()).max(unreadable);
        Answer::new(
            outcome,
            Check {
                report,
                against: self.against,
            },
        )
    }
}
