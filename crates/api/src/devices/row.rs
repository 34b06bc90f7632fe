//! Everything that is shown of one device.

use rocmkit_smi::{
    Bytes, Device, Frequency, Partitioning, PcieLink, Percent, Power, Sensor, SmiError, Temperature,
};
use schemars::JsonSchema;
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

/// One device, which may be a partition of a GPU.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Row {
    pub hip_index: Option<u32>,
    pub hidden: Option<String>,
    pub bdf: String,
    /// The address of the GPU that it is a partition of, or else its own.
    #[serde(skip)]
    pub physical_bdf: String,
    pub name: Option<String>,
    pub pci_id: Option<String>,
    pub target: Option<String>,
    pub reported_target: Option<String>,
    pub compute_units: Option<u32>,
    pub wave_size: Option<u32>,
    pub integrated: Option<bool>,
    /// It is a serial number, so it stays out of what people paste unless they ask.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uuid: Option<Option<String>>,
    pub vram_bytes: Option<u64>,
    pub vram_used_bytes: Option<u64>,
    pub gtt_bytes: Option<u64>,
    pub gtt_used_bytes: Option<u64>,
    pub utilization_percent: Option<u8>,
    pub edge_celsius: Option<f64>,
    pub junction_celsius: Option<f64>,
    pub memory_celsius: Option<f64>,
    pub power_watts: Option<f64>,
    pub power_cap_watts: Option<f64>,
    pub graphics_clock_mhz: Option<u64>,
    pub memory_clock_mhz: Option<u64>,
    pub partition: Option<u8>,
    pub compute_partition_mode: Option<String>,
    pub memory_partition_mode: Option<String>,
    pub kfd_node: Option<u32>,
    pub numa_node: Option<u32>,
    /// A string, because JSON readers round numbers of 64 bits.
    pub hive: Option<String>,
    pub xgmi_peers: Option<usize>,
    #[serde(skip)]
    pub pcie: Option<PcieLink>,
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
            physical_bdf: device.physical_address().to_string(),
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
