//! Decides which wave runs next.
//!
//! Threads take workgroups in the order of their ids, and give the waves of each a turn in a round.
//! A thread holds one workgroup at a time while that gets on. When all that it holds are waiting,
//! it takes more, as they may be waiting for workgroups that a GPU would have started by now.

use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use super::blocks::{Decoded, Recent};
use super::grid::Grid;
use super::text;
use crate::error::Violation;
use crate::host::Allocations;
use crate::instructions::{Context, Flow};
use crate::start::Start;
use crate::wave::{State, Wave};
use crate::world::{Live, World};
use crate::{Error, cpu};

/// The blocks of code in one turn of a wave.
const TURN: u32 = 2048;
/// A wave that has polled this often is waiting.
const POLLS: u32 = 8;
/// After so many rounds in which no workgroup ended, a thread takes another whatever they do.
const PATIENCE: u32 = 1024;
/// The most waves that a thread holds: more than the largest GPU does.
const RESIDENT_WAVES: usize = 16 << 10;
/// A dispatch that ends sooner than this is not worth a second thread.
const ALONE: Duration = Duration::from_micros(200);

pub(super) struct Dispatch<'a> {
    pub(super) target: &'a str,
    pub(super) code: &'a Decoded,
    pub(super) grid: &'a Grid,
    pub(super) start: Start<'a>,
}

/// What the threads of a dispatch share.
#[derive(Default)]
struct Shared {
    /// The number of the next workgroup to start.
    next: AtomicU64,
    arrivals: AtomicU64,
    failure: OnceLock<Error>,
}

#[derive(Default)]
struct Group {
    id: [u32; 3],
    waves: Vec<Wave>,
    lds: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Waiting,
    Working,
    Ended,
}

impl Dispatch<'_> {
    pub(super) fn run(&self, memory: &Allocations, threads: usize) -> Result<(), Error> {
        let shared = Shared::default();
        let work = |between_rounds: &mut dyn FnMut()| {
            let work = || Worker::new(self, &shared, memory.fork()).run(between_rounds);
            let result = cpu::with_ieee_floats(|| panic::catch_unwind(AssertUnwindSafe(work)));
            let result = result.unwrap_or_else(|_| {
                Err(Error::Tool(
                    "the simulator failed: this is a bug in rocmkit".to_owned(),
                ))
            });
            if let Err(error) = result {
                let _ = shared.failure.set(error);
            }
        };
        thread::scope(|scope| {
            let mut alone_since = (threads > 1).then(Instant::now);
            work(&mut || {
                if alone_since
                    .take_if(|since| since.elapsed() > ALONE)
                    .is_some()
                {
                    let started = shared.next.load(Ordering::Relaxed);
                    let left = self.grid.groups().saturating_sub(started);
                    for _ in 0..left.min(threads as u64 - 1) {
                        // If the system has no more threads, those that there are do the work.
                        let builder = thread::Builder::new().name("rocmkit-sim".to_owned());
                        let _ = builder.spawn_scoped(scope, || work(&mut || {}));
                    }
                }
            });
        });
        shared.failure.into_inner().map_or(Ok(()), Err)
    }
}

struct Worker<'a> {
    dispatch: &'a Dispatch<'a>,
    shared: &'a Shared,
    code: Recent<'a>,
    context: Context<'a>,
    /// The last workgroup that ended, whose memory the next one uses.
    spare: Group,
}

impl<'a> Worker<'a> {
    fn new(dispatch: &'a Dispatch<'a>, shared: &'a Shared, memory: Allocations<'a>) -> Self {
        let live = Live {
            memory,
            lds: Vec::new(),
            arrivals: &shared.arrivals,
            polls: 0,
        };
        Self {
            dispatch,
            shared,
            code: Recent::new(dispatch.code, dispatch.start.descriptor.lanes()),
            context: Context::new(World::Live(live), 0),
            spare: Group::default(),
        }
    }

    fn live(&mut self) -> &mut Live<'a> {
        live(&mut self.context)
    }

    fn run(mut self, between_rounds: &mut dyn FnMut()) -> Result<(), Error> {
        let mut groups: Vec<Group> = Vec::new();
        // Rounds since a workgroup ended, and how many of the last were spent waiting.
        let (mut rounds, mut idle) = (0u32, 0u32);
        while self.shared.failure.get().is_none() {
            let is_stuck = idle % 4 == 3 || rounds % PATIENCE == PATIENCE - 1;
            if groups.is_empty() || is_stuck {
                let waves: usize = groups.iter().map(|group| group.waves.len()).sum();
                let wanted = if idle > 0 { groups.len().max(1) } else { 1 };
                let wanted = if waves < RESIDENT_WAVES { wanted } else { 0 };
                groups.extend(std::iter::from_fn(|| self.take_group()).take(wanted));
            }
            if groups.is_empty() {
                break;
            }
            rounds = rounds.wrapping_add(1);
            idle = idle.wrapping_add(1);
            let mut index = 0;
            while let Some(group) = groups.get_mut(index) {
                match self.round(group)? {
                    Progress::Waiting => index += 1,
                    Progress::Working => (index, idle) = (index + 1, 0),
                    Progress::Ended => (self.spare, rounds, idle) = (groups.remove(index), 0, 0),
                }
            }
            between_rounds();
            match idle {
                0 => {}
                1..1024 => thread::yield_now(),
                _ => thread::sleep(Duration::from_micros(20)),
            }
        }
        Ok(())
    }

    fn take_group(&mut self) -> Option<Group> {
        let Dispatch { grid, start, .. } = self.dispatch;
        let number = self.shared.next.fetch_add(1, Ordering::Relaxed);
        let (id, block) = (number < grid.groups()).then(|| grid.group(number))?;
        let lanes = start.descriptor.lanes();
        let count = (block.iter().product::<u32>() as usize).div_ceil(lanes);
        let Group {
            mut waves, mut lds, ..
        } = std::mem::take(&mut self.spare);
        lds.resize(grid.lds_bytes, 0xff);
        waves.resize_with(count, || Wave::new(lanes, 3, start.scratch_bytes as usize));
        for (index, wave) in waves.iter_mut().enumerate() {
            start.wave(wave, id, block, index);
        }
        Some(Group { id, waves, lds })
    }

    /// Gives each wave that is not at a barrier a turn.
    fn round(&mut self, group: &mut Group) -> Result<Progress, Error> {
        std::mem::swap(&mut self.live().lds, &mut group.lds);
        let mut progress = Progress::Waiting;
        for (index, wave) in group.waves.iter_mut().enumerate() {
            if wave.state == State::Running {
                match self.turn(wave) {
                    Ok(Progress::Waiting) => {}
                    Ok(_) => progress = Progress::Working,
                    Err(violation) => return Err(self.locate(*violation, wave.pc, group.id, index)),
                }
            }
        }
        std::mem::swap(&mut self.live().lds, &mut group.lds);

        // As on hardware, a wave that has ended no longer holds up a barrier.
        if group.waves.iter().all(|wave| wave.state != State::Running) {
            progress = Progress::Ended;
            for wave in group
                .waves
                .iter_mut()
                .filter(|it| it.state == State::AtBarrier)
            {
                (wave.state, progress) = (State::Running, Progress::Working);
            }
        }
        Ok(progress)
    }

    /// Runs a wave for a while. After a fault, its program counter is at the instruction.
    fn turn(&mut self, wave: &mut Wave) -> Result<Progress, Box<Violation>> {
        let context = &mut self.context;
        live(context).polls = 0;
        for _ in 0..TURN {
            let block = self.code.at(wave.pc, &mut live(context).memory);
            wave.grow(block.rows);
            wave.pc = block.end;
            let mut flow = Flow::Next;
            for (index, step) in block.steps.iter().enumerate() {
                flow = step(wave, context).inspect_err(|_| wave.pc = block.addresses[index])?;
            }
            wave.state = match flow {
                Flow::Next | Flow::Jump if live(context).polls < POLLS => continue,
                Flow::Next | Flow::Jump => return Ok(Progress::Waiting),
                Flow::Barrier => State::AtBarrier,
                Flow::End => State::Ended,
            };
            break;
        }
        Ok(Progress::Working)
    }

    fn locate(&mut self, violation: Violation, pc: u64, group: [u32; 3], wave: usize) -> Error {
        let Violation { fault, what } = violation;
        let isa = self.dispatch.start.isa;
        let memory = &mut self.live().memory;
        let bytes = Some(memory.code(pc)).filter(|bytes| !bytes.is_empty());
        let text = bytes.and_then(|bytes| text::disassemble(memory.host(), isa, pc, &bytes));
        let text = text.map_or_else(String::new, |it| format!("`{}` ", it.text));
        let Dispatch { target, start, .. } = self.dispatch;
        let offset = match pc.wrapping_sub(start.descriptor.entry) as i64 {
            offset @ 0.. => format!("+{offset:#x}"),
            offset => format!("-{:#x}", offset.unsigned_abs()),
        };
        let place = format!("{text}(kernel{offset}) on {target}, workgroup {group:?}, wave {wave}");
        Error::Kernel { fault, what, place }
    }
}

#[inline]
fn live<'a, 'b>(context: &'b mut Context<'a>) -> &'b mut Live<'a> {
    let live = context.world.live();
    live.expect("a worker's world is the process")
}
