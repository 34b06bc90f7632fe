//! The file system that layers make, one laid over another.

use std::collections::HashMap;

use crate::listing::{Item, Listing};
use crate::names;

#[derive(Default)]
pub(super) struct Stack {
    pub(super) listing: Listing,
    /// The hard links to each file. Some may have been removed or replaced since.
    links: HashMap<String, Vec<String>>,
}

impl Stack {
    /// Whiteouts hide only what lower layers hold, so they go first.
    pub(super) fn apply(&mut self, outer: &Listing, layer: &str) {
        let whiteout = |path| names::file_name(path).strip_prefix(".wh.");
        for (path, _) in outer.below(layer) {
            match whiteout(path) {
                Some(".wh..opq") => self.remove_below(names::parent(path)),
                Some(name) => self.remove(&names::join(names::parent(path), name)),
                // A file replaces whatever had its name, and its folders replace files and links.
                None => {
                    self.remove(path);
                    path.match_indices('/')
                        .for_each(|(end, _)| self.remove_file(&path[..end]));
                }
            }
        }
        for (path, item) in outer
            .below(layer)
            .filter(|(path, _)| whiteout(path).is_none())
        {
            match item {
                Item::Alias(first) => {
                    let name = first
                        .get(layer.len()..)
                        .unwrap_or_default()
                        .trim_start_matches('/');
                    // The first name may be a lower layer's.
                    match outer.0.get(first).or_else(|| self.listing.0.get(name)) {
                        Some(Item::Code(_)) => self.link(path.to_owned(), name),
                        Some(Item::Alias(first)) => self.link(path.to_owned(), &first.clone()),
                        Some(other) => drop(self.listing.0.insert(path.to_owned(), other.clone())),
                        None if names::is_library(path) => {
                            let cause = format!(
                                "it is a hard link to {name}, which is no library of the image"
                            );
                            self.listing.0.insert(path.to_owned(), Item::Problem(cause));
                        }
                        None => {}
                    }
                }
                other => drop(self.listing.0.insert(path.to_owned(), other.clone())),
            }
        }
    }

    fn link(&mut self, path: String, first: &str) {
        self.links
            .entry(first.to_owned())
            .or_default()
            .push(path.clone());
        self.listing.0.insert(path, Item::Alias(first.to_owned()));
    }

    fn remove(&mut self, path: &str) {
        self.remove_file(path);
        self.remove_below(path);
    }

    fn remove_below(&mut self, folder: &str) {
        let below = self.listing.below(folder);
        let paths: Vec<_> = below.map(|(path, _)| names::join(folder, path)).collect();
        paths.iter().for_each(|path| self.remove_file(path));
    }

    /// Removes one name. If the file has others, the last of them takes over its contents:
    /// names are removed in order, so it is not handed down from each to the next.
    fn remove_file(&mut self, path: &str) {
        let Some(code @ Item::Code(_)) = self.listing.0.remove(path) else {
            return;
        };
        let mut others = self.links.remove(path).unwrap_or_default();
        others.retain(
            |it| matches!(self.listing.0.get(it), Some(Item::Alias(first)) if first == path),
        );
        others.sort_unstable();
        others.dedup();
        if let Some(heir) = others.pop() {
            others.into_iter().for_each(|other| self.link(other, &heir));
            self.listing.0.insert(heir, code);
        }
    }
}
