//! The machine and software behind a log: its clues, with what the caller knows laid over them.

use std::fmt;

use gfx_arch::{Processor, TargetId};
use rocm_version::{HipVersion, ReleaseLine, RocmVersion};
use rocmkit_compat::knowledge::{
    Answer, Component, Fact, KernelFiles, KnownIssue, OverrideGrade, Project, Situation,
};
use rocmkit_compat::{Device, Finding, InstalledRocm, Kernel, Machine, Os, Platform, Rocm, advise};

use crate::clues::{Clues, LoggedGpu, Mark};

/// One kind of GPU in the machine.
#[derive(Clone, Debug)]
pub(super) struct Gpu {
    /// What HIP takes it for.
    pub(super) reported: TargetId,
    /// What it is, if that can be told.
    pub(super) real: Option<Processor>,
    pub(super) name: Option<String>,
    pub(super) integrated: bool,
    /// Its index in HIP's order, if that is known.
    pub(super) index: Option<u32>,
}

impl Gpu {
    pub(super) fn of_target(target: TargetId) -> Self {
        let integrated = gfx_arch::Gpu::from(target).integrated() == Some(true);
        Self {
            reported: target,
            real: Some(target.processor()),
            name: None,
            integrated,
            index: None,
        }
    }

    fn logged(gpu: &LoggedGpu) -> Option<Self> {
        let plain = Self {
            index: gpu.index,
            ..Self::of_target(gpu.target.or(gpu.product.map(|it| it.target()))?)
        };
        Some(match gpu.product {
            Some(product) => Self {
                real: Some(product.processor()),
                name: product.name().map(str::to_owned),
                integrated: product.integrated().unwrap_or(plain.integrated),
                ..plain
            },
            None => plain,
        })
    }

    /// The GPU that all these names mean, if they mean one.
    fn only_one(named: &[gfx_arch::Gpu]) -> Option<Self> {
        let best = named
            .iter()
            .find(|it| it.name().is_some())
            .or(named.first())?;
        let is_only = named.iter().all(|it| it.processor() == best.processor());
        Self::logged(&LoggedGpu {
            target: None,
            product: is_only.then_some(*best),
            index: None,
        })
    }

    pub(super) fn processor(&self) -> Processor {
        self.reported.processor()
    }

    /// The grade of the override that makes it pass for another GPU.
    pub(super) fn active_override(&self) -> Option<OverrideGrade> {
        OverrideGrade::of(self.real?, self.processor())
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let processor = self.real.unwrap_or(self.processor());
        match &self.name {
            Some(name) => write!(f, "{name} ({processor})"),
            None => processor.fmt(f),
        }
    }
}

/// The machine and software that a log shows.
pub(crate) struct LogContext<'a> {
    pub(super) clues: &'a Clues,
    pub(super) gpus: Vec<Gpu>,
    pub(super) os: Os,
    pub(super) is_wsl: bool,
    pub(super) machine: &'a Machine,
    /// The release that the caller gave.
    given: Option<RocmVersion>,
    /// The install of the machine that the caller gave.
    pub(super) install: Option<&'a InstalledRocm>,
}

impl<'a> LogContext<'a> {
    pub(crate) fn new(clues: &'a Clues, machine: &'a Machine) -> Self {
        let logged: Vec<_> = clues.gpus.iter().filter_map(Gpu::logged).collect();
        let mut gpus: Vec<_> = (0..)
            .zip(machine.devices())
            .filter_map(|(index, device)| {
                let (target, real) = (device.target()?, device.real_processor());
                // The log may show the same GPU under an override that the machine's description lacks.
                let overridden = logged
                    .iter()
                    .find(|gpu| gpu.real == real && gpu.active_override().is_some());
                let plain = Gpu::of_target(overridden.map_or(target, |gpu| gpu.reported));
                let integrated = device.integrated().unwrap_or(plain.integrated);
                Some(Gpu {
                    real,
                    name: device.name().map(str::to_owned),
                    integrated,
                    index: Some(index),
                    ..plain
                })
            })
            .collect();
        if gpus.is_empty() {
            gpus = logged;
            gpus.sort_by_key(|gpu| gpu.index.unwrap_or(u32::MAX));
        }
        if gpus.is_empty() {
            // A machine with another maker's card often has such a CPU too.
            let is_rocm = clues.has(Mark::HipRuntime) || clues.packaged.is_some();
            let named = match clues.mentioned.is_empty() && is_rocm {
                true => &clues.in_cpus,
                false => &clues.mentioned,
            };
            gpus.extend(Gpu::only_one(named));
        }
        let is_windows = clues.has(Mark::Windows) && !clues.has(Mark::Wsl);
        let os = if is_windows {
            Os::Windows
        } else {
            machine.platform().map_or(Os::Linux, Platform::os)
        };
        let reported = clues
            .gfx_override
            .as_ref()
            .and_then(|value| value.as_ref().ok()?.processor());
        // The variable belongs to ROCr, which HIP on Windows does not use.
        if let Some(reported) = reported.filter(|_| os == Os::Linux) {
            for gpu in &mut gpus {
                if gpu.processor() != reported {
                    gpu.reported = reported.into();
                } else if gpu.name.is_none() && machine.devices().is_empty() {
                    gpu.real = None;
                }
            }
        }
        let (given, install) = match machine.rocm() {
            Rocm::Release(release) => (Some(*release), None),
            Rocm::Installed(install) => (None, Some(install)),
            _ => (None, None),
        };
        Self {
            clues,
            gpus,
            os,
            is_wsl: os == Os::Linux
                && (clues.has(Mark::Wsl) || rocmkit_compat::platform(machine).is_wsl()),
            machine,
            given,
            install,
        }
    }

    pub(super) fn has(&self, mark: Mark) -> bool {
        self.clues.has(mark)
    }

    pub(crate) fn ran_out_of_memory(&self) -> bool {
        self.has(Mark::OutOfMemory)
    }

    /// Whether the log shows what came of the program: its work, or its failure.
    pub(crate) fn shows_outcome(&self) -> bool {
        self.has(Mark::Progress) || self.has(Mark::Failure) || self.has(Mark::GpuFault)
    }

    pub(super) fn kernel(&self) -> Option<&str> {
        let own = self.machine.kernel().and_then(|it| it.release.as_deref());
        own.or(self.clues.kernel.as_deref())
    }

    pub(super) fn amd_machine(&self) -> String {
        let named = |gpu| format!("a machine with an AMD GPU, {gpu}");
        self.gpu().map_or("an AMD machine".to_owned(), named)
    }

    /// The facts as a machine, for the rules of `doctor`.
    pub(super) fn as_machine(&self) -> Machine {
        let device = |gpu: &Gpu| {
            let device = Device::new(Some(gpu.reported)).with_integrated(gpu.integrated);
            gpu.real
                .into_iter()
                .fold(device, Device::with_real_processor)
        };
        let kernel = self.machine.kernel().cloned().unwrap_or_else(|| {
            let mut kernel = Kernel::default();
            kernel.release.clone_from(&self.clues.kernel);
            kernel.driver_version.clone_from(&self.clues.driver);
            kernel.driver_loaded = self.os != Os::Windows && !self.is_wsl;
            kernel
        });
        let machine = Machine::default().with_devices(self.gpus.iter().map(device));
        let machine = machine.with_kernel(kernel).with_platform(self.platform());
        // A nightly knows more GPUs than the release whose number it has.
        let release = self.release().filter(|_| !self.has(Mark::Wheels));
        release.into_iter().fold(machine, Machine::with_rocm)
    }

    /// Whether an error that CUDA words alike came from ROCm.
    pub(crate) fn is_amd(&self) -> bool {
        let is_rocm_build =
            self.has(Mark::HipRuntime) || self.has(Mark::Zluda) || self.clues.packaged.is_some();
        is_rocm_build || (self.has_only_amd_gpus() && !self.has(Mark::CudaBuild))
    }

    /// Whether the log shows a GPU or software of neither maker.
    pub(crate) fn is_of_unknown_maker(&self) -> bool {
        !self.is_amd() && !self.has(Mark::NvidiaGpu) && !self.has(Mark::CudaBuild)
    }

    /// Whether the machine shows signs of an AMD GPU, and none of an NVIDIA one.
    pub(super) fn has_only_amd_gpus(&self) -> bool {
        (!self.gpus.is_empty()
            || self.has(Mark::AmdGpu)
            || self.has(Mark::Rocm)
            || self.release().is_some())
            && !self.has(Mark::NvidiaGpu)
    }

    /// The release that the program ran on. A package that names one mostly bundles it.
    pub(super) fn release(&self) -> Option<RocmVersion> {
        self.given
            .or(self.clues.packaged)
            .or_else(|| self.installed())
    }

    /// The release that the machine has.
    pub(super) fn installed(&self) -> Option<RocmVersion> {
        let of_hip = |hip: Option<HipVersion>| Some(hip?.origin().line()?.version());
        let described = self
            .install
            .and_then(|install| install.version.or(of_hip(install.hip)));
        self.given
            .or(described)
            .or(self.clues.installed)
            .or(of_hip(self.clues.hip))
            .or(self.clues.packaged)
    }

    /// The GPU that the user means: the first card, or else the integrated one.
    pub(super) fn gpu(&self) -> Option<&Gpu> {
        self.gpus
            .iter()
            .find(|gpu| !gpu.integrated)
            .or(self.gpus.first())
    }

    /// The GPU that reports `target`, which an error named; without one, the GPU that the user means.
    pub(super) fn gpu_named(&self, target: Option<TargetId>) -> Option<Gpu> {
        let Some(target) = target else {
            return self.gpu().cloned();
        };
        let known = self
            .gpus
            .iter()
            .find(|gpu| gpu.processor() == target.processor());
        Some(known.cloned().unwrap_or_else(|| Gpu::of_target(target)))
    }

    pub(crate) fn platform(&self) -> Platform {
        match self.is_wsl {
            true => Platform::new(self.os).with_wsl(),
            false => Platform::new(self.os),
        }
    }

    /// The kernel files of the caller's install. A package that names its release brings its own.
    pub(super) fn installed_files(&self, component: Component) -> Option<KernelFiles<'a>> {
        self.install.filter(|_| self.clues.packaged.is_none())?;
        rocmkit_compat::kernel_files(self.machine.rocm(), component, self.os)
    }

    /// Whether AMD's build of the release has kernels for `target`.
    pub(super) fn released_kernels(&self, component: Component, target: TargetId) -> Option<Fact> {
        Some(component.covers_device(target, self.release()?, self.os))
    }

    /// Whether nothing that is known rules out `issue` on `processor` in `release`.
    pub(super) fn allows(
        &self,
        issue: &KnownIssue,
        processor: Processor,
        release: RocmVersion,
    ) -> bool {
        let gpu = self.gpus.iter().find(|gpu| gpu.real == Some(processor));
        let mut situation = Situation::new(processor, release, self.os);
        situation.wsl = self.is_wsl.then_some(true).or(situation.wsl);
        situation.product = gpu.and_then(|gpu| gpu.name.as_deref());
        situation.torch = self.clues.torch.as_deref();
        issue.applies(&situation) != Answer::No
    }

    /// The issue with this id, if it fits `gpu` and the release. What is not known must not matter.
    pub(super) fn issue(&self, id: &str, gpu: Option<&Gpu>) -> Option<&'static KnownIssue> {
        let issue = KnownIssue::by_id(id)?;
        let fits_gpu = |release| match gpu.and_then(|gpu| gpu.real) {
            Some(real) => self.allows(issue, real, release),
            None => Processor::known().all(|any| self.allows(issue, any, release)),
        };
        let in_every_release = || ReleaseLine::all().all(|line| fits_gpu(line.version()));
        (self.release().map_or_else(in_every_release, fits_gpu)).then_some(issue)
    }

    /// Adds the published build of `project` to try on `processor`, if the project is known.
    pub(super) fn with_build(
        &self,
        finding: Finding,
        project: Option<Project>,
        processor: Processor,
    ) -> Finding {
        match project {
            Some(project) => {
                advise::with_build_as_evidence(finding, project, processor.into(), self.os)
            }
            None => finding,
        }
    }
}
