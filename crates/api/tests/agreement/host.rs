//! Made-up machines: a GPU, and ROCm installs whose parts are sound or faulty.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use gfx_arch::Processor;
use rocm_version::RocmVersion;
use rocmkit_api::MachineSpec;
use rocmkit_knowledge::{has_soname, soname_instead};
use tempfile::TempDir;
use testkit::elf::{Code, Library};
use testkit::sysfs::{self, Gpu, RX_7900_XTX};

use crate::tally::pick;

pub(crate) const HIP: &str = "libamdhip64.so.7";
pub(crate) const ROCBLAS: &str = "librocblas.so.5";
pub(crate) const HIPBLAS: &str = "libhipblas.so.3";
pub(crate) const HIPBLASLT: &str = "libhipblaslt.so.1";
pub(crate) const ROCRAND: &str = "librocrand.so.1";
const HSA: &str = "libhsa-runtime64.so.1";
const COMGR: &str = "libamd_comgr.so.3";
const NUMA: &str = "libnuma.so.1";

/// Where Spack has put HIP, and the other libraries.
pub(crate) const SPACK: [&str; 2] = ["/spack/hip-abcdefg/lib", "/spack/rocblas-hijklmn/lib"];
/// A GPU that no random machine has.
pub(crate) const STRANGER: Processor = Processor::from_static("gfx908");

/// What one of ROCm's libraries is called in a release, if that has it.
pub(crate) fn soname(library: &'static str, rocm: RocmVersion) -> Option<&'static str> {
    let names = [library].into_iter().chain(soname_instead(library, rocm));
    names.into_iter().find(|it| has_soname(it, rocm).is_yes())
}

pub(crate) fn code(processor: Processor) -> Code {
    Code::Machine {
        processor: processor.to_string(),
        machine: (processor.facts().and_then(|it| it.elf_machine())).unwrap_or_default(),
    }
}

/// A library with a bundle for each list of processors.
pub(crate) fn library(needs: &[&str], bundles: &[&[Processor]]) -> Library {
    let bundle = |processors: &&[Processor]| processors.iter().copied().map(code).collect();
    Library {
        needs: needs.iter().map(|&it| it.to_owned()).collect(),
        bundles: bundles.iter().map(bundle).collect(),
        ..Library::default()
    }
}

/// The state of one of ROCm's libraries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum State {
    Sound,
    Absent,
    Truncated,
    Empty,
    HalfCovering,
    ForAnotherGpu,
    /// It needs a library of ROCm that is nowhere.
    LacksRocmLibrary,
    /// It needs a library of the system, which the machine may have in `/usr/lib`.
    NeedsSystemLibrary,
    /// Its code lies in kpack archives, which are there for two GPUs or not at all.
    Kpack(bool),
}

/// The kernel folder of rocBLAS or hipBLASLt.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Kernels {
    Flat,
    PerTarget,
    Absent,
    Generic,
    ForAnotherGpu,
    /// For the GPUs that an override would make it pass for.
    ForRelatives,
}

/// A folder that is written like a root file system, with a record of what went into it.
pub(crate) struct Tree {
    pub(crate) path: PathBuf,
    pub(crate) gpu: Processor,
    pub(crate) rng: Rng,
    pub(crate) recipe: String,
}

impl Tree {
    pub(crate) fn at(&self, path: &str) -> PathBuf {
        self.path.join(path.trim_start_matches('/'))
    }

    pub(crate) fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        testkit::write(&self.path, path.trim_start_matches('/'), contents)
    }

    pub(crate) fn note(&mut self, line: String) {
        self.recipe += &format!("\n  {line}");
    }

    /// Writes one of ROCm's libraries, which release `rocm` names and links.
    pub(crate) fn rocm_library(
        &mut self,
        folder: &str,
        name: &str,
        rocm: RocmVersion,
        state: State,
    ) {
        let of = |library| soname(library, rocm).expect("the release has it");
        let (gpu, path) = (self.gpu, format!("{folder}/{name}"));
        let mut file = match name.split('.').next().unwrap_or_default() {
            "libamdhip64" => library(&[HSA], &[]),
            "libhipblas" => library(&[of(ROCBLAS)], &[]),
            "librocblas" | "libhipblaslt" => library(&[of(HIP)], &[]),
            "librocrand" => library(&[of(HIP)], &[&[gpu, STRANGER]]),
            _ => library(&[], &[]),
        };
        file.soname = Some(name.to_owned());
        file.runpath = Some("$ORIGIN".to_owned());
        if folder == SPACK[1] {
            file.rpath = file.runpath.take().map(|_| SPACK.join(":"));
        }
        match state {
            State::HalfCovering => file.bundles.push(vec![code(STRANGER)]),
            State::ForAnotherGpu => file.bundles = vec![vec![code(STRANGER)]],
            State::LacksRocmLibrary => file.needs.push(of(COMGR).to_owned()),
            State::NeedsSystemLibrary => file.needs.push(NUMA.to_owned()),
            _ => {}
        }
        let mut bytes = file.bytes();
        match state {
            State::Truncated => bytes.truncate(self.rng.usize(20..bytes.len() / 2)),
            State::Empty => bytes.clear(),
            State::Kpack(has_archives) => {
                bytes = fs::read(testkit::fixture("kpack-host.so")).unwrap();
                let at = bytes.windows(15).position(|it| it == b"libtorch_hip.so");
                bytes[at.unwrap()..][..15].copy_from_slice(name.as_bytes());
                for archive in ["torch_gfx942.kpack", "torch_gfx1100.kpack"] {
                    let contents = fs::read(testkit::fixture(archive)).unwrap();
                    has_archives
                        .then(|| self.write(&format!("{folder}/../.kpack/{archive}"), contents));
                }
            }
            _ => {}
        }
        if state != State::Sound {
            self.note(format!("{path}: {state:?}"));
        }
        if state != State::Absent {
            self.write(&path, bytes);
        }
    }

    /// Writes the kernel folder of `rocblas` or `hipblaslt`.
    pub(crate) fn kernels(&mut self, folder: &str, owner: &str, kernels: Kernels) {
        let gpu = self.gpu;
        let relatives = gfx_arch::Override::listed_for(gpu).into_iter();
        let served = match kernels {
            Kernels::Flat | Kernels::PerTarget => vec![gpu, STRANGER],
            Kernels::Absent => vec![],
            Kernels::Generic => Vec::from_iter(gpu.generic()),
            Kernels::ForAnotherGpu => vec![STRANGER],
            Kernels::ForRelatives => relatives.map(|it| it.posing_as()).collect(),
        };
        for processor in served {
            let below = match kernels {
                Kernels::PerTarget => format!("{owner}/library/{processor}"),
                _ => format!("{owner}/library"),
            };
            self.write(
                &format!("{folder}/{below}/TensileLibrary_lazy_{processor}.dat"),
                "index",
            );
            self.write(
                &format!("{folder}/{below}/Kernels.so-000-{processor}.hsaco"),
                fs::read(testkit::fixture("v4.hsaco")).unwrap(),
            );
        }
        if !matches!(kernels, Kernels::Flat) {
            self.note(format!("{folder}/{owner}: {kernels:?}"));
        }
    }

    fn state(&mut self, soundness: usize) -> State {
        let states = [
            (soundness, State::Sound),
            (1, State::Absent),
            (1, State::Truncated),
            (1, State::Empty),
            (1, State::LacksRocmLibrary),
            (2, State::NeedsSystemLibrary),
        ];
        pick(&mut self.rng, &states)
    }

    /// Writes a HIP runtime. The greater `soundness`, the rarer a fault.
    pub(crate) fn runtime(&mut self, folder: &str, rocm: RocmVersion, soundness: usize) {
        for library in [HIP, HSA] {
            let state = self.state(soundness);
            self.rocm_library(folder, soname(library, rocm).unwrap(), rocm, state);
        }
    }

    /// Writes rocRAND, and the BLAS libraries with their kernels.
    pub(crate) fn math(&mut self, folder: &str, rocm: RocmVersion) {
        for library in [ROCBLAS, HIPBLAS, HIPBLASLT] {
            let state = self.state(40);
            self.rocm_library(folder, soname(library, rocm).unwrap(), rocm, state);
        }
        let kpack = usize::from(rocm.major() >= 7);
        let states = [
            (8, self.state(8)),
            (2, State::HalfCovering),
            (1, State::ForAnotherGpu),
            (kpack, State::Kpack(true)),
            (kpack, State::Kpack(false)),
        ];
        let state = pick(&mut self.rng, &states);
        self.rocm_library(folder, ROCRAND, rocm, state);
        for owner in ["rocblas", "hipblaslt"] {
            let folders = [
                (7, Kernels::Flat),
                (2, Kernels::PerTarget),
                (1, Kernels::Absent),
                (1, Kernels::Generic),
                (1, Kernels::ForAnotherGpu),
                (2, Kernels::ForRelatives),
            ];
            let kernels = pick(&mut self.rng, &folders);
            self.kernels(folder, owner, kernels);
        }
    }

    /// Writes an install, mostly with its version file.
    pub(crate) fn install(&mut self, prefix: &str, rocm: RocmVersion) {
        let has_version = self.rng.u8(..6) > 0;
        self.note(format!(
            "{prefix}: ROCm {rocm}, version file: {has_version}"
        ));
        has_version.then(|| self.write(&format!("{prefix}/.info/version"), rocm.to_string()));
        self.runtime(&format!("{prefix}/lib"), rocm, 50);
        self.math(&format!("{prefix}/lib"), rocm);
    }

    pub(crate) fn release(&mut self) -> RocmVersion {
        let releases = [
            (5, "7.2.0"),
            (1, "7.0.2"),
            (2, "6.4.1"),
            (1, "6.2.4"),
            (2, "7.14.0"),
        ];
        pick(&mut self.rng, &releases).parse().unwrap()
    }
}

/// A machine in a temporary folder, which has room for software beside it.
pub(crate) struct Host {
    scratch: TempDir,
    pub(crate) tree: Tree,
    pub(crate) variables: BTreeMap<String, String>,
    /// The release of its first install, and so the one that most software for it is built for.
    pub(crate) rocm: RocmVersion,
    /// The library folders of its installs.
    pub(crate) folders: Vec<String>,
}

impl Host {
    /// A machine with nothing in it.
    fn empty(gpu: Processor, rng: Rng) -> Self {
        let scratch = TempDir::new().unwrap();
        let (path, recipe) = (scratch.path().join("root"), gpu.to_string());
        Self {
            scratch,
            tree: Tree {
                path,
                gpu,
                rng,
                recipe,
            },
            variables: BTreeMap::new(),
            rocm: RocmVersion::new(7, 2, 0),
            folders: Vec::new(),
        }
    }

    fn with_card(self) -> Self {
        let card = Gpu {
            device_id: 0xffff,
            target_version: self.tree.gpu.kfd_version().expect("hardware"),
            ..RX_7900_XTX
        };
        sysfs::write_machine(&self.tree.path, &[card]);
        self
    }

    /// A machine with this GPU and no ROCm.
    pub(crate) fn bare(gpu: Processor) -> Self {
        Self::empty(gpu, Rng::with_seed(0)).with_card()
    }

    /// WSL, which does not show its GPU, with no ROCm.
    pub(crate) fn wsl(gpu: Processor) -> Self {
        let host = Self::empty(gpu, Rng::with_seed(0));
        host.tree.write("dev/dxg", "");
        host
    }

    /// With a sound HIP runtime in `/opt/rocm`.
    pub(crate) fn with_runtime(mut self, rocm: RocmVersion) -> Self {
        self.tree.write("etc/ld.so.conf", "/opt/rocm/lib");
        self.tree.write("opt/rocm/.info/version", rocm.to_string());
        for name in [soname(HIP, rocm).unwrap(), HSA] {
            let file = Library {
                soname: Some(name.to_owned()),
                ..Library::default()
            };
            self.tree
                .write(&format!("opt/rocm/lib/{name}"), file.bytes());
        }
        self.rocm = rocm;
        self
    }

    /// The machine of this seed.
    pub(crate) fn random(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let gpus = [
            "gfx1100", "gfx942", "gfx90a", "gfx1032", "gfx1102", "gfx1201",
        ];
        let gpu = pick(
            &mut rng,
            &Vec::from_iter([4, 3, 1, 2, 1, 1].into_iter().zip(gpus)),
        );
        let mut host = Self::empty(Processor::from_static(gpu), rng).with_card();
        host.tree.note(format!("seed {seed}"));
        host.rocm = host.tree.release();
        host.add_installs();
        let (tree, rocm) = (&mut host.tree, host.rocm);
        if tree.rng.bool() {
            tree.note(format!("/usr/lib has {NUMA}"));
            tree.rocm_library("/usr/lib", NUMA, rocm, State::Sound);
        }
        if tree.rng.u8(..3) == 0 {
            tree.note(format!("Spack: ROCm {rocm}"));
            tree.runtime(SPACK[0], rocm, 60);
            tree.math(SPACK[1], rocm);
        }
        host
    }

    fn add_installs(&mut self) {
        let (tree, rocm) = (&mut self.tree, self.rocm);
        if tree.rng.u8(..7) == 0 {
            return;
        }
        let mut prefixes = vec!["/opt/rocm".to_owned()];
        if tree.rng.u8(..4) == 0 {
            prefixes[0] = format!("/opt/rocm-{rocm}");
            sysfs::link(&tree.path, "opt/rocm", &prefixes[0][1..]);
        }
        tree.install(&prefixes[0], rocm);
        if tree.rng.u8(..4) > 0 {
            tree.write("etc/ld.so.conf", "/opt/rocm/lib");
        } else {
            tree.note("no ld.so.conf".to_owned());
        }
        if tree.rng.u8(..4) == 0 {
            let (prefix, rocm) = ("/opt/second", tree.release());
            tree.install(prefix, rocm);
            prefixes.push(prefix.to_owned());
            for (name, below) in [("ROCM_PATH", ""), ("LD_LIBRARY_PATH", "/lib")] {
                if tree.rng.bool() {
                    self.variables
                        .insert(name.to_owned(), format!("{prefix}{below}"));
                }
            }
        }
        self.folders = prefixes.iter().map(|it| format!("{it}/lib")).collect();
    }

    pub(crate) fn set(&mut self, variable: &str, value: impl ToString) {
        self.variables
            .insert(variable.to_owned(), value.to_string());
    }

    /// A folder outside the machine.
    pub(crate) fn outside(&self) -> &Path {
        self.scratch.path()
    }

    /// `--root`, with its variables.
    pub(crate) fn spec(&self) -> MachineSpec {
        MachineSpec::root(&self.tree.path).with_variables(&self.variables)
    }

    pub(crate) fn describe(&self) -> String {
        format!("{}\n  variables: {:?}", self.tree.recipe, self.variables)
    }
}
