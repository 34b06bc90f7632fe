//! One PCI device that amdgpu drives: its sensors, memory and PCIe link.
//!
//! Files and units: `Documentation/gpu/amdgpu/thermal.rst` and `driver-misc.rst` in Linux.

use std::sync::OnceLock;

use super::pci::{AMD, PciFunction};
use crate::files::Files;
use crate::{
    Clock, GpuMetrics, MetricsError, PciAddress, PcieLink, Quantity, Sensor, SmiError, Unreadable,
};

const DRM: &str = "sys/class/drm";

pub(crate) struct Card {
    pub(crate) address: PciAddress,
    pub(crate) device_id: Option<u16>,
    pub(super) folder: String,
    hwmon: OnceLock<Option<String>>,
}

/// Every card that amdgpu drives, by address. `cardN` is not GPU N: the numbers have gaps, and
/// each possible partition has a platform device with a number of its own.
pub(crate) fn read_cards(files: &dyn Files, problems: &mut Vec<SmiError>) -> Vec<Card> {
    let numbers = files.numbered(DRM, "card").unwrap_or_else(|cause| {
        if cause != Unreadable::Missing {
            problems.push(SmiError::unreadable(DRM, cause));
        }
        Vec::new()
    });
    let mut cards = Vec::new();
    for number in numbers {
        let folder = format!("{DRM}/card{number}/device");
        match PciFunction::from_uevent(files, &folder) {
            Ok(Some(pci))
                if pci.vendor == AMD
                    && pci.driver.as_deref().is_none_or(|name| name == "amdgpu") =>
            {
                cards.push(Card {
                    address: pci.address,
                    device_id: pci.device_id,
                    folder,
                    hwmon: OnceLock::new(),
                });
            }
            Ok(_) => {}
            Err(error) => problems.push(error),
        }
    }
    cards.sort_by_key(|card| card.address);
    cards.dedup_by_key(|card| card.address);
    cards
}

/// `16.0 GT/s PCIe`, `8 GT/s` or `2.5GT/s`, in MT/s.
fn megatransfers(text: &str) -> Option<u32> {
    let gigatransfers: f64 = text.split_once("GT/s")?.0.trim().parse().ok()?;
    Some((gigatransfers * 1e3) as u32)
}

/// A line of `pp_dpm_pcie`, such as `1: 16.0GT/s, x16 619Mhz *`, and whether it has the star.
fn level(line: &str) -> Option<(PcieLink, bool)> {
    let (speed, rest) = line.split_once(':')?.1.split_once(',')?;
    let lanes = rest
        .split_whitespace()
        .next()?
        .strip_prefix('x')?
        .parse()
        .ok()?;
    Some((
        PcieLink::new(megatransfers(speed)?, lanes)?,
        rest.contains('*'),
    ))
}

impl Card {
    pub(crate) fn text(&self, files: &dyn Files, name: &str) -> Result<Option<String>, SmiError> {
        files.text(&format!("{}/{name}", self.folder))
    }

    pub(crate) fn number(&self, files: &dyn Files, name: &str) -> Result<Option<i64>, SmiError> {
        files.number(&format!("{}/{name}", self.folder))
    }

    /// Tells a value that the device lacks from a device that has gone.
    pub(crate) fn or_gone<T>(
        &self,
        files: &dyn Files,
        value: Option<T>,
    ) -> Result<Option<T>, SmiError> {
        let gone = || files.read(&format!("{}/uevent", self.folder)) == Err(Unreadable::Missing);
        match value {
            None if gone() => Err(SmiError::DeviceGone(self.address)),
            value => Ok(value),
        }
    }

    fn hwmon(&self, files: &dyn Files, name: &str) -> Option<String> {
        let find = || {
            let numbers = files
                .numbered(&format!("{}/hwmon", self.folder), "hwmon")
                .ok()?;
            Some(format!("{}/hwmon/hwmon{}", self.folder, numbers.first()?))
        };
        Some(format!("{}/{name}", self.hwmon.get_or_init(find).as_ref()?))
    }

    fn sensor(&self, files: &dyn Files, name: &str) -> Result<Option<i64>, SmiError> {
        let value = self
            .hwmon(files, name)
            .map_or(Ok(None), |path| files.number(&path))?;
        // The driver scales the firmware's 16-bit sentinel like any reading.
        Ok(value.filter(|value| !matches!(value, 65_535_000 | 65_535_000_000 | 0xffff_ffff)))
    }

    fn metrics_file(&self, files: &dyn Files) -> Result<Option<(String, Vec<u8>)>, SmiError> {
        let path = format!("{}/gpu_metrics", self.folder);
        Ok(files
            .bytes(&path)?
            .filter(|bytes| !bytes.is_empty())
            .map(|bytes| (path, bytes)))
    }

    /// The format and content revision of a whole `gpu_metrics` file.
    pub(crate) fn metrics_version(&self, files: &dyn Files) -> Option<(u8, u8)> {
        let (_, bytes) = self.metrics_file(files).ok()??;
        GpuMetrics::decode(&bytes)
            .ok()
            .map(|_| (bytes[2], bytes[3]))
    }

    pub(crate) fn metrics(&self, files: &dyn Files) -> Result<GpuMetrics, SmiError> {
        let Some((path, bytes)) = self.metrics_file(files)? else {
            return Ok(GpuMetrics::default());
        };
        match GpuMetrics::decode(&bytes) {
            Err(MetricsError::UnknownVersion(..)) => Ok(GpuMetrics::default()),
            other => other.map_err(|error| SmiError::garbled(&path, error.to_string())),
        }
    }

    pub(crate) fn read(
        &self,
        files: &dyn Files,
        quantity: Quantity,
    ) -> Result<Option<i64>, SmiError> {
        let value = match quantity {
            Quantity::VramTotal => self.number(files, "mem_info_vram_total")?,
            Quantity::VramUsed => self.number(files, "mem_info_vram_used")?,
            Quantity::GttTotal => self.number(files, "mem_info_gtt_total")?,
            Quantity::GttUsed => self.number(files, "mem_info_gtt_used")?,
            Quantity::Utilization => self.number(files, "gpu_busy_percent")?,
            Quantity::Temperature(Sensor::Edge) => self.sensor(files, "temp1_input")?,
            Quantity::Temperature(Sensor::Junction) => self.sensor(files, "temp2_input")?,
            Quantity::Temperature(Sensor::Memory) => self.sensor(files, "temp3_input")?,
            Quantity::Power => match self.sensor(files, "power1_average")? {
                None => self.sensor(files, "power1_input")?,
                average => average,
            },
            Quantity::PowerCap => self.sensor(files, "power1_cap")?.filter(|&cap| cap != 0),
            Quantity::GraphicsClock => self.sensor(files, "freq1_input")?,
            Quantity::MemoryClock => self.sensor(files, "freq2_input")?,
        };
        let value = value.or_else(|| self.metrics(files).ok()?.get(quantity));
        self.or_gone(files, value)
    }

    /// The highest of a clock's power levels, in MHz. A line is like `2: 2254Mhz *`.
    pub(crate) fn max_clock(
        &self,
        files: &dyn Files,
        clock: Clock,
    ) -> Result<Option<u64>, SmiError> {
        let name = match clock {
            Clock::Engine => "pp_dpm_sclk",
            Clock::Fabric => "pp_dpm_fclk",
            Clock::Memory => "pp_dpm_mclk",
        };
        let text = self.text(files, name)?.unwrap_or_default().to_lowercase();
        let mut levels = text.split(['\n', '\r']).filter_map(|line| {
            let (level, rest) = line.split_once(':')?;
            // `S` is the clock in deep sleep.
            level.trim().parse::<u32>().ok()?;
            rest.split_once("mhz")?.0.trim().parse::<u32>().ok()
        });
        // A line between the two ends may be the present reading. Some APUs list the highest first.
        let highest = levels.next().max(levels.next_back());
        Ok(highest.filter(|&it| it != 0).map(u64::from))
    }

    /// The link's power levels, each with whether it is marked as in use.
    pub(crate) fn pcie_levels(&self, files: &dyn Files) -> Result<Vec<(PcieLink, bool)>, SmiError> {
        let text = self.text(files, "pp_dpm_pcie")?.unwrap_or_default();
        Ok(text.lines().filter_map(level).collect())
    }

    /// Vega and later cards hold a PCIe switch, and the GPU's own link files describe only the hop
    /// from that switch. This is the way from the GPU's folder to the port that faces the slot.
    fn slot_port(&self, files: &dyn Files) -> &'static str {
        let is_amd = |up: &str| self.number(files, &format!("{up}vendor")) == Ok(Some(AMD.into()));
        if is_amd("../") && is_amd("../../") {
            "../../"
        } else {
            ""
        }
    }

    /// The link at the slot, by the PCI core's `current_link_*` or `max_link_*` files.
    pub(crate) fn port_link(
        &self,
        files: &dyn Files,
        which: &str,
    ) -> Result<Option<PcieLink>, SmiError> {
        let port = self.slot_port(files);
        let speed = self.text(files, &format!("{port}{which}_link_speed"))?;
        let lanes = self.number(files, &format!("{port}{which}_link_width"))?;
        let link = || PcieLink::new(megatransfers(&speed?)?, lanes?.try_into().ok()?);
        Ok(link())
    }

    /// The link as it runs now: by the firmware's word, as in AMD's libraries, else the PCI core's.
    pub(crate) fn pcie(
        &self,
        files: &dyn Files,
        integrated: bool,
    ) -> Result<Option<PcieLink>, SmiError> {
        let metrics = self.metrics(files);
        if let Ok(GpuMetrics {
            pcie: Some(link), ..
        }) = metrics
        {
            return Ok(Some(link));
        }
        if integrated {
            // Its link files describe a port inside the chip, which no data crosses.
            return self.or_gone(files, None);
        }
        let levels = self.pcie_levels(files)?;
        let mut starred = levels
            .iter()
            .filter(|(_, star)| *star)
            .map(|(link, _)| *link);
        let link = match starred.next() {
            Some(first) if starred.all(|link| link == first) => Some(first),
            _ => self.port_link(files, "current")?,
        };
        if link.is_none() {
            metrics?;
        }
        self.or_gone(files, link)
    }
}
