//! Products by marketing name and PCI id.

use crate::Processor;
use crate::data::products::PRODUCTS;
use crate::index::Index;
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
        PCI_INDEX.rows(device.into()).map(|row| &PRODUCTS[row])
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

    pub(crate) fn named(name: &ShortName) -> Option<&'static Self> {
        let mut rows = NAME_INDEX.rows(name.hash());
        let row = rows.find(|&row| SHORT_NAMES[row].as_str() == name.as_str())?;
        Some(&PRODUCTS[row])
    }

    /// Every product beside its short name.
    pub(crate) fn short_names() -> impl Iterator<Item = (&'static str, &'static Self)> {
        SHORT_NAMES.iter().map(ShortName::as_str).zip(PRODUCTS)
    }
}

static SHORT_NAMES: [ShortName; PRODUCTS.len()] = {
    let mut names = [ShortName::EMPTY; PRODUCTS.len()];
    let mut row = 0;
    while row < names.len() {
        names[row] = ShortName::new(PRODUCTS[row].name).expect("a shorter product name");
        row += 1;
    }
    names
};

static NAME_INDEX: Index<{ PRODUCTS.len() }> = {
    let mut hashes = [(0, 0); PRODUCTS.len()];
    let mut row = 0;
    while row < hashes.len() {
        hashes[row] = (SHORT_NAMES[row].hash(), row as u16);
        row += 1;
    }
    Index::new(hashes)
};

const PCI_IDS: usize = {
    let (mut count, mut row) = (0, 0);
    while row < PRODUCTS.len() {
        count += PRODUCTS[row].pci.len();
        row += 1;
    }
    count
};

static PCI_INDEX: Index<PCI_IDS> = {
    let mut index = [(0, 0); PCI_IDS];
    let (mut filled, mut row) = (0, 0);
    while row < PRODUCTS.len() {
        let mut rest = PRODUCTS[row].pci;
        while let [(device, _), tail @ ..] = rest {
            index[filled] = (*device as u32, row as u16);
            (filled, rest) = (filled + 1, tail);
        }
        row += 1;
    }
    Index::new(index)
};
