//! The header library, function by function, against plain Rust.

use rocmkit_kernels::suite::{Random, compare};
use rocmkit_kernels::{
    Arguments, CompileTarget, Compiler, Geometry, Hiprtc, Module, Program, Stream, bf16, f16,
};

use crate::common;

/// Whole waves, part of one, a last wave of one lane, and more than one dimension.
const BLOCKS: [[u32; 3]; 9] = [
    [1, 1, 1],
    [17, 1, 1],
    [32, 1, 1],
    [40, 1, 1],
    [64, 1, 1],
    [65, 1, 1],
    [1024, 1, 1],
    [24, 5, 1],
    [7, 5, 6],
];

pub(crate) fn program() -> Program {
    Program::new("primitives.hip", include_str!("primitives.hip"))
}

fn primitives(stream: &Stream) {
    let device = stream.device();
    match device.is_simulated() {
        true => check(stream, &common::clang()),
        false => check(stream, &Hiprtc::for_runtime(device.hip()).unwrap()),
    }
}
common::on_every_device!(primitives);

pub(crate) fn check(stream: &Stream, compiler: &dyn Compiler) {
    let device = stream.device();
    let target = CompileTarget::new(device.target()).with_wave_size(device.wave_size());
    let code = compiler
        .compile(&program(), &target.unwrap())
        .unwrap_or_else(|e| panic!("{e}"));
    let module = device.load(&code).unwrap();
    for block in BLOCKS {
        exchanges(stream, &module, block);
    }
    conversions(stream, &module);
}

fn exchanges(stream: &Stream, module: &Module, block: [u32; 3]) {
    let threads = block.iter().product::<u32>() as usize;
    let mut random = Random::new(threads as u64);
    // Odd, so that no composition collapses to a constant.
    let values: Vec<_> = (0..threads)
        .map(|_| random.below(usize::MAX) as u64 | 1)
        .collect();
    let wave_size = stream.device().wave_size() as usize;
    let want: Vec<_> = (0..threads)
        .map(|thread| expected(&values, wave_size, thread))
        .collect();

    let input = stream.upload(&values).unwrap();
    let mut out = stream.zeros::<u64>(threads * want[0].len()).unwrap();
    let arguments = Arguments::new()
        .with(input.slice().address())
        .with(out.slice_mut().address());
    let geometry = Geometry::with_block([1; 3], block);
    // SAFETY: each thread reads one value, and writes one of each result.
    unsafe { stream.launch(&module.kernel("primitives").unwrap(), geometry, &arguments) }.unwrap();
    let got = stream.download(out.slice()).unwrap();
    for (thread, want) in want.iter().enumerate() {
        for (index, &(name, want)) in want.iter().enumerate() {
            assert_eq!(
                got[index * threads + thread],
                want,
                "{name}, thread {thread} of {block:?}"
            );
        }
    }
}

/// In the order of `results` in the kernel.
fn expected(block: &[u64], wave_size: usize, thread: usize) -> Vec<(&'static str, u64)> {
    let (id, lane, value) = (thread / wave_size, thread % wave_size, block[thread]);
    let wave = block.chunks(wave_size).nth(id).unwrap();
    let lanes = wave.len();
    let compose = |maps: &[u64]| {
        let (a, b) = maps.iter().fold((1u32, 0u32), |(a, b), &map| {
            let (scale, offset) = (map as u32, (map >> 32) as u32);
            (
                scale.wrapping_mul(a),
                scale.wrapping_mul(b).wrapping_add(offset),
            )
        });
        u64::from(b) << 32 | u64::from(a)
    };
    let xor = if lanes == wave_size {
        wave_size / 2 + 1
    } else {
        0
    };
    let earlier_max = block[..thread].iter().map(|&it| it as i32).max();
    vec![
        ("wave_size", wave_size as u64),
        ("lane_mask", wave_size as u64),
        ("lane_id", lane as u64),
        ("wave_id", id as u64),
        ("wave_count", block.len().div_ceil(wave_size) as u64),
        (
            "ballot",
            wave.iter()
                .enumerate()
                .map(|(at, it)| (it >> 1 & 1) << at)
                .sum(),
        ),
        ("lanes_below", (1 << lane) - 1),
        ("any", wave.iter().any(|it| it % 29 == 0).into()),
        ("all", wave.iter().all(|it| it % 29 != 0).into()),
        ("uniform", wave[0]),
        ("read_lane", wave[lanes / 2]),
        ("shuffle", wave[(value >> 8) as u32 as usize % lanes]),
        ("shuffle of 16 bits", wave[lanes - 1 - lane] & 0xffff),
        ("shuffle_xor", wave[lane ^ xor]),
        (
            "shuffle_up",
            lane.checked_sub(19).map_or(value, |from| wave[from]),
        ),
        (
            "shuffle_down",
            wave.get(lane + 19).copied().unwrap_or(value),
        ),
        ("wave_inclusive_scan", compose(&wave[..=lane])),
        ("wave_exclusive_scan", compose(&wave[..lane])),
        ("wave_reduce", compose(wave)),
        ("block_inclusive_scan", compose(&block[..=thread])),
        ("block_exclusive_scan", compose(&block[..thread])),
        ("block_reduce", compose(block)),
        ("Sum", block.iter().copied().fold(0, u64::wrapping_add)),
        (
            "Min",
            block.iter().map(|&it| it as i64).min().unwrap() as u64,
        ),
        ("Max", earlier_max.unwrap_or(i32::MIN) as u64),
    ]
}

/// Every 16-bit pattern widened; and narrowed, every exponent with low bits on and around a tie.
fn conversions(stream: &Stream, module: &Module) {
    let narrow: Vec<_> = (0..=u16::MAX).collect();
    let low_bits = [0, 1, 0x1000, 0x3000, 0x1001, 0x7fff, 0x8000, 0x8001, 0xffff];
    let widen = |&high: &u16| u32::from(high) << 16 | low_bits[high as usize % low_bits.len()];
    let mut wide: Vec<_> = narrow.iter().map(widen).map(f32::from_bits).collect();
    // A NaN whose payload is all in the bits that are dropped, and the first value beyond fp16.
    wide[..3].copy_from_slice(&[f32::from_bits(0x7f80_0001), 65520.0, f32::NEG_INFINITY]);

    let len = wide.len();
    let inputs = (
        stream.upload(&wide).unwrap(),
        stream.upload(&narrow).unwrap(),
    );
    let (mut halves, mut brains) = (
        stream.zeros::<f16>(len).unwrap(),
        stream.zeros::<bf16>(len).unwrap(),
    );
    let mut widened = stream.zeros::<f32>(2 * len).unwrap();
    let arguments = Arguments::new()
        .with(inputs.0.slice().address())
        .with(inputs.1.slice().address())
        .with(halves.slice_mut().address())
        .with(brains.slice_mut().address())
        .with(widened.slice_mut().address());
    let geometry = Geometry::new([len as u32 / 256, 1, 1], 256);
    // SAFETY: there is a thread for each element.
    unsafe { stream.launch(&module.kernel("convert").unwrap(), geometry, &arguments) }.unwrap();

    let want: Vec<_> = wide.iter().map(|&x| f16::from_f32(x).to_f64()).collect();
    compare(
        "to f16",
        &stream.download(halves.slice()).unwrap(),
        &want,
        |_| 0.0,
    )
    .unwrap();
    let want: Vec<_> = wide.iter().map(|&x| bf16::from_f32(x).to_f64()).collect();
    compare(
        "to bf16",
        &stream.download(brains.slice()).unwrap(),
        &want,
        |_| 0.0,
    )
    .unwrap();
    let both = |&bits| {
        [
            f16::from_bits(bits).to_f64(),
            bf16::from_bits(bits).to_f64(),
        ]
    };
    let want: Vec<_> = narrow.iter().flat_map(both).collect();
    compare(
        "to f32",
        &stream.download(widened.slice()).unwrap(),
        &want,
        |_| 0.0,
    )
    .unwrap();
}
