//! `rocmkit targets`: one list, filtered and written in a build's syntax.

use gfx_arch::emit::{self, Prefix};
use gfx_arch::{ListParser, Remark, TargetList};
use rocm_version::Status;
use rocmkit_compat::Severity;
use rocmkit_scan::MachineSpec;
use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::{Answer, Outcome};
use crate::error::{Error, Result};
use crate::list::{ListSource, Unparsed};

/// What [`targets()`] is asked.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TargetsQuery {
    /// The list to filter.
    pub list: ListSource,
    /// Keep only the targets of these lists.
    pub allow: Vec<String>,
    /// Keep only the targets with these capabilities or libraries, such as `mfma,rocblas`.
    pub needs: Vec<String>,
    /// Keep only the targets that AMD supports.
    pub supported: bool,
    /// The syntax to write.
    pub syntax: Syntax,
}

/// A way to write a target list.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Syntax {
    /// `gfx90a;gfx942`.
    #[default]
    List,
    /// `--offload-arch` arguments for clang or hipcc.
    Flags,
    /// `set()` commands for a `CMakeLists.txt` to include.
    Cmake,
    /// `export` commands for a shell.
    Env,
    /// A CI matrix with a job for each target.
    Json,
    /// A header for C, C++ and HIP, whose names start with this.
    Header(Prefix),
}

/// A filtered target list.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Targets {
    /// The targets that are kept.
    #[schemars(with = "Vec<String>")]
    pub targets: TargetList,
    #[doc(hidden)]
    pub dropped: Vec<Reason>,
    /// The targets that are kept although a filter cannot tell.
    #[doc(hidden)]
    pub warnings: Vec<Reason>,
    /// The kept targets in the syntax that was asked for, unless there are none.
    pub output: Option<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[doc(hidden)]
pub struct Reason {
    pub target: String,
    pub reason: String,
}

/// Filters a target list, and writes it in a build's syntax. The outcome is a no if no target is left.
///
/// `machine` gives the GPUs that `native` stands for. If it names a ROCm release, only the targets
/// of that release's compiler are kept.
pub fn targets(query: &TargetsQuery, machine: &MachineSpec) -> Result<Answer<Targets>> {
    let mut list = query.list.read()?;
    if let Some(rocm) = machine.named_rocm() {
        if rocm.status() == Status::NeverExisted {
            return Err(Error::Argument(format!("there is no ROCm {rocm}")));
        }
        list.filters = list.filters.rocm(rocm);
    }
    if !query.allow.is_empty() {
        let allowed = Unparsed {
            text: query.allow.join("\n"),
            place: Some("--allow".to_owned()),
            filters: list.filters.clone(),
        };
        list.filters = list.filters.allow(allowed.parse(machine)?);
    }
    for word in query.needs.iter().flat_map(|it| ListParser::words(it)) {
        let refused = |error| Error::Argument(format!("in --needs: {error}"));
        list.filters = list.filters.need(word.parse().map_err(refused)?);
    }
    if query.supported {
        list.filters = list.filters.supported();
    }

    let given = list.parse(machine)?;
    let filtered = list.filters.apply(&given);
    let (kept, dropped, doubts) = (filtered.kept(), filtered.dropped(), filtered.doubts());
    let reason = |it: &Remark| Reason {
        target: it.target().to_string(),
        reason: it.reason().to_owned(),
    };
    let body = Targets {
        targets: kept.clone(),
        dropped: dropped.iter().map(reason).collect(),
        warnings: doubts.iter().map(reason).collect(),
        output: (!kept.is_empty()).then(|| query.syntax.write(kept)),
    };
    let newer = list.filters.release().filter(|it| it.is_newer_than_known());
    let assumed = newer.map(|rocm| {
        format!("ROCm {rocm} is newer than known; the newest known release's facts are assumed")
    });
    let failure = match (given.is_empty(), kept.is_empty()) {
        (true, _) => Some("the list is empty"),
        (_, true) => Some("no target is left"),
        _ => None,
    };
    let (dropped, doubts) = (dropped.iter(), doubts.iter());
    Ok(Answer::new(Outcome::No.when(failure.is_some()), body)
        .with_remarks(Severity::Warning, assumed)
        .with_remarks(Severity::Note, dropped.map(|it| format!("dropped {it}")))
        .with_remarks(Severity::Warning, doubts.map(|it| format!("kept {it}")))
        .with_remarks(Severity::Error, failure))
}

impl Syntax {
    fn write(&self, list: &TargetList) -> String {
        match self {
            Self::List => list.to_string(),
            Self::Flags => emit::flags(list).join(" "),
            Self::Cmake => emit::cmake(list),
            Self::Env => emit::env(list),
            Self::Json => emit::json(list),
            Self::Header(prefix) => emit::header(list, prefix),
        }
    }
}
