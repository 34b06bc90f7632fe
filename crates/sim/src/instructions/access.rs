//! What LDS and global instructions share: data formats and atomic operations.

use std::ops::Range;

use crate::syntax::Operand;
use crate::wave::Wave;

/// How a load or store maps bytes to registers.
#[derive(Debug, Clone, Copy)]
pub(super) struct Format {
    pub(super) size: usize,
    signed: bool,
    /// For the `d16` forms, whether they use the high half of the register.
    high: Option<bool>,
}

impl Format {
    /// Reads the end of a mnemonic, such as `dwordx2`, `u16_d16_hi` or `d16_b16`.
    pub(super) fn parse(suffix: &str) -> Option<Self> {
        let high = suffix.contains("d16").then(|| suffix.contains("d16_hi"));
        let mut words = suffix
            .split('_')
            .filter(|word| !matches!(*word, "d16" | "hi"));
        let (size, signed) = match words.next()? {
            "ubyte" | "byte" | "u8" | "b8" => (1, false),
            "sbyte" | "i8" => (1, true),
            "ushort" | "short" | "u16" | "b16" => (2, false),
            "sshort" | "i16" => (2, true),
            "dword" | "b32" => (4, false),
            "dwordx2" | "b64" => (8, false),
            "dwordx3" | "b96" => (12, false),
            "dwordx4" | "b128" => (16, false),
            _ => return None,
        };
        words
            .next()
            .is_none()
            .then_some(Self { size, signed, high })
    }

    /// Marks a data operand as one half of its register, where only that half is touched.
    pub(super) fn narrow(&self, operand: &mut Operand, is_store: bool) {
        operand.high = self.high.or((is_store && self.size <= 2).then_some(false));
    }

    #[inline]
    pub(super) fn extend(&self, value: u128) -> u128 {
        match (self.signed, self.size) {
            (false, _) => value,
            (true, 1) => value as i8 as u128,
            (true, _) => value as i16 as u128,
        }
    }

    /// Puts a loaded value into one lane of its registers.
    #[inline]
    pub(super) fn put(&self, wave: &mut Wave, rows: Range<usize>, lane: usize, value: u128) {
        let value = self.extend(value);
        let Some(high) = self.high else {
            return wave.scatter(rows, lane, value);
        };
        let (register, shift) = (&mut wave.vectors[rows.start][lane], 16 * u32::from(high));
        *register = *register & !(0xffff << shift) | u32::from(value as u16) << shift;
    }

    /// Takes the value to store from one lane of its registers.
    #[inline]
    pub(super) fn take(&self, wave: &Wave, rows: Range<usize>, lane: usize) -> u128 {
        wave.gather(rows, lane) >> if self.high == Some(true) { 16 } else { 0 }
    }
}

/// The new value in memory, from the old one, the data and, for a swap, the value to compare.
pub(super) type Atomic = fn(u64, u64, u64) -> u64;

/// An atomic operation such as `add_u32`, in gfx11's spelling, and its size in bytes.
pub(super) fn atomic(name: &str) -> Option<(Atomic, usize)> {
    fn floats(a: u64, b: u64, operation: fn(f32, f32) -> f32) -> u64 {
        operation(f32::from_bits(a as u32), f32::from_bits(b as u32))
            .to_bits()
            .into()
    }
    let operation: Atomic = match name {
        "add_u32" | "add_u64" => |old, data, _| old.wrapping_add(data),
        "sub_u32" | "sub_u64" => |old, data, _| old.wrapping_sub(data),
        "min_u32" | "min_u64" => |old, data, _| old.min(data),
        "max_u32" | "max_u64" => |old, data, _| old.max(data),
        "min_i32" => |old, data, _| (old as i32).min(data as i32) as u64,
        "max_i32" => |old, data, _| (old as i32).max(data as i32) as u64,
        "min_i64" => |old, data, _| (old as i64).min(data as i64) as u64,
        "max_i64" => |old, data, _| (old as i64).max(data as i64) as u64,
        "and_b32" | "and_b64" => |old, data, _| old & data,
        "or_b32" | "or_b64" => |old, data, _| old | data,
        "xor_b32" | "xor_b64" => |old, data, _| old ^ data,
        "inc_u32" | "inc_u64" => |old, data, _| if old >= data { 0 } else { old + 1 },
        "dec_u32" | "dec_u64" => |old, data, _| {
            if old == 0 || old > data {
                data
            } else {
                old - 1
            }
        },
        "swap_b32" | "swap_b64" => |_, data, _| data,
        "cmpswap_b32" | "cmpswap_b64" => |old, data, test| if old == test { data } else { old },
        "add_f32" => |old, data, _| floats(old, data, |a, b| a + b),
        "min_f32" | "min_num_f32" => |old, data, _| floats(old, data, f32::min),
        "max_f32" | "max_num_f32" => |old, data, _| floats(old, data, f32::max),
        "add_f64" => |old, data, _| (f64::from_bits(old) + f64::from_bits(data)).to_bits(),
        _ => return None,
    };
    Some((operation, if name.ends_with("64") { 8 } else { 4 }))
}
