//! Tests of `HIP_VERSION` against a number of another scheme.
//!
//! `hip_version.h` defines it as major * 10000000 + minor * 100000 + patch. HIP 3 and the first
//! releases of HIP 4 had major * 100 + minor, so a test against a number below 500 may be right.

use std::collections::HashSet;
use std::ops::Range;

use rocmkit_finding::{Finding, Severity};

use super::condition::integer;
use super::lexer::{Kind, Lexer, Token, text_at};
use super::{CYTHON, SourceFile};
use crate::{codes, names, text};

const NAME: &str = "HIP_VERSION";
/// PyTorch's is major * 100 + minor.
const TORCH: &str = "TORCH_HIP_VERSION";
const EIGHT_DIGITS: i64 = 10_000_000;

/// A comparison of `HIP_VERSION`, or of a project's `X_HIP_VERSION`, with a number.
pub(super) struct Test {
    name: String,
    number: i64,
    span: Range<usize>,
}

/// The tests in `#if` lines, or in Cython's `IF`.
pub(super) fn tests(text: &str, is_cython: bool) -> Vec<Test> {
    let mut tests = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let code = line.trim_start();
        let is_condition = match code.strip_prefix('#') {
            _ if is_cython => code.starts_with("IF ") || code.starts_with("ELIF "),
            Some(rest) => ["if", "elif"]
                .iter()
                .any(|it| rest.trim_start().starts_with(it)),
            None => text[..start].trim_end_matches(['\r', '\n']).ends_with('\\'),
        };
        if is_condition && line.contains(NAME) {
            let line = text::head(line, 1024);
            let tokens = Lexer::new(line).take_while(|it| it.kind != Kind::Punct || it.text != "#");
            tests.extend(comparisons(&tokens.collect::<Vec<_>>(), start));
        }
        start += line.len();
    }
    tests
}

fn comparisons(tokens: &[Token], offset: usize) -> Vec<Test> {
    let is_arithmetic =
        |index| matches!(text_at(tokens, index), "*" | "/" | "%" | "+" | "-" | "<<");
    let test = |(index, three): (usize, &[Token])| {
        let (name, number) = match three[0].kind {
            Kind::Number => (three[2], three[0]),
            _ => (three[0], three[2]),
        };
        let compares = matches!(three[1].text, "<" | "<=" | ">" | ">=" | "==" | "!=")
            && name.text.ends_with(NAME)
            && !is_arithmetic(index.wrapping_sub(1))
            && !is_arithmetic(index + 3);
        Some(Test {
            number: integer(number.text).filter(|_| compares)?,
            name: name.text.to_owned(),
            span: offset + number.at..offset + number.at + number.text.len(),
        })
    };
    tokens.windows(3).enumerate().filter_map(test).collect()
}

pub(super) fn check(files: &[SourceFile]) -> Vec<Finding> {
    // A project's own macro may count otherwise, so another test must show how.
    let all = files.iter().flat_map(|file| &file.version_tests);
    let long = all.filter(|test| test.number >= EIGHT_DIGITS);
    let long: HashSet<&str> = long.map(|test| &*test.name).collect();
    let mut findings = Vec::new();
    for file in files {
        let mut document = None;
        for Test { name, number, span } in &file.version_tests {
            // Cython sees no header, so the build passes HIP's version to it under some other name.
            let severity = match CYTHON.contains(&&*names::extension(&file.path)) {
                _ if !(500..EIGHT_DIGITS).contains(number) || name == TORCH => continue,
                _ if name == NAME || long.contains(&**name) => Severity::Warning,
                true if long.contains(NAME) => Severity::Warning,
                true => Severity::Note,
                false => continue,
            };
            // A test for HIP 5 still comes out right on any later release.
            let severity = match number.to_string().starts_with('5') {
                true => Severity::Note,
                false => severity,
            };
            let message = format!(
                "`{name}` has eight digits, so comparing it with {number} gives one answer for every release"
            );
            let finding = Finding::new(codes::VERSION_TEST, severity, message)
                .with_fix("write major * 10000000 + minor * 100000, such as 60200000 for HIP 6.2");
            let document = document.get_or_insert_with(|| file.document());
            if document.text.get(span.clone()).is_some() {
                findings.extend(document.place(finding, span.clone()));
            }
        }
    }
    findings
}
