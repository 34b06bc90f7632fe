//! HIP source that will break.

mod condition;
mod context;
mod fault;
mod file;
mod imports;
mod includes;
mod lexer;
mod masks;
mod preprocess;
mod removed;
mod report;
mod rules;
mod scope;
mod symbols;

use std::collections::{HashMap, HashSet};

use rocmkit_finding::Finding;

use crate::walk::Tree;
use crate::{RocmVersion, build};
use fault::Fault;
pub(crate) use file::SourceFile;
use includes::Graph;
pub(crate) use report::rocm_smi_finding;
use symbols::Meaning;

pub(crate) fn check(tree: &Tree, rocm: Option<RocmVersion>) -> Vec<Finding> {
    let files = &tree.sources;
    if files
        .iter()
        .all(|file| file.first_reading.faults.is_empty() && file.first_reading.exports.is_empty())
    {
        return Vec::new();
    }
    let mut graph = Graph::new(files);
    let reread = imports::follow(files, &mut graph);
    let reading = |index| reread.get(&index).unwrap_or(&files[index].first_reading);
    let faulty: Vec<usize> = (0..files.len())
        .filter(|&index| !reading(index).faults.is_empty())
        .collect();
    if faulty.is_empty() {
        return Vec::new();
    }
    let cuda_only = build::cmake::cuda_only_sources(&tree.build_files);
    let mut reporter = report::Reporter::new(files, rocm);
    let mut findings = Vec::new();
    for index in faulty {
        if is_cuda_only(index, files, &mut graph, &cuda_only) {
            continue;
        }
        for (at, fault) in &reading(index).faults {
            // 32 bits are right for CUDA, so a mask counts only where the file itself knows of HIP.
            let is_mask = matches!(fault, Fault::NarrowMask(_) | Fault::TruncatedMask(_));
            if (!is_mask || files[index].knows_hip) && !is_shimmed(fault, index, files, &mut graph)
            {
                findings.extend(reporter.finding(index, *at, fault));
            }
        }
    }
    findings
}

/// Whether a header relies on its includer for a replacement of the name at fault.
fn is_shimmed(fault: &Fault, file: usize, files: &[SourceFile], graph: &mut Graph) -> bool {
    if !files[file].is_header() {
        return false;
    }
    let defines = |shim: &SourceFile| {
        let mut exports = shim.first_reading.exports.iter();
        exports.any(|(name, symbol)| symbol.meaning == Meaning::Shim && name == fault.name())
    };
    let includers: Vec<usize> = graph
        .includers(file)
        .iter()
        .map(|edge| edge.includer)
        .collect();
    (0..files.len())
        .filter(|&shim| shim != file && defines(&files[shim]))
        .any(|shim| {
            includers.contains(&shim)
                || graph
                    .dependants(shim)
                    .iter()
                    .any(|(user, _)| includers.contains(user))
        })
}

/// Whether every way to compile `file` goes through a CUDA-only branch of CMake or of an `#if`.
fn is_cuda_only(
    file: usize,
    files: &[SourceFile],
    graph: &mut Graph,
    named: &HashMap<String, bool>,
) -> bool {
    let matches = |pattern: &str, path: &str| {
        pattern
            .split_once('*')
            .is_some_and(|(start, end)| path.starts_with(start) && path.ends_with(end))
    };
    let by_cmake = |path: &str| {
        let mut globs = named
            .iter()
            .filter(|(pattern, _)| matches(pattern, path))
            .map(|(_, only)| only);
        named
            .get(path)
            .copied()
            .or_else(|| Some(*globs.next()? && globs.all(|only| *only)))
    };
    // Each entry is a file, and the file that it seems to include.
    let (mut pending, mut seen) = (vec![(file, None)], HashSet::new());
    while let Some((user, included)) = pending.pop() {
        let is_dead = |included: usize| files[user].includes_only_for_cuda(&files[included]);
        if seen.contains(&user) || included.is_some_and(is_dead) {
            continue;
        }
        seen.insert(user);
        let includers = graph.includers(user);
        match by_cmake(&files[user].path) {
            Some(true) => {}
            None if files[user].is_header() && !includers.is_empty() => {
                pending.extend(includers.iter().map(|edge| (edge.includer, Some(user))));
            }
            _ => return false,
        }
    }
    true
}
