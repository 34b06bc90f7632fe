//! Where one lane of a global, flat, scratch or buffer instruction points.

use crate::Fault;
use crate::error::Checked;
use crate::isa::Isa;
use crate::syntax::{Operand, Place, Syntax};
use crate::wave::{PRIVATE_BASE, SCRATCH_BUFFER, SHARED_BASE, Wave};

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
    Buffer(usize, Isa),
}

#[derive(Clone, Copy)]
pub(super) struct Addressing {
    space: Space,
    vector: Operand,
    scalar: Operand,
    offset: i64,
}

impl Addressing {
    /// Reads the operands that are left when the data is taken out.
    pub(super) fn new(
        space: &str,
        operands: &[Operand],
        syntax: &Syntax,
        isa: Isa,
    ) -> Option<Self> {
        let (space, vector, scalar) = match (space, operands) {
            ("global", &[vector, scalar]) => (Space::Global, vector, scalar),
            ("scratch", &[vector, scalar]) => (Space::Scratch, vector, scalar),
            ("flat", &[vector]) => (Space::Flat, vector, Operand::new(Place::Nothing, 0)),
            ("buffer", &[vector, descriptor, scalar]) => {
                syntax.flag("offen");
                (Space::Buffer(descriptor.scalar()?, isa), vector, scalar)
            }
            _ => return None,
        };
        Some(Self {
            space,
            vector,
            scalar,
            offset: syntax.number("offset").unwrap_or(0),
        })
    }

    pub(super) fn offset(&self) -> u32 {
        self.offset as u32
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
            Space::Buffer(first, isa) => {
                return through_buffer(wave, first, isa, vector as u32, scalar as u32, size);
            }
        })
    }
}

#[inline]
fn through_buffer(
    wave: &Wave,
    first: usize,
    isa: Isa,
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
    let is_raw = if isa.is_rdna() {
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
    let inside = room(offset.into());
    if inside != room(total) {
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
