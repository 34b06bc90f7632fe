//! Scalar loads.

use super::Instruction;
use super::access::Format;
use crate::syntax::Syntax;
use crate::waits::{Counter, halves};
use crate::{Class, Fault};

pub(super) fn decode(syntax: &Syntax) -> Option<Instruction> {
    let suffix = syntax.name.strip_prefix("s_load_")?;
    let [result, base, offset] = syntax.operands[..] else {
        return None;
    };
    let first = result.scalar()?;
    // Wider loads are done a register at a time.
    let format = Format::parse(if result.count == 1 { suffix } else { "b32" })?;
    let immediate = syntax.number("offset").unwrap_or(0);
    syntax.ignore_cache_policy();

    let instruction = Instruction::checked(Class::Smem, move |wave, context| {
        let address = wave.get(&base, 0).wrapping_add(wave.get(&offset, 0));
        let address = address.wrapping_add_signed(immediate);
        if !address.is_multiple_of(format.size as u64) {
            return Err(
                Fault::Misaligned.because(format!("misaligned scalar load of {address:#x}"))
            );
        }
        for index in 0..result.count {
            // The compiler loads the whole aligned word around a narrower value.
            let address = address.wrapping_add(4 * index as u64);
            let value = context
                .memory
                .load_padded(context.clock, address, format.size, 4)?;
            wave.scalars[first + index] = format.extend(value) as u32;
        }
        Ok(())
    });
    Some(instruction.counted(&[Counter::Scalar], Some(halves(&result))))
}
