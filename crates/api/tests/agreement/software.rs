//! Made-up software for a machine: libraries, folders, environments and sandboxes.

use std::path::{Path, PathBuf};

use gfx_arch::Processor;
use rocm_version::RocmVersion;
use testkit::elf::{Code, Library};

use crate::host::{
    HIP, HIPBLAS, HIPBLASLT, Host, ROCBLAS, ROCRAND, SPACK, STRANGER, Tree, code, library, soname,
};
use crate::tally::pick;

const PACKAGES: &str = "lib/python3.12/site-packages";

/// A library with code for these GPUs, built for `rocm`. `None` if that release lacks one of `needs`.
pub(crate) fn app(
    folder: &Path,
    gpus: &[Processor],
    needs: &[&'static str],
    rocm: RocmVersion,
) -> Option<PathBuf> {
    let needs = Option::<Vec<_>>::from_iter(needs.iter().map(|it| soname(it, rocm)))?;
    Some(testkit::write(
        folder,
        "libapp.so",
        library(&needs, &[gpus]).bytes(),
    ))
}

/// Something that can be named to `check`.
pub(crate) struct Piece {
    pub(crate) path: PathBuf,
    /// Its parts, none of which loads anything of another.
    pub(crate) parts: Vec<Piece>,
    /// Whether a copy of ROCm lies among its loose files, so that a launcher could point to it.
    pub(crate) has_loose_rocm: bool,
}

impl Piece {
    pub(crate) fn new(path: PathBuf, parts: Vec<Self>) -> Self {
        let has_loose_rocm = parts.iter().any(|it| it.has_loose_rocm);
        Self {
            path,
            parts,
            has_loose_rocm,
        }
    }
}

/// Writes software into a folder outside a machine.
pub(crate) struct Workshop {
    pub(crate) tree: Tree,
    rocm: RocmVersion,
    folders: Vec<String>,
    has_spack: bool,
}

impl Workshop {
    pub(crate) fn beside(host: &mut Host) -> Self {
        Self {
            tree: Tree {
                path: host.outside().join("software"),
                gpu: host.tree.gpu,
                rng: host.tree.rng.fork(),
                recipe: String::new(),
            },
            rocm: host.rocm,
            folders: host.folders.clone(),
            has_spack: host.tree.at(SPACK[0]).exists(),
        }
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.tree.rng.u8(..count) == 0
    }

    /// Mostly the machine's.
    fn release(&mut self) -> RocmVersion {
        if self.one_in(6) {
            self.tree.release()
        } else {
            self.rocm
        }
    }

    /// A library with GPU code, built for `rocm`.
    fn draw(&mut self, rocm: RocmVersion) -> Library {
        let (gpu, rng) = (self.tree.gpu, &mut self.tree.rng);
        let mut file = Library::default();
        for (library, odds) in [
            (HIP, 1),
            (ROCRAND, 3),
            (ROCBLAS, 4),
            (HIPBLAS, 5),
            (HIPBLASLT, 6),
        ] {
            let name = soname(library, rocm).filter(|_| rng.u8(..odds) == 0);
            file.needs.extend(name.map(str::to_owned));
        }
        let relatives = gfx_arch::Override::listed_for(gpu).into_iter();
        let others = relatives.map(|it| it.posing_as()).take(2).chain([STRANGER]);
        let others = Vec::from_iter(others.map(code));
        let all = [&others[..], &[code(gpu)]].concat();
        file.bundles = match rng.u8(..16) {
            0 | 1 => vec![others],
            2 => vec![all, others],
            3 => vec![vec![code(gpu.generic().unwrap_or(gpu))]],
            4 => vec![vec![Code::Spirv]],
            _ => vec![all],
        };
        file
    }

    fn set_run_path(&mut self, file: &mut Library, folders: Option<String>) {
        match self.tree.rng.bool() {
            true => file.rpath = folders,
            false => file.runpath = folders,
        }
    }

    fn write(&mut self, path: &str, file: &Library) -> Piece {
        let name = |code: &Code| match code {
            Code::Machine { processor, .. } => processor.clone(),
            Code::Spirv => "SPIR-V".to_owned(),
        };
        let bundles = file.bundles.iter();
        let bundles =
            Vec::from_iter(bundles.map(|it| Vec::from_iter(it.iter().map(name)).join(" ")));
        let Library {
            needs,
            rpath,
            runpath,
            ..
        } = file;
        self.tree.note(format!(
            "{path}: {bundles:?} {needs:?}, RPATH {rpath:?}, RUNPATH {runpath:?}"
        ));
        Piece::new(self.tree.write(path, file.bytes()), Vec::new())
    }

    /// A library that takes ROCm from the machine, at times by an absolute run path.
    pub(crate) fn library(&mut self, path: &str) -> Piece {
        let rocm = self.release();
        let mut file = self.draw(rocm);
        let (spack, install) = (SPACK.join(":"), self.folders.last().cloned());
        let choices = [
            (8, None),
            (if self.has_spack { 16 } else { 1 }, Some(spack.as_str())),
            (1, Some(SPACK[1])),
            (2, install.as_deref()),
            (1, Some("/opt/rocm/lib")),
        ];
        let folders = pick(&mut self.tree.rng, &choices).map(str::to_owned);
        self.set_run_path(&mut file, folders);
        self.write(path, &file)
    }

    /// A library with a HIP of its own beside it, and at times ROCm's other libraries too.
    fn with_private_rocm(&mut self, folder: &str, name: &str, has_run_path: bool) -> Piece {
        let rocm = self.release();
        let mut file = self.draw(rocm);
        self.set_run_path(&mut file, has_run_path.then(|| "$ORIGIN".to_owned()));
        self.tree.note(format!("{folder}: a HIP of ROCm {rocm}"));
        self.tree.runtime(folder, rocm, 100);
        if self.tree.rng.bool() {
            self.tree.note(format!("{folder}: its math libraries"));
            self.tree.math(folder, rocm);
        }
        self.write(&format!("{folder}/{name}"), &file)
    }

    /// A folder of files that belong to no package.
    pub(crate) fn loose(&mut self, folder: &str) -> Piece {
        let mut parts = vec![];
        let has_loose_rocm = self.one_in(3);
        if has_loose_rocm {
            let has_run_path = !self.one_in(4);
            parts.push(self.with_private_rocm(folder, "libone.so", has_run_path));
        }
        if !has_loose_rocm || self.one_in(3) {
            parts.push(self.library(&format!("{folder}/libtwo.so")));
        }
        Piece {
            has_loose_rocm,
            ..Piece::new(self.tree.at(folder), parts)
        }
    }

    fn metadata(&mut self, packages: &str, name: &str, version: &str) {
        let path = format!("{packages}/{name}-{version}.dist-info/METADATA");
        self.tree
            .write(&path, format!("Name: {name}\nVersion: {version}\n"));
    }

    /// A virtual environment. Its packages are parts only if no torch serves them.
    pub(crate) fn environment(&mut self, folder: &str) -> Piece {
        let packages = format!("{folder}/{PACKAGES}");
        self.tree.write(&format!("{folder}/pyvenv.cfg"), "");
        let mut parts = Vec::new();
        for name in &["one", "two"][..self.tree.rng.usize(1..=2)] {
            let package = format!("{packages}/{name}");
            self.metadata(&packages, name, "1.0");
            match self.one_in(3) {
                true => self.with_private_rocm(&package, &format!("_{name}.so"), true),
                false => self.library(&format!("{package}/_{name}.so")),
            };
            parts.push(Piece::new(self.tree.at(&package), Vec::new()));
        }
        if self.one_in(3) {
            self.metadata(&packages, "torch", "2.11.0");
            self.with_private_rocm(&format!("{packages}/torch/lib"), "libtorch_hip.so", true);
            parts.clear();
        }
        Piece::new(self.tree.at(folder), parts)
    }

    /// An Apptainer sandbox, mostly with a ROCm of its own.
    pub(crate) fn sandbox(&mut self, folder: &str) -> Piece {
        self.tree
            .write(&format!("{folder}/.singularity.d/runscript"), "");
        self.tree
            .write(&format!("{folder}/etc/ld.so.conf"), "/opt/rocm/lib");
        let rocm = self.release();
        if !self.one_in(4) {
            self.tree.install(&format!("{folder}/opt/rocm"), rocm);
        }
        let file = self.draw(rocm);
        self.write(&format!("{folder}/app/libapp.so"), &file);
        Piece::new(self.tree.at(folder), Vec::new())
    }

    /// A folder of any kind.
    pub(crate) fn folder(&mut self, folder: &str) -> Piece {
        match self.tree.rng.u8(..5) {
            0 | 1 => self.loose(folder),
            2 | 3 => self.environment(folder),
            _ => self.sandbox(folder),
        }
    }

    /// A library or a folder.
    pub(crate) fn any(&mut self) -> Piece {
        match self.tree.rng.bool() {
            true => self.library("libapp.so"),
            false => self.folder("app"),
        }
    }
}
