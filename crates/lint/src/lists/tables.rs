//! Tables by ROCm version in Python and C++, such as `{"6.4": […], "7.0": […]}`.

use std::ops::Range;

use gfx_arch::ListParser;
use rocm_version::{ReleaseLine, RocmVersion};
use rocmkit_finding::{Finding, Severity};

use super::binding::Role;
use super::extract::{Entry, List};
use super::words;
use crate::build::{BuildFile, Syntax};
use crate::{codes, names, text};

pub(super) struct Table<'a> {
    file: &'a BuildFile,
    name: &'a str,
    span: Range<usize>,
    /// Its latest release, and where that stands.
    last: (ReleaseLine, Range<usize>),
}

/// The offset after the bracket that closes the one at `open`, and the strings in between.
fn literal(code: &str, open: usize) -> (usize, Vec<Range<usize>>) {
    let (mut strings, mut depth, mut quote) = (Vec::new(), 0, None);
    for (at, byte) in code.bytes().enumerate().skip(open) {
        match (quote, byte) {
            (Some((start, opened)), _) if byte == opened || byte == b'\n' => {
                strings.push(start..at);
                quote = None;
            }
            (Some(_), _) => {}
            (None, b'"' | b'\'') => quote = Some((at + 1, byte)),
            (None, b'[' | b'(' | b'{') => depth += 1,
            (None, b']' | b')' | b'}') if depth == 1 => return (at + 1, strings),
            (None, b']' | b')' | b'}') => depth -= 1,
            _ => {}
        }
    }
    (code.len(), Vec::new())
}

pub(super) fn tables(file: &BuildFile) -> Vec<Table<'_>> {
    let (code, mut tables, mut done) = (&*file.code, Vec::new(), 0);
    if !matches!(file.syntax, Syntax::Python | Syntax::C) {
        return tables;
    }
    for equals in memchr::memchr_iter(b'=', code.as_bytes()) {
        let value = code[equals + 1..].trim_start();
        if equals < done || !value.starts_with(['[', '(', '{']) {
            continue;
        }
        let (open, strings) = (
            code.len() - value.len(),
            literal(code, code.len() - value.len()),
        );
        done = strings.0;
        tables.extend(Table::new(file, equals, open..done, &strings.1));
    }
    tables
}

impl<'a> Table<'a> {
    fn new(
        file: &'a BuildFile,
        equals: usize,
        span: Range<usize>,
        strings: &[Range<usize>],
    ) -> Option<Self> {
        let code = &*file.code;
        let is_number = |it: &&Range<usize>| {
            let word = &code[(*it).clone()];
            word.contains('.') && word.split('.').all(|part| part.parse::<u16>().is_ok())
        };
        let numbers = Vec::from_iter(strings.iter().filter(is_number));
        let release = |it: &&Range<usize>| {
            let rocm: RocmVersion = code[(*it).clone()].parse().ok()?;
            let is_plausible = (5..=ReleaseLine::newest().major()).contains(&rocm.major());
            is_plausible.then(|| (rocm.line(), (*it).clone()))
        };
        let keys = Vec::from_iter(
            numbers
                .iter()
                .copied()
                .filter(|it| code[it.end + 1..].starts_with(':')),
        );
        let keys = if keys.is_empty() { &numbers } else { &keys };
        let releases: Vec<_> = keys
            .iter()
            .map(release)
            .collect::<Option<_>>()
            .filter(|_| keys.len() > 1)?;

        let line = text::tail(&code[..equals], 200).rsplit('\n').next()?;
        let untyped = line.split(": ").next()?.trim_end_matches([' ', '[', ']']);
        let name = untyped.rsplit(|it| !text::is_word_letter(it)).next()?;
        let is_keyed =
            code[keys[0].end + 1..].starts_with(':') && names::contains_any(name, &["rocm"]);
        let has_targets = strings.iter().any(|it| code[it.clone()].starts_with("gfx"));
        // NVIDIA's compute capabilities look alike, and include numbers that ROCm skipped.
        let released = releases.iter().filter(|it| it.0.is_released()).count();
        let is_rocm = 2 * released >= releases.len() && (is_keyed || has_targets);
        let last = releases.into_iter().max_by_key(|it| it.0)?;
        is_rocm.then_some(Self {
            file,
            name,
            span,
            last,
        })
    }

    /// It is a fault for a release that was asked about, and else only a matter of time.
    pub(super) fn check(&self, rocm: Option<RocmVersion>) -> Option<Finding> {
        let ((last, span), name) = (self.last.clone(), self.name);
        let wanted = rocm.map_or(ReleaseLine::newest(), RocmVersion::line);
        let severity = rocm.map_or(Severity::Note, |_| Severity::Warning);
        let message = format!("`{name}` ends at ROCm {last}, and has no row for ROCm {wanted}");
        let finding = Finding::new(codes::RELEASE_TABLE_ENDS, severity, message)
            .with_fix("let a later release take the last row, or ask `rocmkit matrix`");
        self.file
            .document
            .place(finding, span)
            .filter(|_| last < wanted)
    }

    /// Its rows' targets, less the `known` lists. Only their spelling is checked.
    pub(super) fn lists(&self, known: &[List]) -> Vec<List<'a>> {
        let code = &self.file.code;
        let shift = |it: &Range<usize>| self.span.start + it.start..self.span.start + it.end;
        let entry = |span: Range<usize>| Entry {
            targets: ListParser::new().parse(&code[span.clone()]),
            span,
        };
        let list = |run: words::Run| List {
            entries: run.words.iter().map(shift).map(entry).collect(),
            ..List::new(
                &self.file.document,
                self.name.to_owned(),
                shift(&run.words[0]),
                Role::Other,
            )
        };
        match known
            .iter()
            .rev()
            .take(64)
            .any(|it| self.span.contains(&it.span.start))
        {
            true => Vec::new(),
            false => words::runs(&code[self.span.clone()])
                .into_iter()
                .map(list)
                .collect(),
        }
    }
}
