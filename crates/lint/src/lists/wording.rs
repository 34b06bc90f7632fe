//! What the findings about lists share.

use std::ops::Range;

use rocmkit_finding::Finding;

use super::extract::List;
use crate::text;

pub(super) const MARK: &str = "if it is meant to be narrower, add the comment `rocmkit: narrower`";

impl List<'_> {
    /// Points a finding at a part of the list, unless a mark waives it.
    pub(super) fn place(&self, finding: Finding, span: Range<usize>) -> Option<Finding> {
        if self.marks.iter().any(|mark| text::waives(mark, &finding)) {
            return None;
        }
        self.document.place(finding, span)
    }
}

/// Targets with spaces between them.
pub(super) fn spaced<T: ToString>(targets: impl IntoIterator<Item = T>) -> String {
    targets
        .into_iter()
        .map(|target| target.to_string())
        .collect::<Vec<_>>()
        .join(" ")
}
