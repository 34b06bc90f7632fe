//! The geometry and the arguments of a launch, and the blocks that the runtime makes of them.

use crate::Kernel;
use crate::isa::Isa;
use crate::wave::{PRIVATE_BASE, SHARED_BASE};

/// How many workgroups to run, and of which shape.
#[derive(Debug, Clone)]
pub struct Launch {
    pub(crate) grid: [u32; 3],
    pub(crate) block: [u32; 3],
    pub(crate) dynamic_lds: u32,
    pub(crate) instruction_limit: u64,
}

impl Launch {
    /// `grid` workgroups of `block` work-items.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self {
            grid,
            block,
            dynamic_lds: 0,
            instruction_limit: 1 << 30,
        }
    }

    /// Adds dynamic LDS to the kernel's own.
    #[must_use]
    pub fn lds_bytes(self, dynamic_lds: u32) -> Self {
        Self {
            dynamic_lds,
            ..self
        }
    }

    /// Sets how many instructions one workgroup may issue before it counts as hung: 2³⁰ by default.
    #[must_use]
    pub fn instruction_limit(self, instruction_limit: u64) -> Self {
        Self {
            instruction_limit,
            ..self
        }
    }

    pub(crate) fn block_size(&self) -> usize {
        self.block
            .iter()
            .fold(1, |all, &size| all.saturating_mul(size as usize))
    }

    /// Says what a real runtime would refuse, or the simulator would get wrong.
    pub(crate) fn check(&self, kernel: &Kernel, isa: Isa) -> Result<(), String> {
        let Self { grid, block, .. } = self;
        let limit = kernel.max_block_size().min(1024);
        let lds = u64::from(kernel.lds_bytes()) + u64::from(self.dynamic_lds);
        if grid.contains(&0) || block.contains(&0) {
            Err(format!(
                "a grid of {grid:?} workgroups of {block:?} is empty"
            ))
        } else if self.block_size() > limit as usize {
            Err(format!(
                "a workgroup of {block:?} is above its limit of {limit} work-items"
            ))
        } else if grid
            .iter()
            .zip(block)
            .any(|(count, size)| count.checked_mul(*size).is_none())
        {
            Err(format!(
                "a grid of {grid:?} workgroups of {block:?} overflows 32 bits"
            ))
        } else if grid[1].max(grid[2]) > 1 << 16 {
            Err(format!(
                "a grid of {grid:?} has over 65536 workgroups in y or z"
            ))
        } else if lds > isa.lds_bytes().into() {
            Err(format!(
                "it needs {lds} bytes of LDS, and the device has {}",
                isa.lds_bytes()
            ))
        } else if kernel.0.descriptor.mode().has_directed_rounding() {
            Err("directed rounding is not implemented".to_owned())
        } else {
            Ok(())
        }
    }

    fn dimensions(&self) -> u64 {
        let last = (0..3).rfind(|&axis| self.grid[axis] * self.block[axis] > 1);
        last.unwrap_or(0) as u64 + 1
    }

    /// The kernel's argument block, with the hidden arguments filled in.
    pub(crate) fn kernargs(&self, kernel: &Kernel, args: &[Arg]) -> Result<Vec<u8>, String> {
        let expected = kernel.arguments().count();
        if args.len() != expected {
            return Err(format!("it takes {expected} arguments, not {}", args.len()));
        }
        // The compiler widens scalar loads, and so reads past the last argument.
        let mut block = vec![0; kernel.0.kernarg_bytes + 64];
        for (index, (bytes, Arg(value))) in kernel.arguments().zip(args).enumerate() {
            if bytes.len() != value.len() {
                let (expected, given) = (bytes.len(), value.len());
                return Err(format!(
                    "argument {index} has {expected} bytes, not {given}"
                ));
            }
            block[bytes].copy_from_slice(value);
        }
        for parameter in &kernel.0.parameters {
            let value = match parameter.hidden.as_deref() {
                Some("block_count_x") => self.grid[0].into(),
                Some("block_count_y") => self.grid[1].into(),
                Some("block_count_z") => self.grid[2].into(),
                Some("group_size_x") => self.block[0].into(),
                Some("group_size_y") => self.block[1].into(),
                Some("group_size_z") => self.block[2].into(),
                Some("grid_dims") => self.dimensions(),
                Some("dynamic_lds_size") => self.dynamic_lds.into(),
                Some("shared_base") => SHARED_BASE >> 32,
                Some("private_base") => PRIVATE_BASE >> 32,
                _ => continue,
            };
            let place = block[parameter.bytes.clone()].iter_mut();
            place
                .zip(value.to_le_bytes())
                .for_each(|(place, byte)| *place = byte);
        }
        Ok(block)
    }

    /// The `hsa_kernel_dispatch_packet_t` that a kernel may read its geometry from.
    pub(crate) fn packet(&self, kernel: &Kernel) -> Vec<u8> {
        let [x, y, z] = self.block;
        let words = [
            (self.dimensions() as u32) << 16,
            x | y << 16,
            z,
            self.grid[0] * x,
            self.grid[1] * y,
            self.grid[2] * z,
            kernel.scratch_bytes(),
            kernel.lds_bytes() + self.dynamic_lds,
        ];
        let mut packet = words.map(u32::to_le_bytes).concat();
        packet.resize(64, 0);
        packet
    }
}

/// The bytes of one kernel argument. A device address is a `u64`.
#[derive(Debug, Clone)]
pub struct Arg(Vec<u8>);

impl From<&[u8]> for Arg {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.to_vec())
    }
}

macro_rules! args_from {
    ($($number:ty),*) => {$(
        impl From<$number> for Arg {
            fn from(value: $number) -> Self {
                Self(value.to_le_bytes().to_vec())
            }
        }
    )*};
}

args_from!(u8, u16, u32, u64, i32, i64, f32, f64);
