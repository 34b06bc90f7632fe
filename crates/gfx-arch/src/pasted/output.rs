//! The GPUs in several lines of a tool.

use super::line::{self, Line};
use super::names;
use super::parts::Parts;
use crate::{Gpu, ParseError};

/// Signs that a line is about an AMD GPU. The numbers are `lspci -n`'s classes of GPUs.
#[rustfmt::skip]
const GPU_SIGNS: &[&str] = &["Radeon", "Instinct", "AMD/ATI", " 0300: 1002:", " 0380: 1002:", " 1200: 1002:"];
/// Labels of lines that describe a device which another line may tell better.
const FIELDS: &[&str] = &["name", "series", "model", "vendor", "description"];

/// Lines go with the GPU before them for as long as they agree with it.
pub(super) fn gpus(lines: &[&str]) -> Result<Vec<Gpu>, ParseError> {
    let (mut gpus, mut of_cpu): (Vec<(Parts, &str)>, _) = (Vec::new(), None);
    let (mut unnamed, mut named_labels) = (None, Vec::new());
    for &text in lines {
        let lower = text.to_ascii_lowercase();
        let label = lower
            .rsplit_once([':', '='])
            .map_or("", |it| it.0)
            .trim_end();
        let parts = match line::read(text)? {
            // A subsystem is the board, whose name is often that of another with its id.
            Line::Gpu(parts) if !lower.starts_with("sub") => parts,
            _ => continue,
        };
        if lower.contains("ryzen") {
            // Its graphics may be switched off. If they are not, they have lines of their own.
            of_cpu = of_cpu.or((!parts.parts.is_empty()).then_some((parts, text)));
        } else if parts.parts.is_empty() {
            if GPU_SIGNS.iter().any(|it| text.contains(it)) {
                if !FIELDS.iter().any(|it| label.contains(it)) {
                    return Err(names::unknown(text));
                }
                unnamed = Some((label.to_owned(), text));
            }
            if let Some((last, _)) = gpus.last_mut() {
                last.append(parts);
            }
        } else if !parts.agreed().any(|it| it.processor().is_generic()) {
            named_labels.push(label.to_owned());
            let agrees = |last: &Parts| parts.agreed().any(|it| last.allows(it.processor()));
            match gpus.last_mut() {
                // `rocminfo` gives this after the target, so a difference shows an override.
                Some((last, _)) if agrees(last) || label.contains("marketing name") => {
                    last.append(parts)
                }
                _ => gpus.push((parts, text)),
            }
        }
    }
    // One label on two lines is of two GPUs, and no other line has told the second.
    if let Some((_, text)) = unnamed.filter(|it| gpus.len() == 1 && named_labels.contains(&it.0)) {
        return Err(names::unknown(text));
    }
    gpus.extend(of_cpu.filter(|_| gpus.is_empty()));
    gpus.iter().map(|(parts, text)| parts.gpu(text)).collect()
}
