//! Errors that name their own remedy.

use rocmkit_compat::Finding;

use super::matched::MatchedError;
use crate::codes::SETTING_NEEDED;

/// What a message has before the assignment that it asks for.
const ASKS: &[&str] = &["set ", "by setting", "export ", "please", "requires"];
/// What a message has before an assignment that it refuses.
const REFUSES: &[&str] = &["unset ", "not set ", "n't set ", "remove "];

/// An error that asks for one of ROCm's variables, as in "please set VLLM_ROCM_USE_AITER=1".
pub(crate) fn setting(error: &MatchedError<'_>) -> Option<Finding> {
    let window = error.window;
    let before = window.line_before().to_lowercase();
    let last_sentence = before.rsplit(". ").next()?;
    let has = |words: &[&str]| words.iter().any(|it| last_sentence.contains(it));
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let text = format!("{}{}", window.matched, window.line_after());
    let (name, rest) = text.split_once('=')?;
    let value = rest.split(|c| !is_word(c)).next()?;
    let is_whole = !before.ends_with(is_word) && name.chars().all(is_word) && !value.is_empty();
    (is_whole && has(ASKS) && !has(REFUSES)).then(|| {
        let message = format!("this model or option needs {name}={value} on ROCm");
        Finding::error(SETTING_NEEDED, message)
            .with_fix(error.context.set(&format!("{name}={value}")))
    })
}
