//! What the real library does not have: a name, counters, and failures on request.

use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::{env, process, thread};

use rocmkit_sim::{Class, Counters, Error};

use crate::status::{INVALID_VALUE, Result, failure};

/// How many launches of a thread are kept for its counters.
const HISTORY: usize = 256;

thread_local! {
    /// This thread's launches since the last reset, or `None` once they were too many.
    static LAUNCHES: RefCell<Option<Vec<Counters>>> = const { RefCell::new(Some(Vec::new())) };
}

/// Runs a launch and counts it, unless `ROCMKIT_SIM_FAIL` asks for a broken GPU.
pub(crate) fn run(launch: impl FnOnce() -> std::result::Result<Counters, Error>) -> Result {
    match env::var("ROCMKIT_SIM_FAIL").unwrap_or_default().as_str() {
        "" => {}
        "wrong" => return Ok(()),
        // As ROCr does on a memory fault.
        "abort" => process::abort(),
        "hang" => loop {
            thread::park();
        },
        other => {
            let text = format!("ROCMKIT_SIM_FAIL is `{other}`, not wrong, abort or hang");
            return Err(failure(INVALID_VALUE, text));
        }
    }
    let counters = launch()?;
    LAUNCHES.with_borrow_mut(|launches| match launches {
        Some(launches) if launches.len() < HISTORY => launches.push(counters),
        _ => *launches = None,
    });
    Ok(())
}

/// Marks this library as the simulator.
#[unsafe(no_mangle)]
extern "C" fn rocmkit_simulator() -> *const c_char {
    c"rocmkit simulator".as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn rocmkit_sim_reset_counters() {
    LAUNCHES.set(Some(Vec::new()));
}

/// A total over this thread's launches since the last reset, or `u64::MAX` if there is none.
///
/// `buffer` is null, or the start of the buffer whose bytes are asked for.
#[unsafe(no_mangle)]
unsafe extern "C" fn rocmkit_sim_counter(name: *const c_char, buffer: u64) -> u64 {
    // SAFETY: the caller passes null or a C string.
    let name = (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) });
    let total = LAUNCHES.with_borrow(|launches| {
        let read = counter(name?.to_str().ok()?, buffer != 0)?;
        Some(
            launches
                .as_ref()?
                .iter()
                .map(|counters| read(counters, buffer))
                .sum(),
        )
    });
    total.unwrap_or(u64::MAX)
}

fn counter(name: &str, of_buffer: bool) -> Option<fn(&Counters, u64) -> u64> {
    Some(match name {
        "bytes_read" if of_buffer => |it, buffer| it.buffer(buffer).read(),
        "bytes_written" if of_buffer => |it, buffer| it.buffer(buffer).written(),
        _ if of_buffer => return None,
        "launches" => |_, _| 1,
        "instructions" => |it, _| it.instructions(),
        "matrix_instructions" => |it, _| it.class(Class::Matrix),
        "scratch_instructions" => |it, _| it.class(Class::Scratch),
        "matrix_flops" => |it, _| it.matrix_flops(),
        "bytes_read" => |it, _| it.bytes_read(),
        "bytes_written" => |it, _| it.bytes_written(),
        "bytes_128" => |it, _| it.bytes_by_width(16),
        "lds_cycles" => |it, _| it.lds_cycles(),
        "lds_conflicts" => |it, _| it.lds_conflicts(),
        "main_loop_instructions" => |it, _| it.main_loop().map_or(0, |body| body.instructions()),
        "main_loop_matrix_flops" => |it, _| it.main_loop().map_or(0, |body| body.matrix_flops()),
        _ => return None,
    })
}
