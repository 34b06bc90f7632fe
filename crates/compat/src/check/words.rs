//! Phrases that the findings share.

use std::collections::BTreeSet;
use std::fmt::Display;

/// `1 library holds`, `3 libraries hold`.
pub(super) fn count(n: usize, one: &str, many: &str) -> String {
    format!("{n} {}", if n == 1 { one } else { many })
}

/// `a.so`, or `a.so and 2 more`.
pub(super) fn first_of(first: &str, n: usize) -> String {
    if n > 1 {
        format!("{first} and {} more", n - 1)
    } else {
        first.to_owned()
    }
}

/// The distinct items in order, with spaces between them.
pub(super) fn list<T: Ord + Display>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<_> = items
        .into_iter()
        .collect::<BTreeSet<_>>()
        .iter()
        .map(T::to_string)
        .collect();
    if items.is_empty() {
        "nothing".to_owned()
    } else {
        items.join(" ")
    }
}
