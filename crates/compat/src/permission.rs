//! What this user may not read. That is never taken for absent or damaged.

use crate::{Code, Finding};

const DENIED: &str = "Permission denied";
pub(crate) const FIX: &str =
    "ask its owner for the right to read it, or run rocmkit as a user who has that";

/// Whether the cause of a failed read is a lack of permission, in the words of Unix or of Windows.
pub(crate) fn is_denied(cause: &str) -> bool {
    cause.contains(DENIED) || cause.contains("Access is denied")
}

pub(crate) fn could_not_look(code: Code, message: &str, places: &[&String]) -> Finding {
    let lines = places
        .iter()
        .map(|it| format!("could not look into {it}: {DENIED}"));
    lines
        .fold(Finding::warning(code, message), Finding::with_evidence)
        .with_fix(FIX)
}
