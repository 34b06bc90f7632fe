//! The GPUs as a container sees them, which has variables of its own.
//!
//! Docker and Podman pass in none of the host's. Apptainer passes in those that the container does not set.

use gfx_arch::{Feature, Setting};
use rocmkit_compat::{Container, Device, GpuSetup, Machine};
use rocmkit_smi::{BackendKind, Options, Recording, Smi, Variables};
use serde_json::json;

use super::gpus;
use crate::load::Gpus;

pub(super) fn through_sysfs(options: Options) -> Smi {
    options
        .backend(BackendKind::Sysfs)
        .open()
        .expect("only a library can fail to open")
}

/// `machine` from inside an image with this `environment`; `None` if that makes no difference.
/// `real` is how its GPUs were listed.
pub(crate) fn enter(
    machine: &Machine,
    real: Option<&Gpus>,
    environment: &[(String, String)],
    is_sandbox: bool,
) -> Option<Container> {
    let real = real.filter(|_| machine.gpu_setup().is_some());
    let outside = real.map(|it| it.variables.clone()).unwrap_or_default();
    let inherited = outside.iter().filter(|_| is_sandbox);
    let own = environment.iter().map(|it| (it.0.as_str(), it.1.as_str()));
    let mut inside = Variables::from_iter(inherited.chain(own));
    if real.is_none() {
        // A GPU that is only named has no serial number to hold a list to.
        inside = inside.iter().filter(|it| !it.1.contains("GPU-")).collect();
    }
    if inside == outside {
        return None;
    }
    let mut container = Container::default();
    container.machine = match real {
        Some(real) => {
            let smi = through_sysfs(real.options.clone().variables(inside.clone()));
            gpus::add(machine.clone(), &smi, &real.groups)
        }
        None => of_named(machine, inside.clone())?,
    };
    let only_in = |these: &Variables, those: &Variables| {
        let other = these
            .iter()
            .filter(|it| !those.iter().any(|that| that == *it));
        Vec::from_iter(other.map(|(name, value)| (name.to_owned(), value.to_owned())))
    };
    (container.own, container.withheld) = (only_in(&inside, &outside), only_in(&outside, &inside));
    Some(container)
}

/// Applies `variables` to GPUs that are only named, by listing a kernel that has just those.
fn of_named(machine: &Machine, variables: Variables) -> Option<Machine> {
    const NODES: &str = "sys/class/kfd/kfd/topology/nodes";
    let named = Some(machine.devices()).filter(|it| (1..256).contains(&it.len()))?;
    let mut files = json!({ format!("{NODES}/0/properties"): "simd_count 0" });
    for (device, node) in named.iter().zip(1..) {
        let version = device.real_processor()?.version()?;
        let digits = [version.major(), version.minor(), version.stepping()];
        let number = digits.iter().fold(0, |sum, &it| sum * 100 + u32::from(it));
        let properties = format!(
            "simd_count 1\ngfx_target_version {number}\nlocation_id {}",
            node << 8
        );
        files[format!("{NODES}/{node}/properties")] = properties.into();
    }
    let nodes = Vec::from_iter((0..=named.len()).map(|it| it.to_string()));
    let kernel = json!({ "folders": { NODES: nodes }, "files": files });
    let kernel: Recording = serde_json::from_value(kernel).ok()?;
    let smi = through_sysfs(Smi::options().replay(kernel).variables(variables));
    let listed = gpus::add(Machine::default(), &smi, &Default::default());
    let (mut devices, mut setup) = (listed.devices().to_vec(), listed.gpu_setup()?.clone());
    restore(named, &mut devices, &mut setup);
    Some(machine.clone().with_devices(devices).with_gpu_setup(setup))
}

/// Gives the listed devices back what was said of the `named` ones, and drops what was made up.
fn restore(named: &[Device], devices: &mut [Device], setup: &mut GpuSetup) {
    setup.obstacle = None;
    if let Some(other) = &mut setup.without_node_overrides {
        restore(named, &mut other.0, &mut other.1);
    }
    let hidden = setup.hidden.iter_mut().map(|it| &mut it.0);
    for device in devices.iter_mut().chain(hidden) {
        let mut seat = device.seat().clone();
        seat.address = None;
        let Some(named) = seat.runtime_node.and_then(|it| named.get(it as usize - 1)) else {
            continue;
        };
        let target = match device.target() {
            Some(listed) if Some(listed.processor()) == device.real_processor() => {
                named.target().map(|named| match listed.xnack() {
                    Setting::Any => named,
                    mode => named.with(Feature::Xnack, mode),
                })
            }
            overridden => overridden,
        };
        *device = named.clone().reporting(target).with_seat(seat);
    }
}
