//! `gfx-arch`'s parses and look-ups against 200 ns, and `rocmkit gpu` against `/bin/true`.

use std::process::Command;

use anyhow::Result;
use xshell::Shell;

use super::measure::{criterion, goal, in_turns};

const GOAL_NS: f64 = 200.0;
const GOAL_RATIO: f64 = 3.0;

pub(super) fn run(sh: &Shell) -> Result<()> {
    let times = criterion(sh, "gfx-arch", "look_ups")?;
    println!("| operation | ns | under {GOAL_NS} ns |\n| --- | --- | --- |");
    for (name, time) in times {
        println!("| {name} | {time} | {} |", goal(time < GOAL_NS));
    }

    let rocmkit = super::rocmkit(sh)?;
    let (mut ours, mut peer) = (Command::new(rocmkit), Command::new("/bin/true"));
    let times = in_turns(&mut [(ours.args(["gpu", "gfx942"]), 0), (&mut peer, 0)], 9)?;
    let (ours, peer, ratio) = (times[0] * 1e3, times[1] * 1e3, times[0] / times[1]);
    println!(
        "\n`rocmkit gpu gfx942` takes {ours:.2} ms, {ratio:.2}× the {peer:.2} ms of `/bin/true` (under {GOAL_RATIO}×: {})",
        goal(ratio < GOAL_RATIO)
    );
    Ok(())
}
