//! One GPU or partition: what it is, and how HIP sees it.

mod links;
mod owned;
mod peaks;
mod readings;

use std::fmt;

use gfx_arch::{Capability, Feature, Processor, TargetId};

pub use self::owned::OwnedDevice;
use crate::order::Place;
use crate::sysfs::Gpu;
use crate::{
    AppliedOverride, Backend, Clock, Hidden, Identity, Partitioning, PciAddress, Quantity, Smi,
    SmiError, variables,
};

/// A GPU, or one partition of a GPU: whatever HIP counts as a device.
///
/// A value that the device does not report is `None`, never a made-up zero.
#[derive(Clone, Copy)]
pub struct Device<'a> {
    smi: &'a Smi,
    at: usize,
}

impl<'a> Device<'a> {
    pub(crate) fn new(smi: &'a Smi, at: usize) -> Self {
        Self { smi, at }
    }

    fn gpu(self) -> &'a Gpu {
        &self.smi.sysfs.gpus[self.at]
    }

    fn identity(self) -> &'a Identity {
        &self.smi.identities[self.at]
    }

    fn place(self) -> &'a Place {
        &self.smi.order.places[self.at]
    }

    /// Asks the library, and sysfs if the library has no answer. If neither has, the library's
    /// failure is the result.
    fn ask<T>(
        self,
        query: impl Fn(&dyn Backend) -> Result<Option<T>, SmiError>,
    ) -> Result<Option<T>, SmiError> {
        let first = match self.smi.library.as_deref().map(&query) {
            Some(Ok(Some(value))) => return Ok(Some(value)),
            // Older libraries leave out partitions and whole PCI domains.
            None | Some(Err(SmiError::NoSuchDevice(_))) => Ok(None),
            Some(other) => other,
        };
        query(&*self.smi.sysfs)?.map_or(first, |value| Ok(Some(value)))
    }

    /// Makes every query, for the sake of the files that they read. The caches are left out, as
    /// they take hundreds of files for each GPU.
    pub(crate) fn ask_everything(self) {
        // Whether a device has gone is told from a file that listing has already read.
        for &quantity in Quantity::ALL {
            let _ = self.read(quantity);
        }
        for other in self.smi.all_devices() {
            let _ = self.link_to(other);
        }
        let _ = (
            self.pcie(),
            self.pcie_slot(),
            self.pcie_max(),
            self.pcie_levels(),
        );
        let _ = [Partitioning::Compute, Partitioning::Memory].map(|of| self.partition_mode(of));
        let _ = [Clock::Engine, Clock::Fabric, Clock::Memory].map(|of| self.max_clock(of));
        let _ = (self.numa_node(), self.is_asleep());
    }

    /// Its PCI address.
    #[doc(alias = "bdf")]
    pub fn address(self) -> PciAddress {
        self.gpu().address
    }

    /// The address of the GPU that it is, or is a partition of.
    pub fn physical_address(self) -> PciAddress {
        self.gpu().physical
    }

    /// Its number among the partitions of its GPU; `None` if the GPU is whole.
    pub fn partition(self) -> Option<u8> {
        self.gpu().partitioned.then(|| self.address().function())
    }

    /// Its PCI device id. The vendor is 0x1002.
    pub fn pci_device_id(self) -> Option<u16> {
        self.smi.sysfs.device_id(self.gpu())
    }

    /// The product's name, where the PCI id and revision, the board or the library settle it.
    pub fn name(self) -> Option<&'a str> {
        self.identity().name.as_deref()
    }

    /// Its real processor: the kernel's word, else its PCI id's.
    #[doc(alias = "target_graphics_version")]
    pub fn target(self) -> Option<Processor> {
        self.identity().target
    }

    /// The processor that HIP reports, which an override changes. `None` also if the override's
    /// value names none.
    pub fn reported_target(self) -> Option<Processor> {
        match self.applied_override().and_then(|applied| applied.version) {
            Some(version) if Some(version) != self.target().and_then(Processor::version) => {
                version.processor()
            }
            _ => self.target(),
        }
    }

    /// HIP's `gcnArchName` for it: the reported processor with its features, such as
    /// `gfx942:sramecc+:xnack-`. This is what [`TargetList::covers`](gfx_arch::TargetList::covers) takes.
    /// Without `HSA_XNACK`, XNACK is taken to be off, which is the driver's default.
    #[doc(alias = "gcnArchName")]
    pub fn target_id(self) -> Option<TargetId> {
        Some(self.with_features(self.reported_target()?).with_defaults())
    }

    /// `processor` with this device's SRAM ECC and the process's `HSA_XNACK`, where it has those
    /// features and they are known: the target id by which HIP picks code.
    pub fn with_features(self, processor: Processor) -> TargetId {
        let sram_ecc = self
            .smi
            .sysfs
            .properties(self.gpu())
            .and_then(|node| node.sram_ecc);
        let features = [
            (Feature::Sramecc, Capability::Sramecc, sram_ecc),
            (Feature::Xnack, Capability::Xnack, self.smi.xnack()),
        ];
        features.into_iter().fold(
            processor.into(),
            |id: TargetId, (feature, capability, on)| match on {
                Some(on) if processor.supports(capability) == Some(true) => {
                    id.with(feature, on.into())
                }
                _ => id,
            },
        )
    }

    /// The `HSA_OVERRIDE_GFX_VERSION` variable that applies to it.
    pub fn applied_override(self) -> Option<&'a AppliedOverride> {
        self.place().applied_override.as_ref()
    }

    /// Lanes in a wavefront: the kernel's word, else the default of its real processor.
    pub fn wave_size(self) -> Option<u32> {
        let told = self
            .smi
            .sysfs
            .properties(self.gpu())
            .and_then(|node| node.wave_size);
        told.or_else(|| Some(self.target()?.facts()?.wave_size()))
    }

    /// Compute units of this device or partition.
    pub fn compute_units(self) -> Option<u32> {
        self.identity().compute_units
    }

    /// Whether it is part of an APU.
    pub fn integrated(self) -> Option<bool> {
        self.smi.sysfs.integrated(self.gpu(), self.target())
    }

    /// Its serial number in the kernel's topology. APUs have none.
    pub fn unique_id(self) -> Option<u64> {
        self.smi.sysfs.unique_id(self.gpu())
    }

    /// `GPU-` and 16 hex digits, as the visibility variables take it. APUs have none.
    pub fn uuid(self) -> Option<String> {
        self.unique_id().map(variables::uuid)
    }

    /// Its index in HIP; `None` if HIP does not see it, and [`Device::hidden`] says why.
    pub fn hip_index(self) -> Option<u32> {
        self.place().hip_index.ok()
    }

    /// Why HIP does not see it.
    pub fn hidden(self) -> Option<Hidden> {
        self.place().hip_index.err()
    }

    /// The number that names it in `HIP_VISIBLE_DEVICES`: its index after `ROCR_VISIBLE_DEVICES`.
    pub fn rocr_index(self) -> Option<u32> {
        self.place().rocr_index
    }

    /// Its node in the kernel's topology.
    pub fn kfd_node(self) -> Option<u32> {
        self.smi.sysfs.node_id(self.gpu())
    }

    /// The `n` of `HSA_OVERRIDE_GFX_VERSION_<n>`: its node among those that the runtime can open.
    pub fn runtime_node(self) -> Option<u32> {
        self.place().runtime_node
    }

    /// Its render node, such as `/dev/dri/renderD128`.
    pub fn render_node(self) -> Option<String> {
        self.smi
            .sysfs
            .render_node(self.gpu())
            .map(|path| format!("/{path}"))
    }
}

impl fmt::Debug for Device<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Device")
            .field("address", &format_args!("{}", self.address()))
            .field("target", &self.target())
            .field("hip_index", &self.hip_index())
            .finish_non_exhaustive()
    }
}
