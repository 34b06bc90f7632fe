//! Branches, calls, barriers, wait counts and hints.

use super::Site;
use super::{Flow, Instruction};
use crate::syntax::{Operand, Syntax};
use crate::waits::Counter;
use crate::wave::{M0, VCC, Wave};
use crate::{Class, Fault};

pub(super) fn decode(syntax: &Syntax, site: &Site) -> Option<Instruction> {
    let operand = |index: usize| syntax.operands.get(index).copied();
    // All that need it are four bytes long.
    let next = site.address + 4;
    let relative =
        |words: Operand| Some(next.wrapping_add_signed(4 * i64::from(words.integer()? as i16)));
    let hint = |class| {
        syntax.ignore_modifiers();
        Instruction::hint(class)
    };
    Some(match syntax.name {
        "s_endpgm" => Instruction::steering(Class::Other, |_, _| Ok(Flow::End)),
        "s_trap" | "s_sethalt" | "s_code_end" => {
            let what = "the kernel trapped, as it does for a failed assertion or `abort`";
            Instruction::failing(Fault::Trap, what.to_owned())
        }
        "s_barrier" => Instruction::steering(Class::Other, |_, _| Ok(Flow::Barrier)),
        "s_barrier_signal" if operand(0)?.integer()? == -1 => {
            Instruction::plain(Class::Other, |wave| wave.signalled = true)
        }
        "s_barrier_wait" if operand(0)?.integer()? as i16 == -1 => {
            Instruction::steering(Class::Other, |wave, _| {
                match std::mem::take(&mut wave.signalled) {
                    true => Ok(Flow::Barrier),
                    false => {
                        Err(Fault::Barrier.because("waiting on a barrier without signalling it"))
                    }
                }
            })
        }
        "s_getpc_b64" => {
            let result = operand(0)?;
            Instruction::checked(Class::Salu, move |wave, context| {
                wave.set(&result, context.image + next);
                Ok(())
            })
        }
        "s_setpc_b64" => {
            let target = operand(0)?;
            Instruction::steering(Class::Branch, move |wave, _| {
                wave.pc = wave.get(&target, 0);
                Ok(Flow::Jump)
            })
        }
        "s_swappc_b64" => {
            let (link, target) = (operand(0)?, operand(1)?);
            Instruction::steering(Class::Branch, move |wave, context| {
                wave.pc = wave.get(&target, 0);
                wave.set(&link, context.image + next);
                Ok(Flow::Jump)
            })
        }
        "s_call_b64" => {
            let (link, target) = (operand(0)?, relative(operand(1)?)?);
            Instruction::steering(Class::Branch, move |wave, context| {
                wave.set(&link, context.image + next);
                wave.pc = context.image.wrapping_add(target);
                Ok(Flow::Jump)
            })
        }
        "s_nop" | "s_delay_alu" | "s_wait_alu" | "s_waitcnt_depctr" => hint(Class::Wait),
        "s_sleep" | "s_sleep_var" => Instruction::checked(Class::Wait, |_, context| {
            if let Some(live) = context.world.live() {
                live.polls += 1;
                live.memory.forget();
            }
            Ok(())
        }),
        // Nothing can be read too early after a store, an export or an image instruction.
        "s_waitcnt_vscnt" | "s_wait_storecnt" | "s_wait_expcnt" | "s_wait_samplecnt"
        | "s_wait_bvhcnt" => hint(Class::Wait),
        "s_clause"
        | "s_setprio"
        | "s_inst_prefetch"
        | "s_set_inst_prefetch_distance"
        | "s_dcache_inv"
        | "s_dcache_inv_vol"
        | "s_dcache_wb"
        | "s_dcache_wb_vol"
        | "s_gl1_inv"
        | "s_wakeup"
        | "s_version"
        | "s_incperflevel"
        | "s_decperflevel"
        | "s_ttracedata"
        | "s_ttracedata_imm"
        | "s_icache_inv" => hint(Class::Other),
        name if name.contains("_prefetch_") => hint(Class::Other),
        "s_sendmsg" if syntax.value("sendmsg")? == "MSG_DEALLOC_VGPRS" => hint(Class::Other),
        "s_sendmsg" if syntax.value("sendmsg")? == "MSG_INTERRUPT" => {
            Instruction::checked(Class::Other, |wave, context| {
                if let Some(live) = context.world.live() {
                    live.memory.host().interrupt(wave.scalars[M0]);
                }
                Ok(())
            })
        }
        name if name.starts_with("s_wait") && !site.is_strict => hint(Class::Wait),
        name if name.starts_with("s_wait") => wait(syntax)?,
        name => {
            let taken = condition(name)?;
            let target = relative(operand(0)?)?;
            Instruction::steering(Class::Branch, move |wave, context| {
                if !taken(wave) {
                    return Ok(Flow::Next);
                }
                wave.pc = context.image.wrapping_add(target);
                Ok(Flow::Jump)
            })
        }
    })
}

fn condition(name: &str) -> Option<fn(&Wave) -> bool> {
    Some(match name {
        "s_branch" => |_| true,
        "s_cbranch_scc0" => |wave| !wave.scc(),
        "s_cbranch_scc1" => |wave| wave.scc(),
        "s_cbranch_vccz" => |wave| wave.mask(VCC) == 0,
        "s_cbranch_vccnz" => |wave| wave.mask(VCC) != 0,
        "s_cbranch_execz" => |wave| wave.exec() == 0,
        "s_cbranch_execnz" => |wave| wave.exec() != 0,
        _ => return None,
    })
}

fn wait(syntax: &Syntax) -> Option<Instruction> {
    let count = || syntax.operands.first()?.integer();
    let (vector, lds, scalar) = match syntax.name {
        "s_waitcnt" if syntax.operands.is_empty() => {
            syntax.number("expcnt");
            let shared = syntax.number("lgkmcnt");
            (syntax.number("vmcnt"), shared, shared)
        }
        "s_wait_idle" => (Some(0), Some(0), Some(0)),
        "s_wait_loadcnt" => (Some(count()?), None, None),
        "s_wait_dscnt" => (None, Some(count()?), None),
        "s_wait_kmcnt" => (None, None, Some(count()?)),
        "s_wait_loadcnt_dscnt" => (Some(count()? >> 8 & 63), Some(count()? & 63), None),
        "s_wait_storecnt_dscnt" => (None, Some(count()? & 63), None),
        _ => return None,
    };
    let limits = [
        (Counter::Vector, vector),
        (Counter::Lds, lds),
        (Counter::Scalar, scalar),
    ];
    Some(Instruction::checked(Class::Wait, move |wave, context| {
        for (counter, left) in limits {
            if let Some(left) = left {
                wave.waits.wait(counter, left as usize);
            }
        }
        wave.waits.arrived.drain(..).try_for_each(|transfer| {
            context
                .world
                .store_lds(transfer.address, transfer.size, transfer.value)
        })
    }))
}
