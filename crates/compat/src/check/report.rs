//! The answer.

use std::fmt;

use gfx_arch::{Processor, TargetId, TargetList};
use rocm_version::ReleaseLine;
use serde::Serialize;

use super::case::Outcome;
use super::world::World;
use crate::{Artifact, Device, Finding, Severity, Unreadable};

/// Whether it will run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It loads and finds its kernels. The program may still have bugs.
    Yes,
    /// Something could not be established.
    Unknown,
    /// Something that it needs is not there.
    No,
}

impl Verdict {
    /// `No` if either is, else `Unknown` if either is.
    #[must_use]
    pub fn worst(self, other: Self) -> Self {
        if other as u8 > self as u8 {
            other
        } else {
            self
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Yes => "yes",
            Self::Unknown => "unknown",
            Self::No => "no",
        })
    }
}

/// What [`check`](super::check) found. It serialises as `rocmkit check --json` prints it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Report {
    verdict: Verdict,
    pub(super) devices: Vec<DeviceVerdict>,
    pub(super) artifacts: Vec<ArtifactVerdict>,
    #[cfg_attr(feature = "schemars", schemars(with = "Vec<String>"))]
    pub(super) rocm_releases: Vec<ReleaseLine>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schemars", schemars(with = "Option<Vec<String>>"))]
    pub(super) targets: Option<Vec<Processor>>,
    pub(super) findings: Vec<Finding>,
    #[serde(skip)]
    unreadable: Vec<Unreadable>,
}

impl Report {
    pub(super) fn new(artifacts: &[Artifact]) -> Self {
        let verdict = |artifact: &Artifact| ArtifactVerdict {
            path: artifact.path.clone(),
            verdict: Verdict::Yes,
            packages: Vec::new(),
        };
        Self {
            verdict: Verdict::Unknown,
            devices: Vec::new(),
            artifacts: artifacts.iter().map(verdict).collect(),
            rocm_releases: Vec::new(),
            targets: None,
            findings: Vec::new(),
            unreadable: artifacts
                .iter()
                .flat_map(|it| it.unreadable.clone())
                .collect(),
        }
    }

    /// Adds one artifact's outcome on one device.
    pub(super) fn record(&mut self, index: usize, world: &World, outcome: Outcome) {
        let several = self.artifacts.len() > 1;
        let artifact = &mut self.artifacts[index];
        artifact.verdict = artifact.verdict.worst(outcome.verdict());
        let blamed = outcome.entries.iter().filter_map(|entry| entry.package);
        for id in outcome
            .packages
            .iter()
            .copied()
            .chain(blamed)
            .filter(|&id| world.packages[id].is_own)
        {
            let entries = outcome
                .entries
                .iter()
                .filter(|entry| entry.package.is_none_or(|package| package == id));
            let verdict = entries.fold(Verdict::Yes, |worst, entry| worst.worst(entry.effect));
            let package = world.packages[id].package;
            match artifact
                .packages
                .iter_mut()
                .find(|it| (&it.name, &it.version) == (&package.name, &package.version))
            {
                Some(seen) => seen.verdict = seen.verdict.worst(verdict),
                None => artifact.packages.push(PackageVerdict {
                    name: package.name.clone(),
                    version: package.version.clone(),
                    verdict,
                }),
            }
        }
        let mut entries = outcome.entries;
        // What makes the answer unknown comes before other warnings.
        entries.sort_by_key(|entry| entry.effect == Verdict::Yes);
        for entry in entries {
            let mut finding = entry.finding;
            if entry.package.is_some() && (several || world.artifact.packages.len() > 1) {
                let label = entry.package.and_then(|id| world.packages[id].label());
                let label = label.or_else(|| several.then(|| world.artifact.path.clone()));
                finding = finding.about(label);
            }
            if !self.findings.contains(&finding) {
                self.findings.push(finding);
            }
        }
    }

    pub(super) fn finish(mut self) -> Self {
        self.verdict = self
            .artifacts
            .iter()
            .map(|artifact| artifact.verdict)
            .reduce(Verdict::worst)
            .unwrap_or(Verdict::Unknown);
        self.findings.sort_by_key(Finding::severity);
        self
    }

    /// The report of holding the artifacts to a target list alone, with no machine.
    pub fn of_targets(artifacts: &[Artifact], list: &TargetList, strict: bool) -> Self {
        Self::new(artifacts).expecting(artifacts, list, strict)
    }

    /// Also holds the same artifacts to a target list: see [`expect`](crate::targets::expect).
    /// Its errors make the verdict a no, and with `strict` so do its warnings.
    #[must_use]
    pub fn expecting(mut self, artifacts: &[Artifact], list: &TargetList, strict: bool) -> Self {
        let failing = if strict {
            Severity::Warning
        } else {
            Severity::Error
        };
        for (artifact, result) in artifacts.iter().zip(&mut self.artifacts) {
            let findings = crate::targets::expect(artifact, list);
            if findings.iter().any(|finding| finding.severity() <= failing) {
                result.verdict = Verdict::No;
            } else if !artifact.unreadable.is_empty() {
                result.verdict = result.verdict.worst(Verdict::Unknown);
            }
            let subject = (artifacts.len() > 1).then(|| artifact.path.clone());
            self.findings.extend(
                findings
                    .into_iter()
                    .map(|finding| finding.about(subject.clone())),
            );
        }
        self.finish()
    }

    /// The worst verdict of any artifact on any device that decides.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// The verdict on each of the machine's devices.
    pub fn devices(&self) -> &[DeviceVerdict] {
        &self.devices
    }

    /// The verdict on each artifact.
    pub fn artifacts(&self) -> &[ArtifactVerdict] {
        &self.artifacts
    }

    /// The releases with which the answer would be yes; with no GPU, for some GPU.
    pub fn rocm_releases(&self) -> &[ReleaseLine] {
        &self.rocm_releases
    }

    /// If the machine has no GPU, the processors that would do.
    pub fn targets(&self) -> Option<&[Processor]> {
        self.targets.as_deref()
    }

    /// The files that had to be read and could not be.
    #[doc(hidden)]
    pub fn unreadable(&self) -> &[Unreadable] {
        &self.unreadable
    }

    /// Every cause, the most important first.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}

/// The verdict on one device.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct DeviceVerdict {
    #[cfg_attr(feature = "schemars", schemars(with = "Option<String>"))]
    target: Option<TargetId>,
    name: Option<String>,
    pub(super) verdict: Verdict,
    decides: bool,
}

impl DeviceVerdict {
    pub(super) fn new(device: &Device, verdict: Verdict, decides: bool) -> Self {
        Self {
            target: device.target(),
            name: device.name().map(str::to_owned),
            verdict,
            decides,
        }
    }

    /// The target that the device reports.
    pub fn target(&self) -> Option<TargetId> {
        self.target
    }

    /// Its product name.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Whether every artifact runs on it.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Whether it counts towards the overall verdict. An integrated GPU beside a card does not.
    pub fn decides(&self) -> bool {
        self.decides
    }
}

/// The verdict on one artifact.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct ArtifactVerdict {
    path: String,
    pub(super) verdict: Verdict,
    packages: Vec<PackageVerdict>,
}

impl ArtifactVerdict {
    /// The path that it was read from.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Whether it runs.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// The verdict on each of its packages that uses a GPU.
    pub fn packages(&self) -> &[PackageVerdict] {
        &self.packages
    }
}

/// The verdict on one package of an artifact.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct PackageVerdict {
    name: Option<String>,
    version: Option<String>,
    verdict: Verdict,
}

impl PackageVerdict {
    /// Its name; `None` for the files that belong to no package.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Its version.
    pub fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }

    /// Whether it runs.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }
}
