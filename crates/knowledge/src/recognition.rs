//! Whether a release knows a GPU at all.

use std::cmp::Ordering;

use gfx_arch::{Facts, Processor};
use rocm_version::{Release, RocmVersion, Stream};

use crate::coverage::KernelFiles;
use crate::fact::Answer;
use crate::platform::{Os, Platform};
use crate::rows::{Component, Support, Tier};

/// The target table does not tell versions up to this one apart.
const OLDEST_LLVM: u32 = 8;

/// Every release of the tables supports gfx90a, which came with this LLVM.
const OLDEST_TABLED_LLVM: u32 = 13;

/// Whether a release's compiler and runtime know a GPU.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recognition {
    pub answer: Answer,
    /// Whether the GPU is too old for the release, rather than too new.
    pub is_retired: bool,
    /// Why the answer is not yes.
    pub reason: String,
}

impl Recognition {
    const YES: Self = Self::new(Answer::Yes, String::new());

    const fn new(answer: Answer, reason: String) -> Self {
        Self {
            answer,
            is_retired: false,
            reason,
        }
    }
}

/// Whether a ROCm that is one of `releases` knows `processor`. Where they differ, that is unknown.
///
/// A release knows the GPUs that it is built for. For the others this goes by the LLVM version that
/// first had the target. AMD's compiler can be a version ahead of upstream, so a target that is
/// one version too new is unknown. With no release named, only a GPU beyond the tables is in doubt.
#[doc(hidden)]
pub fn knows_gpu(releases: &[RocmVersion], processor: Processor) -> Recognition {
    let mut each = releases.iter().map(|&rocm| in_release(rocm, processor));
    match each.next() {
        Some(first) => each.fold(first, |so_far, next| match so_far.answer {
            answer if answer == next.answer => so_far,
            Answer::Yes => Recognition {
                answer: Answer::Unknown,
                ..next
            },
            _ => Recognition {
                answer: Answer::Unknown,
                ..so_far
            },
        }),
        None if processor.is_known() => Recognition::YES,
        None => Recognition::new(Answer::Unknown, "it is newer than the tables".to_owned()),
    }
}

fn in_release(rocm: RocmVersion, processor: Processor) -> Recognition {
    let rocblas =
        || Component::Rocblas.has_kernels(processor.into(), KernelFiles::Release(rocm, Os::Linux));
    let tier = || Support::on(processor, rocm, &Platform::new(Os::Linux)).tier();
    if processor.is_spirv()
        || rocblas().is_yes()
        || matches!(
            tier(),
            Tier::Supported | Tier::Deprecated | Tier::Unofficial
        )
    {
        return Recognition::YES;
    }
    by_llvm(rocm, processor)
}

/// The lowest and the highest LLVM that a release can have. Where it states none, those of the
/// releases around it are the bounds.
fn llvm_bounds(rocm: RocmVersion) -> (Option<u32>, Option<u32>) {
    let line = rocm.known_line().unwrap_or(rocm.line());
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
    let lowest = before.filter_map(Release::llvm_major).max().map(u32::from);
    (
        lowest.or(rocm.known_line().map(|_| OLDEST_TABLED_LLVM)),
        after.filter_map(Release::llvm_major).min().map(u32::from),
    )
}

fn by_llvm(rocm: RocmVersion, processor: Processor) -> Recognition {
    let (lowest, highest) = llvm_bounds(rocm);
    let facts = processor.facts();
    if let (Some(last), Some(llvm)) = (facts.and_then(Facts::last_llvm), lowest)
        && llvm >= last
    {
        let (answer, how) = match llvm > last {
            true => (Answer::No, " is newer than that".to_owned()),
            false => (
                Answer::Unknown,
                format!(", with LLVM {llvm}, can be ahead of upstream"),
            ),
        };
        let reason = format!("LLVM {} removed it, and ROCm {rocm}{how}", last + 1);
        return Recognition {
            answer,
            is_retired: true,
            reason,
        };
    }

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
    // TheRock's releases take LLVM from the middle of a version's development.
    let snapshot = rocm.line().stream().is_some_and(|it| it != Stream::Classic);
    let (answer, but) = match (lowest, highest) {
        (_, Some(llvm)) if first > llvm + 1 => {
            let bound = if lowest == highest { "" } else { " at most" };
            (
                Answer::No,
                format!(", and ROCm {rocm} has LLVM {llvm}{bound}"),
            )
        }
        (Some(llvm), _) if facts.is_some() && (first < llvm || (first == llvm && !snapshot)) => {
            return Recognition::YES;
        }
        (None, _) if first <= OLDEST_LLVM => return Recognition::YES,
        (Some(llvm), _) if lowest == highest && first == llvm => (
            Answer::Unknown,
            format!(", and ROCm {rocm} has an early build of that version, which may lack it"),
        ),
        (Some(llvm), _) if lowest == highest => (
            Answer::Unknown,
            format!("; ROCm {rocm} has LLVM {llvm}, but AMD's compiler can be one version ahead"),
        ),
        _ => (
            Answer::Unknown,
            format!(", and the LLVM of ROCm {rocm} is not known"),
        ),
    };
    let or_later = if facts.is_some() { "" } else { " or later" };
    Recognition::new(answer, format!("it needs LLVM {first}{or_later}{but}"))
}
