//! `rocm-version`'s parses and look-ups against their goal of 200 ns, with `semver` as the peer.

use anyhow::{Context, Result};
use xshell::Shell;

use super::measure::{criterion, goal};

const GOAL_NS: f64 = 200.0;

pub(super) fn run(sh: &Shell) -> Result<()> {
    let times = criterion(sh, "rocm-version", "version")?;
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
