//! Conversions. Like Rust's casts, those to integers truncate, saturate and turn NaN into zero.

use super::lane::{Bf16x2, F16, F16x2, Operation, from_half, op, to_half};

/// The nearest half that is no further from zero.
fn towards_zero(value: f32) -> f32 {
    let nearest = to_half(value);
    from_half(nearest - u32::from(from_half(nearest).abs() > value.abs()))
}

fn packed(low: u16, high: u16) -> u32 {
    u32::from(low) | u32::from(high) << 16
}

pub(super) fn operation(name: &str) -> Option<Operation> {
    Some(match name {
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
        "pack_b32_f16" => op!(|a: F16, b: F16| -> F16x2 { [a, b] }),
        _ => {
            let byte: u32 = name.strip_prefix("cvt_f32_ubyte")?.parse().ok()?;
            op!(|a: u32| -> f32 { f32::from((a >> (8 * byte)) as u8) })
        }
    })
}
