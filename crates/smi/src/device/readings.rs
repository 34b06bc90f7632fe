//! A device's memory and sensors.

use super::Device;
use crate::{
    Backend, Bytes, Frequency, Partitioning, Percent, Power, Quantity, Sensor, SmiError,
    Temperature,
};

/// Readings, taken anew on each call. A partition has the sensors of its whole GPU.
///
/// # Errors
/// [`SmiError::DeviceGone`], an unreadable or garbled file, or a library's failure where sysfs
/// has no value either.
impl Device<'_> {
    pub(super) fn read(self, quantity: Quantity) -> Result<Option<i64>, SmiError> {
        // For a GPU's first partition, the libraries give the memory of the whole GPU.
        let is_vram = matches!(quantity, Quantity::VramTotal | Quantity::VramUsed);
        if is_vram && self.partition().is_some() && self.kfd_node().is_some() {
            return self.smi.sysfs.read(self.address(), quantity);
        }
        self.ask(|backend| backend.read(self.address(), quantity))
    }

    fn amount<T>(self, quantity: Quantity, unit: fn(u64) -> T) -> Result<Option<T>, SmiError> {
        Ok(self
            .read(quantity)?
            .and_then(|value| value.try_into().ok())
            .map(unit))
    }

    /// The size of its own memory. On an APU that is the firmware's carve-out.
    #[doc(
        alias = "amdsmi_get_gpu_memory_total",
        alias = "rsmi_dev_memory_total_get"
    )]
    pub fn vram_total(self) -> Result<Option<Bytes>, SmiError> {
        self.amount(Quantity::VramTotal, Bytes)
    }

    /// How much of its own memory is in use.
    #[doc(
        alias = "amdsmi_get_gpu_memory_usage",
        alias = "rsmi_dev_memory_usage_get"
    )]
    pub fn vram_used(self) -> Result<Option<Bytes>, SmiError> {
        self.amount(Quantity::VramUsed, Bytes)
    }

    /// How much of the host's memory it may map.
    pub fn gtt_total(self) -> Result<Option<Bytes>, SmiError> {
        self.amount(Quantity::GttTotal, Bytes)
    }

    /// How much of the host's memory it has mapped.
    pub fn gtt_used(self) -> Result<Option<Bytes>, SmiError> {
        self.amount(Quantity::GttUsed, Bytes)
    }

    /// How busy it is.
    #[doc(alias = "amdsmi_get_gpu_activity", alias = "rsmi_dev_busy_percent_get")]
    pub fn utilization(self) -> Result<Option<Percent>, SmiError> {
        Ok(self.read(Quantity::Utilization)?.and_then(Percent::new))
    }

    /// The temperature at a sensor.
    #[doc(alias = "amdsmi_get_temp_metric", alias = "rsmi_dev_temp_metric_get")]
    pub fn temperature(self, sensor: Sensor) -> Result<Option<Temperature>, SmiError> {
        Ok(self.read(Quantity::Temperature(sensor))?.map(Temperature))
    }

    /// What the socket draws: its average if it keeps one, else at this moment.
    #[doc(alias = "amdsmi_get_power_info", alias = "rsmi_dev_power_get")]
    pub fn power(self) -> Result<Option<Power>, SmiError> {
        self.amount(Quantity::Power, Power)
    }

    /// The most that it may draw.
    #[doc(alias = "amdsmi_get_power_cap_info", alias = "rsmi_dev_power_cap_get")]
    pub fn power_cap(self) -> Result<Option<Power>, SmiError> {
        self.amount(Quantity::PowerCap, Power)
    }

    /// The clock of its compute units.
    #[doc(alias = "amdsmi_get_clock_info", alias = "sclk")]
    pub fn graphics_clock(self) -> Result<Option<Frequency>, SmiError> {
        self.amount(Quantity::GraphicsClock, Frequency)
    }

    /// The clock of its memory.
    #[doc(alias = "mclk")]
    pub fn memory_clock(self) -> Result<Option<Frequency>, SmiError> {
        self.amount(Quantity::MemoryClock, Frequency)
    }

    /// How its GPU is divided, such as `CPX` or `NPS4`.
    pub fn partition_mode(self, of: Partitioning) -> Result<Option<String>, SmiError> {
        self.ask(|backend| backend.partition_mode(self.address(), of))
    }

    /// The NUMA node of the CPU that it hangs from.
    pub fn numa_node(self) -> Result<Option<u32>, SmiError> {
        let number = self.ask_card(|card, files| card.number(files, "numa_node"))?;
        Ok(number.and_then(|node| node.try_into().ok()))
    }

    /// Whether the kernel has powered it down for lack of work.
    pub fn is_asleep(self) -> Result<Option<bool>, SmiError> {
        let status = self.ask_card(|card, files| card.text(files, "power/runtime_status"))?;
        Ok(status.map(|status| status == "suspended"))
    }
}
