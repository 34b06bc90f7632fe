//! Look-ups in the table of releases.

use crate::releases::{RELEASES, RENUMBERED};
use crate::{HipVersion, ReleaseLine, RocmVersion};

/// How a release was built and offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stream {
    /// AMD's original packages, under `/opt/rocm-X.Y.Z`.
    Classic,
    /// A technology preview built by TheRock, beside the classic releases.
    Preview,
    /// A production release built by TheRock.
    TheRock,
}

impl Stream {
    /// `classic`, `therock-preview` or `therock`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Classic => "classic",
            Self::Preview => "therock-preview",
            Self::TheRock => "therock",
        }
    }
}

/// One ROCm release that AMD published.
#[derive(Debug, PartialEq, Eq)]
pub struct Release {
    pub(crate) version: RocmVersion,
    pub(crate) date: Option<&'static str>,
    pub(crate) stream: Stream,
    pub(crate) hip: Option<HipVersion>,
    pub(crate) llvm: Option<u16>,
    pub(crate) source: &'static str,
}

impl Release {
    /// Every known release, in version order. That is not the order of their dates.
    pub const fn all() -> &'static [Self] {
        RELEASES
    }

    /// The known release with the highest version.
    pub const fn newest() -> &'static Self {
        &RELEASES[RELEASES.len() - 1]
    }

    /// Its version.
    pub const fn version(&self) -> RocmVersion {
        self.version
    }

    /// The day of its release, as `YYYY-MM-DD`.
    pub const fn date(&self) -> Option<&'static str> {
        self.date
    }

    /// How it was built and offered.
    pub const fn stream(&self) -> Stream {
        self.stream
    }

    /// The HIP that it ships on Linux, where that is known.
    pub const fn hip(&self) -> Option<HipVersion> {
        self.hip
    }

    /// The major version of its LLVM.
    pub const fn llvm_major(&self) -> Option<u16> {
        self.llvm
    }

    /// Where the row comes from. `secondary` marks a part taken from users' logs.
    pub const fn source(&self) -> &'static str {
        self.source
    }

    /// The known HIP versions with their lines, packed so that a scan touches few cache lines.
    pub(crate) fn hip_versions() -> impl Iterator<Item = (HipVersion, ReleaseLine)> {
        static PACKED: [(HipVersion, ReleaseLine); count_with_hip()] = {
            let mut packed = [(HipVersion::new(0, 0, 0), ReleaseLine::new(0, 0)); count_with_hip()];
            let (mut row, mut len) = (0, 0);
            while row < RELEASES.len() {
                if let Some(hip) = RELEASES[row].hip {
                    packed[len] = (hip, RELEASES[row].version.line());
                    len += 1;
                }
                row += 1;
            }
            packed
        };
        PACKED.iter().copied()
    }
}

const fn count_with_hip() -> usize {
    let (mut row, mut count) = (0, 0);
    while row < RELEASES.len() {
        count += RELEASES[row].hip.is_some() as usize;
        row += 1;
    }
    count
}

/// What the table of releases says about a version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// A known release or line, or a build leading up to one.
    Released,
    /// The line is known but this patch release is not listed. Facts about the line apply.
    UnlistedPatch,
    /// Only nightlies carried this number; they became the given line.
    Renumbered(ReleaseLine),
    /// Before the first release in the table.
    OlderThanKnown,
    /// After the last line in the table.
    NewerThanKnown,
    /// A number that AMD skipped, such as 7.3 or 8.0.
    NeverExisted,
}

impl ReleaseLine {
    /// Every line with a known release, in version order.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        RELEASES
            .chunk_by(|a, b| a.version.line() == b.version.line())
            .map(|line| line[0].version.line())
    }

    /// The highest known line.
    pub const fn newest() -> Self {
        Release::newest().version.line()
    }

    /// Its known releases, in version order.
    pub fn releases(self) -> &'static [Release] {
        let from = &RELEASES[RELEASES.partition_point(|release| release.version.line() < self)..];
        &from[..from
            .iter()
            .take_while(|release| release.version.line() == self)
            .count()]
    }

    /// Whether the table lists a release of this line.
    pub fn is_released(self) -> bool {
        /// For each major version, a bit for each of its minor versions.
        static MINORS: [u64; ReleaseLine::newest().major() as usize + 1] = {
            let mut minors = [0; ReleaseLine::newest().major() as usize + 1];
            let mut row = 0;
            while row < RELEASES.len() {
                minors[RELEASES[row].version.major() as usize] |=
                    1 << RELEASES[row].version.minor();
                row += 1;
            }
            minors
        };
        let bit = 1_u64.checked_shl(self.minor().into()).unwrap_or(0);
        MINORS
            .get(usize::from(self.major()))
            .is_some_and(|minors| minors & bit != 0)
    }

    /// Whether it is a number that AMD skipped.
    pub(crate) fn never_existed(self) -> bool {
        !self.is_released() && self.version().status() == Status::NeverExisted
    }

    /// How its releases were built and offered.
    pub fn stream(self) -> Option<Stream> {
        self.releases().first().map(Release::stream)
    }

    /// The major and minor number of the HIP that its releases ship.
    pub fn hip(self) -> Option<HipVersion> {
        match self.releases().iter().find_map(Release::hip) {
            Some(hip) => Some(HipVersion::without_patch(hip.major(), hip.minor())),
            None if self.stream() == Some(Stream::Classic) => {
                Some(HipVersion::without_patch(self.major(), self.minor()))
            }
            None => None,
        }
    }
}

impl RocmVersion {
    /// Whether this version is known, newer than the table, or never existed.
    pub fn status(self) -> Status {
        let line = self.line();
        if line > ReleaseLine::newest() {
            Status::NewerThanKnown
        } else if line < RELEASES[0].version.line() {
            Status::OlderThanKnown
        } else if let Some(&(_, became)) = RENUMBERED.iter().find(|(was, _)| *was == line) {
            Status::Renumbered(became)
        } else if !line.is_released() {
            Status::NeverExisted
        } else if self.patch().is_none() || self.without_prerelease().release().is_some() {
            Status::Released
        } else {
            Status::UnlistedPatch
        }
    }

    /// Whether its line comes after every known one.
    pub fn is_newer_than_known(self) -> bool {
        self.line() > ReleaseLine::newest()
    }

    /// The table's row for exactly this release. A nightly has none, nor has a bare line.
    pub fn release(self) -> Option<&'static Release> {
        self.patch()?;
        self.line()
            .releases()
            .iter()
            .find(|release| release.version == self)
    }

    /// The known line whose facts apply: its own, or the one that its nightlies became.
    pub fn known_line(self) -> Option<ReleaseLine> {
        match self.status() {
            Status::Released | Status::UnlistedPatch => Some(self.line()),
            Status::Renumbered(became) => Some(became),
            Status::OlderThanKnown | Status::NewerThanKnown | Status::NeverExisted => None,
        }
    }

    /// The HIP that it ships: the exact build where the table has it, else the major and minor number.
    pub fn hip(self) -> Option<HipVersion> {
        self.release()
            .and_then(Release::hip)
            .or_else(|| self.known_line()?.hip())
    }
}
