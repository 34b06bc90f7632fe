//! How HIP picks a code object for a device, and whether this ROCm can load the one picked.

use std::collections::BTreeMap;

use gfx_arch::{Feature, Fit, Setting, TargetId};

use crate::check::case::Evidence;
use crate::check::case::{Case, effect};
use crate::check::world::{Node, PackageId};
use crate::check::{Verdict, codes};
use crate::knowledge::Format;
use crate::{CodeObject, CodeObstacle, CodeRole, Finding, GpuCode, Rocm};

pub(super) enum Pick {
    Code(CodeObject),
    Nothing,
    /// Why it cannot be told.
    Undecided(String),
}

/// What the picks of one package ask of the runtime, and which files ask it.
#[derive(Default)]
pub(super) struct Demands<'a> {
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

impl<'a> Demands<'a> {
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
}

impl<'a> Case<'a> {
    /// Reports the demands that the runtime does not meet.
    pub(super) fn meet(&mut self, package: PackageId, demands: Demands<'a>) {
        for (reason, nodes) in demands.undecided {
            let finding = Finding::warning(codes::CODE_UNDECIDED, format!("its code {reason}"));
            self.unknown(package, finding.with_files(&nodes));
        }
        let own = self.runtime.node.map(|id| &self.world.nodes[id]);
        // A ROCm that is absent or not in the tables has a finding of its own.
        let is_unknown = own.is_none()
            && matches!(self.rocm, Rocm::Release(version) if version.known_line().is_none());
        let is_absent = own.is_none() && matches!(self.rocm, Rocm::Missing);
        for (name, (format, nodes)) in demands
            .formats
            .into_iter()
            .filter(|_| !is_unknown && !is_absent)
        {
            let fact = self.runtime.loads(format);
            let verdict = match fact.as_ref().map_or(Verdict::Unknown, effect) {
                // A package that ships a runtime was built with it, and so was pip's ROCm for its own files.
                Verdict::Unknown
                    if own.is_some_and(|own| own.package == package && !own.member.is_outside) =>
                {
                    Verdict::Yes
                }
                verdict => verdict,
            };
            if verdict != Verdict::Yes {
                let how = if verdict == Verdict::No {
                    "cannot"
                } else {
                    "is not known to"
                };
                let finding = Finding::warning(
                    codes::UNSUPPORTED_FORMAT,
                    format!("{} {how} load {name}", self.runtime.label),
                )
                .with_files(&nodes);
                self.add(
                    verdict,
                    package,
                    fact.iter().fold(finding, Finding::with_fact),
                );
            }
        }
        let given = self.device.target().unwrap_or(self.target);
        for &feature in Feature::ALL
            .iter()
            .filter(|feature| demands.features.contains(feature))
        {
            let assumed = self.target.setting(feature);
            if given.setting(feature) != assumed {
                let (sign, other) = if assumed == Setting::On {
                    ('+', Setting::Off)
                } else {
                    ('-', Setting::On)
                };
                let message =
                    format!("the GPU is taken to be {feature}{sign}, the hardware's default");
                self.remark(
                    None,
                    Finding::note(codes::FEATURE_ASSUMED, message).with_fix(format!(
                        "if it is not, pass --gpu {}",
                        given.with(feature, other)
                    )),
                );
            }
        }
    }

    /// `gfx906:xnack+` where the files have that processor with other features, else `gfx906`.
    pub(super) fn wanted(&self, built: &[TargetId]) -> String {
        let has_processor = built
            .iter()
            .any(|target| target.processor() == self.target.processor());
        if has_processor {
            self.target.to_string()
        } else {
            self.target.processor().to_string()
        }
    }
}
