//! One artifact on one device with one ROCm.

use std::collections::BTreeMap;

use gfx_arch::TargetId;

use super::runtime::Runtime;
use super::world::{Node, NodeId, PackageId, World};
use super::{Verdict, codes};
use crate::words;
use crate::{ArtifactKind, Device, Finding, Machine, Os, Platform, Rocm, Severity, knowledge};

pub(super) struct Case<'a> {
    pub(super) world: &'a World<'a>,
    pub(super) machine: &'a Machine,
    pub(super) device: &'a Device,
    /// The device's target, with the hardware's defaults filled in.
    pub(super) target: TargetId,
    /// What provides the libraries that the software does not bring.
    pub(super) rocm: &'a Rocm,
    pub(super) runtime: Runtime,
    /// The files judged for their own sake.
    pub(super) roots: Vec<NodeId>,
    outcome: Outcome,
}

/// The files that would be loaded for one package.
pub(super) struct Group<'a> {
    pub(super) package: PackageId,
    pub(super) nodes: Vec<&'a Node<'a>>,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub(super) entries: Vec<Entry>,
    /// The packages that were judged.
    pub(super) packages: Vec<PackageId>,
}

pub(super) struct Entry {
    pub(super) finding: Finding,
    /// The best that the verdict can still be.
    pub(super) effect: Verdict,
    pub(super) package: Option<PackageId>,
}

impl Outcome {
    pub(super) fn verdict(&self) -> Verdict {
        self.entries
            .iter()
            .fold(Verdict::Yes, |worst, entry| worst.worst(entry.effect))
    }
}

impl<'a> Case<'a> {
    pub(super) fn judge(
        world: &'a World<'a>,
        device: &'a Device,
        rocm: &'a Rocm,
        machine: &'a Machine,
    ) -> Outcome {
        let Some(target) = device.target() else {
            let finding = Finding::warning(
                codes::NO_GPU,
                format!("the target of {device} is not known"),
            )
            .with_fix("name it with --gpu");
            return Outcome {
                entries: vec![Entry {
                    finding,
                    effect: Verdict::Unknown,
                    package: None,
                }],
                packages: Vec::new(),
            };
        };
        // A container sees none of the machine's files.
        let rocm = if world.artifact.kind == ArtifactKind::Image {
            &Rocm::Missing
        } else {
            rocm
        };
        let runtime = Runtime::new(world, rocm);
        let mut case = Self {
            world,
            machine,
            device,
            target: target.with_defaults(),
            rocm,
            runtime,
            roots: Vec::new(),
            outcome: Outcome::default(),
        };
        case.roots = case.choose();
        case.platform();

        let mut groups: BTreeMap<PackageId, Vec<&Node>> = BTreeMap::new();
        for (id, package) in world.closure(&case.roots) {
            groups.entry(package).or_default().push(&world.nodes[id]);
        }
        let groups: Vec<_> = groups
            .into_iter()
            .map(|(package, nodes)| Group { package, nodes })
            .collect();
        for group in &groups {
            case.bundles(group);
            case.pools(group);
            case.libraries(group);
            case.installed_code(group);
            case.kernel_files(group);
            case.outcome.packages.push(group.package);
        }
        case.processes();
        case.other_builds();
        case.advisories(&groups);
        case.outcome
    }

    pub(super) fn os(&self) -> Os {
        let platform = self
            .roots
            .iter()
            .find_map(|&id| self.world.nodes[id].member.platform.as_ref());
        platform
            .or(self.machine.platform())
            .map_or(Os::Linux, Platform::os)
    }

    pub(super) fn add(
        &mut self,
        effect: Verdict,
        package: impl Into<Option<PackageId>>,
        finding: Finding,
    ) {
        let finding = match effect {
            Verdict::No => finding.with_severity(Severity::Error),
            Verdict::Unknown => finding.with_severity(Severity::Warning),
            Verdict::Yes => finding,
        };
        self.outcome.entries.push(Entry {
            finding,
            effect,
            package: package.into(),
        });
    }

    pub(super) fn no(&mut self, package: impl Into<Option<PackageId>>, finding: Finding) {
        self.add(Verdict::No, package, finding);
    }

    pub(super) fn unknown(&mut self, package: impl Into<Option<PackageId>>, finding: Finding) {
        self.add(Verdict::Unknown, package, finding);
    }

    /// Adds a warning or note that leaves the verdict as it is.
    pub(super) fn remark(&mut self, package: impl Into<Option<PackageId>>, finding: Finding) {
        self.add(Verdict::Yes, package, finding);
    }

    pub(super) fn is_decided(&self) -> bool {
        self.outcome.verdict() != Verdict::Yes
    }
}

pub(super) trait Evidence {
    /// Names the files concerned, of which there is at least one.
    fn with_files(self, nodes: &[&Node]) -> Self;
    /// Adds why a table cannot tell, and whether its row is a weak one.
    fn with_fact(self, fact: &knowledge::Fact) -> Self;
}

impl Evidence for Finding {
    fn with_files(self, nodes: &[&Node]) -> Self {
        let path = &nodes[0].member.path;
        self.with_path(path).with_evidence(words::first_of(
            path,
            nodes.iter().map(|node| node.files).sum(),
        ))
    }

    fn with_fact(self, fact: &knowledge::Fact) -> Self {
        let note = fact.note().filter(|_| !fact.is_yes()).map(str::to_owned);
        note.into_iter()
            .chain(fact.caveat())
            .fold(self, Self::with_evidence)
    }
}

/// What an answer from the tables means for the verdict.
pub(super) fn effect(fact: &knowledge::Fact) -> Verdict {
    match fact.answer() {
        knowledge::Answer::Yes => Verdict::Yes,
        knowledge::Answer::No => Verdict::No,
        _ => Verdict::Unknown,
    }
}
