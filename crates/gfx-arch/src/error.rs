//! The error for text that names no target, GPU or capability.

use std::fmt;

/// What was wrong with the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParseErrorKind {
    /// It is not a target, or it is a mistyped one.
    Target,
    /// The processor is fine, but what follows the `:` is not.
    Feature,
    /// It is no known target, product or PCI id.
    Gpu,
    /// It could mean GPUs of different targets.
    Ambiguous,
    /// It is not a value of `HSA_OVERRIDE_GFX_VERSION`.
    Version,
    /// It is not a capability.
    Capability,
    /// A list says `native`, and no device was supplied.
    Native,
    /// It cannot start the names in a header.
    Prefix,
}

/// Text that could not be understood. It prints as one line, with the suggestion if there is one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ParseError(Box<Inner>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Inner {
    kind: ParseErrorKind,
    input: String,
    problem: String,
    suggestion: Option<String>,
}

impl ParseError {
    /// `problem` completes a sentence that starts with the quoted input.
    pub(crate) fn new(kind: ParseErrorKind, input: &str, problem: impl Into<String>) -> Self {
        Self(Box::new(Inner {
            kind,
            input: input.to_owned(),
            problem: problem.into(),
            suggestion: None,
        }))
    }

    pub(crate) fn suggest(mut self, suggestion: Option<impl ToString>) -> Self {
        self.0.suggestion = suggestion.map(|it| it.to_string());
        self
    }

    /// What was wrong.
    pub fn kind(&self) -> ParseErrorKind {
        self.0.kind
    }

    /// The word that was refused, as it was written.
    pub fn input(&self) -> &str {
        &self.0.input
    }

    /// What was probably meant.
    pub fn suggestion(&self) -> Option<&str> {
        self.0.suggestion.as_deref()
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 60;
        let mut chars = self.0.input.chars();
        f.write_str("`")?;
        for c in chars.by_ref().take(SHOWN) {
            write!(f, "{}", c.escape_debug())?;
        }
        let cut = if chars.next().is_some() { "..." } else { "" };
        write!(f, "{cut}` {}", self.0.problem)?;
        match &self.0.suggestion {
            Some(suggestion) => write!(f, "; did you mean `{suggestion}`?"),
            None => Ok(()),
        }
    }
}
