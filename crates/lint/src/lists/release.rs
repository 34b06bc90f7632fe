//! The ROCm release that a build file names beside a list.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;
use rocm_version::RocmVersion;

use super::blocks;
use crate::build::{BuildFile, Syntax};
use crate::text;

/// What may stand between `rocm` and its number: `ROCM_VERSION=7.2`, `rocm: ["6.4", "7.0"]`,
/// `rocm/dev-ubuntu-22.04:6.4`, `rocm/apt/6.4`, `rocm-rel-7.1`, `/opt/rocm-6.4.1`, `rocm_v7_2`.
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    let variable = r#"[_-]?(?:version|ver|release)?s?["']?(?:\s?[:=]\s*|:-|\s)[\s"'\[-]*"#;
    let number = r"\d{1,2}[._]\d{1,2}(?:\.\d{1,2})?";
    let pattern = format!(
        r#"(?i)^rocm(?:/[\w.-]+:|/\w+/|-rel-|[-_]?v?|(?:\[[\w,-]*\])?==|{variable})({number}(?:["']?\s*[,\n][\s"'-]*{number})*)"#
    );
    Regex::new(&pattern).expect("a valid pattern")
});

/// A release, and where the file names it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mention {
    pub version: RocmVersion,
    pub at: usize,
}

/// Every release that the file names, in order.
pub(super) fn mentions(file: &BuildFile) -> Vec<Mention> {
    let mut mentions = Vec::new();
    let lower = file.code.to_ascii_lowercase();
    for (at, _) in lower.match_indices("rocm") {
        let rest = text::head(&lower[at..], 160);
        let line = text::tail(&lower[..at], 160)
            .rsplit('\n')
            .next()
            .unwrap_or_default()
            .trim_start();
        let is_test = [
            "if ",
            "if(",
            "if:",
            "elif ",
            "elseif",
            "echo ",
            "message",
            "description",
        ]
        .iter()
        .any(|start| line.starts_with(start));
        if is_test || !text::head(rest, 48).contains(|letter: char| letter.is_ascii_digit()) {
            continue;
        }
        let Some(numbers) = MENTION.captures(rest).and_then(|captures| captures.get(1)) else {
            continue;
        };
        let numbers = numbers.as_str().replace('_', ".");
        let versions = numbers
            .split(|letter: char| !letter.is_ascii_digit() && letter != '.')
            .filter_map(|number| number.parse().ok());
        // `rocm/dev-ubuntu:22.04` and `rocm/vllm:0.9` are no releases of ROCm.
        mentions.extend(
            versions
                .filter(|version: &RocmVersion| (3..18).contains(&version.major()))
                .map(|version| Mention { version, at }),
        );
    }
    mentions
}

/// The releases that the list at offset `at` is built with. Where that is in doubt, none.
pub(super) fn beside(file: &BuildFile, mentions: &[Mention], at: usize) -> Vec<Mention> {
    let line = file.document.line_of(at);
    let within = |lines: Range<usize>| -> Vec<Mention> {
        mentions
            .iter()
            .filter(|mention| lines.contains(&file.document.line_of(mention.at)))
            .copied()
            .collect()
    };
    let whole_file = || within(0..file.document.line_count());
    let nearest = match file.syntax {
        _ if mentions.is_empty() => None,
        Syntax::Docker => {
            let stage = blocks::stage(file, line);
            let from = within(stage.start..stage.start + 1);
            [from, within(stage), whole_file()]
                .into_iter()
                .find(|found| !found.is_empty())
        }
        Syntax::Yaml | Syntax::Presets => {
            let top_env = ["env:", "variables:"]
                .into_iter()
                .find_map(|key| top_level(file, key));
            let around = blocks::enclosing(file, line)
                .into_iter()
                .chain(top_env.map(|line| blocks::block(file, line)));
            around.map(within).find(|found| !found.is_empty())
        }
        _ => Some(whole_file()),
    };
    let mut nearest = nearest.unwrap_or_default();
    // Several releases in one mention are a matrix; in several, they are alternatives.
    let is_matrix = nearest.iter().all(|mention| mention.at == nearest[0].at);
    if !is_matrix {
        let agree = nearest
            .iter()
            .all(|mention| mention.version.line() == nearest[0].version.line());
        nearest.truncate(usize::from(agree));
    }
    nearest
}

/// The line of a YAML key that is not indented.
fn top_level(file: &BuildFile, key: &str) -> Option<usize> {
    let code = file.code.as_bytes();
    let at = memchr::memmem::find_iter(code, key).find(|&at| at == 0 || code[at - 1] == b'\n')?;
    Some(file.document.line_of(at))
}
