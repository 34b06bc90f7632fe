//! How many waves of a kernel fit on a SIMD, by the rules of LLVM's AMDGPU back end.

use std::fmt;

use crate::Facts;

/// SIMDs that share one pool of LDS: a compute unit, or on RDNA a pair of them.
const SIMDS: u32 = 4;
const MAX_WORKGROUP_SIZE: u32 = 1024;

/// What a kernel takes, as its metadata states it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelUsage {
    vgprs: u32,
    sgprs: u32,
    lds_bytes: u32,
    workgroup_size: u32,
    wave_size: Option<u32>,
    whole_blocks: bool,
}

impl KernelUsage {
    /// A kernel with this `.vgpr_count` (which includes accumulator registers), no LDS, and
    /// workgroups of 256 at the target's default wave size.
    pub const fn new(vgprs: u32) -> Self {
        Self {
            vgprs,
            sgprs: 0,
            lds_bytes: 0,
            workgroup_size: 256,
            wave_size: None,
            whole_blocks: false,
        }
    }

    /// Sets `.sgpr_count`.
    #[must_use]
    pub const fn sgprs(self, sgprs: u32) -> Self {
        Self { sgprs, ..self }
    }

    /// Sets the LDS of one workgroup: `.group_segment_fixed_size` plus any dynamic part.
    #[must_use]
    pub const fn lds_bytes(self, lds_bytes: u32) -> Self {
        Self { lds_bytes, ..self }
    }

    /// Sets the number of threads in a workgroup.
    #[must_use]
    pub const fn workgroup_size(self, workgroup_size: u32) -> Self {
        Self {
            workgroup_size,
            ..self
        }
    }

    /// Counts as this LLVM version does; the default is 22. From 23 on, LLVM rounds LDS and SGPRs up
    /// to the blocks in which they are given out and counts the trap handler's SGPRs, which can
    /// give a lower figure.
    #[must_use]
    pub const fn as_in_llvm(self, version: u32) -> Self {
        Self {
            whole_blocks: version >= 23,
            ..self
        }
    }

    /// Sets `.wavefront_size`.
    #[must_use]
    pub const fn wave_size(self, lanes: u32) -> Self {
        Self {
            wave_size: Some(lanes),
            ..self
        }
    }
}

/// What keeps more waves from fitting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// Nothing: the SIMD is full.
    WaveSlots,
    /// Vector registers.
    Vgprs,
    /// Scalar registers.
    Sgprs,
    /// LDS.
    Lds,
    /// The workgroup's size: whole workgroups must fit, and each takes a barrier.
    WorkgroupSize,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::WaveSlots => "wave slots",
            Self::Vgprs => "VGPRs",
            Self::Sgprs => "SGPRs",
            Self::Lds => "LDS",
            Self::WorkgroupSize => "workgroup size",
        })
    }
}

/// The answer of [`Facts::occupancy`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupancy {
    waves_per_simd: u32,
    limit: Limit,
}

impl Occupancy {
    /// The most waves that one SIMD holds at a time; 0 if the kernel does not fit at all.
    pub const fn waves_per_simd(&self) -> u32 {
        self.waves_per_simd
    }

    /// What keeps it from being more.
    pub const fn limit(&self) -> Limit {
        self.limit
    }
}

impl Facts {
    /// The occupancy of a kernel, which is the figure that clang reports for it. RDNA is taken to
    /// be in its default mode, not `-mcumode`.
    ///
    /// `None` if the processor cannot run that wave size, or the kernel uses LDS of unknown size.
    ///
    /// ```
    /// use gfx_arch::{KernelUsage, Limit, Processor};
    ///
    /// let mi300 = Processor::from_static("gfx942").facts().unwrap();
    /// let occupancy = mi300.occupancy(KernelUsage::new(134).lds_bytes(16 << 10)).unwrap();
    /// assert_eq!((occupancy.waves_per_simd(), occupancy.limit()), (3, Limit::Vgprs));
    /// ```
    pub fn occupancy(&self, kernel: KernelUsage) -> Option<Occupancy> {
        let lanes = kernel.wave_size.unwrap_or(self.wave_size());
        if !self.wave_sizes().contains(&lanes) {
            return None;
        }
        let slots = self.registers.max_waves;
        let group_waves = kernel.workgroup_size.div_ceil(lanes).max(1);
        let per_simd = |groups: u32| groups.saturating_mul(group_waves).div_ceil(SIMDS);
        let pool = if self.paired { 2 } else { 1 };

        let groups_by_size = match group_waves {
            _ if kernel.workgroup_size > MAX_WORKGROUP_SIZE => 0,
            1 => slots * SIMDS,
            _ => (slots * SIMDS / group_waves).min(16 * pool),
        };
        let lds_block = if kernel.whole_blocks {
            self.lds_granule
        } else {
            1
        };
        let groups_by_lds = match kernel.lds_bytes {
            0 => u32::MAX,
            bytes if bytes > self.lds_bytes()? => 0,
            bytes => self.lds_bytes()? * pool / bytes.next_multiple_of(lds_block),
        };
        let limits = [
            (slots, Limit::WaveSlots),
            (self.waves_by_vgprs(kernel.vgprs, lanes), Limit::Vgprs),
            (self.waves_by_sgprs(kernel), Limit::Sgprs),
            (per_simd(groups_by_lds), Limit::Lds),
            (per_simd(groups_by_size), Limit::WorkgroupSize),
        ];
        let (waves_per_simd, limit) = limits.into_iter().min_by_key(|(waves, _)| *waves)?;
        Some(Occupancy {
            waves_per_simd,
            limit,
        })
    }

    fn waves_by_vgprs(&self, vgprs: u32, lanes: u32) -> u32 {
        if vgprs > self.registers.per_wave {
            return 0;
        }
        // A wave of twice the default size takes two registers for each one that it names.
        let taken = vgprs.max(1) * (lanes / self.wave_size());
        self.registers.total / taken.next_multiple_of(self.registers.granule)
    }

    fn waves_by_sgprs(&self, kernel: KernelUsage) -> u32 {
        const FOR_TRAPS: u32 = 16;
        // From gfx10 on, every wave has its own full set.
        let (total, granule, steps): (u32, u32, &[u32]) = match self.processor().major() {
            Some(..8) => (512, 8, &[48, 56, 64, 72, 80]),
            Some(8 | 9) => (800, 16, &[80, 88, 100]),
            _ => return u32::MAX,
        };
        if kernel.whole_blocks {
            return total / (kernel.sgprs.min(total) + FOR_TRAPS).next_multiple_of(granule);
        }
        // Each step passed costs one of ten waves.
        steps
            .iter()
            .fold(10, |waves, step| waves - u32::from(kernel.sgprs > *step))
    }
}
