//! Runs a launch: workgroup after workgroup, and in each the waves in turn from barrier to barrier.

use crate::cells::Clock;
use crate::code::Code;
use crate::counters::Tally;
use crate::error::{Checked, Violation};
use crate::instructions::{Context, Flow};
use crate::memory::{Lds, Memory};
use crate::wave::{EXEC, POISON, PRIVATE_BASE, TTMP, Wave};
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
        let mut waves: Vec<_> = (0..count).map(|_| Wave::new(code.lanes, scratch)).collect();
        let mut context = Context {
            memory,
            lds: Lds::new((kernel.lds_bytes() + launch.dynamic_lds) as usize),
            clock: Clock {
                now: *stamp,
                ..Clock::default()
            },
            image: self.addresses.image,
            tallies: vec![Tally::default(); code.len()],
            current: 0,
            by_width: [0; 17],
            latches: Default::default(),
        };

        let first_stamp = *stamp + 2;
        let [width, height, depth] = launch.grid;
        let rows = (0..depth).flat_map(|z| (0..height).map(move |y| (y, z)));
        let mut groups = rows.flat_map(|(y, z)| (0..width).map(move |x| [x, y, z]));
        let result = groups.try_for_each(|group| {
            context.clock.launch = first_stamp;
            self.run_group(group, &mut waves, &mut context)
        });
        *stamp = context.clock.now;
        result.map(|()| Counters::new(code, &context.tallies, context.by_width))
    }

    fn run_group(
        &self,
        group: [u32; 3],
        waves: &mut [Wave],
        context: &mut Context,
    ) -> Result<(), Error> {
        for (index, wave) in waves.iter_mut().enumerate() {
            self.start(wave, group, index);
        }
        let mut budget = self.launch.instruction_limit;
        context.clock.group = context.clock.now + 2;
        // As on hardware, a wave that has ended no longer holds up a barrier.
        while waves.iter().any(|wave| !wave.ended) {
            context.clock.barrier = context.clock.now + 2;
            for (index, wave) in waves.iter_mut().enumerate().filter(|(_, wave)| !wave.ended) {
                context.clock.now += 2;
                run_to_barrier(&self.kernel.0.code, wave, context, &mut budget)
                    .map_err(|violation| self.locate(*violation, context.current, group, index))?;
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

    /// Sets up a wave as in "Initial Kernel Execution State" of LLVM's AMDGPU guide.
    ///
    /// Arguments are not preloaded: such kernels begin with code that loads them for old firmware.
    fn start(&self, wave: &mut Wave, group: [u32; 3], index: usize) {
        let parts = &self.kernel.0;
        let (descriptor, isa) = (&parts.descriptor, parts.code.isa);
        (wave.next, wave.ended, wave.signalled) = (parts.entry, false, false);
        wave.waits.clear();
        wave.scalars.fill(POISON);
        wave.set_scc(false);

        let pair = |value: u64| [value as u32, (value >> 32) as u32];
        let user: [&[u32]; 7] = [
            &[0, pair(PRIVATE_BASE)[1], u32::MAX, 0], // the scratch buffer's descriptor
            &pair(self.addresses.packet),
            &[0, 0], // the queue
            &pair(self.addresses.kernargs),
            &[0, 0], // the dispatch id
            &[0, 0], // the base of flat scratch
            &[self.kernel.scratch_bytes()],
        ];
        let enabled = (0..7).filter(|bit| descriptor.properties >> bit & 1 == 1);
        for (register, value) in wave
            .scalars
            .iter_mut()
            .zip(enabled.flat_map(|bit| user[bit]))
        {
            *register = *value;
        }

        let waves = self.launch.block_size().div_ceil(wave.lanes) as u32;
        let info = u32::from(index == 0) << 31 | (index as u32) << 20 | waves;
        let scratch_offset = 0;
        let system = [
            (7, group[0]),
            (8, group[1]),
            (9, group[2]),
            (10, info),
            (0, scratch_offset),
        ];
        let enabled = system
            .into_iter()
            .filter(|(bit, _)| descriptor.rsrc2 >> bit & 1 == 1);
        let first = (descriptor.rsrc2 >> 1 & 31) as usize;
        for (register, (_, value)) in wave.scalars[first..].iter_mut().zip(enabled) {
            *register = value;
        }
        if isa.major >= 12 {
            wave.scalars[TTMP + 7] = group[1] | group[2] << 16;
            wave.scalars[TTMP + 8] = (index as u32) << 25;
            wave.scalars[TTMP + 9] = group[0];
        }

        let first_item = index * wave.lanes;
        let live = wave.lanes.min(self.launch.block_size() - first_item);
        wave.set_pair(EXEC, u64::MAX >> (64 - live));
        let [width, height, _] = self.launch.block;
        let axes = (descriptor.rsrc2 >> 11 & 3).min(2) as usize + 1;
        for lane in 0..live {
            let item = (first_item + lane) as u32;
            let ids = &[item % width, item / width % height, item / width / height][..axes];
            if isa.packs_item_ids() {
                wave.vectors[0][lane] = ids.iter().rfold(0, |packed, id| packed << 10 | id);
            } else {
                wave.vectors
                    .iter_mut()
                    .zip(ids)
                    .for_each(|(row, id)| row[lane] = *id);
            }
        }
    }
}

fn run_to_barrier(
    code: &Code,
    wave: &mut Wave,
    context: &mut Context,
    budget: &mut u64,
) -> Checked<()> {
    let outside = || Fault::OutOfBounds.because("control leaves the code");
    loop {
        let index = wave.next;
        context.tallies.get_mut(index).ok_or_else(outside)?.count += 1;
        context.current = index;
        *budget = budget.checked_sub(1).ok_or_else(|| {
            Fault::Hang.because("the workgroup passed its instruction limit; an endless loop?")
        })?;
        let instruction = code
            .instruction(index)
            .ok_or_else(|| Fault::UnknownInstruction.because("unknown instruction"))?;
        wave.next += 1;
        wave.next = match instruction.execute(wave, context)? {
            Flow::Next => continue,
            Flow::Barrier => return Ok(()),
            Flow::End => {
                wave.ended = true;
                return Ok(());
            }
            Flow::Jump(target) => target,
            Flow::JumpTo(address) => code
                .index_of(address.wrapping_sub(context.image))
                .ok_or_else(outside)?,
        };
        context.tally().jumps += 1;
        context.tally().target = wave.next;
    }
}
