//! The products that a log names, and text that only looks like one.

use gfx_arch::TargetId;

use super::facts::{Clues, LoggedGpu, Mark, push_new};
use super::gpus::{index_in, target_at, targets_in};
use super::names::{Name, name_at};
use crate::read::{Hit, Window, ends_in_count, squeeze};

/// The brand of CPUs, whose graphics may be switched off.
const CPU: &str = "ryzen";
/// Words before and after a name that make a GPU of what could be a size, a time or a version.
const GPU_BEFORE: &[&str] = &["on", "my", "amd", "gpu", "igpu", "card", "device"];
const GPU_AFTER: &[&str] = &["gpu", "igpu", "apu", "graphics"];
/// Words after a number that show it to be an amount, as in `780M tokens` and `RX 580 packets`.
#[rustfmt::skip]
const AMOUNTS: &[&str] = &[
    "b", "kb", "kib", "mb", "mib", "bytes", "packets", "tx", "used", "free", "total", "of",
    "tokens", "param", "params", "parameter", "parameters", "model", "samples", "examples", "images", "rows", "steps",
];

/// Whether a hit can start a name: it is not within a number, a hash or a path, and is not `780 ms`.
pub(super) fn starts_a_word(text: &[u8], hit: Hit) -> bool {
    let is_joined = |byte: &u8| byte.is_ascii_alphanumeric() || b"./\\+".contains(byte);
    let is_unit = matches!(
        text[hit.start..hit.end],
        [b'0'..=b'9', .., b'M' | b'm' | b'S' | b's']
    ) && text.get(hit.end).is_some_and(u8::is_ascii_alphanumeric);
    let before = &text[..hit.start];
    !is_unit && (!before.last().is_some_and(is_joined) || ends_in_count(before))
}

/// The words of the line before a hit, from the nearest, in lower case.
fn words_before(window: &Window) -> impl Iterator<Item = String> {
    let words = window
        .line_before()
        .rsplit(|c: char| !c.is_ascii_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(str::to_ascii_lowercase)
}

/// Whether the name is a CPU's, or that of the graphics in one: "Ryzen 7 7840U w/ Radeon 780M".
fn is_of_cpu(window: &Window) -> bool {
    let mut before = words_before(window).take(10);
    squeeze(&window.matched) == CPU
        || match before.next().as_deref() {
            Some("w") => true,
            Some("with") => before.any(|word| word == CPU || word == "processor" || word == "amd"),
            _ => false,
        }
}

/// The target that the log gives beside a product's name.
fn target_beside(window: &Window) -> Option<TargetId> {
    if squeeze(window.line_before()).starts_with("marketingname:") {
        // rocminfo gives the target as the agent's name, a line or two above.
        let lines = window.before.lines().rev().take(4);
        let mut names = lines.filter_map(|line| line.trim_start().strip_prefix("Name:"));
        return target_at(names.next()?.trim_start());
    }
    let line = window.line();
    let mut targets = targets_in(&line);
    let products = line.matches("Radeon").count() + line.matches("Instinct").count();
    targets
        .next()
        .filter(|_| targets.next().is_none() && products <= 1)
}

impl Clues {
    pub(super) fn brand(&mut self, window: &Window) {
        let product = name_at(window).map(|name| match name.rest.trim_start().starts_with('/') {
            // One of a chip's products, as lspci lists them: `RX 7700 XT / 7800 XT`.
            true => name.gpu.processor().into(),
            false => name.gpu,
        });
        if is_of_cpu(window) {
            return product
                .into_iter()
                .for_each(|it| push_new(&mut self.in_cpus, it));
        }
        // `radeon` alone is a kernel driver, and `instinct-mi300x` part of an address.
        let is_joined = window.after.starts_with(['-', '_']);
        if !window.matched.starts_with(char::is_uppercase) && (product.is_none() || is_joined) {
            return;
        }
        self.mark(Mark::AmdGpu);
        if let Some(product) = product.filter(|_| is_joined) {
            // The name of a host or of a file.
            push_new(&mut self.mentioned, product);
        } else if product.is_some() {
            self.add_gpu(LoggedGpu {
                target: target_beside(window),
                product,
                index: index_in(window.line_before()),
            });
        }
    }

    /// A name without its brand, which starts like `model`.
    pub(super) fn model(&mut self, model: &str, window: &Window) {
        let start = window.matched.as_str();
        let before: Vec<_> = words_before(window).take(2).collect();
        // The brand's own hit tells a card from a CPU's graphics. `Ryzen 5 5600XT` is neither.
        let ahead = squeeze(window.line_before());
        let is_branded = ahead.ends_with("radeon") || before.iter().any(|word| word == CPU);
        // lspci's lines are read whole, as bridges and audio functions have a chip's name too.
        let is_lspci = ahead.contains("[amd/ati]") || ahead.contains("inc.[amd]");
        // The search ignores blanks and bars, but `-w 7900` and `780 M` are no names.
        let is_split = start.split_whitespace().count() > model.split(' ').count();
        let is_capitals = start.bytes().take(2).all(|byte| byte.is_ascii_uppercase());
        if is_branded
            || is_lspci
            || (is_split && !is_capitals)
            || start.contains(['|', '"', '\'', '^'])
        {
            return;
        }
        let Some(Name {
            gpu,
            extra_len,
            rest,
        }) = name_at(window)
        else {
            return;
        };
        let is_bare = extra_len == 0 && !start.contains(' ');
        let next = rest.strip_prefix([' ', '-']).unwrap_or_default();
        let next = next.split(|c: char| !c.is_ascii_alphabetic()).next();
        let next = next.unwrap_or_default().to_ascii_lowercase();
        let is_lower = start.contains(|c: char| c.is_ascii_lowercase());
        let in_other_name = match rest.as_bytes() {
            // A path, or a list of what is supported, such as `MI250/MI300X`.
            [b'/' | b'\\' | b'+', ..] | [b'.', b'0'..=b'9', ..] => true,
            [b'.', b'a'..=b'z', ..] | [b'_', ..] => is_lower,
            _ => is_lower && window.before.ends_with('_'),
        };
        // A size, a time, a factor or a version; or a code name of one word, such as `Picasso`.
        let is_doubtful = is_bare
            && (start.bytes().all(|byte| byte.is_ascii_alphabetic())
                || matches!(
                    start.as_bytes(),
                    [b'0'..=b'9', .., b'M' | b'm' | b's']
                        | [b'0'..=b'9', _, _, b'x' | b'X']
                        | [b'v', ..]
                ));
        let is_introduced = before
            .first()
            .is_some_and(|word| GPU_BEFORE.contains(&&**word))
            || GPU_AFTER.contains(&&*next);
        let may_be_amount = is_doubtful || (model.starts_with("RX") && extra_len == 0);
        if in_other_name
            || (is_doubtful && !is_introduced)
            || (may_be_amount && AMOUNTS.contains(&&*next))
        {
            return;
        }
        let follows_number = before
            .first()
            .is_some_and(|word| word.parse::<u8>().is_ok());
        match index_in(window.line_before()).filter(|_| follows_number) {
            index @ Some(_) => self.add_gpu(LoggedGpu {
                target: target_beside(window),
                product: Some(gpu),
                index,
            }),
            None => push_new(&mut self.mentioned, gpu),
        }
    }
}
