//! Streams and events.

use std::ffi::{c_int, c_uint};

use crate::devices::{self, queries};
use crate::handles::{Handle, Handles};
use crate::status::{Result, Status, answer, call};

/// Each with the ordinal of its device.
static STREAMS: Handles<c_int> = Handles::new("stream");
static EVENTS: Handles<c_int> = Handles::new("event");

/// The device that a stream's work goes to.
pub(crate) fn device_of(stream: Handle) -> Result<c_int> {
    match stream {
        // The null stream, `hipStreamLegacy` and `hipStreamPerThread`.
        0..=2 => Ok(devices::current()?.ordinal),
        _ => STREAMS.get(stream),
    }
}

fn create(handles: &Handles<c_int>) -> Result<Handle> {
    Ok(handles.insert(devices::current()?.ordinal))
}

queries! {
    fn hipStreamCreate() -> Handle { create(&STREAMS) }
    fn hipStreamCreateWithFlags(_flags: c_uint) -> Handle { create(&STREAMS) }
    fn hipEventCreate() -> Handle { create(&EVENTS) }
    fn hipEventCreateWithFlags(_flags: c_uint) -> Handle { create(&EVENTS) }
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamDestroy(stream: Handle) -> Status {
    call(|| STREAMS.remove(stream))
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamSynchronize(stream: Handle) -> Status {
    call(|| device_of(stream).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamQuery(stream: Handle) -> Status {
    hipStreamSynchronize(stream)
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamWaitEvent(stream: Handle, event: Handle, _flags: c_uint) -> Status {
    hipEventRecord(event, stream)
}

#[unsafe(no_mangle)]
extern "C" fn hipEventDestroy(event: Handle) -> Status {
    call(|| EVENTS.remove(event))
}

#[unsafe(no_mangle)]
extern "C" fn hipEventRecord(event: Handle, stream: Handle) -> Status {
    call(|| EVENTS.get(event).and(device_of(stream)).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn hipEventSynchronize(event: Handle) -> Status {
    call(|| EVENTS.get(event).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn hipEventQuery(event: Handle) -> Status {
    hipEventSynchronize(event)
}

/// Always zero: the simulator has no clock, and no rate may be derived from it.
#[unsafe(no_mangle)]
unsafe extern "C" fn hipEventElapsedTime(out: *mut f32, start: Handle, stop: Handle) -> Status {
    // SAFETY: HIP's caller passes a pointer that can be written.
    unsafe { answer(out, || EVENTS.get(start).and(EVENTS.get(stop)).map(|_| 0.0)) }
}
