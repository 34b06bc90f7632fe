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
const ROUNDS: usize = 6;

/// Reads files again with what their headers define. `reread` replaces some first readings.
pub(super) fn follow(
    files: &[SourceFile],
    graph: &mut Graph,
    mut reread: HashMap<usize, Analysis>,
) -> HashMap<usize, Analysis> {
    // For each file, the nearest definition of each name, with its distance.
    let mut imports: HashMap<usize, BTreeMap<String, (usize, Symbol)>> = HashMap::new();
    let mut fresh: Vec<(usize, Vec<(String, Symbol)>)> = (files.iter().enumerate())
        .map(|(index, file)| {
            (
                index,
                reread
                    .get(&index)
                    .unwrap_or(&file.first_reading)
                    .exports
                    .clone(),
            )
        })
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
                        .is_none_or(|&(nearest, old)| distance < nearest || old.file == symbol.file)
                    {
                        known.insert(name.clone(), (distance, symbol));
                        if reread.contains_key(&file) || files[file].may_depend_on(name, symbol) {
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
            let now = &reading.exports;
            let added = now.iter().filter(|export| !before.contains(export));
            // A constant is no wave size after all if it comes from the project's own `warpSize`.
            let withdrawn = (before.iter())
                .filter(|(name, _)| now.iter().all(|(other, _)| other != name))
                .map(|(name, symbol)| {
                    let meaning = Meaning::Plain;
                    (name.clone(), Symbol { meaning, ..*symbol })
                });
            fresh.push((file, added.cloned().chain(withdrawn).collect()));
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
