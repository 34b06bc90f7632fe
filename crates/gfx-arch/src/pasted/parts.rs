//! What the parts of a text say of one GPU, and the GPU on which they agree.

use crate::{Feature, Gpu, ParseError, ParseErrorKind, Processor, Product, Setting, TargetId};

/// A target, a name or a PCI id.
pub(super) struct Part {
    /// What it can mean. There is at least one.
    pub(super) meanings: Vec<Gpu>,
    /// Whether it is one of a chip's several products, as in `RX 7700 XT / 7800 XT`.
    pub(super) is_listed: bool,
}

#[derive(Default)]
pub(super) struct Parts {
    pub(super) parts: Vec<Part>,
    pub(super) features: Vec<(Feature, Setting)>,
    pub(super) revision: Option<u8>,
}

impl Parts {
    pub(super) fn add(&mut self, meanings: Vec<Gpu>) {
        let is_listed = false;
        self.parts.push(Part {
            meanings,
            is_listed,
        });
    }

    pub(super) fn append(&mut self, other: Self) {
        self.parts.extend(other.parts);
        self.features.extend(other.features);
        self.revision = self.revision.or(other.revision);
    }

    /// The meanings of the first part whose processor every part allows.
    pub(super) fn agreed(&self) -> impl Iterator<Item = Gpu> + Clone {
        let first = self.parts.iter().take(1).flat_map(|it| &it.meanings);
        first.copied().filter(|it| self.allows(it.processor()))
    }

    pub(super) fn allows(&self, processor: Processor) -> bool {
        let has_it = |part: &Part| part.meanings.iter().any(|it| it.processor() == processor);
        self.parts.iter().all(has_it)
    }

    /// The one GPU that all parts of `text` allow.
    pub(super) fn gpu(&self, text: &str) -> Result<Gpu, ParseError> {
        let refuse = |problem| Err(ParseError::new(ParseErrorKind::Ambiguous, text, problem));
        let Some(processor) = self.agreed().next().map(|it| it.processor()) else {
            let named = self.parts.iter().map(|it| either(&it.meanings));
            return refuse(format!(
                "names GPUs that differ: {}; give one. HSA_OVERRIDE_GFX_VERSION makes a GPU report another's target",
                distinct(named).join(" and ")
            ));
        };
        if self.agreed().any(|it| it.processor() != processor) {
            let meanings = either(&Vec::from_iter(self.agreed().map(with_longer_name)));
            return refuse(format!("could be {meanings}; give the target instead"));
        }
        let mut target = TargetId::new(processor);
        for &(feature, setting) in &self.features {
            if ![Setting::Any, setting].contains(&target.setting(feature)) {
                let problem = format!("sets {feature} both on and off");
                return Err(ParseError::new(ParseErrorKind::Feature, text, problem));
            }
            target = target.with(feature, setting);
        }
        Ok(Gpu::new(target.checked(text)?, self.product(processor)))
    }

    /// The product that the revision picks, or else the first that a part names alone.
    fn product(&self, processor: Processor) -> Option<&'static Product> {
        let products = |part| products_of(part, processor);
        let by_revision = self.revision.and_then(|revision| {
            let devices = self.parts.iter().flat_map(products);
            let devices = devices.flat_map(Product::pci_devices);
            let gpus = devices.filter_map(|it| Gpu::from_pci(it, Some(revision)));
            only(
                gpus.filter(|it| it.processor() == processor)
                    .filter_map(|it| it.product()),
            )
        });
        let mut alone = self.parts.iter().filter(|it| !it.is_listed);
        by_revision.or_else(|| alone.find_map(|part| only(products(part))))
    }
}

fn products_of(part: &Part, processor: Processor) -> impl Iterator<Item = &'static Product> {
    let meanings = part.meanings.iter();
    meanings.filter_map(move |it| it.product().filter(|_| it.processor() == processor))
}

fn only(mut products: impl Iterator<Item = &'static Product>) -> Option<&'static Product> {
    let first = products.next()?;
    products
        .all(|it| it.name() == first.name())
        .then_some(first)
}

/// A longer name may settle the target, as the 12GB does for the RX 6750 GRE.
fn with_longer_name(gpu: Gpu) -> Gpu {
    let is_longer = |it: &&Product| {
        let rest = gpu.name().and_then(|name| it.name().strip_prefix(name));
        rest.is_some_and(|rest| rest.ends_with("GB"))
    };
    let longer = Product::with_processor(gpu.processor()).find(is_longer);
    Gpu::new(gpu.target(), longer.or(gpu.product()))
}

fn either(meanings: &[Gpu]) -> String {
    distinct(meanings.iter().map(Gpu::to_string)).join(" or ")
}

fn distinct(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
