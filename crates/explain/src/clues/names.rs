//! What to search a log for, so that every name that [`Gpu`] parses is found.

use gfx_arch::{Gpu, Product};

use crate::read::Window;

/// No product's name has more words.
const MAX_WORDS: usize = 6;

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
}

fn first_word(product: &Product) -> &'static str {
    words(product.name()).next().unwrap_or_default()
}

/// The first words that several products share.
pub(super) fn brands() -> Vec<&'static str> {
    let mut firsts: Vec<_> = Product::all().iter().map(first_word).collect();
    firsts.sort_unstable();
    let shared = firsts.chunk_by(|a, b| a == b).filter(|run| run.len() > 1);
    shared.map(|run| run[0]).collect()
}

/// From each word of a product's name but its brand, the shortest text that names a GPU:
/// `RX 7900` and `7900 XTX`, or `MI300` of `MI300X`. Also the code names, and the starts of all
/// these as they are written with dashes or underscores.
pub(super) fn models() -> Vec<String> {
    let brands = brands();
    let shortest = |rest: &'static str| {
        let bytes = rest.as_bytes();
        let is_end = |&at: &usize| match bytes.get(at) {
            Some(next) => {
                *next == b' ' || (bytes[at - 1].is_ascii_digit() && !next.is_ascii_digit())
            }
            None => true,
        };
        let mut starts = (1..=rest.len()).filter(is_end).map(|at| &rest[..at]);
        starts.find(|start| gpu_named(start).is_some())
    };
    let mut models = Vec::from_iter(Gpu::code_names().filter(|it| gpu_named(it).is_some()));
    for product in Product::all() {
        let name = product.name();
        let later = name.match_indices(' ').map(|(at, _)| &name[at + 1..]);
        let whole = (!brands.contains(&first_word(product))).then_some(name);
        for rest in later.chain(whole) {
            let start = shortest(rest);
            // `7600M` is no whole word of `7600MXT`.
            let is_cut = start.is_some_and(|it| it.ends_with(char::is_alphabetic));
            models.extend(start.into_iter().chain(is_cut.then_some(rest)));
        }
    }
    let joined = models
        .iter()
        .flat_map(|model| ['-', '_'].map(|gap| joined(model, gap)));
    let mut all = Vec::from_iter(
        joined
            .flatten()
            .chain(models.iter().map(|&it| it.to_owned())),
    );
    all.sort_unstable();
    all.dedup();
    all
}

/// `RX-7` for `RX 7900`, and `MI-3` for `MI300`.
fn joined(model: &str, gap: char) -> Option<String> {
    let instinct = || Some(("MI", model.strip_prefix("MI")?));
    let (first, rest) = model.split_once(' ').or_else(instinct)?;
    Some(format!("{first}{gap}{}", rest.get(..1)?))
}

/// The GPU that `text` names. A log is full of numbers and words, so `7900` and `Vega` name none.
fn gpu_named(text: &str) -> Option<Gpu> {
    if !text.contains(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    let gpu = Gpu::named(text)?;
    let ends_its_name = || {
        let mut pairs = words(gpu.name().unwrap_or_default())
            .rev()
            .zip(words(text).rev());
        words(text).count() > 1 && pairs.all(|(own, word)| own.eq_ignore_ascii_case(word))
    };
    let is_code_name = gpu.name().is_none();
    (is_code_name || text.contains(|c: char| c.is_ascii_digit()) || ends_its_name()).then_some(gpu)
}

/// A name that starts at a hit.
pub(super) struct Name<'a> {
    pub(super) gpu: Gpu,
    /// How far it goes on after the hit.
    pub(super) extra_len: usize,
    /// The text after it.
    pub(super) rest: &'a str,
}

/// The longest name that starts at the hit. It may end where two lines were joined.
pub(super) fn name_at(window: &Window) -> Option<Name<'_>> {
    let readings = [Some(&*window.after), window.until_join()]
        .into_iter()
        .flatten();
    readings
        .filter_map(|after| longest(&window.matched, after))
        .max_by_key(|name| name.extra_len)
}

fn longest<'a>(start: &str, after: &'a str) -> Option<Name<'a>> {
    let marks = ["(TM)", "(tm)", "(R)", "™", "®"];
    let after = (marks.iter().find_map(|mark| after.strip_prefix(mark))).unwrap_or(after);
    let is_part =
        |c: char| c.is_ascii_alphanumeric() || c.is_ascii_whitespace() || "+-_".contains(c);
    let run = after.split(|c| !is_part(c)).next()?.as_bytes();
    let is_end = |&at: &usize| {
        !run.get(at).is_some_and(u8::is_ascii_alphanumeric)
            && (at == 0 || run[at - 1].is_ascii_alphanumeric())
    };
    let ends: Vec<_> = (0..=run.len()).filter(is_end).take(MAX_WORDS).collect();
    ends.into_iter().rev().find_map(|end| {
        let (name, rest) = (format!("{start}{}", &after[..end]), &after[end..]);
        // "RX Vega 7" is another GPU than "RX Vega".
        let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
        let next = rest.strip_prefix(' ').and_then(|rest| rest.get(..1));
        let is_cut = !has_digit(&name) && next.is_some_and(has_digit);
        let gpu = gpu_named(&name).filter(|_| !is_cut)?;
        Some(Name {
            gpu,
            extra_len: end,
            rest,
        })
    })
}
