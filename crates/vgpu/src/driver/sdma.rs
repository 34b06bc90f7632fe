//! The packets of a copy engine from Vega on, as in ROCr's `sdma_registers.h`.

use std::sync::atomic::Ordering::SeqCst;

use super::memory::Memory;
use super::queues::Ring;
use crate::Fault;

/// A packet, read in place. The runtime never wraps one round the ring's end.
struct Packet(*const u32);

impl Packet {
    fn word(&self, index: usize) -> u32 {
        // SAFETY: each kind reads only its own words, which the write pointer has passed.
        unsafe { self.0.add(index).read() }
    }

    fn long(&self, index: usize) -> u64 {
        u64::from(self.word(index)) | u64::from(self.word(index + 1)) << 32
    }

    fn bits(&self, index: usize, first: u32, count: u32) -> u64 {
        u64::from(self.word(index)) >> first & ((1 << count) - 1)
    }
}

pub(super) fn step(ring: &Ring, position: u64) -> Result<Option<u64>, Fault> {
    let (device, memory) = (ring.device, &ring.device.memory);
    let packet = Packet((ring.start + position % ring.size) as _);
    let words = match (packet.bits(0, 0, 8), packet.bits(0, 8, 8)) {
        // Padding.
        (0, _) => 1 + packet.bits(0, 16, 14),
        (1, 0) => {
            let size = packet.bits(1, 0, 30) + 1;
            copy(memory, packet.long(3), packet.long(5), size)?;
            7
        }
        (1, 4) => {
            copy_box(memory, &packet, device.gpus[ring.gpu].description.major())?;
            13
        }
        // A fence: a store that tells of what came before.
        (5, _) => {
            memory.word(packet.long(1))?.store(packet.word(3), SeqCst);
            4
        }
        // An interrupt.
        (6, _) => {
            device.events.interrupt(packet.word(1));
            2
        }
        // A wait on a register, which flushes a cache.
        (8, _) if packet.bits(0, 31, 1) == 0 => 6,
        // A wait for a word to equal a value.
        (8, _) if packet.bits(0, 28, 3) == 3 => {
            if memory.word(packet.long(1))?.load(SeqCst) & packet.word(4) != packet.word(3) {
                return Ok(None);
            }
            6
        }
        // An atomic addition of 64 bits.
        (10, _) if packet.bits(0, 25, 7) == 47 => {
            memory
                .long(packet.long(1))?
                .fetch_add(packet.long(3), SeqCst);
            8
        }
        // A fill with words.
        (11, _) if packet.bits(0, 30, 2) == 2 => {
            let count = packet.bits(4, 0, 30) / 4 + 1;
            let start = memory.host(packet.long(1), count * 4)?.cast::<u32>();
            for index in 0..count as usize {
                // SAFETY: it lies in the allocation.
                unsafe { start.add(index).write_unaligned(packet.word(3)) };
            }
            5
        }
        (13, 2) => {
            memory.long(packet.long(1))?.store(device.clock(), SeqCst);
            3
        }
        // Cache control.
        (17, _) => 5,
        _ => {
            let header = packet.word(0);
            return Err(Fault::unsupported(format!(
                "the virtual GPU's copy engine has no packet {header:#010x}"
            )));
        }
    };
    Ok(Some(position + words * 4))
}

fn copy(memory: &Memory, from: u64, to: u64, size: u64) -> Result<(), Fault> {
    let (from, to) = (memory.host(from, size)?, memory.host(to, size)?);
    // SAFETY: both lie in their allocations.
    unsafe { to.copy_from(from, size as usize) };
    Ok(())
}

/// Copies a box between two pitched arrays. Its fields count elements, and are wider from gfx12.
fn copy_box(memory: &Memory, packet: &Packet, major: u8) -> Result<(), Fault> {
    let (xy_bits, z_bits, pitch_bits, slice_bits) = match major {
        ..12 => (14, 11, 19, 28),
        _ => (16, 14, 16, 32),
    };
    let element = packet.bits(0, 29, 3);
    let xyz = |at| {
        let [x, y] = [0, 16].map(|first| packet.bits(at, first, xy_bits));
        [x, y, packet.bits(at + 1, 0, z_bits)]
    };
    let row = |side: usize, row: u64, slice: u64| {
        let [x, y, z] = xyz(side + 2);
        let pitch = packet.bits(side + 3, 32 - pitch_bits, pitch_bits) + 1;
        let slice_pitch = packet.bits(side + 4, 0, slice_bits) + 1;
        packet.long(side) + ((x + (y + row) * pitch + (z + slice) * slice_pitch) << element)
    };
    let [width, height, depth] = xyz(11).map(|it| it + 1);
    let mut rows = (0..depth).flat_map(|z| (0..height).map(move |y| (y, z)));
    rows.try_for_each(|(y, z)| copy(memory, row(1, y, z), row(6, y, z), width << element))
}
