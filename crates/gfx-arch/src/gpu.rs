//! From what a person calls a GPU to its target.

use std::fmt;
use std::str::FromStr;

use crate::data::chips::CHIPS;
use crate::short_name::ShortName;
use crate::{ParseError, ParseErrorKind, Processor, Product, TargetId, closest};

/// A GPU, parsed from a target id, a product name, a chip's code name or a PCI id.
///
/// A name that fits several products of one target, such as `MI300`, gives that target and no
/// product. One that fits several targets is an error.
///
/// ```
/// use gfx_arch::Gpu;
///
/// for name in ["7900xtx", "AMD Radeon RX 7900 XTX", "1002:744c:c8"] {
///     assert_eq!(name.parse::<Gpu>()?.to_string(), "Radeon RX 7900 XTX (gfx1100)");
/// }
/// assert_eq!("GFX90A:xnack-".parse::<Gpu>()?.to_string(), "gfx90a:xnack-");
/// assert_eq!("MI300Z".parse::<Gpu>().unwrap_err().suggestion(), Some("Instinct MI300X"));
/// # Ok::<(), gfx_arch::ParseError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gpu {
    target: TargetId,
    product: Option<&'static Product>,
}

impl Gpu {
    /// The GPU with this PCI device id (the vendor is 0x1002). The revision picks among the
    /// products that share the id; where it does not, there is a target but no product.
    pub fn from_pci(device: u16, revision: Option<u8>) -> Option<Self> {
        let (mut processor, mut product, mut matches) = (None, None, 0);
        for candidate in Product::with_pci_device(device) {
            processor = Some(candidate.first_processor());
            if revision.is_none_or(|revision| candidate.has_revision(device, revision)) {
                product = Some(candidate);
                matches += 1;
            }
        }
        let of_chip = || Some(CHIPS.iter().find(|it| it.pci.contains(&device))?.processor);
        Some(Self {
            target: processor.or_else(of_chip)?.into(),
            product: product.filter(|_| matches == 1),
        })
    }

    /// Its target, with only the features that were written. See [`TargetId::with_defaults`].
    pub const fn target(&self) -> TargetId {
        self.target
    }

    /// Its processor.
    pub const fn processor(&self) -> Processor {
        self.target.processor()
    }

    /// The product, if the name picks out one.
    pub const fn product(&self) -> Option<&'static Product> {
        self.product
    }

    /// The product's marketing name, if the name picks out one.
    pub fn name(&self) -> Option<&'static str> {
        self.product.map(Product::name)
    }

    /// Whether it is part of an APU; `None` where the name does not settle that.
    pub fn integrated(&self) -> Option<bool> {
        let by_target = || self.processor().facts()?.integrated();
        self.product.map(Product::integrated).or_else(by_target)
    }

    /// The one target that all of `products` have.
    fn among(text: &str, products: &[&'static Product]) -> Result<Self, ParseError> {
        let processor = products[0].first_processor();
        if products.iter().all(|it| it.processor() == Some(processor)) {
            let product = (products.len() == 1).then_some(products[0]);
            return Ok(Self {
                target: processor.into(),
                product,
            });
        }
        // A longer name may settle it, as the 12GB does for the RX 6750 GRE.
        let start = format!("{} ", products[0].name());
        let longer = Vec::from_iter(
            Product::all()
                .iter()
                .filter(|it| it.name().starts_with(&start)),
        );
        let products = if products.len() == 1 && !longer.is_empty() {
            &longer
        } else {
            products
        };
        let meanings: Vec<_> = products
            .iter()
            .flat_map(|it| {
                it.processors()
                    .map(|target| format!("{} ({target})", it.name()))
            })
            .collect();
        let problem = format!(
            "could be {}; give the target instead",
            meanings.join(" or ")
        );
        Err(ParseError::new(ParseErrorKind::Ambiguous, text, problem))
    }

    /// The GPU that a product's name means, as `parse` gives it, without the cost of a suggestion.
    #[doc(hidden)]
    pub fn named(text: &str) -> Option<Self> {
        match Product::named(text) {
            Some(product) => Self::among(text, &[product]).ok(),
            None => Self::search(text).ok()?.ok(),
        }
    }

    /// The slow path, for names that say more or less than the table's. The outer error is for
    /// text that names nothing, with the one product that it is the start of, if there is one.
    fn search(text: &str) -> Result<Result<Self, ParseError>, Option<&'static Product>> {
        let lower = text.to_ascii_lowercase();
        // A CPU's name ends in that of its graphics: "Ryzen 7 7840U w/ Radeon 780M Graphics".
        let parts = [" w/ ", " with "]
            .iter()
            .find_map(|word| lower.split_once(word));
        let without_memory = lower.strip_suffix("gb").map(|rest| {
            rest.trim_end()
                .trim_end_matches(|c: char| c.is_ascii_digit())
        });
        let shorter = parts
            .into_iter()
            .flat_map(<[&str; 2]>::from)
            .chain(without_memory);
        if let Some(product) = shorter.filter_map(Product::named).next() {
            return Ok(Self::among(text, &[product]));
        }

        let short = ShortName::new(text);
        let short = short.as_ref().map_or("", ShortName::as_str);
        let models: Vec<_> = Product::short_names()
            .filter(|(name, _)| is_model_of(name, short))
            .map(|(_, product)| product)
            .collect();
        match models[..] {
            [] | [_] => Err(models.first().copied()),
            _ => Ok(Self::among(text, &models)),
        }
    }

    /// The target of the chip with this code name, such as `Strix Halo` or `navi31`.
    fn of_chip(text: &str) -> Option<Self> {
        let short = ShortName::new(text)?;
        let is_it =
            |name: &&str| ShortName::new(name).is_some_and(|it| it.as_str() == short.as_str());
        let chip = CHIPS.iter().find(|it| it.names.iter().any(is_it))?;
        Some(chip.processor.into())
    }

    /// The error for text that names no GPU, with a suggestion.
    fn unknown(text: &str, model: Option<&'static Product>) -> ParseError {
        let short = ShortName::new(text);
        let short = short.as_ref().map_or("", ShortName::as_str);
        let nearest = closest(short, Product::short_names().map(|(name, _)| name));
        let product = model.or_else(|| Product::named(nearest?));
        let target = Processor::nearest(text).map(|it| it.to_string());
        let problem = "is not a known AMD GPU, target or PCI id";
        ParseError::new(ParseErrorKind::Gpu, text, problem)
            .suggest(target.or_else(|| Some(product?.name().to_owned())))
    }
}

/// Whether `name` is `series` with letters after its number, as `mi300x` is to `mi300`.
fn is_model_of(name: &str, series: &str) -> bool {
    let letters = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphabetic());
    series.ends_with(|c: char| c.is_ascii_digit()) && name.strip_prefix(series).is_some_and(letters)
}

/// Device and revision of `744c`, `0x744C`, `1002:744c`, `[1002:744c]` or `1002:744c:c8`.
fn parse_pci(text: &str) -> Option<(u16, Option<u8>)> {
    fn hex(part: &str, digits: usize) -> Option<u16> {
        let part = part
            .strip_prefix("0x")
            .or(part.strip_prefix("0X"))
            .unwrap_or(part);
        (part.len() == digits).then(|| u16::from_str_radix(part, 16).ok())?
    }
    let mut parts = text.trim_matches(['[', ']']).split(':');
    let mut device = hex(parts.next()?, 4)?;
    if device == 0x1002 {
        device = hex(parts.next()?, 4)?;
    }
    let revision = match parts.next() {
        Some(part) => Some(u8::try_from(hex(part, 2)?).ok()?),
        None => None,
    };
    parts.next().is_none().then_some((device, revision))
}

impl FromStr for Gpu {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.trim();
        let prefix = text.get(..3).unwrap_or_default();
        if prefix.eq_ignore_ascii_case("gfx") {
            return TargetId::parse_checked(text).map(Self::from);
        }
        // Four digits alone are a model number first, and only then a PCI id.
        let pci =
            || parse_pci(text).and_then(|(device, revision)| Self::from_pci(device, revision));
        if (text.as_bytes().contains(&b':') || prefix.starts_with("0x"))
            && let Some(gpu) = pci()
        {
            return Ok(gpu);
        }
        if let Some(product) = Product::named(text) {
            return Self::among(text, &[product]);
        }
        let searched = || Self::search(text).map_err(|model| Self::unknown(text, model))?;
        pci()
            .or_else(|| Self::of_chip(text))
            .map_or_else(searched, Ok)
    }
}

impl From<TargetId> for Gpu {
    fn from(target: TargetId) -> Self {
        Self {
            target,
            product: None,
        }
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.pad(&format!("{name} ({})", self.target)),
            None => self.target.fmt(f),
        }
    }
}

impl From<Processor> for Gpu {
    fn from(processor: Processor) -> Self {
        TargetId::new(processor).into()
    }
}
