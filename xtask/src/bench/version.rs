//! `rocm-version`'s parses and look-ups against their goal of 200 ns, with `semver` as the peer.

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::measure::goal;

const GOAL_NS: f64 = 200.0;

pub(super) fn run(sh: &Shell) -> Result<()> {
    let output = cmd!(
        sh,
        "cargo bench --quiet --package rocm-version --bench version --"
    )
    .args([
        "--output-format=bencher",
        "--warm-up-time=0.3",
        "--measurement-time=1",
    ])
    .read()?;
    let times: Vec<_> = output.lines().filter_map(nanoseconds).collect();
    let (_, peer) = times
        .iter()
        .find(|(name, _)| *name == "peer-semver")
        .context("criterion did not time the peer")?;
    println!(
        "| operation | ns | against `semver` | under {GOAL_NS} ns |\n| --- | --- | --- | --- |"
    );
    for (name, time) in &times {
        println!(
            "| {name} | {time} | {:.2}× | {} |",
            time / peer,
            goal(*time < GOAL_NS)
        );
    }
    Ok(())
}

/// Reads `test NAME ... bench: 1,234 ns/iter (+/- 5)`.
fn nanoseconds(line: &str) -> Option<(&str, f64)> {
    let (name, rest) = line.strip_prefix("test ")?.split_once(" ... bench:")?;
    Some((
        name,
        rest.split_whitespace()
            .next()?
            .replace(',', "")
            .parse()
            .ok()?,
    ))
}
