//! The paths of an artifact's members.

use crate::KpackLookup;

/// A path as it is once installed: a wheel in a folder unpacks beside its neighbours.
pub(crate) fn installed(path: &str) -> &str {
    path.rsplit_once(".whl/").map_or(path, |(_, inner)| inner)
}

pub(crate) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// Whether `path` is `folder` or lies below it. The empty folder is the artifact's root.
pub(crate) fn encloses(folder: &str, path: &str) -> bool {
    std::path::Path::new(path).starts_with(folder)
}

impl KpackLookup {
    /// What stands for `@GFXARCH@`, if `path` is one of the archives that are looked for.
    pub(crate) fn target_in<'p>(&self, path: &'p str) -> Option<&'p str> {
        let path = installed(path);
        let mut patterns = self.paths.iter().map(|it| installed(it));
        patterns.find_map(|pattern| match pattern.split_once("@GFXARCH@") {
            Some((before, after)) => path.strip_prefix(before)?.strip_suffix(after),
            None => (pattern == path).then_some(""),
        })
    }
}
