//! The virtual machine, as a session hands it to the driver in each of its processes.

use gfx_arch::{Facts, Processor, Product, TargetId};
use serde::{Deserialize, Serialize};

/// The variable that names a session's folder.
pub(crate) const FOLDER_VARIABLE: &str = "ROCMKIT_VIRTUAL_GPU";
/// The file in that folder that holds the [`Machine`].
pub(crate) const MACHINE_FILE: &str = "machine.json";

#[derive(Serialize, Deserialize)]
pub(crate) struct Machine {
    pub(crate) gpus: Vec<Gpu>,
    pub(crate) kernels: Kernels,
}

/// What becomes of the kernels that a program launches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Kernels {
    /// The simulator runs them.
    Run,
    /// They are loaded, and end at once without running. The runtime's copies and fills still work.
    Skip,
}

/// One virtual GPU.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gpu {
    pub(crate) target: TargetId,
    /// The compute units that it reports.
    pub compute_units: u32,
    /// The memory that can be allocated on it. The host gives only the pages that are used.
    pub vram_bytes: u64,
    /// Whether it is part of the CPU.
    pub integrated: bool,
    /// Its serial number, by which `ROCR_VISIBLE_DEVICES` can name it, or 0.
    pub unique_id: u64,
    /// The id that it shares with the GPUs that XGMI links it to, or 0.
    pub hive: u64,
    /// The PCI device id and revision, by which libdrm names it.
    pub(crate) pci: (u16, u8),
}

/// A target that no GPU reports, or that is newer than the tables.
#[derive(Debug, thiserror::Error)]
#[error("{0} is not a GPU that rocmkit knows, so it cannot play it: `rocmkit gpu` lists them")]
pub struct NotAGpu(Processor);

impl Gpu {
    /// The GPU with a product's figures. A bare target takes those of its smallest product.
    pub fn named(gpu: gfx_arch::Gpu) -> Result<Self, NotAGpu> {
        let processor = gpu.processor();
        if processor.facts().is_none() || processor.kfd_version().is_none() {
            return Err(NotAGpu(processor));
        }
        let integrated = gpu.integrated().unwrap_or(false);
        let mut alike: Vec<_> = Product::with_processor(processor)
            .filter(|it| it.processor().is_some() && it.integrated() == integrated)
            .collect();
        alike.sort_by_key(|it| (it.compute_units().unwrap_or(u32::MAX), it.vram_bytes()));
        let products = || gpu.product().into_iter().chain(alike.iter().copied());
        Ok(Self {
            target: gpu.target().with_defaults(),
            compute_units: products().find_map(Product::compute_units).unwrap_or(16),
            vram_bytes: products().find_map(Product::vram_bytes).unwrap_or(16 << 30),
            integrated,
            unique_id: 0,
            hive: 0,
            // The runtime takes the target of an id that it knows from its own table. It knows none for this one.
            pci: products()
                .find_map(|it| pci_id(it, processor))
                .unwrap_or((0xffff, 0)),
        })
    }

    /// Gives it this product's PCI id, and so its name.
    #[must_use]
    pub fn sold_as(mut self, product: &Product) -> Self {
        self.pci = pci_id(product, self.target.processor()).unwrap_or(self.pci);
        self
    }

    pub(crate) fn facts(&self) -> &'static Facts {
        self.target.processor().facts().expect("a known processor")
    }

    pub(crate) fn major(&self) -> u8 {
        self.target.processor().major().unwrap_or_default()
    }
}

fn pci_id(product: &Product, processor: Processor) -> Option<(u16, u8)> {
    let id = product.pci_devices().next()?;
    let means = |revision: &u8| {
        gfx_arch::Gpu::from_pci(id, Some(*revision))
            .is_some_and(|it| it.processor() == processor && it.name() == Some(product.name()))
    };
    Some((id, (0..=u8::MAX).find(means)?))
}

/// The id by which the runtime names a GPU to the driver. Any but 0 would do.
pub(crate) fn gpu_id(index: usize) -> u32 {
    1000 + index as u32
}

/// The minor number of a GPU's render node.
pub(crate) fn render_minor(index: usize) -> usize {
    128 + index
}
