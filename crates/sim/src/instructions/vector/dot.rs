//! Dot products and sums of differences over the small integers in a register.

use super::lane::{Operation, op};
use crate::syntax::Syntax;

/// Element `index` of those of `BITS` bits each.
#[inline(always)]
fn element<const BITS: u32>(register: u32, index: u32, is_signed: bool) -> i32 {
    let top = register << (32 - BITS * (index + 1));
    match is_signed {
        true => top as i32 >> (32 - BITS),
        false => (top >> (32 - BITS)) as i32,
    }
}

/// With `clamp` the sum saturates.
fn dot<const BITS: u32>(kind: &str, syntax: &Syntax) -> Operation {
    let [signed_a, signed_b, ..] = match kind.starts_with("iu") {
        true => syntax.bits("neg_lo", false),
        false => [kind.starts_with('i'); 4],
    };
    let (is_signed, clamp) = (kind.starts_with('i'), syntax.flag("clamp"));
    let product = move |a, b, index| {
        element::<BITS>(a, index, signed_a).wrapping_mul(element::<BITS>(b, index, signed_b))
    };
    if !clamp {
        return op!(|a: u32, b: u32, c: i32| -> i32 {
            (0..32 / BITS).fold(c, |sum, index| sum.wrapping_add(product(a, b, index)))
        });
    }
    let widen = move |it: i32| {
        if is_signed {
            i64::from(it)
        } else {
            i64::from(it as u32)
        }
    };
    let least = if is_signed { i32::MIN.into() } else { 0 };
    op!(|a: u32, b: u32, c: i32| -> u32 {
        let sum = (0..32 / BITS).fold(widen(c), |sum, index| sum + widen(product(a, b, index)));
        sum.clamp(least, least + 0xffff_ffff) as u32
    })
}

/// The sum of the differences between the elements, where `counts` accepts that of `b`.
#[inline(always)]
fn differences<const BITS: u32>(a: u32, b: u32, counts: impl Fn(i32) -> bool) -> u32 {
    let pairs = (0..32 / BITS).map(|index| [a, b].map(|it| element::<BITS>(it, index, false)));
    pairs
        .map(|[a, b]| a.abs_diff(b) * u32::from(counts(b)))
        .sum()
}

pub(super) fn operation(name: &str, syntax: &Syntax) -> Option<Operation> {
    Some(match name {
        "sad_u8" => op!(|a: u32, b: u32, c: u32| -> u32 {
            differences::<8>(a, b, |_| true).wrapping_add(c)
        }),
        "sad_hi_u8" => op!(|a: u32, b: u32, c: u32| -> u32 {
            (differences::<8>(a, b, |_| true) << 16).wrapping_add(c)
        }),
        "sad_u16" => op!(|a: u32, b: u32, c: u32| -> u32 {
            differences::<16>(a, b, |_| true).wrapping_add(c)
        }),
        "msad_u8" => op!(|a: u32, b: u32, c: u32| -> u32 {
            differences::<8>(a, b, |b| b != 0).wrapping_add(c)
        }),
        "lerp_u8" => op!(|a: u32, b: u32, c: u32| -> u32 {
            (0..4).fold(0, |all, index| {
                let [a, b, c] = [a, b, c].map(|it| it >> (8 * index) & 0xff);
                all | (a + b + (c & 1)) >> 1 << (8 * index)
            })
        }),
        _ => match name.strip_prefix("dot")?.split('_').collect::<Vec<_>>()[..] {
            ["2" | "2c", "i32" | "u32", kind] => dot::<16>(kind, syntax),
            ["4" | "4c", "i32" | "u32", kind] => dot::<8>(kind, syntax),
            ["8" | "8c", "i32" | "u32", kind] => dot::<4>(kind, syntax),
            _ => return None,
        },
    })
}
