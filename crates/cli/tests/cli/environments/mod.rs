//! `rocmkit check` on what people really have: a machine, a venv, an application folder, an image.

mod closed;
mod containers;
mod kernel_search;
mod needs_archivers;
mod needs_clang;
mod pins;
mod privacy;
mod rocm_libraries;
mod system;

use insta::assert_snapshot;
use testkit::sysfs::{self, MI210, RADEON_780M, RX_7900_XTX};

use crate::support::{Run, Scratch, command};

const SITE: &str = "venv/lib/python3.12/site-packages";

impl Scratch {
    /// Installs a package into the venv: its record, and copies of fixtures.
    fn package(&self, name: &str, version: &str, files: &[(&str, &str)]) -> &Self {
        let info = format!("{SITE}/{name}-{version}.dist-info");
        self.write(
            &format!("{info}/METADATA"),
            format!("Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"),
        );
        for (path, fixture) in files {
            self.copy(&format!("{SITE}/{path}"), fixture);
        }
        self.write(
            &format!("{info}/RECORD"),
            files
                .iter()
                .map(|(path, _)| format!("{path},sha256=0,1\r\n"))
                .collect::<String>(),
        )
    }

    /// A torch with its own ROCm 7.2, whose rocBLAS serves gfx942 and gfx1100.
    fn torch(&self) -> &Self {
        self.package(
            "torch",
            "2.11.0+rocm7.2",
            &[("torch/lib/libtorch_hip.so", "libtorch_hip.so")],
        );
        self.write(
            &format!("{SITE}/torch/version.py"),
            "__version__ = '2.11.0+rocm7.2'\nhip: Optional[str] = '7.2.26015'\n",
        );
        self.rocm_libraries(&format!("{SITE}/torch/lib"), &["gfx942", "gfx1100"])
    }

    fn rocm_libraries(&self, lib: &str, rocblas: &[&str]) -> &Self {
        for name in [
            "libamdhip64.so.7",
            "libhipblas.so.3",
            "libhipblaslt.so.1",
            "librocblas.so.5",
        ] {
            self.copy(&format!("{lib}/{name}"), name);
        }
        for target in rocblas {
            self.write(
                &format!("{lib}/rocblas/library/TensileLibrary_lazy_{target}.dat"),
                "index",
            )
            .copy(
                &format!("{lib}/rocblas/library/Kernels.so-000-{target}.hsaco"),
                "v4.hsaco",
            );
        }
        self
    }

    /// Runs the binary with one variable set, as `NAME=value`.
    fn run_with(&self, variable: &str, args: &str) -> Run {
        let mut command = command(args.split(' '));
        Run::of(
            command
                .envs(variable.split_once('='))
                .current_dir(self.path("")),
        )
    }

    /// The verdict on the machine at `root`, which its snapshot must share.
    #[track_caller]
    fn verdict_on_machine(&self, args: &str) -> String {
        let verdict = self.verdict(&format!("{args} --root root"));
        self.write("node.json", self.run("snapshot --root root").stdout);
        let on_snapshot = self.verdict(&format!("{args} --machine node.json"));
        assert_eq!(on_snapshot, verdict, "{args}");
        verdict
    }

    /// A classic install below `root`.
    fn rocm(&self, root: &str, version: &str, rocblas: &[&str]) -> &Self {
        self.write(
            &format!("{root}/opt/rocm-{version}/.info/version"),
            format!("{version}\n"),
        );
        self.rocm_libraries(&format!("{root}/opt/rocm-{version}/lib"), rocblas)
    }

    /// A machine at `root` with these GPUs and ROCm 7.2, which the loader knows of.
    fn machine(&self, gpus: &[sysfs::Gpu], rocblas: &[&str]) -> &Self {
        sysfs::write_machine(&self.path("root"), gpus);
        self.rocm("root", "7.2.0", rocblas)
            .link("root/opt/rocm", "/opt/rocm-7.2.0");
        self.write("root/etc/ld.so.conf", "include /etc/ld.so.conf.d/*.conf\n")
            .write(
                "root/etc/ld.so.conf.d/rocm.conf",
                "# ROCm\r\n/opt/rocm/lib\r\n",
            )
    }
}

#[test]
fn a_machine_is_asked_by_its_files() {
    let scratch = Scratch::new();
    scratch.machine(&[RX_7900_XTX], &["gfx942"]);
    for (fixture, verdict) in [
        ("plain.so", "yes"),
        ("hip6.so", "no missing-library"),
        ("new-symbol.so", "no missing-symbol-version"),
        ("blas.so", "no rocblas-no-kernels"),
        ("profiled.so", "yes"),
    ] {
        scratch.copy("lib.so", fixture);
        assert_eq!(scratch.verdict_on_machine("lib.so"), verdict, "{fixture}");
    }
    assert!(
        scratch
            .copy("a.dll", "windows.dll")
            .verdict("a.dll --root root")
            .starts_with("no wrong-platform")
    );
}

#[test]
fn what_breaks_if_this_node_is_upgraded() {
    let scratch = Scratch::new();
    scratch.machine(&[MI210], &["gfx90a"]).copy(
        "root/opt/rocm-7.2.0/lib/libamd_smi.so.26",
        "libamd_smi.so.26",
    );
    scratch.copy(
        "root/opt/rocm-7.2.0/lib/librocm_smi64.so.1",
        "librocm_smi64.so.1",
    );
    scratch
        .write("node.json", scratch.run("snapshot --root root").stdout)
        .copy("solver.so", "blas.so")
        .copy("monitor.so", "both-smi.so");
    assert_eq!(
        scratch.verdict("solver.so monitor.so --machine node.json"),
        "yes"
    );
    assert_snapshot!(scratch.run("check solver.so monitor.so --machine node.json --rocm 10.1"));
}

#[test]
fn a_newer_release_is_judged_when_its_files_are_read() {
    let scratch = Scratch::new();
    sysfs::write_machine(&scratch.path("root"), &[RX_7900_XTX]);
    scratch.copy("lib.so", "blas.so");
    assert_eq!(scratch.verdict("lib.so --root root"), "no no-rocm");
    let run = scratch
        .rocm("root", "11.0.0", &["gfx1100"])
        .run("check --json lib.so --root root");
    assert_eq!(run.verdict(), "yes");
    assert!(
        run.stdout
            .contains("export LD_LIBRARY_PATH=/opt/rocm-11.0.0/lib"),
        "{run}"
    );
}

#[test]
fn a_gpu_that_cannot_be_reached_or_is_integrated() {
    let scratch = Scratch::new();
    let run = scratch
        .machine(&[RADEON_780M, RX_7900_XTX], &[])
        .copy("lib.so", "plain.so")
        .run("check --json lib.so --root root");
    assert!(
        run.verdict() == "no igpu-uncovered" && run.stdout.contains("HIP_VISIBLE_DEVICES=1"),
        "{run}"
    );
    std::fs::remove_file(scratch.path("root/dev/kfd")).unwrap();
    assert!(
        scratch
            .verdict("lib.so --root root")
            .contains(" kfd-not-passed")
    );
}

/// libhsakmt's `topology.c` refuses a value that is not three numbers.
#[test]
fn a_malformed_override_is_a_no() {
    let scratch = Scratch::new();
    scratch
        .machine(&[RX_7900_XTX], &[])
        .copy("lib.so", "plain.so");
    let mut check = command("check --json lib.so --root root".split(' '));
    check
        .env("HSA_OVERRIDE_GFX_VERSION", "11.0")
        .current_dir(scratch.path(""));
    assert_eq!(Run::of(&mut check).verdict(), "no override-malformed");
}

#[test]
fn a_run_path_decides_which_rocblas_is_judged() {
    let scratch = Scratch::new();
    scratch
        .machine(&[RX_7900_XTX], &["gfx1100"])
        .copy("app/bin/lib.so", "runpath.so");
    assert_eq!(scratch.verdict("app --root root"), "yes");
    scratch.rocm("root", "7.0.0", &["gfx942"]);
    assert_eq!(scratch.verdict("app --root root"), "no rocblas-no-kernels");
    scratch.rocm_libraries("app/first", &["gfx1100"]);
    assert_eq!(scratch.verdict("app --root root"), "yes");
    assert_eq!(scratch.verdict("app/bin/lib.so --gpu gfx1100"), "yes");
    assert_eq!(
        scratch.verdict("app/bin/lib.so --gpu gfx942"),
        "no rocblas-no-kernels"
    );
}

#[test]
fn a_bundled_rocblas_counts_even_if_it_is_opened_by_name() {
    let scratch = Scratch::new();
    scratch
        .copy("app/lib.so", "plain.so")
        .rocm_libraries("app/libs", &["gfx942"]);
    assert_eq!(scratch.verdict("app --gpu gfx942 --rocm 7.2"), "yes");
    assert_eq!(
        scratch.verdict("app --gpu gfx1100 --rocm 7.2"),
        "no rocblas-no-kernels"
    );
}

#[test]
fn a_venv_is_reported_by_package() {
    let scratch = Scratch::new();
    scratch
        .torch()
        .package("good_ext", "1.0", &[("good/_C.so", "extension.so")])
        .package("numpy", "2.0", &[("numpy/core.so", "cpu.so")]);
    scratch.package("nvidia_cublas", "12.0", &[("nvidia/cublas.so", "cuda.so")]);
    assert_eq!(scratch.verdict("venv --gpu gfx1100"), "yes");
    scratch.package("old_ext", "0.3", &[("old/_C.so", "extension-hip6.so")]);
    assert_snapshot!(scratch.run("check venv --gpu gfx1100 --rocm 6.4"));
}

#[test]
fn what_lies_beside_torch_is_judged_with_it_whatever_its_records_say() {
    for record in ["", "old/_C.so,,\r", "old/_C.so;;"] {
        let scratch = Scratch::new();
        scratch
            .torch()
            .package("plugin", "1", &[("old/_C.so", "hip6.so")]);
        scratch.write(&format!("{SITE}/plugin-1.dist-info/RECORD"), record);
        assert_eq!(
            scratch.verdict("venv --gpu gfx942 --rocm 6.4"),
            "no built-for-other-rocm"
        );
    }
}

#[test]
fn gpu_packages_whose_files_lie_elsewhere_are_named() {
    let scratch = Scratch::new();
    let warnings = || {
        let json = scratch.run("check --json venv --gpu gfx942").json();
        let findings = json["findings"].as_array().unwrap().iter();
        let named = findings.filter(|it| it["code"] == "dependency-not-given");
        Vec::from_iter(named.map(|it| it["message"].as_str().unwrap().to_owned()))
    };
    scratch
        .package("kernels", "1.0", &[("kernels/k.so", "plain.so")])
        .write(
            &format!("{SITE}/kernels-1.0.dist-info/METADATA"),
            "Name: kernels\nVersion: 1.0\nRequires-Dist: torch>=2\nRequires-Dist: numpy\n",
        );
    assert_eq!(warnings(), ["it depends on torch, which was not checked"]);

    scratch.torch();
    for (name, editable) in [("vllm", true), ("notes", true), ("jax", false)] {
        scratch.package(name, "1.0", &[]).write(
            &format!("{SITE}/{name}-1.0.dist-info/direct_url.json"),
            format!(r#"{{"dir_info": {{"editable": {editable}}}, "url": "file:///src/{name}"}}"#),
        );
    }
    assert_eq!(
        warnings(),
        ["vllm is an editable install, and was not checked"]
    );
}

#[test]
fn the_cuda_and_cpu_builds_of_torch() {
    for (version, fixture, verdict) in [
        ("2.8.0", "cuda.so", "no cuda-build"),
        ("2.8.0+cpu", "cpu.so", "no cpu-build"),
    ] {
        let scratch = Scratch::new();
        let run = scratch
            .package("torch", version, &[("torch/lib/libtorch.so", fixture)])
            .run("check --json venv --gpu gfx1201");
        assert_eq!(run.verdict(), verdict);
        assert!(
            run.json()["findings"][0]["fix"]
                .as_str()
                .unwrap()
                .starts_with("pip install"),
            "{run}"
        );
        assert!(
            scratch
                .run("check venv --gpu gfx803")
                .stdout
                .contains("is known to cover gfx803")
        );
    }
}

#[test]
fn a_missing_or_empty_device_package() {
    let scratch = Scratch::new();
    scratch.package(
        "torch",
        "2.13.0+rocm10.0.0",
        &[("torch/lib/libtorch_hip.so", "kpack-host.so")],
    );
    let check = "venv --gpu gfx942 --rocm 10.0";
    assert_eq!(scratch.verdict(check), "no missing-device-package");
    let run = scratch
        .package("amd_torch_device_gfx942", "0.0.1", &[])
        .run(&format!("check {check}"));
    assert!(
        run.code == 1
            && run
                .stdout
                .contains("amd-torch-device-gfx942 0.0.1 is there, but holds no code"),
        "{run}"
    );
    scratch.package(
        "amd_torch_device_gfx942",
        "0.0.1",
        &[("torch/.kpack/torch_gfx942.kpack", "torch_gfx942.kpack")],
    );
    assert_eq!(scratch.verdict(check), "yes");
    assert_eq!(
        scratch.verdict(&format!(
            "{SITE}/torch/lib/libtorch_hip.so --gpu gfx942 --rocm 10.0"
        )),
        "yes"
    );
}

#[test]
fn pips_rocm_is_the_one_judged() {
    let scratch = Scratch::new();
    scratch
        .package("app", "1.0", &[("app/_C.so", "blas.so")])
        .package("rocm_sdk_core", "7.14.0", &[]);
    scratch.rocm_libraries(&format!("{SITE}/_rocm_sdk_libraries/lib"), &["gfx942"]);
    assert_eq!(scratch.verdict("venv --gpu gfx942 --rocm 6.4"), "yes");
    assert!(
        scratch
            .run("check venv --gpu gfx1100")
            .stdout
            .contains("install rocm-sdk-device-gfx1100")
    );
}

#[test]
fn two_hip_runtimes_in_one_process() {
    let scratch = Scratch::new();
    // As auditwheel bundles a library: under a name of its own, which the extension is patched to need.
    let renamed = |fixture| {
        let mut bytes = std::fs::read(testkit::fixture(fixture)).unwrap();
        let name = bytes
            .windows(16)
            .position(|it| it == b"libamdhip64.so.7")
            .unwrap();
        bytes[name..name + 16].copy_from_slice(b"libamdhip64.so\0\0");
        bytes
    };
    scratch
        .torch()
        .package("ext", "1.0", &[])
        .write(&format!("{SITE}/ext/_C.so"), renamed("extension.so"));
    scratch.write(
        &format!("{SITE}/ext/libs/libamdhip64.so"),
        renamed("libamdhip64.so.7"),
    );
    assert_eq!(scratch.verdict("venv --gpu gfx942"), "no two-hip-runtimes");
}

#[test]
fn an_amdsmi_package_must_match_the_library() {
    for (version, rocm, verdict) in [
        ("6.4.3", "7.2", "no amdsmi-mismatch"),
        ("26.2.2+abc", "7.2", "yes"),
        ("7.0.2", "7.2", "yes"),
        ("26.2.2", "10.0", "no amdsmi-mismatch"),
    ] {
        let scratch = Scratch::new();
        scratch.torch().package("amdsmi", version, &[]);
        assert_eq!(
            scratch.verdict(&format!("venv --gpu gfx942 --rocm {rocm}")),
            verdict,
            "{version}"
        );
    }
}

#[test]
fn a_conda_environment_is_reported_by_package() {
    let scratch = Scratch::new();
    scratch
        .rocm_libraries("env/lib", &["gfx942"])
        .copy("env/bin/solver", "blas.so");
    scratch.write(
        "env/conda-meta/solver-1.2-h0.json",
        r#"{"name": "solver", "version": "1.2", "files": ["bin/solver"]}"#,
    );
    let run = scratch.run("check --json env --gpu gfx1100");
    assert_eq!(run.verdict(), "no rocblas-no-kernels");
    assert_eq!(
        run.json()["artifacts"][0]["packages"][0],
        serde_json::json!({"name": "solver", "version": "1.2", "verdict": "no"})
    );
}

#[test]
fn the_machines_glibc_must_be_new_enough() {
    let machine = |glibc| {
        use rocmkit_compat::{Machine, Os, Platform};
        let platform = Platform::new(Os::Linux)
            .with_cpu("x86_64")
            .with_glibc(2, glibc);
        Machine::default()
            .with_devices(["gfx942".parse::<gfx_arch::Gpu>().unwrap()])
            .with_platform(platform)
    };
    // `readelf -V` shows that the program needs GLIBC_2.34.
    let verdicts = [33, 34].map(|glibc| {
        rocmkit_scan::check([testkit::fixture("program")], &machine(glibc))
            .verdict()
            .to_string()
    });
    assert_eq!(verdicts, ["no", "yes"]);
}
