//! The answer.

use gfx_arch::{Processor, TargetId, TargetList};
use rocm_version::ReleaseLine;
use serde::Serialize;

use super::codes;
use super::graph::LinkGraph;
use super::outcome::{Evidence, Outcome};
use crate::{Artifact, Code, Device, Finding, Severity, Unreadable, Verdict, words};

/// The causes that lie in the machine's ROCm, and so are one for all the packages that meet them.
const SHARED: [Code; 12] = [
    codes::IGPU_UNCOVERED,
    codes::OTHER_GPU_IN_THE_WAY,
    codes::NO_ROCM,
    codes::NO_CODE_IN_ROCM,
    codes::ROCBLAS_NO_KERNELS,
    codes::HIPBLASLT_NO_KERNELS,
    codes::MISSING_LIBRARY,
    codes::MISSING_PROFILER_LIBRARY,
    codes::MISSING_SYMBOL_VERSION,
    codes::UNSUPPORTED_FORMAT,
    codes::LIBRARY_NOT_FOUND,
    codes::DEPENDENCY_NOT_GIVEN,
];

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
    #[serde(skip)]
    uses_machines_hip: bool,
    /// The findings so far, each with the packages or paths that it is about.
    #[serde(skip)]
    causes: Vec<(Finding, Vec<String>)>,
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
            uses_machines_hip: false,
            causes: Vec::new(),
            unreadable: artifacts
                .iter()
                .flat_map(|it| it.unreadable.clone())
                .collect(),
        }
    }

    /// Adds one artifact's outcome on one device.
    pub(super) fn record(&mut self, index: usize, graph: &LinkGraph, mut outcome: Outcome) {
        let several = self.artifacts.len() > 1;
        let artifact = &mut self.artifacts[index];
        artifact.verdict = artifact.verdict.worst(outcome.verdict());
        let blamed = outcome
            .entries
            .iter()
            .filter(|it| it.effect != Verdict::Yes)
            .filter_map(|it| it.package);
        let judged = outcome.packages.iter().map(|it| it.0).chain(blamed);
        for id in judged.filter(|&id| graph.packages[id].is_own) {
            let (package, verdict) = (graph.packages[id].package, outcome.verdict_of(id));
            let mut seen = artifact.packages.iter_mut();
            match seen.find(|it| (&it.name, &it.version) == (&package.name, &package.version)) {
                Some(seen) => seen.verdict = seen.verdict.worst(verdict),
                None => artifact.packages.push(PackageVerdict {
                    name: package.name.clone(),
                    version: package.version.clone(),
                    verdict,
                }),
            }
        }
        self.uses_machines_hip |= outcome.uses_machines_hip;
        outcome
            .unreadable
            .retain(|it| !self.unreadable.contains(it));
        self.unreadable.extend(outcome.unreadable);
        // What makes the answer unknown comes before other warnings.
        outcome
            .entries
            .sort_by_key(|entry| entry.effect == Verdict::Yes);
        let named = graph
            .artifact
            .packages
            .iter()
            .filter(|it| it.name.is_some())
            .count();
        let has_others = several || named > 1 || artifact.packages.len() > 1;
        for entry in outcome.entries {
            let package = entry
                .package
                .filter(|_| has_others)
                .map(|id| &graph.packages[id]);
            let subject = package.and_then(|it| {
                it.label()
                    .or_else(|| several.then(|| graph.artifact.path.clone()))
            });
            self.add(entry.finding, subject);
        }
    }

    /// One cause is one finding, however many packages and devices share it.
    fn add(&mut self, new: Finding, subject: Option<String>) {
        // Whichever libraries of another release are missing, that release is the cure.
        let is_release = new.code() == codes::MISSING_LIBRARY
            && new.fix().is_some_and(|it| it.starts_with("use ROCm"));
        let is_same = |(old, subjects): &&mut (Finding, Vec<String>)| match SHARED
            .contains(&new.code())
        {
            true => {
                (old.code(), old.severity(), old.fix()) == (new.code(), new.severity(), new.fix())
                    && (is_release || old.message() == new.message())
            }
            false => *old == new && subjects.first() == subject.as_ref(),
        };
        match self.causes.iter_mut().find(is_same) {
            Some((old, subjects)) => {
                let lines = new
                    .evidence()
                    .iter()
                    .filter(|it| !old.evidence().contains(it));
                *old = old.clone().with_lines(lines.cloned());
                subjects.extend(subject.filter(|it| !subjects.contains(it)));
            }
            None => self.causes.push((new, Vec::from_iter(subject))),
        }
    }

    pub(super) fn finish(mut self) -> Self {
        let about = |(finding, subjects): (Finding, Vec<String>)| {
            finding.about(subjects.first().map(|_| words::some_of(&subjects)))
        };
        self.findings.splice(..0, self.causes.drain(..).map(about));
        self.verdict = self
            .artifacts
            .iter()
            .map(|artifact| artifact.verdict)
            .reduce(Verdict::worst)
            .unwrap_or(Verdict::Unknown);
        self.findings.sort_by_key(Finding::severity);
        self
    }

    pub(crate) fn with_note(mut self, note: Finding) -> Self {
        self.findings.push(note);
        self
    }

    /// One report of several. `order` gives each artifact as its report and its place in that.
    pub(crate) fn merged(reports: Vec<Self>, order: &[(usize, usize)]) -> Self {
        let mut all = Self::new(&[]);
        all.artifacts =
            Vec::from_iter(order.iter().map(|it| reports[it.0].artifacts[it.1].clone()));
        all.rocm_releases = ReleaseLine::all().collect();
        for report in reports {
            let mut unmatched = Vec::from_iter(0..all.devices.len());
            for device in report.devices {
                let is_same =
                    |it: &DeviceVerdict| (it.target, &it.name) == (device.target, &device.name);
                match unmatched.iter().position(|&it| is_same(&all.devices[it])) {
                    Some(at) => {
                        let same = &mut all.devices[unmatched.remove(at)];
                        same.verdict = same.verdict.worst(device.verdict);
                        same.decides |= device.decides;
                    }
                    None => all.devices.push(device),
                }
            }
            let lone = Some(&report.artifacts).filter(|it| it.len() == 1);
            let about = |it: Finding| it.about(lone.map(|it| it[0].path.clone()));
            all.findings.extend(report.findings.into_iter().map(about));
            all.rocm_releases
                .retain(|it| report.rocm_releases.contains(it));
            all.targets = all.targets.or(report.targets);
            all.unreadable.extend(report.unreadable);
            all.uses_machines_hip |= report.uses_machines_hip;
        }
        all.finish()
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

    /// Whether any of the software would run on the machine's HIP, and not on one that it brings.
    #[doc(hidden)]
    pub fn uses_machines_hip(&self) -> bool {
        self.uses_machines_hip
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
