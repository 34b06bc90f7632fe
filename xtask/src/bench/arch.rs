//! `gfx-arch`'s parses and look-ups against 200 ns, and `rocmkit gpu` against `/bin/true`.

use std::process::Command;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::measure::{goal, median};

const GOAL_NS: f64 = 200.0;
const GOAL_RATIO: f64 = 3.0;

pub(super) fn run(sh: &Shell) -> Result<()> {
    let output = cmd!(
        sh,
        "cargo bench --quiet --package gfx-arch --bench look_ups --"
    )
    .args([
        "--output-format=bencher",
        "--warm-up-time=0.3",
        "--measurement-time=0.7",
    ])
    .read()?;
    println!("| operation | ns | under {GOAL_NS} ns |\n| --- | --- | --- |");
    for line in output.lines().filter_map(|it| it.strip_prefix("test ")) {
        let (name, rest) = line
            .split_once(" ... bench:")
            .context("criterion's format")?;
        let time: f64 = rest
            .split("ns")
            .next()
            .unwrap_or(rest)
            .trim()
            .replace(',', "")
            .parse()?;
        println!("| {name} | {time} | {} |", goal(time < GOAL_NS));
    }

    let rocmkit = super::rocmkit(sh)?;
    let peer = median(&mut Command::new("/bin/true"), 0, 500)?;
    let ours = median(Command::new(rocmkit).args(["gpu", "gfx942"]), 0, 500)?;
    let ratio = ours.div_duration_f64(peer);
    println!(
        "\n`rocmkit gpu gfx942` takes {ours:.2?}, {ratio:.2}× the {peer:.2?} of `/bin/true` (under {GOAL_RATIO}×: {})",
        goal(ratio < GOAL_RATIO)
    );
    Ok(())
}
