//! What files show of how they reach the GPU, apart from their links and their code.

use rocmkit_binary::Binary;
use rocmkit_compat::knowledge::{self, Library};
use rocmkit_compat::{Member, Need, Package};

use crate::names::{self, Clue};

/// What XLA opens by name before it takes a GPU (tensorflow/tensorflow `tsl/platform/default/dlopen_checker.cc`).
const OPENED_BY_XLA: [&str; 2] = ["librocblas.so", "libMIOpen.so"];

pub(super) fn add_to_member(member: &mut Member, binary: &Binary) {
    let found = binary.clues();
    let linked = member.needs.iter().map(|it| &it.name).chain(&member.names);
    let linked: Vec<_> = linked.filter_map(|it| Library::of(it)).collect();
    let is_unlinked = |name: &str| Library::of(name).is_some_and(|it| !linked.contains(&it));
    let clues = &mut member.clues;
    clues.libraries = Vec::from_iter(found.libraries.iter().filter(|it| is_unlinked(it)).cloned());
    clues.unlinked_symbols = found.unlinked_symbols.iter().cloned().collect();
    clues.xla = found.xla.clone();

    let is_hip = |name: &&String| Library::of(name).is_some_and(Library::is_hip_runtime);
    let hip = binary.linkage().needed().iter().find(is_hip);
    if let Some(hip) = hip.filter(|_| found.xla.is_some()) {
        for name in OPENED_BY_XLA.into_iter().filter(|it| is_unlinked(it)) {
            let mut need = Need::new(knowledge::soname_beside(name, hip).unwrap_or(name));
            need.is_opened = true;
            member.needs.push(need);
        }
    }
}

/// `text` is what [`condense`] left of the file.
pub(super) fn add_to_package(package: &mut Package, path: &str, text: &str) {
    let (clues, is_named) = (&mut package.clues, package.name.is_some());
    match names::clue(path) {
        Some(Clue::XlaHeader) if !text.is_empty() => {
            clues.xla_header = text.lines().map(str::to_owned).collect()
        }
        Some(Clue::TritonDriver) => clues.triton_hip = Some(text.parse().unwrap_or(0)),
        // A ROCm install has these for its own compiler.
        Some(Clue::DeviceBitcode) => {
            clues.has_device_bitcode |= !names::is_in_pip_rocm(path)
                && (is_named || !names::parent(path).ends_with("amdgcn/bitcode"))
        }
        _ => {}
    }
}

/// Cuts a source file down to the values that are used.
pub(super) fn condense(clue: Clue, text: &str) -> String {
    let found = match clue {
        Clue::XlaHeader => listed_gpus(text),
        _ => least_hip(text),
    };
    found.unwrap_or_default()
}

/// A line for each entry of XLA's list. Two literals with no comma between them are one entry.
fn listed_gpus(header: &str) -> Option<String> {
    let code = header.lines().filter_map(|it| it.split("//").next());
    let code: String = code.flat_map(str::split_whitespace).collect();
    let starts = [
        "kSupportedGfxVersions[]{",
        "kSupportedGfxVersions[]={",
        "supported_gfx_versions(){return{",
    ];
    let list = starts
        .iter()
        .find_map(|it| code.split_once(it))?
        .1
        .split_once('}')?
        .0;
    let entries = list.split_terminator(',').map(|it| it.replace('"', ""));
    // Anything else, such as a macro, and the list is not known.
    let is_name =
        |it: &String| it.starts_with("gfx") && it.bytes().all(|it| it.is_ascii_alphanumeric());
    let entries: Option<Vec<_>> = entries.map(|it| Some(it).filter(is_name)).collect();
    Some(entries?.join("\n"))
}

/// The major version of HIP below which Triton's `driver.c` refuses to start.
fn least_hip(source: &str) -> Option<String> {
    let value = source.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        let starts = ["#define", "TRITON_HIP_DRIVER_REQ_MAJOR_VERSION"];
        words.by_ref().take(2).eq(starts).then(|| words.next())?
    })?;
    Some(value.trim_matches(['(', ')']).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_read_as_a_compiler_reads_it() {
        let set = "auto supported_gfx_versions() {\r\n return {\r\n \"gfx90a\", // a, \"b\" }\r\n \"gfx1030\"\r\n \"gfx1100\"\r\n };";
        let array = "kSupportedGfxVersions[] = {\"gfx908\",\t\"gfx942\",};";
        let with_macro = "kSupportedGfxVersions[]{\"gfx908\", MORE};";
        assert_eq!(listed_gpus(set).unwrap(), "gfx90a\ngfx1030gfx1100");
        assert_eq!(listed_gpus(array).unwrap(), "gfx908\ngfx942");
        assert_eq!(listed_gpus(with_macro), None);
    }
}
