//! Scalar loads.

use super::access::Format;
use super::{Instruction, Site};
use crate::Class;
use crate::syntax::Syntax;
use crate::waits::{Counter, halves};

pub(super) fn decode(syntax: &Syntax, site: &Site) -> Option<Instruction> {
    let (space, suffix) = syntax.name.split_once("load_")?;
    let [result, base, offset] = syntax.operands[..] else {
        return None;
    };
    let first = result.scalar()?;
    let descriptor = match space {
        "s_" => None,
        "s_buffer_" => Some(base.scalar()?),
        _ => return None,
    };
    let is_coherent = syntax.flag("glc") | syntax.value("scope").is_some();
    // Wider loads are done a register at a time.
    let format = Format::parse(if result.count == 1 { suffix } else { "b32" }, site.isa)?;
    let immediate = syntax.number("offset").unwrap_or(0);
    syntax.ignore_cache_policy();

    let instruction = Instruction::checked(Class::Smem, move |wave, context| {
        let offset = wave.get(&offset, 0).wrapping_add_signed(immediate);
        let (mut base, mut count) = (wave.get(&base, 0), result.count);
        if let Some(first) = descriptor {
            // The words past the descriptor's range read as zero.
            let bytes = u64::from(wave.scalars[first + 2]) * (base >> 48 & 0x3fff).max(1);
            count = count.min(bytes.saturating_sub(offset) as usize / format.size);
            base &= 0xffff_ffff_ffff;
        }
        if is_coherent {
            context.world.poll();
        }
        let words = &mut wave.scalars[first..first + result.count];
        words[count..].fill(0);
        context
            .world
            .load_scalars(base.wrapping_add(offset), format.size, &mut words[..count])?;
        words[0] = format.extend(words[0].into()) as u32;
        Ok(())
    });
    Some(instruction.counted(&[Counter::Scalar], Some(halves(&result))))
}
