//! The arithmetic instructions, against the CPU: one source is compiled for both.

use std::fs::{self, File};
use std::process::Command;

use rocmkit_sim::{Launch, Rig};

use crate::support::{Bench, TARGETS, clang, source, stdout};

const CASES: u32 = 512;
const FLAGS: [&str; 2] = [
    "-ffp-contract=off",
    "-Wno-tautological-constant-out-of-range-compare",
];

/// Three operands for each case: edges of every type, ordinary floats, and random bits.
fn inputs() -> Vec<u8> {
    let floats = [
        0.0,
        -0.0,
        1.0,
        -2.5,
        1e-7,
        1e-40,
        1e-310,
        65504.0,
        3e38,
        f64::INFINITY,
        f64::NAN,
    ];
    let mut edges = vec![
        1,
        31,
        32,
        0x80,
        0x8000,
        1 << 31,
        u64::MAX >> 1,
        u64::MAX >> 33,
        u64::MAX,
    ];
    for value in floats.into_iter().flat_map(|value| [value, -value]) {
        let (single, half) = (
            (value as f32).to_bits(),
            half::f16::from_f64(value).to_bits(),
        );
        edges.extend([value.to_bits(), single.into(), half.into()]);
    }
    let mut state = 1u64;
    let mut random = || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        state ^ state >> 29
    };
    let operands = (0..3 * CASES).map(|index| match index / 3 % 4 {
        0 | 1 => edges[random() as usize % edges.len()],
        2 => random() & 0x81ff_8fff_81ff_8fff | 0x4000_4000_4000_4000,
        _ => random(),
    });
    operands.flat_map(u64::to_le_bytes).collect()
}

fn numbers(bytes: &[u8]) -> Vec<u64> {
    bytes
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(u64::from_le_bytes)
        .collect()
}

/// The text of each expression, and the host's value of each in each case.
fn on_the_host(inputs: &[u8]) -> (String, Vec<u64>) {
    let folder = tempfile::tempdir().unwrap();
    let (program, input) = (folder.path().join("host"), folder.path().join("input"));
    let files = [source("expressions.hip"), "-o".into(), program.clone()];
    stdout(
        clang()
            .args(FLAGS)
            .args(["-fexcess-precision=16", "-x", "c++"])
            .args(files)
            .arg("-lm"),
    );
    fs::write(&input, inputs).unwrap();
    let values = stdout(Command::new(&program).stdin(File::open(input).unwrap()));
    (
        String::from_utf8(stdout(Command::new(&program).arg("list"))).unwrap(),
        numbers(&values),
    )
}

#[test]
#[ignore = "needs clang"]
fn every_expression_has_the_value_that_the_cpu_gives_it() {
    let inputs = inputs();
    let (texts, expected) = on_the_host(&inputs);
    let texts: Vec<_> = texts.lines().collect();
    assert_eq!(expected.len(), texts.len() * CASES as usize);

    let mut wrong = Vec::new();
    for target in TARGETS {
        let mut bench = Bench::new("expressions.hip", target, &FLAGS);
        wrong.extend(
            bench
                .module
                .unknown_instructions()
                .iter()
                .map(|it| format!("{target:?} {it}")),
        );
        for (kernel, geometry) in [("by_lane", [CASES / 64, 64]), ("by_group", [CASES, 1])] {
            let (input, out) = (
                bench.device.upload(&inputs),
                bench.device.alloc(8 * expected.len()),
            );
            if let Err(error) = bench.run(kernel, geometry, &[input.into(), out.into()]) {
                wrong.push(error.to_string());
                continue;
            }
            let found = numbers(&bench.device.read(out, 8 * expected.len()).unwrap());

            // The other way in has the same instructions, but its own paths to memory.
            let mut rig = Rig::new(&bench.module, 2).unwrap();
            let args = [
                rig.upload(&inputs),
                rig.upload(&vec![0; 8 * expected.len()]),
            ];
            let launch = Launch::new([geometry[0], 1, 1], [geometry[1], 1, 1]);
            let packet = rig.packet(
                &bench.module.kernel(kernel).unwrap(),
                &launch,
                &args.map(Into::into),
            );
            rig.dispatch(packet.unwrap()).unwrap();
            if numbers(&rig.read(args[1])) != found {
                wrong.push(format!("{target:?} {kernel} differs in a process"));
            }

            for (column, text) in texts.iter().enumerate() {
                let mut places = (column..found.len()).step_by(texts.len());
                if let Some(at) = places.find(|&at| found[at] != expected[at]) {
                    let operands = numbers(&inputs[at / texts.len() * 24..][..24]);
                    wrong.push(format!(
                        "{target:?} {kernel} {text} of {operands:x?} is {:x}, not {:x}",
                        found[at], expected[at]
                    ));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
