//! Wall time and peak memory of whole commands.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use xshell::Shell;

use crate::install;

/// The median wall time of `runs` runs, after one that warms the cache.
/// Output is discarded, and every run must exit with `code`.
pub(super) fn median(command: &mut Command, code: i32, runs: usize) -> Result<Duration> {
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let mut times = Vec::new();
    for _ in 0..=runs {
        let start = Instant::now();
        let status = command
            .status()
            .with_context(|| format!("cannot start {command:?}"))?;
        times.push(start.elapsed());
        ensure!(
            status.code() == Some(code),
            "{command:?} ended with {status}"
        );
    }
    times[1..].sort();
    Ok(times[1 + runs / 2])
}

/// The peak resident memory of one run, in MiB, from GNU time.
pub(super) fn peak_mib(sh: &Shell, command: &Command) -> Result<f64> {
    install::apt(sh, &["time"])?;
    let mut timed = Command::new("/usr/bin/time");
    timed
        .args(["--format", "\n%M"])
        .arg(command.get_program())
        .args(command.get_args());
    let stderr = timed.stdout(Stdio::null()).output()?.stderr;
    let kib: f64 = String::from_utf8_lossy(&stderr)
        .lines()
        .last()
        .context("time printed nothing")?
        .parse()?;
    Ok(kib / 1024.0)
}

/// `met` or `MISSED`, for a goal's column.
pub(super) fn goal(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}
