//! Reads CMake's commands, and the `if`s around each.

use std::collections::HashMap;
use std::ops::Range;

use super::{BuildFile, Syntax};
use crate::names::{self, Vendor};

pub(crate) struct Command<'a> {
    /// In lower case.
    pub name: String,
    pub arguments: Vec<&'a str>,
    pub span: Range<usize>,
    /// Whether a build for HIP never runs it.
    pub cuda_only: bool,
    /// The arguments of the innermost `if` around it, as written.
    pub condition: &'a str,
}

/// An open `if`.
struct Branch<'a> {
    condition: &'a str,
    dead: bool,
    /// Whether no later branch runs in a build for HIP.
    settled: bool,
}

pub(crate) fn commands(code: &str) -> Vec<Command<'_>> {
    let mut commands = Vec::new();
    let mut branches: Vec<Branch> = Vec::new();
    let mut at = 0;
    while let Some(open) = code[at..].find('(').map(|open| at + open) {
        let name = code[at..open]
            .split_whitespace()
            .next_back()
            .unwrap_or_default();
        let start = at + code[at..open].rfind(name).unwrap_or(0);
        let (arguments, end) = arguments(code, open + 1);
        let name = name.to_ascii_lowercase();
        let condition = &code[open..end];
        let outer_dead = |branches: &[Branch]| branches.last().is_some_and(|branch| branch.dead);
        let settled = match name.as_str() {
            "if" => Some(outer_dead(&branches)),
            "elseif" | "else" => branches.pop().map(|branch| branch.settled),
            "endif" => branches.pop().and(None),
            _ => None,
        };
        if let Some(settled) = settled {
            let holds = if name == "else" {
                Some(true)
            } else {
                holds_for_hip(&arguments)
            };
            let (dead, settled) = (
                settled || holds == Some(false),
                settled || holds == Some(true),
            );
            branches.push(Branch {
                condition,
                dead,
                settled,
            });
        }
        let condition = branches.last().map_or("", |branch| branch.condition);
        commands.push(Command {
            name,
            arguments,
            span: start..end,
            cuda_only: outer_dead(&branches),
            condition,
        });
        at = end;
    }
    commands
}

/// The arguments from `start`, unquoted, and the offset after the closing parenthesis.
fn arguments(code: &str, start: usize) -> (Vec<&str>, usize) {
    let bytes = code.as_bytes();
    let (mut arguments, mut at, mut depth) = (Vec::new(), start, 1);
    while depth > 0 && at < bytes.len() {
        let from = at;
        at += 1;
        match bytes[from] {
            b'(' => depth += 1,
            b')' => depth -= 1,
            b'"' => {
                while at < bytes.len() && bytes[at] != b'"' {
                    at = (at + 1 + usize::from(bytes[at] == b'\\')).min(bytes.len());
                }
                arguments.push(&code[from + 1..at]);
                at = (at + 1).min(bytes.len());
            }
            byte if byte.is_ascii_whitespace() => {}
            _ => {
                let ends = |byte: &u8| byte.is_ascii_whitespace() || b"()\"".contains(byte);
                at += bytes[at..]
                    .iter()
                    .position(ends)
                    .unwrap_or(bytes.len() - at);
                arguments.push(&code[from..at]);
            }
        }
    }
    (arguments, at)
}

/// Whether a condition holds in a build for HIP, if that can be told.
fn holds_for_hip(condition: &[&str]) -> Option<bool> {
    let terms = |operator| {
        condition
            .split(move |word| *word == operator)
            .map(holds_for_hip)
    };
    match (
        condition.contains(&"OR"),
        condition.contains(&"AND"),
        condition,
    ) {
        // Parentheses are not kept, so a mixture cannot be read.
        (true, true, _) => None,
        (true, _, _) if terms("OR").any(|term| term == Some(true)) => Some(true),
        (true, _, _) => terms("OR").all(|term| term == Some(false)).then_some(false),
        (_, true, _) if terms("AND").any(|term| term == Some(false)) => Some(false),
        (_, true, _) => terms("AND").all(|term| term == Some(true)).then_some(true),
        (_, _, ["NOT", rest @ ..]) if rest.len() <= 3 => holds_for_hip(rest).map(|holds| !holds),
        (_, _, [name] | [_, "STREQUAL", name]) => {
            names::vendor(&name.to_ascii_uppercase()).map(|vendor| vendor == Vendor::Amd)
        }
        _ => None,
    }
}

/// For each source file that CMake files name, whether they name it only for CUDA builds.
/// A key is a path from the root, and may hold the `*` of a `file(GLOB)`.
pub(crate) fn cuda_only_sources(files: &[BuildFile]) -> HashMap<String, bool> {
    let mut named = HashMap::new();
    for file in files.iter().filter(|file| file.syntax == Syntax::CMake) {
        let folder = &file.document.path[..file.document.path.len() - file.name().len()];
        for command in commands(&file.code) {
            for argument in command
                .arguments
                .iter()
                .filter(|argument| argument.ends_with(".cu"))
            {
                let path = argument
                    .rsplit_once("_DIR}/")
                    .map_or(*argument, |(_, rest)| rest);
                // An included `.cmake` file names sources from its includer's folder.
                let bases = if file.name() == "CMakeLists.txt" {
                    [folder; 2]
                } else {
                    [folder, ""]
                };
                for base in bases {
                    *named.entry(format!("{base}{path}")).or_insert(true) &= command.cuda_only;
                }
            }
        }
    }
    named
}
