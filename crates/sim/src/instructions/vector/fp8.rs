//! Floats of 8 bits: `fp8` has three bits of mantissa, and `bf8` two.

use super::lane::{Operation, op};
use crate::isa::Isa;
use crate::syntax::Syntax;

#[derive(Clone, Copy)]
pub(crate) struct Fp8 {
    mantissa: u32,
    /// gfx942's kind has a bias one higher, no infinity, and its one NaN in the place of -0.
    /// Later processors follow the OCP's standard.
    is_fnuz: bool,
}

impl Fp8 {
    pub(crate) fn new(name: &str, isa: Isa) -> Option<Self> {
        let mantissa = match name {
            "fp8" => 3,
            "bf8" => 2,
            _ => return None,
        };
        Some(Self {
            mantissa,
            is_fnuz: isa.has_fnuz_floats(),
        })
    }

    fn bias(self) -> u32 {
        (1 << (6 - self.mantissa)) - 1 + u32::from(self.is_fnuz)
    }

    /// The code of the largest number.
    fn largest(self) -> u32 {
        match (self.is_fnuz, self.mantissa) {
            (true, _) => 0x7f,
            (false, 3) => 0x7e,
            (false, _) => 0x7b,
        }
    }

    /// The value of the last place, for a biased exponent of at least 1.
    fn unit(self, exponent: u32) -> f32 {
        f32::from_bits((127 + exponent - self.bias() - self.mantissa) << 23)
    }

    /// The value of the low byte.
    pub(crate) fn widen(self, bits: u32) -> f32 {
        let (code, is_negative) = (bits & 0x7f, bits & 0x80 != 0);
        let exponent = (code >> self.mantissa).max(1);
        let magnitude = match code {
            0 if self.is_fnuz && is_negative => f32::NAN,
            _ if code <= self.largest() => {
                (code - ((exponent - 1) << self.mantissa)) as f32 * self.unit(exponent)
            }
            0x7c => f32::INFINITY,
            _ => f32::NAN,
        };
        if is_negative { -magnitude } else { magnitude }
    }

    /// What is too large becomes the code after the largest: infinity where there is one, or NaN.
    fn narrow(self, value: f32, round: impl Fn(f32) -> f32) -> u32 {
        let exponent = (value.abs().to_bits() >> 23) + self.bias();
        let exponent = exponent.saturating_sub(127).clamp(1, 32);
        let units = round(value.abs() / self.unit(exponent)).min(256.0) as u32;
        let code = (((exponent - 1) << self.mantissa) + units).min(self.largest() + 1);
        let sign = value.to_bits() >> 24 & 0x80;
        match code {
            _ if value.is_nan() && !self.is_fnuz => 0x7f | sign,
            0 if self.is_fnuz => 0,
            _ => code | sign,
        }
    }
}

pub(super) fn operation(name: &str, syntax: &Syntax, isa: Isa) -> Option<Operation> {
    let format = |name| Fp8::new(name, isa);
    Some(match name.split('_').collect::<Vec<_>>()[..] {
        ["cvt", "f32", from] => {
            let (from, byte) = (format(from)?, syntax.number("byte_sel").unwrap_or(0) & 3);
            op!(|a: u32| -> f32 { from.widen(a >> (8 * byte)) })
        }
        ["cvt", "pk", "f32", from] => {
            let from = format(from)?;
            op!(|a: u16| -> u64 {
                let [low, high] = a.to_le_bytes().map(|it| from.widen(it.into()).to_bits());
                u64::from(low) | u64::from(high) << 32
            })
        }
        ["cvt", "pk", to, "f32"] => {
            let to = format(to)?;
            op!(|a: f32, b: f32| -> u16 {
                u16::from_le_bytes([a, b].map(|it| to.narrow(it, f32::round_ties_even) as u8))
            })
        }
        // Stochastic rounding adds random bits below the last place, and truncates.
        ["cvt", "sr", to, "f32"] => {
            let (to, [_, _, low, high]) = (format(to)?, syntax.bits("op_sel", false));
            let byte = syntax
                .number("byte_sel")
                .unwrap_or(i64::from(low) + 2 * i64::from(high));
            let shift = 8 * (byte & 3);
            op!(|a: f32, random: u32, old: u32| -> u32 {
                let noise = f64::from(random) / (1u64 << 32) as f64;
                let code = to.narrow(a, |units| (f64::from(units) + noise).floor() as f32);
                old & !(0xff << shift) | code << shift
            })
        }
        ["dot4", "f32", first, second] => {
            let (first, second) = (format(first)?, format(second)?);
            op!(|a: u32, b: u32, c: f32| -> f32 {
                let products =
                    [0, 8, 16, 24].map(|it| first.widen(a >> it) * second.widen(b >> it));
                products.into_iter().fold(c, |sum, product| sum + product)
            })
        }
        _ => return None,
    })
}
