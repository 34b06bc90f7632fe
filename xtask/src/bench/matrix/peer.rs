//! Compiles the baselines in `benches/triton`, and runs them on the simulator.

use std::path::Path;

use anyhow::{Context, Result};
use half::f16;
use rocmkit_sim::{Arg, Device, Launch, Module};
use serde_json::Value;
use xshell::{Shell, cmd};

use super::problem::{self, Kind, Problem};
use super::{Figures, Resources};

/// Every variant that spills nothing.
pub(super) fn measure(
    sh: &Shell,
    python: &Path,
    problem: &Problem,
    target: &str,
) -> Result<Vec<Figures>> {
    let (script, prefix) = match problem.kind {
        Kind::Gemm { transpose_b: true } => ("matmul.py", "matmul-nt-".into()),
        Kind::Gemm { transpose_b: false } => ("matmul.py", "matmul-nn-".into()),
        Kind::Flash { head_size } => ("flash_attention.py", format!("flash-d{head_size}-")),
        Kind::Paged => ("paged_attention.py", "paged-".into()),
    };
    let script = testkit::root().join("benches/triton").join(script);
    let folder = tempfile::tempdir()?;
    let out = folder.path();
    let names = cmd!(
        sh,
        "{python} {script} --target {target} --out {out} --prefix {prefix}"
    )
    .read()?;
    let mut all = Vec::new();
    for name in names.lines() {
        let figures = run(
            sh,
            problem,
            target,
            &out.join(name),
            name.trim_start_matches(&prefix),
        );
        all.extend(figures.with_context(|| format!("Triton's {name}"))?);
    }
    Ok(all)
}

fn run(
    sh: &Shell,
    problem: &Problem,
    target: &str,
    stem: &Path,
    name: &str,
) -> Result<Option<Figures>> {
    let facts: Value = serde_json::from_str(&sh.read_file(stem.with_extension("json"))?)?;
    let number = |pointer: &str| {
        let value = facts.pointer(pointer).and_then(Value::as_u64);
        value
            .map(|value| value as usize)
            .with_context(|| format!("no {pointer}"))
    };
    let code = sh.read_binary_file(stem.with_extension("hsaco"))?;
    let (threads, lds_bytes) = (number("/threads")? as u32, number("/lds_bytes")? as u32);
    let resources = Resources::read(&code, lds_bytes)?;
    if resources.spilled > 0 {
        return Ok(None);
    }

    let mut device = Device::new(target)?;
    let kernel = Module::load(&code)?.kernel(facts["symbol"].as_str().context("no symbol")?)?;
    let bytes =
        |values: &Vec<f16>| -> Vec<u8> { values.iter().flat_map(|it| it.to_le_bytes()).collect() };
    let inputs: Vec<_> = problem
        .inputs
        .iter()
        .map(|it| device.upload(&bytes(it)))
        .collect();
    let output = device.alloc(2 * problem.output_len);
    let mut arguments: Vec<Arg> = inputs
        .iter()
        .chain([&output])
        .map(|&it| it.into())
        .collect();
    let integer = |value: usize| Arg::from(value as u32);
    let scale = |head_size: usize| Arg::from(std::f32::consts::LOG2_E / (head_size as f32).sqrt());
    let [x, y] = match problem.kind {
        Kind::Gemm { transpose_b } => {
            let [m, n, k] = problem::GEMM;
            arguments.extend([m, n, k, k, if transpose_b { k } else { n }, n].map(integer));
            [
                m / number("/constants/BLOCK_M")?,
                n / number("/constants/BLOCK_N")?,
            ]
        }
        Kind::Flash { head_size } => {
            arguments.extend([problem::KEYS, head_size, head_size].map(integer));
            arguments.push(scale(head_size));
            [problem::QUERIES / number("/constants/BLOCK_M")?, 1]
        }
        Kind::Paged => {
            for words in [&problem::block_tables()[..], &problem::CONTEXTS] {
                let bytes: Vec<_> = words.iter().flat_map(|it| it.to_le_bytes()).collect();
                arguments.push(device.upload(&bytes).into());
            }
            arguments.extend([integer(problem::TABLE_WIDTH), scale(problem::HEAD_SIZE)]);
            [problem::CONTEXTS.len(), problem::KV_HEADS]
        }
    };
    // Triton's own scratch and profiling buffers, which these kernels do not use.
    arguments.extend([0u64, 0].map(Arg::from));

    let launch = Launch::new([x as u32, y as u32, 1], [threads, 1, 1]).lds_bytes(lds_bytes);
    let counters = device.launch(&kernel, &launch, &arguments)?;
    let main_loop = counters.main_loop().context("no main loop")?;
    let result = device.read(output, 2 * problem.output_len)?;
    Ok(Some(Figures {
        name: name.into(),
        resources,
        loop_instructions: main_loop.instructions(),
        loop_flops: main_loop.matrix_flops(),
        bytes_read: inputs
            .iter()
            .map(|&input| counters.buffer(input).read())
            .collect(),
        conflicts: counters.lds_conflicts(),
        result: result
            .chunks(2)
            .map(|it| f16::from_le_bytes([it[0], it[1]]).to_f32())
            .collect(),
    }))
}
