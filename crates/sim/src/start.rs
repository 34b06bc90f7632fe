//! A kernel's descriptor, and the state in which it starts a wave.
//!
//! Both are specified in LLVM's "User Guide for AMDGPU Backend".

use crate::isa::Isa;
use crate::wave::{EXEC, Mode, POISON, SCRATCH_BUFFER, TTMP, Wave};

/// The fields of the 64-byte descriptor that decide how a wave starts.
pub(crate) struct Descriptor {
    pub(crate) address: u64,
    pub(crate) lds_bytes: u32,
    pub(crate) scratch_bytes: u32,
    pub(crate) entry: u64,
    rsrc1: u32,
    rsrc2: u32,
    properties: u32,
}

impl Descriptor {
    /// Reads the descriptor that lies at `address`.
    pub(crate) fn new(bytes: &[u8; 64], address: u64) -> Self {
        let word = |offset: usize| u32::from_le_bytes(bytes.as_chunks().0[offset / 4]);
        Self {
            address,
            lds_bytes: word(0),
            scratch_bytes: word(4),
            entry: address.wrapping_add(u64::from(word(16)) | u64::from(word(20)) << 32),
            rsrc1: word(48),
            rsrc2: word(52),
            properties: word(56),
        }
    }

    pub(crate) fn lanes(&self) -> usize {
        if self.properties >> 10 & 1 == 1 {
            32
        } else {
            64
        }
    }

    pub(crate) fn mode(&self) -> Mode {
        Mode(self.rsrc1 >> 12 & 0xff | (self.rsrc1 >> 21 & 1) << 8 | (self.rsrc1 >> 23 & 1) << 9)
    }

    /// The words of the argument block that the firmware copies into registers.
    pub(crate) fn preloaded_words(&self) -> std::ops::Range<u32> {
        let first = self.properties >> 23;
        first..first + (self.properties >> 16 & 127)
    }
}

/// What all the waves of one dispatch start with.
pub(crate) struct Start<'a> {
    pub(crate) isa: Isa,
    pub(crate) descriptor: &'a Descriptor,
    /// The address of the first instruction.
    pub(crate) entry: u64,
    pub(crate) packet: u64,
    pub(crate) queue: u64,
    pub(crate) kernargs: u64,
    pub(crate) dispatch_id: u64,
    pub(crate) scratch_bytes: u32,
    pub(crate) preloaded: &'a [u32],
}

impl Start<'_> {
    /// Sets up wave `index` of a workgroup of `block` work-items.
    pub(crate) fn wave(&self, wave: &mut Wave, group: [u32; 3], block: [u32; 3], index: usize) {
        let descriptor = self.descriptor;
        wave.restart(self.entry, descriptor.mode());
        wave.scalars.fill(POISON);
        wave.set_scc(false);

        let pair = |value: u64| [value as u32, (value >> 32) as u32];
        let user: [&[u32]; 7] = [
            &[0, pair(SCRATCH_BUFFER)[1], u32::MAX, 0],
            &pair(self.packet),
            &pair(self.queue),
            &pair(self.kernargs),
            &pair(self.dispatch_id),
            &[0, 0], // the base of flat scratch
            &[self.scratch_bytes],
        ];
        let enabled = (0..7).filter(|bit| descriptor.properties >> bit & 1 == 1);
        let values = enabled.flat_map(|bit| user[bit]).chain(self.preloaded);
        for (register, value) in wave.scalars.iter_mut().zip(values) {
            *register = *value;
        }

        let items = block.iter().product::<u32>() as usize;
        let waves = items.div_ceil(wave.lanes) as u32;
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
        if self.isa.major >= 12 {
            wave.scalars[TTMP + 7] = group[1] | group[2] << 16;
            wave.scalars[TTMP + 8] = (index as u32) << 25;
            wave.scalars[TTMP + 9] = group[0];
        }

        let first_item = index * wave.lanes;
        let live = wave.lanes.min(items - first_item);
        wave.set_pair(EXEC, u64::MAX >> (64 - live));
        self.number_items(wave, block, first_item as u32);
    }

    fn number_items(&self, wave: &mut Wave, [width, height, depth]: [u32; 3], first: u32) {
        let axes = (self.descriptor.rsrc2 >> 11 & 3).min(2) as usize + 1;
        let is_packed = self.isa.packs_item_ids();
        if height == 1 && depth == 1 {
            wave.vectors[0] = std::array::from_fn(|lane| first + lane as u32);
            return wave.vectors[1..if is_packed { 1 } else { axes }].fill([0; 64]);
        }
        let mut ids = [
            first % width,
            first / width % height,
            first / width / height,
        ];
        for lane in 0..wave.lanes {
            if is_packed {
                wave.vectors[0][lane] = ids[..axes].iter().rfold(0, |all, id| all << 10 | id);
            } else {
                let rows = wave.vectors.iter_mut();
                rows.zip(&ids[..axes]).for_each(|(row, id)| row[lane] = *id);
            }
            ids = match ids {
                [x, y, z] if x + 1 < width => [x + 1, y, z],
                [_, y, z] if y + 1 < height => [0, y + 1, z],
                [_, _, z] => [0, 0, z + 1],
            };
        }
    }
}
