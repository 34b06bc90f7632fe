//! Finding what a mistyped word was meant to be.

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
        .map(|it| (distance(word.as_bytes(), it.as_ref().as_bytes()), it))
        .filter(|(distance, _)| *distance <= limit)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, it)| it)
}

const EDIT: usize = 3;
/// Swapped neighbours and look-alike characters are likelier than other slips, so they cost less.
const LIKELY_EDIT: usize = 2;

fn distance(a: &[u8], b: &[u8]) -> usize {
    let (a, b) = (a.to_ascii_lowercase(), b.to_ascii_lowercase());
    let mut cost = vec![vec![0; b.len() + 1]; a.len() + 1];
    for i in 0..=a.len() {
        for j in 0..=b.len() {
            if i == 0 || j == 0 {
                cost[i][j] = (i + j) * EDIT;
                continue;
            }
            let replace = match (a[i - 1], b[j - 1]) {
                (x, y) if x == y => 0,
                (b'o', b'0') | (b'l' | b'i', b'1') => LIKELY_EDIT,
                _ => EDIT,
            };
            let mut best =
                (cost[i - 1][j - 1] + replace).min(cost[i - 1][j].min(cost[i][j - 1]) + EDIT);
            if i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] {
                best = best.min(cost[i - 2][j - 2] + LIKELY_EDIT);
            }
            cost[i][j] = best;
        }
    }
    cost[a.len()][b.len()]
}
