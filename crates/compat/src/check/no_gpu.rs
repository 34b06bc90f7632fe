//! The answer for a machine that has no GPU.

use std::collections::BTreeMap;

use gfx_arch::Processor;
use rocm_version::ReleaseLine;

use super::advice::{best_release, complete, releases};
use super::codes;
use super::graph::LinkGraph;
use super::report::Report;
use super::rules::judge;
use crate::Verdict;
use crate::knowledge::describe_lines;
use crate::{Device, Finding, Machine, Rocm, Severity, words};

/// With no GPU to judge against, lists the GPUs and releases that would do.
pub(super) fn advise(graphs: &[LinkGraph], machine: &Machine, report: &mut Report) {
    let mut by_releases: BTreeMap<Vec<ReleaseLine>, Vec<Processor>> = BTreeMap::new();
    for processor in
        Processor::known().filter(|it| !it.is_generic() && !it.is_spirv() && it.major() >= Some(8))
    {
        let device = Device::new(Some(processor.into()));
        let lines = match machine.rocm() {
            rocm @ Rocm::Release(version) => {
                let runs = graphs
                    .iter()
                    .all(|graph| judge(graph, &device, rocm, machine).verdict() == Verdict::Yes);
                runs.then(|| version.line()).into_iter().collect()
            }
            _ => releases(graphs, &[&device], machine),
        };
        if !lines.is_empty() {
            by_releases.entry(lines).or_default().push(processor);
        }
    }
    let mut finding = Finding::warning(codes::NO_GPU, "no AMD GPU was named or found")
        .with_fix("name one, as in --gpu gfx942 or --gpu \"RX 7900 XTX\"");
    let mut groups: Vec<_> = by_releases.iter().collect();
    groups.sort_by_key(|(_, processors)| std::cmp::Reverse(processors.len()));
    for (lines, processors) in groups {
        finding = finding.with_evidence(format!(
            "it would run on {} with ROCm {}",
            words::list(processors),
            describe_lines(lines)
        ));
    }
    let mut targets: Vec<_> = by_releases.values().flatten().copied().collect();
    targets.sort_unstable();
    report.rocm_releases = ReleaseLine::all()
        .filter(|line| by_releases.keys().any(|lines| lines.contains(line)))
        .collect();
    report.findings.push(if targets.is_empty() {
        finding.with_evidence("no GPU is known on which it would run")
    } else {
        finding
    });

    // Then say what stands in the way even on a GPU that it was built for.
    for graph in graphs.iter().filter(|_| targets.is_empty()) {
        let built_for = graph
            .roots
            .iter()
            .flat_map(|&id| graph.nodes[id].member.targets())
            .find(|it| it.processor().facts().is_some() && !it.processor().is_generic());
        let device = Device::new(built_for.or(Processor::new("gfx942").map(Into::into)));
        let rocm = match machine.rocm() {
            rocm @ Rocm::Release(_) => rocm.clone(),
            _ => best_release(std::slice::from_ref(graph), &[&device], machine, &[])
                .map_or(Rocm::Any, |line| line.version().into()),
        };
        let mut outcome = judge(graph, &device, &rocm, machine);
        complete(&mut outcome, graph, graph, &[], &device, &rocm, machine);
        let causes = outcome
            .entries
            .into_iter()
            .filter(|entry| entry.effect != Verdict::Yes);
        report
            .findings
            .extend(causes.map(|entry| entry.finding.with_severity(Severity::Warning)));
    }
    report.targets = Some(targets);
    report
        .artifacts
        .iter_mut()
        .for_each(|artifact| artifact.verdict = Verdict::Unknown);
}
