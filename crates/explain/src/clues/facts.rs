//! What has been gathered from a log.

use std::collections::{BTreeMap, BTreeSet};

use gfx_arch::{GfxVersion, Gpu, Processor, TargetId};
use rocm_version::{HipVersion, ReleaseLine, RocmVersion};
use rocmkit_compat::knowledge::Project;
use rocmkit_compat::{Os, Platform};

/// More than any real list of targets or of GPUs that differ.
const MAX_LISTED: usize = 96;

/// Something that a log shows by naming it at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    /// A message of the HIP runtime or of a ROCm build of torch.
    HipRuntime,
    AmdGpu,
    /// The name that Windows gives the graphics of many CPUs, which tells no target.
    UnnamedIntegrated,
    /// A part of ROCm is named, or a folder or image after it.
    Rocm,
    /// ROCm from AMD's wheels, or a nightly build of it.
    Wheels,
    /// A version that names the day of its build.
    Nightly,
    NvidiaGpu,
    /// Software that was built for CUDA.
    CudaBuild,
    OutOfMemory,
    /// The program raised an exception, or crashed.
    Failure,
    /// The program got on with its work.
    Progress,
    /// One of the wheels with a GPU's kernels is named.
    DevicePackage,
    /// pip builds a package in an environment of its own.
    BuildIsolation,
    /// A kernel touched memory that is not its own.
    GpuFault,
    Windows,
    PowerShell,
    Wsl,
    Container,
    Podman,
    Apptainer,
    VirtualMachine,
    Apt,
    Dnf,
    Pacman,
    OtherDistribution,
    Conda,
    SpaceInPath,
    /// llama.cpp or its kin runs on more than one GPU.
    SplitModel,
    DriverLoaded,
    KfdRootOnly,
    BadMesFirmware,
    SkinnyGemm,
    Hipblaslt,
    RocmSmi,
    Torch,
    Jax,
    Vllm,
    Sglang,
    Aiter,
    Zluda,
    DirectMl,
    Ollama,
    OllamaService,
    LlamaCpp,
    ComfyUi,
}

/// A GPU of the machine, as one line or one block of `rocminfo` shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LoggedGpu {
    /// The target that it reports, after any override.
    pub(crate) target: Option<TargetId>,
    pub(crate) product: Option<Gpu>,
    pub(crate) index: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Clues {
    marks: u64,
    pub(crate) gpus: Vec<LoggedGpu>,
    /// Targets that the software is said to be built for.
    pub(crate) built_for: Vec<TargetId>,
    /// Processors for which rocBLAS lists Tensile files.
    pub(crate) tensile_files: Vec<Processor>,
    /// Targets and models named in no telling place.
    pub(crate) mentioned: Vec<Gpu>,
    /// The graphics of CPUs that are named. They may be switched off.
    pub(crate) in_cpus: Vec<Gpu>,
    /// The first target for which compiling failed.
    pub(crate) compiled_for: Option<Processor>,
    /// The release of a path or a tool's output.
    pub(crate) installed: Option<RocmVersion>,
    /// The release in a package's version, as in `2.8.0+rocm6.4`.
    pub(crate) packaged: Option<RocmVersion>,
    /// The version of torch, as in `torch 2.8.0+rocm6.4`.
    pub(crate) torch: Option<String>,
    /// The releases in the versions of torch, torchvision and torchaudio, each as it was last named.
    pub(crate) torch_family: BTreeMap<&'static str, ReleaseLine>,
    pub(crate) hip: Option<HipVersion>,
    /// The last value of `HSA_OVERRIDE_GFX_VERSION`, or its text if it is malformed.
    pub(crate) gfx_override: Option<Result<GfxVersion, String>>,
    /// The visibility variables with their values, the last seen last.
    pub(crate) masks: Vec<(String, String)>,
    /// The kernel's release.
    pub(crate) kernel: Option<String>,
    /// The version of AMD's packaged amdgpu module.
    pub(crate) driver: Option<String>,
    /// The releases in the paths of loaded libraries.
    pub(crate) loaded_from: Vec<ReleaseLine>,
    /// Those of the rules' phrases that it holds.
    pub(crate) phrases: BTreeSet<&'static str>,
    /// Those of the fixes' variables that it sets.
    pub(crate) settings: BTreeSet<&'static str>,
}

impl Clues {
    pub(crate) fn has(&self, mark: Mark) -> bool {
        self.marks & 1 << mark as u32 != 0
    }

    pub(super) fn mark(&mut self, mark: Mark) {
        self.marks |= 1 << mark as u32;
        match mark {
            Mark::Podman | Mark::Apptainer => self.mark(Mark::Container),
            Mark::Wheels | Mark::Zluda | Mark::Aiter => self.mark(Mark::Rocm),
            Mark::Nightly => self.mark(Mark::Wheels),
            Mark::PowerShell => self.mark(Mark::Windows),
            Mark::OllamaService => self.mark(Mark::Ollama),
            _ => {}
        }
    }

    /// Replaces what the log shows of its system.
    pub(crate) fn move_to(&mut self, platform: &Platform) {
        let shown = [
            (Mark::Windows, platform.os() == Os::Windows),
            (Mark::Wsl, platform.is_wsl()),
        ];
        for (mark, holds) in shown {
            self.marks = self.marks & !(1 << mark as u32) | u64::from(holds) << mark as u32;
        }
    }

    /// These clues, with a sign of ROCm.
    pub(crate) fn on_amd(&self) -> Self {
        let mut clues = self.clone();
        clues.mark(Mark::Rocm);
        clues
    }

    /// The package that the log is of. One that is built on another comes before it.
    pub(crate) fn project(&self) -> Option<Project> {
        let projects = [
            (Mark::Vllm, Project::Vllm),
            (Mark::Ollama, Project::Ollama),
            (Mark::Torch, Project::Torch),
            (Mark::Jax, Project::Jax),
            (Mark::LlamaCpp, Project::LlamaCpp),
        ];
        projects
            .into_iter()
            .find(|&(mark, _)| self.has(mark))
            .map(|(_, project)| project)
    }

    /// Adds a GPU, or what it tells about one already seen. GPUs of one kind count once.
    pub(super) fn add_gpu(&mut self, new: LoggedGpu) {
        let processors = |gpu: &LoggedGpu| {
            [
                gpu.target.map(TargetId::processor),
                gpu.product.map(|it| it.processor()),
            ]
        };
        let is_same = |old: &&mut LoggedGpu| match (old.product, new.product) {
            (Some(old), Some(new)) => old.processor() == new.processor(),
            _ => processors(old)
                .iter()
                .flatten()
                .any(|it| processors(&new).contains(&Some(*it))),
        };
        match self.gpus.iter_mut().find(is_same) {
            Some(old) => {
                // Keep the spelling that states features.
                let is_bare = |target: &TargetId| *target == TargetId::new(target.processor());
                old.target = old
                    .target
                    .filter(|it| !is_bare(it))
                    .or(new.target)
                    .or(old.target);
                let is_named = |gpu: &Gpu| gpu.name().is_some();
                old.product = old.product.filter(is_named).or(new.product).or(old.product);
                old.index = old.index.or(new.index);
            }
            None => push_new(&mut self.gpus, new),
        }
    }
}

pub(super) fn push_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.len() < MAX_LISTED && !list.contains(&item) {
        list.push(item);
    }
}
