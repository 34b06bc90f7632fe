//! The GPUs that a release's HIP shows, and their numbers. The kernel's files alone do not say.

use std::borrow::Cow;

use rocm_version::RocmVersion;

use crate::knowledge::{self, Behaviour, Os};
use crate::{Device, Filter, Finding, GpuSetup, Machine, doctor};

/// The machine as a runtime that is one of `releases` sees it, and a finding if they would see different GPUs.
///
/// A GPU that the runtime refuses stays among the devices, so that it is judged, unless
/// `HIP_VISIBLE_DEVICES` leads to another card in its place.
pub(crate) fn as_seen<'a>(
    machine: &'a Machine,
    releases: &[RocmVersion],
) -> (Cow<'a, Machine>, Option<Finding>) {
    let mut each = releases.iter().rev().map(|&rocm| in_release(machine, rocm));
    let newest = each.next().unwrap_or(Cow::Borrowed(machine));
    let gpus = |it: &Machine| {
        let identity = |it: &Device| (it.target(), it.seat().address.clone());
        Vec::from_iter(it.devices().iter().map(identity))
    };
    let doubt = each.any(|other| gpus(&other) != gpus(&newest)).then(|| {
        let message = "which GPUs the variables select depends on the release of HIP, which can be one of several";
        Finding::warning(doctor::codes::GPUS_UNKNOWN, message).with_fix(
            "select GPUs with ROCR_VISIBLE_DEVICES, and use HSA_OVERRIDE_GFX_VERSION without a node number",
        )
    });
    (newest, doubt)
}

fn in_release(machine: &Machine, rocm: RocmVersion) -> Cow<'_, Machine> {
    let plain = machine
        .gpu_setup()
        .and_then(|it| it.without_node_overrides.as_deref())
        .filter(|_| Behaviour::ReadsNodeOverride.of(rocm).is_no());
    let (visible, setup) = match plain {
        Some((devices, setup)) => (&devices[..], Some(setup)),
        None => (machine.devices(), machine.gpu_setup()),
    };
    let is_linux = machine.platform().is_none_or(|it| it.os() == Os::Linux);
    let is_numbered = |device: &Device| {
        let target = device.target().filter(|_| is_linux);
        target.is_none_or(|it| knowledge::is_numbered(rocm, it.processor()))
    };
    let hidden = setup.into_iter().flat_map(|it| &it.hidden);
    let hidden = hidden.map(|(device, _)| device);
    let mut offered = Vec::from_iter(visible.iter().chain(hidden.filter(is_offered)));
    let filter = setup.and_then(|it| it.filters.iter().find(|it| is_hips(it)));
    let reads_uuids = !Behaviour::ReadsUuidInHipList.of(rocm).is_no();
    if plain.is_none()
        && offered.iter().all(|it| is_numbered(it))
        && (reads_uuids || !filter.is_some_and(|it| it.value.contains("GPU-")))
    {
        return Cow::Borrowed(machine);
    }

    offered.sort_by_key(|it| it.seat().rocr_index);
    let numbered = Vec::from_iter(offered.iter().copied().filter(|it| is_numbered(it)));
    let renumber = |device: &Device| {
        let mut seat = device.seat().clone();
        seat.rocr_index = position(&numbered, device).and_then(|it| it.try_into().ok());
        device.clone().with_seat(seat)
    };
    let (mut chosen, mut setup) = (Vec::from_iter(visible), setup.cloned());
    if let Some((setup, filter)) = setup.as_mut().zip(filter) {
        let mut filter = filter.clone();
        chosen = select(&mut filter, visible, &numbered, reads_uuids);
        let cards = |it: &[&Device]| it.iter().filter(|it| it.integrated() != Some(true)).count();
        if chosen.is_empty() || cards(&chosen) < cards(&Vec::from_iter(visible)) {
            chosen.extend(visible.iter().filter(|it| !is_numbered(it)));
        }
        let left_out = offered.iter().filter(|it| position(&chosen, it).is_none());
        let why = |device: &Device| match is_numbered(device) {
            true => format!("{} leaves it out", filter.variable),
            false => format!("ROCm {rocm} does not know it, so it has no number"),
        };
        setup.hidden.retain(|(device, _)| !is_offered(&device));
        setup
            .hidden
            .extend(left_out.map(|it| (renumber(it), why(it))));
        replace_hips(setup, filter);
    }
    let seen = machine
        .clone()
        .with_devices(chosen.into_iter().map(renumber));
    Cow::Owned(setup.into_iter().fold(seen, Machine::with_gpu_setup))
}

/// Whether `ROCR_VISIBLE_DEVICES` leaves it.
fn is_offered(device: &&Device) -> bool {
    device.seat().rocr_index.is_some()
}

fn is_hips(filter: &Filter) -> bool {
    filter.variable != "ROCR_VISIBLE_DEVICES"
}

fn replace_hips(setup: &mut GpuSetup, filter: Filter) {
    setup.filters.retain(|it| !is_hips(it));
    setup.filters.push(filter);
}

fn position(among: &[&Device], device: &Device) -> Option<usize> {
    among.iter().position(|it| std::ptr::eq(*it, device))
}

/// Applies HIP's list again, to `numbered`. It chose `before` when every GPU had a number.
fn select<'a>(
    filter: &mut Filter,
    before: &'a [Device],
    numbered: &[&'a Device],
    reads_uuids: bool,
) -> Vec<&'a Device> {
    let mut items: Vec<&str> = Vec::new();
    for item in filter.value.trim_matches([' ', '"']).split(',') {
        if !items.contains(&item) {
            items.push(item);
        }
    }
    let mut chosen = Vec::new();
    for (item, meant) in items.into_iter().zip(before) {
        let number = item.parse().ok();
        let number = number.or_else(|| position(numbered, meant).filter(|_| reads_uuids));
        match number.and_then(|it: usize| numbered.get(it)) {
            Some(device) if position(&chosen, device).is_some() => {}
            Some(device) => chosen.push(*device),
            None => {
                filter.stopped_at = Some(item.to_owned());
                break;
            }
        }
    }
    (filter.offered, filter.chosen) = (numbered.len(), chosen.len());
    chosen
}
