//! Allocating, copying and filling device memory.

use std::ffi::{c_int, c_void};
use std::sync::MutexGuard;
use std::{ptr, slice};

use rocmkit_sim::Device;

use crate::devices::{self, MEMORY_BYTES, queries};
use crate::handles::{Handle, lock};
use crate::status::{INVALID_VALUE, OUT_OF_MEMORY, Result, Status, answer, call, failure, require};
use crate::streams;

// `hipMemcpyKind`.
const HOST_TO_HOST: c_int = 0;
const HOST_TO_DEVICE: c_int = 1;
const DEVICE_TO_HOST: c_int = 2;
const DEVICE_TO_DEVICE: c_int = 3;
const BY_ADDRESS: c_int = 4;

/// The device that has a buffer at an address. That is usually the current one.
fn owner(address: u64) -> Result<MutexGuard<'static, Device>> {
    let candidates = [devices::current()?].into_iter().chain(devices::all()?);
    let mut locked = candidates.map(|gpu| lock(&gpu.device));
    let found = locked.find_map(|mut device| device.buffer_at(address).map(|_| device));
    found.ok_or_else(|| {
        failure(
            INVALID_VALUE,
            format!("{address:#x} is in no device buffer"),
        )
    })
}

fn allocate(size: usize) -> Result<u64> {
    let mut device = lock(&devices::current()?.device);
    let free = MEMORY_BYTES.saturating_sub(device.allocated());
    match size {
        0 => Ok(0),
        _ if size <= free => Ok(device.alloc(size)),
        _ => Err(failure(
            OUT_OF_MEMORY,
            format!("{size} bytes do not fit in {free}"),
        )),
    }
}

queries! {
    fn hipMalloc(size: usize) -> u64 { allocate(size) }
}

#[unsafe(no_mangle)]
extern "C" fn hipFree(address: u64) -> Status {
    call(|| {
        if address == 0 {
            Ok(())
        } else {
            Ok(owner(address)?.free(address)?)
        }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipMemGetAddressRange(base: *mut u64, size: *mut usize, at: u64) -> Status {
    let range = || owner(at).map(|mut device| device.buffer_at(at).unwrap_or_default());
    // SAFETY: HIP's caller passes pointers that can be written.
    unsafe { answer(base, || Ok(range()?.0)).max(answer(size, || Ok(range()?.1))) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipMemcpyAsync(
    to: *mut c_void,
    from: *const c_void,
    size: usize,
    kind: c_int,
    stream: Handle,
) -> Status {
    call(|| {
        streams::device_of(stream)?;
        if size == 0 {
            return Ok(());
        }
        require(to).and(require(from))?;
        let (target, source) = (to as u64, from as u64);
        let (from_device, to_device) = match kind {
            HOST_TO_HOST => (false, false),
            HOST_TO_DEVICE => (false, true),
            DEVICE_TO_HOST => (true, false),
            DEVICE_TO_DEVICE => (true, true),
            BY_ADDRESS => [source, target]
                .map(|address| owner(address).is_ok())
                .into(),
            _ => return Err(failure(INVALID_VALUE, format!("{kind} is no kind of copy"))),
        };
        let bytes = match from_device {
            true => owner(source)?.read(source, size)?,
            // SAFETY: HIP's caller passes `size` bytes of host memory.
            false => unsafe { slice::from_raw_parts(from.cast::<u8>(), size) }.to_vec(),
        };
        match to_device {
            true => owner(target)?.write(target, &bytes)?,
            // SAFETY: HIP's caller passes room for `size` bytes.
            false => unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), to.cast(), size) },
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipMemcpy(
    to: *mut c_void,
    from: *const c_void,
    size: usize,
    kind: c_int,
) -> Status {
    // SAFETY: the same contract.
    unsafe { hipMemcpyAsync(to, from, size, kind, 0) }
}

macro_rules! copies {
    ($($kind:ident: $blocking:ident, $queued:ident;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $blocking(to: *mut c_void, from: *const c_void, size: usize) -> Status {
            // SAFETY: the same contract.
            unsafe { hipMemcpy(to, from, size, $kind) }
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $queued(
            to: *mut c_void,
            from: *const c_void,
            size: usize,
            stream: Handle,
        ) -> Status {
            // SAFETY: the same contract.
            unsafe { hipMemcpyAsync(to, from, size, $kind, stream) }
        }
    )*};
}

copies! {
    HOST_TO_DEVICE: hipMemcpyHtoD, hipMemcpyHtoDAsync;
    DEVICE_TO_HOST: hipMemcpyDtoH, hipMemcpyDtoHAsync;
    DEVICE_TO_DEVICE: hipMemcpyDtoD, hipMemcpyDtoDAsync;
}

#[unsafe(no_mangle)]
extern "C" fn hipMemsetD8Async(address: u64, value: u8, size: usize, stream: Handle) -> Status {
    call(|| {
        streams::device_of(stream)?;
        if size == 0 {
            Ok(())
        } else {
            Ok(owner(address)?.fill(address, value, size)?)
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMemsetD8(address: u64, value: u8, size: usize) -> Status {
    hipMemsetD8Async(address, value, size, 0)
}

#[unsafe(no_mangle)]
extern "C" fn hipMemsetAsync(address: u64, value: c_int, size: usize, stream: Handle) -> Status {
    hipMemsetD8Async(address, value as u8, size, stream)
}

#[unsafe(no_mangle)]
extern "C" fn hipMemset(address: u64, value: c_int, size: usize) -> Status {
    hipMemsetAsync(address, value, size, 0)
}
