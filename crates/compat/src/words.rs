//! Phrases that the findings share.

use std::collections::BTreeSet;
use std::fmt::Display;

/// `1 library holds`, `3 libraries hold`.
pub(crate) fn count(n: usize, one: &str, many: &str) -> String {
    format!("{n} {}", if n == 1 { one } else { many })
}

/// `a.so`, or `a.so and 2 more`.
pub(crate) fn first_of(first: &str, n: usize) -> String {
    if n > 1 {
        format!("{first} and {} more", n - 1)
    } else {
        first.to_owned()
    }
}

/// The distinct items in order, with spaces between them.
pub(crate) fn list<T: Ord + Display>(items: impl IntoIterator<Item = T>) -> String {
    spaced(BTreeSet::from_iter(items))
}

/// The items as they come, with spaces between them.
pub(crate) fn spaced(items: impl IntoIterator<Item = impl ToString>) -> String {
    let names: Vec<_> = items.into_iter().map(|it| it.to_string()).collect();
    if names.is_empty() {
        "nothing".to_owned()
    } else {
        names.join(" ")
    }
}
