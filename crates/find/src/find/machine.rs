//! The machine that `find` is asked about.

use std::collections::BTreeSet;

use gfx_arch::{Gpu, Processor};
use rocmkit_compat::{Device, Machine, Rocm};

/// The machine with its GPUs as they will be once they can be used: a missing driver or permission does not change what to install.
pub(super) fn with_its_gpus(machine: &Machine) -> Machine {
    let mut devices = machine.devices().to_vec();
    if let Some(setup) = machine.gpu_setup().filter(|_| devices.is_empty()) {
        let on_bus = setup.other_gpus.iter().filter(|it| it.vendor == 0x1002);
        devices.extend(setup.hidden.iter().map(|it| it.0.clone()));
        devices.extend(
            on_bus
                .filter_map(|it| Gpu::from_pci(it.device_id?, None))
                .map(Device::from),
        );
    }
    devices.retain(|it| it.target().is_some());
    machine.clone().with_devices(devices)
}

/// The GPUs that the answer is about, in words.
pub(super) fn gpus(machine: &Machine) -> String {
    let mut names = Vec::from_iter(machine.deciding_devices().iter().map(ToString::to_string));
    names.dedup();
    names.join(" and ")
}

/// Its ROCm, in words.
pub(super) fn rocm(machine: &Machine) -> String {
    match machine.rocm() {
        Rocm::Release(version) => format!("ROCm {version}"),
        Rocm::Installed(install) => install
            .version
            .map_or(format!("the ROCm at {}", install.root), |it| {
                format!("ROCm {it}")
            }),
        Rocm::Missing => "no ROCm installed".to_owned(),
        _ => "any ROCm".to_owned(),
    }
}

/// The processors of those GPUs.
pub(super) fn processors(machine: &Machine) -> Vec<Processor> {
    let devices = machine.deciding_devices().into_iter();
    Vec::from_iter(BTreeSet::from_iter(
        devices.filter_map(|it| Some(it.target()?.processor())),
    ))
}
