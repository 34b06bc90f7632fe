//! What one name can mean.

use crate::data::chips::CHIPS;
use crate::index::Index;
use crate::short_name::ShortName;
use crate::{Gpu, ParseError, ParseErrorKind, Processor, Product, closest};

/// The GPUs that a product's name, a series or a code name can mean; none if it is not known.
pub(super) fn meanings(name: &str) -> Vec<Gpu> {
    let Some(short) = ShortName::new(name) else {
        return Vec::new();
    };
    let mut chips = chips_named(&short).peekable();
    if let Some(product) = Product::named(&short) {
        // `Vega 10` may be the chip, and `Radeon Vega 10 Graphics` may not.
        let is_spelt_out = || {
            let name = name.to_ascii_lowercase();
            let mut words = product.name().split(' ').skip(1);
            words.all(|word| name.contains(&word.to_ascii_lowercase()))
        };
        return match chips.peek() {
            Some(_) if !is_spelt_out() => sold_as(product).chain(chips).collect(),
            _ => sold_as(product).collect(),
        };
    }
    if chips.peek().is_some() {
        return chips.collect();
    }
    let short = short.as_str();
    // A Ryzen PRO has the graphics of the Ryzen with its number.
    if (short.starts_with("ai") || short.starts_with("ryzen")) && short.contains("pro") {
        let plain = meanings(&short.replacen("pro", "", 1)).into_iter();
        return plain.map(|it| it.processor().into()).collect();
    }
    // A number alone that starts only one name may as well be another's: the Radeon 610 is no 610M.
    let models: Vec<_> = models_of(short).collect();
    match models.len() == 1 && short.starts_with(|c: char| c.is_ascii_digit()) {
        true => Vec::new(),
        false => models.into_iter().flat_map(sold_as).collect(),
    }
}

fn sold_as(product: &'static Product) -> impl Iterator<Item = Gpu> {
    (product.processors()).map(move |it| Gpu::new(it.into(), Some(product)))
}

/// The products that are `series` with letters after its number, as `mi300x` is to `mi300`.
fn models_of(series: &str) -> impl Iterator<Item = &'static Product> {
    let letters = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphabetic());
    let is_numbered = matches!(series.as_bytes(), [.., b'0'..=b'9', b'0'..=b'9']);
    Product::short_names()
        .take_while(move |_| is_numbered)
        .filter(move |(name, _)| name.strip_prefix(series).is_some_and(letters))
        .map(|(_, product)| product)
}

fn chips_named(short: &ShortName) -> impl Iterator<Item = Gpu> {
    let is_it = |name: &&str| ShortName::new(name).is_some_and(|it| it.as_str() == short.as_str());
    let chips = CHIP_INDEX.rows(short.hash()).map(|row| &CHIPS[row]);
    chips
        .filter(move |chip| chip.names.iter().any(is_it))
        .map(|chip| chip.processor.into())
}

/// The error for text that names no GPU, with a suggestion.
pub(super) fn unknown(text: &str) -> ParseError {
    let short = ShortName::new(text);
    let is_bare_brand = short.is_some_and(|it| it.as_str().is_empty());
    if is_bare_brand && text.to_ascii_lowercase().contains("radeon") {
        let problem = "is the name of many GPUs; give the target, which `rocminfo` prints, or the line of `lspci -nn`";
        return ParseError::new(ParseErrorKind::Gpu, text, problem);
    }
    let short = short.as_ref().map_or("", ShortName::as_str);
    let nearest = closest(short, Product::short_names().map(|(name, _)| name));
    let product = models_of(short)
        .next()
        .or_else(|| Product::named(&ShortName::new(nearest?)?));
    let target = Processor::nearest(text).map(|it| it.to_string());
    let problem = "is not a known AMD GPU, target or PCI id";
    ParseError::new(ParseErrorKind::Gpu, text, problem)
        .suggest(target.or_else(|| Some(product?.name().to_owned())))
}

const CHIP_NAMES: usize = {
    let (mut count, mut row) = (0, 0);
    while row < CHIPS.len() {
        count += CHIPS[row].names.len();
        row += 1;
    }
    count
};

static CHIP_INDEX: Index<CHIP_NAMES> = {
    let mut pairs = [(0, 0); CHIP_NAMES];
    let (mut filled, mut row) = (0, 0);
    while row < CHIPS.len() {
        let mut rest = CHIPS[row].names;
        while let [name, tail @ ..] = rest {
            let short = ShortName::new(name).expect("a shorter code name");
            pairs[filled] = (short.hash(), row as u16);
            (filled, rest) = (filled + 1, tail);
        }
        row += 1;
    }
    Index::new(pairs)
};
