//! `rocmkit explain` on logs of 1 GB, against `rg -F` for the same strings.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use xshell::{Shell, cmd};

use super::measure::{goal, in_turns, peak_mib};
use crate::install;

const LOG_BYTES: usize = 1_000_000_000;
const TURNS: usize = 5;
const GOAL_RATIO: f64 = 3.0;
const GOAL_MIB: f64 = 32.0;
const ENDING: &str =
    "device 0: AMD Radeon Graphics (gfx1151) RuntimeError: HIP error: invalid device function\n";

/// Line `n` of a log.
type Line = fn(usize) -> String;

const LOGS: &[(&str, Line)] = &[
    ("training, with time stamps", |n| format!("{}\n", step(n))),
    ("the same as one line", |n| format!("{} ", step(n))),
    ("the same as coloured JSON", |n| {
        format!(
            "{{\"log\":\"\\u001b[32m{}\\u001b[0m\\n\",\"stream\":\"stdout\"}}\n",
            step(n)
        )
    }),
    ("a build that names ROCm and a target on every line", |n| {
        format!(
            "[{n}/9999999] /opt/rocm-7.2.0/bin/hipcc -O3 --offload-arch=gfx942 -c /src/kernels/instance_{n}.hip -o build/instance_{n}.o\n"
        )
    }),
];

fn step(n: usize) -> String {
    let (minute, second, loss) = (n / 60 % 60, n % 60, n.wrapping_mul(2_654_435_761) % 100_000);
    let event = [
        "finished batch",
        "saving checkpoint shard",
        "validation sample accepted",
        "prefetching next data file",
    ][n % 4];
    format!(
        "2026-03-03T09:{minute:02}:{second:02}.{loss:05}Z INFO trainer: {event} step={n} loss=0.{loss:05} lr=3e-4 tokens/s={}",
        loss / 7
    )
}

pub(super) fn run(sh: &Shell) -> Result<()> {
    install::apt(sh, &["ripgrep"])?;
    let rocmkit = super::rocmkit(sh)?;
    let dir = tempfile::tempdir()?;
    let (log, strings) = (dir.path().join("log"), dir.path().join("strings"));
    sh.write_file(
        &strings,
        cmd!(sh, "{rocmkit} explain --strings").quiet().read()?,
    )?;

    println!(
        "| 1 GB log | `explain` | `rg -F -c` | ratio | peak memory | {GOAL_RATIO}×, {GOAL_MIB} MiB |"
    );
    println!("| --- | --- | --- | --- | --- | --- |");
    for (name, line) in LOGS {
        write_log(&log, *line)?;
        let mut ours = Command::new(&rocmkit);
        ours.arg("explain").arg(&log);
        let mut peer = Command::new("rg");
        peer.args(["--no-config", "--fixed-strings", "--count", "--file"])
            .arg(&strings)
            .arg(&log);
        let times = in_turns(&mut [(&mut ours, 0), (&mut peer, 0)], TURNS)?;
        let (time, peer_time) = (times[0], times[1]);
        let (ratio, mib) = (time / peer_time, peak_mib(sh, &ours)?);
        let met = goal(ratio <= GOAL_RATIO && mib <= GOAL_MIB);
        println!(
            "| {name} | {time:.2} s | {peer_time:.2} s | {ratio:.2}× | {mib:.0} MiB | {met} |"
        );
    }
    Ok(())
}

fn write_log(path: &Path, line: Line) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    let mut written = 0;
    for text in (0..).map(line) {
        if written >= LOG_BYTES {
            break;
        }
        file.write_all(text.as_bytes())?;
        written += text.len();
    }
    file.write_all(ENDING.as_bytes())?;
    Ok(file.flush()?)
}
