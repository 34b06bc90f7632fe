//! Carries what a file defines, such as `#define WARP_SIZE warpSize`, to the files that include it.
//! Those that mention it are read again, until nothing new is defined.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::SourceFile;
use super::includes::Graph;
use super::rules::{self, Analysis};
use super::symbols::{Meaning, Symbol};
use crate::text;

/// How many headers deep a wave size is followed when each derives a new name from the last.
const ROUNDS: usize = 4;

/// Reads files again with what their headers define.
pub(super) fn follow(files: &[SourceFile], graph: &mut Graph) -> HashMap<usize, Analysis> {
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
