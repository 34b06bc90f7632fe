//! The `pip` lines that `check` and `explain` print, run by pip on small wheels from local indexes.

use crate::site::{Site, fixture};

/// Each address in a printed line, and the folder that stands in for it.
const INDEXES: [(&str, &str); 2] = [
    ("https://download.pytorch.org/whl/rocm7.2", "pytorch"),
    ("https://stable.repo.amd.com/rocm/whl-next/", "amd"),
];

impl Site {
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
        self.pack();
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

        self.installed()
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
