//! One vector operation, wired to its operands.

use super::dpp::Dpp;
use super::lane::{Kind, Latches, Operation, from_half, to_half};
use super::operand::{Destination, Source, change};
use crate::Class;
use crate::instructions::Instruction;
use crate::syntax::Syntax;
use crate::wave::Wave;

pub(super) struct Step {
    operation: Operation,
    sources: Vec<Source>,
    destination: Option<Destination>,
    pub(super) dpp: Option<Dpp>,
    /// The lane masks that get the comparison or carry.
    pub(super) masks: Vec<usize>,
    /// The output modifiers of a float result: a factor, and clamping to the range 0 to 1.
    scale: f32,
    clamp: bool,
}

impl Step {
    pub(super) fn new(
        operation: Operation,
        sources: Vec<Source>,
        destination: Option<Destination>,
        syntax: &Syntax,
    ) -> Self {
        let (mut scale, mut clamp) = (1.0, false);
        if matches!(operation.result, Some(Kind::Float16 | Kind::Float32)) {
            let factor = |name| syntax.number(name).unwrap_or(1) as f32;
            (scale, clamp) = (factor("mul") / factor("div"), syntax.flag("clamp"));
        }
        Self {
            operation,
            sources,
            destination,
            dpp: None,
            masks: Vec::new(),
            scale,
            clamp,
        }
    }

    #[inline]
    pub(super) fn compute(&self, wave: &Wave, latches: &mut Latches, lanes: usize) {
        for (source, latch) in self.sources.iter().zip(&mut latches.sources) {
            source.read(wave, latch);
        }
        latches.enabled = match &self.dpp {
            Some(dpp) => dpp.apply(&mut latches.sources[0], wave.exec()),
            None => wave.exec(),
        };
        let is_unusual = !wave.mode.is_ieee() && self.operation.obeys_mode;
        if is_unusual {
            for (source, latch) in self.operation.sources.iter().zip(&mut latches.sources) {
                if wave.mode.flushes_inputs(source.bits()) {
                    source.flush(latch);
                }
            }
        }
        (self.operation.compute)(latches, lanes);
        if is_unusual
            && let Some(result) = self.operation.result
            && wave.mode.flushes_results(result.bits())
        {
            result.flush(&mut latches.result);
        }
        if self.clamp || self.scale != 1.0 {
            let modify = |value: f32| match value * self.scale {
                value if self.clamp && value.is_nan() => 0.0,
                value if self.clamp => value.clamp(0.0, 1.0),
                value => value,
            };
            change(&mut latches.result.low, |bits| {
                match self.operation.result {
                    Some(Kind::Float16) => to_half(modify(from_half(bits))),
                    _ => modify(f32::from_bits(bits)).to_bits(),
                }
            });
        }
    }

    #[inline]
    pub(super) fn commit(&self, wave: &mut Wave, latches: &mut Latches) {
        if let Some(destination) = &self.destination {
            destination.write(wave, &mut latches.result, latches.enabled);
        }
        for &first in &self.masks {
            // The product gathers the low bits of eight bytes in its top byte.
            let eights = latches.flags.as_chunks::<8>().0.iter();
            let mask = eights.rfold(0, |mask, &flags| {
                mask << 8 | u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56
            });
            wave.set_mask(first, mask & latches.enabled);
        }
    }

    pub(super) fn alone(self) -> Instruction {
        Instruction::checked(Class::Valu, move |wave, context| {
            let [latches, _] = &mut context.latches;
            self.compute(wave, latches, wave.lanes);
            self.commit(wave, latches);
            Ok(())
        })
    }

    /// Two steps in one instruction: both read before either writes.
    pub(super) fn with(self, other: Self) -> Instruction {
        Instruction::checked(Class::Valu, move |wave, context| {
            let [first, second] = &mut context.latches;
            self.compute(wave, first, wave.lanes);
            other.compute(wave, second, wave.lanes);
            self.commit(wave, first);
            other.commit(wave, second);
            Ok(())
        })
    }
}
