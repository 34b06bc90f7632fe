//! The calls on a render node. Numbers and structs are those of Linux's `drm/drm.h` and `drm/amdgpu_drm.h`.

use std::ffi::c_void;

use super::buffers;
use super::call::{Answer, argument};
use super::device::{CLOCK_HERTZ, Device};
use super::memory::{self, Block};
use crate::Gpu;

#[repr(C)]
struct Text {
    size: usize,
    bytes: *mut u8,
}

#[repr(C)]
struct Version {
    numbers: [i32; 3],
    texts: [Text; 3],
}

#[repr(C)]
struct Query {
    answer: *mut u8,
    size: u32,
    query: u32,
}

#[repr(C)]
struct Import {
    key: u32,
    flags: u32,
    file: i32,
}

#[repr(C)]
struct Mapping {
    key: u32,
    padding: u32,
    operation: u32,
    flags: u32,
    address: u64,
    offset: u64,
    size: u64,
}

/// # Safety
/// `argument` must be the struct of that call.
pub(super) unsafe fn ioctl(
    device: &Device,
    gpu: usize,
    number: u8,
    argument: *mut c_void,
) -> Answer {
    match number {
        0x00 => {
            let version = argument!(argument as Version);
            version.numbers = [3, 57, 0];
            for (room, text) in version.texts.iter_mut().zip(["amdgpu", "0", "AMD GPU"]) {
                // SAFETY: the caller has that much room, which is none when it first asks for the sizes.
                unsafe { fill(room.bytes, room.size, text.as_bytes()) };
                room.size = text.len();
            }
        }
        // Whether the client is authenticated, and closing a buffer's handle.
        0x05 | 0x09 => {}
        0x2e => {
            let import = argument!(argument as Import);
            import.key = buffers::import(import.file)?;
        }
        // The offset at which `mmap` finds a buffer.
        0x41 => {
            let value = argument!(argument as u64);
            *value = buffers::handle(*value as u32);
        }
        0x48 => map(device, argument!(argument as Mapping))?,
        0x45 => {
            let query = argument!(argument as Query);
            let words = match query.query {
                // Whether the GPU works.
                0x00 => vec![1],
                0x16 => device_info(&device.gpus[gpu].description),
                _ => Vec::new(),
            };
            let bytes: Vec<_> = words.into_iter().flat_map(u32::to_ne_bytes).collect();
            // SAFETY: the caller has that much room.
            unsafe { fill(query.answer, query.size as usize, &bytes) };
        }
        _ => return Err(libc::EINVAL),
    }
    Ok(())
}

fn map(device: &Device, mapping: &Mapping) -> Answer {
    let Mapping {
        key,
        offset,
        address,
        size,
        ..
    } = *mapping;
    match mapping.operation {
        1 => {
            // SAFETY: the runtime has reserved these addresses.
            unsafe { device.buffers.map(key, offset, address, size) }?;
            device.memory.insert(address, Block::at(address, size));
        }
        2 => {
            device.memory.remove(address);
            // SAFETY: as above. This lets go of the buffer.
            unsafe { memory::map(address as _, size as _, libc::MAP_FIXED) };
        }
        _ => return Err(libc::EINVAL),
    }
    Ok(())
}

/// Writes as many of the bytes as fit, and zeros after them.
unsafe fn fill(room: *mut u8, size: usize, bytes: &[u8]) {
    if !room.is_null() {
        // SAFETY: the caller has that much room.
        unsafe {
            room.write_bytes(0, size);
            room.copy_from(bytes.as_ptr(), size.min(bytes.len()));
        }
    }
}

/// The start of `drm_amdgpu_info_device`.
fn device_info(gpu: &Gpu) -> Vec<u32> {
    let mut words = vec![0; 35];
    words[0] = gpu.pci.0.into();
    words[3] = gpu.pci.1.into();
    words[4] = match gpu.major() {
        ..=7 => 120,
        8 => 130,
        9 => 141,
        10 => 143,
        11 => 145,
        _ => 152,
    };
    words[7] = (CLOCK_HERTZ / 1000) as u32;
    words[12] = gpu.compute_units;
    words[34] = gpu.integrated.into();
    words
}
