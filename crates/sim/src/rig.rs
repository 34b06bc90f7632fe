//! The least driver that can feed a [`Processor`], for tests and benchmarks.

#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU8, Ordering};

use crate::process::{Allocation, Host, Processor};
use crate::{Arg, Error, Kernel, Launch, Module};

/// A module loaded in this process, with its buffers.
pub struct Rig {
    processor: Processor,
    module: Module,
    image: u64,
    /// Each buffer's addresses, and the memory around them.
    buffers: Vec<(Range<u64>, Box<[AtomicU8]>)>,
    interrupts: Mutex<Vec<u32>>,
}

impl Rig {
    /// Loads a module on a processor that uses at most so many threads.
    pub fn new(module: &Module, threads: usize) -> Result<Self, Error> {
        let mut processor = Processor::new(module.target())?;
        processor.threads = threads.max(1);
        let mut rig = Self {
            processor,
            module: module.clone(),
            image: 0,
            buffers: Vec::new(),
            interrupts: Mutex::default(),
        };
        rig.image = rig.upload(&module.image.bytes);
        Ok(rig)
    }

    /// Allocates a buffer with these contents.
    pub fn upload(&mut self, bytes: &[u8]) -> u64 {
        const ALIGNMENT: usize = 256;
        let memory: Box<[_]> = (0..bytes.len() + ALIGNMENT)
            .map(|_| AtomicU8::new(0))
            .collect();
        let start = memory
            .as_ptr()
            .expose_provenance()
            .next_multiple_of(ALIGNMENT) as u64;
        self.buffers
            .push((start..start + bytes.len() as u64, memory));
        self.write(start, bytes);
        start
    }

    fn cells(&self, address: u64) -> &[AtomicU8] {
        let found = self
            .buffers
            .iter()
            .find(|(range, _)| range.contains(&address));
        found.map_or(&[], |(range, memory)| {
            let first = memory.as_ptr().addr();
            &memory[address as usize - first..range.end as usize - first]
        })
    }

    /// Writes to a buffer, which a running kernel may be reading.
    pub fn write(&self, address: u64, bytes: &[u8]) {
        let cells = self.cells(address).iter().zip(bytes);
        cells.for_each(|(cell, byte)| cell.store(*byte, Ordering::Relaxed));
    }

    /// The bytes from an address to the end of its buffer.
    pub fn read(&self, address: u64) -> Vec<u8> {
        let cells = self.cells(address).iter();
        cells.map(|cell| cell.load(Ordering::Relaxed)).collect()
    }

    /// The value of M0 in each interrupt so far.
    pub fn interrupts(&self) -> Vec<u32> {
        self.interrupts
            .lock()
            .map(|it| it.clone())
            .unwrap_or_default()
    }

    /// Makes a dispatch packet, and returns its address.
    pub fn packet(&mut self, kernel: &Kernel, launch: &Launch, args: &[Arg]) -> Result<u64, Error> {
        let kernargs = self.upload(&launch.kernargs(kernel, args).map_err(Error::Packet)?);
        let object = self.image + kernel.0.descriptor.address;
        let mut packet = launch.packet(kernel);
        packet[32..48].copy_from_slice(&[object, kernargs].map(u64::to_le_bytes).concat());
        Ok(self.upload(&packet))
    }

    /// Runs a packet.
    pub fn dispatch(&self, packet: u64) -> Result<(), Error> {
        if self.cells(packet).len() < 64 {
            return Err(Error::Address(format!("no packet at {packet:#x}")));
        }
        // SAFETY: the packet is there, and buffers are mutable memory that lives as long as `self`.
        unsafe { self.processor.dispatch(self, packet, 0, 0) }
    }
}

impl Host for Rig {
    fn allocation(&self, address: u64) -> Option<Allocation> {
        let mut ranges = self.buffers.iter().map(|(range, _)| range.clone());
        let range = ranges.find(|range| range.contains(&address))?;
        Some(Allocation {
            host: range.start,
            range,
        })
    }

    fn disassemble(&self, address: u64, _: &[u8]) -> Option<(String, usize)> {
        let code = &self.module.kernels().first()?.0.code;
        let index = code.index_of(address.wrapping_sub(self.image))?;
        let next = (index + 1 < code.len()).then(|| code.address(index + 1));
        let size = next.map_or(4, |next| next - code.address(index));
        Some((code.text(index).to_owned(), size as usize))
    }

    fn interrupt(&self, m0: u32) {
        if let Ok(mut interrupts) = self.interrupts.lock() {
            interrupts.push(m0);
        }
    }
}
