//! Conversions. Like Rust's casts, those to integers truncate, saturate and turn NaN into zero.

use super::lane::{Bf16x2, F16, F16x2, Operation, from_half, op, to_half};
use crate::syntax::Syntax;

/// The nearest half that is no further from zero.
fn towards_zero(value: f32) -> f32 {
    let nearest = to_half(value);
    from_half(nearest - u32::from(from_half(nearest).abs() > value.abs()))
}

fn packed(low: u16, high: u16) -> u32 {
    u32::from(low) | u32::from(high) << 16
}

/// A float from -1 to 1, as a fraction of the largest `i16`.
fn signed_fraction(value: f32) -> u16 {
    (f64::from(value.clamp(-1.0, 1.0)) * 32767.0).round_ties_even() as i16 as u16
}

fn unsigned_fraction(value: f32) -> u16 {
    (f64::from(value) * 65535.0).round_ties_even() as u16
}

pub(super) fn operation(name: &str, syntax: &Syntax) -> Option<Operation> {
    if name.starts_with("cvt_") {
        // Conversions to integers saturate with or without it. A float result sees to its own.
        syntax.flag("clamp");
    }
    Some(match &*name.replace("pk_norm", "pknorm") {
        "cvt_f16_f32" => op!(|a: f32| -> F16 { a }),
        "cvt_f32_f16" => op!(|a: F16| -> f32 { a }),
        "cvt_hi_f32_f16" => op!(|a: F16x2| -> f32 { a[1] }),
        "cvt_f32_bf16" => op!(|a: u16| -> u32 { packed(0, a) }),
        "cvt_f32_f64" => op!(|a: f64| -> f32 { a as f32 }),
        "cvt_f64_f32" => op!(|a: f32| -> f64 { a.into() }),
        "cvt_f16_i16" => op!(|a: i16| -> F16 { a.into() }),
        "cvt_f16_u16" => op!(|a: u16| -> F16 { a.into() }),
        "cvt_f32_i32" => op!(|a: i32| -> f32 { a as f32 }),
        "cvt_f32_u32" => op!(|a: u32| -> f32 { a as f32 }),
        "cvt_f64_i32" => op!(|a: i32| -> f64 { a.into() }),
        "cvt_f64_u32" => op!(|a: u32| -> f64 { a.into() }),
        "cvt_i16_f16" => op!(|a: F16| -> i16 { a as i16 }),
        "cvt_u16_f16" => op!(|a: F16| -> u16 { a as u16 }),
        "cvt_i32_f32" => op!(|a: f32| -> i32 { a as i32 }),
        "cvt_u32_f32" => op!(|a: f32| -> u32 { a as u32 }),
        "cvt_i32_f64" => op!(|a: f64| -> i32 { a as i32 }),
        "cvt_u32_f64" => op!(|a: f64| -> u32 { a as u32 }),
        "cvt_i32_i16" => op!(|a: i16| -> i32 { a.into() }),
        "cvt_u32_u16" => op!(|a: u16| -> u32 { a.into() }),
        "cvt_flr_i32_f32" | "cvt_floor_i32_f32" => op!(|a: f32| -> i32 { a.floor() as i32 }),
        "cvt_pk_f16_f32" => op!(|a: f32, b: f32| -> F16x2 { [a, b] }),
        "cvt_pk_bf16_f32" => op!(|a: f32, b: f32| -> Bf16x2 { [a, b] }),
        "cvt_pkrtz_f16_f32" | "cvt_pk_rtz_f16_f32" => {
            op!(|a: f32, b: f32| -> F16x2 { [a, b].map(towards_zero) })
        }
        "cvt_pk_u16_u32" => {
            op!(|a: u32, b: u32| -> u32 { packed(a.min(0xffff) as u16, b.min(0xffff) as u16) })
        }
        "cvt_pk_i16_i32" => op!(|a: i32, b: i32| -> u32 {
            packed(
                a.clamp(-0x8000, 0x7fff) as u16,
                b.clamp(-0x8000, 0x7fff) as u16,
            )
        }),
        "cvt_pk_i16_f32" => {
            op!(|a: f32, b: f32| -> u32 { packed(a as i16 as u16, b as i16 as u16) })
        }
        "cvt_pk_u16_f32" => op!(|a: f32, b: f32| -> u32 { packed(a as u16, b as u16) }),
        "cvt_pk_u8_f32" => op!(|a: f32, byte: u32, rest: u32| -> u32 {
            let shift = 8 * (byte & 3);
            rest & !(0xff << shift) | u32::from(a.round_ties_even() as u8) << shift
        }),
        "cvt_rpi_i32_f32" | "cvt_nearest_i32_f32" => {
            op!(|a: f32| -> i32 { (a + 0.5).floor() as i32 })
        }
        "cvt_off_f32_i4" => op!(|a: i32| -> f32 { (a << 28 >> 28) as f32 / 16.0 }),
        "cvt_norm_i16_f16" => op!(|a: F16| -> u16 { signed_fraction(a) }),
        "cvt_norm_u16_f16" => op!(|a: F16| -> u16 { unsigned_fraction(a) }),
        "cvt_pknorm_i16_f16" => {
            op!(|a: F16, b: F16| -> u32 { packed(signed_fraction(a), signed_fraction(b)) })
        }
        "cvt_pknorm_i16_f32" => {
            op!(|a: f32, b: f32| -> u32 { packed(signed_fraction(a), signed_fraction(b)) })
        }
        "cvt_pknorm_u16_f16" => {
            op!(|a: F16, b: F16| -> u32 { packed(unsigned_fraction(a), unsigned_fraction(b)) })
        }
        "cvt_pknorm_u16_f32" => {
            op!(|a: f32, b: f32| -> u32 { packed(unsigned_fraction(a), unsigned_fraction(b)) })
        }
        "sat_pk_u8_i16" => op!(|a: u32| -> u16 {
            u16::from_le_bytes([a, a >> 16].map(|it| (it as i16).clamp(0, 255) as u8))
        }),
        "ashr_pk_i8_i32" => op!(|a: i32, b: i32, by: u32| -> u16 {
            u16::from_le_bytes([a, b].map(|it| (it >> (by & 31)).clamp(-128, 127) as u8))
        }),
        "ashr_pk_u8_i32" => op!(|a: i32, b: i32, by: u32| -> u16 {
            u16::from_le_bytes([a, b].map(|it| (it >> (by & 31)).clamp(0, 255) as u8))
        }),
        "pack_b32_f16" => op!(|a: F16, b: F16| -> F16x2 { [a, b] }),
        _ => {
            let byte: u32 = name.strip_prefix("cvt_f32_ubyte")?.parse().ok()?;
            op!(|a: u32| -> f32 { f32::from((a >> (8 * byte)) as u8) })
        }
    })
}
