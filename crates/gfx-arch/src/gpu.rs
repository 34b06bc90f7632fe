//! A GPU: its target, and the product if that is known.

use std::fmt;

use crate::data::chips::CHIPS;
use crate::{Processor, Product, TargetId};

/// A GPU, parsed from a target id, a product name, a chip's code name, a PCI id, or a tool's line
/// that holds any of those.
///
/// A name that fits several products of one target, such as `MI300`, gives that target and no
/// product. One that fits several targets is an error, and so is a line whose parts disagree.
///
/// ```
/// use gfx_arch::Gpu;
///
/// for name in ["7900xtx", "1002:744c:c8", "deviceName = AMD Radeon RX 7900 XTX (RADV NAVI31)"] {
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
    pub(crate) const fn new(target: TargetId, product: Option<&'static Product>) -> Self {
        Self { target, product }
    }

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
