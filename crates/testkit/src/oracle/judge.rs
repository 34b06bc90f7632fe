//! From what a runtime answered to the verdict that is right. Nothing here uses rocmkit's rules.

use std::fmt;
use std::process::Output;

use super::process::Result;
use crate::verdicts::{Case, is_integrated};

/// The bus of the virtual GPU's first device. The others follow.
const FIRST_BUS: usize = 3;

/// One of HIP's devices.
struct Shown {
    /// Its place in the kernel's order.
    index: usize,
    target: String,
    /// For each bundle, `ok` or HIP's error.
    answers: Vec<String>,
}

impl Shown {
    fn loads(&self, bundle: usize) -> bool {
        self.answers.get(bundle).is_some_and(|it| it == "ok")
    }

    fn loaded(&self) -> usize {
        self.answers.iter().filter(|it| *it == "ok").count()
    }
}

/// What the probe printed, and how it ended.
pub(super) struct Seen {
    devices: Vec<Shown>,
    /// `abort`, `segfault`, or HIP's error at its start.
    failure: Option<String>,
    /// Whether the simulator stopped the probe, so that the answer is not the runtime's.
    is_unsimulated: bool,
}

impl Seen {
    pub(super) fn parse(output: &Output) -> Result<Self> {
        let text = String::from_utf8_lossy(&output.stdout);
        let errors = String::from_utf8_lossy(&output.stderr);
        // The runtime's own copy kernels are run, and under an override they are another GPU's.
        let is_unsimulated = ["error: rocmkit cannot simulate", "error: fault in"]
            .iter()
            .any(|it| errors.contains(it));
        let failure = match output.status.code() {
            Some(0) => text.lines().find(|it| it.starts_with("init:")),
            Some(134) => Some("abort"),
            Some(139) => Some("segfault"),
            _ if is_unsimulated => Some("fault"),
            _ => return Err(format!("the probe failed ({}): {errors}", output.status)),
        };
        let device = |line: &str| {
            let mut words = line.split(' ').map(str::to_owned);
            let bus = usize::from_str_radix(words.next()?.split(':').nth(1)?, 16).ok()?;
            Some(Shown {
                index: bus.checked_sub(FIRST_BUS)?,
                target: words.next()?,
                answers: words.collect(),
            })
        };
        Ok(Self {
            devices: text.lines().filter_map(device).collect(),
            failure: failure.map(str::to_owned),
            is_unsimulated,
        })
    }

    /// Whether HIP said that it has no device.
    pub(super) fn is_empty(&self) -> bool {
        self.failure
            .as_ref()
            .is_some_and(|it| it.starts_with("init:"))
    }
}

impl fmt::Display for Seen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let devices = self.devices.iter().map(|it| it.answers.join("|"));
        let parts = devices
            .filter(|it| !it.is_empty())
            .chain(self.failure.clone());
        f.write_str(&Vec::from_iter(parts).join(","))
    }
}

fn processor(target: &str) -> &str {
    target.split(':').next().unwrap_or_default()
}

/// `yes`, `no` or `partly`, and which GPUs HIP showed; or no verdict, and why not.
///
/// The verdict is the worst among the cards, or among the integrated GPUs if HIP shows no card.
pub(super) fn verdict(
    case: &Case,
    seen: &Seen,
    is_taken: impl Fn(&str) -> Result<bool>,
) -> Result<(&'static str, String)> {
    let is_card = |index: usize| !is_integrated(&case.gpus[index]);
    let mut deciding = Vec::from_iter(&seen.devices);
    if deciding.iter().any(|it| is_card(it.index)) {
        deciding.retain(|it| is_card(it.index));
    }
    let is_selected = case
        .variables
        .iter()
        .any(|it| it.0.ends_with("VISIBLE_DEVICES"));
    let is_shown = |index: &usize| seen.devices.iter().any(|it| it.index == *index);
    // An integrated GPU that is missing matters only where there is no card.
    let has_card = (0..case.gpus.len()).any(is_card);
    let missing = (0..case.gpus.len()).filter(|it| !is_shown(it) && (is_card(*it) || !has_card));
    let missing = Vec::from_iter(missing);
    let least = deciding.iter().map(|it| it.loaded()).min().unwrap_or(0);
    let verdict = match least {
        _ if seen.failure.is_some() || !is_selected && !missing.is_empty() => "no",
        0 => "no",
        _ if least < case.bundles.len() => "partly",
        _ => "yes",
    };
    if seen.is_unsimulated {
        return Ok((
            "",
            "the simulator cannot run the runtime's own kernel".into(),
        ));
    }
    if let Some(quirk) = quirk_of_build(case, seen) {
        return Ok(("", quirk.to_owned()));
    }
    if verdict != "no" {
        let is_overridden = |it: &&Shown| processor(&it.target) != processor(&case.gpus[it.index]);
        if deciding.iter().any(is_overridden) {
            return Ok((
                "",
                "under an override a load does not show that the code runs".into(),
            ));
        }
        for &index in &missing {
            if !is_taken(&case.gpus[index])? {
                return Ok((
                    "",
                    "a variable may have meant a GPU that the runtime refuses".into(),
                ));
            }
        }
        if seen.devices[0].loaded() < least {
            return Ok(("", "the card has its code, but device 0 has not".into()));
        }
    }
    let shown = seen
        .devices
        .iter()
        .map(|it| format!("{}={}", it.index, it.target));
    Ok((verdict, Vec::from_iter(shown).join(" ")))
}

/// Why this answer is that of the distribution's build, and not that of the release.
fn quirk_of_build(case: &Case, seen: &Seen) -> Option<&'static str> {
    let has = |test: &dyn Fn(&str) -> bool| case.bundles.iter().flatten().any(|it| test(it));
    // `test` is told whether a device loads a bundle, whether the bundle names the device, and its targets.
    let any = |test: &dyn Fn(bool, bool, &[String]) -> bool| {
        seen.devices.iter().any(|device| {
            case.bundles.iter().enumerate().any(|(index, targets)| {
                let has = |part| device.target.split(':').any(|it| it == part);
                let is_named = targets.iter().any(|it| it.split(':').all(has));
                test(device.loads(index), is_named, targets)
            })
        })
    };
    let is_new_to_rocr = |it: &String| ["gfx1150", "gfx1151"].contains(&it.as_str());
    let is_compressed = case.container.starts_with("ccob");
    let is_long = !is_compressed && case.bundles.iter().any(|it| it.len() > 50);
    let lacks_spirv =
        || any(&|loads, _, targets| !loads && targets.iter().any(|it| it == "amdgcnspirv"));
    match case.runtime.as_str() {
        "deb-5.7.1" if any(&|loads, is_named, _| loads && !is_named) => {
            Some("Debian's patch loads a sibling's code")
        }
        "deb-5.7.1" if case.gpus.len() > 1 && case.gpus.iter().any(is_new_to_rocr) => {
            Some("this build has ROCr 6.1.2")
        }
        "deb-6.4.3" | "deb-7.2.4" if lacks_spirv() => Some("this build does not compile SPIR-V"),
        "deb-6.4.3"
            if is_long
                || case.container == "ccob3" && any(&|loads, _, _| loads)
                || is_compressed
                    && has(&|it| it.contains("generic"))
                    && any(&|loads, is_named, _| loads && !is_named) =>
        {
            Some("this build has comgr 7.0.2")
        }
        _ => None,
    }
}
