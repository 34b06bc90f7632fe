//! `devices`, `link` and `fully_connected`.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;

use pyo3::prelude::*;
use rocmkit_smi::{self as smi, BackendKind, Bytes, OwnedDevice};

use crate::arguments::{Form, Many, One};
use crate::error::{from_api, unreadable};
use crate::machine::Machine;
use crate::repr::repr;

/// A GPU, or one partition of a GPU: whatever HIP counts as a device.
///
/// A value that it does not report is None. Two are equal if their addresses are.
#[pyclass(module = "rocmkit", frozen, eq, hash)]
pub(crate) struct Device(OwnedDevice);

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.0.get().address() == other.0.get().address()
    }
}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.get().address().hash(state);
    }
}

impl Form for OwnedDevice {
    const NAME: &str = "a Device";

    fn read(object: &Bound<'_, PyAny>) -> Option<Self> {
        Some(object.cast::<Device>().ok()?.get().0.clone())
    }
}

#[pymethods]
impl Device {
    /// Its number in HIP, or None if HIP does not see it.
    #[getter]
    fn index(&self) -> Option<u32> {
        self.0.get().hip_index()
    }

    /// Why HIP does not see it.
    #[getter]
    fn hidden(&self) -> Option<String> {
        self.0.get().hidden().map(|why| why.to_string())
    }

    /// What keeps this user's programs from every GPU, such as a missing /dev/kfd.
    #[getter]
    fn obstacle(&self, py: Python<'_>) -> Option<String> {
        py.detach(|| self.0.smi().access().err().map(|it| it.to_string()))
    }

    /// Its PCI address: "0000:c1:00.0".
    #[getter]
    fn address(&self) -> String {
        self.0.get().address().to_string()
    }

    /// The address of the GPU that it is, or is a partition of.
    #[getter]
    fn physical_address(&self) -> String {
        self.0.get().physical_address().to_string()
    }

    /// Its number among the partitions of its GPU, or None if the GPU is whole.
    #[getter]
    fn partition(&self) -> Option<u8> {
        self.0.get().partition()
    }

    /// Its real processor, whatever HSA_OVERRIDE_GFX_VERSION says: "gfx942".
    #[getter]
    fn target(&self) -> Option<String> {
        self.0.get().target().map(|it| it.to_string())
    }

    /// HIP's gcnArchName for it, with the override and features: "gfx942:sramecc+:xnack-".
    #[getter]
    fn target_id(&self) -> Option<String> {
        self.0.get().target_id().map(|it| it.to_string())
    }

    /// The product's name.
    #[getter]
    fn name(&self) -> Option<&str> {
        self.0.get().name()
    }

    /// Its PCI device id, such as 0x74a1.
    #[getter]
    fn pci_device_id(&self) -> Option<u16> {
        self.0.get().pci_device_id()
    }

    /// Its number of compute units.
    #[getter]
    fn compute_units(&self) -> Option<u32> {
        self.0.get().compute_units()
    }

    /// Whether it is part of an APU.
    #[getter]
    fn integrated(&self) -> Option<bool> {
        self.0.get().integrated()
    }

    /// "GPU-" and 16 hex digits, as the visibility variables take it.
    #[getter]
    fn uuid(&self) -> Option<String> {
        self.0.get().uuid()
    }

    /// Its serial number in the kernel's topology.
    #[getter]
    fn unique_id(&self) -> Option<u64> {
        self.0.get().unique_id()
    }

    /// The size of its own memory, in bytes.
    #[getter]
    fn vram_total(&self, py: Python<'_>) -> PyResult<Option<u64>> {
        let size = py.detach(|| self.0.get().vram_total());
        Ok(size.map_err(unreadable)?.map(Bytes::get))
    }

    /// How many bytes of its memory are in use now. A partition does not report it.
    #[getter]
    fn vram_used(&self, py: Python<'_>) -> PyResult<Option<u64>> {
        let size = py.detach(|| self.0.get().vram_used());
        Ok(size.map_err(unreadable)?.map(Bytes::get))
    }

    /// The NUMA node of the CPU that it hangs from.
    #[getter]
    fn numa_node(&self, py: Python<'_>) -> PyResult<Option<u32>> {
        py.detach(|| self.0.get().numa_node()).map_err(unreadable)
    }

    fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
        repr(this, &["index", "address", "target", "name"])
    }
}

/// The GPUs that HIP would see now, in its order. It reads only the kernel's files.
///
/// `all` adds those that HIP does not see. `root` reads a folder as the machine, and
/// `machine` a snapshot. ReadError is raised if a GPU may be missing from the list.
#[pyfunction]
#[pyo3(
    signature = (all=One(false), *, root=None, machine=None),
    text_signature = "(all=False, *, root=None, machine=None)"
)]
pub(crate) fn devices(
    py: Python<'_>,
    all: One<bool>,
    root: Option<One<PathBuf>>,
    machine: Option<One<PathBuf>>,
) -> PyResult<Vec<Device>> {
    let spec = Machine {
        root,
        machine,
        ..Machine::default()
    }
    .spec(py)?;
    py.detach(|| {
        let options = spec.smi_options().map_err(from_api)?;
        let smi = options.backend(BackendKind::Sysfs).open();
        let mut devices = smi.and_then(smi::Smi::into_devices).map_err(unreadable)?;
        devices.retain(|it| all.0 || it.get().hip_index().is_some());
        Ok(devices.into_iter().map(Device).collect())
    })
}

/// The path between two devices.
#[pyclass(module = "rocmkit", frozen, get_all)]
pub(crate) struct Link {
    /// "xgmi", "pcie", or "same-gpu" between the partitions of one GPU.
    kind: String,
    /// 1 over xGMI, 2 under one CPU, 3 across linked CPUs, else 4. None within one GPU.
    hops: Option<u32>,
}

#[pymethods]
impl Link {
    fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
        repr(this, &["kind", "hops"])
    }
}

/// The path between two devices of one machine.
///
/// It is None from a device to itself, and where the kernel has no topology.
#[pyfunction]
pub(crate) fn link(
    py: Python<'_>,
    a: One<OwnedDevice>,
    b: One<OwnedDevice>,
) -> PyResult<Option<Link>> {
    let link = py.detach(|| a.0.get().link_to(b.0.get()));
    Ok(link.map_err(unreadable)?.map(|it| Link {
        kind: it.kind.to_string(),
        hops: it.hops,
    }))
}

/// Whether each two of these devices are joined directly by xGMI, or are parts of one GPU.
///
/// It is None where the kernel has no topology.
#[pyfunction]
pub(crate) fn fully_connected(
    py: Python<'_>,
    devices: Many<OwnedDevice>,
) -> PyResult<Option<bool>> {
    let devices: Vec<_> = devices.0.iter().map(OwnedDevice::get).collect();
    py.detach(|| smi::Device::fully_connected(&devices))
        .map_err(unreadable)
}
