//! Gets an instruction's text from whichever LLVM the runtime has, which may be older or newer
//! than the compiler's.
//!
//! From gfx11 on, a 16-bit operand may be the high half of a register. Unless LLVM was asked for its
//! `real-true16` feature, it refuses such an instruction in a short encoding, and in VOP3 prints it
//! as if it used the low half. So the bits that pick a half are read here.
//!
//! Releases also differ in what they put in the fields that an instruction does not use, and refuse
//! each other's choice.

use crate::host::Host;
use crate::instructions::narrow_operands;
use crate::isa::Isa;
use crate::wave::EXEC;

pub(super) struct Text {
    pub(super) text: String,
    pub(super) size: usize,
    /// For each operand of the text, whether it is a high half.
    pub(super) high_halves: [bool; 4],
}

/// VOP1 opcodes that LLVM 19 lacks. It is shown `v_not_b16`, which has the same operands.
const LACKED: [(u64, &str); 2] = [(0x1c, "v_mov_b16"), (0x66, "v_swap_b16")];
const NOT_B16: u64 = 0x69;
/// In VOP3, the opcodes of VOP1 start here.
const VOP1_IN_VOP3: u64 = 0x180;

/// The same VOP3 or VOP3P instruction with other values in fields that it may not use.
///
/// They are tried in order, so a field that is in use is not reached.
fn respellings(isa: Isa, bits: u64) -> Vec<u64> {
    const INLINE_ZERO: u64 = 0x80;
    let is_vop3 = bits >> 26 & 0x3f == if isa.is_rdna() { 0x35 } else { 0x34 };
    let mut all = vec![bits];
    if is_vop3 || isa.is_rdna() && bits >> 24 & 0xff == 0xcc {
        // LLVM 22 gives a missing source the constant zero, where others want no bits set.
        let unused = [50, 41]
            .into_iter()
            .take_while(|shift| bits >> shift & 0x1ff == INLINE_ZERO);
        all.extend(unused.scan(bits, |bits, shift| {
            *bits &= !(INLINE_ZERO << shift);
            Some(*bits)
        }));
    }
    // `v_cmpx` writes EXEC, which only later releases name in the result's field.
    if is_vop3 && isa.is_rdna() && bits >> 16 & 0x3ff < 0x100 && bits & 0xff == 0 {
        all.push(bits | EXEC as u64);
    }
    all
}

pub(super) fn disassemble(host: &dyn Host, isa: Isa, address: u64, bytes: &[u8]) -> Option<Text> {
    let known = bytes.len().min(8);
    let bits = bytes[..known]
        .iter()
        .rfold(0, |all, &it| all << 8 | u64::from(it));
    let is_short = isa.major >= 11 && bits >> 31 & 1 == 0;
    let is_vop3 = isa.major >= 11 && bits >> 26 & 0x3f == 0x35;
    let (is_vop1, is_vopc) = (bits >> 25 & 0x7f == 0x3f, bits >> 25 & 0x7f == 0x3e);

    let (shift, opcode) = match is_vop3 {
        true => (16, (bits >> 16 & 0x3ff).wrapping_sub(VOP1_IN_VOP3)),
        false => (9, bits >> 9 & 0xff),
    };
    let lacked = LACKED
        .iter()
        .find(|it| it.0 == opcode && (is_vop3 || is_short && is_vop1));
    let bits = lacked.map_or(bits, |_| bits + ((NOT_B16 - opcode) << shift));
    let without = |cleared: u64| {
        let (text, size) = respellings(isa, bits & !cleared)
            .into_iter()
            .find_map(|bits| {
                host.disassemble(
                    address,
                    &[&bits.to_le_bytes()[..known], &bytes[known..]].concat(),
                )
            })?;
        let name = lacked.map_or("v_not_b16", |it| it.1);
        Some((text.trim().replace("v_not_b16", name), size))
    };

    // The bits that pick the half of the result, and of each source.
    let mut picks = [0; 4];
    let (mut text, mut size);
    if is_short {
        // Each is the top bit of a register's number. With DPP, the first source follows the word.
        let first = match bits & 0x1ff {
            0xe9 | 0xea | 0xfa => 1 << 39,
            0x100.. => 1 << 7,
            _ => 0,
        };
        let [result, second] = [u64::from(!is_vopc) << 24, u64::from(!is_vop1) << 16];
        let all = bits & (result | first | second);
        (text, size) = without(all)?;
        if all != 0 {
            let (narrow_result, narrow_sources) = narrow_operands(&text, isa).unwrap_or_default();
            let [first, second] = [first, second].map(|it| it * u64::from(narrow_sources));
            picks = [result * u64::from(narrow_result), first, second, 0];
            (text, size) = without(picks.iter().sum())?;
        }
        if text.starts_with("v_fmamk") {
            picks.swap(2, 3);
        }
    } else {
        (text, size) = without(0)?;
        let name = text.split(' ').next().unwrap_or_default();
        if is_vop3
            && ["_f16", "_i16", "_u16", "_b16"]
                .iter()
                .any(|it| name.contains(it))
        {
            picks = [1 << 14, 1 << 11, 1 << 12, 1 << 13];
        }
    }
    if text.starts_with("v_cmpx") {
        picks = [picks[1], picks[2], 0, 0];
    }
    let high_halves = picks.map(|bit| bits & bit != 0);
    Some(Text {
        text,
        size,
        high_halves,
    })
}
