//! The row-wise kernels beside Triton's, by what their machine code does on the simulator.

use std::path::Path;

use anyhow::{Context, Result};
use rocmkit_binary::Reader;
use rocmkit_kernels::{Element, Stream, bf16, f16};
use rocmkit_sim::{Arg, Device, Launch, Module};
use serde_json::Value;
use xshell::{Shell, cmd};

use super::measure::goal;
use super::simulated;
use crate::{needs, triton};

const TARGETS: [&str; 4] = ["gfx90a", "gfx942", "gfx1100", "gfx1201"];
const COLUMNS: usize = 4096;
/// Each operation, and its rows: 64 for each of the simulator's compute units. RMSNorm shares a
/// read of the weights between rows only on a full GPU, so it is shown with few rows too.
const CASES: [(&str, usize); 6] = [
    ("sum", 256),
    ("max", 256),
    ("argmax", 256),
    ("softmax", 256),
    ("rms_norm", 256),
    ("rms_norm", 16),
];

/// One side of one line.
struct Figures {
    spills: u32,
    vgprs: u32,
    bytes: u64,
    wide_bytes: u64,
    instructions: u64,
}

/// An operation on rows of one type.
struct Case<'a> {
    operation: &'a str,
    rows: usize,
    element_bytes: usize,
}

impl Case<'_> {
    fn input_bytes(&self) -> usize {
        self.rows * COLUMNS * self.element_bytes
    }

    fn output_bytes(&self) -> usize {
        match self.operation {
            "sum" | "max" => self.rows * size_of::<f32>(),
            "argmax" => self.rows * size_of::<i64>(),
            _ => self.input_bytes(),
        }
    }

    /// Each input read once, and each output written once.
    fn needed_bytes(&self) -> usize {
        let weights = if self.operation == "rms_norm" {
            COLUMNS * self.element_bytes
        } else {
            0
        };
        self.input_bytes() + weights + self.output_bytes()
    }
}

pub(super) fn run(sh: &Shell) -> Result<()> {
    needs::ensure(sh, "clang")?;
    let python = triton::install()?;
    println!(
        "Rows of {COLUMNS}. Each cell is ours / Triton's. These are counts on the simulator, not timings.\n"
    );
    println!(
        "| target | operation | rows | spills | VGPRs | in 128-bit accesses | bytes moved ÷ needed | instructions per row | goal |"
    );
    println!("|{}", " --- |".repeat(9));
    for target in TARGETS {
        let folder = sh.create_temp_dir()?;
        let out = folder.path();
        cmd!(
            sh,
            "{python} -B benches/triton/rowwise.py --target {target} --out {out}"
        )
        .env("TRITON_CACHE_DIR", testkit::cache().join("triton-cache"))
        .quiet()
        .ignore_stdout()
        .run()?;
        let stream = simulated::stream(target)?;
        lines::<f32>(&stream, out)?;
        lines::<f16>(&stream, out)?;
        lines::<bf16>(&stream, out)?;
    }
    println!(
        "\nThe goal: no spills, 99% of bytes in 128-bit accesses, and at most 1.05 times the bytes needed."
    );
    Ok(())
}

fn lines<T: Element>(stream: &Stream, baselines: &Path) -> Result<()> {
    let processor = stream.device().target().processor();
    for (operation, rows) in CASES {
        let element_bytes = size_of::<T>();
        let case = Case {
            operation,
            rows,
            element_bytes,
        };
        let stem = baselines.join(format!("{operation}-{}", T::NAME));
        let sides = [
            ours::<T>(stream, &case)?,
            theirs(processor.as_str(), &stem, &case)?,
        ];

        let wide = |side: &Figures| side.wide_bytes as f64 / side.bytes as f64;
        let moved = |side: &Figures| side.bytes as f64 / case.needed_bytes() as f64;
        let cell = |text: &dyn Fn(&Figures) -> String| sides.each_ref().map(text).join(" / ");
        println!(
            "| {processor} | {operation} {} | {rows} | {} | {} | {} | {} | {} | {} |",
            T::NAME,
            cell(&|side| side.spills.to_string()),
            cell(&|side| side.vgprs.to_string()),
            cell(&|side| format!("{:.1}%", 100.0 * wide(side))),
            cell(&|side| format!("{:.3}", moved(side))),
            cell(&|side| (side.instructions / rows as u64).to_string()),
            goal(sides[0].spills == 0 && wide(&sides[0]) >= 0.99 && moved(&sides[0]) <= 1.05),
        );
    }
    Ok(())
}

/// Through the real launcher.
fn ours<T: Element>(stream: &Stream, case: &Case) -> Result<Figures> {
    let &Case {
        operation, rows, ..
    } = case;
    let (x, mut y) = (
        stream.zeros::<T>(rows * COLUMNS)?,
        stream.zeros(rows * COLUMNS)?,
    );
    let (x, y) = (
        x.slice().rows(rows, COLUMNS)?,
        y.slice_mut().rows(rows, COLUMNS)?,
    );
    rocmkit_sim::reset_hip_counters()?;
    match operation {
        "sum" => rocmkit_kernels::sum(stream, x, stream.zeros(rows)?.slice_mut()),
        "max" => rocmkit_kernels::max(stream, x, stream.zeros(rows)?.slice_mut()),
        "argmax" => rocmkit_kernels::argmax(stream, x, stream.zeros(rows)?.slice_mut()),
        "softmax" => rocmkit_kernels::softmax(stream, x, y),
        _ => rocmkit_kernels::rms_norm(stream, x, stream.zeros(COLUMNS)?.slice(), 1e-6, y),
    }?;

    // The kernel that the launcher picks for rows of this length.
    let (file, form) = match operation {
        "softmax" | "rms_norm" => (operation, "_x32"),
        _ => ("reduce", ""),
    };
    let code = simulated::code(stream, &format!("{file}_{}", T::NAME))?;
    let (spills, vgprs) = registers(&code, &format!("rk_{operation}_{}{form}", T::NAME))?;
    let counter = |name| rocmkit_sim::hip_counter(name, None);
    Ok(Figures {
        spills,
        vgprs,
        bytes: counter("bytes_read")? + counter("bytes_written")?,
        wide_bytes: counter("bytes_128")?,
        instructions: counter("instructions")?,
    })
}

/// The kernel in `stem.hsaco`, launched as `stem.json` says.
fn theirs(target: &str, stem: &Path, case: &Case) -> Result<Figures> {
    let about: Value = serde_json::from_slice(&std::fs::read(stem.with_extension("json"))?)?;
    let number = |key: &str| {
        about[key]
            .as_u64()
            .with_context(|| format!("`{key}` is missing"))
    };
    let symbol = about["symbol"].as_str().context("`symbol` is missing")?;
    let code = std::fs::read(stem.with_extension("hsaco"))?;

    let mut device = Device::new(target)?;
    let sizes = [
        case.input_bytes(),
        case.output_bytes(),
        COLUMNS * case.element_bytes,
    ];
    let mut arguments = Vec::from(sizes.map(|size| Arg::from(device.upload(&vec![0; size]))));
    // The last two are Triton's own scratch buffers, which these kernels do not use.
    arguments.extend([Arg::from(COLUMNS as u32), 0u64.into(), 0u64.into()]);
    let launch = Launch::new([case.rows as u32, 1, 1], [number("threads")? as u32, 1, 1]);
    let launch = launch.lds_bytes(number("lds_bytes")? as u32);
    let counters = device.launch(&Module::load(&code)?.kernel(symbol)?, &launch, &arguments)?;

    let (spills, vgprs) = registers(&code, symbol)?;
    Ok(Figures {
        spills,
        vgprs,
        bytes: counters.bytes_read() + counters.bytes_written(),
        wide_bytes: counters.bytes_by_width(16),
        instructions: counters.instructions(),
    })
}

/// A kernel's spilled registers, and its VGPRs.
fn registers(code: &[u8], name: &str) -> Result<(u32, u32)> {
    let binary = Reader::new().with_kernels().parse(code)?;
    let of_kernel = || {
        let kernels = binary.as_ref()?.code_objects().next()?.kernels()?;
        let kernel = kernels.iter().find(|kernel| kernel.name() == name)?;
        Some((
            kernel.sgpr_spills()? + kernel.vgpr_spills()?,
            kernel.vgprs()?,
        ))
    };
    of_kernel().with_context(|| format!("the metadata of {name} is missing"))
}
