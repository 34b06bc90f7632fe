//! Small wheels on local indexes, laid out as their publishers do.

use std::fs;

use crate::support::Scratch;

/// The GPUs that AMD's index has device packages for. Only the first is in no build of PyTorch's own.
const DEVICES: [&str; 3] = ["gfx1032", "gfx1100", "gfx942"];

/// The indexes, and a venv. The index `old` holds what a test starts with.
pub(crate) struct Site(pub(crate) Scratch);

pub(crate) fn fixture(name: &str) -> Vec<u8> {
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
    pub(crate) fn new() -> Self {
        let site = Self(Scratch::new());
        site.bundled_torch("pytorch", "2.14.0+rocm7.2", "0.29.0+rocm7.2");
        site.split_torch("amd", "2.13.0+rocm10.0.0", "0.28.0+rocm10.0.0");
        site.split_torch("amd", "2.14.0+rocm10.2.0", "0.29.0a0+rocm10.2.0");
        site
    }

    pub(crate) fn wheel(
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
    pub(crate) fn companions(
        &self,
        index: &str,
        torch: &str,
        vision: &str,
        mut requires: Vec<String>,
    ) {
        requires.push(format!("torch=={torch}"));
        self.wheel(index, "torchvision", vision, &requires, &[]);
        let label = torch.find('+').map_or("", |at| &torch[at..]);
        self.wheel(index, "torchaudio", &format!("2.11.0{label}"), &[], &[]);
    }

    /// A torch with its own ROCm, as on PyTorch's index.
    pub(crate) fn bundled_torch(&self, index: &str, version: &str, vision: &str) {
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
    pub(crate) fn split_torch(&self, index: &str, version: &str, vision: &str) {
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
    pub(crate) fn other_torch(&self, version: &str, library: &str) {
        let files = [("torch/lib/libtorch.so", fixture(library))];
        self.wheel("old", "torch", version, &["triton".to_owned()], &files);
        self.wheel("old", "triton", "3.8.0", &[], &[]);
        self.companions("old", version, "0.29.0", Vec::new());
    }

    /// Packs the wheels, with a page for each package, and makes the venv.
    pub(crate) fn pack(&self) {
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
    }

    /// The packages of the venv.
    pub(crate) fn installed(&self) -> String {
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
}
