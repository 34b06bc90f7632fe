//! Scalar integer arithmetic.
//!
//! Every operation works on `u64`s that hold its operands zero-extended.

use std::cmp::Ordering;

use super::Instruction;
use crate::Class;
use crate::syntax::{Operand, Place, Syntax};
use crate::wave::{EXEC, M0, SCALARS};

pub(super) fn decode(syntax: &Syntax) -> Option<Instruction> {
    let name = syntax.name.strip_prefix("s_")?;
    let (stem, kind) = name.rsplit_once('_')?;
    if kind.starts_with('f') || name.starts_with("cvt") {
        return None;
    }
    let width = if kind.ends_with("64") {
        u64::MAX
    } else {
        u32::MAX.into()
    };
    let mut operands = syntax.operands.clone();
    for operand in &mut operands {
        operand.place = match operand.place {
            Place::Float(value) if width == u64::MAX => Place::Integer(value.to_bits() as i64),
            // The 16-bit immediate of a SOPK instruction.
            Place::Integer(value) if kind == "i32" && is_sopk(stem) => {
                Place::Integer((value as i16).into())
            }
            Place::Integer(value) if kind == "i64" => Place::Integer((value as i32).into()),
            place => place,
        };
    }
    let nothing = Operand::new(Place::Nothing, 0);
    let (result, a, b) = match operands[..] {
        [a, b] if stem.starts_with("cmp") || stem.starts_with("bitcmp") => (nothing, a, b),
        // These read their destination.
        [result, a] if matches!(stem, "addk" | "addk_co" | "mulk" | "bitset0" | "bitset1") => {
            (result, result, a)
        }
        [result, a] if matches!(stem, "cmov" | "cmovk") => (result, a, result),
        [result, a] => (result, a, nothing),
        [result, a, b] => (result, a, b),
        _ => return None,
    };

    if let Some(test) = comparison(stem, kind) {
        return Some(Instruction::plain(Class::Salu, move |wave| {
            wave.set_scc(test(wave.get(&a, 0) & width, wave.get(&b, 0) & width));
        }));
    }
    if let Some((logic, effect @ ("saveexec" | "wrexec"))) = stem.rsplit_once('_') {
        let (logic, saves) = (bitwise(logic)?, effect == "saveexec");
        let exec = Operand::new(Place::Scalar(EXEC), if width == u64::MAX { 2 } else { 1 });
        return Some(Instruction::plain(Class::Salu, move |wave| {
            let old = wave.get(&exec, 0);
            let new = logic(wave.get(&a, 0), old) & width;
            wave.set(&exec, new);
            wave.set(&result, if saves { old } else { new });
            wave.set_scc(new != 0);
        }));
    }
    if matches!(stem, "movrels" | "movreld") {
        let reads = stem == "movrels";
        return Some(Instruction::plain(Class::Salu, move |wave| {
            let (mut result, mut a) = (result, a);
            if let Place::Scalar(first) = if reads {
                &mut a.place
            } else {
                &mut result.place
            } {
                *first = (*first + wave.scalars[M0] as usize).min(SCALARS - 2);
            }
            wave.set(&result, wave.get(&a, 0));
        }));
    }
    if let Some(operation) = bitwise(stem).or_else(|| testing_zero(name)) {
        return Some(Instruction::plain(Class::Salu, move |wave| {
            let value = operation(wave.get(&a, 0) & width, wave.get(&b, 0) & width) & width;
            wave.set(&result, value);
            wave.set_scc(value != 0);
        }));
    }
    if let Some(operation) = keeping_scc(name) {
        return Some(Instruction::plain(Class::Salu, move |wave| {
            let value = operation(wave.get(&a, 0) & width, wave.get(&b, 0) & width, wave.scc());
            wave.set(&result, value);
        }));
    }
    let operation = setting_scc(name)?;
    Some(Instruction::plain(Class::Salu, move |wave| {
        let (a, b) = (wave.get(&a, 0) & width, wave.get(&b, 0) & width);
        let (value, scc) = operation(a, b, wave.scc().into());
        wave.set(&result, value);
        wave.set_scc(scc);
    }))
}

fn is_sopk(stem: &str) -> bool {
    matches!(stem, "movk" | "cmovk" | "addk" | "addk_co" | "mulk") || stem.starts_with("cmpk")
}

fn signed(value: u64) -> i64 {
    (value as i32).into()
}

type Test = Box<dyn Fn(u64, u64) -> bool + Send + Sync>;

fn comparison(stem: &str, kind: &str) -> Option<Test> {
    if let Some(bit @ ("0" | "1")) = stem.strip_prefix("bitcmp") {
        let (bit, last) = (u64::from(bit == "1"), if kind == "b64" { 63 } else { 31 });
        return Some(Box::new(move |a, b| a >> (b & last) & 1 == bit));
    }
    let holds = match stem
        .strip_prefix("cmp_")
        .or_else(|| stem.strip_prefix("cmpk_"))?
    {
        "eq" => Ordering::is_eq,
        "lg" => Ordering::is_ne,
        "gt" => Ordering::is_gt,
        "ge" => Ordering::is_ge,
        "lt" => Ordering::is_lt,
        "le" => Ordering::is_le,
        _ => return None,
    };
    Some(match kind {
        "i32" => Box::new(move |a, b| holds(signed(a).cmp(&signed(b)))),
        _ => Box::new(move |a, b| holds(a.cmp(&b))),
    })
}

fn bitwise(stem: &str) -> Option<fn(u64, u64) -> u64> {
    Some(match stem {
        "not" => |a, _| !a,
        "and" => |a, b| a & b,
        "or" => |a, b| a | b,
        "xor" => |a, b| a ^ b,
        "nand" => |a, b| !(a & b),
        "nor" => |a, b| !(a | b),
        "xnor" => |a, b| !(a ^ b),
        "andn1" | "and_not0" => |a, b| !a & b,
        "andn2" | "and_not1" => |a, b| a & !b,
        "orn1" | "or_not0" => |a, b| !a | b,
        "orn2" | "or_not1" => |a, b| a | !b,
        _ => return None,
    })
}

/// The field of `value` whose width is in bits 16 to 22 of `control`.
fn field(value: u64, control: u64, is_signed: bool) -> u64 {
    match 64 - (control >> 16 & 127).min(64) {
        64 => 0,
        spare if is_signed => ((value << spare) as i64 >> spare) as u64,
        spare => value << spare >> spare,
    }
}

/// The lowest bit of each four in which one is set.
fn quads(bits: u64) -> u64 {
    (bits | bits >> 1 | bits >> 2 | bits >> 3) & 0x1111_1111_1111_1111
}

/// Operations after which SCC says whether the result is not zero.
fn testing_zero(name: &str) -> Option<fn(u64, u64) -> u64> {
    Some(match name {
        "lshl_b32" => |a, b| a << (b & 31),
        "lshl_b64" => |a, b| a << (b & 63),
        "lshr_b32" => |a, b| a >> (b & 31),
        "lshr_b64" => |a, b| a >> (b & 63),
        "ashr_i32" => |a, b| (signed(a) >> (b & 31)) as u64,
        "ashr_i64" => |a, b| (a as i64 >> (b & 63)) as u64,
        "bfe_u32" => |a, b| field(a >> (b & 31), b, false),
        "bfe_u64" => |a, b| field(a >> (b & 63), b, false),
        "bfe_i32" => |a, b| field((signed(a) >> (b & 31)) as u64, b, true),
        "bfe_i64" => |a, b| field((a as i64 >> (b & 63)) as u64, b, true),
        "wqm_b32" | "wqm_b64" => |a, _| quads(a) * 15,
        "quadmask_b32" | "quadmask_b64" => {
            |a, _| (0..16).fold(0, |all, it| all | (quads(a) >> (4 * it) & 1) << it)
        }
        "abs_i32" => |a, _| signed(a).unsigned_abs(),
        "absdiff_i32" => |a, b| signed(a.wrapping_sub(b)).unsigned_abs(),
        "bcnt0_i32_b32" => |a, _| (a as u32).count_zeros().into(),
        "bcnt0_i32_b64" => |a, _| a.count_zeros().into(),
        "bcnt1_i32_b32" | "bcnt1_i32_b64" => |a, _| a.count_ones().into(),
        _ => return None,
    })
}

/// A bit's position, or -1 if the search ran through all `bits`.
fn position(count: u32, bits: u32) -> u64 {
    if count == bits {
        u64::MAX
    } else {
        count.into()
    }
}

/// Operations that leave SCC as it is.
fn keeping_scc(name: &str) -> Option<fn(u64, u64, bool) -> u64> {
    Some(match name {
        "mov_b32" | "mov_b64" | "movk_i32" => |a, _, _| a,
        "cselect_b32" | "cselect_b64" | "cmov_b32" | "cmov_b64" | "cmovk_i32" => {
            |a, b, scc| if scc { a } else { b }
        }
        "add_nc_u64" => |a, b, _| a.wrapping_add(b),
        "sub_nc_u64" => |a, b, _| a.wrapping_sub(b),
        "mul_i32" | "mulk_i32" | "mul_u64" => |a, b, _| a.wrapping_mul(b),
        "mul_hi_u32" => |a, b, _| (a * b) >> 32,
        "mul_hi_i32" => |a, b, _| ((signed(a) * signed(b)) >> 32) as u64,
        "sext_i32_i8" => |a, _, _| a as i8 as u64,
        "sext_i32_i16" => |a, _, _| a as i16 as u64,
        "brev_b32" => |a, _, _| a.reverse_bits() >> 32,
        "brev_b64" => |a, _, _| a.reverse_bits(),
        "bfm_b32" => |a, b, _| ((1 << (a & 31)) - 1) << (b & 31),
        "bfm_b64" => |a, b, _| ((1 << (a & 63)) - 1) << (b & 63),
        "bitset0_b32" => |a, b, _| a & !(1 << (b & 31)),
        "bitset0_b64" => |a, b, _| a & !(1 << (b & 63)),
        "bitset1_b32" => |a, b, _| a | 1 << (b & 31),
        "bitset1_b64" => |a, b, _| a | 1 << (b & 63),
        "ff1_i32_b32" | "ff1_i32_b64" | "ctz_i32_b32" | "ctz_i32_b64" => {
            |a, _, _| position(a.trailing_zeros(), 64)
        }
        "ff0_i32_b32" => |a, _, _| position((a as u32).trailing_ones(), 32),
        "ff0_i32_b64" => |a, _, _| position(a.trailing_ones(), 64),
        "bitreplicate_b64_b32" => {
            |a, _, _| (0..32).fold(0, |all, it| all | ((a >> it & 1) * 3) << (2 * it))
        }
        "flbit_i32_b32" | "clz_i32_u32" => |a, _, _| position((a as u32).leading_zeros(), 32),
        "flbit_i32_b64" | "clz_i32_u64" => |a, _, _| position(a.leading_zeros(), 64),
        "flbit_i32" | "cls_i32" => {
            |a, _, _| position((a as i32 ^ a as i32 >> 31).leading_zeros(), 32)
        }
        "flbit_i32_i64" | "cls_i32_i64" => {
            |a, _, _| position((a as i64 ^ a as i64 >> 63).leading_zeros(), 64)
        }
        "pack_ll_b32_b16" => |a, b, _| a & 0xffff | b << 16,
        "pack_lh_b32_b16" => |a, b, _| a & 0xffff | b & 0xffff_0000,
        "pack_hl_b32_b16" => |a, b, _| a >> 16 | b << 16,
        "pack_hh_b32_b16" => |a, b, _| a >> 16 | b & 0xffff_0000,
        _ => return None,
    })
}

/// From two operands and SCC to a result and the new SCC.
type Flagging = fn(u64, u64, u64) -> (u64, bool);

fn setting_scc(name: &str) -> Option<Flagging> {
    fn carry(value: u64) -> (u64, bool) {
        (value, value >> 32 != 0)
    }
    fn overflow(value: i64) -> (u64, bool) {
        (value as u64, i32::try_from(value).is_err())
    }
    fn pick(first: bool, a: u64, b: u64) -> (u64, bool) {
        (if first { a } else { b }, first)
    }
    Some(match name {
        "add_u32" | "add_co_u32" => |a, b, _| carry(a + b),
        "addc_u32" | "add_co_ci_u32" => |a, b, scc| carry(a + b + scc),
        "sub_u32" | "sub_co_u32" => |a, b, _| carry(a.wrapping_sub(b)),
        "subb_u32" | "sub_co_ci_u32" => |a, b, scc| carry(a.wrapping_sub(b + scc)),
        "add_i32" | "add_co_i32" | "addk_i32" | "addk_co_i32" => {
            |a, b, _| overflow(signed(a) + signed(b))
        }
        "sub_i32" | "sub_co_i32" => |a, b, _| overflow(signed(a) - signed(b)),
        "lshl1_add_u32" => |a, b, _| carry((a << 1) + b),
        "lshl2_add_u32" => |a, b, _| carry((a << 2) + b),
        "lshl3_add_u32" => |a, b, _| carry((a << 3) + b),
        "lshl4_add_u32" => |a, b, _| carry((a << 4) + b),
        "min_u32" => |a, b, _| pick(a < b, a, b),
        "max_u32" => |a, b, _| pick(a >= b, a, b),
        "min_i32" => |a, b, _| pick(signed(a) < signed(b), a, b),
        "max_i32" => |a, b, _| pick(signed(a) >= signed(b), a, b),
        _ => return None,
    })
}
