//! Quantities that carry their unit. AMD's libraries and the kernel each use other ones.

use std::fmt;

/// Honours a width, as a table's column needs. A precision would cut off the unit, and is ignored.
fn pad(f: &mut fmt::Formatter<'_>, text: fmt::Arguments<'_>) -> fmt::Result {
    match f.precision() {
        None => f.pad(&text.to_string()),
        Some(_) => f.write_fmt(text),
    }
}

/// An amount of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bytes(pub(crate) u64);

impl Bytes {
    /// In bytes.
    pub fn get(self) -> u64 {
        self.0
    }

    /// In units of 2³⁰ bytes.
    pub fn gibibytes(self) -> f64 {
        self.0 as f64 / f64::from(1 << 30)
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        pad(f, format_args!("{:.1} GiB", self.gibibytes()))
    }
}

/// A share of time, 0 to 100.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Percent(u8);

impl Percent {
    pub(crate) fn new(value: i64) -> Option<Self> {
        (0..=100).contains(&value).then_some(Self(value as u8))
    }

    /// 0 to 100.
    pub fn get(self) -> u8 {
        self.0
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        pad(f, format_args!("{}%", self.0))
    }
}

/// A temperature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Temperature(pub(crate) i64);

impl Temperature {
    /// In thousandths of a degree Celsius.
    pub fn millicelsius(self) -> i64 {
        self.0
    }

    /// In degrees Celsius.
    pub fn celsius(self) -> f64 {
        self.0 as f64 / 1e3
    }
}

impl fmt::Display for Temperature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        pad(f, format_args!("{:.0} °C", self.celsius()))
    }
}

/// Electrical power.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Power(pub(crate) u64);

impl Power {
    /// In microwatts.
    pub fn microwatts(self) -> u64 {
        self.0
    }

    /// In watts.
    pub fn watts(self) -> f64 {
        self.0 as f64 / 1e6
    }
}

impl fmt::Display for Power {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        pad(f, format_args!("{:.0} W", self.watts()))
    }
}

/// A clock rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Frequency(pub(crate) u64);

impl Frequency {
    /// In hertz.
    pub fn hertz(self) -> u64 {
        self.0
    }

    /// In whole megahertz, rounded down.
    pub fn megahertz(self) -> u64 {
        self.0 / 1_000_000
    }
}

impl fmt::Display for Frequency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        pad(f, format_args!("{} MHz", self.megahertz()))
    }
}

/// A part of a GPU that has a clock of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Clock {
    /// The compute units and the L2 cache.
    #[doc(alias = "sclk")]
    Engine,
    /// The data fabric and the Infinity Cache.
    #[doc(alias = "fclk")]
    Fabric,
    /// The memory.
    #[doc(alias = "mclk")]
    Memory,
}

/// A device's data caches of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cache {
    /// From 1. The kernel counts RDNA's L0 and scalar caches as level 1 too.
    pub level: u32,
    /// Of one instance.
    pub size: Bytes,
    /// How many compute units share one instance.
    pub compute_units: u32,
    /// How many the device has.
    pub instances: u32,
}

/// The speed and width of a PCIe link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PcieLink {
    megatransfers: u32,
    lanes: u16,
}

impl PcieLink {
    /// `None` unless PCIe has such a link, which rules out zeros and all-ones sentinels.
    ///
    /// ```
    /// let link = rocmkit_smi::PcieLink::new(16_000, 16).unwrap();
    /// assert_eq!(link.bytes_per_second(), 31_507_692_307);
    /// ```
    pub fn new(megatransfers: u32, lanes: u16) -> Option<Self> {
        let real = (2_500..=256_000).contains(&megatransfers)
            && megatransfers.is_multiple_of(500)
            && (1..=32).contains(&lanes);
        real.then_some(Self {
            megatransfers,
            lanes,
        })
    }

    /// From `gpu_metrics`, where the speed is in 0.1 GT/s or, from 1 to 6, a PCIe generation.
    pub(crate) fn from_metrics(speed: u16, lanes: u16) -> Option<Self> {
        let megatransfers = match speed {
            1..=6 => [2_500, 5_000, 8_000, 16_000, 32_000, 64_000][usize::from(speed) - 1],
            _ => u32::from(speed) * 100,
        };
        Self::new(megatransfers, lanes)
    }

    /// Millions of transfers a second on each lane.
    pub fn megatransfers_per_second(self) -> u32 {
        self.megatransfers
    }

    /// The number of lanes.
    pub fn lanes(self) -> u16 {
        self.lanes
    }

    /// What the link carries in one direction after line coding, as XLA computes it.
    pub fn bytes_per_second(self) -> u64 {
        let efficiency = match self.megatransfers {
            ..=5_000 => 0.8,
            5_001..=32_000 => 128.0 / 130.0,
            _ => 242.0 / 256.0,
        };
        (f64::from(self.megatransfers) * 1e6 * f64::from(self.lanes) / 8.0 * efficiency) as u64
    }
}

impl fmt::Display for PcieLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gigatransfers = f64::from(self.megatransfers) / 1e3;
        pad(f, format_args!("{gigatransfers} GT/s x{}", self.lanes))
    }
}

/// `None` for the all-ones values that mean "absent". A 16-bit one can arrive in a wider field.
/// Not for amounts of memory, where these are ordinary numbers.
pub(crate) fn present(value: impl Into<u64>) -> Option<i64> {
    match value.into() {
        0xffff | 0xffff_ffff => None,
        value => value.try_into().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The figures of `xla/stream_executor/rocm/rocm_pcie_bandwidth.cc` in openxla/xla.
    #[test]
    fn bandwidth_is_xlas() {
        for (speed, bytes) in [
            (2_500, 4_000_000_000),
            (8_000, 15_753_846_153),
            (16_000, 31_507_692_307),
            (32_000, 63_015_384_615),
            (64_000, 121_000_000_000),
        ] {
            assert_eq!(PcieLink::new(speed, 16).unwrap().bytes_per_second(), bytes);
        }
    }

    #[test]
    fn a_width_pads_and_a_precision_cuts_nothing() {
        assert_eq!(format!("{:>9}|", Bytes(1 << 29)), "  0.5 GiB|");
        assert_eq!(format!("{:.1}", Power(49_000_000)), "49 W");
    }

    #[test]
    fn sentinels_are_no_link() {
        for (speed, lanes) in [
            (0, 16),
            (16_000, 0),
            (u32::MAX, 16),
            (0xffff, 16),
            (16_000, 0xffff),
        ] {
            assert_eq!(PcieLink::new(speed, lanes), None);
        }
        assert_eq!(PcieLink::from_metrics(0xffff, 16), None);
    }

    #[test]
    fn a_small_metrics_speed_is_a_generation() {
        assert_eq!(PcieLink::from_metrics(4, 16), PcieLink::new(16_000, 16));
        assert_eq!(PcieLink::from_metrics(160, 16), PcieLink::new(16_000, 16));
        assert_eq!(PcieLink::from_metrics(25, 1), PcieLink::new(2_500, 1));
    }
}
