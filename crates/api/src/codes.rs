//! The manual of finding codes: `rocmkit explain --code` and `--codes`.

use std::collections::BTreeMap;

use rocmkit_compat::Code;
use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::{Answer, Outcome};
use crate::error::{Error, Result};

/// Every list of codes, with the command that reports them.
const CODE_LISTS: &[(&str, &[Code])] = &[
    ("check", rocmkit_compat::check::CODES),
    ("check --expect", rocmkit_compat::targets::CODES),
    ("doctor", rocmkit_compat::doctor::CODES),
    ("explain", rocmkit_explain::CODES),
    ("find", crate::find::CODES),
    ("lint", rocmkit_lint::CODES),
    ("selftest", crate::selftest::CODES),
];

/// Every finding code, by name.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Codes {
    #[doc(hidden)]
    pub codes: Vec<CodeEntry>,
}

/// What a finding code means.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct CodeEntry {
    #[doc(hidden)]
    pub code: &'static str,
    /// What the first of the commands means by it.
    explanation: &'static str,
    #[doc(hidden)]
    pub commands: Vec<Meaning>,
}

/// What one command means by a code.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Meaning {
    pub command: &'static str,
    pub explanation: &'static str,
}

fn entries() -> BTreeMap<&'static str, CodeEntry> {
    let mut entries = BTreeMap::new();
    for &(command, codes) in CODE_LISTS {
        for code in codes {
            let (code, explanation) = (code.name(), code.explanation());
            let entry = entries.entry(code).or_insert(CodeEntry {
                code,
                explanation,
                commands: Vec::new(),
            });
            entry.commands.push(Meaning {
                command,
                explanation,
            });
        }
    }
    entries
}

/// Lists the finding codes of every command.
pub fn codes() -> Answer<Codes> {
    let codes = entries().into_values().collect();
    Answer::new(Outcome::Yes, Codes { codes })
}

/// Tells what a finding code means. It may be pasted as `error[no-code-for-target]`.
pub fn code(wanted: &str) -> Result<Answer<CodeEntry>> {
    const HINT: &str = "`rocmkit explain --codes` lists them";
    let name = wanted.rsplit('[').next().unwrap_or(wanted);
    let name = name.trim().trim_end_matches([':', ']']);
    let name = name.to_ascii_lowercase().replace('_', "-");
    if name.is_empty() {
        return Err(Error::Argument(format!("--code needs a code; {HINT}")));
    }
    let mut entries = entries();
    let entry = entries.remove(name.as_str()).ok_or_else(|| {
        let nearest = gfx_arch::closest(&name, entries.keys().copied());
        let hint = nearest.map_or(HINT.to_owned(), |it| format!("did you mean `{it}`?"));
        Error::Argument(format!("no finding has the code `{wanted}`; {hint}"))
    })?;
    Ok(Answer::new(Outcome::Yes, entry))
}
