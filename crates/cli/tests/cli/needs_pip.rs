//! The `pip` lines that `check` and `explain` print, run by pip on small wheels from local indexes.

use std::fs;

use crate::support::Scratch;

/// Each address in a printed line, and the folder that stands in for it.
const INDEXES: [(&str, &str); 2] = [
    ("https://download.pytorch.org/whl/rocm7.2", "pytorch"),
    ("https://stable.repo.amd.com/rocm/whl-next/", "amd"),
];

/// The GPUs that AMD's index has device packages for. Only the first is in no build of PyTorch's own.
const DEVICES: [&str; 3] = ["gfx1032", "gfx1100", "gfx942"];

/// The indexes, and a venv. The index `old` holds what a test starts with.
struct Site(Scratch);

fn fixture(name: &str) -> Vec<u8> {
    fs::read(testkit::fixture(name)).unwrap()
}

/// The fixture's kpack archive, with `target` in its table of contents, which is MessagePack.
fn kpack(target: &str) -> Vec<u8> {
    let string = |text: &str| [&[0xa0 + text.len() as u8], text.as_bytes()].concat();
    let (mut bytes, old) = (fixture("torch_gfx942.kpack"), string("gfx942"));
    for at in (0..bytes.len()).rev() {
        if bytes[at..].starts_with(&old) {
            bytes.splice(at..at + old.len(), string(target));
        }
    }
    bytes
}

impl Site {
    fn new() -> Self {
        let site = Self(Scratch::new());
        site.bundled_torch("pytorch", "2.14.0+rocm7.2", "0.29.0+rocm7.2");
        site.split_torch("amd", "2.13.0+rocm10.0.0", "0.28.0+rocm10.0.0");
        site.split_torch("amd", "2.14.0+rocm10.2.0", "0.29.0a0+rocm10.2.0");
        site
    }

    fn wheel(
        &self,
        index: &str,
        name: &str,
        version: &str,
        requires: &[String],
        files: &[(&str, Vec<u8>)],
    ) {
        let stem = format!("{}-{version}", name.replace('-', "_"));
        let mut metadata = format!("Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n");
        for requirement in requires {
            if let Some((_, extra)) = requirement.split_once("extra == ") {
                metadata += &format!("Provides-Extra: {}\n", extra.trim_matches('\''));
            }
            metadata += &format!("Requires-Dist: {requirement}\n");
        }
        let tree = format!("trees/{index}/{name}/{stem}");
        let info = |file| format!("{tree}/{stem}.dist-info/{file}");
        let wheel = "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n";
        self.0
            .write(&info("METADATA"), metadata)
            .write(&info("WHEEL"), wheel)
            .write(&info("RECORD"), "");
        for (path, bytes) in files {
            self.0.write(&format!("{tree}/{path}"), bytes);
        }
    }

    /// torchvision, which pins its torch, and torchaudio, which does not.
    fn companions(&self, index: &str, torch: &str, vision: &str, mut requires: Vec<String>) {
        requires.push(format!("torch=={torch}"));
        self.wheel(index, "torchvision", vision, &requires, &[]);
        let label = torch.find('+').map_or("", |at| &torch[at..]);
        self.wheel(index, "torchaudio", &format!("2.11.0{label}"), &[], &[]);
    }

    /// A torch with its own ROCm, as on PyTorch's index.
    fn bundled_torch(&self, index: &str, version: &str, vision: &str) {
        let about = format!("__version__ = '{version}'\nhip: Optional[str] = '7.2.26015'\n");
        let files = [
            ("torch/version.py", about.into_bytes()),
            ("torch/lib/libtorch_hip.so", fixture("extension.so")),
            ("torch/lib/libamdhip64.so.7", fixture("libamdhip64.so.7")),
        ];
        self.wheel(
            index,
            "torch",
            version,
            &["triton-rocm==3.8.0".to_owned()],
            &files,
        );
        self.wheel(index, "triton-rocm", "3.8.0", &[], &[]);
        self.companions(index, version, vision, Vec::new());
    }

    /// A torch whose GPU code is in device packages, as on AMD's index.
    fn split_torch(&self, index: &str, version: &str, vision: &str) {
        let extras = |owner: &str, version: &str| {
            let extra =
                |gpu| format!("amd-{owner}-device-{gpu}=={version}; extra == 'device-{gpu}'");
            DEVICES.map(extra).to_vec()
        };
        for gpu in DEVICES {
            let files = [(&*format!("torch/.kpack/torch_{gpu}.kpack"), kpack(gpu))];
            let pin = [format!("torch=={version}")];
            self.wheel(
                index,
                &format!("amd-torch-device-{gpu}"),
                version,
                &pin,
                &files,
            );
            self.wheel(
                index,
                &format!("amd-torchvision-device-{gpu}"),
                vision,
                &[],
                &[],
            );
        }
        let files = [("torch/lib/libtorch_hip.so", fixture("kpack-host.so"))];
        self.wheel(index, "torch", version, &extras("torch", version), &files);
        self.companions(index, version, vision, extras("torchvision", vision));
    }

    /// A torch for NVIDIA's GPUs, or for none.
    fn other_torch(&self, version: &str, library: &str) {
        let files = [("torch/lib/libtorch.so", fixture(library))];
        self.wheel("old", "torch", version, &["triton".to_owned()], &files);
        self.wheel("old", "triton", "3.8.0", &[], &[]);
        self.companions("old", version, "0.29.0", Vec::new());
    }

    fn url(&self, index: &str) -> String {
        format!("file://{}", self.0.path(index).display())
    }

    /// Runs a shell line in which `pip` is the venv's, and its default index is the folder `pypi`.
    #[track_caller]
    fn pip(&self, line: &str) {
        let pip = testkit::cache().join("pip/bin/pip");
        self.0.sh(&format!(
            "pip() {{ env -i PIP_CONFIG_FILE=/dev/null PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 \
             PIP_INDEX_URL='{}' '{}' --python venv/bin/python \"$@\"; }}\n{line}",
            self.url("pypi"),
            pip.display()
        ));
    }

    /// Packs the wheels, makes the venv, and installs `requirements` from `index`.
    fn install(&self, index: &str, requirements: &str) {
        let script = "\
import pathlib, shutil, venv
for tree in pathlib.Path('trees').glob('*/*/*'):
    page = pathlib.Path(*tree.parts[1:3], 'index.html')
    name = tree.name + '-py3-none-any.whl'
    shutil.move(shutil.make_archive(page.parent / 'new', 'zip', tree), page.parent / name)
    with page.open('a') as links:
        print(f'<a href=\"{name}\">{name}</a>', file=links)
venv.create('venv', symlinks=True)
";
        let python = testkit::cache().join("pip/bin/python");
        self.0
            .write("pack.py", script)
            .sh(&format!("'{}' pack.py", python.display()));
        self.pip(&format!(
            "pip install {requirements} --index-url {}",
            self.url(index)
        ));
    }

    /// Runs the line that `command` prints, and returns what is installed then.
    /// `check` must not accept the venv before, and both it and pip must accept the venv afterwards.
    #[track_caller]
    fn follow(&self, command: &str, gpu: &str) -> String {
        let machine = format!("--gpu {gpu} --rocm 10.2");
        let verdict = || self.0.verdict(&format!("venv {machine}"));
        assert_ne!(verdict(), "yes");
        let run = self.0.run(&format!("{command} {machine} --json"));
        let finding = &run.json()["findings"][0];
        let texts = finding["evidence"]
            .as_array()
            .unwrap()
            .iter()
            .chain([&finding["fix"]]);
        let text = (texts.filter_map(|it| it.as_str())).find(|it| it.contains("pip install"));
        let text = text.unwrap_or_else(|| panic!("no line in {run}"));
        let line = match text.split_once(" from the index that torch came from") {
            Some((line, _)) => format!("{line} --index-url {}", INDEXES[1].0),
            None => text.trim_start_matches("to install it: ").to_owned(),
        };
        let local = |line: String, (address, index)| line.replace(address, &self.url(index));
        self.pip(&format!(
            "{} && pip check",
            INDEXES.into_iter().fold(line, local)
        ));
        assert_eq!(verdict(), "yes", "after: {text}");

        let lib = fs::read_dir(self.0.path("venv/lib"))
            .unwrap()
            .next()
            .unwrap()
            .unwrap();
        let mut names: Vec<_> = (fs::read_dir(lib.path().join("site-packages")).unwrap())
            .filter_map(|entry| {
                Some(
                    entry
                        .unwrap()
                        .file_name()
                        .to_str()?
                        .strip_suffix(".dist-info")?
                        .to_owned(),
                )
            })
            .collect();
        names.sort();
        names.join(" ")
    }

    /// The same for the line that `explain` prints for `log`.
    #[track_caller]
    fn follow_log(&self, log: &str, gpu: &str) -> String {
        self.0.write("log", log);
        self.follow("explain log", gpu)
    }
}

const ALL: &str = "torch torchvision torchaudio";
const PYTORCHS: &str =
    "torch-2.14.0+rocm7.2 torchaudio-2.11.0+rocm7.2 torchvision-0.29.0+rocm7.2 triton_rocm-3.8.0";
const AMDS: &str = "amd_torch_device_gfx1032-2.14.0+rocm10.2.0 amd_torchvision_device_gfx1032-0.29.0a0+rocm10.2.0 \
    torch-2.14.0+rocm10.2.0 torchaudio-2.11.0+rocm10.2.0 torchvision-0.29.0a0+rocm10.2.0";

#[test]
fn the_same_version_for_another_rocm_is_replaced_with_its_companions() {
    let site = Site::new();
    site.install("pytorch", ALL);
    assert_eq!(site.follow("check venv", "gfx1032"), AMDS);
}

#[test]
fn an_older_or_newer_torch_is_replaced_and_gains_no_companions() {
    for version in ["2.8.0+rocm7.2", "2.15.0+rocm7.2"] {
        let site = Site::new();
        site.bundled_torch("old", version, "0.1");
        site.install("old", "torch");
        assert_eq!(
            site.follow("check venv", "gfx1032"),
            "amd_torch_device_gfx1032-2.14.0+rocm10.2.0 torch-2.14.0+rocm10.2.0"
        );
    }
}

#[test]
fn the_cuda_and_cpu_builds_are_replaced() {
    for (version, library) in [("2.15.0", "cuda.so"), ("2.14.0+cpu", "cpu.so")] {
        let site = Site::new();
        site.other_torch(version, library);
        site.install("old", ALL);
        assert_eq!(site.follow("check venv", "gfx1100"), PYTORCHS);
    }
}

#[test]
fn another_gpus_device_package_is_renewed_where_the_new_build_has_one() {
    let site = Site::new();
    site.install("amd", "'torch[device-gfx942]==2.13.0'");
    assert_eq!(
        site.follow("check venv", "gfx1032"),
        "amd_torch_device_gfx1032-2.14.0+rocm10.2.0 amd_torch_device_gfx942-2.14.0+rocm10.2.0 torch-2.14.0+rocm10.2.0"
    );
}

#[test]
fn a_device_package_is_removed_where_the_new_build_has_none() {
    let site = Site::new();
    site.install(
        "amd",
        "'torch[device-gfx942]==2.13.0' 'torchvision[device-gfx942]' torchaudio",
    );
    assert_eq!(site.follow("check venv", "gfx1100"), PYTORCHS);
}

#[test]
fn the_line_for_a_log_replaces_all_three() {
    let site = Site::new();
    site.install("pytorch", ALL);
    let log = "torch 2.14.0+rocm7.2\nRuntimeError: HIP error: invalid device function\n";
    assert!(site.follow_log(log, "gfx1032").starts_with(AMDS));

    let site = Site::new();
    site.other_torch("2.15.0", "cuda.so");
    site.install("old", ALL);
    let log = "RuntimeError: Found no NVIDIA driver on your system.\n";
    assert!(site.follow_log(log, "gfx1032").starts_with(AMDS));
}

#[test]
fn the_line_for_a_missing_device_package_keeps_the_torch() {
    let site = Site::new();
    site.install("amd", "torch==2.13.0 torchvision");
    let log = "torch 2.13.0+rocm10.0.0\nHIP error: device kernel image is invalid\n";
    assert_eq!(
        site.follow_log(log, "gfx1100"),
        "amd_torch_device_gfx1100-2.13.0+rocm10.0.0 amd_torchvision_device_gfx1100-0.28.0+rocm10.0.0 \
         torch-2.13.0+rocm10.0.0 torchvision-0.28.0+rocm10.0.0"
    );
}

#[test]
fn jax_and_its_plugin_are_replaced_together() {
    for command in ["check venv", "explain log"] {
        let site = Site::new();
        for version in ["0.9.1", "0.12.1", "0.12.2"] {
            site.wheel("pypi", "jax", version, &[], &[]);
        }
        site.wheel("amd", "rocm", "10.2.0", &[], &[]);
        let old = [("jax_rocm7_plugin/k.so", fixture("plain.so"))];
        site.wheel("pypi", "jax-rocm7-plugin", "0.9.1", &[], &old);
        let extras = ["with-rocm", "device-gfx1030"].map(|it| format!("rocm; extra == '{it}'"));
        let new = [("jax_rocm10_plugin/k.so", fixture("extension.so"))];
        site.wheel("pypi", "jax-rocm10-plugin", "0.12.1.post1", &extras, &new);
        site.install("pypi", "jax==0.9.1 jax-rocm7-plugin");
        site.0
            .write("log", "import jax\nHIP error: invalid device function\n");
        assert_eq!(
            site.follow(command, "gfx1030"),
            "jax-0.12.1 jax_rocm10_plugin-0.12.1.post1 rocm-10.2.0"
        );
    }
}

#[test]
fn a_torchvision_for_another_torch_is_replaced_with_it() {
    let site = Site::new();
    site.bundled_torch("old", "2.8.0+rocm7.2", "0.23.0");
    site.install("old", ALL);
    site.pip(&format!(
        "pip install --no-deps --upgrade torchvision --index-url {}",
        site.url("pytorch")
    ));
    assert_eq!(site.follow("check venv", "gfx1100"), PYTORCHS);
}

#[test]
fn the_other_half_of_a_plugin_is_installed_in_the_pinned_version() {
    for others in ["jax-rocm7-pjrt==0.9.1", ""] {
        let site = Site::new();
        let code = |name| [(name, fixture("plain.so"))];
        for version in ["0.9.1", "0.12.0", "0.12.1"] {
            site.wheel(
                "pypi",
                "jax-rocm7-pjrt",
                version,
                &[],
                &code("jax_plugins/p.so"),
            );
        }
        let pin = ["jax-rocm7-pjrt==0.12.0".to_owned()];
        site.wheel(
            "pypi",
            "jax-rocm7-plugin",
            "0.12.0",
            &pin,
            &code("jax_rocm7_plugin/k.so"),
        );
        site.install("pypi", &format!("--no-deps jax-rocm7-plugin {others}"));
        assert_eq!(
            site.follow("check venv", "gfx1100"),
            "jax_rocm7_pjrt-0.12.0 jax_rocm7_plugin-0.12.0"
        );
    }
}

#[test]
fn one_line_serves_every_card() {
    let site = Site::new();
    site.install("pytorch", "torch");
    let installed = site.follow("check venv", "gfx1100,gfx1032");
    assert!(
        installed.contains("device_gfx1032") && installed.contains("device_gfx1100"),
        "{installed}"
    );
}
