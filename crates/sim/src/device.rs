//! A simulated GPU, as the host sees it.

use std::sync::{Arc, Weak};

use crate::dispatch::{Addresses, Dispatch};
use crate::error::Violation;
use crate::isa::Isa;
use crate::memory::Memory;
use crate::module::{Image, runs_on};
use crate::{Arg, Counters, Error, Kernel, Launch};

/// A simulated GPU with its memory.
pub struct Device {
    processor: String,
    isa: Isa,
    memory: Memory,
    /// Where each module that has run here keeps its constants and variables.
    images: Vec<(Weak<Image>, u64)>,
    /// The last stamp given to a wave.
    stamp: u32,
}

impl Device {
    /// A device with a processor such as `gfx942`.
    pub fn new(processor: &str) -> Result<Self, Error> {
        Ok(Self {
            processor: processor.to_owned(),
            isa: Isa::new(processor)?,
            memory: Memory::default(),
            images: Vec::new(),
            stamp: 0,
        })
    }

    /// The processor's name.
    pub fn target(&self) -> &str {
        &self.processor
    }

    /// The wave size that the processor has by default.
    pub fn wave_size(&self) -> u32 {
        if self.isa.is_rdna() { 32 } else { 64 }
    }

    /// The most LDS that a workgroup may have.
    pub fn lds_bytes(&self) -> u32 {
        self.isa.lds_bytes()
    }

    /// Allocates a buffer and returns its address. Its bytes are `0xff`, which is NaN as a float.
    pub fn alloc(&mut self, size: usize) -> u64 {
        self.memory.alloc(size)
    }

    /// Allocates a buffer with these contents.
    pub fn upload(&mut self, bytes: &[u8]) -> u64 {
        self.memory.upload(bytes)
    }

    /// Frees a buffer. Its address is never used again.
    pub fn free(&mut self, address: u64) -> Result<(), Error> {
        let freed = self.memory.free(address).then_some(());
        freed.ok_or_else(|| Error::Address(format!("no buffer starts at {address:#x}")))
    }

    /// The bytes allocated and not yet freed.
    pub fn allocated(&self) -> usize {
        self.memory.allocated()
    }

    /// The start and size of the buffer that holds an address.
    pub fn buffer_at(&mut self, address: u64) -> Option<(u64, usize)> {
        let (buffer, _) = self.memory.find(address, 0).ok()?;
        Some((buffer.base, buffer.size))
    }

    /// Copies bytes to the device.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Error> {
        let (buffer, offset) = self
            .memory
            .find(address, bytes.len())
            .map_err(|v| refused(*v))?;
        buffer.cells.copy_in(offset, bytes);
        Ok(())
    }

    /// Sets bytes on the device to one value.
    pub fn fill(&mut self, address: u64, value: u8, size: usize) -> Result<(), Error> {
        let (buffer, offset) = self.memory.find(address, size).map_err(|v| refused(*v))?;
        buffer.cells.fill(offset, value, size);
        Ok(())
    }

    /// Copies bytes from the device.
    pub fn read(&mut self, address: u64, size: usize) -> Result<Vec<u8>, Error> {
        let (buffer, offset) = self.memory.find(address, size).map_err(|v| refused(*v))?;
        Ok(buffer.cells.copy_out(offset, size))
    }

    /// Runs a kernel to its end, or to its first fault. `args` are its explicit arguments.
    pub fn launch(
        &mut self,
        kernel: &Kernel,
        launch: &Launch,
        args: &[Arg],
    ) -> Result<Counters, Error> {
        let built_for = &kernel.0.image.processor;
        if !runs_on(built_for, &self.processor) {
            let (code, device) = (built_for.clone(), self.processor.clone());
            return Err(Error::WrongTarget { code, device });
        }
        let kernargs = launch
            .check(kernel, self.isa)
            .and_then(|()| launch.kernargs(kernel, args))
            .map_err(|reason| Error::Launch {
                kernel: kernel.name().to_owned(),
                reason,
            })?;

        let addresses = Addresses {
            image: self.map(&kernel.0.image),
            kernargs: self.memory.upload(&kernargs),
            packet: self.memory.upload(&launch.packet(kernel)),
        };
        let result = Dispatch {
            kernel,
            launch,
            addresses,
        }
        .run(&mut self.memory, &mut self.stamp);
        self.memory.free(addresses.kernargs);
        self.memory.free(addresses.packet);
        let mut buffers = self.memory.take_traffic();
        buffers.remove(&addresses.image);

        let mut counters = result?;
        counters.buffers = buffers;
        Ok(counters)
    }

    /// The address of a module's image, which is copied to the device on first use.
    fn map(&mut self, image: &Arc<Image>) -> u64 {
        for (_, address) in self
            .images
            .extract_if(.., |(image, _)| image.strong_count() == 0)
        {
            self.memory.free(address);
        }
        let image_ref = Arc::downgrade(image);
        if let Some((_, address)) = self
            .images
            .iter()
            .find(|(known, _)| known.ptr_eq(&image_ref))
        {
            return *address;
        }
        let address = self.memory.upload(&image.bytes);
        self.images.push((image_ref, address));
        address
    }
}

fn refused(violation: Violation) -> Error {
    Error::Address(violation.what)
}
