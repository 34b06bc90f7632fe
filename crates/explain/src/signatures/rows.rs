//! What a row of the tables holds.

use rocmkit_compat::{Code, Finding};

use crate::diagnose::{Cause, MatchedError, On};
use crate::read::{Hit, Window, line_of};

type Reason = fn(&MatchedError<'_>) -> Option<Finding>;

/// One wording. It matches whatever the case, blanks, line breaks and quotes.
pub(crate) struct Signature {
    pub(crate) wording: &'static str,
    /// If any are given, one of them must stand near the wording.
    near: &'static [&'static str],
    /// Its own line must hold one of each of these lists, in this very spelling.
    parts: &'static [&'static [&'static str]],
    /// None of these may stand near it.
    unless: &'static [&'static str],
    pub(crate) needs: Maker,
    /// What prints it, or a report that shows it.
    pub(crate) source: &'static str,
    /// A log, composed after the source, whose first finding has one of the group's codes.
    #[cfg_attr(not(test), expect(dead_code, reason = "only the tests read it"))]
    pub(super) example: &'static str,
}

/// What a log must show of the GPU's maker, for a wording to count.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Maker {
    Any,
    /// The wording names AMD's GPUs among others, so it does not count on NVIDIA's.
    NotNvidia,
    /// CUDA or other software prints it too, so the log must show an AMD GPU or ROCm.
    Amd,
}

/// How a group's sightings become findings.
pub(crate) enum Meaning {
    /// The known issue with this id.
    Issue(&'static str),
    /// The rest of the log decides, and may show another cause than the group's, or none.
    Reasoned(Reason),
    /// The causes that it can have, the likeliest first.
    Causes(&'static [Cause]),
}

/// How much a symptom says. An error of one rank explains those of the later ranks, which are left out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    /// It shows why a telling message came.
    Root,
    Telling,
    /// Many faults end in it.
    Vague,
    /// It says only that something failed.
    Bare,
}

/// A symptom: wordings that mean the same.
pub(crate) struct Group {
    pub(crate) code: Code,
    pub(crate) meaning: Meaning,
    /// A rule that is asked before the meaning.
    pub(crate) first: Option<Reason>,
    /// The command that tells its causes apart.
    pub(crate) test: &'static str,
    pub(crate) rank: Rank,
    pub(crate) on: On,
    pub(super) signatures: &'static [Signature],
}

pub(super) const fn group(code: Code, meaning: Meaning, signatures: &'static [Signature]) -> Group {
    Group {
        code,
        meaning,
        first: None,
        test: "rocmkit doctor",
        rank: Rank::Telling,
        on: On::Any,
        signatures,
    }
}

/// A group whose meaning is a list of causes. Its code is the last one's.
pub(super) const fn symptom(causes: &'static [Cause], signatures: &'static [Signature]) -> Group {
    group(
        causes[causes.len() - 1].code,
        Meaning::Causes(causes),
        signatures,
    )
}

impl Group {
    pub(super) const fn first(self, reason: Reason) -> Self {
        Self {
            first: Some(reason),
            ..self
        }
    }

    pub(super) const fn test(self, test: &'static str) -> Self {
        Self { test, ..self }
    }

    pub(super) const fn root(self) -> Self {
        Self {
            rank: Rank::Root,
            ..self
        }
    }

    pub(super) const fn vague(self) -> Self {
        Self {
            rank: Rank::Vague,
            ..self
        }
    }

    pub(super) const fn bare(self) -> Self {
        Self {
            rank: Rank::Bare,
            ..self
        }
    }

    pub(super) const fn on(self, on: On) -> Self {
        Self { on, ..self }
    }

    pub(crate) fn causes(&self) -> &'static [Cause] {
        match self.meaning {
            Meaning::Causes(causes) => causes,
            _ => &[],
        }
    }
}

pub(super) const fn row(
    wording: &'static str,
    source: &'static str,
    example: &'static str,
) -> Signature {
    Signature {
        wording,
        near: &[],
        parts: &[],
        unless: &[],
        needs: Maker::Any,
        source,
        example,
    }
}

/// A row from its example, in which the wording stands between « and ».
pub(super) const fn line(source: &'static str, example: &'static str) -> Signature {
    const fn find(text: &str, mark: &str) -> usize {
        let (text, mark, mut at) = (text.as_bytes(), mark.as_bytes(), 0);
        while text[at] != mark[0] || text[at + 1] != mark[1] {
            at += 1;
        }
        at
    }
    let rest = example.split_at(find(example, "«") + "«".len()).1;
    row(rest.split_at(find(rest, "»")).0, source, example)
}

impl Signature {
    pub(super) const fn near(self, near: &'static [&'static str]) -> Self {
        Self { near, ..self }
    }

    pub(super) const fn with(self, parts: &'static [&'static [&'static str]]) -> Self {
        Self { parts, ..self }
    }

    /// Whether the hit's line has its parts. This is cheap, and so comes before a window is made.
    pub(crate) fn has_parts(&self, text: &[u8], hit: Hit) -> bool {
        self.parts.is_empty() || {
            let line = line_of(text, hit);
            (self.parts.iter()).all(|any| any.iter().any(|it| line.contains(it)))
        }
    }

    pub(super) const fn unless(self, unless: &'static [&'static str]) -> Self {
        Self { unless, ..self }
    }

    pub(super) const fn if_amd(self) -> Self {
        Self {
            needs: Maker::Amd,
            ..self
        }
    }

    pub(super) const fn unless_nvidia(self) -> Self {
        Self {
            needs: Maker::NotNvidia,
            ..self
        }
    }

    pub(crate) fn accepts(&self, window: &Window) -> bool {
        (self.near.is_empty() || window.has_near(self.near))
            && (self.unless.is_empty() || !window.has_near(self.unless))
    }
}
