//! Vector integer and bit operations.

use super::lane::{Kind, Operation, lift, op};
use crate::syntax::Syntax;

pub(super) fn operation(name: &str, syntax: &Syntax) -> Option<Operation> {
    let name = &name.replace("_nc_", "_");
    bits(name, syntax)
        .or_else(|| saturating(name, syntax))
        .or_else(|| wide(name))
        .or_else(|| match name.rsplit_once('_')? {
            (stem, "u16") => unsigned16(stem, syntax),
            (stem, "i16") => signed16(stem, syntax),
            (stem, "u32") => unsigned32(stem, syntax),
            (stem, "i32") => signed32(stem, syntax),
            _ => None,
        })
}

/// The operations that exist in every narrow integer type. `clamp` makes sums saturate.
macro_rules! arithmetic {
    ($($function:ident: $t:ty),*) => {$(
        fn $function(stem: &str, syntax: &Syntax) -> Option<Operation> {
            Some(match stem {
                "add" if syntax.flag("clamp") => op!(|a: $t, b: $t| -> $t { a.saturating_add(b) }),
                "sub" if syntax.flag("clamp") => op!(|a: $t, b: $t| -> $t { a.saturating_sub(b) }),
                "subrev" if syntax.flag("clamp") => op!(|a: $t, b: $t| -> $t { b.saturating_sub(a) }),
                "add" => op!(|a: $t, b: $t| -> $t { a.wrapping_add(b) }),
                "sub" => op!(|a: $t, b: $t| -> $t { a.wrapping_sub(b) }),
                "subrev" => op!(|a: $t, b: $t| -> $t { b.wrapping_sub(a) }),
                "mul_lo" => op!(|a: $t, b: $t| -> $t { a.wrapping_mul(b) }),
                "mad" | "mad_legacy" => {
                    op!(|a: $t, b: $t, c: $t| -> $t { a.wrapping_mul(b).wrapping_add(c) })
                }
                "min" => op!(|a: $t, b: $t| -> $t { a.min(b) }),
                "max" => op!(|a: $t, b: $t| -> $t { a.max(b) }),
                "min3" => op!(|a: $t, b: $t, c: $t| -> $t { a.min(b).min(c) }),
                "max3" => op!(|a: $t, b: $t, c: $t| -> $t { a.max(b).max(c) }),
                "med3" => op!(|a: $t, b: $t, c: $t| -> $t { c.clamp(a.min(b), a.max(b)) }),
                "minmax" => op!(|a: $t, b: $t, c: $t| -> $t { a.min(b).max(c) }),
                "maxmin" => op!(|a: $t, b: $t, c: $t| -> $t { a.max(b).min(c) }),
                "ashrrev" => op!(|a: $t, b: $t| -> $t { b.wrapping_shr(a as u32) }),
                _ => return None,
            })
        }
    )*};
}

arithmetic!(unsigned16: u16, signed16: i16, unsigned32: u32, signed32: i32);

/// A bit's position, or -1 if there is none.
fn position(count: u32) -> u32 {
    if count == 32 { u32::MAX } else { count }
}

fn joined(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// One byte of `v_perm_b32`: a byte of the data, the sign of one of its words, 0 or 0xff.
fn permuted(data: u64, selector: u8) -> u8 {
    match selector {
        0..8 => (data >> (8 * selector)) as u8,
        8..12 => ((data >> (16 * (selector - 8) + 15) & 1) * 0xff) as u8,
        12 => 0,
        _ => 0xff,
    }
}

/// Any function of three bits, given as its truth table.
fn truth_table(table: i64, a: u32, b: u32, c: u32) -> u32 {
    let term = |row: i64| {
        let literal = |value: u32, bit: i64| if row & bit == 0 { !value } else { value };
        literal(a, 4) & literal(b, 2) & literal(c, 1)
    };
    (0..8)
        .filter(|row| table >> row & 1 == 1)
        .fold(0, |bits, row| bits | term(row))
}

/// Counts the bits of a mask that belong to lower lanes; its first bit is lane `first`.
fn count_below(first: usize) -> Operation {
    lift::<u32>(&[Kind::Int32; 2], move |[mask, addend, _], lane| {
        let below = (((1u64 << lane) - 1) >> first) as u32;
        (mask.low[lane] & below)
            .count_ones()
            .wrapping_add(addend.low[lane])
    })
}

fn bits(name: &str, syntax: &Syntax) -> Option<Operation> {
    let table = || syntax.number("bitop3").unwrap_or(0);
    Some(match name {
        "mov_b16" => op!(|a: u16| -> u16 { a }),
        "mov_b32" | "accvgpr_read_b32" | "accvgpr_write_b32" | "accvgpr_mov_b32" => {
            op!(|a: u32| -> u32 { a })
        }
        "mov_b64" => op!(|a: u64| -> u64 { a }),
        "cndmask_b16" => op!(|a: u16, b: u16, pick: bool| -> u16 { if pick { b } else { a } }),
        "cndmask_b32" => op!(|a: u32, b: u32, pick: bool| -> u32 { if pick { b } else { a } }),
        "not_b16" => op!(|a: u16| -> u16 { !a }),
        "and_b16" => op!(|a: u16, b: u16| -> u16 { a & b }),
        "or_b16" => op!(|a: u16, b: u16| -> u16 { a | b }),
        "xor_b16" => op!(|a: u16, b: u16| -> u16 { a ^ b }),
        "not_b32" => op!(|a: u32| -> u32 { !a }),
        "and_b32" => op!(|a: u32, b: u32| -> u32 { a & b }),
        "or_b32" => op!(|a: u32, b: u32| -> u32 { a | b }),
        "xor_b32" => op!(|a: u32, b: u32| -> u32 { a ^ b }),
        "xnor_b32" => op!(|a: u32, b: u32| -> u32 { !(a ^ b) }),
        "or3_b32" => op!(|a: u32, b: u32, c: u32| -> u32 { a | b | c }),
        "xor3_b32" => op!(|a: u32, b: u32, c: u32| -> u32 { a ^ b ^ c }),
        "and_or_b32" => op!(|a: u32, b: u32, c: u32| -> u32 { a & b | c }),
        "bfi_b32" => op!(|a: u32, b: u32, c: u32| -> u32 { a & b | !a & c }),
        "bitop3_b32" => {
            let table = table();
            op!(|a: u32, b: u32, c: u32| -> u32 { truth_table(table, a, b, c) })
        }
        "bitop3_b16" => {
            let table = table();
            op!(|a: u16, b: u16, c: u16| -> u16 {
                truth_table(table, a.into(), b.into(), c.into()) as u16
            })
        }
        "lshlrev_b16" => op!(|a: u16, b: u16| -> u16 { b << (a & 15) }),
        "lshrrev_b16" => op!(|a: u16, b: u16| -> u16 { b >> (a & 15) }),
        "lshlrev_b32" => op!(|a: u32, b: u32| -> u32 { b << (a & 31) }),
        "lshrrev_b32" => op!(|a: u32, b: u32| -> u32 { b >> (a & 31) }),
        "lshlrev_b64" => op!(|a: u32, b: u64| -> u64 { b << (a & 63) }),
        "lshrrev_b64" => op!(|a: u32, b: u64| -> u64 { b >> (a & 63) }),
        "ashrrev_i64" => op!(|a: u32, b: i64| -> i64 { b >> (a & 63) }),
        "lshl_or_b32" => op!(|a: u32, b: u32, c: u32| -> u32 { a << (b & 31) | c }),
        "alignbit_b32" => {
            op!(|a: u32, b: u32, c: u32| -> u32 { (joined(a, b) >> (c & 31)) as u32 })
        }
        "alignbyte_b32" => {
            op!(|a: u32, b: u32, c: u32| -> u32 { (joined(a, b) >> (8 * (c & 3))) as u32 })
        }
        "perm_b32" => op!(|a: u32, b: u32, c: u32| -> u32 {
            u32::from_le_bytes(
                c.to_le_bytes()
                    .map(|selector| permuted(joined(a, b), selector)),
            )
        }),
        "bfe_u32" => op!(|a: u32, b: u32, c: u32| -> u32 { a >> (b & 31) & ((1 << (c & 31)) - 1) }),
        "bfe_i32" => op!(|a: i32, b: u32, c: u32| -> i32 {
            let spare = 32 - (c & 31);
            (a >> (b & 31)).unbounded_shl(spare).unbounded_shr(spare)
        }),
        "bfm_b32" => op!(|a: u32, b: u32| -> u32 { ((1 << (a & 31)) - 1) << (b & 31) }),
        "bfrev_b32" => op!(|a: u32| -> u32 { a.reverse_bits() }),
        "bcnt_u32_b32" => op!(|a: u32, b: u32| -> u32 { a.count_ones().wrapping_add(b) }),
        "ffbh_u32" | "clz_i32_u32" => op!(|a: u32| -> u32 { position(a.leading_zeros()) }),
        "ffbl_b32" | "ctz_i32_b32" => op!(|a: u32| -> u32 { position(a.trailing_zeros()) }),
        "ffbh_i32" | "cls_i32" => op!(|a: i32| -> u32 { position((a ^ a >> 31).leading_zeros()) }),
        "prng_b32" => op!(|a: i32| -> i32 { a << 1 ^ a >> 31 & 197 }),
        "mbcnt_lo_u32_b32" => count_below(0),
        "mbcnt_hi_u32_b32" => count_below(32),
        _ => return None,
    })
}

fn product_u24(a: u32, b: u32) -> u64 {
    u64::from(a & 0xff_ffff) * u64::from(b & 0xff_ffff)
}

fn product_i24(a: i32, b: i32) -> i64 {
    i64::from(a << 8 >> 8) * i64::from(b << 8 >> 8)
}

fn add(a: u32, b: u32, carry: bool) -> (u32, bool) {
    let sum = u64::from(a) + u64::from(b) + u64::from(carry);
    (sum as u32, sum >> 32 != 0)
}

fn subtract(a: u32, b: u32, borrow: bool) -> (u32, bool) {
    let difference = i64::from(a) - i64::from(b) - i64::from(borrow);
    (difference as u32, difference < 0)
}

/// The products and carrying sums that `clamp` makes saturate.
fn saturating(name: &str, syntax: &Syntax) -> Option<Operation> {
    let unsigned = |value: u64| value.min(u32::MAX.into()) as u32;
    let signed = |value: i64| value.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
    let operation = match name {
        "mul_u32_u24" => op!(|a: u32, b: u32| -> u32 { unsigned(product_u24(a, b)) }),
        "mul_i32_i24" => op!(|a: i32, b: i32| -> i32 { signed(product_i24(a, b)) }),
        "mad_u32_u24" => {
            op!(|a: u32, b: u32, c: u32| -> u32 { unsigned(product_u24(a, b) + u64::from(c)) })
        }
        "mad_i32_i24" => {
            op!(|a: i32, b: i32, c: i32| -> i32 { signed(product_i24(a, b) + i64::from(c)) })
        }
        "mad_u16" => op!(|a: u16, b: u16, c: u16| -> u16 { a.saturating_mul(b).saturating_add(c) }),
        "mad_i16" => op!(|a: i16, b: i16, c: i16| -> i16 {
            (i32::from(a) * i32::from(b) + i32::from(c)).clamp(-0x8000, 0x7fff) as i16
        }),
        "add_co_u32" => {
            op!(|a: u32, b: u32| -> (u32, bool) { (a.saturating_add(b), add(a, b, false).1) })
        }
        "sub_co_u32" => op!(|a: u32, b: u32| -> (u32, bool) { (a.saturating_sub(b), a < b) }),
        _ => return None,
    };
    syntax.flag("clamp").then_some(operation)
}

/// Sums with a carry or a third term, and products wider than their factors.
fn wide(name: &str) -> Option<Operation> {
    Some(match name {
        "add_co_u32" => op!(|a: u32, b: u32| -> (u32, bool) { add(a, b, false) }),
        "sub_co_u32" => op!(|a: u32, b: u32| -> (u32, bool) { subtract(a, b, false) }),
        "subrev_co_u32" => op!(|a: u32, b: u32| -> (u32, bool) { subtract(b, a, false) }),
        "addc_co_u32" | "add_co_ci_u32" => {
            op!(|a: u32, b: u32, carry: bool| -> (u32, bool) { add(a, b, carry) })
        }
        "subb_co_u32" | "sub_co_ci_u32" => {
            op!(|a: u32, b: u32, borrow: bool| -> (u32, bool) { subtract(a, b, borrow) })
        }
        "subbrev_co_u32" | "subrev_co_ci_u32" => {
            op!(|a: u32, b: u32, borrow: bool| -> (u32, bool) { subtract(b, a, borrow) })
        }
        "add3_u32" => op!(|a: u32, b: u32, c: u32| -> u32 { a.wrapping_add(b).wrapping_add(c) }),
        "xad_u32" => op!(|a: u32, b: u32, c: u32| -> u32 { (a ^ b).wrapping_add(c) }),
        "sad_u32" => op!(|a: u32, b: u32, c: u32| -> u32 { a.abs_diff(b).wrapping_add(c) }),
        "add_lshl_u32" => op!(|a: u32, b: u32, c: u32| -> u32 { a.wrapping_add(b) << (c & 31) }),
        "lshl_add_u32" => op!(|a: u32, b: u32, c: u32| -> u32 { (a << (b & 31)).wrapping_add(c) }),
        "lshl_add_u64" => op!(|a: u64, b: u32, c: u64| -> u64 { (a << (b & 7)).wrapping_add(c) }),
        "mul_hi_u32" => {
            op!(|a: u32, b: u32| -> u32 { ((u64::from(a) * u64::from(b)) >> 32) as u32 })
        }
        "mul_hi_i32" => {
            op!(|a: i32, b: i32| -> i32 { ((i64::from(a) * i64::from(b)) >> 32) as i32 })
        }
        "mul_u32_u24" => op!(|a: u32, b: u32| -> u32 { product_u24(a, b) as u32 }),
        "mul_i32_i24" => op!(|a: i32, b: i32| -> i32 { product_i24(a, b) as i32 }),
        "mul_hi_u32_u24" => op!(|a: u32, b: u32| -> u32 { (product_u24(a, b) >> 32) as u32 }),
        "mul_hi_i32_i24" => op!(|a: i32, b: i32| -> i32 { (product_i24(a, b) >> 32) as i32 }),
        "mad_u32_u24" => {
            op!(|a: u32, b: u32, c: u32| -> u32 { (product_u24(a, b) as u32).wrapping_add(c) })
        }
        "mad_i32_i24" => {
            op!(|a: i32, b: i32, c: i32| -> i32 { (product_i24(a, b) as i32).wrapping_add(c) })
        }
        "mad_u32_u16" => {
            op!(|a: u16, b: u16, c: u32| -> u32 { (u32::from(a) * u32::from(b)).wrapping_add(c) })
        }
        "mad_i32_i16" => {
            op!(|a: i16, b: i16, c: i32| -> i32 { (i32::from(a) * i32::from(b)).wrapping_add(c) })
        }
        "mad_u64_u32" | "mad_co_u64_u32" => op!(|a: u32, b: u32, c: u64| -> (u64, bool) {
            (u64::from(a) * u64::from(b)).overflowing_add(c)
        }),
        "mad_i64_i32" | "mad_co_i64_i32" => op!(|a: i32, b: i32, c: i64| -> (i64, bool) {
            let sum = i128::from(a) * i128::from(b) + i128::from(c);
            (sum as i64, sum < 0)
        }),
        _ => return None,
    })
}
