//! The matrix cores: MFMA, and WMMA in its gfx11 and gfx12 forms.
//!
//! The register layouts are those that AMD's matrix instruction calculator prints. In all of
//! them a lane holds part of one row of A and of one column of B, and the lanes of a result
//! register run along a row of D. Like the hardware, these instructions ignore EXEC.

use std::ops::Range;

use super::Instruction;
use super::Site;
use super::vector::from_half;
use crate::error::Checked;
use crate::syntax::{Operand, Syntax};
use crate::wave::{Row, Wave};
use crate::{Class, Fault};

#[derive(Clone, Copy)]
enum Element {
    F16,
    Bf16,
    F32,
}

/// An operand as floats: `[element][lane]`.
type Unpacked = [[f32; 64]; 16];

struct Layout {
    /// The side of the square result.
    side: usize,
    /// For each step along K: the element of a lane that holds it, and how many lanes further on.
    steps: Vec<(usize, usize)>,
    /// For each result register and each run of `side` lanes in it: the first lane of its row of
    /// A, and the first lane of B's first column.
    runs: Vec<(usize, usize)>,
}

pub(super) fn decode(syntax: &Syntax, site: &Site) -> Option<Instruction> {
    let (is_mfma, shape) = match syntax.name.strip_prefix("v_mfma_f32_") {
        Some(shape) => (true, shape),
        None => (false, syntax.name.strip_prefix("v_wmma_f32_")?),
    };
    // Spelt `32x32x8f16`, `32x32x8bf16_1k`, `32x32x8_f16` or `32x32x4_2b_f16`.
    let (size, kind) = shape.split_at(shape.find(|c: char| !c.is_ascii_digit() && c != 'x')?);
    let mut size = size.split('x').map(|number| number.parse::<usize>().ok());
    let (side, depth) = (size.next()??, size.nth(1)??);
    let element = match kind.trim_end_matches("_1k").rsplit('_').next()? {
        "f16" => Element::F16,
        "bf16" => Element::Bf16,
        "f32" => Element::F32,
        _ => return None,
    };
    let (result, a, b) = (syntax.rows(0)?, syntax.rows(1)?, syntax.rows(2)?);
    // The text of a WMMA may have the registers of the other wave size.
    let sized = |rows: Range<usize>, values: usize| match is_mfma {
        true => rows,
        false => rows.start..rows.start + values / site.lanes,
    };
    let words = if site.isa.major == 11 {
        8 * site.lanes
    } else {
        128
    };
    let (result, a, b) = (sized(result, 256), sized(a, words), sized(b, words));
    let addend = *syntax.operands.get(3)?;
    let blocks = result.len() * site.lanes / (side * side);
    let layout = match is_mfma {
        true => mfma(syntax, side, depth, blocks, result.len()),
        false => wmma(site, result.len()),
    };
    let replicated = !is_mfma && site.isa.major == 11;

    let mut instruction = Instruction::checked(Class::Matrix, move |wave, _| {
        if replicated {
            check_replicas(wave, a.clone().chain(b.clone()))?;
        }
        let (a, b) = (
            unpack(wave, a.clone(), element),
            unpack(wave, b.clone(), element),
        );
        match layout.side {
            4 => multiply::<4>(wave, &layout, &a, &b, &addend, result.clone()),
            16 => multiply::<16>(wave, &layout, &a, &b, &addend, result.clone()),
            _ => multiply::<32>(wave, &layout, &a, &b, &addend, result.clone()),
        }
        Ok(())
    });
    instruction.flops = (2 * side * side * depth * blocks) as u64;
    Some(instruction)
}

/// MFMA may multiply several independent blocks, and broadcast one block of A to its neighbours.
fn mfma(syntax: &Syntax, side: usize, depth: usize, blocks: usize, registers: usize) -> Layout {
    let sharing = 1 << syntax.number("cbsz").unwrap_or(0);
    let broadcast = syntax.number("abid").unwrap_or(0) as usize;
    let per_lane = depth * side * blocks / 64;
    let place = |register: usize, run: usize| match side {
        4 => (register, run),
        16 => (4 * run + register % 4, register / 4),
        _ => (
            8 * (register % 16 / 4) + 4 * run + register % 4,
            register / 16,
        ),
    };
    let places = (0..registers).flat_map(|it| (0..64 / side).map(move |run| place(it, run)));
    let runs = places.map(|(row, block)| {
        let block_of_a = block / sharing * sharing + broadcast % sharing;
        (side * block_of_a + row, side * block)
    });
    let steps = (0..depth).map(|k| (k % per_lane, k / per_lane * side * blocks));
    Layout {
        side,
        steps: steps.collect(),
        runs: runs.collect(),
    }
}

fn wmma(site: &Site, registers: usize) -> Layout {
    let (is_gfx11, runs) = (site.isa.major == 11, site.lanes / 16);
    let step = |k: usize| match (is_gfx11, runs) {
        (true, _) => (k, 0),
        (false, 2) => (k / 8 * 4 + k % 4, 16 * (k / 4 % 2)),
        (false, _) => (k % 4, 16 * (k / 4)),
    };
    let row = |register: usize, run: usize| match is_gfx11 {
        true => runs * register + run,
        false => 8 * (run % 2) + 4 * (run / 2) + register,
    };
    let rows = (0..registers).flat_map(|it| (0..runs).map(move |run| (row(it, run), 0)));
    Layout {
        side: 16,
        steps: (0..16).map(step).collect(),
        runs: rows.collect(),
    }
}

/// On gfx11 every row of 16 lanes must hold the same A and B.
fn check_replicas(wave: &Wave, mut rows: impl Iterator<Item = usize>) -> Checked<()> {
    let differs = |row: &Row| row[16..wave.lanes] != row[..wave.lanes - 16];
    match rows.find(|&row| differs(&wave.vectors[row])) {
        Some(row) => Err(Fault::BadOperand.because(format!(
            "v{row} is not the same in every row of 16 lanes, as WMMA requires"
        ))),
        None => Ok(()),
    }
}

fn unpack(wave: &Wave, rows: Range<usize>, element: Element) -> Unpacked {
    let mut values = [[0.0; 64]; 16];
    for ([low, high], row) in values.as_chunks_mut().0.iter_mut().zip(&wave.vectors[rows]) {
        let row = &row[..wave.lanes];
        match element {
            // These instructions have one register an operand.
            Element::F32 => convert(low, row, f32::from_bits),
            Element::Bf16 => {
                convert(low, row, |bits| f32::from_bits(bits << 16));
                convert(high, row, |bits| f32::from_bits(bits & 0xffff_0000));
            }
            Element::F16 => {
                convert(low, row, from_half);
                convert(high, row, |bits| from_half(bits >> 16));
            }
        }
    }
    values
}

/// Unlike `array::map`, this is always vectorised.
#[inline(always)]
fn convert<From: Copy, To>(to: &mut [To], from: &[From], function: impl Fn(From) -> To) {
    to.iter_mut()
        .zip(from)
        .for_each(|(to, &from)| *to = function(from));
}

fn multiply<const SIDE: usize>(
    wave: &mut Wave,
    layout: &Layout,
    a: &Unpacked,
    b: &Unpacked,
    addend: &Operand,
    result: Range<usize>,
) {
    // The addend's registers may overlap the result's.
    let mut sums: Vec<Row> = match addend.vector() {
        Some(first) => wave.vectors[first..][..result.len()].to_vec(),
        None => vec![[wave.get(addend, 0) as u32; 64]; result.len()],
    };
    let runs = sums
        .iter_mut()
        .flat_map(|row| row[..wave.lanes].as_chunks_mut::<SIDE>().0);
    for (run, &(a_lane, b_lane)) in runs.zip(&layout.runs) {
        let mut sum = [0.0; SIDE];
        convert(&mut sum, run, f32::from_bits);
        for &(element, further) in &layout.steps {
            let factor = a[element][a_lane + further];
            let columns = &b[element][b_lane + further..][..SIDE];
            sum.iter_mut()
                .zip(columns)
                .for_each(|(sum, column)| *sum += factor * column);
        }
        convert(run, &sum, f32::to_bits);
    }
    wave.vectors[result].copy_from_slice(&sums);
}
