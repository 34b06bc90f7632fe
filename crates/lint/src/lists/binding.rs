//! Finds the name that a run of targets is given, and what that name says about it.

use super::words::FLAGS;
use crate::build::{BuildFile, Syntax};
use crate::{names, text};

/// How far before a list its name may stand.
const REACH: usize = 400;

/// Words that any project may put in the name of its own list. Any other names a component.
const GENERIC: &[&str] = &[
    "all",
    "amd",
    "amdgpu",
    "amdgpus",
    "arch",
    "arches",
    "architecture",
    "architectures",
    "archs",
    "arg",
    "build",
    "cmake",
    "default",
    "docker",
    "env",
    "gfx",
    "ggml",
    "gpu",
    "gpus",
    "hcc",
    "hip",
    "list",
    "llama",
    "offload",
    "pytorch",
    "rocm",
    "target",
    "targets",
    "tf",
    "torch",
];
const ALLOWS: &[&str] = &[
    "supported",
    "allowed",
    "allow",
    "allowlist",
    "whitelist",
    "valid",
    "accepted",
];
const DENIES: &[&str] = &[
    "unsupported",
    "not",
    "no",
    "exclude",
    "excluded",
    "skip",
    "deny",
    "denylist",
    "blacklist",
    "blocked",
    "disabled",
    "deprecated",
    "broken",
    "known",
    "remove",
    "removed",
    "prefix",
    "prefixes",
    "regex",
    "pattern",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Targets to build.
    Request,
    /// The only targets that the build accepts.
    Allow,
    /// Targets to leave out, or to treat in some way of their own.
    Other,
}

pub(super) struct Binding {
    pub name: String,
    /// Where the name stands.
    pub at: usize,
    pub appends: bool,
}

pub(super) fn role(name: &str) -> Role {
    let words = names::words(name);
    let has = |set: &[&str]| words.iter().any(|word| set.contains(&word.as_str()));
    match () {
        () if has(DENIES) => Role::Other,
        () if has(ALLOWS) => Role::Allow,
        () => Role::Request,
    }
}

/// The part of the project that a list is for, such as `aiter` in `AITER_ROCM_ARCH`, or `""`.
pub(super) fn component(name: &str) -> String {
    let mut words = names::words(name);
    words.retain(|word| !GENERIC.contains(&word.as_str()) && !ALLOWS.contains(&word.as_str()));
    words.join(" ")
}

fn is_list_name(name: &str) -> bool {
    names::contains_any(name, &["arch", "target", "gpus", "allowlist"])
        || names::words(name).iter().any(|word| word == "gfx")
}

fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || letter == '-'
}

/// Splits off the name at the end of `text`.
fn last_name(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(is_name_letter).len())
}

/// `lead` less the quotes, brackets and earlier items that open a value. Tells whether a variable
/// was among them.
fn before_value(mut lead: &str, syntax: Syntax) -> (&str, bool) {
    let mut appends = false;
    loop {
        let opens = |letter: char| letter.is_whitespace() || "\"'[({\\@|>;".contains(letter);
        let trimmed = lead.trim_end_matches(opens);
        let (rest, name) = last_name(
            trimmed
                .trim_end_matches([',', '"', '\''])
                .trim_end_matches(['}', ')']),
        );
        let is_call = lead[trimmed.len()..].starts_with('(')
            && matches!(name, "frozenset" | "tuple" | "list" | "set");
        lead = if let Some(rest) = ["${", "$(", "$"]
            .iter()
            .find_map(|open| rest.strip_suffix(open))
        {
            appends = true;
            rest
        } else if is_call
            || name == "native"
            || (syntax == Syntax::Yaml && name == "-" && !rest.ends_with(':'))
        {
            rest
        } else {
            return (trimmed, appends);
        };
    }
}

/// The name that the value at `start` is assigned to.
pub(super) fn binding(file: &BuildFile, start: usize) -> Option<Binding> {
    let lead = text::tail(&file.code[..start], REACH);
    let offset = start - lead.len();
    if let Some(flag) = FLAGS.iter().find(|flag| lead.ends_with(*flag)) {
        let name = flag.trim_end_matches('=').to_owned();
        return Some(Binding {
            name,
            at: start - flag.len(),
            appends: lead.contains("+="),
        });
    }
    if file.syntax == Syntax::C {
        return declared_name(lead, offset);
    }
    let (lead, mut appends) = before_value(lead, file.syntax);
    let operator = ["==", "!=", "+=", ":=", "?=", ":-", "=", ":", ",", " in"]
        .into_iter()
        .find(|it| lead.ends_with(it));
    appends |= operator == Some("+=");
    let target = &lead[..lead.len() - operator.map_or(0, str::len)];
    let is_comparison =
        operator == Some("=") && file.syntax == Syntax::Shell && target.ends_with(' ');
    let (before, name) =
        last_name(without_type(target.trim_end()).trim_end_matches(['"', '\'', ']', '}']));
    let line = before.rsplit('\n').next().unwrap_or_default().trim();
    let assigns = match operator {
        Some("==" | "!=") => false,
        Some(" in") => line.ends_with("for") && file.syntax != Syntax::Python,
        // `os.environ.get("GPU_TARGETS", "…")`
        Some(",") => before
            .trim_end_matches(['"', '\''])
            .trim_end()
            .ends_with('('),
        Some(_) => !is_comparison,
        None if file.syntax == Syntax::CMake => true,
        None => name.starts_with("--") || matches!(line, "ENV" | "%global" | "%define"),
    };
    if !assigns || is_prose(line, &file.code[start..]) {
        return None;
    }
    if before.trim_end().ends_with("REMOVE_ITEM") {
        return None;
    }
    appends |= before.trim_end().ends_with("PEND");
    let at = offset + before.len();
    if matches!(name, "default" | "value") {
        return owner(file, at).map(|(name, at)| Binding { name, at, appends });
    }
    let name = name.strip_prefix("-D").unwrap_or(name);
    is_list_name(name).then(|| Binding {
        name: name.to_owned(),
        at,
        appends,
    })
}

/// The name in `NAME[] = {"`, `NAME{"`, `NAME = "` or `#define NAME "`. `lead` starts at `offset`.
fn declared_name(lead: &str, offset: usize) -> Option<Binding> {
    let opens = |letter: char| letter.is_whitespace() || "{(=\\".contains(letter);
    let declarator = lead.strip_suffix('"')?.trim_end_matches(opens);
    let is_call = lead[declarator.len()..].trim_start().starts_with("(\"");
    let declarator = match declarator.strip_suffix(']') {
        Some(array) => array.rsplit_once('[')?.0,
        None => declarator,
    };
    let (before, name) = last_name(declarator);
    (!is_call && is_list_name(name)).then(|| Binding {
        name: name.to_owned(),
        at: offset + before.len(),
        appends: false,
    })
}

/// Whether the name at `at` is passed to an image's build or to a container, in place of its default.
pub(super) fn overrides(file: &BuildFile, at: usize) -> bool {
    let before = text::tail(&file.code[..at], 64).trim_end_matches([' ', '=', '"', '\'']);
    let parent = || file.outline().parent(file.document.line_of(at));
    let opens_arguments = |line| {
        let key = file.code_line(line).trim_start();
        ["build-args:", "build_args:", "args:", "args ="]
            .iter()
            .any(|it| key.starts_with(it))
    };
    ["--build-arg", "build-args:", ".args.", " --env", " -e"]
        .iter()
        .any(|it| before.ends_with(it))
        || parent().is_some_and(opens_arguments)
}

/// Drops the type from `NAME:STRING` and `name: list[str]`.
fn without_type(target: &str) -> &str {
    let Some((name, kind)) = target.rsplit_once(':') else {
        return target;
    };
    let kind = kind.trim_start();
    let outer = kind
        .split('[')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    let is_type = [
        "string",
        "str",
        "list",
        "set",
        "frozenset",
        "tuple",
        "final",
        "sequence",
    ]
    .contains(&outer.as_str());
    if is_type && !kind.contains(['\n', '=']) {
        name
    } else {
        target
    }
}

/// Whether the line only shows an example to the user.
fn is_prose(line: &str, rest: &str) -> bool {
    let shows = [
        "echo ",
        "printf ",
        "print(",
        "message(",
        "description",
        "help=",
        "raise ",
    ];
    let is_redirected = text::head(rest, REACH)
        .lines()
        .next()
        .is_some_and(|rest| rest.contains(['>', '|']));
    (shows.iter().any(|start| line.starts_with(start)) && !is_redirected) || line.contains("e.g.")
}

/// The variable that a `default` or `value` key belongs to: on its line, or on the line that opens
/// its block.
fn owner(file: &BuildFile, key: usize) -> Option<(String, usize)> {
    let line = file.document.line_of(key);
    let candidates = [
        Some(line),
        file.outline().parent(line),
        line.checked_sub(1)
            .filter(|_| file.syntax == Syntax::Python),
    ];
    candidates.into_iter().flatten().find_map(|line| {
        let span = file.document.line_span(line);
        let text = text::tail(&file.code[span.start..span.end.min(key)], REACH);
        let name = text
            .rsplit(|letter| !is_name_letter(letter))
            .find(|word| is_list_name(word))?;
        Some((name.to_owned(), span.start))
    })
}
