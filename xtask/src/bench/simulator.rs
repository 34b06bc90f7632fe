//! The simulator as `rocmkit run` uses it, beside tinygrad's emulator on the same machine code.
//!
//! The emulator is in tinygrad's repository and not in its packages, so `ROCMKIT_TINYGRAD` names a
//! checkout. Without it only the simulator is measured.

use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rocmkit_sim::{Device, Launch, Module, Rig};
use xshell::{Shell, cmd};

use super::measure::goal;

const TARGET: &str = "gfx1100";
/// Each kernel with its workgroups: about a million instructions.
const KERNELS: [(&str, u32); 5] = [
    ("elementwise", 4096),
    ("reduction", 1024),
    ("matmul", 256),
    ("hash", 256),
    ("collatz", 64),
];

pub(super) fn run(sh: &Shell) -> Result<()> {
    let (sources, folder) = (
        testkit::root().join("benches/simulator"),
        sh.create_temp_dir()?,
    );
    let [code, input, output] = ["code", "input", "output"].map(|it| folder.path().join(it));
    // In the other mode a barrier comes with `buffer_gl0_inv`, which the emulator lacks.
    cmd!(sh, "clang-22 -x hip -O3 -mcumode -nogpuinc -nogpulib --offload-device-only --no-gpu-bundle-output --offload-arch={TARGET} {sources}/kernels.hip -o {code}")
        .quiet()
        .run()?;
    let module = Module::load(&fs::read(&code)?)?;
    let floats = (0..1u32 << 20).map(|index| (index.wrapping_mul(0x9e37_79b9) >> 29) as f32);
    let values: Vec<u8> = floats.flat_map(f32::to_le_bytes).collect();
    fs::write(&input, &values)?;
    let tinygrad = sh.var_os("ROCMKIT_TINYGRAD");

    println!(
        "| Kernel | Instructions | Ours, CPU ms | tinygrad, CPU ms | Ratio | 10× | Two threads | 1.7× |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- | --- |");
    for (name, groups) in KERNELS {
        let (kernel, launch) = (
            module.kernel(name)?,
            Launch::new([groups, 1, 1], [256, 1, 1]),
        );
        let bytes = groups as usize * 256 * 4;
        let mut device = Device::new(TARGET)?;
        let args = [device.upload(&values), device.alloc(bytes)];
        let instructions = device
            .launch(&kernel, &launch, &args.map(Into::into))?
            .instructions();
        let expected = device.read(args[1], bytes)?;

        let time = |threads| -> Result<Times> {
            let mut rig = Rig::new(&module, threads)?;
            let args = [rig.upload(&values), rig.upload(&vec![0; bytes])];
            let packet = rig.packet(&kernel, &launch, &args.map(Into::into))?;
            let times = Times::of(|| Ok(rig.dispatch(packet)?))?;
            ensure!(
                rig.read(args[1]) == expected,
                "the two modes differ on {name}"
            );
            Ok(times)
        };
        let (one, two) = (time(1)?, time(2)?);
        let mut peer = "| | ".to_owned();
        if let Some(checkout) = &tinygrad {
            let seconds = emulate(
                sh,
                checkout.as_ref(),
                name,
                groups,
                [&code, &input, &output],
            )?;
            ensure!(
                fs::read(&output)? == expected,
                "tinygrad's emulator differs on {name}"
            );
            let ratio = seconds / one.cpu;
            peer = format!(
                "{:.0} | {ratio:.0}× | {}",
                seconds * 1e3,
                goal(ratio >= 10.0)
            );
        }
        let (ours, gain) = (one.cpu * 1e3, one.wall / two.wall);
        println!(
            "| {name} | {instructions} | {ours:.1} | {peer} | {gain:.2}× | {} |",
            goal(gain >= 1.7)
        );
    }
    if tinygrad.is_none() {
        println!("\nSet ROCMKIT_TINYGRAD to a checkout of tinygrad to measure its emulator.");
    }
    Ok(())
}

/// The seconds of one run.
struct Times {
    /// The mean of the calling thread's CPU time.
    cpu: f64,
    /// The shortest.
    wall: f64,
}

impl Times {
    fn of(run: impl Fn() -> Result<()>) -> Result<Self> {
        const RUNS: u32 = 30;
        run()?;
        let (before, mut wall) = (cpu_seconds()?, f64::INFINITY);
        for _ in 0..RUNS {
            let start = Instant::now();
            run()?;
            wall = wall.min(start.elapsed().as_secs_f64());
        }
        let cpu = (cpu_seconds()? - before) / f64::from(RUNS);
        Ok(Self { cpu, wall })
    }
}

fn cpu_seconds() -> Result<f64> {
    let text = fs::read_to_string("/proc/thread-self/schedstat").context("no CPU clock")?;
    Ok(text.split(' ').next().unwrap_or_default().parse::<f64>()? / 1e9)
}

fn emulate(
    sh: &Shell,
    checkout: &Path,
    kernel: &str,
    groups: u32,
    [code, input, output]: [&Path; 3],
) -> Result<f64> {
    let (script, groups) = (
        testkit::root().join("benches/simulator/emulator.py"),
        groups.to_string(),
    );
    let command = cmd!(
        sh,
        "python3 {script} {code} {kernel} {groups} {input} {output}"
    );
    Ok(command
        .env("PYTHONPATH", checkout)
        .env("CC", "clang-22")
        .read()?
        .parse()?)
}
