//! The calls on `/dev/kfd`. Numbers and structs are those of Linux's `linux/kfd_ioctl.h`, as far as they are used.

use std::ffi::c_void;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use rocmkit_sim::process::{PRIVATE_BASE, SHARED_BASE};

use super::call::{Answer, argument};
use super::device::{CLOCK_HERTZ, Device};
use super::memory::{self, Block};
use super::queues::{Queues, Ring};
use super::{aql, buffers, events, sdma};
use crate::machine::gpu_id;

pub(super) const GET_VERSION: u8 = 0x01;

#[repr(C)]
struct CreateQueue {
    ring: u64,
    write_pointer: u64,
    read_pointer: u64,
    doorbell_offset: u64,
    ring_size: u32,
    gpu_id: u32,
    kind: u32,
    percentage: u32,
    priority: u32,
    queue_id: u32,
}

#[repr(C)]
struct Apertures {
    lds: [u64; 2],
    scratch: [u64; 2],
    memory: [u64; 2],
    gpu_id: u32,
}

#[repr(C)]
struct List<T> {
    items: *mut T,
    count: u32,
}

#[repr(C)]
struct CreateEvent {
    page_offset: u64,
    trigger_data: u32,
    kind: u32,
    auto_reset: u32,
    node_id: u32,
    event_id: u32,
    slot: u32,
}

#[repr(C)]
struct EventData {
    /// Of a signal event: the age that the runtime last saw, or 0.
    age: u64,
    rest: [u64; 4],
    event_id: u32,
}

#[repr(C)]
struct WaitEvents {
    events: *mut EventData,
    count: u32,
    for_all: u32,
    milliseconds: u32,
    timed_out: u32,
}

#[repr(C)]
struct Allocate {
    address: u64,
    size: u64,
    handle: u64,
    mmap_offset: u64,
    gpu_id: u32,
    flags: u32,
}

#[repr(C)]
struct Map {
    handle: u64,
    gpu_ids: u64,
    count: u32,
    succeeded: u32,
}

#[repr(C)]
struct AvailableMemory {
    bytes: u64,
    gpu_id: u32,
}

#[repr(C)]
struct Tiling {
    tables: [*mut u32; 2],
    lengths: [u32; 2],
}

#[repr(C)]
struct Export {
    handle: u64,
    flags: u32,
    file: i32,
}

/// # Safety
/// `argument` must be the struct of that call.
pub(super) unsafe fn ioctl(
    device: &'static Device,
    queues: &Queues,
    number: u8,
    argument: *mut c_void,
) -> Answer {
    match number {
        GET_VERSION => *argument!(argument as [u32; 2]) = [1, 15],
        0x02 => create_queue(device, queues, argument!(argument as CreateQueue))?,
        0x03 => queues.destroy(*argument!(argument as u32)),
        // The clocks of the GPU, the CPU and the system, and the last one's rate.
        0x05 => {
            let now = device.clock();
            *argument!(argument as [u64; 4]) = [now, now, now, CLOCK_HERTZ];
        }
        0x08 => create_event(device, argument!(argument as CreateEvent))?,
        0x09 => device.events.destroy(*argument!(argument as u32)),
        0x0a => device.events.set(*argument!(argument as u32)),
        0x0b => device.events.reset(*argument!(argument as u32)),
        0x0c => wait(device, argument!(argument as WaitEvents)),
        0x12 => tiling(argument!(argument as Tiling)),
        0x14 => apertures(device, argument!(argument as List<Apertures>)),
        0x16 => allocate(device, argument!(argument as Allocate))?,
        0x17 => free(device, queues, *argument!(argument as u64)),
        // Every GPU sees every allocation, so mapping and unmapping have nothing to do.
        0x18 | 0x19 => {
            let map = argument!(argument as Map);
            map.succeeded = map.count;
        }
        0x21 => xnack(device, argument!(argument as i32))?,
        0x23 => {
            let available = argument!(argument as AvailableMemory);
            available.bytes = vram_free(device, device.index(available.gpu_id)?);
        }
        0x24 => {
            let export = argument!(argument as Export);
            let key = buffers::key(export.handle).ok_or(libc::EINVAL)?;
            export.file = device.buffers.export(key)?;
        }
        // Cache policy, queue priority, scratch, trap handler, address space, CU mask, grid barriers and debugging.
        0x04 | 0x07 | 0x11 | 0x13 | 0x15 | 0x1a | 0x1e | 0x25 => {}
        _ => return Err(libc::EINVAL),
    }
    Ok(())
}

fn create_queue(device: &'static Device, queues: &Queues, queue: &mut CreateQueue) -> Answer {
    let gpu = device.index(queue.gpu_id)?;
    let engine = match queue.kind {
        2 => aql::step,
        // Before Vega the copy engine has other packets. Refused its queue, the runtime copies with kernels.
        1 | 3 | 4 if device.gpus[gpu].description.major() >= 9 => sdma::step,
        _ => return Err(libc::EINVAL),
    };
    let ring = Ring {
        device,
        gpu,
        start: queue.ring,
        size: queue.ring_size.into(),
        read_pointer: queue.read_pointer,
        write_pointer: queue.write_pointer,
    };
    queue.queue_id = queues.create(ring, engine)?;
    // The queue's thread watches the write pointer, so all queues can share one doorbell.
    queue.doorbell_offset = 0;
    Ok(())
}

fn create_event(device: &Device, event: &mut CreateEvent) -> Answer {
    // A signal, or a debugger's event.
    let has_slot = matches!(event.kind, 0 | 5);
    let id = device.events.create(has_slot, event.auto_reset != 0)?;
    (event.event_id, event.trigger_data) = (id, id);
    event.slot = id.min(events::SLOTS);
    // The runtime takes any offset but 0 to mean that there is a page of slots.
    event.page_offset = u64::from(has_slot) << 63;
    Ok(())
}

fn wait(device: &Device, wait: &mut WaitEvents) {
    let count = wait.count as usize;
    // SAFETY: the runtime passes that many.
    let data = (0..count).map(|index| unsafe { &mut *wait.events.add(index) });
    let mut events: Vec<_> = data.map(|it| (it.event_id, &mut it.age)).collect();
    let timeout = Duration::from_millis(wait.milliseconds.into());
    wait.timed_out = (!device.events.wait(&mut events, wait.for_all != 0, timeout)).into();
}

/// The layouts of images before Vega, and of their banks. Here every layout is linear.
fn tiling(tiling: &mut Tiling) {
    const LINEAR_ALIGNED: u32 = 1 << 2;
    for (table, (length, entry)) in [(32, LINEAR_ALIGNED), (16, 0)].into_iter().enumerate() {
        tiling.lengths[table] = tiling.lengths[table].min(length);
        for index in 0..tiling.lengths[table] as usize {
            // SAFETY: the runtime has room for that many.
            unsafe { tiling.tables[table].add(index).write(entry) };
        }
    }
}

fn apertures(device: &Device, list: &mut List<Apertures>) {
    let room = list.count as usize;
    for index in 0..room.min(device.gpus.len()) {
        let apertures = Apertures {
            lds: [SHARED_BASE, SHARED_BASE | 0xffff_ffff],
            scratch: [PRIVATE_BASE, PRIVATE_BASE | 0xffff_ffff],
            memory: [1 << 24, (1 << 47) - 1],
            gpu_id: gpu_id(index),
        };
        // SAFETY: the runtime has room for that many.
        unsafe { list.items.add(index).write(apertures) };
    }
    list.count = device.gpus.len() as u32;
}

fn vram_free(device: &Device, gpu: usize) -> u64 {
    let total = device.gpus[gpu].description.vram_bytes;
    total.saturating_sub(device.memory.vram_used(gpu) + device.buffers.vram_used(gpu))
}

fn allocate(device: &Device, request: &mut Allocate) -> Answer {
    const VRAM: u32 = 1;
    const PINNED: u32 = 4;
    let (gpu, address, size) = (device.index(request.gpu_id)?, request.address, request.size);
    let vram = (request.flags & VRAM != 0).then_some(gpu);
    if vram.is_some_and(|gpu| size > vram_free(device, gpu)) {
        return Err(libc::ENOMEM);
    }
    if address == 0 {
        request.handle = buffers::handle(device.buffers.create(size, vram)?);
        return Ok(());
    }
    let host = if request.flags & PINNED != 0 {
        request.mmap_offset
    // SAFETY: the runtime has reserved these addresses for this allocation.
    } else if unsafe { memory::map(address as _, size as _, libc::MAP_FIXED) } == libc::MAP_FAILED {
        return Err(libc::ENOMEM);
    } else {
        address
    };
    let block = Block {
        host,
        vram,
        ..Block::at(address, size)
    };
    device.memory.insert(address, block);
    (request.handle, request.mmap_offset) = (address, address);
    Ok(())
}

/// The runtime gives the addresses back to the system itself.
fn free(device: &Device, queues: &Queues, handle: u64) {
    if let Some(key) = buffers::key(handle) {
        return device.buffers.free(key);
    }
    // `hipDeviceReset` frees what its last kernels use, which a real GPU has long finished.
    // But a kernel that calls `free` waits for this very call.
    if device.memory.is_vram(handle) && device.calling_the_host.load(SeqCst) == 0 {
        queues.drain(Duration::from_secs(1));
    }
    if device.memory.remove(handle).is_some_and(|it| it.holds_code) {
        for processor in device.gpus.iter().flat_map(|it| &it.processor) {
            processor.forget_code();
        }
    }
}

/// A negative mode asks which is set. The driver retries page faults on gfx9 only.
fn xnack(device: &Device, mode: &mut i32) -> Answer {
    let mut majors = device.gpus.iter().map(|it| it.description.major());
    match *mode {
        ..=-1 => *mode = device.xnack.load(SeqCst).into(),
        1.. if majors.any(|it| it > 9) => return Err(libc::EPERM),
        _ => device.xnack.store(*mode > 0, SeqCst),
    }
    Ok(())
}
