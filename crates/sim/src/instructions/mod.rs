//! What each instruction does, a file for each class.
//!
//! Decoding turns the text into a closure, so no string is looked at while a kernel runs. The
//! meanings follow the pseudocode of AMD's CDNA and RDNA instruction set manuals.

mod access;
mod addressing;
mod control;
mod cross_lane;
mod global;
mod hardware;
mod instruction;
mod lds;
mod matrix;
mod scalar;
mod scalar_memory;
mod vector;

pub use self::instruction::Class;
pub(crate) use self::instruction::{Context, Flow, Instruction, Run, Site};
pub(crate) use self::vector::narrow_operands;

use crate::syntax::Syntax;
use crate::waits::{Counter, halves};

/// Decodes an instruction, unless some part of it is unknown.
pub(crate) fn decode(text: &str, site: &Site) -> Option<Instruction> {
    let mut parts: Vec<_> = text.split(" :: ").map(Syntax::parse).collect();
    for (index, operand) in parts.first_mut()?.operands.iter_mut().enumerate().take(4) {
        if site.high_halves[index] {
            operand.high = Some(true);
        }
    }
    let mut instruction = match &mut parts[..] {
        [first, second] => vector::decode_dual(first, second, site),
        [syntax] => match syntax.name.split_once('_')?.0 {
            "s" => control::decode(syntax, site)
                .or_else(|| hardware::decode(syntax, site))
                .or_else(|| scalar_memory::decode(syntax, site))
                .or_else(|| scalar::decode(syntax))
                .or_else(|| vector::decode_scalar_float(syntax, site)),
            "v" => matrix::decode(syntax, site)
                .or_else(|| cross_lane::decode(syntax, site))
                .or_else(|| vector::decode(syntax, site)),
            "ds" => cross_lane::decode(syntax, site)
                .or_else(|| hardware::decode(syntax, site))
                .or_else(|| lds::decode(syntax, site)),
            _ => global::decode(syntax, site),
        },
        _ => None,
    }?;

    let operands = parts.iter().flat_map(|syntax| &syntax.operands);
    let ends = operands
        .clone()
        .filter_map(|it| Some(it.vector()? + it.count));
    // A 64-bit source is read as a pair, whatever the text says.
    instruction.rows = ends.max().map_or(0, |end| end + 1);
    instruction.uses = operands
        .map(|operand| (halves(operand), u32::MAX))
        .collect();
    // Loads of one kind return in order, so one may overwrite the result of another.
    if let [counter @ (Counter::Vector | Counter::Lds)] = instruction.counters
        && !instruction.result.is_empty()
    {
        instruction.uses[0].1 = !counter.mask();
    }
    instruction.uses.retain(|(halves, _)| !halves.is_empty());
    parts
        .iter()
        .all(Syntax::is_understood)
        .then_some(instruction)
}
