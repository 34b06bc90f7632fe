//! The blocks around a line: a job, a matrix entry, a preset or a build stage.

use std::ops::Range;

use crate::build::{BuildFile, Syntax};
use crate::names;

/// No block is looked for further away, which keeps generated files linear.
const MAX_LINES: usize = 2000;

/// The indentation of a line that holds anything. A YAML item's dash counts as one step in.
fn indent(file: &BuildFile, line: usize) -> Option<usize> {
    let code = crate::text::head(file.code_line(line), 256);
    let content = code.trim_start();
    (!content.is_empty())
        .then(|| 2 * (code.len() - content.len()) + usize::from(content.starts_with("- ")))
}

/// The nearest line above that is indented less.
pub(super) fn parent(file: &BuildFile, line: usize) -> Option<usize> {
    let own = indent(file, line)?;
    (0..line)
        .rev()
        .take(MAX_LINES)
        .find(|&above| indent(file, above).is_some_and(|other| other < own))
}

/// A line, and those below it that are indented more.
pub(super) fn block(file: &BuildFile, line: usize) -> Range<usize> {
    let own = indent(file, line).unwrap_or(0);
    let limit = file.document.line_count().min(line + MAX_LINES);
    line..(line + 1..limit)
        .find(|&below| indent(file, below).is_some_and(|other| other <= own))
        .unwrap_or(limit)
}

/// The blocks of a YAML or JSON file around `line`, from the line itself out to its job or preset.
pub(super) fn enclosing(file: &BuildFile, line: usize) -> Vec<Range<usize>> {
    let holds_many = |&line: &usize| {
        let key = file.code_line(line).trim_start().trim_start_matches('"');
        ["jobs:", "services:", "configurePresets", "include:"]
            .iter()
            .any(|many| key.starts_with(many))
    };
    let mut blocks = Vec::new();
    for line in std::iter::successors(Some(line), |&line| parent(file, line)).take(16) {
        if !holds_many(&line) {
            blocks.push(block(file, line));
        } else if !file.code_line(line).contains("include:") {
            break;
        }
    }
    blocks
}

pub(super) fn is_from(file: &BuildFile, line: usize) -> bool {
    file.code_line(line)
        .get(..5)
        .is_some_and(|word| word.eq_ignore_ascii_case("FROM "))
}

/// The lines of the Dockerfile stage that holds `line`.
pub(super) fn stage(file: &BuildFile, line: usize) -> Range<usize> {
    let is_from = |&line: &usize| is_from(file, line);
    let limit = file.document.line_count().min(line + MAX_LINES);
    let start = (0..=line).rev().take(MAX_LINES).find(is_from).unwrap_or(0);
    start..(line + 1..limit).find(is_from).unwrap_or(limit)
}

/// Whether the list on `line` is for Windows, whose ROCm has other targets.
pub(super) fn is_for_windows(file: &BuildFile, line: usize, name: &str) -> bool {
    let says = |text: &str| {
        names::contains_any(crate::text::head(text, 256), &["windows", "win32", "win64"])
    };
    let by_block = || {
        enclosing(file, line).into_iter().any(|block| {
            let names_it = |line: &str| {
                ["runs-on:", "os:", "- os:", "\"name\""]
                    .iter()
                    .any(|key| line.trim_start().starts_with(key))
            };
            says(file.code_line(block.start))
                || block
                    .map(|line| file.code_line(line))
                    .any(|line| names_it(line) && says(line))
        })
    };
    says(name)
        || says(file.name())
        || [".ps1", ".bat", ".cmd"]
            .iter()
            .any(|extension| file.name().ends_with(extension))
        || (matches!(file.syntax, Syntax::Yaml | Syntax::Presets) && by_block())
}

/// Whether `line` is under an `if` that tests a version, so that some releases never see it.
pub(super) fn is_under_version_test(file: &BuildFile, line: usize) -> bool {
    let above = std::iter::successors(parent(file, line), |&line| parent(file, line));
    above.take(8).any(|line| {
        let code = crate::text::head(file.code_line(line).trim_start(), 256);
        (code.starts_with("if") || code.starts_with("el"))
            && names::contains_any(code, &["version"])
    })
}
