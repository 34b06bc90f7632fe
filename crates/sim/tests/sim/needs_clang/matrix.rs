//! The matrix instructions, against the register layouts that AMD publishes.

use half::{bf16, f16};
use rocmkit_sim::{Error, Fault};

use super::instructions::assemble;

/// An element's `i`, `j`, `k` and block.
type Index = [usize; 4];

/// What each element of each lane holds, lane after lane.
fn indices(layout: &str) -> Vec<Index> {
    let (lane, element) = layout.split_once('/').unwrap();
    let bits: Vec<_> = element
        .split_whitespace()
        .chain(lane.split_whitespace())
        .collect();
    let index = |place: usize| {
        let mut index = [0; 4];
        for (_, name) in bits
            .iter()
            .enumerate()
            .filter(|(bit, _)| place >> bit & 1 == 1)
        {
            if let Some(axis) = "ijkb".find(&name[..1]) {
                index[axis] |= 1 << name[1..].parse::<u32>().unwrap();
            }
        }
        index
    };
    (0..1 << bits.len()).map(index).collect()
}

/// A small whole number that differs between matrices and elements.
fn value(matrix: usize, index: Index) -> f32 {
    let hash = index.iter().fold(matrix, |hash, it| {
        (hash + it + 1).wrapping_mul(0x9e37_79b9) >> 7
    });
    (hash % 16) as f32 - 8.0
}

/// The registers that hold whole numbers from -8 to 7, or their sums, in a type such as `bf16`.
fn registers(kind: &str, target: &str, values: Vec<f32>) -> Vec<u32> {
    // These numbers are normal in 8 bits, where gfx942's bias is one above the standard's.
    let tiny = |value: f32, mantissa: u32| {
        let bias = (1 << (6 - mantissa)) - 1 + u32::from(target == "gfx942");
        let code =
            (value.abs().to_bits() >> (23 - mantissa)).saturating_sub((127 - bias) << mantissa);
        u64::from(code | u32::from(value < 0.0) << 7)
    };
    let encode = |value: f32| match kind {
        "f64" => (64, f64::from(value).to_bits()),
        "f32" | "xf32" => (32, value.to_bits().into()),
        "f16" => (16, f16::from_f32(value).to_bits().into()),
        "bf16" => (16, bf16::from_f32(value).to_bits().into()),
        "fp8" => (8, tiny(value, 3)),
        "bf8" => (8, tiny(value, 2)),
        _ => (
            kind.trim_start_matches(['i', 'u']).parse().unwrap(),
            value as i64 as u64,
        ),
    };
    let mut bits = Vec::new();
    for (count, code) in values.into_iter().map(encode) {
        bits.extend((0..count).map(|bit| (code >> bit & 1) as u32));
    }
    let words = bits.chunks(32);
    words
        .map(|bits| bits.iter().rfold(0, |word, bit| word << 1 | bit))
        .collect()
}

/// The types of A, B and the sum, from a name such as `v_mfma_f32_16x16x32_fp8_bf8`.
fn kinds(instruction: &str) -> [&str; 3] {
    let words: Vec<_> = instruction.trim_end_matches("_1k").split('_').collect();
    let last = words[words.len() - 1];
    let b = if last == "xf32" {
        last
    } else {
        last.trim_start_matches(|c: char| c.is_ascii_digit() || c == 'x')
    };
    let a = Some(words[words.len() - 2]).filter(|it| matches!(*it, "fp8" | "bf8"));
    [a.unwrap_or(b), b, words[2]]
}

/// Runs one row of the table, with a change to A's registers, and compares the product.
fn check(row: &str, change: fn(&mut [u32])) -> Result<(), Error> {
    let [target, lanes, instruction, a, b, d] = row.split('\t').collect::<Vec<_>>()[..] else {
        panic!("{row}");
    };
    let [a, b, d] = [a, b, d].map(indices);
    let depth = a.iter().map(|index| index[2] + 1).max().unwrap();
    let fill = |matrix, all: &[Index]| all.iter().map(|&index| value(matrix, index)).collect();
    let [of_a, of_b, of_sum] = kinds(instruction);
    let (mut a, b) = (
        registers(of_a, target, fill(0, &a)),
        registers(of_b, target, fill(1, &b)),
    );
    change(&mut a);

    let class = if target == "gfx908" { "a" } else { "v" };
    let signs = if of_a.starts_with("iu") {
        "neg_lo:[1,1,0]"
    } else {
        ""
    };
    let text = format!("{instruction} %0, %1, %2, %0 {signs}");
    let sums = |values: Vec<f32>| match target == "gfx1100" && of_sum.ends_with("16") {
        // Each has a register to itself.
        true => registers(
            of_sum,
            target,
            values.into_iter().flat_map(|it| [it, 0.0]).collect(),
        ),
        false => registers(of_sum, target, values),
    };
    let c = sums(fill(2, &d));
    let (found, counters) = assemble((target, lanes.parse().unwrap()), &text, class, [&c, &a, &b])?;
    let expected = d.iter().map(|&[i, j, _, block]| {
        let products = (0..depth).map(|k| value(0, [i, 0, k, block]) * value(1, [0, j, k, block]));
        products.sum::<f32>() + value(2, [i, j, 0, block])
    });
    assert_eq!(found, sums(expected.collect()), "{row}");
    assert_eq!(counters.matrix_flops(), 2 * (d.len() * depth) as u64);
    Ok(())
}

fn rows() -> impl Iterator<Item = &'static str> {
    include_str!("../layouts.tsv")
        .lines()
        .filter(|line| !line.starts_with('#'))
}

#[test]
#[ignore = "needs clang"]
fn every_instruction_multiplies_in_amds_layout() {
    assert_eq!(rows().count(), 44);
    rows().try_for_each(|row| check(row, |_| {})).unwrap();
}

#[test]
#[ignore = "needs clang"]
fn gfx11_needs_its_operands_in_every_row_of_lanes() {
    for row in rows().filter(|row| row.starts_with("gfx1100")) {
        let error = check(row, |a| a[a.len() - 1] ^= 1).unwrap_err();
        assert_eq!(error.fault(), Some(Fault::BadOperand));
    }
}
