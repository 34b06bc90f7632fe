//! `cargo xtask fuzz`: builds the targets in `fuzz/`, seeds them and runs them.

mod literals;
mod seeds;

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use xshell::{Shell, cmd};

use crate::install;

const CARGO_FUZZ: &str = "0.13.2";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The targets to run; all by default
    targets: Vec<Target>,
    /// Minutes of CPU time for each
    #[arg(long, default_value_t = 10.0)]
    minutes: f64,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Target {
    Archive,
    Binary,
    Container,
    GpuMetrics,
    Lint,
    Log,
    Snapshot,
    Targets,
    Version,
}

impl Target {
    fn name(self) -> String {
        let value = self.to_possible_value().expect("none is skipped");
        value.get_name().to_owned()
    }

    /// The size of the largest input.
    fn most_bytes(self) -> usize {
        match self {
            Self::Archive | Self::Binary | Self::Container => 64 << 10,
            Self::Snapshot => 32 << 10,
            Self::GpuMetrics | Self::Lint | Self::Log => 4 << 10,
            Self::Targets | Self::Version => 1 << 10,
        }
    }
}

pub(crate) fn run(sh: &Shell, args: &Args) -> Result<()> {
    let chosen = match &args.targets[..] {
        [] => Target::value_variants(),
        chosen => chosen,
    };
    let cargo_fuzz = install::cargo_tool(sh, "cargo-fuzz", CARGO_FUZZ)?.join("cargo-fuzz");
    let rustc = cmd!(sh, "rustc --print host-tuple").quiet().read()?;
    let built = crate::target_dir(sh).join("fuzz");
    // So that the dependencies are the ones that are shipped.
    sh.copy_file("Cargo.lock", "fuzz/Cargo.lock")?;

    let mut rows = Vec::new();
    for &target in chosen {
        let name = target.name();
        // Sanitizers need nightly Rust, and the parsers have no unsafe code for them to watch.
        cmd!(
            sh,
            "{cargo_fuzz} build {name} --target {rustc} --target-dir {built}"
        )
        .args([
            "--sanitizer=none",
            "--codegen-units=16",
            "--debug-assertions",
            "--release",
        ])
        .env("RUSTFLAGS", "-Cdebuginfo=0")
        .quiet()
        .run()?;
        let program = built.join(&rustc).join("release").join(&name);
        rows.push(fuzz(sh, target, &program, args.minutes * 60.0)?);
    }
    println!("| Target | CPU time | Inputs tried | Edges covered | Peak memory |");
    println!("| --- | --- | --- | --- | --- |");
    rows.iter().for_each(|row| println!("{row}"));
    Ok(())
}

/// Runs one target until it has had `seconds` of CPU time, and returns its row of the table.
fn fuzz(sh: &Shell, target: Target, program: &Path, seconds: f64) -> Result<String> {
    let name = target.name();
    let corpus = sh.create_dir(format!("fuzz/corpus/{name}"))?;
    let artifacts = sh.create_dir(format!("fuzz/artifacts/{name}"))?;
    let (scratch, log) = (tempfile::tempdir()?, artifacts.join("log"));
    let (seeds, dictionary) = (scratch.path().join("seeds"), scratch.path().join("words"));
    for (index, seed) in seeds::inputs(sh, target)?.iter().enumerate() {
        testkit::write(&seeds, &index.to_string(), seed);
    }
    fs::write(&dictionary, seeds::dictionary(target)?)?;

    eprintln!("fuzzing {name}; its log is {}", log.display());
    let mut child = Command::new(program)
        .args(["-timeout=30", "-rss_limit_mb=2048", "-print_final_stats=1"])
        .arg(format!("-max_len={}", target.most_bytes()))
        .arg(format!("-dict={}", dictionary.display()))
        .arg(format!("-artifact_prefix={}/", artifacts.display()))
        .args([corpus, seeds])
        .env("TMPDIR", scratch.path())
        .stderr(File::create(&log)?)
        .spawn()?;
    // libFuzzer's own limit is on wall time, which says little on a busy machine.
    let (pid, mut used) = (child.id().to_string(), 0.0);
    while child.try_wait()?.is_none() && used < seconds {
        std::thread::sleep(Duration::from_secs(1));
        used = cpu_seconds(&pid)?;
    }
    if used >= seconds {
        cmd!(sh, "sh -c 'kill -USR1 $0' {pid}").quiet().run()?;
    }
    let status = child.wait()?;

    let text = String::from_utf8_lossy(&fs::read(&log)?).into_owned();
    ensure!(
        status.success(),
        "{name} failed after {used:.0} s of CPU time: see {}",
        log.display()
    );
    let last = |label: &str| {
        let (_, rest) = text.rsplit_once(label)?;
        rest.split_whitespace().next()
    };
    let figure = |label| last(label).with_context(|| format!("the log has no `{label}`"));
    Ok(format!(
        "| `{name}` | {used:.0} s | {} | {} | {} MiB |",
        figure("number_of_executed_units:")?,
        figure(" cov: ")?,
        figure("peak_rss_mb:")?
    ))
}

/// The user and system time of a process: fields 14 and 15 in proc_pid_stat(5), in hundredths.
fn cpu_seconds(pid: &str) -> Result<f64> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).context("fuzzing needs Linux")?;
    let fields = stat.split(' ').skip(13).take(2);
    Ok(fields.map(str::parse::<f64>).sum::<Result<f64, _>>()? / 100.0)
}
