//! What each instruction does, a file for each class.
//!
//! Decoding turns the text into a closure, so no string is looked at while a kernel runs. The
//! meanings follow the pseudocode of AMD's CDNA and RDNA instruction set manuals.

mod access;
mod addressing;
mod control;
mod cross_lane;
mod global;
mod lds;
mod matrix;
mod scalar;
mod scalar_memory;
mod vector;

use crate::cells::Clock;
use crate::code::Code;
use crate::counters::Tally;
use crate::error::{Checked, Violation};
use crate::memory::{Lds, Memory};
use crate::syntax::Syntax;
use crate::waits::{Counter, Halves, halves};
use crate::wave::Wave;
use crate::{Class, Fault};

/// Everything outside its wave that an instruction can touch.
pub(crate) struct Context<'a> {
    pub(crate) memory: &'a mut Memory,
    pub(crate) lds: Lds,
    pub(crate) clock: Clock,
    /// The address at which the module is loaded.
    pub(crate) image: u64,
    pub(crate) tallies: Vec<Tally>,
    /// The index of the running instruction.
    pub(crate) current: usize,
    /// Global bytes moved, by the bytes a lane of the access.
    pub(crate) by_width: [u64; 17],
    pub(crate) latches: [vector::Latches; 2],
}

impl Context<'_> {
    pub(crate) fn tally(&mut self) -> &mut Tally {
        &mut self.tallies[self.current]
    }
}

/// Where a wave goes after an instruction.
pub(crate) enum Flow {
    Next,
    /// To the instruction of this index.
    Jump(usize),
    /// To the instruction at this device address.
    JumpTo(u64),
    Barrier,
    End,
}

type Run = Box<dyn Fn(&mut Wave, &mut Context) -> Checked<Flow> + Send + Sync>;

pub(crate) struct Instruction {
    pub(crate) class: Class,
    /// Matrix FLOPs of one execution.
    pub(crate) flops: u64,
    /// The registers that it names, and for each the counters that must not be pending on it.
    uses: Vec<(Halves, u32)>,
    /// The counters that watch it, and the registers that it loads.
    counters: &'static [Counter],
    result: Halves,
    run: Run,
}

impl Instruction {
    fn steering(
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
            run,
        }
    }

    /// An instruction that may fault.
    fn checked(
        class: Class,
        run: impl Fn(&mut Wave, &mut Context) -> Checked<()> + Send + Sync + 'static,
    ) -> Self {
        Self::steering(class, move |wave, context| {
            run(wave, context).map(|()| Flow::Next)
        })
    }

    /// An instruction that only changes registers.
    fn plain(class: Class, run: impl Fn(&mut Wave) + Send + Sync + 'static) -> Self {
        Self::steering(class, move |wave, _| {
            run(wave);
            Ok(Flow::Next)
        })
    }

    /// Makes it count towards wait counters. `result` is its first operand, if it loads that.
    fn counted(self, counters: &'static [Counter], result: Option<Halves>) -> Self {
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

/// Decodes an instruction, unless some part of it is unknown.
pub(crate) fn decode(code: &Code, index: usize) -> Option<Instruction> {
    let mut parts: Vec<_> = code.text(index).split(" :: ").map(Syntax::parse).collect();
    let mut instruction = match &mut parts[..] {
        [first, second] => vector::decode_dual(first, second, code),
        [syntax] => match syntax.name.split_once('_')?.0 {
            "s" => control::decode(syntax, code, index)
                .or_else(|| scalar_memory::decode(syntax))
                .or_else(|| scalar::decode(syntax))
                .or_else(|| vector::decode_scalar_float(syntax)),
            "v" => matrix::decode(syntax, code)
                .or_else(|| cross_lane::decode(syntax, code))
                .or_else(|| vector::decode(syntax, code)),
            "ds" => cross_lane::decode(syntax, code).or_else(|| lds::decode(syntax, code)),
            _ => global::decode(syntax, code),
        },
        _ => None,
    }?;

    let operands = parts.iter().flat_map(|syntax| &syntax.operands);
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
