//! The kernel's binary `gpu_metrics` file.
//!
//! Layouts: `drivers/gpu/drm/amd/include/kgd_pp_interface.h` in Linux.

use crate::units::present;
use crate::{Frequency, PcieLink, Percent, Power, Quantity, Sensor, Temperature};

/// The readings in one `gpu_metrics` file. Versions 1.1 to 1.9, 2.1, 2.2 and 3.0 are decoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GpuMetrics {
    /// At the edge of the die; on an APU, of the graphics block.
    pub edge: Option<Temperature>,
    /// At the hottest spot.
    pub junction: Option<Temperature>,
    /// Of the memory.
    pub memory: Option<Temperature>,
    /// How busy the graphics engine is.
    pub utilization: Option<Percent>,
    /// Of the whole socket.
    pub power: Option<Power>,
    /// The graphics clock.
    pub graphics_clock: Option<Frequency>,
    /// The link to the host. APUs have none.
    pub pcie: Option<PcieLink>,
    /// Of the memory at its highest clock, in bytes a second. Versions 1.7 to 1.9 have it.
    pub peak_memory_bandwidth: Option<u64>,
}

/// A `gpu_metrics` file that cannot be decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MetricsError {
    /// Fields move between versions, so only exact ones are read.
    #[error("the layout of gpu_metrics {0}.{1} is not known")]
    UnknownVersion(u8, u8),
    /// It ends before its fields do.
    #[error("it is shorter than its version needs")]
    Truncated,
}

/// Byte offsets of the 16-bit fields of format 1, which are in °C, %, W, MHz and lanes.
struct Discrete {
    size: usize,
    edge: Option<usize>,
    /// The memory's temperature follows it.
    junction: usize,
    activity: usize,
    power: usize,
    clock: usize,
    /// The link's speed follows it.
    width: usize,
}

impl Discrete {
    fn of(revision: u8) -> Option<Self> {
        let radeon = |size| Self {
            size,
            edge: Some(4),
            junction: 6,
            activity: 16,
            power: 22,
            clock: 54,
            width: 74,
        };
        let instinct = |size, clock, width| Self {
            size,
            edge: None,
            junction: 4,
            activity: 12,
            power: 10,
            clock,
            width,
        };
        Some(match revision {
            1 => radeon(96),
            2 => radeon(104),
            3 => radeon(120),
            4 => instinct(288, 240, 48),
            5 => instinct(360, 312, 112),
            6 => instinct(1664, 264, 60),
            7 => instinct(2208, 296, 68),
            8 => instinct(3872, 296, 68),
            _ => return None,
        })
    }
}

/// The little-endian number of `width` bytes at `offset`, unless it is absent or a sentinel.
fn field(bytes: &[u8], offset: usize, width: usize) -> Option<i64> {
    let mut value = [0; 8];
    value[..width].copy_from_slice(bytes.get(offset..offset + width)?);
    present(u64::from_le_bytes(value))
}

fn temperature(value: Option<i64>, scale: i64) -> Option<Temperature> {
    // Firmware leaves the sensors that a chip lacks at zero.
    value
        .filter(|&value| value != 0)?
        .checked_mul(scale)
        .map(Temperature)
}

fn scaled(value: Option<i64>, scale: u64) -> Option<u64> {
    u64::try_from(value?).ok()?.checked_mul(scale)
}

/// From GB/s.
fn bandwidth(value: Option<i64>) -> Option<u64> {
    scaled(value.filter(|&value| value != 0), 1_000_000_000)
}

fn link(speed: Option<i64>, lanes: Option<i64>) -> Option<PcieLink> {
    PcieLink::from_metrics(speed?.try_into().ok()?, lanes?.try_into().ok()?)
}

impl GpuMetrics {
    /// Decodes the file's bytes.
    pub fn decode(bytes: &[u8]) -> Result<Self, MetricsError> {
        let &[low, high, format, revision, ..] = bytes else {
            return Err(MetricsError::Truncated);
        };
        let declared = usize::from(u16::from_le_bytes([low, high]));
        let holds = |size| match declared.min(bytes.len()) >= size {
            true => Ok(()),
            false => Err(MetricsError::Truncated),
        };
        let word = |offset| field(bytes, offset, 2);
        match (format, revision, Discrete::of(revision)) {
            (1, _, Some(at)) => holds(at.size).map(|()| Self {
                edge: temperature(at.edge.and_then(word), 1_000),
                junction: temperature(word(at.junction), 1_000),
                memory: temperature(word(at.junction + 2), 1_000),
                utilization: word(at.activity).and_then(Percent::new),
                power: scaled(word(at.power), 1_000_000).map(Power),
                graphics_clock: scaled(word(at.clock), 1_000_000).map(Frequency),
                pcie: link(word(at.width + 2), word(at.width)),
                peak_memory_bandwidth: bandwidth(field(bytes, 16, 8).filter(|_| revision >= 7)),
            }),
            (1, 9, _) => Self::decode_tagged(bytes).ok_or(MetricsError::Truncated),
            // The unit of format 2's activity differs between chips, so it is left out.
            (2, 1 | 2, _) => holds(120).map(|()| Self {
                edge: temperature(word(4), 10),
                power: scaled(word(40), 1_000).map(Power),
                ..Self::default()
            }),
            (3, 0, _) => holds(264).map(|()| Self {
                edge: temperature(word(4), 10),
                utilization: word(42).and_then(Percent::new),
                power: scaled(field(bytes, 112, 4), 1_000).map(Power),
                graphics_clock: scaled(word(174), 1_000_000).map(Frequency),
                ..Self::default()
            }),
            _ => Err(MetricsError::UnknownVersion(format, revision)),
        }
    }

    /// Version 1.9 describes itself: a count, then unpadded records of a tag and its values.
    fn decode_tagged(bytes: &[u8]) -> Option<Self> {
        let (count, mut rest) = bytes.get(4..)?.split_first_chunk()?;
        let mut first_values = [None; 34];
        for _ in 0..u32::from_le_bytes(*count) {
            let (tag, values) = rest.split_first_chunk()?;
            let tag = u64::from_le_bytes(*tag) as usize;
            let (kind, id, length) = (tag >> 20 & 0xf, tag >> 10 & 0x3ff, tag & 0x3ff);
            let width = *[1, 2, 4, 8].get(kind / 2)?;
            let (values, after) = values.split_at_checked(width * length)?;
            if let Some(slot) = first_values.get_mut(id) {
                *slot = field(values, 0, width);
            }
            rest = after;
        }
        Some(Self {
            junction: temperature(first_values[0], 1_000),
            power: scaled(first_values[3], 1_000_000).map(Power),
            utilization: first_values[4].and_then(Percent::new),
            graphics_clock: scaled(first_values[33], 1_000_000).map(Frequency),
            pcie: link(first_values[17], first_values[16]),
            peak_memory_bandwidth: bandwidth(first_values[6]),
            ..Self::default()
        })
    }

    pub(crate) fn get(&self, quantity: Quantity) -> Option<i64> {
        match quantity {
            Quantity::Temperature(Sensor::Edge) => Some(self.edge?.0),
            Quantity::Temperature(Sensor::Junction) => Some(self.junction?.0),
            Quantity::Temperature(Sensor::Memory) => Some(self.memory?.0),
            Quantity::Utilization => Some(self.utilization?.get().into()),
            Quantity::Power => self.power?.0.try_into().ok(),
            Quantity::GraphicsClock => self.graphics_clock?.0.try_into().ok(),
            _ => None,
        }
    }
}
