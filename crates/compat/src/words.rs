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

/// `a`, `a and b`, `a, b and c`, or `a, b and 3 more`.
pub(crate) fn some_of(items: impl IntoIterator<Item = impl Display>) -> String {
    let names: Vec<_> = items.into_iter().map(|it| it.to_string()).collect();
    match &names[..] {
        [a, b] => format!("{a} and {b}"),
        [a, b, c] => format!("{a}, {b} and {c}"),
        [a, b, rest @ ..] => format!("{a}, {b} and {} more", rest.len()),
        _ => names.concat(),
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
