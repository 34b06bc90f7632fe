//! The extras that bring a package's code for a GPU. Each is one that its metadata offers.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rocmkit_compat::{Machine, Rocm};
use rocmkit_scan::python::{canonical, fields};

use super::machine::processors;
use crate::index::File;

type Extras = BTreeSet<String>;

/// Sorts `rocm10` before `rocm7`.
fn newest_first(extra: &str) -> Reverse<Option<u32>> {
    Reverse(
        extra
            .trim_matches(|c: char| !c.is_ascii_digit())
            .parse()
            .ok(),
    )
}

/// The sets with a device extra for each card. JAX has two: `rocm7-device-gfx1100` and `rocm10-device-gfx1100`.
fn for_devices(offered: &Extras, machine: &Machine) -> Vec<Extras> {
    let starts = offered
        .iter()
        .filter_map(|it| Some(it.split_once("device-gfx")?.0));
    let set = |(_, start): (_, &str)| {
        let device = |it| format!("{start}device-{it}");
        let has_all = processors(machine)
            .into_iter()
            .all(|it| offered.contains(&device(it)));
        let devices = machine
            .devices()
            .iter()
            .filter_map(|it| Some(device(it.target()?.processor())));
        let base = [start.trim_end_matches('-'), "with-rocm", "libraries"].map(str::to_owned);
        has_all.then(|| {
            devices
                .chain(base)
                .filter(|it| offered.contains(it))
                .collect()
        })
    };
    BTreeSet::from_iter(starts.map(|it| (newest_first(it), it)))
        .into_iter()
        .filter_map(set)
        .collect()
}

/// Each extra such as `rocm7` that has this ending, as a set of its own.
fn back_ends(offered: &Extras, ending: &str) -> Vec<Extras> {
    let is_one = |it: &&String| {
        let number = it
            .strip_prefix("rocm")
            .and_then(|it| it.strip_suffix(ending));
        number.is_some_and(|it| !it.contains(char::is_alphabetic))
    };
    let mut all = Vec::from_iter(offered.iter().filter(is_one));
    all.sort_by_key(|it| newest_first(it));
    all.into_iter()
        .map(|it| Extras::from([it.clone()]))
        .collect()
}

/// The back ends that these extras choose: `rocm7` for `rocm7-device-gfx1100`, and `rocm7-local` for itself.
fn chosen(extras: &Extras) -> BTreeSet<&str> {
    let own = extras.iter().filter(|it| it.starts_with("rocm"));
    own.filter_map(|it| it.split("-device-").next()).collect()
}

/// The sets to try beside the extras that are `asked` for, the best first.
pub(super) fn to_try(
    file: &File,
    metadata: &str,
    asked: &Extras,
    machine: &Machine,
) -> Vec<Extras> {
    let offered = Extras::from_iter(fields(metadata, "Provides-Extra").map(canonical));
    let mut kinds = [
        for_devices(&offered, machine),
        back_ends(&offered, "-local"),
        back_ends(&offered, ""),
    ];
    // A ROCm that is there need not be installed again.
    if matches!(machine.rocm(), Rocm::Installed(_) | Rocm::Release(_)) {
        kinds.swap(0, 1);
    }
    let mut sets = kinds.concat();
    sets.retain(|it| chosen(asked).is_empty() || chosen(it) == chosen(asked));
    // Without `with-rocm`, a plugin is meant for the machine's ROCm.
    if sets.is_empty() || offered.contains("with-rocm") && !asked.contains("with-rocm") {
        sets.insert(0, Extras::new());
    } else if file.is_compiled() {
        // It may hold its GPU code itself.
        sets.push(Extras::new());
    }
    sets.into_iter().map(|it| &it - asked).collect()
}
