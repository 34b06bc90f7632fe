//! A bare name: that package in the active Python environment.

use crate::support::{Run, Scratch, command};

const SITE: &str = "venv/lib/python3.12/site-packages";

impl Scratch {
    fn distribution(&self, name: &str, requires: &str, files: &[(&str, &str)]) -> &Self {
        let info = format!("{SITE}/{}-1.0.dist-info", name.replace('-', "_"));
        for (path, fixture) in files {
            self.copy(&format!("{SITE}/{path}"), fixture);
        }
        let record = String::from_iter(files.iter().map(|it| format!("{},,\n", it.0)));
        self.write(
            &format!("{info}/METADATA"),
            format!("Name: {name}\nVersion: 1.0\n{requires}"),
        )
        .write(&format!("{info}/RECORD"), record)
    }

    fn in_venv(&self, arguments: &str) -> Run {
        let mut command = command(format!("check --json --rocm 7.2 {arguments}").split(' '));
        Run::of(
            command
                .current_dir(self.path(""))
                .env("VIRTUAL_ENV", self.path("venv")),
        )
    }
}

#[test]
fn a_package_is_judged_with_what_it_needs_and_nothing_else() {
    let scratch = Scratch::new();
    scratch
        .distribution("my-kernels", "", &[("mk/_k.so", "generic.so")])
        .distribution("solver", "", &[("solver/_s.so", "plain.so")])
        .distribution("app", "Requires-Dist: solver\n", &[])
        .write(&format!("{SITE}/other/broken.so"), "not a library");
    for (name, verdict) in [
        ("my-kernels", "yes"),
        ("My_Kernels", "yes"),
        ("solver", "no no-code-for-target"),
        ("app", "no no-code-for-target"),
        ("my-kernels solver", "no no-code-for-target"),
    ] {
        assert_eq!(
            scratch.in_venv(&format!("{name} --gpu gfx1101")).verdict(),
            verdict,
            "{name}"
        );
    }
    scratch.copy("solver/x.so", "generic.so");
    assert_eq!(scratch.in_venv("solver --gpu gfx1101").verdict(), "yes");
    for name in ["torch", "torch>=2.9"] {
        let run = scratch.in_venv(&format!("{name} --gpu gfx1101"));
        assert!(
            run.code == 2 && run.stderr.contains(&format!("pypi:{name}")),
            "{run}"
        );
    }
}

#[test]
fn torch_comes_with_its_device_packages() {
    let scratch = Scratch::new();
    scratch
        .distribution(
            "torch",
            "",
            &[("torch/lib/libtorch_hip.so", "kpack-host.so")],
        )
        .distribution(
            "amd-torch-device-gfx942",
            "",
            &[("torch/.kpack/torch_gfx942.kpack", "torch_gfx942.kpack")],
        );
    for gpu in ["gfx942", "gfx1100"] {
        let verdict = |what: &str| {
            Run::of(
                command(["check", "--json", what, "--gpu", gpu])
                    .current_dir(scratch.path(""))
                    .env("CONDA_PREFIX", scratch.path("venv")),
            )
            .verdict()
        };
        assert_eq!(verdict("torch"), verdict("venv"));
        assert_eq!(verdict("torch") == "yes", gpu == "gfx942");
    }
}

/// The files are those that pip (PEP 610) and `setup.py develop` write.
#[test]
fn an_editable_install_is_followed_to_its_project() {
    let scratch = Scratch::new();
    let url = format!("file://{}", scratch.path("my%20project").display());
    scratch
        .distribution("ext", "", &[])
        .write(
            &format!("{SITE}/ext-1.0.dist-info/direct_url.json"),
            format!(r#"{{"url": "{url}", "dir_info": {{"editable": true}}}}"#),
        )
        .copy("my project/src/ext/_k.so", "generic.so")
        .copy("my project/build/lib/ext/_k.so", "plain.so")
        .copy("my project/.venv/lib/x.so", "plain.so")
        .write("my project/.venv/pyvenv.cfg", "")
        .write(
            &format!("{SITE}/old.egg-link"),
            format!("{}\n.", scratch.path("my project/src").display()),
        );
    for name in ["ext", "old"] {
        assert_eq!(
            scratch.in_venv(&format!("{name} --gpu gfx1101")).verdict(),
            "yes"
        );
        assert_eq!(
            scratch.in_venv(&format!("{name} --gpu gfx908")).verdict(),
            "no no-code-for-target"
        );
    }
    scratch.sh("rm -r 'my project'");
    assert_eq!(scratch.in_venv("ext --gpu gfx1101").code, 2);
}
