//! The kernel, the driver, paths and variables that a log shows.

use super::facts::{Clues, Mark};
use crate::read::{Hit, Window, squeeze};

/// The first word of `text` that starts with three numbers, such as `6.14.0-24-generic`.
fn release_in(text: &str) -> Option<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !".-_+".contains(c));
    let is_release = |word: &&str| {
        let mut numbers = word.split(['.', '-']).map(str::parse::<u16>);
        matches!(numbers.next(), Some(Ok(3..=9))) && numbers.take(2).flatten().count() == 2
    };
    let mut words = words.map(|it| it.trim_start_matches("Linux-"));
    words
        .find(is_release)
        .map(|it| it.chars().take(64).collect())
}

impl Clues {
    pub(super) fn kernel(&mut self, window: &Window) {
        // A command's output is on the next line.
        let lines = if window.matched.starts_with("uname") {
            2
        } else {
            1
        };
        let found = || window.after.lines().take(lines).find_map(release_in);
        self.kernel = self.kernel.take().or_else(found);
    }

    /// A release that stands alone, as `uname -r` prints it.
    pub(super) fn bare_kernel(&mut self, window: &Window) {
        let line = window.line();
        let found = release_in(&line).filter(|it| it == line.trim());
        self.kernel = self.kernel.take().or(found);
    }

    pub(super) fn driver(&mut self, window: &Window) {
        self.driver = self
            .driver
            .take()
            .or_else(|| release_in(window.word_after()));
    }

    /// A Python package's file, or the script beside which an environment mostly lies, as a traceback quotes it.
    /// Ollama quotes its runner's command in the same way.
    pub(super) fn package_path(&mut self, window: &Window) {
        let line = [window.line_before(), &window.matched].concat();
        let folder = line.rsplit_once("\"/");
        let folder = folder.and_then(|it| Some(it.1.split('"').next()?.rsplit_once('/')?.0));
        let is_one_path = |it: &str| !it.contains(" -") && !it.contains(" /");
        if folder.is_some_and(|it| it.contains(' ') && is_one_path(it)) {
            self.mark(Mark::SpaceInPath);
        }
    }

    /// An assignment counts where it is a command. Messages quote them too, as advice.
    pub(super) fn setting(&mut self, setting: &'static str, window: &Window) {
        let before = squeeze(window.line_before());
        let is_command = ["", "export", "set", "env", "$env:"].contains(&&*before)
            || [
                "$",
                "$export",
                "#export",
                ">set",
                "-e",
                "--env",
                "environment=",
            ]
            .iter()
            .any(|it| before.ends_with(it));
        if is_command
            && !window
                .after
                .starts_with(|c: char| c.is_ascii_alphanumeric())
        {
            self.settings.insert(setting);
        }
    }

    pub(super) fn visibility(&mut self, window: &Window) {
        let mut apis = ["HIP", "ROCR", "CUDA"].into_iter();
        let Some(api) = apis.find(|api| window.before.ends_with(api)) else {
            return;
        };
        let value = window.after.split(char::is_whitespace).next();
        let value = value
            .unwrap_or_default()
            .trim_matches(['"', '\'', ';', ']']);
        // Ollama lists every variable, set or not, with a colon.
        let is_list = |c: char| c.is_ascii_alphanumeric() || ",-".contains(c);
        let is_unset = window.matched.ends_with(':') && value.is_empty();
        if is_unset || !value.chars().all(is_list) || is_advice(window) {
            return;
        }
        let name = format!("{api}_VISIBLE_DEVICES");
        self.masks.retain(|it| it.0 != name);
        self.masks.push((name, value.chars().take(64).collect()));
    }
}

/// Whether a variable's assignment is only suggested.
pub(super) fn is_advice(window: &Window) -> bool {
    let before = window.line_before().to_ascii_lowercase();
    let mut words = before.split([' ', ',', ':', '(']);
    words.any(|it| ["try", "consider", "example", "e.g."].contains(&it))
}

/// Whether `before` ends in a drive's letter, as it does ahead of the `:\` of a Windows path.
pub(super) fn ends_in_drive(before: &[u8]) -> bool {
    matches!(
        before,
        [
            ..,
            b' ' | b'\n' | b'"' | b'\'' | b'=' | b'(' | b'>' | b':' | b'[' | b'`' | 1 | 0xa0,
            b'C'..=b'Z'
        ] | [b'C'..=b'Z']
    )
}

/// Whether the hit is a name, with its capital, that starts a line.
pub(super) fn heads_a_line(text: &[u8], hit: Hit) -> bool {
    matches!(text[..hit.start], [] | [.., b'\n'])
        && text[hit.start].is_ascii_uppercase()
        && !text.get(hit.end).is_some_and(u8::is_ascii_alphabetic)
}

/// What stands around the word where a program only offers ROCm, or reports that it is absent.
const OFFERED_AFTER: &[&str] = &["or ", "and ", "if ", "with ", ", "];
#[rustfmt::skip]
const OFFERED_BEFORE: &[&str] = &[" or ", " and ", " platform is", " support", " users", " is not", " not ", " available", " version", " used", ":"];

/// Whether a `rocm` between these is a folder, an image or its tag, or a word for what the program runs on.
pub(super) fn names_rocm(before: &[u8], after: &[u8]) -> bool {
    let is_part = |it: &u8| it.is_ascii_alphabetic() || b"._".contains(it);
    let end = after.iter().take(32).find(|it| !is_part(it));
    let is_file = after.first().is_some_and(is_part) && end != Some(&b'/');
    let is_offered = || {
        let goes_on = |it: &&str| {
            (after.get(..it.len())).is_some_and(|next| next.eq_ignore_ascii_case(it.as_bytes()))
        };
        OFFERED_AFTER
            .iter()
            .any(|it| before.ends_with(it.as_bytes()))
            || OFFERED_BEFORE.iter().any(goes_on)
    };
    !is_file
        && match before.last() {
            Some(b'/' | b'\\' | b':' | b'-' | b'+') => true,
            Some(b' ' | b'\n' | b'(') | None => !is_offered(),
            Some(_) => false,
        }
}
