//! The blocks around a line: a job, a matrix entry, a preset or a build stage.

use std::ops::Range;

use crate::build::{BuildFile, Syntax};
use crate::{names, text};

/// The lines of a file that say something about their block, found once for all its lists.
pub(super) struct Blocks<'a> {
    file: &'a BuildFile,
    /// The `FROM` lines of a Dockerfile.
    stages: Vec<usize>,
    /// Those that fetch some other repository.
    fetches: Vec<usize>,
    /// The lines that put a job or preset on Windows.
    windows: Vec<usize>,
}

fn says_windows(text: &str) -> bool {
    names::contains_any(text::head(text, 256), &["windows", "win32", "win64"])
}

fn any_within(lines: &[usize], block: &Range<usize>) -> bool {
    let first = lines.partition_point(|&line| line < block.start);
    lines.get(first).is_some_and(|line| block.contains(line))
}

impl<'a> Blocks<'a> {
    pub(super) fn of(file: &'a BuildFile) -> Self {
        let lines = |applies: bool, test: fn(&str) -> bool| {
            let all = 0..if applies {
                file.document.line_count()
            } else {
                0
            };
            all.filter(|&line| test(file.code_line(line))).collect()
        };
        let is_docker = file.syntax == Syntax::Docker;
        Self {
            file,
            stages: lines(is_docker, |line| {
                text::head(line, 5).eq_ignore_ascii_case("FROM ")
            }),
            fetches: lines(is_docker, |line| {
                line.contains("git clone") || line.contains("git+https:")
            }),
            windows: lines(file.syntax.has_jobs(), |line| {
                let keys = ["runs-on:", "os:", "- os:", "\"name\""];
                keys.iter().any(|key| line.trim_start().starts_with(key)) && says_windows(line)
            }),
        }
    }

    /// The blocks of a YAML or JSON file around `line`, from the line itself out to its job or preset.
    pub(super) fn enclosing(&self, line: usize) -> Vec<Range<usize>> {
        let outline = self.file.outline();
        let mut blocks = Vec::new();
        for line in std::iter::successors(Some(line), |&line| outline.parent(line)).take(16) {
            let code = text::head(self.file.code_line(line), 256);
            let key = code.trim_start().trim_start_matches('"');
            let holds_many = ["jobs:", "services:", "configurePresets", "include:"];
            if !holds_many.iter().any(|many| key.starts_with(many)) {
                blocks.push(outline.block(line));
            } else if !code.contains("include:") {
                break;
            }
        }
        blocks
    }

    /// The lines of the Dockerfile stage that holds `line`.
    pub(super) fn stage(&self, line: usize) -> Range<usize> {
        let (above, below) = self
            .stages
            .split_at(self.stages.partition_point(|&from| from <= line));
        *above.last().unwrap_or(&0)..*below.first().unwrap_or(&self.file.document.line_count())
    }

    /// Whether `line` is in a later stage of a Dockerfile, and that fetches some other repository.
    pub(super) fn builds_another_project(&self, line: usize) -> bool {
        self.stages.get(1).is_some_and(|&second| line >= second)
            && any_within(&self.fetches, &self.stage(line))
    }

    /// Whether the list on `line` is for Windows, whose ROCm has other targets.
    pub(super) fn is_for_windows(&self, line: usize, name: &str) -> bool {
        let file = self.file;
        let says_so = |block: &Range<usize>| {
            says_windows(file.code_line(block.start)) || any_within(&self.windows, block)
        };
        says_windows(name)
            || says_windows(file.name())
            || [".ps1", ".bat", ".cmd"]
                .iter()
                .any(|extension| file.name().ends_with(extension))
            || (file.syntax.has_jobs() && self.enclosing(line).iter().any(says_so))
    }

    /// Whether `line` is under an `if` that tests a version, so that some releases never see it.
    pub(super) fn is_under_version_test(&self, line: usize) -> bool {
        let outline = self.file.outline();
        let above = std::iter::successors(outline.parent(line), |&line| outline.parent(line));
        above.take(8).any(|line| {
            let code = text::head(self.file.code_line(line).trim_start(), 256);
            (code.starts_with("if") || code.starts_with("el"))
                && names::contains_any(code, &["version"])
        })
    }
}
