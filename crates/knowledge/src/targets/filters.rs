//! The filters of one list, taken together.

use std::fmt;
use std::str::FromStr;

use gfx_arch::{Allow, Capability, Decision, Filter, Filtered, ListParser, TargetId, TargetList};
use rocm_version::RocmVersion;

use super::{Compiler, Library, supported};

/// Something that a build needs of every target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Need {
    /// A capability of the hardware, such as `mfma`.
    Capability(Capability),
    /// A library's kernels, such as `rocblas`.
    Library(Library),
}

impl Need {
    /// Every need, the capabilities first.
    pub fn all() -> impl Iterator<Item = Self> {
        let capabilities = Capability::ALL.iter().copied().map(Self::Capability);
        capabilities.chain(Library::ALL.iter().copied().map(Self::Library))
    }

    /// The name that it parses from.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Capability(capability) => capability.name(),
            Self::Library(library) => library.name(),
        }
    }
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that is neither a capability nor a library.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{}` is neither a capability nor a library; {hint}", .name.escape_debug())]
pub struct UnknownNeed {
    name: String,
    hint: String,
}

impl FromStr for Need {
    type Err = UnknownNeed;

    fn from_str(text: &str) -> Result<Self, UnknownNeed> {
        let name = text.trim().to_ascii_lowercase().replace('_', "-");
        let name = match name.as_str() {
            "composable-kernel" => "ck",
            // hipBLAS has no kernels of its own.
            "hipblas" => "rocblas",
            name => name,
        };
        Self::all().find(|need| need.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(Self::name).collect();
            let hint = match gfx_arch::closest(name, &names) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("they are {}", names.join(", ")),
            };
            UnknownNeed {
                name: text.to_owned(),
                hint,
            }
        })
    }
}

/// Allowlists, needs and a ROCm release, as `rocmkit targets` and `rocmkit.toml` state them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Filters {
    allowlists: Vec<Allow>,
    needs: Vec<Need>,
    rocm: Option<RocmVersion>,
    supported_only: bool,
}

impl Filters {
    /// Filters that keep everything.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an allowlist. A target must be in each one.
    pub fn allow(mut self, targets: TargetList) -> Self {
        self.allowlists.push(Allow::new(targets));
        self
    }

    /// Adds a need.
    pub fn need(mut self, need: Need) -> Self {
        self.needs.push(need);
        self
    }

    /// Sets the release whose compiler and libraries count. Without one, no compiler is asked, and
    /// libraries are those of the newest known release.
    pub fn rocm(mut self, rocm: RocmVersion) -> Self {
        self.rocm = Some(rocm);
        self
    }

    /// Keeps only the targets whose [`Tier`](crate::Tier) on Linux is supported or deprecated: in
    /// the release that is set, or else in the newest known one.
    pub fn supported(mut self) -> Self {
        self.supported_only = true;
        self
    }

    /// The release that was set.
    pub fn release(&self) -> Option<RocmVersion> {
        self.rocm
    }

    /// The needs that were added.
    pub fn needs(&self) -> &[Need] {
        &self.needs
    }

    /// A parser that gives families their members in that release.
    pub fn parser(&self) -> ListParser {
        match self.rocm.map(|it| it.known_line().unwrap_or(it.line())) {
            Some(line) => ListParser::new().release(line.major().into(), line.minor().into()),
            None => ListParser::new(),
        }
    }

    /// Filters a list.
    pub fn apply(&self, list: &TargetList) -> Filtered {
        list.filter(&[self])
    }
}

impl Filter for Filters {
    fn judge(&self, target: TargetId) -> Decision {
        let allowed = self.allowlists.iter().map(|it| it.judge(target));
        let compiles = self.rocm.map(|rocm| Compiler::new(rocm).judge(target));
        let needs = self.needs.iter().map(|need| match (*need, self.rocm) {
            (Need::Capability(capability), _) => capability.judge(target),
            (Need::Library(library), Some(rocm)) => library.in_release(rocm).judge(target),
            (Need::Library(library), None) => library.in_newest_release().judge(target),
        });
        let tier = (self.supported_only).then(|| supported::judge(target.processor(), self.rocm));
        allowed
            .chain(compiles)
            .chain(tier)
            .chain(needs)
            .fold(Decision::Keep, Decision::and)
    }
}
