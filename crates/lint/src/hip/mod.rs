//! HIP source that will break.
//!
//! A file is lexed only if it holds a word that a rule cares for. What it defines, such as
//! `#define WARP_SIZE warpSize`, is then carried to the files that include it, and those that
//! mention it are read again, until nothing new is defined.

mod condition;
mod context;
mod fault;
mod includes;
mod lexer;
mod masks;
mod preprocess;
mod removed;
mod report;
mod rules;
mod scope;
mod symbols;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use rocmkit_compat::Finding;

use crate::text::{self, Document, searcher};
use crate::walk::Tree;
use crate::{RocmVersion, build, names};
use fault::Fault;
use includes::Graph;
use preprocess::Directive;
pub(crate) use report::rocm_smi_finding;
use rules::Analysis;
use symbols::{Meaning, Symbol};

/// How many headers deep a wave size is followed when each derives a new name from the last.
const ROUNDS: usize = 4;

const ALWAYS: &[&str] = &["warpSize", "__AMDGCN_WAVEFRONT_SIZE", "rocm_smi.h"];
/// These matter only in a file that knows of HIP.
const WITH_HIP: &[&str] = &[
    "__shfl",
    "__any_sync",
    "__all_sync",
    "__reduce_",
    "__ballot",
    "__activemask",
    "__match_",
    "FULL_MASK",
    "FINAL_MASK",
];
/// These matter only in a file that names a wave.
const WITH_WAVE: &[&str] = &["__GFX", "__gfx", "__HIP_DEVICE_COMPILE__"];
/// Most names of a wave size hold one of these. A file that has none is not read again for such a name.
const SIZE_WORDS: &[&str] = &[
    "warp_size",
    "WARP_SIZE",
    "WarpSize",
    "wave_size",
    "WAVE_SIZE",
    "WaveSize",
];

static TRIGGERS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let apis = removed::APIS.iter().map(|api| &api.name);
    searcher(
        WITH_HIP
            .iter()
            .chain(WITH_WAVE)
            .chain(SIZE_WORDS)
            .chain(ALWAYS)
            .chain(apis),
    )
});
static HIP_WORDS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    searcher(&[
        "hip/hip_",
        "_ROCM",
        "_HIP",
        "__gfx",
        "__GFX",
        "amdgcn",
        "hipLaunchKernel",
        "hipStream_t",
        "hipError_t",
    ])
});
static WAVE_WORDS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    searcher(&[
        "warp", "Warp", "WARP", "wave", "Wave", "WAVE", "lanes", "Lanes", "LANES", "WF_",
    ])
});

pub(crate) struct SourceFile {
    pub path: String,
    location: PathBuf,
    includes: String,
    /// Whether it holds a trigger word, and shows that it is compiled as HIP.
    knows_hip: bool,
    has_size_word: bool,
    /// Without anything that its headers define.
    first_reading: Analysis,
}

impl SourceFile {
    pub(crate) fn new(path: String, location: &Path, text: &str) -> Self {
        let [mut with_hip, mut with_wave, mut has_size_word, mut always] = [false; 4];
        for found in TRIGGERS.find_iter(text) {
            match &text[found.range()] {
                word if WITH_HIP.contains(&word) => with_hip = true,
                word if WITH_WAVE.contains(&word) => with_wave = true,
                word if SIZE_WORDS.contains(&word) => has_size_word = true,
                _ => always = true,
            }
        }
        let knows_hip = with_hip
            && (names::extension(&path) == "hip"
                || path.contains(".hip.")
                || HIP_WORDS.is_match(text));
        let is_read = always || knows_hip || (with_wave && WAVE_WORDS.is_match(text));
        Self {
            path,
            location: location.to_owned(),
            includes: includes::scan(text),
            knows_hip,
            has_size_word,
            first_reading: if is_read {
                rules::analyse(text, &[])
            } else {
                Analysis::default()
            },
        }
    }

    /// Whether a header's definition of `name` could change the findings in this file.
    fn may_depend_on(&self, name: &str, symbol: Symbol) -> bool {
        if symbol.meaning.is_wave_size() {
            self.has_size_word || !SIZE_WORDS.iter().any(|word| name.contains(word))
        } else {
            self.knows_hip || !self.first_reading.faults.is_empty()
        }
    }

    fn is_header(&self) -> bool {
        !matches!(
            &*names::extension(&self.path),
            "hip" | "cu" | "c" | "cc" | "cpp" | "cxx"
        )
    }

    fn includes_only_for_cuda(&self, header: &Self) -> bool {
        let text = self.document().text;
        let unit = preprocess::preprocess(&text);
        let names_it = |path: &str| includes::file_name(path) == includes::file_name(&header.path);
        let mut live = unit.directives.iter();
        !live.any(
            |(_, directive)| matches!(directive, Directive::Include { path, .. } if names_it(path)),
        )
    }

    fn document(&self) -> Document {
        let text = text::read(&self.location, &mut Vec::new())
            .ok()
            .flatten()
            .map(Into::into);
        Document::new(self.path.clone(), text.unwrap_or_default())
    }
}

pub(crate) fn check(tree: &Tree, rocm: Option<RocmVersion>) -> Vec<Finding> {
    let files = &tree.sources;
    if files
        .iter()
        .all(|file| file.first_reading.faults.is_empty() && file.first_reading.exports.is_empty())
    {
        return Vec::new();
    }
    let mut graph = Graph::new(files);
    let reread = follow_includes(files, &mut graph);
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

/// Reads files again with what their headers define.
fn follow_includes(files: &[SourceFile], graph: &mut Graph) -> HashMap<usize, Analysis> {
    let mut reread: HashMap<usize, Analysis> = HashMap::new();
    // For each file, the nearest definition of each name, with its distance.
    let mut imports: HashMap<usize, BTreeMap<String, (usize, Symbol)>> = HashMap::new();
    let mut fresh: Vec<(usize, Vec<(String, Symbol)>)> = files
        .iter()
        .map(|file| file.first_reading.exports.clone())
        .enumerate()
        .collect();
    for _ in 0..ROUNDS {
        let mut news: HashMap<usize, Vec<String>> = HashMap::new();
        for (header, exports) in fresh.iter().filter(|(_, exports)| !exports.is_empty()) {
            for (file, distance) in audience(*header, exports, graph) {
                for (name, symbol) in exports {
                    let symbol = Symbol {
                        file: Some(*header),
                        ..*symbol
                    };

                    let known = imports.entry(file).or_default();
                    if known
                        .get(name)
                        .is_none_or(|&(nearest, _)| distance < nearest)
                    {
                        known.insert(name.clone(), (distance, symbol));
                        if files[file].may_depend_on(name, symbol) {
                            news.entry(file).or_default().push(name.clone());
                        }
                    }
                }
            }
        }
        let readings: Vec<(usize, Analysis)> = (news.par_iter())
            .map_init(Vec::new, |buffer, (&file, new)| {
                let text = text::read(&files[file].location, buffer).ok()??;
                new.iter().any(|name| text.contains(name)).then(|| {
                    let known = imports[&file]
                        .iter()
                        .map(|(name, (_, symbol))| (name.as_str(), *symbol));
                    (file, rules::analyse(&text, &known.collect::<Vec<_>>()))
                })
            })
            .flatten()
            .collect();
        fresh.clear();
        for (file, reading) in readings {
            let before = &reread
                .get(&file)
                .unwrap_or(&files[file].first_reading)
                .exports;
            fresh.push((
                file,
                reading
                    .exports
                    .iter()
                    .filter(|export| !before.contains(export))
                    .cloned()
                    .collect(),
            ));
            reread.insert(file, reading);
        }
        fresh.sort_by_key(|(file, _)| *file);
    }
    reread
}

/// The files that see what `header` exports, each with its distance.
fn audience(header: usize, exports: &[(String, Symbol)], graph: &mut Graph) -> Vec<(usize, usize)> {
    let mut files = graph.dependants(header);
    if exports
        .iter()
        .any(|(_, symbol)| matches!(symbol.meaning, Meaning::WarpSize | Meaning::PerTarget))
    {
        let parts = graph.parts_of(&files.iter().map(|&(file, _)| file).collect());
        files.extend(
            parts
                .into_iter()
                .filter(|&part| part != header)
                .map(|part| (part, usize::MAX)),
        );
    }
    files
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
