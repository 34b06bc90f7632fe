//! Loaded code has no table of its instructions, so it is decoded from where waves arrive.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::text::{self, Text};
use crate::Fault;
use crate::host::Allocations;
use crate::instructions::{self, Instruction, Run, Site};
use crate::isa::Isa;

/// The instructions from one address up to the first that may go elsewhere, without the hints.
pub(super) struct Block {
    start: u64,
    pub(super) steps: Vec<Run>,
    /// The address of each step.
    pub(super) addresses: Vec<u64>,
    /// The address after the last instruction.
    pub(super) end: u64,
    /// How many vector registers a wave must have.
    pub(super) rows: usize,
}

impl Block {
    fn decode(start: u64, isa: Isa, lanes: usize, memory: &mut Allocations) -> Self {
        let mut block = Self {
            start,
            steps: Vec::new(),
            addresses: Vec::new(),
            end: start,
            rows: 0,
        };
        loop {
            let address = block.end;
            let (instruction, size) = fetch(address, isa, lanes, memory)
                .unwrap_or_else(|(fault, what)| (Instruction::failing(fault, what), 0));
            block.end += size as u64;
            block.rows = block.rows.max(instruction.rows);
            let is_last = instruction.steers;
            if !instruction.is_hint {
                block.steps.push(instruction.run);
                block.addresses.push(address);
            }
            if is_last {
                return block;
            }
        }
    }
}

fn fetch(
    address: u64,
    isa: Isa,
    lanes: usize,
    memory: &mut Allocations,
) -> Result<(Instruction, usize), (Fault, String)> {
    let bytes = memory.code(address);
    if bytes.is_empty() {
        let what = format!("a jump to {:#x}, where there is no code", address);
        return Err((Fault::OutOfBounds, what));
    }
    let Some(Text {
        text,
        size: size @ 1..,
        high_halves,
    }) = text::disassemble(memory.host(), isa, address, &bytes)
    else {
        let word = memory.load(address, 4).unwrap_or_default();
        let what = format!("unknown instruction: the runtime's LLVM cannot decode {word:#010x}");
        return Err((Fault::UnknownInstruction, what));
    };
    let what = "unknown instruction: the simulator does not implement it";
    let site = Site {
        isa,
        lanes,
        address,
        is_strict: false,
        high_halves,
    };
    let instruction = instructions::decode(&text, &site);
    Ok((
        instruction.ok_or_else(|| (Fault::UnknownInstruction, what.to_owned()))?,
        size,
    ))
}

type Blocks = HashMap<(u64, usize), Arc<Block>>;

/// Every block decoded so far, by its address and wave size.
pub(super) struct Decoded {
    isa: Isa,
    blocks: Mutex<Blocks>,
}

impl Decoded {
    pub(super) fn new(isa: Isa) -> Self {
        Self {
            isa,
            blocks: Mutex::default(),
        }
    }

    fn blocks(&self) -> MutexGuard<'_, Blocks> {
        self.blocks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn clear(&self) {
        self.blocks().clear();
    }
}

/// The blocks that one thread has used lately, which it finds with no lock.
pub(super) struct Recent<'a> {
    all: &'a Decoded,
    lanes: usize,
    slots: Vec<Option<Arc<Block>>>,
}

impl<'a> Recent<'a> {
    const SLOTS: usize = 4096;

    pub(super) fn new(all: &'a Decoded, lanes: usize) -> Self {
        Self {
            all,
            lanes,
            slots: vec![None; Self::SLOTS],
        }
    }

    #[inline]
    pub(super) fn at(&mut self, address: u64, memory: &mut Allocations) -> &Block {
        let slot = &mut self.slots[(address / 4) as usize % Self::SLOTS];
        slot.take_if(|block| block.start != address);
        slot.get_or_insert_with(|| {
            let decode = || Arc::new(Block::decode(address, self.all.isa, self.lanes, memory));
            let mut blocks = self.all.blocks();
            blocks
                .entry((address, self.lanes))
                .or_insert_with(decode)
                .clone()
        })
    }
}
