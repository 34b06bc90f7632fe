#![doc = include_str!("../README.md")]

use std::fmt;

use serde::{Serialize, Serializer};

/// A kind of finding: a stable kebab-case name, and what it means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Code {
    name: &'static str,
    explanation: &'static str,
}

impl Code {
    /// A code with its entry in the manual. [`codes!`](crate::codes) declares a list of them.
    pub const fn new(name: &'static str, explanation: &'static str) -> Self {
        Self { name, explanation }
    }

    /// The stable name, such as `no-code-for-target`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// What such a finding means, and what helps.
    pub const fn explanation(&self) -> &'static str {
        self.explanation
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

/// Declares a [`Code`] constant for each row, and `CODES`, the list of them all.
///
/// ```
/// rocmkit_finding::codes! {
///     TOO_HOT = "too-hot": "The GPU is throttling. Check its fans.";
/// }
/// assert_eq!(CODES, [TOO_HOT]);
/// ```
#[macro_export]
macro_rules! codes {
    ($($constant:ident = $name:literal: $explanation:literal;)*) => {
        $(
            #[doc = $explanation]
            pub const $constant: $crate::Code = $crate::Code::new($name, $explanation);
        )*
        /// Every code that this module declares.
        pub const CODES: &[$crate::Code] = &[$($constant),*];
    };
}

/// How much a finding matters. The most important sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// It will not work.
    Error,
    /// It may not work, or cannot be established.
    Warning,
    /// Worth knowing.
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

/// The line of source or log that a finding points at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Excerpt {
    text: String,
    start: usize,
    end: usize,
}

impl Excerpt {
    /// A line, and the byte range of it to underline, which may be empty.
    pub fn new(text: impl Into<String>, span: std::ops::Range<usize>) -> Self {
        Self {
            text: text.into(),
            start: span.start,
            end: span.end,
        }
    }

    /// The line.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The byte range to underline.
    pub fn span(&self) -> std::ops::Range<usize> {
        self.start..self.end
    }
}

/// One cause or observation, with its evidence and what to do about it.
///
/// Its texts quote names from the files examined: escape them before they reach a terminal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Finding {
    #[cfg_attr(feature = "schemars", schemars(with = "String"))]
    code: Code,
    severity: Severity,
    message: String,
    evidence: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    citations: Vec<String>,
    fix: Option<String>,
    stopgap: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    excerpt: Option<Excerpt>,
}

impl Finding {
    /// A finding with a one-line message.
    pub fn new(code: Code, severity: Severity, message: impl Into<String>) -> Self {
        Self {
            code,
            severity,
            message: message.into(),
            evidence: Vec::new(),
            citations: Vec::new(),
            fix: None,
            stopgap: None,
            path: None,
            line: None,
            excerpt: None,
        }
    }

    /// A finding of [`Severity::Error`].
    pub fn error(code: Code, message: impl Into<String>) -> Self {
        Self::new(code, Severity::Error, message)
    }

    /// A finding of [`Severity::Warning`].
    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self::new(code, Severity::Warning, message)
    }

    /// A finding of [`Severity::Note`].
    pub fn note(code: Code, message: impl Into<String>) -> Self {
        Self::new(code, Severity::Note, message)
    }

    /// Changes how much it matters.
    #[must_use]
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.severity = severity;
        self
    }

    /// Puts before the message what it is about, where several things were examined.
    #[doc(hidden)]
    #[must_use]
    pub fn about(mut self, subject: Option<String>) -> Self {
        if let Some(subject) = subject {
            self.message = format!("{subject}: {}", self.message);
        }
        self
    }

    /// Adds a line of evidence.
    #[must_use]
    pub fn with_evidence(mut self, line: impl Into<String>) -> Self {
        self.evidence.push(line.into());
        self
    }

    /// Names the public source of the last line of evidence, or of the message if there is none yet.
    /// A `weakness`, such as `derived`, is added to that line in brackets.
    #[doc(hidden)]
    #[must_use]
    pub fn with_citation<'a>(
        mut self,
        weakness: Option<&str>,
        source: impl Into<Option<&'a str>>,
    ) -> Self {
        let Some(source) = source.into() else {
            return self;
        };
        if let Some(weakness) = weakness {
            *self.evidence.last_mut().unwrap_or(&mut self.message) += &format!(" ({weakness})");
        }
        if !self.citations.iter().any(|it| it == source) {
            self.citations.push(source.to_owned());
        }
        self
    }

    /// Sets the next step.
    #[must_use]
    pub fn with_fix(mut self, fix: impl Into<String>) -> Self {
        self.fix = Some(fix.into());
        self
    }

    /// Sets a workaround that is not a proper fix.
    #[must_use]
    pub fn with_stopgap(mut self, stopgap: impl Into<String>) -> Self {
        self.stopgap = Some(stopgap.into());
        self
    }

    /// Sets the file that it is about.
    #[must_use]
    pub fn with_path(mut self, path: impl Into<String>) -> Self {
        self.path = Some(path.into());
        self
    }

    /// Sets the line that it is about, counted from 1.
    #[must_use]
    pub fn with_line(mut self, line: u64) -> Self {
        self.line = Some(line);
        self
    }

    /// Quotes the line that it is about.
    #[must_use]
    pub fn with_excerpt(mut self, excerpt: Excerpt) -> Self {
        self.excerpt = Some(excerpt);
        self
    }

    /// Its kind.
    pub fn code(&self) -> Code {
        self.code
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What was found, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The facts that it rests on, a line each.
    pub fn evidence(&self) -> &[String] {
        &self.evidence
    }

    /// The public sources of those facts. The command line prints them under `--verbose`.
    pub fn citations(&self) -> &[String] {
        &self.citations
    }

    /// The next step.
    pub fn fix(&self) -> Option<&str> {
        self.fix.as_deref()
    }

    /// A workaround that is not a proper fix.
    pub fn stopgap(&self) -> Option<&str> {
        self.stopgap.as_deref()
    }

    /// The file that it is about.
    pub fn path(&self) -> Option<&str> {
        self.path.as_deref()
    }

    /// The line that it is about, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// The quoted line.
    pub fn excerpt(&self) -> Option<&Excerpt> {
        self.excerpt.as_ref()
    }
}
