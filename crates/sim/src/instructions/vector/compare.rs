//! Vector comparisons.

use std::num::FpCategory;

use super::lane::{F16, Operation, op};

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

/// Whether the relation between two values is among those accepted.
#[inline(always)]
fn holds<T: PartialOrd>(accepted: u8, a: T, b: T) -> bool {
    let found = (u8::from(a < b) * LESS) | (u8::from(a == b) * EQUAL) | (u8::from(a > b) * GREATER);
    accepted & if found == 0 { UNORDERED } else { found } != 0
}

fn accepted(predicate: &str) -> Option<u8> {
    Some(match predicate {
        "f" => 0,
        "lt" => LESS,
        "eq" => EQUAL,
        "le" => LESS | EQUAL,
        "gt" => GREATER,
        "lg" | "ne" => LESS | GREATER,
        "ge" => GREATER | EQUAL,
        "o" => !UNORDERED,
        "u" => UNORDERED,
        "t" | "tru" => u8::MAX,
        _ => !accepted(predicate.strip_prefix('n')?)?,
    })
}

/// Whether a float's class is in the mask of `v_cmp_class`. Every NaN counts as quiet.
fn in_class(mask: u32, category: FpCategory, is_negative: bool) -> bool {
    let from_zero = match category {
        FpCategory::Nan => return mask & 2 != 0,
        FpCategory::Zero => 0,
        FpCategory::Subnormal => 1,
        FpCategory::Normal => 2,
        FpCategory::Infinite => 3,
    };
    mask >> if is_negative {
        5 - from_zero
    } else {
        6 + from_zero
    } & 1
        == 1
}

pub(super) fn operation(name: &str) -> Option<Operation> {
    let rest = name
        .strip_prefix("cmp_")
        .or_else(|| name.strip_prefix("cmpx_"))?;
    Some(match rest.split_once('_')? {
        ("class", "f16") => op!(|a: F16, mask: u16| -> bool {
            let is_tiny = a != 0.0 && a.abs() < half::f16::MIN_POSITIVE.to_f32_const();
            let category = if is_tiny {
                FpCategory::Subnormal
            } else {
                a.classify()
            };
            in_class(mask.into(), category, a.is_sign_negative())
        }),
        ("class", "f32") => {
            op!(|a: f32, mask: u32| -> bool { in_class(mask, a.classify(), a.is_sign_negative()) })
        }
        ("class", "f64") => {
            op!(|a: f64, mask: u32| -> bool { in_class(mask, a.classify(), a.is_sign_negative()) })
        }
        (predicate, kind) => {
            let accepted = accepted(predicate)?;
            match kind {
                "u16" => op!(|a: u16, b: u16| -> bool { holds(accepted, a, b) }),
                "i16" => op!(|a: i16, b: i16| -> bool { holds(accepted, a, b) }),
                "u32" => op!(|a: u32, b: u32| -> bool { holds(accepted, a, b) }),
                "i32" => op!(|a: i32, b: i32| -> bool { holds(accepted, a, b) }),
                "u64" => op!(|a: u64, b: u64| -> bool { holds(accepted, a, b) }),
                "i64" => op!(|a: i64, b: i64| -> bool { holds(accepted, a, b) }),
                "f16" => op!(|a: F16, b: F16| -> bool { holds(accepted, a, b) }),
                "f32" => op!(|a: f32, b: f32| -> bool { holds(accepted, a, b) }),
                "f64" => op!(|a: f64, b: f64| -> bool { holds(accepted, a, b) }),
                _ => return None,
            }
        }
    })
}
