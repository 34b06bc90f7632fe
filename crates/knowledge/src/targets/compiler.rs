//! Which targets a ROCm release's compiler accepts.

use std::cmp::Ordering;

use gfx_arch::{Decision, Facts, Filter, Processor, TargetId};
use rocm_version::{Release, RocmVersion, Status, Stream};

use crate::{Answer, Basis, Component, Format, Os};

/// Keeps the targets that a ROCm release can compile, and whose kind of code it can load.
///
/// It goes by the LLVM version that first had each target. AMD's compiler can be a version ahead
/// of upstream, so a target one version too new is kept with a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Compiler {
    rocm: RocmVersion,
}

impl Compiler {
    /// The compiler that comes with `rocm`.
    pub fn new(rocm: RocmVersion) -> Self {
        Self { rocm }
    }

    /// The lowest and the highest LLVM that it can be. Where its own release states none, those of
    /// the releases around it are the bounds.
    fn llvm(self) -> (Option<u32>, Option<u32>) {
        let line = self.rocm.known_line().unwrap_or(self.rocm.line());
        // TheRock's first previews came out before some classic releases with lower numbers.
        let date = line.releases().first().and_then(Release::date);
        let came_before = |it: &&Release| match it.version().line().cmp(&line) {
            Ordering::Less => date.is_none() || it.date() <= date,
            order => order.is_eq(),
        };
        let before = Release::all().iter().filter(came_before);
        let after = Release::all()
            .iter()
            .filter(|it| it.version().line() >= line);
        (
            before.filter_map(Release::llvm_major).max().map(u32::from),
            after.filter_map(Release::llvm_major).min().map(u32::from),
        )
    }

    fn ships_rocblas_for(self, processor: Processor) -> bool {
        let fact = Component::Rocblas.covers(processor.as_str(), self.rocm, Os::Linux);
        fact.is_yes() && fact.basis() == Basis::Primary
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

    fn by_llvm(self, processor: Processor) -> Decision {
        let rocm = self.rocm;
        let (lowest, highest) = self.llvm();
        let facts = processor.facts();
        let newest = || {
            Processor::known()
                .filter_map(Processor::facts)
                .map(Facts::first_llvm)
                .max()
        };
        let first = facts
            .map(Facts::first_llvm)
            .or_else(newest)
            .unwrap_or_default();
        let needs = format!(
            "it needs LLVM {first}{}",
            if facts.is_some() { "" } else { " or later" }
        );

        if let (Some(last), Some(llvm)) = (facts.and_then(Facts::last_llvm), lowest)
            && llvm >= last
        {
            let reason = format!("LLVM {} removed it, and ROCm {rocm}", last + 1);
            return if llvm > last {
                Decision::Drop(format!("{reason} is newer than that"))
            } else {
                Decision::Doubt(format!(
                    "{reason}, with LLVM {llvm}, can be ahead of upstream"
                ))
            };
        }
        // TheRock's releases take LLVM from the middle of a version's development.
        let snapshot = rocm.line().stream().is_some_and(|it| it != Stream::Classic);
        match (lowest, highest) {
            (_, Some(llvm)) if first > llvm + 1 => {
                let bound = if lowest == highest { "" } else { " at most" };
                Decision::Drop(format!("{needs}, and ROCm {rocm} has LLVM {llvm}{bound}"))
            }
            (Some(llvm), _) if first < llvm || (first == llvm && !snapshot && facts.is_some()) => {
                Decision::Keep
            }
            (None, _) if first <= OLDEST_LLVM => Decision::Keep,
            (Some(llvm), _) if lowest == highest && first == llvm => Decision::Doubt(format!(
                "{needs}, and ROCm {rocm} has an early build of that version, which may lack it"
            )),
            (Some(llvm), _) if lowest == highest => Decision::Doubt(format!(
                "{needs}; ROCm {rocm} has LLVM {llvm}, but AMD's compiler can be one version ahead"
            )),
            _ => Decision::Doubt(format!("{needs}, and the LLVM of ROCm {rocm} is not known")),
        }
    }
}

/// The target table does not tell versions up to this one apart.
const OLDEST_LLVM: u32 = 8;

impl Filter for Compiler {
    fn judge(&self, target: TargetId) -> Decision {
        let processor = target.processor();
        if self.rocm.status() == Status::NeverExisted {
            return Decision::Doubt(format!("no ROCm {} is known", self.rocm));
        }
        if processor.is_spirv() {
            return self.by_loader(Format::Spirv, "SPIR-V");
        }
        if self.ships_rocblas_for(processor) {
            return Decision::Keep;
        }
        let loads = match processor.is_generic() {
            true => self.by_loader(Format::GenericTarget, "code for generic targets"),
            false => Decision::Keep,
        };
        self.by_llvm(processor).and(loads)
    }
}
