//! How a file's lines nest, by their indentation.

use std::ops::Range;

use crate::text;

#[derive(Debug)]
pub(crate) struct Outline {
    parents: Vec<Option<usize>>,
    /// The line after each line's block.
    ends: Vec<usize>,
}

/// The indentation of a line that holds anything. A YAML item's dash counts as one step in.
fn indent(line: &str) -> Option<usize> {
    let code = text::head(line, 256);
    let content = code.trim_start();
    (!content.is_empty())
        .then(|| 2 * (code.len() - content.len()) + usize::from(content.starts_with("- ")))
}

impl Outline {
    pub(super) fn of(code: &str) -> Self {
        let (mut parents, mut ends) = (Vec::new(), Vec::new());
        let mut open: Vec<(usize, usize)> = Vec::new();
        for (line, code) in code.split('\n').enumerate() {
            ends.push(line + 1);
            parents.push(indent(code).and_then(|own| {
                while let Some((closed, _)) = open.pop_if(|(_, other)| *other >= own) {
                    ends[closed] = line;
                }
                let parent = open.last().map(|(parent, _)| *parent);
                open.push((line, own));
                parent
            }));
        }
        for (line, _) in open {
            ends[line] = parents.len();
        }
        Self { parents, ends }
    }

    /// The nearest line above that is indented less.
    pub(crate) fn parent(&self, line: usize) -> Option<usize> {
        self.parents[line]
    }

    /// A line, and those below it that are indented more.
    pub(crate) fn block(&self, line: usize) -> Range<usize> {
        line..self.ends[line]
    }
}
