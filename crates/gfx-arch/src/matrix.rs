//! Matrix cores: their generations, shapes and data types.

use std::fmt;

/// The two instruction sets for matrix cores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MatrixKind {
    /// Matrix fused multiply-add, on CDNA 1 to 4.
    Mfma,
    /// Wave matrix multiply-accumulate, from RDNA 3 on.
    Wmma,
}

impl fmt::Display for MatrixKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Mfma => "mfma",
            Self::Wmma => "wmma",
        })
    }
}

/// An element type of a matrix instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum DataType {
    /// IEEE double precision.
    F64,
    /// IEEE single precision.
    F32,
    /// Single precision with a mantissa cut to 10 bits.
    Xf32,
    /// IEEE half precision.
    F16,
    /// bfloat16.
    Bf16,
    /// 8-bit floats, E4M3 or E5M2, in the processor's [`Fp8`](crate::Fp8) encoding.
    Fp8,
    /// 8, 6 or 4-bit floats, chosen for each operand.
    F8F6F4,
    /// 32-bit integers.
    I32,
    /// 8-bit integers.
    I8,
    /// 4-bit integers.
    I4,
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::F64 => "f64",
            Self::F32 => "f32",
            Self::Xf32 => "xf32",
            Self::F16 => "f16",
            Self::Bf16 => "bf16",
            Self::Fp8 => "fp8",
            Self::F8F6F4 => "f8f6f4",
            Self::I32 => "i32",
            Self::I8 => "i8",
            Self::I4 => "i4",
        })
    }
}

/// One dense, single-block instruction: `D[m×n] = A[m×k] × B[k×n] + C`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MatrixInstruction {
    pub(crate) shape: (u8, u8, u8),
    pub(crate) input: DataType,
    pub(crate) accumulator: DataType,
    pub(crate) builtin: &'static str,
}

impl MatrixInstruction {
    /// `(m, n, k)`.
    pub fn shape(&self) -> (u32, u32, u32) {
        let (m, n, k) = self.shape;
        (m.into(), n.into(), k.into())
    }

    /// The type of A and B.
    pub const fn input(&self) -> DataType {
        self.input
    }

    /// The type of C and D.
    pub const fn accumulator(&self) -> DataType {
        self.accumulator
    }

    /// clang's builtin for it at the default wave size, without the `__builtin_amdgcn_` prefix.
    pub const fn builtin(&self) -> &'static str {
        self.builtin
    }
}

/// A processor's matrix cores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MatrixCores {
    pub(crate) kind: MatrixKind,
    pub(crate) generation: u8,
    pub(crate) groups: &'static [&'static [MatrixInstruction]],
}

impl MatrixCores {
    /// MFMA or WMMA.
    pub const fn kind(&self) -> MatrixKind {
        self.kind
    }

    /// For MFMA the CDNA generation, 1 to 4. For WMMA the form of its builtins and register
    /// layout: 1 is that of gfx11, 2 of gfx12 (and gfx117x), 3 of gfx1250.
    pub const fn generation(&self) -> u32 {
        self.generation as u32
    }

    /// Its dense, single-block instructions; none while no compiler can generate them.
    pub fn instructions(&self) -> impl Iterator<Item = &'static MatrixInstruction> + Clone + use<> {
        self.groups.iter().copied().flatten()
    }

    /// Whether some instruction multiplies matrices of that type.
    pub fn takes(&self, input: DataType) -> bool {
        self.instructions().any(|it| it.input == input)
    }
}
