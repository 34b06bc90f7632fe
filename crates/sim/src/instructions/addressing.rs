//! Where one lane of a global, flat, scratch or buffer instruction points.

use super::Site;
use super::access::{Batch, Format};
use crate::Fault;
use crate::cpu::vectorised;
use crate::error::Checked;
use crate::host::Window;
use crate::isa::Isa;
use crate::syntax::{Operand, Place, Syntax};
use crate::wave::{PRIVATE_BASE, Row, SCRATCH_BUFFER, SHARED_BASE, Wave, lanes_of};
use crate::world::Live;

pub(super) enum Location {
    Global(u64),
    Lds(u32),
    Scratch(u32),
    /// Through a buffer descriptor whose range ends after so many bytes of the access.
    /// The rest reads as zero and is not written.
    Clipped(u64, usize),
}

#[derive(Clone, Copy)]
enum Space {
    Global,
    Flat,
    Scratch,
    /// With the first of the descriptor's four registers.
    Buffer(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Addressing {
    space: Space,
    vector: Operand,
    scalar: Operand,
    offset: i64,
    isa: Isa,
    is_strict: bool,
}

impl Addressing {
    /// Reads the operands that are left when the data is taken out.
    pub(super) fn new(
        space: &str,
        operands: &[Operand],
        syntax: &Syntax,
        site: &Site,
    ) -> Option<Self> {
        let (space, vector, scalar) = match (space, operands) {
            ("global", &[vector, scalar]) => (Space::Global, vector, scalar),
            ("scratch", &[vector, scalar]) => (Space::Scratch, vector, scalar),
            ("flat", &[vector]) => (Space::Flat, vector, Operand::new(Place::Nothing, 0)),
            ("buffer", &[vector, descriptor, scalar]) => {
                syntax.flag("offen");
                (Space::Buffer(descriptor.scalar()?), vector, scalar)
            }
            _ => return None,
        };
        Some(Self {
            space,
            vector,
            scalar,
            offset: syntax.number("offset").unwrap_or(0),
            isa: site.isa,
            is_strict: site.is_strict,
        })
    }

    /// Whether its first active lane goes to scratch, which no other wave can see.
    pub(super) fn is_private(&self, wave: &Wave) -> bool {
        let first = lanes_of(wave.exec()).next().unwrap_or(0);
        matches!(self.locate(wave, first, 1), Ok(Location::Scratch(_)))
    }

    pub(super) fn offset(&self) -> u32 {
        self.offset as u32
    }

    /// The active lanes' accesses as one batch, if they all go to one place and stay within it.
    ///
    /// It comes with the wave's vector registers.
    pub(super) fn batch<'a>(
        &self,
        wave: &'a mut Wave,
        live: &'a mut Live,
        format: Format,
        offsets: &'a mut [u64; 64],
    ) -> Option<(Batch<'a>, &'a mut [Row])> {
        vectorised!(|wave, live, offsets| self.place_lanes(wave, live, format, offsets))
    }

    #[inline(always)]
    fn place_lanes<'a>(
        &self,
        wave: &'a mut Wave,
        live: &'a mut Live,
        format: Format,
        offsets: &'a mut [u64; 64],
    ) -> Option<(Batch<'a>, &'a mut [Row])> {
        let (exec, lanes) = (wave.exec(), wave.lanes.min(64));
        let first = lanes_of(exec).next()?;
        let location = self.locate(wave, first, format.size).ok()?;
        let vector = &mut offsets[..lanes];
        match (self.vector.vector(), self.vector.count) {
            (None, _) => vector.fill(0),
            (Some(row), 1) => vector
                .iter_mut()
                .zip(&wave.vectors[row])
                .for_each(|(to, &low)| *to = low.into()),
            (Some(row), _) => {
                let pairs = wave.vectors[row].iter().zip(&wave.vectors[row + 1]);
                for (to, (&low, &high)) in vector.iter_mut().zip(pairs) {
                    *to = u64::from(low) | u64::from(high) << 32;
                }
            }
        }
        // The lanes differ from the first by their vector operand alone.
        let origin = offsets[first];
        let shift = |offsets: &mut [u64], first: u64| {
            let by = first.wrapping_sub(origin);
            offsets.iter_mut().for_each(|it| *it = it.wrapping_add(by));
        };
        let window = match location {
            Location::Global(address) => {
                if let Space::Buffer(_) = self.space {
                    let last = lanes_of(exec).max_by_key(|&lane| offsets[lane])?;
                    let expected = address.wrapping_add(offsets[last] - origin);
                    let found = self.locate(wave, last, format.size).ok()?;
                    matches!(found, Location::Global(it) if it == expected).then_some(())?;
                }
                let (window, start) = live.memory.window(address)?;
                shift(&mut offsets[..lanes], address - start);
                window
            }
            Location::Lds(address) => {
                shift(&mut offsets[..lanes], address.into());
                Window::of(&mut live.lds)
            }
            Location::Scratch(offset) => {
                shift(&mut offsets[..lanes], offset.into());
                let each = wave.scratch.len() / lanes;
                let last = each.checked_sub(format.size)? as u64;
                for (lane, offset) in offsets[..lanes].iter_mut().enumerate() {
                    *offset = if *offset > last {
                        u64::MAX
                    } else {
                        *offset + (lane * each) as u64
                    };
                }
                Window::of(&mut wave.scratch)
            }
            Location::Clipped(..) => return None,
        };
        Some((
            Batch::new(window, offsets, exec, format)?,
            &mut wave.vectors,
        ))
    }

    #[inline]
    pub(super) fn locate(&self, wave: &Wave, lane: usize, size: usize) -> Checked<Location> {
        let scalar = wave.get(&self.scalar, lane);
        let vector = wave
            .get(&self.vector, lane)
            .wrapping_add_signed(self.offset);
        let address = vector.wrapping_add(scalar);
        Ok(match self.space {
            Space::Scratch => Location::Scratch(address as u32),
            Space::Flat if address >> 32 == PRIVATE_BASE >> 32 => Location::Scratch(address as u32),
            Space::Flat if address >> 32 == SHARED_BASE >> 32 => Location::Lds(address as u32),
            Space::Flat | Space::Global => Location::Global(address),
            Space::Buffer(first) => {
                return through_buffer(self, wave, first, vector as u32, scalar as u32, size);
            }
        })
    }
}

#[inline]
fn through_buffer(
    addressing: &Addressing,
    wave: &Wave,
    first: usize,
    offset: u32,
    scalar: u32,
    size: usize,
) -> Checked<Location> {
    let (base, stride) = (
        wave.pair(first) & 0xffff_ffff_ffff,
        wave.scalars[first + 1] >> 16,
    );
    let (records, flags) = (wave.scalars[first + 2], wave.scalars[first + 3]);
    if base == SCRATCH_BUFFER {
        // Scratch is interleaved by lane, so the scalar offset counts for the whole wave.
        return Ok(Location::Scratch(
            offset.wrapping_add(scalar / wave.lanes as u32),
        ));
    }
    // RDNA selects the raw range check in OOB_SELECT; gfx9 only needs a DATA_FORMAT.
    let is_raw = if addressing.isa.is_rdna() {
        flags >> 28 & 3 == 3
    } else {
        flags >> 15 & 15 != 0
    };
    if !is_raw || stride & 0x3fff != 0 || stride >> 15 != 0 {
        return Err(Fault::BadOperand.because(format!(
            "the buffer descriptor is not a raw one (stride {stride:#x}, flags {flags:#x})"
        )));
    }
    // The range is checked a dword at a time.
    let room = |offset: u64| match u64::from(records).saturating_sub(offset) as usize {
        room if room >= size => size,
        room => room / 4 * 4,
    };
    let total = u64::from(offset) + u64::from(scalar);
    let inside = room(total);
    if addressing.is_strict && inside != room(offset.into()) {
        return Err(Fault::OutOfBounds.because(format!(
            "out of bounds: offset {offset} is within the descriptor's {records} bytes, but not \
             with the scalar offset {scalar}, which the range check need not include"
        )));
    }
    Ok(match inside == size {
        true => Location::Global(base + total),
        false => Location::Clipped(base + total, inside),
    })
}
