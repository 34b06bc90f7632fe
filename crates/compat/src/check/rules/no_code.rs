//! Software that holds no GPU code and links to no ROCm library: what else its files show.

use rocm_version::RocmVersion;

use super::by_name::named;
use crate::check::codes;
use crate::check::evaluation::Evaluation;
use crate::check::graph::Owner;
use crate::check::outcome::{Entry, Evidence};
use crate::check::runtime::Runtime;
use crate::knowledge::{self, Library, describe_lines, lines_where};
use crate::{ArtifactKind, Finding};

const TRY_IT: &str = "install ROCm, and try it: its files cannot show which GPUs it takes";
const ELSEWHERE: &str = "install the real one from the index that its makers name";

pub(super) fn judge(at: &Evaluation) -> Entry {
    let (graph, path) = (at.graph, &at.graph.artifact.path);
    let own = || graph.packages.iter().filter(|it| it.is_own);
    if let Some(entry) = own().find_map(|it| too_old_for_triton(at, it)) {
        return entry;
    }
    let finding = (own().find_map(|it| placeholder(at, it)))
        .or_else(|| own().find_map(compiler))
        .or_else(|| own().find_map(bindings))
        .or_else(|| opener(at))
        .unwrap_or_else(|| {
            let finding = match own().any(|it| it.package.has_kernel_sources) {
                true => Finding::warning(
                    codes::COMPILES_AT_RUN_TIME,
                    format!("{path} holds no GPU code, but kernel sources that it may compile at run time"),
                ),
                false => Finding::warning(
                    codes::NO_SIGN_OF_GPU,
                    format!("{path} shows no sign of using an AMD GPU"),
                ),
            };
            finding.with_evidence(match &graph.artifact.description {
                Some(description) => format!("it is {description}"),
                None => "it holds no AMD GPU code and links to no ROCm library".to_owned(),
            })
        });
    Entry::unknown(None, finding.with_path(path))
}

fn placeholder(at: &Evaluation, owner: &Owner) -> Option<Finding> {
    let (label, version) = (owner.label()?, owner.package.version.as_deref()?);
    let line = knowledge::behind_placeholder(owner.name(), version, at.target.processor());
    let artifact = at.graph.artifact;
    let is_empty = artifact.kind == ArtifactKind::Wheel && artifact.members.is_empty();
    let is_for_amd = owner
        .name()
        .split('-')
        .any(|it| it == "amd" || it.starts_with("rocm"));
    let (how, fix) = match line {
        Some(line) => ("is", line),
        None if !is_empty || owner.package.has_kernel_sources => return None,
        None if owner.package.clues.is_placeholder => ("is", ELSEWHERE.to_owned()),
        None if is_for_amd && version.starts_with("0.0.") => {
            ("has no compiled code, and may be", ELSEWHERE.to_owned())
        }
        None => return None,
    };
    let message = format!("{label} {how} a placeholder that only holds the name on PyPI");
    Some(Finding::warning(codes::PLACEHOLDER_PACKAGE, message).with_fix(fix))
}

fn too_old_for_triton(at: &Evaluation, owner: &Owner) -> Option<Entry> {
    let least = owner.package.clues.triton_hip?;
    let runtime = Runtime::new(at.graph, None, at.rocm);
    let (major, _) = runtime.hip.filter(|it| it.0 < least)?;
    let message = format!(
        "its AMD back end refuses a HIP older than {least}, and {} has HIP {major}",
        runtime.label
    );
    let lines = describe_lines(&lines_where(|it| it.major() >= least));
    let finding = Finding::error(codes::NO_BUILD_FOR_ROCM, message);
    Some(Entry::no(
        None,
        finding.with_fix(format!("use ROCm {lines}, or an older Triton")),
    ))
}

fn compiler(owner: &Owner) -> Option<Finding> {
    let clues = &owner.package.clues;
    let evidence = match clues.triton_hip {
        Some(0) => "it opens libamdhip64.so: torch's, else the machine's".to_owned(),
        Some(least) => format!(
            "it opens libamdhip64.so, torch's or the machine's, and needs HIP {least} or later"
        ),
        None if clues.has_device_bitcode => "it ships AMD's device libraries as bitcode".to_owned(),
        None => return None,
    };
    let name = owner.label().unwrap_or_else(|| "it".to_owned());
    let message = format!("{name} has an AMD back end, which compiles kernels at run time");
    let finding = Finding::warning(codes::COMPILES_AT_RUN_TIME, message).with_evidence(evidence);
    Some(finding.with_fix(match clues.triton_hip {
        Some(_) => "name the ROCm build of torch that it is to run with too",
        None => TRY_IT,
    }))
}

/// AMD's Python bindings put each library's name together at run time. On PyPI their version starts with ROCm's.
fn bindings(owner: &Owner) -> Option<Finding> {
    const HIP: &str = "HIP and ROCm's other libraries";
    const OPENED: [(&str, &str); 4] = [
        ("rocm-bindings-", HIP),
        ("hip-python", HIP),
        ("rocm-llvm-python", "ROCm's compiler libraries"),
        ("amdsmi", "libamd_smi"),
    ];
    let (_, opened) = OPENED.iter().find(|it| owner.name().starts_with(it.0))?;
    let message = format!("{} opens {opened} at run time", owner.label()?);
    let numbers = Vec::from_iter(owner.package.version.as_ref()?.split('.').take(2));
    let rocm = numbers.join(".").parse::<RocmVersion>().ok();
    let finding = |message| Finding::warning(codes::OPENS_ROCM_BY_NAME, message);
    Some(match rocm.filter(|it| it.known_line().is_some()) {
        Some(rocm) => {
            finding(format!("{message}, and was made for ROCm {rocm}")).with_fix(format!(
                "use it with ROCm {rocm}, or install the version of it that starts with your ROCm's"
            ))
        }
        None => finding(message).with_fix("use it with the ROCm that it was made for"),
    })
}

fn opener(at: &Evaluation) -> Option<Finding> {
    let mut nodes = at.graph.nodes.iter().take(at.graph.artifact.members.len());
    let runs_kernels = |it: Library| it.is_hip_runtime() || it.name() == "hsa-runtime64";
    let node = nodes.find(|it| named(it, runs_kernels).is_some())?;
    let message = "it holds no GPU code, but may open ROCm's runtime by name";
    let finding = Finding::warning(codes::OPENS_ROCM_BY_NAME, message)
        .with_files(&[node])
        .with_evidence(format!(
            "it names: {}",
            node.member.clues.libraries.join(" ")
        ));
    Some(finding.with_fix(TRY_IT))
}
