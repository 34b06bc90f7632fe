//! Seeded cases. A library is drawn to fit its machine, or to miss it narrowly.

use crate::runtimes::{Origin, Runtime};
use crate::sysfs;
use crate::verdicts::{Case, is_integrated};

/// Each GPU with its generic target, by llvm-project `llvm/docs/AMDGPUUsage.rst`.
#[rustfmt::skip]
const FAMILIES: &[(&str, &str)] = &[
    ("",                "gfx803 gfx908 gfx90a"),
    ("gfx9-generic",    "gfx900 gfx902 gfx906 gfx909 gfx90c"),
    ("gfx9-4-generic",  "gfx942 gfx950"),
    ("gfx10-1-generic", "gfx1010 gfx1012 gfx1013"),
    ("gfx10-3-generic", "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036"),
    ("gfx11-generic",   "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153"),
    ("gfx12-generic",   "gfx1200 gfx1201"),
];
const SRAMECC: &str = "gfx906 gfx908 gfx90a gfx942 gfx950 gfx9-4-generic";

fn has_sramecc(target: &str) -> bool {
    SRAMECC.split(' ').any(|it| it == target)
}

fn has_xnack(target: &str) -> bool {
    ["gfx9", "gfx101", "gfx10-1"]
        .iter()
        .any(|it| target.starts_with(it))
}

fn gpus() -> Vec<&'static str> {
    FAMILIES.iter().flat_map(|it| it.1.split(' ')).collect()
}

/// The name of a runtime in a [`Case`].
pub(super) fn label(runtime: &Runtime) -> String {
    match runtime.origin {
        Origin::Conda => format!("conda-{}", runtime.release),
        _ => format!("deb-{}", runtime.release),
    }
}

/// SplitMix64, so that a seed gives the same cases for ever.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }

    fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// `count` cases on these runtimes. Each library is tried on four machines, and each machine with up to three runtimes.
pub fn cases(seed: u64, count: usize, runtimes: &[Runtime]) -> Vec<Case> {
    let (mut dice, mut cases) = (Dice(seed), Vec::new());
    while cases.len() < count && !runtimes.is_empty() {
        let mut processors = processors(&mut dice);
        let library = library(&mut dice, &processors);
        for round in 0..4 {
            dice.shuffle(&mut processors);
            if round == 3 && processors.len() > 1 && dice.chance(50) {
                processors.pop();
            }
            let id = |it: &&str| match has_sramecc(it) {
                true => format!("{it}:sramecc{}", if dice.chance(75) { '+' } else { '-' }),
                false => (*it).to_owned(),
            };
            let gpus = Vec::from_iter(processors.iter().map(id));
            let variables = variables(&mut dice, &gpus);
            let mut chosen = runtimes.to_vec();
            dice.shuffle(&mut chosen);
            // An old runtime refuses every new format for one reason, and so hides all others.
            let is_new = library.version == "6" || library.container.starts_with("ccob");
            if is_new && dice.chance(75) {
                chosen.sort_by_key(|it| it.release < "6.3");
            }
            cases.extend(chosen.iter().take(3).map(|runtime| Case {
                runtime: label(runtime),
                gpus: gpus.clone(),
                variables: variables.clone(),
                ..library.clone()
            }));
        }
    }
    cases.truncate(count);
    cases
}

fn processors(dice: &mut Dice) -> Vec<&'static str> {
    let (apus, cards): (Vec<_>, Vec<_>) = gpus().into_iter().partition(|it| is_integrated(it));
    let (card, other, apu) = (dice.pick(&cards), dice.pick(&cards), dice.pick(&apus));
    match dice.below(20) {
        0..=4 => vec![card],
        5..=6 => vec![apu],
        7..=12 => vec![card, apu],
        13..=15 => vec![card, other],
        16 => vec![card, card],
        17 => vec![card, card, apu],
        _ => vec![card, other, apu],
    }
}

fn library(dice: &mut Dice, processors: &[&'static str]) -> Case {
    if dice.chance(2) {
        return long_table(dice.pick(&["plain", "plain", "ccob2"]));
    }
    let version = dice.pick(&["4", "4", "4", "5", "5", "5", "6", "6", "6"]);
    let containers = [
        "plain",
        "plain",
        "plain",
        "plain",
        "plain",
        "ccob2",
        "ccob2",
        "ccob3",
        "new-driver",
    ];
    let count = dice.pick(&[1, 1, 1, 2, 2, 3]);
    let container = dice.pick(&containers);
    Case {
        kind: "generated".to_owned(),
        bundles: Vec::from_iter((0..count).map(|_| bundle(dice, processors, version))),
        version: version.to_owned(),
        container: container.to_owned(),
        ..Case::default()
    }
}

/// Every GPU with every setting, which makes a table of more than 4096 bytes.
fn long_table(container: &str) -> Case {
    let older = ["gfx700", "gfx701", "gfx702", "gfx802", "gfx805"];
    let names = gpus().into_iter().chain(["gfx904", "gfx1011"]).chain(older);
    let ids = names.flat_map(|name| with_signs(name, || Some("+-")));
    Case {
        kind: "generated".to_owned(),
        bundles: vec![ids.collect()],
        version: "4".to_owned(),
        container: container.to_owned(),
        ..Case::default()
    }
}

fn bundle(dice: &mut Dice, processors: &[&'static str], version: &str) -> Vec<String> {
    let mut names = Vec::new();
    for &gpu in processors {
        let family = FAMILIES
            .iter()
            .find(|it| it.1.split(' ').any(|it| it == gpu));
        let (generic, members) = family.expect("a listed GPU");
        let percent = if is_integrated(gpu) && processors.len() > 1 {
            45
        } else {
            85
        };
        if !dice.chance(percent) {
            names.push(dice.pick(&Vec::from_iter(members.split(' '))));
        } else if version == "6" && !generic.is_empty() && dice.chance(60) {
            names.push(generic);
            names.extend(dice.chance(20).then_some(gpu));
        } else {
            names.push(gpu);
        }
    }
    names.extend(dice.chance(30).then(|| dice.pick(&gpus())));
    names.extend((version != "4" && dice.chance(8)).then_some("amdgcnspirv"));
    names.sort_unstable();
    names.dedup();
    let mut signs = || dice.chance(35).then(|| dice.pick(&["+", "-", "-", "+-"]));
    names
        .into_iter()
        .flat_map(|it| with_signs(it, &mut signs))
        .collect()
}

/// The entries of one processor must all state the same features.
fn with_signs(name: &str, mut signs: impl FnMut() -> Option<&'static str>) -> Vec<String> {
    let mut ids = vec![name.to_owned()];
    for (feature, has) in [("sramecc", has_sramecc(name)), ("xnack", has_xnack(name))] {
        if has && let Some(signs) = signs() {
            let stated =
                |id: &String| Vec::from_iter(signs.chars().map(|it| format!("{id}:{feature}{it}")));
            ids = ids.iter().flat_map(stated).collect();
        }
    }
    ids
}

fn variables(dice: &mut Dice, gpus: &[String]) -> Vec<(String, String)> {
    let mut variables = Vec::new();
    let mut set = |name: &str, value: String| variables.push((name.to_owned(), value));
    let percent = if gpus.len() > 1 { 18 } else { 5 };
    for name in [
        "ROCR_VISIBLE_DEVICES",
        "HIP_VISIBLE_DEVICES",
        "CUDA_VISIBLE_DEVICES",
    ] {
        if dice.chance(if name.starts_with('C') { 4 } else { percent }) {
            set(name, device_list(dice, gpus));
        }
    }
    if gpus.iter().any(|it| has_xnack(it)) && dice.chance(25) {
        set(
            "HSA_XNACK",
            dice.pick(&["1", "1", "1", "0", "on"]).to_owned(),
        );
    }
    if dice.chance(10) {
        let node = dice.below(gpus.len() + 2);
        let name = match dice.chance(50) {
            true => format!("HSA_OVERRIDE_GFX_VERSION_{node}"),
            false => "HSA_OVERRIDE_GFX_VERSION".to_owned(),
        };
        let values = [
            "10.3.0", "10.3.0", "11.0.0", "11.0.0", "9.0.0", "12.0.1", "11.0.9", "10.3", "",
        ];
        set(&name, dice.pick(&values).to_owned());
    }
    if dice.chance(4) {
        set(
            "HIP_FORCE_SPIRV_CODEOBJECT",
            dice.pick(&["1", "1", "true", "0"]).to_owned(),
        );
    }
    variables
}

fn device_list(dice: &mut Dice, gpus: &[String]) -> String {
    let mut indices = Vec::from_iter(0..gpus.len());
    dice.shuffle(&mut indices);
    indices.truncate(1 + dice.below(gpus.len()));
    let item = |index: usize| match dice.chance(15) {
        true => {
            let bus = index as u8 + 1;
            format!(
                "GPU-{:016x}",
                sysfs::Gpu {
                    bus,
                    ..sysfs::RX_7900_XTX
                }
                .unique_id()
            )
        }
        false => index.to_string(),
    };
    let mut items = Vec::from_iter(indices.into_iter().map(item));
    if dice.chance(25) {
        let odd = dice.pick(&["", "", "-1", "7", "0", " 1", "01", "all"]);
        items.insert(dice.below(items.len() + 1), odd.to_owned());
    }
    match dice.below(25) {
        0 => String::new(),
        1 => format!("\"{}\"", items.join(",")),
        _ => items.join(","),
    }
}
