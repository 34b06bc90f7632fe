//! A framework that keeps a list of GPUs ignores the others, whatever code it has for them.

use gfx_arch::Processor;

use super::processes::major;
use crate::check::codes;
use crate::check::evaluation::{Group, Process};
use crate::check::graph::{Node, Owner};
use crate::check::outcome::{Entry, Evidence};
use crate::knowledge::{GpuList, Project};
use crate::{Finding, Verdict, words};

/// `is_refused` says whether its code is a no already, beside which a doubt says nothing.
pub(super) fn judge(process: &Process, group: &Group, is_refused: bool) -> Vec<Entry> {
    let xla = xla(process, group).filter(|it| !is_refused || it.effect == Verdict::No);
    Vec::from_iter(xla.into_iter().chain(ollama(process, group)))
}

fn xla(process: &Process, group: &Group) -> Option<Entry> {
    let (graph, processor) = (process.at.graph, process.at.target.processor());
    let owner = &graph.packages[group.package];
    let is_xla = |node: &&Node| node.member.clues.xla.is_some();
    let mut files = Vec::from_iter(group.nodes.iter().copied().filter(is_xla));
    if files.is_empty() && !GpuList::is_xla_package(owner.name()) {
        return None;
    }
    // JAX's plugin has its XLA in a package that it requires.
    if files.is_empty() {
        let is_required = |it: &Owner| {
            it.package.environment == owner.package.environment
                && owner.package.requires.iter().any(|name| name == it.name())
        };
        let all = graph.nodes.iter().filter(is_xla);
        files.extend(all.filter(|it| is_required(&graph.packages[it.package])));
    }

    let mut lists = files.iter().flat_map(|it| &it.member.clues.xla);
    let header = &owner.package.clues.xla_header;
    let version = owner.package.version.as_deref().unwrap_or_default();
    let (list, source) = match lists.find(|it| !it.is_empty()) {
        Some(list) => (words::spaced(list), None),
        None if !header.is_empty() => (header.join(" "), None),
        None => match GpuList::of_xla_build(owner.name(), version) {
            Some(row) => (row.processors.to_owned(), Some(row.source)),
            None => return unlisted(group, processor),
        },
    };
    if list.split(' ').any(|it| it == processor.as_str()) {
        return None;
    }
    let message = format!("its XLA does not accept {processor}, and would leave the GPU unused");
    let glued = list.split(' ').find(|it| it.matches("gfx").count() > 1);
    let mut finding = Finding::error(codes::FRAMEWORK_REFUSES_GPU, message)
        .with_files(if files.is_empty() {
            &group.nodes[..1]
        } else {
            &files
        })
        .with_evidence(format!("it accepts: {list}"))
        .with_lines(
            glued.map(|it| format!("{it} is one entry, as a comma is missing in its source")),
        )
        .with_fix(match GpuList::of_xla_for(None).holds(processor) {
            true => format!("install a newer ROCm build: today's XLA accepts {processor}"),
            false => format!("build it with {processor} added to XLA's kSupportedGfxVersions"),
        });
    if let Some(source) = source {
        finding = finding.with_citation(None, source);
    }
    Some(Entry::no(group.package, finding))
}

/// For a build of XLA whose list is neither among the files nor in the tables.
fn unlisted(group: &Group, processor: Processor) -> Option<Entry> {
    let edges = group.nodes.iter().flat_map(|it| &it.edges);
    let mut hips = edges.filter(|it| it.is_hip_runtime());
    let usual = GpuList::of_xla_for(hips.find_map(|it| major(&it.need.name)));
    let message = format!("its XLA has a list of GPUs, which is not known to hold {processor}");
    let finding = Finding::warning(codes::FRAMEWORK_REFUSES_GPU, message)
        .with_evidence(format!(
            "other builds for its ROCm accept: {}",
            usual.processors
        ))
        .with_citation(None, usual.source)
        .with_fix("try it, and see whether it lists the GPU among its devices");
    (!usual.holds(processor)).then(|| Entry::unknown(group.package, finding))
}

/// The variable is the server's, which a service manager sets, so it cannot be seen here.
fn ollama(process: &Process, group: &Group) -> Option<Entry> {
    let (at, owner) = (&process.at, &process.at.graph.packages[group.package]);
    let list = GpuList::OLLAMA_INTEGRATED;
    if at.device.integrated() != Some(true) || list.holds(at.target.processor()) {
        return None;
    }
    let is_package = Project::of_package(owner.name()) == Some(Project::Ollama);
    let is_its_file = |it: &&Node| it.member.path.contains("lib/ollama/");
    let version = owner.package.version.as_deref().filter(|_| is_package);
    let minor = version.and_then(|it| {
        it.strip_prefix("0.")?
            .split('.')
            .next()?
            .parse::<u16>()
            .ok()
    });
    let message = format!(
        "from 0.30, Ollama leaves the integrated {} unused, and runs on the CPU",
        at.target.processor()
    );
    let finding = Finding::warning(codes::FRAMEWORK_REFUSES_GPU, message)
        .with_citation(None, list.source)
        .with_fix("start its server with OLLAMA_IGPU_ENABLE=1");
    ((is_package || group.nodes.iter().any(is_its_file)) && minor.is_none_or(|it| it >= 30))
        .then(|| Entry::remark(group.package, finding))
}
