//! Which instructions a device multiplies with, and why.

use std::fmt;

use gfx_arch::{Capability, MatrixKind, Processor};

use crate::Device;

/// The instructions behind the tile layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Path {
    /// The matrix cores of CDNA 1 to 4.
    Mfma,
    /// The matrix cores of RDNA 3, whose lanes each hold a whole row of an operand.
    WmmaGfx11,
    /// The matrix cores of RDNA 4, whose lanes share a row.
    WmmaGfx12,
    /// Ordinary vector instructions.
    Vector,
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Mfma => "MFMA",
            Self::WmmaGfx11 => "WMMA (gfx11 form)",
            Self::WmmaGfx12 => "WMMA (gfx12 form)",
            Self::Vector => "vector instructions",
        })
    }
}

/// The [`Path`] that a processor gets. It prints as a sentence.
///
/// ```
/// use rocmkit_kernels::Processor;
/// use rocmkit_kernels::matrix::{Path, Selection};
///
/// let selection = Selection::for_processor(Processor::from_static("gfx1030"));
/// assert_eq!(selection.path(), Path::Vector);
/// assert_eq!(
///     selection.to_string(),
///     "gfx1030 uses vector instructions: it has no matrix cores, but has an fp16 dot product"
/// );
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selection {
    processor: Processor,
    path: Path,
    reason: &'static str,
}

impl Selection {
    /// What the kernels use on this device.
    pub fn of(device: &Device) -> Self {
        Self::for_processor(device.target().processor())
    }

    /// What kernels compiled for this processor use. `rocmkit/tile/instructions.h` asks the same
    /// questions of the same table.
    pub fn for_processor(processor: Processor) -> Self {
        let facts = processor.facts();
        let cores = facts.and_then(|facts| facts.matrix());
        let (path, reason) = match cores.map(|cores| (cores.kind(), cores.generation())) {
            Some((MatrixKind::Mfma, 1)) => (
                Path::Mfma,
                "its matrix cores take 8 fp16 or 4 bf16 of the depth at a time",
            ),
            Some((MatrixKind::Mfma, 2 | 3)) => (
                Path::Mfma,
                "its matrix cores take 8 fp16 or bf16 of the depth at a time",
            ),
            Some((MatrixKind::Mfma, _)) => (
                Path::Mfma,
                "its matrix cores take 16 fp16 or bf16 of the depth at a time",
            ),
            Some((MatrixKind::Wmma, 1)) => (
                Path::WmmaGfx11,
                "its matrix cores need a whole row of an operand in each lane",
            ),
            Some((MatrixKind::Wmma, 2)) => (
                Path::WmmaGfx12,
                "its matrix cores divide a row of an operand between lanes",
            ),
            Some(_) => (
                Path::Vector,
                "the tile layer does not know the form of its matrix cores",
            ),
            None if facts.is_none() => (Path::Vector, "whether it has matrix cores is not known"),
            None if processor.supports(Capability::DotF16) == Some(true) => (
                Path::Vector,
                "it has no matrix cores, but has an fp16 dot product",
            ),
            None => (
                Path::Vector,
                "it has neither matrix cores nor an fp16 dot product",
            ),
        };
        Self {
            processor,
            path,
            reason,
        }
    }

    /// The instructions.
    pub fn path(&self) -> Path {
        self.path
    }

    /// Why, as a clause about the processor.
    pub fn reason(&self) -> &'static str {
        self.reason
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} uses {}: {}", self.processor, self.path, self.reason)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_path_goes_by_capability_and_not_by_name() {
        let cases = [
            ("gfx900", Path::Vector, "neither"),
            ("gfx908", Path::Mfma, "4 bf16"),
            ("gfx90c", Path::Vector, "neither"),
            ("gfx9-4-generic", Path::Mfma, "8 fp16 or bf16"),
            ("gfx950", Path::Mfma, "16 fp16"),
            ("gfx1151", Path::WmmaGfx11, "whole row"),
            ("gfx1170", Path::WmmaGfx12, "divide"),
            ("gfx1250", Path::Vector, "does not know the form"),
            ("gfx1400", Path::Vector, "not known"),
        ];
        for (name, path, words) in cases {
            let selection = Selection::for_processor(Processor::from_static(name));
            assert_eq!(selection.path(), path, "{name}");
            assert!(selection.reason().contains(words), "{selection}");
        }
    }
}
