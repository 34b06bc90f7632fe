//! `rocmkit inspect`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rocmkit_binary::{Binary, CodeObject, Container, Kernel, Payload, Placement};
use rocmkit_compat::Unreadable;
use rocmkit_compat::knowledge::Library;
use rocmkit_scan::{File, Inventory, Progress, Scanner};
use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::{Answer, Outcome, texts};

/// What [`inspect()`] is asked.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct InspectQuery {
    /// Wheels, libraries, archives, folders or container images.
    pub paths: Vec<PathBuf>,
    /// Whether to list each kernel's resources, which takes much longer.
    pub kernels: bool,
}

/// The GPU code that files hold, and the ROCm libraries that they need.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Inspection {
    #[doc(hidden)]
    #[serde(flatten)]
    pub totals: Totals,
    /// Those with GPU code of any vendor, or that need a ROCm library.
    #[doc(hidden)]
    pub files: Vec<FileSummary>,
    #[doc(hidden)]
    pub kernel_folders: Vec<KernelFolder>,
    /// The files that could not be read.
    pub unreadable: Vec<Unreadable>,
    /// The containers that may be sound, and that rocmkit cannot read.
    #[doc(hidden)]
    pub unread: Vec<Unreadable>,
    /// Each path that was given, with what it is if that needs saying.
    #[doc(hidden)]
    #[serde(skip)]
    pub inputs: Vec<(PathBuf, Option<String>)>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Totals {
    /// Target ids as the files spell them, such as `gfx90a:xnack-`.
    pub targets: Vec<String>,
    pub bundles: usize,
    pub code_objects: usize,
    /// The SONAMEs of the ROCm libraries that are needed.
    pub needs: BTreeSet<String>,
    pub hip_symbol_versions: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FileSummary {
    pub path: String,
    pub input: String,
    format: String,
    #[serde(flatten)]
    pub totals: Totals,
    pub containers: BTreeSet<String>,
    pub code_object_versions: BTreeSet<u8>,
    pub foreign: Vec<String>,
    soname: Option<String>,
    needed: Vec<String>,
    pub run_paths: Vec<String>,
    pub kpack_search_paths: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernels: Option<Vec<KernelSummary>>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct KernelFolder {
    pub path: String,
    pub library: &'static str,
    pub targets: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct KernelSummary {
    pub name: String,
    symbol: String,
    pub target: String,
    pub wave_size: Option<u32>,
    pub vgprs: Option<u32>,
    pub agprs: Option<u32>,
    pub sgprs: Option<u32>,
    pub vgpr_spills: Option<u32>,
    pub sgpr_spills: Option<u32>,
    pub scratch_bytes: Option<u32>,
    pub lds_bytes: Option<u32>,
}

/// Lists what files hold and need. The outcome is bad input if any file cannot be read.
///
/// `&()` is a `progress` that does nothing.
pub fn inspect(query: &InspectQuery, progress: &dyn Progress) -> Answer<Inspection> {
    let scanner = query.scanner().with_progress(progress);
    of_inventories(query, &scanner.scan_all(&query.paths))
}

impl InspectQuery {
    #[doc(hidden)]
    pub fn scanner(&self) -> Scanner<'static> {
        let scanner = Scanner::new();
        if self.kernels {
            scanner.with_kernels()
        } else {
            scanner
        }
    }
}

/// The same of software that was read in any way.
pub fn of_inventories(query: &InspectQuery, inventories: &[Inventory]) -> Answer<Inspection> {
    let all = || {
        inventories
            .iter()
            .flat_map(|inventory| inventory.files().map(move |file| (inventory, file)))
    };
    let files = all().map(|(inventory, file)| FileSummary::new(inventory, &file, query.kernels));
    let matters = |file: &FileSummary| {
        !(file.containers.is_empty()
            && file.totals.needs.is_empty()
            && file.foreign.is_empty()
            && file.kpack_search_paths.is_empty())
    };
    let folders = inventories.iter().flat_map(Inventory::kernel_folders);
    let input = |it: &Inventory| (it.path().to_owned(), it.description().map(str::to_owned));
    let mut totals = Totals::of(&all().map(|(_, file)| file.binary()).collect::<Vec<_>>());
    let software = all().filter(|(_, file)| !is_runtime(file));
    let objects = software.flat_map(|(_, file)| file.binary().code_objects());
    let targets: BTreeSet<_> = objects.map(CodeObject::target).collect();
    if !targets.is_empty() {
        totals.targets = texts(targets);
    }
    let body = Inspection {
        totals,
        files: files.filter(matters).collect(),
        kernel_folders: folders
            .map(|it| KernelFolder {
                path: it.path,
                library: it.library.name(),
                targets: texts(it.processors),
            })
            .collect(),
        unreadable: inventories.iter().flat_map(Inventory::unreadable).collect(),
        inputs: inventories.iter().map(input).collect(),
        unread: inventories.iter().flat_map(Inventory::unread).collect(),
    };
    Answer::new(Outcome::BadInput.when(!body.unreadable.is_empty()), body)
}

/// HIP and ROCr hold their own copy kernels, for every GPU that they know.
fn is_runtime(file: &File) -> bool {
    let names = file
        .binary()
        .linkage()
        .soname()
        .into_iter()
        .chain([file.path()]);
    let mut libraries = names.filter_map(Library::of);
    libraries.any(|it| it.is_hip_runtime() || matches!(it.name(), "hsa-runtime64" | "amdocl64"))
}

impl Totals {
    fn of(binaries: &[&Binary]) -> Self {
        let objects = || binaries.iter().flat_map(|binary| binary.code_objects());
        let linkages = || binaries.iter().map(|binary| binary.linkage());
        let versions = linkages()
            .flat_map(|it| it.needed_versions())
            .map(|it| it.version())
            .filter(|it| it.starts_with("hip_"));
        let mut versions: Vec<_> = versions.collect();
        versions.sort_by_cached_key(|version| {
            (
                version[4..]
                    .split('.')
                    .map(|it| it.parse::<u32>().ok())
                    .collect::<Vec<_>>(),
                *version,
            )
        });
        versions.dedup();
        Self {
            targets: texts(objects().map(CodeObject::target).collect::<BTreeSet<_>>()),
            bundles: binaries
                .iter()
                .flat_map(|binary| binary.containers())
                .filter(|it| it.kind().is_bundle())
                .count(),
            code_objects: objects().count(),
            needs: linkages()
                .flat_map(|it| it.needed())
                .filter(|name| Library::of(name).is_some())
                .cloned()
                .collect(),
            hip_symbol_versions: texts(versions),
        }
    }
}

impl FileSummary {
    fn new<'a>(inventory: &Inventory, file: &File<'a>, kernels: bool) -> Self {
        let (binary, linkage) = (file.binary(), file.binary().linkage());
        let of_object = |object: &'a CodeObject| {
            object
                .kernels()
                .into_iter()
                .flatten()
                .map(move |kernel| KernelSummary::new(object, kernel))
        };
        Self {
            path: file.path().to_owned(),
            input: inventory.path().to_string_lossy().into_owned(),
            format: binary.format().to_string(),
            totals: Totals::of(&[binary]),
            containers: binary.containers().iter().map(describe).collect(),
            code_object_versions: binary
                .code_objects()
                .filter_map(CodeObject::version)
                .collect(),
            foreign: texts(binary.foreign()),
            soname: linkage.soname().map(str::to_owned),
            needed: linkage.needed().to_vec(),
            // The loader ignores DT_RPATH where there is a DT_RUNPATH.
            run_paths: if linkage.runpath().is_empty() {
                linkage.rpath().to_vec()
            } else {
                linkage.runpath().to_vec()
            },
            kpack_search_paths: binary
                .kpack_ref()
                .map_or(Vec::new(), |pointer| pointer.search_paths().to_vec()),
            kernels: kernels.then(|| binary.code_objects().flat_map(of_object).collect()),
        }
    }
}

fn describe(container: &Container) -> String {
    let holds = |payload| {
        container
            .code_objects()
            .iter()
            .any(|object| object.payload() == payload)
    };
    let place = if container.placement() == Placement::Embedded {
        "embedded "
    } else {
        ""
    };
    let form = match () {
        () if holds(Payload::Unlinked) => " (unlinked)",
        () if holds(Payload::OtherRuntime) => " (not for HIP)",
        () => "",
    };
    format!("{place}{}{form}", container.kind())
}

impl KernelSummary {
    fn new(object: &CodeObject, kernel: &Kernel) -> Self {
        Self {
            name: kernel.demangled_name().into_owned(),
            symbol: kernel.name().to_owned(),
            target: object.target().to_string(),
            wave_size: kernel.wave_size(),
            vgprs: kernel.vgprs(),
            agprs: kernel.agprs(),
            sgprs: kernel.sgprs(),
            vgpr_spills: kernel.vgpr_spills(),
            sgpr_spills: kernel.sgpr_spills(),
            scratch_bytes: kernel.scratch_bytes(),
            lds_bytes: kernel.lds_bytes(),
        }
    }
}
