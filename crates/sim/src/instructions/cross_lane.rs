//! Instructions that move values between lanes or registers without computing.

use super::Instruction;
use super::Site;
use crate::syntax::{Place, Syntax, integer};
use crate::waits::{Counter, halves};
use crate::wave::{ACCUMULATORS, M0, Row, Wave, lanes_of};
use crate::{Class, Fault};

pub(super) fn decode(syntax: &Syntax, site: &Site) -> Option<Instruction> {
    let operand = |index: usize| syntax.operands.get(index).copied();
    let row = |index: usize| operand(index)?.vector();
    let last = site.lanes - 1;
    Some(match syntax.name {
        "v_nop" => Instruction::hint(Class::Wait),
        "v_readfirstlane_b32" => {
            let (result, source) = (operand(0)?, operand(1)?);
            Instruction::plain(Class::Valu, move |wave| {
                let lane = lanes_of(wave.exec()).next().unwrap_or(0);
                wave.set(&result, wave.get(&source, lane));
            })
        }
        "v_readlane_b32" => {
            let (result, source, lane) = (operand(0)?, operand(1)?, operand(2)?);
            Instruction::plain(Class::Valu, move |wave| {
                wave.set(
                    &result,
                    wave.get(&source, wave.get(&lane, 0) as usize & last),
                );
            })
        }
        "v_writelane_b32" => {
            let (result, source, lane) = (row(0)?, operand(1)?, operand(2)?);
            Instruction::plain(Class::Valu, move |wave| {
                let lane = wave.get(&lane, 0) as usize & last;
                wave.vectors[result][lane] = wave.get(&source, 0) as u32;
            })
        }
        "v_permlane64_b32" => {
            let (result, source) = (row(0)?, row(1)?);
            Instruction::plain(Class::Valu, move |wave| {
                let values = wave.vectors[source];
                if wave.lanes == 64 {
                    fill(wave, result, |_, lane| Some(values[lane ^ 32]));
                }
            })
        }
        "v_permlane16_b32"
        | "v_permlanex16_b32"
        | "v_permlane16_var_b32"
        | "v_permlanex16_var_b32" => permute_rows(syntax)?,
        "v_permlane16_swap_b32" | "v_permlane32_swap_b32" => {
            let (first, second) = (row(0)?, row(1)?);
            let distance = if syntax.name.contains("16") { 16 } else { 32 };
            Instruction::plain(Class::Valu, move |wave| {
                let (a, b) = (wave.vectors[first], wave.vectors[second]);
                fill(wave, first, |_, lane| {
                    (lane & distance != 0).then(|| b[lane ^ distance])
                });
                fill(wave, second, |_, lane| {
                    (lane & distance == 0).then(|| a[lane ^ distance])
                });
            })
        }
        "v_movrels_b32" | "v_movreld_b32" | "v_movrelsd_b32" => {
            let (result, source) = (row(0)?, operand(1)?);
            let indexes = [
                syntax.name != "v_movrels_b32",
                syntax.name != "v_movreld_b32",
            ];
            Instruction::checked(Class::Valu, move |wave, _| {
                let [to, from] = indexes.map(|it| usize::from(it) * wave.scalars[M0] as usize);
                let (result, mut source) = (result + to, source);
                if result >= ACCUMULATORS {
                    return Err(Fault::OutOfBounds.because("out of bounds: a register index"));
                }
                // Lanes that will not use the value may read past the end, which gives `v0`.
                if let Place::Vector(first) = &mut source.place {
                    *first = Some(*first + from)
                        .filter(|&it| it < ACCUMULATORS)
                        .unwrap_or(0);
                }
                wave.grow(result.max(source.vector().unwrap_or(0)) + 1);
                fill(wave, result, |wave, lane| {
                    Some(wave.get(&source, lane) as u32)
                });
                Ok(())
            })
        }
        "ds_swizzle_b32" | "ds_bpermute_b32" | "ds_bpermute_fi_b32" | "ds_permute_b32" => {
            through_crossbar(syntax, site)?.counted(&[Counter::Lds], Some(halves(&operand(0)?)))
        }
        _ => return None,
    })
}

/// Writes the active lanes of a register for which `value` has one.
fn fill(wave: &mut Wave, row: usize, value: impl Fn(&Wave, usize) -> Option<u32>) {
    for lane in lanes_of(wave.exec()) {
        if let Some(value) = value(wave, lane) {
            wave.vectors[row][lane] = value;
        }
    }
}

fn if_active(values: &Row, exec: u64, lane: usize) -> Option<u32> {
    (exec >> lane & 1 == 1).then(|| values[lane])
}

/// `v_permlane16` gathers within each row of 16 lanes, and `v_permlanex16` from the other row.
fn permute_rows(syntax: &Syntax) -> Option<Instruction> {
    let (result, source) = (syntax.rows(0)?.start, syntax.rows(1)?.start);
    let (low, high) = (*syntax.operands.get(2)?, syntax.operands.get(3).copied());
    let other_row = if syntax.name.contains("x16") { 16 } else { 0 };
    let [fetch_inactive, zero_inactive, ..] = syntax.bits("op_sel", false);
    Some(Instruction::plain(Class::Valu, move |wave| {
        let values = wave.vectors[source];
        let readable = if fetch_inactive {
            u64::MAX
        } else {
            wave.exec()
        };
        fill(wave, result, |wave, lane| {
            let select = match high {
                Some(high) => {
                    let table = wave.get(&low, 0) & 0xffff_ffff | wave.get(&high, 0) << 32;
                    table >> (4 * (lane % 16))
                }
                None => wave.get(&low, lane),
            };
            let from = (lane & !15 ^ other_row) | select as usize & 15;
            if_active(&values, readable, from).or(zero_inactive.then_some(0))
        });
    }))
}

/// The permutations that use LDS's crossbar but not its memory. Inactive lanes read as zero.
fn through_crossbar(syntax: &Syntax, site: &Site) -> Option<Instruction> {
    let (result, first) = (syntax.rows(0)?.start, syntax.rows(1)?.start);
    if syntax.name == "ds_swizzle_b32" {
        let pattern = swizzle(syntax.value("offset").unwrap_or("0"))?;
        return Some(Instruction::plain(Class::Lds, move |wave| {
            let (values, exec) = (wave.vectors[first], wave.exec());
            fill(wave, result, |_, lane| {
                Some(if_active(&values, exec, lane & 32 | pattern[lane % 32]).unwrap_or(0))
            });
        }));
    }
    let data = syntax.rows(2)?.start;
    let offset = syntax.number("offset").unwrap_or(0) as u32;
    // On gfx10 and gfx11 a wave of 64 is permuted as two waves of 32.
    let span = if matches!(site.isa.major, 10 | 11) {
        32
    } else {
        site.lanes
    };
    let gathers = syntax.name != "ds_permute_b32";
    let inactive = if syntax.name.contains("_fi_") {
        u64::MAX
    } else {
        0
    };
    Some(Instruction::plain(Class::Lds, move |wave| {
        let (addresses, values, exec) = (wave.vectors[first], wave.vectors[data], wave.exec());
        let mut moved = [0; 64];
        for lane in lanes_of(exec) {
            let index = addresses[lane].wrapping_add(offset) as usize / 4;
            let other = lane & !(span - 1) | index & (span - 1);
            match gathers {
                true => moved[lane] = if_active(&values, exec | inactive, other).unwrap_or(0),
                false => moved[other] = values[lane],
            }
        }
        fill(wave, result, |_, lane| Some(moved[lane]));
    }))
}

/// The lane that each of 32 lanes reads, for a pattern such as `swizzle(SWAP,16)`.
fn swizzle(text: &str) -> Option<[usize; 32]> {
    let masks = |and, or, xor| Some(std::array::from_fn(|lane| (lane & and | or) ^ xor));
    let quads = |from: [usize; 4]| Some(std::array::from_fn(|lane| lane & !3 | from[lane % 4]));
    let Some(inner) = text
        .strip_prefix("swizzle(")
        .and_then(|rest| rest.strip_suffix(')'))
    else {
        let bits = usize::try_from(integer(text)?)
            .ok()
            .filter(|bits| bits >> 15 == 0)?;
        return masks(bits & 31, bits >> 5 & 31, bits >> 10 & 31);
    };
    let number = |word: &str| word.parse::<usize>().ok();
    match inner.split(',').collect::<Vec<_>>()[..] {
        ["QUAD_PERM", a, b, c, d] => quads([number(a)?, number(b)?, number(c)?, number(d)?]),
        ["SWAP", size] => masks(31, 0, number(size)?),
        ["REVERSE", size] => masks(31, 0, number(size)? - 1),
        ["BROADCAST", size, lane] => masks(32 - number(size)?, number(lane)?, 0),
        // A letter for each bit of the lane: 0, 1, preserve or invert.
        ["BITMASK_PERM", letters] => {
            let bits = |set: &str| {
                let letters = letters.trim_matches('"').chars();
                letters.fold(0, |bits, letter| {
                    bits << 1 | usize::from(set.contains(letter))
                })
            };
            masks(bits("pi"), bits("1"), bits("i"))
        }
        _ => None,
    }
}
