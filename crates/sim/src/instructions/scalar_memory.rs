//! Scalar loads.

use super::Instruction;
use super::access::Format;
use crate::Class;
use crate::syntax::Syntax;
use crate::waits::{Counter, halves};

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
        let words = &mut wave.scalars[first..first + result.count];
        context.world.load_scalars(address, format.size, words)?;
        words[0] = format.extend(words[0].into()) as u32;
        Ok(())
    });
    Some(instruction.counted(&[Counter::Scalar], Some(halves(&result))))
}
