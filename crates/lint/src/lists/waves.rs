//! A wave size that a build chooses by a pattern on the target's name.

use std::collections::BTreeSet;

use gfx_arch::Processor;
use regex_lite::Regex;
use rocm_version::ReleaseLine;
use rocmkit_finding::{Finding, Severity};
use rocmkit_knowledge::Os;

use super::targets;
use super::wording::spaced;
use crate::build::BuildFile;
use crate::hip::names_wave_size;
use crate::{RocmVersion, codes, text};

/// How many lines a choice may take.
const LINES: usize = 24;

/// A test of a target's name.
struct Test {
    pattern: Regex,
    negated: bool,
    /// Whether it names whole targets, which may be all that the code is meant for.
    is_exact: bool,
}

impl Test {
    /// Reads a condition of CMake, Make, a shell or Python, if it is only alternatives of names.
    fn new(condition: &str) -> Option<Self> {
        let has = |words: &[&str]| words.iter().any(|it| condition.contains(it));
        let is_regex = has(&["MATCHES", "=~", "re.match", "re.search"]);
        let separates = |it: char| " \t\"';".contains(it) || (!is_regex && "(),".contains(it));
        let words = condition
            .split(separates)
            .filter(|it| it.contains("gfx") && !it.contains("_gfx"));
        let pattern = |word: &str| match is_regex {
            true if word.matches(')').count() > word.matches('(').count() => {
                word.strip_suffix(')').unwrap_or(word).to_owned()
            }
            true => word.replace(r"\\", r"\"),
            false => word.replace(['*', '%'], ".*").replace('?', "."),
        };
        let patterns: Vec<String> = words.map(pattern).collect();
        let negates = has(&["NOT ", "not ", "!=", "! "]);
        let alternatives = condition.matches(" OR ").count()
            + condition.matches(" or ").count()
            + condition.matches("||").count();
        if patterns.len() <= alternatives
            || (negates && alternatives > 0)
            || has(&[" AND ", " and ", "&&"])
        {
            return None;
        }
        // Make compares what it has found with nothing: `ifeq ($(filter gfx10%,$(ARCH)),)`.
        let is_empty = has(&[",)", "(,"]) && has(&["ifeq", "ifneq"]);
        Some(Self {
            pattern: Regex::new(&patterns.join("|")).ok()?,
            is_exact: patterns
                .iter()
                .flat_map(|it| it.split('|'))
                .all(|it| Processor::new(it).is_some()),
            negated: negates ^ is_empty ^ has(&["ifneq"]),
        })
    }
}

/// The first branch whose test passes gives the size. A branch without a test takes the rest.
type Choice = Vec<(Option<Test>, u32)>;

/// The size that a line gives to a name of the wave size.
fn size(line: &str) -> Option<u32> {
    let mut words = line
        .split(|it| !text::is_word_letter(it))
        .filter(|it| !it.is_empty());
    words.find(|word| names_wave_size(word))?;
    words
        .next()?
        .parse()
        .ok()
        .filter(|size| matches!(size, 32 | 64))
}

fn keyword(line: &str) -> String {
    let word = line.split(|it| !text::is_word_letter(it)).next();
    word.unwrap_or_default().to_ascii_lowercase()
}

/// `WAVE_SIZE = 32 if arch.startswith("gfx10") else 64`
fn conditional_expression(line: &str) -> Option<Choice> {
    let (first, rest) = line.split_once(" if ")?;
    let (condition, other) = rest.split_once(" else ")?;
    let other = other.trim_end_matches([',', ')']).parse().ok()?;
    Some(vec![
        (Some(Test::new(condition)?), size(first)?),
        (None, other),
    ])
}

/// The `if` on line `first`, with its other branches or with a default right above it.
fn branches(file: &BuildFile, first: usize) -> Option<Choice> {
    let code = |line| text::head(file.code_line(line), 512);
    let indent = |line| code(line).len() - code(line).trim_start().len();
    if !keyword(code(first).trim()).starts_with("if") {
        return None;
    }
    let (mut choice, mut open) = (Choice::new(), Some(Some(Test::new(code(first))?)));
    for line in (first + 1..file.document.line_count()).take(LINES) {
        let text = code(line).trim();
        match &*keyword(text) {
            "else" | "elif" | "elseif" if open.is_some() => return None,
            "else" if !text.contains("if") => open = Some(None),
            "else" | "elif" | "elseif" => open = Some(Some(Test::new(text)?)),
            "if" | "ifeq" | "ifneq" if indent(line) > indent(first) => return None,
            "endif" | "fi" | "if" | "ifeq" | "ifneq" => break,
            _ if code(first).trim_end().ends_with(':')
                && !text.is_empty()
                && indent(line) <= indent(first) =>
            {
                break;
            }
            _ => choice.extend(size(text).and_then(|size| Some((open.take()?, size)))),
        }
    }
    choice.extend(
        first
            .checked_sub(1)
            .and_then(|above| Some((None, size(code(above))?))),
    );
    (choice.len() > 1).then_some(choice)
}

/// `allowed` are the only targets that the project builds, if it says so.
pub(super) fn check(
    file: &BuildFile,
    allowed: Option<&BTreeSet<Processor>>,
    rocm: Option<RocmVersion>,
) -> Vec<Finding> {
    let mut lines = Vec::from_iter(
        file.code
            .match_indices("gfx")
            .map(|it| file.document.line_of(it.0)),
    );
    lines.dedup();
    let mut gpus = None;
    let finding = |line: usize| {
        let code = text::head(file.code_line(line), 512);
        let choice = conditional_expression(code.trim()).or_else(|| branches(file, line))?;
        let gpus = gpus.get_or_insert_with(|| {
            let releases = rocm
                .into_iter()
                .chain(ReleaseLine::all().rev().map(ReleaseLine::version));
            let mut lists = releases.map(|rocm| targets::supported(rocm, Os::Linux));
            lists.find(|it| !it.is_empty()).unwrap_or_default()
        });
        let wrongly = |size: u32| {
            let is_wrong = |gpu: &&Processor| {
                let passes = |test: &Test| test.pattern.is_match(gpu.as_str()) != test.negated;
                let chosen = choice.iter().find(|it| it.0.as_ref().is_none_or(passes));
                chosen.is_some_and(|it| it.1 == size)
                    && gpu.facts().is_some_and(|facts| facts.wave_size() != size)
                    && allowed.is_none_or(|allowed| allowed.contains(gpu))
            };
            let wrong = spaced(gpus.iter().filter(is_wrong));
            (!wrong.is_empty()).then(|| format!("{size} for {wrong}"))
        };
        let wrong = Vec::from_iter([32, 64].into_iter().filter_map(wrongly)).join(", and ");
        // A build can make every target run 64 lanes.
        if wrong.is_empty() || file.code.contains("-mwavefrontsize64") {
            return None;
        }
        let is_exact = choice.iter().flat_map(|it| &it.0).all(|test| test.is_exact);
        let severity = match is_exact && allowed.is_none() {
            true => Severity::Note,
            false => Severity::Warning,
        };
        let message = format!("this test chooses the wrong wave size: {wrong}");
        let finding = Finding::new(codes::WAVE_SIZE_PATTERN, severity, message)
            .with_fix("only targets up to gfx9 have 64 lanes by default; `rocmkit targets --emit json` gives each one's size");
        let span = file.document.line_span(line);
        let start = span.start + code.find("gfx")?;
        file.document.place(finding, start..span.end)
    };
    lines.into_iter().filter_map(finding).collect()
}
