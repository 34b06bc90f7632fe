//! The packets of a compute queue, as in the HSA specification and ROCr's `amd_hsa_signal.h` and `amd_hsa_queue.h`.

use std::sync::atomic::{AtomicBool, AtomicU16, Ordering::SeqCst};

use rocmkit_sim::process::{Allocation, Host};

use super::comgr::Disassembler;
use super::device::Device;
use super::queues::Ring;
use super::symbols;
use crate::report::Event;
use crate::{Fault, Kernels};

const PACKET_BYTES: u64 = 64;

// The types of a packet.
const VENDOR: u8 = 0;
const INVALID: u8 = 1;
const DISPATCH: u8 = 2;
const BARRIER_AND: u8 = 3;
const BARRIER_OR: u8 = 5;

// Offsets in a signal.
const VALUE: u64 = 8;
const MAILBOX: u64 = 16;
const EVENT: u64 = 24;
const STARTED: u64 = 32;
const ENDED: u64 = 40;

/// The offset of the read pointer in a queue.
const READ_POINTER: u64 = 128;

pub(super) fn step(ring: &Ring, position: u64) -> Result<Option<u64>, Fault> {
    let device = ring.device;
    let address = ring.start + position * PACKET_BYTES % ring.size;
    // SAFETY: it lies in the ring. The runtime writes a packet's header last.
    let header = unsafe { AtomicU16::from_ptr(address as _) };
    let kind = header.load(SeqCst) as u8;
    if kind == INVALID {
        return Ok(None);
    }
    // SAFETY: a valid packet is the GPU's until the read pointer passes it.
    let packet = unsafe { (address as *const [u64; 8]).read() };
    let value = |signal: u64| Ok(device.memory.long(signal + VALUE)?.load(SeqCst) as i64);
    let values = || -> Result<Vec<i64>, Fault> {
        let signals = packet[1..6].iter().filter(|&&it| it != 0);
        signals.map(|&it| value(it)).collect()
    };
    let started = device.clock();
    let mut completion = packet[7];
    let is_done = match (kind, (packet[0] >> 16) as u8) {
        (DISPATCH, _) => dispatch(ring, address, packet[4], position).map(|()| true)?,
        (BARRIER_AND, _) => values()?.iter().all(|&it| it == 0),
        (BARRIER_OR, _) => values().map(|it| it.is_empty() || it.contains(&0))?,
        // Before Vega the packet is PM4 itself, and has no signal.
        (VENDOR, _) if device.gpus[ring.gpu].description.major() < 9 => {
            completion = 0;
            true
        }
        // PM4 commands, which the runtime uses to flush caches.
        (VENDOR, 1) => true,
        // A barrier on a signal's value.
        (VENDOR, 2) if packet[1] == 0 => true,
        (VENDOR, 2) => {
            let (found, wanted) = (value(packet[1])? & packet[3] as i64, packet[2] as i64);
            match packet[4] as u32 {
                0 => found == wanted,
                1 => found != wanted,
                2 => found < wanted,
                _ => found >= wanted,
            }
        }
        (kind, format) => {
            return Err(Fault::unsupported(format!(
                "the virtual GPU has no AQL packet of type {kind} and format {format}"
            )));
        }
    };
    if !is_done {
        return Ok(None);
    }
    header.store(INVALID.into(), SeqCst);
    // Whoever is woken may look at the read pointer.
    ring.read().store(position + 1, SeqCst);
    if completion != 0 {
        complete(device, completion, started)?;
    }
    Ok(Some(position + 1))
}

fn complete(device: &Device, signal: u64, started: u64) -> Result<(), Fault> {
    let field = |offset| device.memory.long(signal + offset);
    field(STARTED)?.store(started, SeqCst);
    field(ENDED)?.store(device.clock(), SeqCst);
    // Once its value has changed, the signal may be freed.
    let (mailbox, event) = (field(MAILBOX)?.load(SeqCst), field(EVENT)?.load(SeqCst));
    field(VALUE)?.fetch_sub(1, SeqCst);
    if mailbox != 0 {
        device.events.set(event as u32);
    }
    Ok(())
}

fn dispatch(ring: &Ring, packet: u64, kernel: u64, id: u64) -> Result<(), Fault> {
    let (device, gpu) = (ring.device, &ring.device.gpus[ring.gpu]);
    let name = || symbols::kernel_at(&device.memory, kernel);
    let only_loads = device.kernels == Kernels::Skip;
    // ROCr's own kernels have no name.
    if only_loads && name().is_some_and(|it| !it.starts_with("__amd_rocclr_")) {
        device.tell(&Event::Skipped);
        return Ok(());
    }
    let run = || {
        let lacking =
            |why: &String| Fault::unsupported(format!("{why}; --load-only needs no simulator"));
        let processor = gpu.processor.as_ref().map_err(lacking)?;
        let open = || Disassembler::open(gpu.description.target.processor());
        let disassembler = gpu
            .disassembler
            .get_or_init(open)
            .as_ref()
            .map_err(lacking)?;
        let launch = Launch {
            device,
            disassembler,
            calls_the_host: AtomicBool::new(false),
        };
        let queue = ring.read_pointer - READ_POINTER;
        // SAFETY: the packet is valid, and every allocation is mapped until the runtime frees it.
        let result = unsafe { processor.dispatch(&launch, packet, queue, id) };
        result.map_err(|error| match error {
            rocmkit_sim::Error::Kernel { fault, .. }
                if fault != rocmkit_sim::Fault::UnknownInstruction =>
            {
                Fault::of_program(error.to_string())
            }
            _ => Fault::unsupported(error.to_string()),
        })
    };
    match run() {
        // The runtime's own kernel is skipped too, if it cannot be simulated.
        Err(fault) if only_loads && fault.unsupported => Ok(()),
        result => result.map_err(|fault| Fault {
            kernel: name(),
            ..fault
        }),
    }
}

/// The driver, as the simulator sees it.
struct Launch<'a> {
    device: &'a Device,
    disassembler: &'a Disassembler,
    calls_the_host: AtomicBool,
}

impl Drop for Launch<'_> {
    fn drop(&mut self) {
        let count = usize::from(*self.calls_the_host.get_mut());
        self.device.calling_the_host.fetch_sub(count, SeqCst);
    }
}

impl Host for Launch<'_> {
    fn allocation(&self, address: u64) -> Option<Allocation> {
        self.device.memory.find(address)
    }

    fn disassemble(&self, address: u64, bytes: &[u8]) -> Option<(String, usize)> {
        self.device.memory.mark_code(address);
        self.disassembler.instruction(address, bytes)
    }

    fn interrupt(&self, message: u32) {
        if !self.calls_the_host.swap(true, SeqCst) {
            self.device.calling_the_host.fetch_add(1, SeqCst);
        }
        self.device.events.interrupt(message);
    }
}
