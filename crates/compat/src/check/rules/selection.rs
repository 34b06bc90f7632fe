//! How HIP picks a code object for a device, and whether this ROCm can load the one picked.

use std::collections::BTreeMap;

use gfx_arch::{Feature, Fit, Setting, TargetId};

use crate::check::codes;
use crate::check::evaluation::Process;
use crate::check::graph::{Node, PackageId};
use crate::check::outcome::{Entry, Evidence};
use crate::knowledge::Format;
use crate::{CodeObject, CodeObstacle, CodeRole, Finding, GpuCode, Rocm, Verdict};

pub(super) enum Pick {
    Code(CodeObject),
    Nothing,
    /// Why it cannot be told.
    Undecided(String),
}

/// What the picks of one package ask of the runtime, and which files ask it.
#[derive(Default)]
pub(super) struct RuntimeRequirements<'a> {
    formats: BTreeMap<String, (Format, Vec<&'a Node<'a>>)>,
    undecided: BTreeMap<String, Vec<&'a Node<'a>>>,
    /// Features that code for this processor states.
    features: Vec<Feature>,
}

fn add<'a>(nodes: &mut Vec<&'a Node<'a>>, node: &'a Node<'a>) {
    if !nodes.last().is_some_and(|last| std::ptr::eq(*last, node)) {
        nodes.push(node);
    }
}

/// The device's own processor, then its generic target, then SPIR-V.
fn pick(code: &GpuCode, device: TargetId) -> Pick {
    let rank = |fit| {
        [Fit::Own, Fit::Generic, Fit::Spirv]
            .iter()
            .position(|it| *it == fit)
    };
    let fitting = code
        .objects
        .iter()
        .filter_map(|object| Some((object.obstacle, rank(object.target?.fit(device))?, object)));
    if let Some((obstacle, _, object)) = fitting.min() {
        return match obstacle {
            None | Some(CodeObstacle::OddEntry) => Pick::Code(*object),
            Some(CodeObstacle::Unlinked) => {
                Pick::Undecided("is yet to be linked (-fgpu-rdc)".into())
            }
            Some(CodeObstacle::OtherRuntime) => {
                Pick::Undecided("is not for HIP, but for OpenMP, PAL or Mesa".into())
            }
        };
    }
    let doubt = |object: &CodeObject| match object.target.map(|target| (target, target.fit(device)))
    {
        None => Some("is for a target that cannot be named".to_owned()),
        Some((target, Fit::UnknownSetting(feature))) => Some(format!(
            "is for {target}, and the GPU's {feature} setting is not known"
        )),
        Some((target, Fit::UnknownMembership)) => Some(format!(
            "is for {target}, which is not known to include {}",
            device.processor()
        )),
        Some(_) => None,
    };
    if code.objects.is_empty() {
        return Pick::Undecided("lies in a container that is newer than this rocmkit".into());
    }
    code.objects
        .iter()
        .find_map(doubt)
        .map_or(Pick::Nothing, Pick::Undecided)
}

impl<'a> RuntimeRequirements<'a> {
    /// Picks from `code`, which `node` holds or uses, and notes what the pick asks of the runtime.
    pub(super) fn pick(&mut self, node: &'a Node<'a>, code: &GpuCode, device: TargetId) -> Pick {
        for target in code
            .targets()
            .filter(|target| target.processor() == device.processor())
        {
            self.features.extend(
                Feature::ALL
                    .iter()
                    .filter(|&&feature| target.setting(feature) != Setting::Any),
            );
        }
        let picked = pick(code, device);
        let Pick::Code(object) = picked else {
            return picked;
        };
        let mut ask = |name: String, format| {
            add(
                &mut self.formats.entry(name).or_insert((format, Vec::new())).1,
                node,
            )
        };
        if let Some(version) = code.compression_version {
            ask(
                format!("compressed bundles of version {version}"),
                Format::CompressedBundle(version),
            );
        }
        if let Some(version) = object.version {
            ask(
                format!("code object version {version}"),
                Format::CodeObject(version),
            );
        }
        if matches!(code.role, CodeRole::Kpack(_)) {
            ask("kpack archives".into(), Format::Kpack);
        }
        if object.obstacle == Some(CodeObstacle::OddEntry) {
            ask(
                "a bundle entry with a short id, or past the first 4096 bytes of its table".into(),
                Format::ThreeFieldId,
            );
        }
        match object.target.map(TargetId::processor) {
            Some(processor) if processor.is_spirv() && object.names_environment => ask(
                "SPIR-V whose id spells out its environment".into(),
                Format::SpirvWithEnvironment,
            ),
            Some(processor) if processor.is_spirv() => ask("SPIR-V".into(), Format::Spirv),
            Some(processor) if !processor.is_generic() => {}
            _ if code.compression_version.is_some() => ask(
                "compressed code for a generic target".into(),
                Format::CompressedGenericTarget,
            ),
            _ => ask("code for a generic target".into(), Format::GenericTarget),
        }
        picked
    }

    pub(super) fn doubt(&mut self, node: &'a Node<'a>, reason: String) {
        add(self.undecided.entry(reason).or_default(), node);
    }

    /// The requirements that the runtime does not meet, or is not known to.
    pub(super) fn judge(self, process: &Process, package: PackageId) -> Vec<Entry> {
        let (at, runtime) = (&process.at, &process.runtime);
        let mut entries = Vec::new();
        for (reason, nodes) in self.undecided {
            let finding = Finding::warning(codes::CODE_UNDECIDED, format!("its code {reason}"));
            entries.push(Entry::unknown(package, finding.with_files(&nodes)));
        }
        let own = runtime.node.map(|id| &at.graph.nodes[id]);
        // A runtime that is absent, in doubt or not in the tables has a finding of its own.
        let is_known = own.is_some()
            || match at.rocm {
                Rocm::Release(version) => version.known_line().is_some(),
                rocm => *rocm != Rocm::Missing,
            };
        // A package that ships a runtime was built with it, and so were the libraries of an install.
        let came_with_it = |node: &Node| match (own, at.rocm) {
            (Some(own), _) => {
                own.package == package && !own.member.is_outside
                    || node.edges.iter().any(|it| {
                        it.is_hip_runtime()
                            && it.provider == runtime.node
                            && it.need.trail.is_from_origin
                    })
                    || node.member.rocm_install.is_some()
                        && node.member.rocm_install == own.member.rocm_install
            }
            (None, Rocm::Installed(install)) => {
                node.is_installed || node.member.rocm_install == Some(install.version)
            }
            (None, _) => false,
        };
        for (name, (format, mut nodes)) in self
            .formats
            .into_iter()
            .filter(|_| is_known && !process.is_in_doubt)
        {
            let fact = runtime.releases.loads(format);
            let verdict = fact.map_or(Verdict::Unknown, |it| it.answer().into());
            nodes.retain(|it| {
                verdict == Verdict::No || verdict == Verdict::Unknown && !came_with_it(it)
            });
            if !nodes.is_empty() {
                let message = format!(
                    "{} {} load {name}",
                    runtime.label,
                    verdict.word("cannot", "is not known to")
                );
                let finding =
                    Finding::warning(codes::UNSUPPORTED_FORMAT, message).with_files(&nodes);
                entries.push(Entry::new(
                    verdict,
                    package,
                    finding.with_fact(fact.as_ref()),
                ));
            }
        }
        let given = at.device.target().unwrap_or(at.target);
        for &feature in Feature::ALL.iter().filter(|it| self.features.contains(it)) {
            let assumed = at.target.setting(feature);
            if given.setting(feature) != assumed {
                let (sign, other) = if assumed == Setting::On {
                    ('+', Setting::Off)
                } else {
                    ('-', Setting::On)
                };
                let message =
                    format!("the GPU is taken to be {feature}{sign}, the hardware's default");
                let fix = format!("if it is not, pass --gpu {}", given.with(feature, other));
                entries.push(Entry::remark(
                    None,
                    Finding::note(codes::FEATURE_ASSUMED, message).with_fix(fix),
                ));
            }
        }
        entries
    }
}
