//! Allowlists that a program in Python or C++ consults at run time.

use super::binding::{self, Binding, Role};
use crate::build::{self, BuildFile, Syntax};
use crate::{names, text};

/// Words in the name of a variable, function or file that do not narrow what it is about.
#[rustfmt::skip]
const PLAIN: &[&str] = &[
    "assert", "backend", "capabilities", "capability", "check", "common", "compat", "compute", "config",
    "constants", "context", "current", "device", "devices", "ensure", "gcn", "get", "has", "info", "init",
    "is", "k", "main", "name", "names", "platform", "platforms", "require", "runtime", "support", "supports",
    "util", "utils", "validate", "verify", "version", "versions",
];

/// What suggests the component of a list whose own name has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Guess {
    /// The function or class that holds it: `ckSupported`.
    Definition,
    /// A file deep in the tree: `ops/attention/flash.py`.
    File,
}

pub(super) fn is_allowlist(file: &BuildFile, name: &str) -> bool {
    matches!(file.syntax, Syntax::Python | Syntax::C)
        && !build::is_build_script(&file.document.path, file.syntax)
        && binding::role(name) == Role::Allow
}

/// The part of the project that a list is for, or `""`. The package's own name is no part.
pub(super) fn component(file: &BuildFile, binding: &Binding) -> (String, Option<Guess>) {
    let path: Vec<&str> = file.document.path.split('/').collect();
    let package = path[..path.len() - 1]
        .iter()
        .find(|it| !matches!(**it, "src" | "python" | "include"));
    let package = names::words(package.unwrap_or(&""));
    let telling = |name: &str| {
        let all = binding::component(&name.replace("Supported", "_"));
        let words = all.split_whitespace();
        let words = words.filter(|it| !PLAIN.contains(it) && package.iter().all(|own| own != it));
        words.collect::<Vec<_>>().join(" ")
    };
    let stem = match path[..] {
        [_, _, .., folder, "__init__.py"] => folder,
        [_, _, _, .., name] => name.split('.').next().unwrap_or_default(),
        _ => "",
    };
    let candidates = [
        (telling(&binding.name), None),
        (
            telling(definition(file, binding.at)),
            Some(Guess::Definition),
        ),
        (telling(stem), Some(Guess::File)),
    ];
    let found = candidates.into_iter().find(|(words, _)| !words.is_empty());
    found.unwrap_or_default()
}

/// The name of the function or class around `at`.
fn definition(file: &BuildFile, at: usize) -> &str {
    let outline = file.outline();
    let parents = std::iter::successors(outline.parent(file.document.line_of(at)), |&it| {
        outline.parent(it)
    });
    let name = |line: usize| {
        let is_brace = file.code_line(line).trim() == "{";
        let code = text::head(file.code_line(line.saturating_sub(is_brace.into())), 256);
        let head = code.split('(').next().unwrap_or_default();
        let words = Vec::from_iter(
            head.split(|it| !text::is_word_letter(it))
                .filter(|it| !it.is_empty()),
        );
        match words[..] {
            ["def" | "class" | "struct", name, ..] => Some(name),
            _ if words
                .iter()
                .any(|it| matches!(*it, "if" | "for" | "while" | "switch")) =>
            {
                None
            }
            [.., name] if file.syntax == Syntax::C && head.len() < code.len() => Some(name),
            _ => None,
        }
    };
    parents.take(8).find_map(name).unwrap_or_default()
}

/// Whether the list closes at `end`, and nothing is added to it soon after.
pub(super) fn is_whole(file: &BuildFile, binding: &Binding, end: usize) -> bool {
    let after = text::head(&file.code[end..], 2048);
    let next = after.trim_start_matches(|it: char| " \t\r\"',".contains(it));
    let grows = [
        ".push_back",
        ".emplace",
        ".insert",
        ".append",
        ".extend",
        ".add",
        ".update",
        " +=",
        " |=",
    ]
    .iter()
    .any(|it| after.contains(&format!("{}{it}", binding.name)));
    let is_string = next.starts_with('\n') && !after[..after.len() - next.len()].contains(',');
    !grows && (is_string || next.is_empty() || next.trim_start().starts_with(['}', ']', ')', ';']))
}
