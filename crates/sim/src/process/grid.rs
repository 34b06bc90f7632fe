//! What an `hsa_kernel_dispatch_packet_t` asks for.

use std::array;

use crate::host::Allocations;
use crate::isa::Isa;
use crate::start::{Descriptor, Start};

/// Hardware hands out LDS in blocks of this size.
const LDS_GRANULE: u32 = 512;
/// More scratch than any processor gives a lane.
const MAX_SCRATCH_BYTES: u32 = 2 << 20;
/// Code that loads the preloaded arguments itself, or traps, for firmware that cannot preload.
const PRELOAD_HEADER_BYTES: u64 = 256;

pub(super) struct Grid {
    /// The work-items of the grid, and of a whole workgroup.
    items: [u32; 3],
    block: [u32; 3],
    pub(super) lds_bytes: usize,
    scratch_bytes: u32,
    kernargs: u64,
    descriptor: Descriptor,
    preloaded: Vec<u32>,
}

impl Grid {
    pub(super) fn read(
        packet: &[u32; 16],
        isa: Isa,
        memory: &mut Allocations,
    ) -> Result<Self, String> {
        let pair = |first: usize| u64::from(packet[first]) | u64::from(packet[first + 1]) << 32;
        let dimensions = (packet[0] >> 16 & 3).max(1) as usize;
        let used = |sizes: [u32; 3]| {
            array::from_fn(|it| {
                if it < dimensions {
                    sizes[it]
                } else {
                    sizes[it].max(1)
                }
            })
        };
        let block: [u32; 3] = used([packet[1] & 0xffff, packet[1] >> 16, packet[2] & 0xffff]);
        let items = used([packet[3], packet[4], packet[5]]);
        let (scratch_bytes, lds_bytes) = (packet[6], packet[7]);
        let (object, kernargs) = (pair(8), pair(10));

        if !(1..=1024).contains(&block.map(u64::from).iter().product::<u64>()) {
            return Err(format!("a workgroup of {block:?} work-items"));
        }
        if lds_bytes > isa.lds_bytes() {
            let limit = isa.lds_bytes();
            return Err(format!(
                "{lds_bytes} bytes of LDS, of which there are {limit}"
            ));
        }
        let mut word = |address: u64| Some(memory.load(address, 4).ok()? as u32);
        let mut bytes = [0; 64];
        for (index, bytes) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
            let word = word(object.wrapping_add(4 * index as u64));
            *bytes = word
                .ok_or_else(|| format!("a kernel at {object:#x}, which is in no allocation"))?
                .to_le_bytes();
        }
        let descriptor = Descriptor::new(&bytes, object);
        if descriptor.mode().has_directed_rounding() {
            return Err("directed rounding, which is not implemented".to_owned());
        }
        let scratch_bytes = scratch_bytes.max(descriptor.scratch_bytes);
        if scratch_bytes > MAX_SCRATCH_BYTES {
            return Err(format!(
                "{scratch_bytes} bytes of scratch for each work-item"
            ));
        }
        let preloaded = descriptor.preloaded_words();
        let preloaded = preloaded.map(|it| word(kernargs.wrapping_add(4 * u64::from(it))));
        Ok(Self {
            items,
            block,
            lds_bytes: lds_bytes.next_multiple_of(LDS_GRANULE) as usize,
            scratch_bytes: scratch_bytes.next_multiple_of(16),
            kernargs,
            preloaded: preloaded.map(|word| word.unwrap_or(0)).collect(),
            descriptor,
        })
    }

    pub(super) fn start(&self, isa: Isa, packet: u64, queue: u64, dispatch_id: u64) -> Start<'_> {
        let skipped = u64::from(!self.preloaded.is_empty()) * PRELOAD_HEADER_BYTES;
        Start {
            isa,
            descriptor: &self.descriptor,
            entry: self.descriptor.entry.wrapping_add(skipped),
            packet,
            queue,
            kernargs: self.kernargs,
            dispatch_id,
            scratch_bytes: self.scratch_bytes,
            preloaded: &self.preloaded,
        }
    }

    fn counts(&self) -> [u64; 3] {
        array::from_fn(|axis| self.items[axis].div_ceil(self.block[axis]).into())
    }

    pub(super) fn groups(&self) -> u64 {
        self.counts().into_iter().fold(1, u64::saturating_mul)
    }

    /// The id of the workgroup with this number, and its work-items: fewer at the grid's edges.
    pub(super) fn group(&self, number: u64) -> ([u32; 3], [u32; 3]) {
        let [width, height, _] = self.counts();
        let id = [
            number % width,
            number / width % height,
            number / width / height,
        ];
        let id = id.map(|it| it as u32);
        let left = |axis: usize| self.items[axis] - id[axis] * self.block[axis];
        (id, array::from_fn(|axis| left(axis).min(self.block[axis])))
    }
}
