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
    (hash % 17) as f32 - 8.0
}

fn registers(instruction: &str, values: Vec<f32>) -> Vec<u32> {
    let narrow: fn(f32) -> u16 = match instruction {
        name if name.contains("bf16") => |value| bf16::from_f32(value).to_bits(),
        name if name.contains("f16") => |value| f16::from_f32(value).to_bits(),
        _ => return values.into_iter().map(f32::to_bits).collect(),
    };
    values
        .chunks(2)
        .map(|it| u32::from(narrow(it[0])) | u32::from(narrow(it[1])) << 16)
        .collect()
}

/// Runs one row of the table, with a change to A's registers, and compares the product.
fn check(row: &str, change: fn(&mut [u32])) -> Result<(), Error> {
    let [target, lanes, instruction, a, b, d] = row.split('\t').collect::<Vec<_>>()[..] else {
        panic!("{row}");
    };
    let [a, b, d] = [a, b, d].map(indices);
    let depth = a.iter().map(|index| index[2] + 1).max().unwrap();
    let fill = |matrix, all: &[Index]| all.iter().map(|&index| value(matrix, index)).collect();
    let (mut a, b) = (
        registers(instruction, fill(0, &a)),
        registers(instruction, fill(1, &b)),
    );
    change(&mut a);

    let class = if target == "gfx908" { "a" } else { "v" };
    let text = format!("{instruction} %0, %1, %2, %0");
    let c = registers("f32", fill(2, &d));
    let (found, counters) = assemble((target, lanes.parse().unwrap()), &text, class, [&c, &a, &b])?;
    let expected = d.iter().map(|&[i, j, _, block]| {
        let products = (0..depth).map(|k| value(0, [i, 0, k, block]) * value(1, [0, j, k, block]));
        products.sum::<f32>() + value(2, [i, j, 0, block])
    });
    assert!(found.into_iter().map(f32::from_bits).eq(expected), "{row}");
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
    assert_eq!(rows().count(), 24);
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
