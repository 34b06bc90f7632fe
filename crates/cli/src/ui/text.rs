//! Styles, escaping and small formatters.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};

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
    fn sizes_use_binary_units() {
        assert_eq!(
            [0, 1023, 1536, 24 << 30].map(bytes),
            ["0 B", "1023 B", "1.5 KiB", "24 GiB"]
        );
    }
}
