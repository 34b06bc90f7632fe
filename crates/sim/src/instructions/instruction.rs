//! A decoded instruction, and what it runs with.

use super::vector::Latches;
use crate::Fault;
use crate::error::{Checked, Violation};
use crate::isa::Isa;
use crate::waits::{Counter, Halves};
use crate::wave::Wave;
use crate::world::World;

/// A kind of instruction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Class {
    /// MFMA and WMMA.
    Matrix,
    /// Vector arithmetic and moves between lanes. A dual-issue pair is one instruction.
    Valu,
    /// Scalar arithmetic.
    Salu,
    /// Scalar loads.
    Smem,
    /// LDS accesses, and the permutations that use its crossbar.
    Lds,
    /// Global, flat and buffer accesses.
    Global,
    /// Accesses to a lane's private memory, as for spills.
    Scratch,
    /// Branches and calls.
    Branch,
    /// Wait counts, delays and `s_nop`.
    Wait,
    /// Barriers, hints and cache control.
    Other,
}

/// What an instruction's meaning depends on, besides its text.
pub(crate) struct Site {
    pub(crate) isa: Isa,
    pub(crate) lanes: usize,
    /// Its address, counted from [`Context::image`].
    pub(crate) address: u64,
    /// Whether wait counts are held to, and costs counted.
    pub(crate) is_strict: bool,
    /// The operands that are the high half of their register, though the text may not say so.
    pub(crate) high_halves: [bool; 4],
}

/// What an instruction works with besides its wave.
pub(crate) struct Context<'a> {
    pub(crate) world: World<'a>,
    /// The address at which the code is loaded.
    pub(crate) image: u64,
    pub(super) latches: [Latches; 2],
    /// Room for the addresses of a batch.
    pub(super) offsets: [u64; 64],
}

impl<'a> Context<'a> {
    pub(crate) fn new(world: World<'a>, image: u64) -> Self {
        Self {
            world,
            image,
            latches: Default::default(),
            offsets: [0; 64],
        }
    }
}

/// Where a wave goes after an instruction.
#[derive(Clone, Copy)]
pub(crate) enum Flow {
    Next,
    /// To the address in its program counter.
    Jump,
    Barrier,
    End,
}

pub(crate) type Run = Box<dyn Fn(&mut Wave, &mut Context) -> Checked<Flow> + Send + Sync>;

pub(crate) struct Instruction {
    pub(crate) class: Class,
    /// Matrix FLOPs of one execution.
    pub(crate) flops: u64,
    /// The registers that it names, and for each the counters that must not be pending on it.
    pub(super) uses: Vec<(Halves, u32)>,
    /// The counters that watch it, and the registers that it loads.
    pub(super) counters: &'static [Counter],
    pub(super) result: Halves,
    /// How many vector registers a wave must have for it.
    pub(crate) rows: usize,
    /// Whether it can give a flow other than `Next`.
    pub(crate) steers: bool,
    /// Whether running it has no effect.
    pub(crate) is_hint: bool,
    pub(crate) run: Run,
}

impl Instruction {
    pub(super) fn steering(
        class: Class,
        run: impl Fn(&mut Wave, &mut Context) -> Checked<Flow> + Send + Sync + 'static,
    ) -> Self {
        let run = Box::new(run);
        Self {
            class,
            flops: 0,
            uses: Vec::new(),
            counters: &[],
            result: 0..0,
            rows: 0,
            steers: true,
            is_hint: false,
            run,
        }
    }

    /// An instruction that may fault.
    pub(super) fn checked(
        class: Class,
        run: impl Fn(&mut Wave, &mut Context) -> Checked<()> + Send + Sync + 'static,
    ) -> Self {
        Self {
            steers: false,
            ..Self::steering(class, move |wave, context| {
                run(wave, context).map(|()| Flow::Next)
            })
        }
    }

    /// An instruction that only changes registers.
    pub(super) fn plain(class: Class, run: impl Fn(&mut Wave) + Send + Sync + 'static) -> Self {
        Self::checked(class, move |wave, _| {
            run(wave);
            Ok(())
        })
    }

    pub(super) fn hint(class: Class) -> Self {
        Self {
            is_hint: true,
            ..Self::plain(class, |_| {})
        }
    }

    pub(crate) fn failing(fault: Fault, what: String) -> Self {
        Self::steering(Class::Other, move |_, _| Err(fault.because(what.clone())))
    }

    /// Makes it count towards wait counters. `result` is its first operand, if it loads that.
    pub(super) fn counted(self, counters: &'static [Counter], result: Option<Halves>) -> Self {
        Self {
            counters,
            result: result.unwrap_or(0..0),
            ..self
        }
    }

    #[inline]
    pub(crate) fn execute(&self, wave: &mut Wave, context: &mut Context) -> Checked<Flow> {
        for (halves, mask) in &self.uses {
            if let Some(counter) = wave.waits.blocker(halves, *mask) {
                return Err(missing_wait(counter));
            }
        }
        let flow = (self.run)(wave, context)?;
        for &counter in self.counters {
            wave.waits.issue(counter, self.result.clone());
        }
        Ok(flow)
    }
}

#[cold]
fn missing_wait(counter: Counter) -> Box<Violation> {
    let load = match counter {
        Counter::Vector => "a vector load",
        Counter::Lds => "an LDS read",
        Counter::Scalar => "a scalar load",
    };
    Fault::MissingWait.because(format!(
        "the result of {load} is used before its wait count"
    ))
}
