//! Known faults of particular releases on particular GPUs.

use gfx_arch::Processor;
use rocm_version::RocmVersion;

use crate::fact::{Answer, Basis, non_empty, tabled};
use crate::names::{holds, lists};
use crate::platform::Os;
use crate::rows::{Condition, KnownIssue, Phase, Subject};
use crate::span::Span;
use crate::tables::issues::ISSUES;

/// What is known of the machine and software that an issue may apply to. `None` is not known.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    processor: Processor,
    rocm: RocmVersion,
    os: Os,
    pub wsl: Option<bool>,
    /// The GPU's product name.
    pub product: Option<&'a str>,
    /// Whether the software uses something.
    pub uses: Option<&'a dyn Fn(Subject) -> bool>,
    /// The version of its torch.
    pub torch: Option<&'a str>,
}

impl Situation<'_> {
    /// A GPU, a release and a system, with nothing else known.
    pub fn new(processor: Processor, rocm: RocmVersion, os: Os) -> Self {
        let wsl = (os != Os::Linux).then_some(false);
        Self {
            processor,
            rocm,
            os,
            wsl,
            product: None,
            uses: None,
            torch: None,
        }
    }

    fn uses(&self, subject: Subject) -> Option<bool> {
        match subject {
            Subject::Anything => Some(true),
            _ => self.uses.map(|uses| uses(subject)),
        }
    }

    fn meets(&self, condition: Condition) -> Option<bool> {
        match condition {
            Condition::Always => Some(true),
            Condition::Unseen => None,
            Condition::Wsl => self.wsl,
            Condition::Product(model) => self.product.map(|name| name.contains(model)),
            Condition::Torch(start) => self.torch.map(|version| version.starts_with(start)),
            Condition::With(subject) => self.uses(subject),
        }
    }
}

impl KnownIssue {
    /// Every known issue.
    pub const fn all() -> &'static [Self] {
        ISSUES
    }

    /// The issue with this [`id`](Self::id).
    pub fn by_id(id: &str) -> Option<&'static Self> {
        ISSUES.iter().find(|issue| issue.id == id)
    }

    /// The issues of `rocm` on `processor`, of any phase and subject.
    pub fn of(processor: &str, rocm: RocmVersion, os: Os) -> impl Iterator<Item = &'static Self> {
        ISSUES
            .iter()
            .filter(move |issue| issue.affects_processor(processor) && issue.is_in(rocm, os))
    }

    fn is_in(&self, rocm: RocmVersion, os: Os) -> bool {
        self.affects_release(rocm) && self.os.is_none_or(|own| own == os)
    }

    /// Whether it applies. Yes is worth a warning. Unknown is worth a note: the issue is one of this
    /// release and GPU, but what else it depends on cannot be seen.
    #[doc(hidden)]
    pub fn applies(&self, situation: &Situation) -> Answer {
        if !self.affects(situation.processor)
            || !self.is_in(situation.rocm, situation.os)
            || (self.needs_amdgpu && situation.wsl == Some(true))
        {
            return Answer::No;
        }
        match (situation.uses(self.subject), situation.meets(self.requires)) {
            (Some(false), _) | (_, Some(false)) => Answer::No,
            (Some(true), Some(true)) => Answer::Yes,
            _ => Answer::Unknown,
        }
    }

    /// The issues worth a warning before running software whose parts `uses` tells.
    ///
    /// They show at run time and are not already a "no" of another table. Those with a
    /// [`condition`](Self::condition) are among them: say the condition, or leave them out.
    pub fn at_run_time(
        processor: &str,
        rocm: RocmVersion,
        os: Os,
        uses: impl Fn(Subject) -> bool,
    ) -> impl Iterator<Item = &'static Self> {
        Self::of(processor, rocm, os).filter(move |issue| {
            issue.phase == Phase::Run
                && !issue.restates_table
                && (issue.subject == Subject::Anything || uses(issue.subject))
        })
    }

    /// Whether it affects `rocm`, or any release of the line that `rocm` names.
    pub fn affects_release(&self, rocm: RocmVersion) -> bool {
        let rocm = tabled(rocm).unwrap_or(rocm);
        self.spans.iter().any(|span| span.touches(rocm))
    }

    /// Whether it affects `processor`.
    pub fn affects_processor(&self, processor: &str) -> bool {
        self.processors.is_empty() || lists(self.processors, processor)
    }

    /// The same for a parsed processor.
    #[doc(hidden)]
    pub fn affects(&self, processor: Processor) -> bool {
        self.processors.is_empty() || holds(self.processors, processor)
    }

    /// A stable kebab-case name.
    pub const fn id(&self) -> &'static str {
        self.id
    }

    /// The software at fault, with its version where that matters.
    pub const fn component(&self) -> &'static str {
        self.component
    }

    /// When it shows.
    pub const fn phase(&self) -> Phase {
        self.phase
    }

    /// What software must use for it to apply.
    pub const fn subject(&self) -> Subject {
        self.subject
    }

    /// The releases affected.
    pub const fn releases(&self) -> &'static [Span] {
        self.spans
    }

    /// The processors affected, separated by spaces; `None` for all.
    pub const fn processors(&self) -> Option<&'static str> {
        non_empty(self.processors)
    }

    /// What else must hold, which release and GPU do not tell: `under WSL2`, `with MES firmware 0x83`.
    pub const fn condition(&self) -> Option<&'static str> {
        self.condition
    }

    /// Whether the tables of coverage or of SONAMEs already give this as a "no".
    pub const fn restates_table(&self) -> bool {
        self.restates_table
    }

    /// What happens.
    pub const fn symptom(&self) -> &'static str {
        self.symptom
    }

    /// What helps, if anything is known to.
    pub const fn fix(&self) -> Option<&'static str> {
        self.fix
    }

    /// What it rests on.
    pub const fn basis(&self) -> Basis {
        self.basis
    }

    /// Its public source.
    pub const fn source(&self) -> &'static str {
        self.source
    }

    /// A line of evidence that names its source, and says so if that is a weak one.
    pub fn citation(&self) -> String {
        let caveat = self.basis.caveat(self.source);
        caveat.unwrap_or_else(|| format!("source: {}", self.source))
    }

    /// Component, symptom and condition in one line.
    pub fn summary(&self) -> String {
        match self.condition {
            Some(condition) => format!("{}: {} ({condition})", self.component, self.symptom),
            None => format!("{}: {}", self.component, self.symptom),
        }
    }
}
