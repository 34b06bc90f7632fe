//! The CMake module with no `rocmkit` program, held to what the program answers.

use std::fs;
use std::process::Command;

use gfx_arch::{Capability, Family, Processor};
use rocm_version::ReleaseLine;
use rocmkit_api::{MachineSpec, TargetsQuery};
use serde_json::json;

use crate::support::{Run, Scratch, command, rocmkit};

/// Configures a project with this body, and returns what it leaves in `result`, or CMake's error.
fn configure(dir: &Scratch, body: &str, variables: &[(&str, &str)]) -> Result<String, String> {
    let module = json!(testkit::root().join("cmake/Rocmkit.cmake"));
    let lists = format!(
        "cmake_minimum_required(VERSION 3.21)\nproject(p NONE)\ninclude({module})\n{body}\n\
         file(WRITE result \"${{result}}\")\n"
    );
    dir.write("CMakeLists.txt", lists);
    let mut cmake = Command::new("cmake");
    cmake.args(["-B", "build", "-Werror=dev", "-DROCMKIT_EXECUTABLE=OFF"]);
    for variable in gfx_arch::emit::VARIABLES {
        cmake.env_remove(variable);
    }
    let run = Run::of(
        cmake
            .current_dir(dir.path(""))
            .envs(variables.iter().copied()),
    );
    match run.code {
        0 => Ok(fs::read_to_string(dir.path("result")).unwrap()),
        _ => Err(run.stderr.split_whitespace().collect::<Vec<_>>().join(" ")),
    }
}

#[test]
#[ignore = "needs cmake"]
fn it_takes_its_list_from_the_usual_places() {
    let environment = [("PYTORCH_ROCM_ARCH", "gfx950;gfx1100")];
    #[rustfmt::skip]
    let cases = [
        ("rocmkit_targets(result DEFAULT gfx908 NEEDS mfma)", "gfx950"),
        ("set(AMDGPU_TARGETS gfx942 gfx90a)\nrocmkit_targets(result)", "gfx942;gfx90a"),
        ("set(CMAKE_HIP_ARCHITECTURES gfx90a)\nrocmkit_targets(result)", "gfx90a"),
        ("set(CMAKE_HIP_ARCHITECTURES OFF)\nrocmkit_targets(result)", "gfx950;gfx1100"),
        ("rocmkit_targets(result TARGETS gfx90a:xnack- gfx1200 ALLOW gfx942 gfx90a)", "gfx90a:xnack-"),
        ("rocmkit_targets(result TARGETS gfx90a gfx942 ALLOW gfx942 gfx90a:xnack-)", "gfx942"),
        ("rocmkit_targets(result TARGETS \"['GFX942', gfx942\\r\\n --offload-arch=gfx90a] # x\")", "gfx942;gfx90a"),
        ("rocmkit_targets(result TARGETS gfx906 gfx908 NEEDS rocblas ROCM 7.2)", "gfx908"),
        ("rocmkit_targets(result NEEDS wmma fp8 OPTIONAL)", ""),
        ("rocmkit_targets(result ALLOW ${nothing} OPTIONAL)", ""),
    ];
    for (body, expected) in cases {
        let result = configure(&Scratch::new(), body, &environment);
        assert_eq!(result.as_deref(), Ok(expected), "{body}");
    }
}

#[test]
#[ignore = "needs cmake"]
fn it_says_what_is_wrong() {
    for (arguments, says) in [
        ("", "set GPU_TARGETS"),
        ("TARGETS gfx924 OPTIONAL", "did you mean `gfx942`?"),
        ("TARGETS gfx9420", "is not an AMD GPU target"),
        ("TARGETS \"gfx942*/\"", "is not an AMD GPU target"),
        ("TARGETS gfx1100:xnack+", "cannot be chosen on gfx1100"),
        ("TARGETS gfx942:xnack+:xnack-", "one of xnack+ and xnack-"),
        ("TARGETS gfx906 NEEDS mfma", "no target is left"),
        ("TARGETS gfx906 NEEDS mfna", "did you mean `mfma`?"),
        ("TARGETS gfx906 ROCM 6.9", "there is no ROCm 6.9"),
        ("TARGETS gfx906 ROCM seven", "is no ROCm release"),
        (
            "TARGETS gfx906 HEADER a.h PREFIX 1",
            "cannot start a C name",
        ),
    ] {
        let body = format!("rocmkit_targets(result {arguments})");
        let error = configure(&Scratch::new(), &body, &[]).unwrap_err();
        assert!(error.contains(says), "{error}");
    }
}

/// Every processor and family, a target of each other kind, and some that are newer than known.
fn everything() -> String {
    let names = Processor::known().map(|it| it.to_string());
    let names: Vec<_> = names
        .chain(Family::all().map(|it| it.to_string()))
        .collect();
    names.join(" ")
        + " gfx906:xnack+ gfx90a:xnack-:sramecc+ gfx942:sramecc- gfx9-4-generic:xnack+ amdgcnspirv \
           gfx1400 gfx1500:xnack- gfx14-generic"
}

#[test]
#[ignore = "needs cmake"]
fn it_keeps_what_the_program_keeps() {
    let libraries = [
        "rocblas",
        "hipblaslt",
        "ck",
        "ck-gemm",
        "rocwmma",
        "aotriton",
        "",
    ];
    let needs = Capability::ALL.iter().map(|it| it.name()).chain(libraries);
    let releases = ReleaseLine::all().map(|it| it.to_string());
    let releases = releases.chain(["6.4.1", "7.0.2", "7.2.4", "19.0"].map(String::from));
    let by_release = releases.zip(libraries.into_iter().cycle());
    let cases = needs.map(|need| (String::new(), need)).chain(by_release);
    let (mut body, mut expected) = (String::new(), String::new());
    for (index, (rocm, need)) in cases.enumerate() {
        let family = Family::all().nth(index % Family::all().count()).unwrap();
        for list in [everything(), family.to_string()] {
            body += &format!(
                "rocmkit_targets(kept TARGETS {list} OPTIONAL NEEDS {need} ROCM {rocm})\n\
                 string(APPEND result \"{rocm} {need} ${{kept}}\\n\")\n"
            );
            let mut query = TargetsQuery::default();
            query.list.text = Some(list);
            query.needs = vec![need.to_owned()];
            let machine = rocm
                .parse()
                .into_iter()
                .fold(MachineSpec::this_machine(), MachineSpec::with_rocm);
            let kept = rocmkit_api::targets(&query, &machine).unwrap();
            expected += &format!("{rocm} {need} {}\n", kept.targets);
        }
    }
    let result = configure(&Scratch::new(), &body, &[]).unwrap();
    for (ours, theirs) in result.split('\n').zip(expected.split('\n')) {
        assert_eq!(ours, theirs);
    }
}

#[test]
#[ignore = "needs cmake"]
fn it_writes_the_programs_header() {
    let (dir, list) = (Scratch::new(), everything());
    let body = format!("rocmkit_targets(result TARGETS {list} HEADER a.h PREFIX My_ck)");
    configure(&dir, &body, &[]).unwrap();
    let header = rocmkit(["targets", &list, "--emit=header", "--prefix=My_ck"]).stdout;
    let written = fs::read_to_string(dir.path("build/a.h")).unwrap();
    assert_eq!(written.trim_end(), header.trim_end());
}

#[test]
#[ignore = "needs cmake"]
fn it_reads_rocmkit_toml_as_the_program_does() {
    let plain = "version = 1 # it's [the] first; \"x\nrocm = \"7.2\"\n\n[lists.default]\n\
        targets = [\n  \"gfx906\", # old\n  'gfx90a;gfx942', \"gfx110X-all\",\n]\nenv = \"MINE\"\n\
        needs = [\"rocblas\"]\n[ lists . \"ck\" ]\nfrom = \"default\"\nallow = \"gfx906 gfx942\"\nrocm = \"6.2\"";
    let saved_on_windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
    let inline = "lists.default = { targets = \"\"\"\ngfx90a\ngfx1100\"\"\", env = [\"A\", \"MINE\"] }\n\
        lists.ck.from = 'default'\nlists.ck.needs = \"mfma\"\n";
    for text in [plain, &saved_on_windows, inline] {
        for (list, mine) in [("default", ""), ("ck", ""), ("ck", "gfx942,gfx1030")] {
            let dir = Scratch::new();
            dir.write("rocmkit.toml", text);
            let mut program = command(["targets", &format!("@{list}")]);
            let expected = Run::of(program.current_dir(dir.path("")).env("MINE", mine)).stdout;
            let body = format!("rocmkit_targets(result LIST {list})");
            for variables in [&[("MINE", mine)][..], &[]] {
                let result = configure(&dir, &body, variables);
                assert_eq!(result.as_deref(), Ok(expected.trim()), "{text}");
            }
        }
    }
    for (text, says) in [
        ("[lists.a]\ntarget = \"gfx942\"", "toml:2: `lists.a.target`"),
        (
            "[lists.a]\n\ntargets = \"gfx942",
            "toml:3: this is not TOML",
        ),
        (
            "[lists.a]\ntargets = [\"gfx942\"",
            "toml:2: this is not TOML",
        ),
        ("[lists.a]\nfrom = \"a\"", "`a` is not a list"),
        ("[lists.a]\nneeds = \"mfma\"", "either `targets` or `from`"),
        ("version = 2", "is of version 2"),
        ("", "`default` is not a list"),
    ] {
        let dir = Scratch::new();
        dir.write("rocmkit.toml", text);
        let error = configure(&dir, "rocmkit_targets(result)", &[]).unwrap_err();
        assert!(error.contains(says), "{error}");
    }
}

mod needs_cmake_lint {
    use super::*;

    #[test]
    #[ignore = "needs cmake-lint"]
    fn the_module_and_the_examples_pass_cmake_lint() {
        let mut lint = Command::new(testkit::cache().join("cmake-lint/bin/cmake-lint"));
        lint.current_dir(testkit::root());
        lint.args([
            "--config-files",
            ".config/cmake-lint.json",
            "--",
            "cmake/Rocmkit.cmake",
        ]);
        let parts = fs::read_dir(testkit::root().join("cmake/rocmkit")).unwrap();
        let parts = parts.map(|it| it.unwrap().path());
        lint.args(parts.filter(|it| it.extension().is_some_and(|it| it == "cmake")));
        lint.args(
            ["cmake", "llama-cpp", "pytorch", "xla"]
                .map(|it| format!("examples/{it}/CMakeLists.txt")),
        );
        lint.args(
            ["package/rocmkit-config.cmake", "tests/c/CMakeLists.txt"]
                .map(|it| format!("crates/capi/{it}")),
        );
        let run = Run::of(&mut lint);
        assert_eq!(run.code, 0, "{run}");
    }
}
