//! What is known of one processor.

use std::fmt;

use crate::{Capability, DataType, MatrixCores, MatrixKind, Processor};

/// How a processor encodes 8-bit floats. The two encodings give different values to the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fp8 {
    /// Finite, with one NaN and no negative zero, as on MI300.
    Fnuz,
    /// The Open Compute Project's.
    Ocp,
    /// It has fp8 instructions, and no source says which encoding they use.
    Unknown,
}

impl fmt::Display for Fp8 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Fnuz => "fnuz",
            Self::Ocp => "ocp",
            Self::Unknown => "unknown",
        })
    }
}

/// A SIMD's vector register file, counted at the default wave size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Registers {
    /// Registers a lane, shared by the SIMD's waves.
    pub(crate) total: u32,
    /// Registers are given out in blocks of this many.
    pub(crate) granule: u32,
    /// The most that one wave can address.
    pub(crate) per_wave: u32,
    pub(crate) max_waves: u32,
}

/// One row of the processor table. A generic target has what all its members share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    pub(crate) name: Processor,
    pub(crate) family: &'static str,
    pub(crate) elf: Option<u8>,
    pub(crate) llvm: u32,
    pub(crate) last_llvm: Option<u32>,
    pub(crate) generic: Option<Processor>,
    /// The default comes first.
    pub(crate) waves: &'static [u32],
    pub(crate) xnack: bool,
    pub(crate) sramecc: bool,
    pub(crate) sramecc_by_default: bool,
    pub(crate) matrix: Option<MatrixCores>,
    pub(crate) fp8: Option<Fp8>,
    /// The capabilities that do not follow from the fields above.
    pub(crate) instructions: &'static [Capability],
    pub(crate) lds_kib: Option<u32>,
    /// LDS is given out in blocks of this many bytes.
    pub(crate) lds_granule: u32,
    pub(crate) registers: Registers,
    /// Whether compute units come in pairs (workgroup processors) that pool their LDS.
    pub(crate) paired: bool,
    pub(crate) apu: Option<bool>,
    pub(crate) note: Option<&'static str>,
    pub(crate) source: &'static str,
}

impl Facts {
    /// The processor described.
    pub const fn processor(&self) -> Processor {
        self.name
    }

    /// The architecture's name, such as `CDNA3` or `RDNA3.5`.
    pub const fn family(&self) -> &'static str {
        self.family
    }

    /// The architecture's line and whole number: `("CDNA", 3)`, or `("RDNA", 3)` for RDNA3.5.
    /// A target that spans two architectures has the older one's.
    pub fn generation(&self) -> (&'static str, u32) {
        let letters = self.family.bytes().take_while(u8::is_ascii_alphabetic);
        let (line, rest) = self.family.split_at(letters.count());
        let digits = rest.chars().map_while(|it| it.to_digit(10));
        (line, digits.fold(0, |number, digit| number * 10 + digit))
    }

    /// The number in an ELF header's `e_flags & 0xff`, where it is known.
    pub const fn elf_machine(&self) -> Option<u8> {
        self.elf
    }

    /// The first upstream LLVM that compiles for it; 8 stands for "8 or earlier".
    /// AMD's own compiler can be a version ahead.
    pub const fn first_llvm(&self) -> u32 {
        self.llvm
    }

    /// The last upstream LLVM that compiles for it, if it has been removed.
    pub const fn last_llvm(&self) -> Option<u32> {
        self.last_llvm
    }

    /// The generic target whose code also runs on it.
    pub const fn generic(&self) -> Option<Processor> {
        self.generic
    }

    /// The number of lanes in a wave unless the compiler is told otherwise.
    #[doc(alias = "warpSize")]
    pub const fn wave_size(&self) -> u32 {
        self.waves[0]
    }

    /// Every wave size that it can run, the default first.
    pub const fn wave_sizes(&self) -> &'static [u32] {
        self.waves
    }

    /// Its matrix cores, if it has any.
    pub const fn matrix(&self) -> Option<&MatrixCores> {
        self.matrix.as_ref()
    }

    /// Its fp8 encoding, if it has fp8 instructions.
    pub const fn fp8(&self) -> Option<Fp8> {
        self.fp8
    }

    /// The most LDS (shared memory) that one workgroup can use, where it is known.
    pub fn lds_bytes(&self) -> Option<u32> {
        self.lds_kib.map(|kib| kib * 1024)
    }

    /// The size of one SIMD's vector register file. gfx908 has as much again for accumulators.
    pub const fn vgpr_file_bytes(&self) -> u32 {
        self.registers.total * self.wave_size() * 4
    }

    /// The most vector registers that one wave can use, accumulators included where they share.
    pub const fn max_vgprs(&self) -> u32 {
        self.registers.per_wave
    }

    /// The most waves that one SIMD can hold.
    pub const fn max_waves_per_simd(&self) -> u32 {
        self.registers.max_waves
    }

    /// Whether it is part of an APU; `None` where it comes in both forms or sources differ.
    pub const fn integrated(&self) -> Option<bool> {
        self.apu
    }

    /// What else a user should know of it.
    pub const fn note(&self) -> Option<&'static str> {
        self.note
    }

    /// Where the row comes from.
    pub const fn source(&self) -> &'static str {
        self.source
    }

    /// Whether it has a capability; `None` where that is not known.
    pub fn supports(&self, capability: Capability) -> Option<bool> {
        use Capability as C;
        let kind = self.matrix.map(|it| it.kind);
        let takes = |input| self.matrix.is_some_and(|it| it.takes(input));
        let unusable = self.matrix.is_some_and(|it| it.groups.is_empty());
        Some(match capability {
            C::Wave32 => self.wave_size() == 32,
            C::Wave64 => self.wave_size() == 64,
            C::Xnack => self.xnack,
            C::Sramecc => self.sramecc,
            C::Matrix | C::Wmma | C::Bf16 | C::Fp8 | C::Fp4 | C::Xf32 | C::Fp64Matrix | C::Tdm
                if unusable =>
            {
                return None;
            }
            C::Matrix => kind.is_some(),
            C::Mfma => kind == Some(MatrixKind::Mfma),
            C::Wmma => kind == Some(MatrixKind::Wmma),
            C::Bf16 => takes(DataType::Bf16),
            C::Fp8 => self.fp8.is_some(),
            C::Fp8Fnuz | C::Fp8Ocp if self.fp8 == Some(Fp8::Unknown) => return None,
            C::Fp8Fnuz => self.fp8 == Some(Fp8::Fnuz),
            C::Fp8Ocp => self.fp8 == Some(Fp8::Ocp),
            C::Fp4 => takes(DataType::F8F6F4),
            C::Xf32 => takes(DataType::Xf32),
            C::Fp64Matrix => takes(DataType::F64),
            C::Dot => [C::DotF16, C::DotI8]
                .iter()
                .any(|it| self.instructions.contains(it)),
            C::DppBroadcast => matches!(self.name.major(), Some(8 | 9)),
            C::Permlane64 => self.name.major() >= Some(11),
            // LLVM's `supportsWaveWideBPermute`.
            C::WideBpermute => matches!(self.name.major(), Some(8 | 9 | 12..)),
            C::DotF16
            | C::DotBf16
            | C::DotI8
            | C::DotFp8
            | C::AtomicPkF16
            | C::AtomicPkBf16
            | C::Bf16Trans
            | C::Tdm => self.instructions.contains(&capability),
        })
    }

    /// Whether it is known to have a capability.
    pub fn has(&self, capability: Capability) -> bool {
        self.supports(capability) == Some(true)
    }

    /// Every capability that it is known to have.
    pub fn capabilities(&self) -> impl Iterator<Item = Capability> {
        Capability::ALL.iter().copied().filter(|it| self.has(*it))
    }
}
