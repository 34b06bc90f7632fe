//! One vector operation, wired to its operands.

use super::dpp::Dpp;
use super::lane::{Kind, Latches, Operation, Wide, from_half, to_half};
use super::operand::{Destination, Source, change};
use crate::cpu::vectorised;
use crate::error::Checked;
use crate::instructions::Instruction;
use crate::syntax::{Place, Syntax};
use crate::wave::{ACCUMULATORS, M0, Mode, Wave};
use crate::{Class, Fault};

#[derive(Clone)]
pub(super) struct Step {
    operation: Operation,
    sources: Vec<Source>,
    destination: Option<Destination>,
    pub(super) dpp: Option<Box<Dpp>>,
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
        if matches!(
            operation.result,
            Some(Kind::Float16 | Kind::Float32 | Kind::Float64)
        ) {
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

    #[inline(always)]
    fn compute<const N: usize>(&self, wave: &Wave, latches: &mut Latches) {
        let Latches {
            sources,
            outputs,
            enabled,
        } = latches;
        *enabled = wave.exec();
        let may_flush = self.operation.obeys_mode && !wave.mode.is_ieee();
        let mut dpp = self.dpp.as_deref();
        let mut views = [Wide::ZERO.view(); 3];
        for (index, (source, latch)) in self.sources.iter().zip(sources).enumerate() {
            if !may_flush
                && dpp.is_none()
                && let Some(view) = source.in_place(wave)
            {
                views[index] = view;
                continue;
            }
            source.read::<N>(wave, latch);
            if let Some(dpp) = dpp.take() {
                *enabled = dpp.apply(latch, wave.exec());
            }
            if may_flush {
                let kind = self.operation.sources[index];
                if wave.mode.flushes_inputs(kind.bits()) {
                    kind.flush::<N>(latch);
                }
            }
            views[index] = latch.view();
        }
        (self.operation.compute)(&views, outputs, N);
        if self.clamp || self.scale != 1.0 {
            self.modify(&mut outputs.result);
        }
        if may_flush
            && let Some(kind) = self.operation.result
            && wave.mode.flushes_results(kind.bits())
        {
            kind.flush::<N>(&mut outputs.result);
        }
    }

    fn modify(&self, result: &mut Wide) {
        let modify = |value: f64| match value * f64::from(self.scale) {
            value if self.clamp && value.is_nan() => 0.0,
            value if self.clamp => value.clamp(0.0, 1.0),
            value => value,
        };
        let narrow = |value: f32| modify(value.into()) as f32;
        match self.operation.result {
            Some(Kind::Float16) => change(&mut result.low, |it| to_half(narrow(from_half(it)))),
            Some(Kind::Float32) => {
                change(&mut result.low, |it| narrow(f32::from_bits(it)).to_bits())
            }
            _ => {
                for (low, high) in result.low.iter_mut().zip(&mut result.high) {
                    let bits =
                        modify(f64::from_bits(u64::from(*low) | u64::from(*high) << 32)).to_bits();
                    (*low, *high) = (bits as u32, (bits >> 32) as u32);
                }
            }
        }
    }

    #[inline(always)]
    fn commit<const N: usize>(&self, wave: &mut Wave, latches: &mut Latches) {
        if let Some(destination) = &self.destination {
            destination.write::<N>(wave, &mut latches.outputs.result, latches.enabled);
        }
        for &first in &self.masks {
            // The product gathers the low bits of eight bytes in its top byte.
            let eights = latches.outputs.flags[..N].as_chunks::<8>().0.iter();
            let mask = eights.rfold(0, |mask, &flags| {
                mask << 8 | u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56
            });
            wave.set_mask(first, mask & latches.enabled);
        }
    }

    /// Runs one step or two. All read before any writes.
    #[inline(always)]
    fn run<const N: usize>(steps: &[Self], wave: &mut Wave, latches: &mut [Latches; 2]) {
        vectorised!(|wave, latches| {
            for (step, latches) in steps.iter().zip(&mut *latches) {
                step.compute::<N>(wave, latches);
            }
            for (step, latches) in steps.iter().zip(latches) {
                step.commit::<N>(wave, latches);
            }
        });
    }

    #[inline(never)]
    fn run_all(steps: &[Self], wave: &mut Wave, latches: &mut [Latches; 2]) {
        match wave.lanes {
            32 => Self::run::<32>(steps, wave, latches),
            _ => Self::run::<64>(steps, wave, latches),
        }
    }

    /// In gfx9's indexing mode, M0 says which operands lie further on, and how far.
    #[cold]
    fn indexed(&self, wave: &mut Wave) -> Checked<Self> {
        let m0 = wave.scalars[M0] as usize;
        let index = |operand: usize| (m0 & 0xff) * (m0 >> (12 + operand) & 1);
        let mut step = self.clone();
        for (operand, source) in step.sources.iter_mut().enumerate() {
            *source = source.indexed(index(operand));
        }
        if let Some(Place::Vector(first)) =
            step.destination.as_mut().map(|it| &mut it.operand.place)
        {
            *first += index(3);
            if *first >= ACCUMULATORS {
                return Err(Fault::OutOfBounds.because("out of bounds: a register index"));
            }
        }
        wave.grow(ACCUMULATORS + 0x100);
        Ok(step)
    }

    pub(super) fn alone(self) -> Instruction {
        let steps = [self];
        Instruction::checked(Class::Valu, move |wave, context| {
            match wave.mode.0 & Mode::INDEXED {
                0 => Self::run_all(&steps, wave, &mut context.latches),
                _ => Self::run_all(&[steps[0].indexed(wave)?], wave, &mut context.latches),
            }
            Ok(())
        })
    }

    /// Two steps in one instruction.
    pub(super) fn with(self, other: Self) -> Instruction {
        let steps = [self, other];
        Instruction::checked(Class::Valu, move |wave, context| {
            Self::run_all(&steps, wave, &mut context.latches);
            Ok(())
        })
    }

    /// A step whose operands are all scalar. A comparison sets SCC.
    pub(super) fn on_scalars(self, class: Class) -> Instruction {
        let (compares, steps) = (self.destination.is_none(), [self]);
        Instruction::checked(class, move |wave, context| {
            Self::run_all(&steps, wave, &mut context.latches);
            if compares {
                wave.set_scc(context.latches[0].outputs.flags[0] != 0);
            }
            Ok(())
        })
    }
}
