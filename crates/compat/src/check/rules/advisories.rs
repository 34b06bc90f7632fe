//! What is known of the release and the GPU themselves, and what could not be read.

use gfx_arch::Override;
use rocm_version::{ReleaseLine, RocmVersion, Status};

use crate::check::case::{Case, Group};
use crate::check::{Verdict, codes};
use crate::knowledge::{Component, KnownIssue, Library, Subject, Support};
use crate::words;
use crate::{Finding, Rocm};

impl<'a> Case<'a> {
    pub(in crate::check) fn advisories(&mut self, groups: &[Group<'a>]) {
        let artifact = self.world.artifact;
        if let Some(first) = artifact.unreadable.first() {
            let message = format!(
                "{} not be read",
                words::count(artifact.unreadable.len(), "file could", "files could")
            );
            let finding = Finding::warning(codes::UNREADABLE, message)
                .with_path(&first.path)
                .with_fix("download or copy it again");
            self.unknown(
                None,
                artifact
                    .unreadable
                    .iter()
                    .map(ToString::to_string)
                    .fold(finding, Finding::with_evidence),
            );
        }
        if groups.is_empty() {
            return;
        }
        self.release(groups);
        self.posing();
        if let Some(release) = self
            .runtime
            .release()
            .filter(|release| release.known_line().is_some())
        {
            self.support(release);
            self.known_issues(release, groups);
        }
        let processor = self.target.processor();
        if !processor.is_known() && !self.runtime.is_newer {
            let message = format!(
                "{processor} is newer than the tables, so {} may not know it",
                self.runtime.label
            );
            self.unknown(None, Finding::warning(codes::GPU_NEWER_THAN_ROCM, message));
        }
        if !groups
            .iter()
            .flat_map(|group| &group.nodes)
            .any(|node| !node.member.code.is_empty() || node.member.kpack.is_some())
        {
            self.remark(
                groups[0].package,
                Finding::note(
                    codes::NO_GPU_CODE,
                    "it holds no GPU code of its own, so only its ROCm libraries were checked",
                ),
            );
        }
        self.dependencies(groups[0].package);
    }

    fn release(&mut self, groups: &[Group]) {
        if let Some(id) = self.runtime.node {
            let message = match self.world.nodes[id].member.is_outside {
                true => format!(
                    "the loader would find {}, so that is the HIP judged",
                    self.runtime.label
                ),
                false => format!(
                    "it brings its own HIP, so what is judged is {}",
                    self.runtime.label
                ),
            };
            self.remark(None, Finding::note(codes::OWN_ROCM, message));
        }
        let Rocm::Release(version) = *self.rocm else {
            return;
        };
        let mut edges = groups
            .iter()
            .flat_map(|group| &group.nodes)
            .flat_map(|node| &node.edges);
        if self.runtime.node.is_some()
            && !edges.any(|edge| edge.library.is_some() && edge.provider.is_none())
        {
            return;
        }
        let (problem, fix) = match version.status() {
            Status::NewerThanKnown => (
                format!(
                    "is newer than the tables, which end at {}",
                    ReleaseLine::newest()
                ),
                "run the check on a machine that has it, or upgrade rocmkit",
            ),
            Status::OlderThanKnown => (
                "is older than the tables".to_owned(),
                "run the check on a machine that has it",
            ),
            Status::NeverExisted => (
                "was never released".to_owned(),
                "if that is HIP's version, `rocmkit rocm \"HIP version: ...\"` tells the release",
            ),
            _ => return,
        };
        self.unknown(
            None,
            Finding::warning(codes::UNKNOWN_ROCM, format!("ROCm {version} {problem}"))
                .with_fix(fix),
        );
    }

    /// An override gets code loaded, but does not make the GPU execute it correctly.
    fn posing(&mut self) {
        let posing_as = self.target.processor();
        let Some(real) = self
            .device
            .real_processor()
            .filter(|real| *real != posing_as)
        else {
            return;
        };
        let finding = Finding::warning(
            codes::OVERRIDE_IN_FORCE,
            format!("HSA_OVERRIDE_GFX_VERSION makes this {real} pass for {posing_as}"),
        );
        let (verdict, evidence) = match Override::between(real, posing_as) {
            Some(pair) if pair.safety().is_worth_trying() => (
                Verdict::Yes,
                format!("{}: {}", pair.safety(), pair.reason()),
            ),
            Some(pair) => (Verdict::No, format!("{}: {}", pair.safety(), pair.reason())),
            None => (Verdict::Unknown, "nothing is known of this pair".to_owned()),
        };
        let fix = if verdict == Verdict::Yes {
            "`rocmkit selftest` shows whether kernels give right answers"
        } else {
            "unset HSA_OVERRIDE_GFX_VERSION"
        };
        self.add(verdict, None, finding.with_evidence(evidence).with_fix(fix));
    }

    fn support(&mut self, release: RocmVersion) {
        let processor = self
            .device
            .real_processor()
            .unwrap_or(self.target.processor());
        let support = Support::of(processor.as_str(), release, self.os());
        if support.tier().is_official() == Some(true) {
            return;
        }
        let llvm = release
            .line()
            .releases()
            .iter()
            .find_map(|it| it.llvm_major())
            .or((release.major() == 5).then_some(14));
        let first_llvm = self
            .target
            .processor()
            .facts()
            .map(|facts| facts.first_llvm());
        if let Some((llvm, first)) = llvm
            .zip(first_llvm)
            .filter(|&(llvm, first)| first > llvm.into())
        {
            let message = format!(
                "{} is newer than ROCm {release}, whose runtime may not know it",
                self.target.processor()
            );
            let evidence =
                format!("it came with LLVM {first}, and this release has LLVM {llvm} (derived)");
            self.unknown(
                None,
                Finding::warning(codes::GPU_NEWER_THAN_ROCM, message).with_evidence(evidence),
            );
        } else if support.tier().is_official() == Some(false) {
            let finding = Finding::warning(
                codes::UNSUPPORTED_GPU,
                format!(
                    "AMD does not support {processor} in ROCm {release} ({})",
                    support.tier()
                ),
            );
            self.remark(
                None,
                support
                    .caveat()
                    .into_iter()
                    .fold(finding, Finding::with_evidence),
            );
        }
    }

    fn known_issues(&mut self, release: RocmVersion, groups: &[Group]) {
        let libraries = || {
            groups
                .iter()
                .flat_map(|group| &group.nodes)
                .flat_map(|node| &node.edges)
                .filter_map(|edge| edge.library)
        };
        let uses = |subject| match subject {
            Subject::Anything => true,
            Subject::Library(name) => libraries().any(|library| library.name() == name),
            Subject::Packages(names) => groups
                .iter()
                .any(|group| names.contains(&self.world.packages[group.package].name())),
            Subject::Component(Component::Rocblas) => libraries().any(Library::reaches_rocblas),
            Subject::Component(Component::Hipblaslt) => libraries().any(Library::reaches_hipblaslt),
            Subject::Component(Component::Aotriton) => self.world.torch.is_some(),
            _ => false,
        };
        let processor = self
            .device
            .real_processor()
            .unwrap_or(self.target.processor());
        let issues: Vec<_> =
            KnownIssue::at_run_time(processor.as_str(), release, self.os(), uses).collect();
        for issue in issues {
            let finding = Finding::warning(codes::KNOWN_ISSUE, issue.summary());
            let finding = finding.with_evidence(issue.citation());
            self.remark(
                None,
                issue.fix().into_iter().fold(finding, Finding::with_fix),
            );
        }
    }
}
