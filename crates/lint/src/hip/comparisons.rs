//! Finds the comparisons of `HIP_VERSION` with a number.

use std::ops::Range;

use super::condition::integer;
use super::lexer::{Kind, Lexer, Token, text_at};
use crate::text;

pub(super) const NAME: &str = "HIP_VERSION";

/// A comparison of `HIP_VERSION`, or of a project's `X_HIP_VERSION`, with a number.
pub(super) struct Test {
    pub name: String,
    pub number: i64,
    pub span: Range<usize>,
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
