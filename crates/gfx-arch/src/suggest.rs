//! Finding what a mistyped word was meant to be.

use strsim::{levenshtein, osa_distance};

/// The candidate nearest to `word`, if it is near enough to be a slip of the fingers.
///
/// Letter case is ignored, and the first of equally near candidates wins.
///
/// ```
/// assert_eq!(gfx_arch::closest("rocbals", ["rocwmma", "rocblas"]), Some("rocblas"));
/// assert_eq!(gfx_arch::closest("cudnn", ["rocwmma", "rocblas"]), None);
/// ```
pub fn closest<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let limit = if word.len() < 6 { EDIT } else { 2 * EDIT };
    candidates
        .into_iter()
        .filter(|it| it.as_ref().len().abs_diff(word.len()) <= 2)
        .map(|it| (distance(word, it.as_ref()), it))
        .filter(|(distance, _)| *distance <= limit)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, it)| it)
}

const EDIT: usize = 3;
/// Swapped neighbours and look-alike characters are likelier than other slips, so they cost less.
const LIKELY_EDIT: usize = 2;

fn distance(a: &str, b: &str) -> usize {
    let [a, b] = [a, b].map(str::to_ascii_lowercase);
    let as_digits = |text: &str| text.replace('o', "0").replace(['l', 'i'], "1");
    let edits = osa_distance(&a, &b);
    let swaps = levenshtein(&a, &b) - edits;
    let look_alikes = edits.saturating_sub(osa_distance(&as_digits(&a), &as_digits(&b)));
    edits * EDIT - (swaps + look_alikes) * (EDIT - LIKELY_EDIT)
}
