//! A model of LDS bank conflicts.
//!
//! LDS has 32 banks of 4 bytes (64 for gfx950's wide reads), so an instruction is served in phases
//! of as many lanes as fill the banks once. A phase takes one cycle for each different address in
//! its busiest bank; lanes that name the same address share a cycle.

use crate::isa::Isa;
use crate::wave::{Row, lanes_of};

pub(crate) struct Banks {
    /// The lanes of each phase.
    phases: Vec<u64>,
    /// The bytes that one lane occupies, as a power of two.
    shift: u32,
    /// How many lanes fill the banks.
    slots: u32,
}

impl Banks {
    pub(crate) fn new(isa: Isa, lanes: usize, size: usize, is_read: bool) -> Self {
        let width = size.next_power_of_two().max(4);
        let bytes = if isa.is_cdna4() && is_read && width > 4 {
            256
        } else {
            128
        };
        let slots = bytes / width;
        // Phases are runs of neighbours, except that 128-bit reads pair quads from two rows:
        // lanes 0-3 go with 20-23, and with 64 banks also with 12-15 and 24-27.
        let first: u64 = match (is_read && width == 16, slots) {
            (true, 8) => 0x00f0_000f,
            (true, _) => 0x0ff0_f00f,
            (false, _) => (1 << slots) - 1,
        };
        let around =
            |lane: usize| lanes_of(first).fold(0, |mask, other| mask | 1 << (lane ^ other));
        let mut phases: Vec<u64> = (0..lanes).map(around).collect();
        phases.sort_unstable();
        phases.dedup();
        Self {
            phases,
            shift: width.ilog2(),
            slots: slots as u32,
        }
    }

    /// The cycles that an access takes, and how many of them are due to conflicts.
    pub(crate) fn cycles(&self, addresses: &Row, exec: u64) -> (u64, u64) {
        let (mut cycles, mut conflicts) = (0, 0);
        for lanes in self
            .phases
            .iter()
            .map(|phase| phase & exec)
            .filter(|&lanes| lanes != 0)
        {
            let depth = self.depth(addresses, lanes);
            cycles += depth;
            conflicts += depth - 1;
        }
        (cycles, conflicts)
    }

    fn depth(&self, addresses: &Row, lanes: u64) -> u64 {
        let unit = |lane: usize| addresses[lane] >> self.shift;
        // For each slot, the lanes that brought it a new address.
        let mut owners = [0u64; 32];
        let mut depth = 1;
        for lane in lanes_of(lanes) {
            let owners = &mut owners[(unit(lane) & (self.slots - 1)) as usize % 32];
            if *owners == 0 {
                *owners = 1 << lane;
            } else if lanes_of(*owners).all(|owner| unit(owner) != unit(lane)) {
                *owners |= 1 << lane;
                depth = depth.max(owners.count_ones());
            }
        }
        depth.into()
    }
}
