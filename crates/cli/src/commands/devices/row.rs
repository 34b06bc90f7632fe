//! Everything that is shown of one device.

use rocmkit_smi::{
    Bytes, Device, Frequency, Partitioning, PcieLink, Percent, Power, Sensor, SmiError, Temperature,
};
use serde::Serialize;

/// The readings that failed, each said once.
pub(super) struct Problems {
    verbose: bool,
    messages: Vec<String>,
}

impl Problems {
    pub(super) fn new(verbose: bool) -> Self {
        Self {
            verbose,
            messages: Vec::new(),
        }
    }

    /// A failed reading is shown as unknown. The libraries fail routinely on what a device lacks.
    pub(super) fn value<T>(&mut self, reading: Result<Option<T>, SmiError>) -> Option<T> {
        reading.unwrap_or_else(|error| {
            let message = error.to_string();
            if (self.verbose || !matches!(error, SmiError::Library { .. }))
                && !self.messages.contains(&message)
            {
                self.messages.push(message);
            }
            None
        })
    }

    pub(super) fn into_messages(self) -> Vec<String> {
        self.messages
    }
}

#[derive(Serialize)]
pub(super) struct Row {
    pub(super) hip_index: Option<u32>,
    pub(super) hidden: Option<String>,
    pub(super) bdf: String,
    pub(super) name: Option<String>,
    pub(super) pci_id: Option<String>,
    pub(super) target: Option<String>,
    pub(super) reported_target: Option<String>,
    pub(super) compute_units: Option<u32>,
    pub(super) wave_size: Option<u32>,
    pub(super) integrated: Option<bool>,
    /// It is a serial number, so it stays out of what people paste unless they ask.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) uuid: Option<Option<String>>,
    pub(super) vram_bytes: Option<u64>,
    pub(super) vram_used_bytes: Option<u64>,
    pub(super) gtt_bytes: Option<u64>,
    pub(super) gtt_used_bytes: Option<u64>,
    pub(super) utilization_percent: Option<u8>,
    pub(super) edge_celsius: Option<f64>,
    pub(super) junction_celsius: Option<f64>,
    pub(super) memory_celsius: Option<f64>,
    pub(super) power_watts: Option<f64>,
    pub(super) power_cap_watts: Option<f64>,
    pub(super) graphics_clock_mhz: Option<u64>,
    pub(super) memory_clock_mhz: Option<u64>,
    pub(super) partition: Option<u8>,
    pub(super) compute_partition_mode: Option<String>,
    pub(super) memory_partition_mode: Option<String>,
    pub(super) kfd_node: Option<u32>,
    pub(super) numa_node: Option<u32>,
    /// A string, because JSON readers round numbers of 64 bits.
    pub(super) hive: Option<String>,
    pub(super) xgmi_peers: Option<usize>,
    #[serde(skip)]
    pub(super) pcie: Option<PcieLink>,
    pcie_megatransfers_per_second: Option<u32>,
    pcie_lanes: Option<u16>,
    pcie_bytes_per_second: Option<u64>,
}

impl Row {
    pub(super) fn read(device: Device<'_>, with_uuid: bool, problems: &mut Problems) -> Self {
        let pcie = problems.value(device.pcie());
        let mut celsius = |sensor| {
            problems
                .value(device.temperature(sensor))
                .map(Temperature::celsius)
        };
        Self {
            edge_celsius: celsius(Sensor::Edge),
            junction_celsius: celsius(Sensor::Junction),
            memory_celsius: celsius(Sensor::Memory),
            hip_index: device.hip_index(),
            hidden: device.hidden().map(|why| why.to_string()),
            bdf: device.address().to_string(),
            name: device.name().map(str::to_owned),
            pci_id: device.pci_device_id().map(|id| format!("1002:{id:04x}")),
            target: device.target().map(|target| target.to_string()),
            reported_target: device.reported_target().map(|target| target.to_string()),
            compute_units: device.compute_units(),
            wave_size: device.wave_size(),
            integrated: device.integrated(),
            uuid: with_uuid.then(|| device.uuid()),
            vram_bytes: problems.value(device.vram_total()).map(Bytes::get),
            vram_used_bytes: problems.value(device.vram_used()).map(Bytes::get),
            gtt_bytes: problems.value(device.gtt_total()).map(Bytes::get),
            gtt_used_bytes: problems.value(device.gtt_used()).map(Bytes::get),
            utilization_percent: problems.value(device.utilization()).map(Percent::get),
            power_watts: problems.value(device.power()).map(Power::watts),
            power_cap_watts: problems.value(device.power_cap()).map(Power::watts),
            graphics_clock_mhz: problems
                .value(device.graphics_clock())
                .map(Frequency::megahertz),
            memory_clock_mhz: problems
                .value(device.memory_clock())
                .map(Frequency::megahertz),
            partition: device.partition(),
            compute_partition_mode: problems.value(device.partition_mode(Partitioning::Compute)),
            memory_partition_mode: problems.value(device.partition_mode(Partitioning::Memory)),
            kfd_node: device.kfd_node(),
            numa_node: problems.value(device.numa_node()),
            hive: device.hive().map(|id| id.to_string()),
            xgmi_peers: problems.value(device.xgmi_peers()).map(|peers| peers.len()),
            pcie,
            pcie_megatransfers_per_second: pcie.map(PcieLink::megatransfers_per_second),
            pcie_lanes: pcie.map(PcieLink::lanes),
            pcie_bytes_per_second: pcie.map(PcieLink::bytes_per_second),
        }
    }
}
