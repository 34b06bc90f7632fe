//! Styles, escaping and small formatters.

use std::borrow::Cow;
use std::fmt::{Display, Write};
use std::sync::LazyLock;

use anstyle::{AnsiColor, Reset, Style};

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const RED: Style = AnsiColor::Red.on_default().bold();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default().bold();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const CYAN: Style = AnsiColor::Cyan.on_default().bold();

/// `text`, escaped, in a style.
pub(crate) fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", escape(&text.to_string()))
}

/// Characters that a terminal acts on, or that reorder or break the text around them.
fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Makes text from a file or a user safe to show on one line of a terminal.
pub(crate) fn escape(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if is_active(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    Cow::Owned(escaped)
}

/// All that is printed passes through here: [`escape`], but for line breaks and our own styles.
pub(super) fn guard(mut text: &str) -> String {
    static STYLES: LazyLock<Vec<String>> = LazyLock::new(|| {
        let all = [BOLD, DIM, RED, GREEN, YELLOW, CYAN].map(|it| it.to_string());
        all.into_iter().chain([Reset.to_string()]).collect()
    });
    let mut guarded = String::with_capacity(text.len());
    while let Some(at) = text.find(['\n', '\x1b']) {
        let (before, rest) = text.split_at(at);
        let kept = STYLES.iter().map(String::as_str).chain(["\n"]);
        let kept = kept
            .filter(|it| rest.starts_with(it))
            .max_by_key(|it| it.len());
        guarded += &escape(before);
        guarded += &kept.map_or_else(|| escape(&rest[..1]), Cow::from);
        text = &rest[kept.map_or(1, str::len)..];
    }
    guarded + &escape(text)
}

/// Spells as `\uXXXX` the active characters that JSON allows unescaped in a string.
pub(super) fn escape_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c != '\n' && is_active(c) {
            let _ = write!(escaped, "\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// `1 library`, `3 libraries`.
pub(crate) fn count(n: usize, one: &str, many: &str) -> String {
    format!("{n} {}", if n == 1 { one } else { many })
}

pub(crate) fn join(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    let items: Vec<_> = items.into_iter().map(|it| it.to_string()).collect();
    items.join(separator)
}

/// A size in binary units, such as `1.5 GiB`.
pub(crate) fn bytes(n: u64) -> String {
    let units = ["B", "KiB", "MiB", "GiB", "TiB"];
    let power = (n.max(1).ilog2() / 10).min(4);
    let value = format!("{:.1}", n as f64 / 1024f64.powi(power as i32));
    format!("{} {}", value.trim_end_matches(".0"), units[power as usize])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_controls_become_text() {
        assert_eq!(
            escape("a\x1b[2J\n\u{9b}\u{202e}＊"),
            r"a\u{1b}[2J\n\u{9b}\u{202e}＊"
        );
        assert_eq!(escape_json("\"\u{9b}\"\n"), "\"\\u009b\"\n");
    }

    #[test]
    fn only_lines_and_our_styles_pass_the_guard() {
        let ours = format!("{}\n{}", paint(RED, "a"), paint(BOLD, "b"));
        assert_eq!(guard(&ours), ours);
        assert_eq!(guard("\x1b[8m\r\u{202e}"), r"\u{1b}[8m\r\u{202e}");
    }

    #[test]
    fn sizes_use_binary_units() {
        assert_eq!(
            [0, 1023, 1536, 24 << 30].map(bytes),
            ["0 B", "1023 B", "1.5 KiB", "24 GiB"]
        );
    }
}
