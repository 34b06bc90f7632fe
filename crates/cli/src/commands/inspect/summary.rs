//! What `inspect` reports, in the shape of its JSON.

use std::borrow::Cow;
use std::collections::BTreeSet;

use gfx_arch::Processor;
use rocmkit_binary::{Binary, CodeObject, Container, Kernel, Payload, Placement};
use rocmkit_compat::Unreadable;
use rocmkit_compat::knowledge::Library;
use rocmkit_scan::{File, Inventory};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Summary<'a> {
    #[serde(flatten)]
    pub(super) totals: Totals<'a>,
    /// Those with GPU code of any vendor, or that need a ROCm library.
    pub(super) files: Vec<FileSummary<'a>>,
    pub(super) kernel_folders: Vec<KernelFolder>,
    pub(super) unreadable: Vec<Unreadable>,
}

#[derive(Serialize)]
pub(super) struct Totals<'a> {
    pub(super) targets: Vec<String>,
    pub(super) bundles: usize,
    pub(super) code_objects: usize,
    pub(super) needs: BTreeSet<&'a str>,
    pub(super) hip_symbol_versions: Vec<&'a str>,
}

#[derive(Serialize)]
pub(super) struct FileSummary<'a> {
    pub(super) path: String,
    pub(super) input: String,
    format: String,
    #[serde(flatten)]
    pub(super) totals: Totals<'a>,
    pub(super) containers: BTreeSet<String>,
    pub(super) code_object_versions: BTreeSet<u8>,
    pub(super) foreign: Vec<String>,
    soname: Option<&'a str>,
    needed: &'a [String],
    pub(super) run_paths: &'a [String],
    pub(super) kpack_search_paths: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) kernels: Option<Vec<KernelSummary<'a>>>,
}

#[derive(Serialize)]
pub(super) struct KernelFolder {
    pub(super) path: String,
    pub(super) library: &'static str,
    pub(super) targets: BTreeSet<Processor>,
}

#[derive(Serialize)]
pub(super) struct KernelSummary<'a> {
    pub(super) name: Cow<'a, str>,
    symbol: &'a str,
    pub(super) target: String,
    pub(super) wave_size: Option<u32>,
    pub(super) vgprs: Option<u32>,
    pub(super) agprs: Option<u32>,
    pub(super) sgprs: Option<u32>,
    pub(super) vgpr_spills: Option<u32>,
    pub(super) sgpr_spills: Option<u32>,
    pub(super) scratch_bytes: Option<u32>,
    pub(super) lds_bytes: Option<u32>,
}

impl<'a> Summary<'a> {
    pub(super) fn new(inventories: &'a [Inventory], kernels: bool) -> Self {
        let all = || {
            inventories
                .iter()
                .flat_map(|inventory| inventory.files().map(move |file| (inventory, file)))
        };
        let files = all().map(|(inventory, file)| FileSummary::new(inventory, &file, kernels));
        let matters = |file: &FileSummary| {
            !(file.containers.is_empty()
                && file.totals.needs.is_empty()
                && file.foreign.is_empty()
                && file.kpack_search_paths.is_empty())
        };
        let folders = inventories.iter().flat_map(Inventory::kernel_folders);
        Self {
            totals: Totals::of(&all().map(|(_, file)| file.binary()).collect::<Vec<_>>()),
            files: files.filter(matters).collect(),
            kernel_folders: folders
                .map(|it| KernelFolder {
                    path: it.path,
                    library: it.library.name(),
                    targets: it.processors,
                })
                .collect(),
            unreadable: inventories.iter().flat_map(Inventory::unreadable).collect(),
        }
    }
}

impl<'a> Totals<'a> {
    fn of(binaries: &[&'a Binary]) -> Self {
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
            targets: objects()
                .map(CodeObject::target)
                .collect::<BTreeSet<_>>()
                .iter()
                .map(ToString::to_string)
                .collect(),
            bundles: binaries
                .iter()
                .flat_map(|binary| binary.containers())
                .filter(|it| it.kind().is_bundle())
                .count(),
            code_objects: objects().count(),
            needs: linkages()
                .flat_map(|it| it.needed())
                .map(String::as_str)
                .filter(|name| Library::of(name).is_some())
                .collect(),
            hip_symbol_versions: versions,
        }
    }
}

impl<'a> FileSummary<'a> {
    fn new(inventory: &Inventory, file: &File<'a>, kernels: bool) -> Self {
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
            foreign: binary.foreign().iter().map(ToString::to_string).collect(),
            soname: linkage.soname(),
            needed: linkage.needed(),
            // The loader ignores DT_RPATH where there is a DT_RUNPATH.
            run_paths: if linkage.runpath().is_empty() {
                linkage.rpath()
            } else {
                linkage.runpath()
            },
            kpack_search_paths: binary
                .kpack_ref()
                .map_or(&[], |pointer| pointer.search_paths()),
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

impl<'a> KernelSummary<'a> {
    fn new(object: &CodeObject, kernel: &'a Kernel) -> Self {
        Self {
            name: kernel.demangled_name(),
            symbol: kernel.name(),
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
