//! Data-parallel primitives: an instruction reads its first source from other lanes.

use super::lane::Wide;
use crate::syntax::Syntax;
use crate::wave::lanes_of;

#[derive(Clone)]
pub(super) struct Dpp {
    /// The lane that each lane reads, unless that lies outside its row or wave.
    from: [Option<u8>; 64],
    /// The lanes that `row_mask` and `bank_mask` let write.
    writable: u64,
    /// Whether a lane with no source reads zero; otherwise it is not written.
    reads_zero: bool,
    /// Whether an inactive lane is a source all the same.
    fetch_inactive: bool,
}

impl Dpp {
    /// The instruction's DPP controls, if it has any.
    pub(super) fn parse(syntax: &Syntax) -> Option<Self> {
        let eights = syntax.list("dpp8");
        let reads_zero = eights.is_some() || syntax.number("bound_ctrl").is_some();
        let from = match eights.or_else(|| syntax.list("quad_perm")) {
            Some(pattern) => table(|lane| {
                let place = lane % pattern.len();
                Some(lane - place + pattern[place])
            }),
            None => pattern(syntax)?,
        };
        let rows = syntax.number("row_mask").unwrap_or(15);
        let banks = syntax.number("bank_mask").unwrap_or(15);
        let writes = |lane: &u32| rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1 == 1;
        Some(Self {
            from,
            writable: (0..64)
                .filter(writes)
                .fold(0, |mask, lane| mask | 1 << lane),
            reads_zero,
            fetch_inactive: syntax.number("fi") == Some(1),
        })
    }

    /// Moves the source between lanes, and returns the lanes that are to be written.
    pub(super) fn apply(&self, source: &mut Wide, exec: u64) -> u64 {
        let (low, high) = (source.low, source.high);
        let readable = if self.fetch_inactive { u64::MAX } else { exec };
        let mut enabled = exec & self.writable;
        for lane in lanes_of(enabled) {
            let from = self.from[lane]
                .filter(|from| readable >> from & 1 == 1)
                .map(usize::from);
            (source.low[lane], source.high[lane]) = from.map_or((0, 0), |it| (low[it], high[it]));
            enabled &= !(u64::from(from.is_none() && !self.reads_zero) << lane);
        }
        enabled
    }
}

fn table(from: impl Fn(usize) -> Option<usize>) -> [Option<u8>; 64] {
    std::array::from_fn(|lane| from(lane).map(|from| from as u8))
}

fn pattern(syntax: &Syntax) -> Option<[Option<u8>; 64]> {
    /// From a lane and the control's number to the source lane.
    type Rule = fn(usize, usize) -> Option<usize>;
    const RULES: [(&str, Rule); 13] = [
        ("row_shl", |lane, by| {
            (lane % 16 + by < 16).then_some(lane + by)
        }),
        ("row_shr", |lane, by| (lane % 16 >= by).then(|| lane - by)),
        ("row_ror", |lane, by| {
            Some(lane & !15 | (lane + 16 - by) & 15)
        }),
        ("wave_shl", |lane, _| (lane < 63).then_some(lane + 1)),
        ("wave_shr", |lane, _| lane.checked_sub(1)),
        ("wave_rol", |lane, _| Some((lane + 1) % 64)),
        ("wave_ror", |lane, _| Some((lane + 63) % 64)),
        ("row_mirror", |lane, _| Some(lane ^ 15)),
        ("row_half_mirror", |lane, _| Some(lane ^ 7)),
        // Lane 15 of each row to the next row, or lane 31 to the upper half.
        ("row_bcast", |lane, last| (lane & !last).checked_sub(1)),
        ("row_share", |lane, from| Some(lane & !15 | from)),
        ("row_newbcast", |lane, from| Some(lane & !15 | from)),
        ("row_xmask", |lane, mask| Some(lane ^ mask)),
    ];
    RULES.iter().find_map(|(name, rule)| {
        let number = syntax
            .number(name)
            .or_else(|| syntax.flag(name).then_some(0))?;
        Some(table(|lane| rule(lane, number as usize)))
    })
}
