//! The matrix kernels against Triton's, by what their machine code does on the simulator.
//!
//! Both sides get the same data and must give the same result. Nothing here is a timing.

mod ours;
mod peer;
mod problem;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use gfx_arch::{KernelUsage, Processor};
use rocmkit_binary::{Binary, Reader};
use xshell::Shell;

use super::measure::goal;
use problem::{Kind, Problem};

const TARGETS: [&str; 4] = ["gfx90a", "gfx942", "gfx1100", "gfx1201"];

/// What a kernel takes, by its metadata.
struct Resources {
    vgprs: u32,
    usage: KernelUsage,
    /// Spilled registers, plus words of scratch.
    spilled: u32,
}

impl Resources {
    /// Of the one kernel in `code`.
    fn read(code: &[u8], dynamic_lds: u32) -> Result<Self> {
        let read = |binary: Binary| {
            let kernel = binary.code_objects().next()?.kernels()?.first()?;
            let usage = KernelUsage::new(kernel.vgprs()?)
                .sgprs(kernel.sgprs()?)
                .lds_bytes(kernel.lds_bytes()? + dynamic_lds)
                .workgroup_size(kernel.max_workgroup_size()?);
            let spilled =
                kernel.vgpr_spills()? + kernel.sgpr_spills()? + kernel.scratch_bytes()?.div_ceil(4);
            Some(Self {
                vgprs: kernel.vgprs()?,
                usage,
                spilled,
            })
        };
        let binary = Reader::new().with_kernels().parse(code)?;
        binary
            .and_then(read)
            .context("the kernel's metadata is incomplete")
    }
}

/// What one kernel takes and does.
struct Figures {
    name: String,
    resources: Resources,
    loop_instructions: u64,
    loop_flops: u64,
    /// Read from each input.
    bytes_read: Vec<u64>,
    conflicts: u64,
    result: Vec<f32>,
}

impl Figures {
    fn density(&self) -> f64 {
        self.loop_flops as f64 / self.loop_instructions as f64
    }

    fn waves(&self, target: &'static str) -> Result<u32> {
        let facts = Processor::from_static(target).facts();
        let occupancy = facts.and_then(|facts| facts.occupancy(self.resources.usage));
        Ok(occupancy.context("no occupancy")?.waves_per_simd())
    }
}

/// One problem on one target.
struct Comparison<'a> {
    problem: &'a Problem,
    target: &'static str,
    ours: Figures,
    /// Triton's variants that spill nothing.
    peers: Vec<Figures>,
}

impl Comparison<'_> {
    fn row(&self, cells: &[String]) {
        println!(
            "| {} | {} | {} |",
            self.problem.name,
            self.target,
            cells.join(" | ")
        );
    }

    /// Ours, and the least of any variant of Triton's.
    fn least(&self, measure: impl Fn(&Figures) -> u64) -> (u64, u64) {
        (
            measure(&self.ours),
            self.peers.iter().map(&measure).fold(u64::MAX, u64::min),
        )
    }

    fn issue_row(&self) -> Result<()> {
        let best = self
            .peers
            .iter()
            .max_by(|a, b| a.density().total_cmp(&b.density()));
        let (ours, best) = (&self.ours, best.context("every Triton variant spills")?);
        let waves = (ours.waves(self.target)?, best.waves(self.target)?);
        let ratio = ours.density() / best.density();
        self.row(&[
            best.name.clone(),
            format!("{} / {}", ours.resources.vgprs, best.resources.vgprs),
            format!("{} / {}", waves.0, waves.1),
            format!("{:.0} / {:.0}", ours.density(), best.density()),
            format!("{ratio:.2}"),
            ours.resources.spilled.to_string(),
            goal(ratio >= 1.1 && waves.0 >= waves.1 && ours.resources.spilled == 0).into(),
        ]);
        Ok(())
    }

    fn traffic_row(&self) {
        let bytes = self.least(|it| it.bytes_read.iter().sum());
        let conflicts = self.least(|it| it.conflicts);
        let per_kflop = |bytes| bytes as f64 * 1000.0 / problem::GEMM_FLOPS as f64;
        self.row(&[
            format!("{:.2} / {:.2}", per_kflop(bytes.0), per_kflop(bytes.1)),
            format!("{} / {}", conflicts.0, conflicts.1),
            goal(bytes.0 <= bytes.1 && conflicts.0 <= conflicts.1).into(),
        ]);
    }

    fn paged_row(&self) {
        let bytes = self.least(|it| it.bytes_read[1] + it.bytes_read[2]);
        let [ours, peer] = [bytes.0, bytes.1].map(|it| it as f64 / problem::context_bytes() as f64);
        self.row(&[
            format!("{ours:.3} / {peer:.3}"),
            self.ours.resources.spilled.to_string(),
            goal(ours <= 1.05 && self.ours.resources.spilled == 0).into(),
        ]);
    }
}

fn compare<'a>(
    sh: &Shell,
    python: &Path,
    problem: &'a Problem,
    target: &'static str,
) -> Result<Comparison<'a>> {
    let ours = ours::measure(problem, target)?;
    let peers = peer::measure(sh, python, problem, target)?;
    for peer in &peers {
        let close = |(a, b): (&f32, &f32)| (a - b).abs() <= 0.002 * (1.0 + b.abs());
        ensure!(
            ours.result.iter().zip(&peer.result).all(close),
            "{} on {target}: the result differs from that of Triton's {}",
            problem.name,
            peer.name
        );
    }
    Ok(Comparison {
        problem,
        target,
        ours,
        peers,
    })
}

fn heading(columns: &[&str]) {
    println!("\n| kernel | target | {} | goal |", columns.join(" | "));
    println!("|{}", " --- |".repeat(columns.len() + 3));
}

pub(super) fn run(sh: &Shell) -> Result<()> {
    crate::needs::ensure(sh, "clang")?;
    let python = crate::triton::install()?;
    let problems = Problem::all();
    let mut all = Vec::new();
    for problem in &problems {
        for target in TARGETS {
            let comparison = compare(sh, &python, problem, target);
            all.push(comparison.with_context(|| format!("{} on {target}", problem.name))?);
        }
    }
    let those = |wanted: fn(Kind) -> bool| all.iter().filter(move |it| wanted(it.problem.kind));

    println!("Counts from the simulator, not timings. Pairs are rocmkit / Triton.");
    heading(&[
        "Triton's best",
        "VGPRs",
        "waves per SIMD",
        "FLOPs per instruction",
        "ratio",
        "spills",
    ]);
    those(|kind| kind != Kind::Paged).try_for_each(Comparison::issue_row)?;
    heading(&["global bytes read per 1000 FLOPs", "LDS conflict cycles"]);
    those(|kind| matches!(kind, Kind::Gemm { .. })).for_each(Comparison::traffic_row);
    heading(&["KV bytes read per byte of context", "spills"]);
    those(|kind| kind == Kind::Paged).for_each(Comparison::paged_row);
    Ok(())
}
