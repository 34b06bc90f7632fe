//! Launching a kernel.

use std::ffi::c_void;
use std::ptr;

use super::api::{Properties, call};
use super::{Kernel, Stream};
use crate::error::ensure_shape;
use crate::{Plain, Result};

/// How many blocks a launch has, and of what size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    grid: [u32; 3],
    block: [u32; 3],
    lds_bytes: u32,
}

impl Geometry {
    /// A grid of that many blocks, each a line of `threads`.
    pub fn new(grid: [u32; 3], threads: u32) -> Self {
        Self::with_block(grid, [threads, 1, 1])
    }

    /// A grid of that many blocks, each of three dimensions.
    pub fn with_block(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self {
            grid,
            block,
            lds_bytes: 0,
        }
    }

    /// Gives each block this much LDS beyond what the kernel declares.
    #[must_use]
    pub fn dynamic_lds(mut self, bytes: u32) -> Self {
        self.lds_bytes = bytes;
        self
    }

    fn check(&self, kernel: &Kernel, device: &Properties) -> Result<()> {
        let (name, limit) = (kernel.name(), kernel.max_block_size());
        let threads = self.block.into_iter().fold(1, u32::saturating_mul);
        ensure_shape!(
            (1..=limit).contains(&threads),
            "{name} takes blocks of 1 to {limit} threads, not {threads}"
        );
        for (axis, blocks) in self.grid.into_iter().enumerate() {
            let limit = max_blocks(device, axis, self.block[axis]);
            let axis = ["x", "y", "z"][axis];
            ensure_shape!(
                blocks <= limit,
                "{name}: {blocks} blocks in {axis}, where {limit} fit"
            );
        }
        Ok(())
    }
}

/// A dispatch counts each axis in threads, in 32 bits.
pub(super) fn max_blocks(device: &Properties, axis: usize, threads: u32) -> u32 {
    device.max_grid[axis].min(u32::MAX / threads)
}

/// A kernel's arguments, laid out as C would. The fields of a struct passed by value can be given
/// one by one, provided that the first has the largest alignment.
#[derive(Clone, Debug, Default)]
pub struct Arguments {
    bytes: Vec<u8>,
}

impl Arguments {
    /// No arguments yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends one. A pointer is a `u64`: see [`Slice::address`](crate::Slice::address).
    #[must_use]
    pub fn with<T: Plain>(mut self, value: T) -> Self {
        let start = self.bytes.len().next_multiple_of(size_of::<T>());
        self.bytes.resize(start, 0);
        value.append_to(&mut self.bytes);
        self
    }
}

// `HIP_LAUNCH_PARAM_*`, which are casts, so that bindgen leaves them out.
const BUFFER_POINTER: *mut c_void = ptr::without_provenance_mut(1);
const BUFFER_SIZE: *mut c_void = ptr::without_provenance_mut(2);
const END: *mut c_void = ptr::without_provenance_mut(3);

impl Stream {
    /// Queues a kernel, after checking the geometry and the size of the arguments against its code
    /// object. An empty grid does nothing.
    ///
    /// # Safety
    /// A kernel can write anywhere that the device can, which includes the host's memory. The
    /// arguments must be of the types that it declares, and with them and this geometry it must
    /// touch only memory that it may, and that stays until it has finished.
    #[doc(alias = "hipModuleLaunchKernel")]
    pub unsafe fn launch(
        &self,
        kernel: &Kernel,
        geometry: Geometry,
        arguments: &Arguments,
    ) -> Result<()> {
        let context = &self.device().context;
        let name = kernel.name();
        ensure_shape!(
            context.is(kernel.context()),
            "{name} is loaded on another device"
        );
        geometry.check(kernel, &context.properties)?;

        let mut bytes = arguments.bytes.clone();
        let (given, mut size) = (bytes.len(), kernel.argument_bytes());
        // A struct may end in padding.
        ensure_shape!(
            (given..=given.next_multiple_of(8)).contains(&size),
            "{name} takes {size} bytes of arguments, not {given}"
        );
        bytes.resize(size, 0);
        if geometry.grid.contains(&0) {
            return Ok(());
        }

        let mut extra = [
            BUFFER_POINTER,
            bytes.as_mut_ptr().cast(),
            BUFFER_SIZE,
            (&raw mut size).cast(),
            END,
        ];
        let ([gx, gy, gz], [bx, by, bz]) = (geometry.grid, geometry.block);
        let (function, lds, extra) = (kernel.handle(), geometry.lds_bytes, extra.as_mut_ptr());
        // SAFETY: the handles are live and of one device, and HIP copies the arguments before it
        // returns. What the kernel does is the caller's promise.
        self.calling(|api| unsafe {
            call!(
                api,
                hipModuleLaunchKernel(
                    function,
                    gx,
                    gy,
                    gz,
                    bx,
                    by,
                    bz,
                    lds,
                    self.handle,
                    ptr::null_mut(),
                    extra
                )
            )
        })
    }
}
