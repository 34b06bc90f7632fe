//! `gfx-arch`'s parses and look-ups against 200 ns, and `rocmkit gpu` against `/bin/true`.

use std::process::Command;

use anyhow::Result;
use xshell::Shell;

use super::measure::{criterion, goal, median};

const GOAL_NS: f64 = 200.0;
const GOAL_RATIO: f64 = 3.0;

pub(super) fn run(sh: &Shell) -> Result<()> {
    let times = criterion(sh, "gfx-arch", "look_ups")?;
    println!("| operation | ns | under {GOAL_NS} ns |\n| --- | --- | --- |");
    for (name, time) in times {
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
