//! The ROCm release that a build file names beside a list.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;
use rocm_version::RocmVersion;

use super::blocks::Blocks;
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

/// A package of ROCm at one version, as Spack writes it: `^hip@6.4.1`. `hip@6.4:` is a range.
static SPEC: LazyLock<Regex> = LazyLock::new(|| {
    let packages = "hip|hipblas|hipcc|rocblas|rocm-core|hsa-rocr-dev|llvm-amdgpu|rocmcc";
    let pattern =
        format!(r"(?:^|[^\w-])(?:{packages}) ?@=?(\d\d?\.\d\d?(?:\.\d\d?)?)(?:$|[^\d.:,])");
    Regex::new(&pattern).expect("a valid pattern")
});

/// A release, and where the file names it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mention {
    pub version: RocmVersion,
    pub at: usize,
}

/// Every release that the file names, in order.
fn mentions(file: &BuildFile) -> Vec<Mention> {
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

fn spec(file: &BuildFile, line: usize) -> Option<Mention> {
    let code = Some(text::head(file.code_line(line), 512)).filter(|it| it.contains('@'))?;
    Some(Mention {
        version: SPEC.captures(code)?[1].parse().ok()?,
        at: file.document.line_span(line).start,
    })
}

/// The releases that one file names.
pub(super) struct Releases<'a> {
    file: &'a BuildFile,
    mentions: Vec<Mention>,
    /// The variables of a whole workflow.
    top_env: Option<Range<usize>>,
    /// What each block says, as far as it has been asked: many lists can share one.
    said: HashMap<Range<usize>, Option<Vec<Mention>>>,
}

impl<'a> Releases<'a> {
    pub(super) fn of(file: &'a BuildFile) -> Self {
        let top_env = ["env:", "variables:"]
            .into_iter()
            .find_map(|key| top_level(file, key));
        Self {
            file,
            mentions: mentions(file),
            top_env: top_env.map(|line| file.outline().block(line)),
            said: HashMap::new(),
        }
    }

    /// The releases that the list at offset `at` is built with. Where that is in doubt, none.
    pub(super) fn beside(&mut self, blocks: &Blocks, at: usize) -> Vec<Mention> {
        let document = &self.file.document;
        let (line, whole_file) = (document.line_of(at), 0..document.line_count());
        if let Some(mention) = spec(self.file, line) {
            return vec![mention];
        }
        let around = match self.file.syntax {
            Syntax::Docker => {
                let stage = blocks.stage(line);
                vec![stage.start..stage.start + 1, stage, whole_file]
            }
            syntax if syntax.has_jobs() => {
                let enclosing = blocks.enclosing(line).into_iter();
                enclosing.chain(self.top_env.clone()).collect()
            }
            _ => vec![whole_file],
        };
        let nearest = around.into_iter().find_map(|lines| self.within(lines));
        nearest.unwrap_or_default()
    }

    /// `None` if these lines name no release.
    fn within(&mut self, lines: Range<usize>) -> Option<Vec<Mention>> {
        let said = self.said.entry(lines).or_insert_with_key(|lines| {
            let document = &self.file.document;
            let [start, end] = [lines.start, lines.end]
                .map(|line| (self.mentions).partition_point(|it| document.line_of(it.at) < line));
            let found = &self.mentions[start..end];
            let first = found.first()?;
            // Several releases in one mention are a matrix; in several, they are alternatives.
            Some(if found.iter().all(|it| it.at == first.at) {
                found.to_vec()
            } else if found
                .iter()
                .all(|it| it.version.line() == first.version.line())
            {
                vec![*first]
            } else {
                Vec::new()
            })
        });
        said.clone()
    }
}

/// The line of a YAML key that is not indented.
fn top_level(file: &BuildFile, key: &str) -> Option<usize> {
    let code = file.code.as_bytes();
    let at = memchr::memmem::find_iter(code, key).find(|&at| at == 0 || code[at - 1] == b'\n')?;
    Some(file.document.line_of(at))
}
