//! Causes as rules over a log's facts.

use rocm_version::ReleaseLine;
use rocmkit_compat::{Code, Finding, Os, Severity};

use super::context::LogContext;
use super::matched::MatchedError;
use super::place::settings;
use crate::clues::Mark;

/// What a message starts with if the log leaves several causes open.
#[doc(hidden)]
pub const LIKELY: &str = "most likely, ";

/// How a rule marks what the program gets over. It is reported as a warning, and only if the log ends there.
pub(crate) const HARMLESS: Severity = Severity::Note;

/// Something that a log shows or does not.
#[derive(Clone, Copy)]
pub(crate) enum Fact {
    Has(Mark),
    /// One of these stands anywhere in the log.
    Says(&'static [&'static str]),
    /// One of these stands near the symptom.
    Near(&'static [&'static str]),
    /// One of these stands in the symptom's own line, in any letter case and without quotes.
    InLine(&'static [&'static str]),
    /// The path of the last Python frame before the symptom holds one of these.
    RaisedIn(&'static [&'static str]),
    /// The name of that frame's file holds one of these.
    RaisedInFile(&'static [&'static str]),
    /// The GPU's target starts with one of these.
    Gpu(&'static [&'static str]),
    /// The GPU is integrated.
    Integrated,
    /// The log shows one card or none, and no variable that would hide a GPU inside the CPU.
    MayHaveIntegrated,
    /// The log names a CPU with graphics, which may be switched off.
    CpuGraphics,
    /// The software is known to be built for ROCm.
    RocmBuild,
    /// The release is known, and is older than this.
    Before(u16, u16),
    /// The release is known, and is this or a later one.
    Since(u16, u16),
    /// The kernel's release starts with this.
    Kernel(&'static str),
    Not(&'static Fact),
    Either(&'static [Fact]),
}

/// The systems on which a cause can hold.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum On {
    Any,
    /// Linux, with or without WSL.
    Linux,
    /// Linux with the amdgpu driver.
    Native,
    Wsl,
    Windows,
}

/// One reason for a symptom. Its message and fix are templates of [`place`](super::place).
#[derive(Clone, Copy)]
pub(crate) struct Cause {
    pub(crate) code: Code,
    on: On,
    message: &'static str,
    fix: &'static str,
    facts: &'static [Fact],
    /// Whether its facts settle that it is the cause, and do not just allow it.
    settles: bool,
    severity: Severity,
}

pub(crate) const fn cause(code: Code, on: On, message: &'static str, fix: &'static str) -> Cause {
    Cause {
        code,
        on,
        message,
        fix,
        facts: &[],
        settles: false,
        severity: Severity::Error,
    }
}

impl Cause {
    /// It is the cause if all these hold, and otherwise is not.
    pub(crate) const fn when(self, facts: &'static [Fact]) -> Self {
        Self {
            settles: true,
            ..self.only(facts)
        }
    }

    /// It can be the cause only if all these hold.
    pub(crate) const fn only(self, facts: &'static [Fact]) -> Self {
        Self {
            facts,
            settles: false,
            ..self
        }
    }

    /// The program goes on, or a bug of its own would look the same.
    pub(crate) const fn warns(self) -> Self {
        Self {
            severity: Severity::Warning,
            ..self
        }
    }

    /// The program goes on, at worst more slowly. So it is not why a program failed.
    pub(crate) const fn harmless(self) -> Self {
        Self {
            severity: HARMLESS,
            ..self
        }
    }

    /// What a log has to be searched for, for its facts.
    pub(crate) fn phrases(&self) -> impl Iterator<Item = &'static str> {
        self.facts.iter().flat_map(Fact::phrases)
    }

    /// The variables that its fix sets.
    pub(crate) fn settings(&self) -> impl Iterator<Item = &'static str> {
        settings(self.fix)
    }

    #[cfg(test)]
    pub(crate) fn templates(&self) -> (On, &'static str, &'static str) {
        (self.on, self.message, self.fix)
    }
}

impl LogContext<'_> {
    pub(crate) fn is_on(&self, on: On) -> bool {
        let (os, is_wsl) = (self.os, self.is_wsl);
        match on {
            On::Any => true,
            On::Linux => os != Os::Windows,
            On::Native => os != Os::Windows && !is_wsl,
            On::Wsl => is_wsl,
            On::Windows => os == Os::Windows,
        }
    }
}

impl Fact {
    fn phrases(&self) -> Vec<&'static str> {
        match self {
            Self::Says(phrases) => phrases.to_vec(),
            Self::Not(fact) => fact.phrases(),
            Self::Either(facts) => facts.iter().flat_map(Self::phrases).collect(),
            _ => Vec::new(),
        }
    }

    fn holds(&self, error: &MatchedError<'_>) -> bool {
        let context = error.context;
        match *self {
            Self::Has(mark) => context.has(mark),
            Self::Says(phrases) => phrases.iter().any(|it| context.clues.phrases.contains(it)),
            Self::Near(phrases) => error.window.has_near(phrases),
            Self::InLine(phrases) => {
                let line = format!(" {} ", error.window.line()).to_lowercase();
                let line = line.replace(['\'', '"', '`'], "");
                phrases.iter().any(|it| line.contains(&it.to_lowercase()))
            }
            Self::RaisedIn(parts) => parts.iter().any(|it| error.last_frame().contains(it)),
            Self::RaisedInFile(parts) => (error.last_frame().rsplit('/').next())
                .is_some_and(|name| parts.iter().any(|it| name.contains(it))),
            Self::Gpu(starts) => (context.gpu().and_then(|it| it.real))
                .is_some_and(|it| starts.iter().any(|start| it.to_string().starts_with(start))),
            Self::Integrated => context.gpu().is_some_and(|it| it.integrated),
            Self::MayHaveIntegrated => {
                context.clues.masks.is_empty()
                    && context.gpus.len() < 2
                    && !Self::Integrated.holds(error)
            }
            Self::CpuGraphics => !context.clues.in_cpus.is_empty(),
            Self::RocmBuild => context.has(Mark::HipRuntime) || context.clues.packaged.is_some(),
            Self::Before(major, minor) => {
                (context.release()).is_some_and(|it| it.line() < ReleaseLine::new(major, minor))
            }
            Self::Since(major, minor) => {
                (context.release()).is_some_and(|it| it.line() >= ReleaseLine::new(major, minor))
            }
            Self::Kernel(start) => context.kernel().is_some_and(|it| it.starts_with(start)),
            Self::Not(fact) => !fact.holds(error),
            Self::Either(facts) => facts.iter().any(|it| it.holds(error)),
        }
    }
}

/// The first cause that the facts settle. Failing that, all that they allow, with the `test` that tells them apart.
pub(crate) fn decide(causes: &[Cause], test: &str, error: &MatchedError<'_>) -> Option<Finding> {
    let context = error.context;
    let fits = |it: &&Cause| context.is_on(it.on) && it.facts.iter().all(|it| it.holds(error));
    let mut left = Vec::from_iter(causes.iter().filter(fits));
    if let Some(&settled) = left.iter().find(|it| it.settles) {
        left = vec![settled];
    }
    let (first, others) = left.split_first()?;
    let doubt = if others.is_empty() { "" } else { LIKELY };
    let message = format!("{doubt}{}", context.words(first.message));
    let mut finding = Finding::new(first.code, first.severity, message);
    for other in others {
        let (message, fix) = (context.words(other.message), context.fix(other.fix));
        finding = finding.with_evidence(alternative(&message, &fix));
    }
    if !others.is_empty() {
        let test = match context.os {
            Os::Windows => "rocmkit doctor",
            _ => test,
        };
        finding = finding.with_evidence(format!("to tell them apart: {}", context.words(test)));
    }
    Some(finding.with_fix(context.fix(first.fix)))
}

/// The line of evidence that names another cause.
pub(super) fn alternative(message: &str, fix: &str) -> String {
    format!("or {message}. Then: {fix}")
}

/// `finding`, with the causes that `other` names as its alternatives.
pub(crate) fn or_else(finding: Finding, other: &Finding) -> Finding {
    let message = other.message().trim_start_matches(LIKELY);
    let first = other.fix().filter(|_| other.code() != finding.code());
    let first = first.map(|fix| alternative(message, fix));
    let rest = other.evidence().iter().filter(|it| it.starts_with("or "));
    let lines = first.into_iter().chain(rest.cloned());
    lines.fold(finding, |finding, line| {
        match finding.evidence().contains(&line) {
            true => finding,
            false => finding.with_evidence(line),
        }
    })
}
