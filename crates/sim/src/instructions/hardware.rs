//! The wave's mode, hardware registers, clocks and the barrier across a grid.

use std::sync::OnceLock;
use std::sync::atomic::Ordering;
use std::time::Instant;

use super::{Flow, Instruction, Site};
use crate::syntax::{Operand, Syntax, integer};
use crate::wave::{M0, Mode, PRIVATE_BASE, SHARED_BASE, Wave, lanes_of};
use crate::{Class, Fault};

pub(super) fn decode(syntax: &Syntax, site: &Site) -> Option<Instruction> {
    let operand = |index: usize| syntax.operands.get(index).copied();
    let clock = |nanoseconds_a_tick: u64| {
        let result = operand(0)?;
        Some(Instruction::checked(Class::Salu, move |wave, context| {
            context.world.poll();
            wave.set(&result, nanoseconds() / nanoseconds_a_tick);
            Ok(())
        }))
    };
    Some(match syntax.name {
        "s_round_mode" => set_mode(operand(0)?, 0, 4),
        "s_denorm_mode" => set_mode(operand(0)?, 4, 4),
        "s_setreg_b32" | "s_setreg_imm32_b32" => match register(syntax)? {
            ("MODE", offset, size) => set_mode(operand(0)?, offset, size),
            ("FLAT_SCR_LO" | "FLAT_SCR_HI" | "SCHED_MODE", ..) => Instruction::hint(Class::Other),
            _ => return None,
        },
        "s_set_gpr_idx_on" | "s_set_gpr_idx_idx" | "s_set_gpr_idx_mode" => {
            let (index, turns_on) = (operand(0), syntax.name.ends_with("on"));
            let operands = syntax.value("gpr_idx").map(|names| {
                let all = ["DST", "SRC2", "SRC1", "SRC0"].into_iter();
                all.fold(0, |bits, name| bits << 1 | u32::from(names.contains(name)))
            });
            Instruction::plain(Class::Salu, move |wave| {
                let m0 = wave.scalars[M0];
                let index = index.map_or(m0, |index| wave.get(&index, 0) as u32) & 0xff;
                wave.scalars[M0] = m0 & !0xf0ff | operands.unwrap_or(m0 >> 12 & 15) << 12 | index;
                wave.mode.0 |= if turns_on { Mode::INDEXED } else { 0 };
            })
        }
        "s_set_gpr_idx_off" => {
            Instruction::plain(Class::Salu, |wave| wave.mode.0 &= !Mode::INDEXED)
        }
        "s_getreg_b32" => {
            let (result, (name, offset, size)) = (operand(0)?, register(syntax)?);
            let read = reader(name)?;
            Instruction::plain(Class::Salu, move |wave| {
                wave.set(&result, (read(wave) >> offset & ones(size)).into());
            })
        }
        // The shader's clock runs at 1 GHz, and the constant one at 100 MHz.
        "s_memtime" => clock(1)?,
        "s_memrealtime" => clock(10)?,
        "s_sendmsg_rtn_b32" | "s_sendmsg_rtn_b64" => match syntax.value("sendmsg")? {
            "MSG_RTN_GET_REALTIME" => clock(10)?,
            _ => return None,
        },
        // The barrier is counted for each dispatch, so it needs no setting up.
        "ds_gws_init" => {
            syntax.ignore_modifiers();
            Instruction::hint(Class::Other)
        }
        "ds_gws_barrier" if syntax.flag("gds") && !site.is_strict => {
            grid_barrier(operand(0)?, site.address)
        }
        _ => return None,
    })
}

fn nanoseconds() -> u64 {
    static START: OnceLock<Instant> = OnceLock::new();
    START.get_or_init(Instant::now).elapsed().as_nanos() as u64
}

fn ones(count: u32) -> u32 {
    u32::MAX >> (32 - count)
}

/// The name, first bit and size in `hwreg(HW_REG_MODE, 4, 2)`.
fn register<'a>(syntax: &Syntax<'a>) -> Option<(&'a str, u32, u32)> {
    let mut parts = syntax.value("hwreg")?.split(',').map(str::trim);
    let name = parts.next()?.trim_start_matches("HW_REG_");
    let mut number = |default| parts.next().map_or(Some(default), integer);
    let (offset @ 0..32, size @ 1..=32) = (number(0)?, number(32)?) else {
        return None;
    };
    Some((name.trim_start_matches("WAVE_"), offset as u32, size as u32))
}

fn reader(name: &str) -> Option<fn(&Wave) -> u32> {
    Some(match name {
        "MODE" => |wave| wave.mode.0,
        "SH_MEM_BASES" => |_| (SHARED_BASE >> 32 | PRIVATE_BASE >> 48) as u32,
        "SHADER_CYCLES" => |_| nanoseconds() as u32 & ones(20),
        "SHADER_CYCLES_LO" => |_| nanoseconds() as u32,
        "SHADER_CYCLES_HI" => |_| (nanoseconds() >> 32) as u32,
        // Every wave says that it is the first of the first compute unit, with no exception.
        "HW_ID" | "HW_ID1" | "HW_ID2" | "XCC_ID" | "TRAPSTS" | "STATE_PRIV" => |_| 0,
        _ => return None,
    })
}

fn set_mode(value: Operand, offset: u32, size: u32) -> Instruction {
    let field = ones(size) << offset;
    Instruction::checked(Class::Other, move |wave, _| {
        wave.mode = Mode(wave.mode.0 & !field | (wave.get(&value, 0) as u32) << offset & field);
        match wave.mode.has_directed_rounding() {
            false => Ok(()),
            true => Err(Fault::UnknownInstruction.because("directed rounding is not implemented")),
        }
    })
}

/// Holds a wave until as many more have arrived as `others` says, by running again and again.
fn grid_barrier(others: Operand, address: u64) -> Instruction {
    Instruction::steering(Class::Other, move |wave, context| {
        context.world.poll();
        let Some(live) = context.world.live() else {
            return Ok(Flow::Next);
        };
        let lane = lanes_of(wave.exec()).next().unwrap_or(0);
        let count = u64::from(wave.get(&others, lane) as u32) + 1;
        let arrive = || (live.arrivals.fetch_add(1, Ordering::SeqCst) + 1).next_multiple_of(count);
        let awaited = wave.awaited.take().unwrap_or_else(arrive);
        if live.arrivals.load(Ordering::SeqCst) >= awaited {
            return Ok(Flow::Next);
        }
        (wave.awaited, wave.pc) = (Some(awaited), address);
        Ok(Flow::Jump)
    })
}
