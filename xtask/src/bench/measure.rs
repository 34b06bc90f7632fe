//! Wall time and peak memory of whole commands, and the times that criterion takes.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::install;

/// The median wall time of each command in seconds, with the exit code that it must have.
///
/// They take `turns` turns, because a shared machine's speed drifts. A turn is as many runs as fill
/// a fifth of a second, and a first run warms the cache. Output is discarded.
pub(super) fn in_turns(commands: &mut [(&mut Command, i32)], turns: usize) -> Result<Vec<f64>> {
    const TURN: Duration = Duration::from_millis(200);
    let mut times = vec![Vec::new(); commands.len()];
    for (command, code) in &mut *commands {
        seconds(command, *code)?;
    }
    for _ in 0..turns {
        for ((command, code), times) in commands.iter_mut().zip(&mut times) {
            let start = Instant::now();
            times.push(seconds(command, *code)?);
            while start.elapsed() < TURN {
                times.push(seconds(command, *code)?);
            }
        }
    }
    let median = |mut times: Vec<f64>| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    };
    Ok(times.into_iter().map(median).collect())
}

fn seconds(command: &mut Command, code: i32) -> Result<f64> {
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let start = Instant::now();
    let status = command
        .status()
        .with_context(|| format!("cannot start {command:?}"))?;
    let time = start.elapsed();
    ensure!(
        status.code() == Some(code),
        "{command:?} ended with {status}"
    );
    Ok(time.as_secs_f64())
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

/// The name and the nanoseconds of each case of a package's criterion benchmark.
pub(super) fn criterion(sh: &Shell, package: &str, bench: &str) -> Result<Vec<(String, f64)>> {
    let output = cmd!(
        sh,
        "cargo bench --quiet --package {package} --bench {bench} --"
    )
    .args([
        "--output-format=bencher",
        "--warm-up-time=0.3",
        "--measurement-time=1",
    ])
    .read()?;
    // `test NAME ... bench: 1,234 ns/iter (+/- 5)`
    let case = |line: &str| {
        let (name, rest) = line.strip_prefix("test ")?.split_once(" ... bench:")?;
        let time = rest.split_whitespace().next()?.replace(',', "");
        Some((name.to_owned(), time.parse().ok()?))
    };
    let times: Vec<_> = output.lines().filter_map(case).collect();
    ensure!(!times.is_empty(), "criterion timed nothing:\n{output}");
    Ok(times)
}

/// `met` or `MISSED`, for a goal's column.
pub(super) fn goal(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}
