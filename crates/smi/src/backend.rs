//! The one interface behind which amd_smi, rocm_smi and sysfs sit.

use std::fmt;

use crate::{BackendKind, PciAddress, PcieLink, Processor, SmiError};

/// A temperature sensor. MI300 has none at the edge, and APUs have only that one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sensor {
    /// The edge of the die.
    Edge,
    /// The hottest spot of the die.
    #[doc(alias = "hotspot")]
    Junction,
    /// The memory.
    Memory,
}

/// A number that a backend can be asked for. Every backend answers in the unit named here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quantity {
    /// Bytes.
    VramTotal,
    /// Bytes.
    VramUsed,
    /// Bytes.
    GttTotal,
    /// Bytes.
    GttUsed,
    /// Percent.
    Utilization,
    /// Thousandths of a degree Celsius.
    Temperature(Sensor),
    /// Microwatts.
    Power,
    /// Microwatts.
    PowerCap,
    /// Hertz.
    GraphicsClock,
    /// Hertz.
    MemoryClock,
}

impl Quantity {
    /// Every quantity.
    pub const ALL: &[Self] = &[
        Self::VramTotal,
        Self::VramUsed,
        Self::GttTotal,
        Self::GttUsed,
        Self::Utilization,
        Self::Temperature(Sensor::Edge),
        Self::Temperature(Sensor::Junction),
        Self::Temperature(Sensor::Memory),
        Self::Power,
        Self::PowerCap,
        Self::GraphicsClock,
        Self::MemoryClock,
    ];
}

/// The two ways in which an Instinct GPU is divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Partitioning {
    /// Of compute dies: `SPX`, `DPX`, `CPX` and so on.
    Compute,
    /// Of memory: `NPS1`, `NPS4` and so on.
    Memory,
}

/// What a backend knows a device to be.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// The product's name.
    pub name: Option<String>,
    /// The real processor, whatever an override says.
    pub target: Option<Processor>,
    /// Compute units of the device or partition.
    pub compute_units: Option<u32>,
    /// The xGMI hive. Never 0.
    pub hive: Option<u64>,
}

/// What carries traffic between two devices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum LinkKind {
    /// They are partitions of one GPU. Backends call this xGMI; [`Device::link_to`] does not.
    ///
    /// [`Device::link_to`]: crate::Device::link_to
    SameGpu,
    /// Infinity Fabric.
    Xgmi,
    /// PCIe, through one or more CPUs.
    Pcie,
}

impl fmt::Display for LinkKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::SameGpu => "same-gpu",
            Self::Xgmi => "xgmi",
            Self::Pcie => "pcie",
        })
    }
}

/// The path from one device to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link {
    /// What carries it.
    pub kind: LinkKind,
    /// 1 over xGMI, 2 under one CPU, 3 across linked CPUs, else 4.
    pub hops: Option<u32>,
    /// The kernel's relative cost: lower is nearer.
    pub weight: Option<u32>,
}

/// Keeps [`Backend`] to this crate's implementations, so that it can gain methods.
pub trait Sealed {}

/// One source of answers, with nothing filled in from another. Most callers want [`Device`].
///
/// `Ok(None)` means that the device, or this version of the library, does not give the value.
/// Only this crate implements it.
///
/// [`Device`]: crate::Device
pub trait Backend: Sealed + Send + Sync {
    /// Which backend this is.
    fn kind(&self) -> BackendKind;

    /// The library's own version number.
    fn version(&self) -> Option<String>;

    /// The devices that it lists, in its own order.
    fn devices(&self) -> Vec<PciAddress>;

    /// What the device is.
    fn identity(&self, device: PciAddress) -> Result<Identity, SmiError>;

    /// One number, in the unit that [`Quantity`] names.
    fn read(&self, device: PciAddress, quantity: Quantity) -> Result<Option<i64>, SmiError>;

    /// The PCIe link as it runs now.
    fn pcie(&self, device: PciAddress) -> Result<Option<PcieLink>, SmiError>;

    /// The partition mode.
    fn partition_mode(
        &self,
        device: PciAddress,
        of: Partitioning,
    ) -> Result<Option<String>, SmiError>;

    /// The path between two different devices.
    fn link(&self, from: PciAddress, to: PciAddress) -> Result<Option<Link>, SmiError>;
}
