//! Products by marketing name and PCI id.

use crate::Processor;
use crate::data::products::PRODUCTS;
use crate::short_name::ShortName;

/// A card, or a processor with integrated graphics, as it is sold. [`Gpu`](crate::Gpu) finds one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Product {
    name: &'static str,
    processor: Processor,
    alternative: Option<Processor>,
    integrated: bool,
    compute_units: Option<u32>,
    vram_gib: Option<u32>,
    pci: &'static [(u16, &'static [u8])],
    sources: &'static [&'static str],
}

pub(crate) const fn card(
    name: &'static str,
    target: &'static str,
    sources: &'static [&'static str],
) -> Product {
    Product {
        name,
        processor: Processor::from_static(target),
        alternative: None,
        integrated: false,
        compute_units: None,
        vram_gib: None,
        pci: &[],
        sources,
    }
}

pub(crate) const fn apu(
    name: &'static str,
    target: &'static str,
    sources: &'static [&'static str],
) -> Product {
    Product {
        integrated: true,
        ..card(name, target, sources)
    }
}

/// For writing rows.
impl Product {
    /// The name is also sold with another target. The row's PCI ids belong to the first.
    pub(crate) const fn or(self, target: &'static str) -> Self {
        Self {
            alternative: Some(Processor::from_static(target)),
            ..self
        }
    }

    pub(crate) const fn units(self, count: u32) -> Self {
        Self {
            compute_units: Some(count),
            ..self
        }
    }

    pub(crate) const fn gib(self, size: u32) -> Self {
        Self {
            vram_gib: Some(size),
            ..self
        }
    }

    pub(crate) const fn pci(self, pci: &'static [(u16, &'static [u8])]) -> Self {
        Self { pci, ..self }
    }
}

impl Product {
    /// Every product in the table.
    pub fn all() -> &'static [Self] {
        PRODUCTS
    }

    /// The products that are sold with this processor.
    pub fn with_processor(processor: Processor) -> impl Iterator<Item = &'static Self> + Clone {
        PRODUCTS
            .iter()
            .filter(move |it| it.processors().any(|it| it == processor))
    }

    /// The products with this PCI device id (the vendor is 0x1002). Several often share one.
    pub fn with_pci_device(device: u16) -> impl Iterator<Item = &'static Self> + Clone {
        let rows = PCI_INDEX.iter().filter(move |(id, _)| *id == device);
        rows.map(|(_, row)| &PRODUCTS[usize::from(*row)])
    }

    /// The marketing name, such as `Radeon RX 7900 XTX`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Its processor; `None` for the few names that are sold with more than one.
    pub fn processor(&self) -> Option<Processor> {
        self.alternative.is_none().then_some(self.processor)
    }

    /// Every processor that is sold under this name.
    pub fn processors(&self) -> impl Iterator<Item = Processor> + use<> {
        std::iter::once(self.processor).chain(self.alternative)
    }

    /// Whether it shares a package and memory with the CPU.
    pub const fn integrated(&self) -> bool {
        self.integrated
    }

    /// Its compute units, over all its dies.
    pub const fn compute_units(&self) -> Option<u32> {
        self.compute_units
    }

    /// Its own memory, over all its dies.
    pub fn vram_bytes(&self) -> Option<u64> {
        self.vram_gib.map(|gib| u64::from(gib) << 30)
    }

    /// Its PCI device ids.
    pub fn pci_devices(&self) -> impl Iterator<Item = u16> + use<> {
        self.pci.iter().map(|(device, _)| *device)
    }

    /// Where the row comes from. A weak source says `derived` or `secondary`.
    pub const fn sources(&self) -> &'static [&'static str] {
        self.sources
    }

    pub(crate) const fn first_processor(&self) -> Processor {
        self.processor
    }

    /// Whether the row lists that revision of the device, or lists the device with no revisions.
    pub(crate) fn has_revision(&self, device: u16, revision: u8) -> bool {
        let listed = |known: &[u8]| known.is_empty() || known.contains(&revision);
        self.pci
            .iter()
            .any(|(id, known)| *id == device && listed(known))
    }

    /// The product that `name` means, whatever its spacing, letter case and brand words.
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        let key = ShortName::new(name)?;
        let hash = key.hash();
        let row = NAME_INDEX.iter().position(|it| *it == hash)?;
        (SHORT_NAMES[row].as_str() == key.as_str()).then(|| &PRODUCTS[row])
    }

    /// Every product beside its short name.
    pub(crate) fn short_names() -> impl Iterator<Item = (&'static str, &'static Self)> {
        SHORT_NAMES.iter().map(ShortName::as_str).zip(PRODUCTS)
    }
}

// The indexes below are built by the compiler, so there is no work at start-up.

static SHORT_NAMES: [ShortName; PRODUCTS.len()] = {
    let mut names = [ShortName::EMPTY; PRODUCTS.len()];
    let mut row = 0;
    while row < names.len() {
        names[row] = ShortName::new(PRODUCTS[row].name).expect("a shorter product name");
        row += 1;
    }
    names
};

static NAME_INDEX: [u32; PRODUCTS.len()] = {
    let mut hashes = [0; PRODUCTS.len()];
    let mut row = 0;
    while row < hashes.len() {
        hashes[row] = SHORT_NAMES[row].hash();
        row += 1;
    }
    hashes
};

const PCI_IDS: usize = {
    let (mut count, mut row) = (0, 0);
    while row < PRODUCTS.len() {
        count += PRODUCTS[row].pci.len();
        row += 1;
    }
    count
};

/// Device id and row.
static PCI_INDEX: [(u16, u16); PCI_IDS] = {
    let mut index = [(0, 0); PCI_IDS];
    let (mut filled, mut row) = (0, 0);
    while row < PRODUCTS.len() {
        let mut rest = PRODUCTS[row].pci;
        while let [(device, _), tail @ ..] = rest {
            index[filled] = (*device, row as u16);
            (filled, rest) = (filled + 1, tail);
        }
        row += 1;
    }
    index
};
