//! The kernel folders of rocBLAS, hipBLASLt and hipSPARSELt, which those libraries search by file name.

use std::collections::BTreeSet;
use std::path::Path;

use gfx_arch::Processor;
use rocm_version::FileTree;
use rocmkit_compat::Member;
use rocmkit_compat::knowledge::{Component, Library};

/// The processor whose kernels an index file lists: `TensileLibrary_lazy_gfx942.dat` gives gfx942.
///
/// The libraries look for the index first, and fail without it whatever code lies beside it.
/// `TensileLibrary.dat` is the index of every processor, so it gives `None`: see [`code_processor`].
pub fn index_processor(file_name: &str) -> Option<Processor> {
    let stem = index_stem(file_name)?.strip_prefix('_')?;
    processor(stem.strip_prefix("lazy_").unwrap_or(stem))
}

/// The processor of a code file such as `Kernels.so-000-gfx90a-xnack-.hsaco`.
pub fn code_processor(file_name: &str) -> Option<Processor> {
    let stem = file_name
        .strip_suffix(".hsaco")
        .or_else(|| file_name.strip_suffix(".co"))?;
    processor(&stem[stem.rfind("gfx")?..])
}

/// The processors that a kernel folder serves, from the names of the files in it and in its
/// per-target subfolders: those with an index, less any whose code is missing among the others'.
pub fn processors<'a>(file_names: impl IntoIterator<Item = &'a str>) -> BTreeSet<Processor> {
    let names: Vec<_> = file_names.into_iter().collect();
    let code: BTreeSet<_> = names
        .iter()
        .filter_map(|name| code_processor(name))
        .collect();
    if names.iter().any(|name| index_stem(name) == Some("")) {
        return code;
    }
    let indexed = names.iter().filter_map(|name| index_processor(name));
    indexed
        .filter(|processor| code.is_empty() || code.contains(processor))
        .collect()
}

/// The processors that a folder of a tree serves. It is flat, or has a subfolder for each target.
pub(crate) fn served(tree: &dyn FileTree, folder: &Path) -> BTreeSet<Processor> {
    // An index that is a link may lead nowhere.
    let list = |folder: &Path| {
        let mut names = tree.list(folder);
        names.retain(|it| {
            it.to_str().and_then(index_processor).is_none() || tree.is_file(&folder.join(it))
        });
        names
    };
    let mut names = list(folder);
    let subfolders = names
        .iter()
        .filter(|it| it.as_encoded_bytes().starts_with(b"gfx"));
    names.extend(Vec::from_iter(
        subfolders.flat_map(|it| list(&folder.join(it))),
    ));
    processors(names.iter().filter_map(|it| it.to_str()))
}

/// Which of the libraries with a kernel folder this file is, and the name of that folder.
pub(crate) fn owner(member: &Member) -> Option<(Component, &'static str)> {
    match member
        .names
        .iter()
        .find_map(|name| Library::of(name))?
        .name()
    {
        name @ "rocblas" => Some((Component::Rocblas, name)),
        name @ "hipblaslt" => Some((Component::Hipblaslt, name)),
        _ => None,
    }
}

/// The kernel folder that the file at `path` lies in: whose it is, the folder that holds
/// `rocblas/` or `hipblaslt/`, and its own path. Debian puts a version before `library`.
pub(crate) fn enclosing(path: &str) -> Option<(Component, &str, &str)> {
    let end = path.rfind("/library/")?;
    let mut above = &path[..end];
    for _ in 0..2 {
        let (base, name) = above.rsplit_once('/').unwrap_or(("", above));
        match name {
            "rocblas" => return Some((Component::Rocblas, base, &path[..end + 8])),
            "hipblaslt" => return Some((Component::Hipblaslt, base, &path[..end + 8])),
            _ if name.starts_with(|c: char| c.is_ascii_digit()) => above = base,
            _ => break,
        }
    }
    None
}

/// The library whose kernel folder this variable names.
pub(crate) fn named_by(variable: &str) -> Option<Component> {
    let mut all = Component::ALL.iter().copied();
    all.find(|it| it.folder_variable() == Some(variable))
}

/// What follows `TensileLibrary` in the name of a `.dat`, `.dat.zlib` or `.yaml` file.
fn index_stem(file_name: &str) -> Option<&str> {
    let rest = file_name.strip_prefix("TensileLibrary")?;
    [".dat", ".dat.zlib", ".yaml"]
        .iter()
        .find_map(|extension| rest.strip_suffix(extension))
}

/// File names write features with `-`: `gfx90a-xnack+`.
fn processor(name: &str) -> Option<Processor> {
    let end = ["-xnack", "-sramecc"]
        .iter()
        .filter_map(|feature| name.find(feature))
        .min();
    Processor::new(&name[..end.unwrap_or(name.len())])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn served(names: &[&str]) -> String {
        processors(names.iter().copied())
            .iter()
            .map(|it| format!("{it} "))
            .collect()
    }

    #[test]
    fn a_processor_needs_both_its_index_and_its_code() {
        let names = [
            "TensileLibrary_lazy_gfx90a.dat",
            "Kernels.so-000-gfx90a-xnack-.hsaco",
            "TensileLibrary_lazy_gfx1201.dat.zlib",
            "TensileLibrary_Type_HH_Contraction_l_Ailk_Bjlk_gfx1201.co",
            "TensileLibrary_lazy_gfx1030.dat",
            "TensileLibrary_Type_SS_fallback_gfx906.hsaco",
            "TensileLibrary_Type_SS_gfx906.dat",
        ];
        assert_eq!(served(&names), "gfx90a gfx1201 ");
    }

    #[test]
    fn a_merged_index_serves_all_the_code_beside_it() {
        assert_eq!(
            served(&["TensileLibrary.dat", "TensileLibrary_gfx803.co"]),
            "gfx803 "
        );
    }
}
