//! Which targets a ROCm release's compiler accepts.

use gfx_arch::{Decision, Filter, TargetId};
use rocm_version::{RocmVersion, Status};

use crate::{Answer, Format, Os, compiles_for, knows_gpu};

/// Keeps the targets that a ROCm release can compile, and whose kind of code it can load.
///
/// It goes by the LLVM version that first had each target. AMD's compiler can be a version ahead
/// of upstream, so a target one version too new is kept with a warning. So is one that it compiles
/// and its runtime refuses, as the code may be meant for another release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Compiler {
    rocm: RocmVersion,
}

impl Compiler {
    /// The compiler that comes with `rocm`.
    pub fn new(rocm: RocmVersion) -> Self {
        Self { rocm }
    }

    fn by_loader(self, format: Format, kind: &str) -> Decision {
        let rocm = self.rocm;
        match format.loads_on(rocm).answer() {
            Answer::No => Decision::Drop(format!("ROCm {rocm} cannot load {kind}")),
            Answer::Unknown if !rocm.is_newer_than_known() => {
                Decision::Doubt(format!("ROCm {rocm} may not load {kind}"))
            }
            _ => Decision::Keep,
        }
    }
}

impl Filter for Compiler {
    fn judge(&self, target: TargetId) -> Decision {
        let processor = target.processor();
        if self.rocm.status() == Status::NeverExisted {
            return Decision::Doubt(format!("no ROCm {} is known", self.rocm));
        }
        if processor.is_spirv() {
            return self.by_loader(Format::Spirv, "SPIR-V");
        }
        let loads = match processor.is_generic() {
            true => self.by_loader(Format::GenericTarget, "code for generic targets"),
            false => Decision::Keep,
        };
        let known = compiles_for(self.rocm, processor);
        let taken = knows_gpu(&[self.rocm], processor, Os::Linux);
        let compiles = match known.answer {
            Answer::Yes | Answer::Unknown if taken.answer == Answer::No => {
                Decision::Doubt(taken.reason)
            }
            Answer::Yes => Decision::Keep,
            Answer::Unknown => Decision::Doubt(known.reason),
            Answer::No => Decision::Drop(known.reason),
        };
        compiles.and(loads)
    }
}
