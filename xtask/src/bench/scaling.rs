//! Each kind of input at a large size and at ten times that. The peer is the smaller run.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::measure::{goal, in_turns, peak_mib};
use crate::install;

/// Ten times, and a half again for sorting and for caches that no longer fit.
const GOAL: f64 = 15.0;

struct Case {
    /// What is counted.
    unit: &'static str,
    size: usize,
    /// Writes so many into the shell's folder.
    make: fn(&Shell, usize) -> Result<()>,
    /// A shell line, in which `$0` is the binary.
    command: &'static str,
    code: i32,
}

const CHECK: &str = "$0 check --gpu gfx1201 input";

#[rustfmt::skip]
const CASES: &[Case] = &[
    Case { unit: "bundles in a file", size: 500, make: bundles, command: CHECK, code: 1 },
    Case { unit: "libraries in a wheel", size: 200, make: wheel, command: CHECK, code: 1 },
    Case { unit: "wheels given together", size: 12, make: wheels, command: "$0 check --gpu gfx1201 *.whl", code: 1 },
    Case { unit: "packages in a venv", size: 200, make: venv, command: CHECK, code: 1 },
    Case { unit: "files that a layer replaces", size: 1000, make: image, command: CHECK, code: 1 },
    Case { unit: "lines of a log", size: 100_000, make: log, command: "$0 explain input", code: 0 },
    Case { unit: "source files", size: 1000, make: sources, command: "$0 lint", code: 1 },
    Case { unit: "lists in a CI file", size: 1000, make: workflow, command: "$0 lint", code: 0 },
    Case { unit: "lists in `rocmkit.toml`", size: 25, make: config, command: "$0 targets @list0", code: 0 },
];

pub(super) fn run(sh: &Shell) -> Result<()> {
    install::apt(sh, &["zip"])?;
    let rocmkit = super::rocmkit(sh)?;
    println!("| Input | Time | At 10× | Ratio | Peak memory | At 10× | At most {GOAL}× |");
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    for case in CASES {
        let measure = |size| measure(sh, &rocmkit, case, size).context(case.unit);
        let ((time, memory), (more_time, more_memory)) =
            (measure(case.size)?, measure(case.size * 10)?);
        println!(
            "| {} {} | {time:.0} ms | {more_time:.0} ms | {:.1}× | {memory:.0} MiB | {more_memory:.0} MiB | {} |",
            case.size,
            case.unit,
            more_time / time,
            goal(more_time <= GOAL * time && more_memory <= GOAL * memory)
        );
    }
    Ok(())
}

/// Milliseconds and MiB.
fn measure(sh: &Shell, rocmkit: &Path, case: &Case, size: usize) -> Result<(f64, f64)> {
    let folder = sh.create_temp_dir()?;
    let _cwd = sh.push_dir(folder.path());
    (case.make)(sh, size)?;
    let mut command = Command::new("sh");
    command.arg("-c");
    command.arg(format!("cd \"$1\" && exec {}", case.command));
    command.args([rocmkit, folder.path()]);
    let time = in_turns(&mut [(&mut command, case.code)], 5)?[0];
    Ok((time * 1e3, peak_mib(sh, &command)?))
}

fn copy(sh: &Shell, fixture: &str, path: String) -> Result<()> {
    Ok(sh.write_file(path, fs::read(testkit::fixture(fixture))?)?)
}

fn describe(sh: &Shell, site: &str, name: &str) -> Result<()> {
    let metadata = format!("Name: {name}\nVersion: 1\n");
    Ok(sh.write_file(format!("{site}/{name}-1.dist-info/METADATA"), metadata)?)
}

fn zip(sh: &Shell, folder: &str, archive: &str) -> Result<()> {
    let _cwd = sh.push_dir(folder);
    Ok(cmd!(sh, "zip -qr1 ../{archive} .").quiet().run()?)
}

fn bundles(sh: &Shell, count: usize) -> Result<()> {
    let mut bundle = fs::read(testkit::fixture("plain.bundle"))?;
    bundle.resize(bundle.len().next_multiple_of(4096), 0);
    Ok(sh.write_file("input", bundle.repeat(count))?)
}

fn wheel(sh: &Shell, count: usize) -> Result<()> {
    describe(sh, "tree", "a")?;
    (0..count).try_for_each(|n| copy(sh, "plain.so", format!("tree/a/lib{n}.so")))?;
    zip(sh, "tree", "input.whl")?;
    Ok(sh.hard_link("input.whl", "input")?)
}

fn wheels(sh: &Shell, count: usize) -> Result<()> {
    (0..count).try_for_each(|n| {
        let name = format!("p{n}");
        describe(sh, &name, &name)?;
        copy(sh, "plain.so", format!("{name}/{name}/lib{n}.so"))?;
        zip(sh, &name, &format!("{name}.whl"))
    })
}

/// Every package has GPU code, and none for the GPU.
fn venv(sh: &Shell, count: usize) -> Result<()> {
    const SITE: &str = "input/lib/python3.12/site-packages";
    (0..count).try_for_each(|n| {
        describe(sh, SITE, &format!("p{n}"))?;
        copy(sh, "plain.so", format!("{SITE}/p{n}/lib{n}.so"))
    })
}

fn image(sh: &Shell, count: usize) -> Result<()> {
    (0..count).try_for_each(|n| copy(sh, "v5.hsaco", format!("tree/app/{n}.hsaco")))?;
    let manifest = r#"[{"Config": "blobs/s/c", "Layers": ["blobs/s/1", "blobs/s/2"]}]"#;
    sh.write_file("manifest.json", manifest)?;
    sh.write_file("blobs/s/c", "{}")?;
    let script = "for n in 1 2; do tar -C tree -cf blobs/s/$n .; done
                  tar -cf input manifest.json blobs";
    Ok(cmd!(sh, "sh -ec {script}").quiet().run()?)
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

fn log(sh: &Shell, count: usize) -> Result<()> {
    let line = |n| format!("[rank{n}] gfx1100, ROCm 7.2: HIP error: invalid device function");
    Ok(sh.write_file("input", lines(count, line))?)
}

fn sources(sh: &Shell, count: usize) -> Result<()> {
    sh.write_file("wave.h", "#define WAVE warpSize\n")?;
    let text = "#include \"wave.h\"\nconstexpr int n = 256 / WAVE;\n";
    Ok((0..count).try_for_each(|n| sh.write_file(format!("{}/{n}.hip", n / 50), text))?)
}

fn workflow(sh: &Shell, count: usize) -> Result<()> {
    let job = |n| format!("  job{n}:\n    env:\n      GPU_TARGETS: gfx90a;gfx942");
    Ok(sh.write_file("ci.yml", format!("jobs:\n{}", lines(count, job)))?)
}

fn config(sh: &Shell, count: usize) -> Result<()> {
    let list = |n| format!("[lists.list{n}]\ntargets = 'gfx90a;gfx942'\nneeds = ['rocblas']");
    Ok(sh.write_file("rocmkit.toml", lines(count, list))?)
}
