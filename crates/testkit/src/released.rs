//! Holds an interface to its saved copy, which may grow and never shrink.

use std::collections::BTreeSet;
use std::fs;

/// Fails if a line of the file at `path` is not among `lines`, even with `UPDATE_GENERATED=1`.
/// New lines make the file stale, as for [`assert_fresh`](crate::assert_fresh).
#[track_caller]
pub fn assert_only_added(path: &str, lines: &BTreeSet<String>) {
    let saved = fs::read_to_string(crate::root().join(path)).unwrap_or_default();
    let lost: Vec<_> = saved
        .lines()
        .filter(|line| !lines.contains(*line))
        .collect();
    assert!(
        lost.is_empty(),
        "this breaks users who rely on {path}: {lost:#?}"
    );
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    crate::assert_fresh(path, &text);
}
