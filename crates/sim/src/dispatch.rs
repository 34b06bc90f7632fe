//! Runs a launch: workgroup after workgroup, and in each the waves in turn from barrier to barrier.

use crate::cells::Clock;
use crate::code::Code;
use crate::error::{Checked, Violation};
use crate::instructions::{Context, Flow};
use crate::memory::{Lds, Memory};
use crate::start::Start;
use crate::wave::{ROWS, State, Wave};
use crate::world::{Strict, Tally, World};
use crate::{Counters, Error, Fault, Kernel, Launch};

/// HIP's default stack for a kernel whose need the compiler could not bound.
const DYNAMIC_STACK_BYTES: usize = 1024;

/// Where the runtime put what the kernel reads besides its buffers.
#[derive(Clone, Copy)]
pub(crate) struct Addresses {
    pub(crate) image: u64,
    pub(crate) kernargs: u64,
    pub(crate) packet: u64,
}

pub(crate) struct Dispatch<'a> {
    pub(crate) kernel: &'a Kernel,
    pub(crate) launch: &'a Launch,
    pub(crate) addresses: Addresses,
}

impl Dispatch<'_> {
    pub(crate) fn run(&self, memory: &mut Memory, stamp: &mut u32) -> Result<Counters, Error> {
        let Self { kernel, launch, .. } = self;
        let code = &kernel.0.code;
        let scratch = kernel.scratch_bytes() as usize
            + usize::from(kernel.0.dynamic_stack) * DYNAMIC_STACK_BYTES;
        let count = launch.block_size().div_ceil(code.lanes);
        let mut waves: Vec<_> = (0..count)
            .map(|_| Wave::new(code.lanes, ROWS, scratch))
            .collect();
        let world = World::Strict(Strict {
            memory,
            lds: Lds::new((kernel.lds_bytes() + launch.dynamic_lds) as usize),
            clock: Clock {
                now: *stamp,
                ..Clock::default()
            },
            tallies: vec![Tally::default(); code.len()],
            current: 0,
            by_width: [0; 17],
        });
        let mut context = Context::new(world, self.addresses.image);

        let first_stamp = *stamp + 2;
        let [width, height, depth] = launch.grid;
        let rows = (0..depth).flat_map(|z| (0..height).map(move |y| (y, z)));
        let mut groups = rows.flat_map(|(y, z)| (0..width).map(move |x| [x, y, z]));
        let result = groups.try_for_each(|group| {
            strict(&mut context).clock.launch = first_stamp;
            self.run_group(group, &mut waves, &mut context)
        });
        let strict = strict(&mut context);
        *stamp = strict.clock.now;
        result.map(|()| Counters::new(code, &strict.tallies, strict.by_width))
    }

    fn run_group(
        &self,
        group: [u32; 3],
        waves: &mut [Wave],
        context: &mut Context,
    ) -> Result<(), Error> {
        let start = self.start();
        for (index, wave) in waves.iter_mut().enumerate() {
            start.wave(wave, group, self.launch.block, index);
        }
        let mut budget = self.launch.instruction_limit;
        strict(context).clock.group = strict(context).clock.now + 2;
        // As on hardware, a wave that has ended no longer holds up a barrier.
        while waves.iter().any(|wave| wave.state != State::Ended) {
            strict(context).clock.barrier = strict(context).clock.now + 2;
            for (index, wave) in waves
                .iter_mut()
                .enumerate()
                .filter(|(_, wave)| wave.state != State::Ended)
            {
                strict(context).clock.now += 2;
                run_to_barrier(&self.kernel.0.code, wave, context, &mut budget).map_err(
                    |violation| self.locate(*violation, strict(context).current, group, index),
                )?;
            }
        }
        Ok(())
    }

    fn locate(&self, violation: Violation, at: usize, group: [u32; 3], wave: usize) -> Error {
        let (name, parts) = (self.kernel.name(), &self.kernel.0);
        let (text, address) = (parts.code.text(at), parts.code.address(at));
        let target = &parts.image.processor;
        let place = format!(
            "`{text}` ({address:#x}) in {name} on {target}, workgroup {group:?}, wave {wave}"
        );
        Error::Kernel {
            fault: violation.fault,
            what: violation.what,
            place,
        }
    }

    /// Arguments are not preloaded: such kernels begin with code that loads them for old firmware.
    fn start(&self) -> Start<'_> {
        let parts = &self.kernel.0;
        Start {
            isa: parts.code.isa,
            descriptor: &parts.descriptor,
            entry: self.addresses.image + parts.descriptor.entry,
            packet: self.addresses.packet,
            queue: 0,
            kernargs: self.addresses.kernargs,
            dispatch_id: 0,
            scratch_bytes: self.kernel.scratch_bytes(),
            preloaded: &[],
        }
    }
}

#[inline]
fn strict<'a, 'b>(context: &'b mut Context<'a>) -> &'b mut Strict<'a> {
    let strict = context.world.strict();
    strict.expect("a launch's world is the strict one")
}

fn run_to_barrier(
    code: &Code,
    wave: &mut Wave,
    context: &mut Context,
    budget: &mut u64,
) -> Checked<()> {
    let outside = || Fault::OutOfBounds.because("control leaves the code");
    let image = context.image;
    let index_of = |pc: u64| code.index_of(pc.wrapping_sub(image)).ok_or_else(outside);
    let mut index = index_of(wave.pc)?;
    loop {
        let tallies = &mut strict(context).tallies;
        tallies.get_mut(index).ok_or_else(outside)?.count += 1;
        strict(context).current = index;
        *budget = budget.checked_sub(1).ok_or_else(|| {
            Fault::Hang.because("the workgroup passed its instruction limit; an endless loop?")
        })?;
        let instruction = code
            .instruction(index)
            .ok_or_else(|| Fault::UnknownInstruction.because("unknown instruction"))?;
        match instruction.execute(wave, context)? {
            Flow::Next => index += 1,
            Flow::Jump => {
                let tally = strict(context).tally();
                if image + code.address(tally.target) != wave.pc {
                    tally.target = index_of(wave.pc)?;
                }
                tally.jumps += 1;
                index = tally.target;
            }
            Flow::Barrier => {
                wave.pc = image + code.address(index) + 4;
                return Ok(());
            }
            Flow::End => {
                wave.state = State::Ended;
                return Ok(());
            }
        }
    }
}
