//! The rules for target lists.

use rocmkit_lint::{Error, Linter};

use crate::{check, check_with, on, run, summary};

const FULL: (&str, &str) = ("Dockerfile", "ARG GPU_TARGETS=gfx90a;gfx942;gfx1100");
const CONFIG: (&str, &str) = (
    "rocmkit.toml",
    "[lists.default]\ntargets = \"gfx90a;gfx942;gfx1100\"",
);

/// Ways to write `gfx90a;gfx942`.
const SPELLINGS: &[(&str, &str)] = &[
    ("a.Dockerfile", "ENV PYTORCH_ROCM_ARCH \"gfx90a;gfx942\""),
    (
        "Dockerfile.rocm",
        "RUN cmake \\\n  -DAMDGPU_TARGETS:STRING=gfx90a\\;gfx942 \\\n  .",
    ),
    (
        "Containerfile",
        "ARG ROCM_DOCKER_ARCH=\"\\\n    gfx90a \\\n    gfx942\"",
    ),
    (
        ".github/workflows/a.yml",
        "env:\n  GPU_TARGETS: gfx90a,gfx942 # and gfx1100",
    ),
    (
        ".github/workflows/a.yml",
        "jobs:\n  a:\n    matrix:\n      gfx: [gfx90a, 'gfx942']",
    ),
    (
        ".github/workflows/a.yml",
        "arch:\n  - gfx90a\n  # - gfx1100\n  - \"gfx942\"\nos: linux",
    ),
    (
        ".github/workflows/a.yml",
        "inputs:\n  amdgpu_targets:\n    type: string\n    default: gfx90a;gfx942",
    ),
    (
        ".gitlab-ci.yml",
        "variables:\n  GPU_TARGETS: >-\n    gfx90a\n    gfx942",
    ),
    (
        "CMakeLists.txt",
        "set(GPU_TARGETS \"gfx90a;gfx942\" CACHE STRING \"such as gfx1100\")",
    ),
    (
        "CMakeLists.txt",
        "SET(CMAKE_HIP_ARCHITECTURES\n  gfx90a # MI200\n  #[[ gfx1100 ]]\n  gfx942)",
    ),
    (
        "cmake/a.cmake",
        "set_property(TARGET a PROPERTY HIP_ARCHITECTURES gfx90a:xnack+ gfx90a:xnack- gfx942)",
    ),
    (
        "CMakePresets.json",
        r#"{"configurePresets":[{"cacheVariables":{"GPU_TARGETS":"gfx90a;gfx942"}}]}"#,
    ),
    (
        "CMakePresets.json",
        "{\n \"GPU_TARGETS\": {\n  \"type\": \"STRING\",\n  \"value\": \"gfx90a;gfx942\"\n }\n}",
    ),
    (
        "build.sh",
        "export GPU_ARCHS=\"${GPU_ARCHS:-GFX90A;gfx942}\"",
    ),
    ("build.sh", "targets=(gfx90a gfx942)"),
    (
        "build.sh",
        "hipcc --offload-arch=gfx90a --offload-arch=gfx942 k.hip",
    ),
    ("build.sh", "for arch in gfx90a gfx942; do make; done"),
    ("Makefile", "AMDGPU_TARGETS ?= gfx90a gfx942"),
    (
        "setup.py",
        "archs = os.environ.get(\"PYTORCH_ROCM_ARCH\", \"gfx90a;gfx942\")",
    ),
    (
        "setup.py",
        "ROCM_ARCHS: list[str] = [\n    \"gfx90a\",  # MI200\n    \"gfx942\",\n]",
    ),
    (
        "pkg/jit.py",
        "os.environ[\"PYTORCH_ROCM_ARCH\"] = \"gfx90a;gfx942\"",
    ),
    (
        "build/build.py",
        "parser.add_argument(\n    \"--rocm_amdgpu_targets\",\n    default=\"gfx90a,gfx942\")",
    ),
    (
        ".bazelrc",
        "build:rocm --repo_env TF_ROCM_AMDGPU_TARGETS=\"gfx90a,gfx942\"",
    ),
    (
        "rocm/BUILD.bazel",
        "hip_library(\n    amdgpu_targets = [\"gfx90a\", \"gfx942\"],\n)",
    ),
    (
        "bake.hcl",
        "variable \"ROCM_ARCH\" { default = \"gfx90a;gfx942\" }",
    ),
];

#[test]
fn every_spelling_of_a_list_is_read() {
    for &(path, text) in SPELLINGS {
        let report = run(&Linter::new(), &[FULL, (path, text)]);
        let line = text
            .lines()
            .position(|line| line.to_lowercase().contains("gfx90a"))
            .unwrap()
            + 1;
        assert_eq!(
            summary(&report),
            [format!("{path}:{line} warning list-mismatch")],
            "{text}"
        );
        let message = report.findings()[0].message();
        assert!(message.ends_with(": it lacks gfx1100"), "{text}: {message}");
    }
}

#[test]
fn what_only_looks_like_a_list_is_not_one() {
    let report = check(&[
        FULL,
        (
            "a.sh",
            r#"
# GPU_TARGETS="gfx90a;gfx942"
echo "usage: GPU_TARGETS='gfx90a;gfx942' $0"
if [ "$arch" = "gfx924" ]; then rm lib/*gfx90[06]*; fi
case $arch in gfx90a|gfx942) ;; esac"#,
        ),
        (
            "CMakeLists.txt",
            r#"
if(GPU_TARGETS MATCHES "gfx9|gfx11" OR arch STREQUAL "gfx94")
  list(REMOVE_ITEM GPU_TARGETS gfx900 gfx906)
endif()"#,
        ),
        (
            "setup.py",
            "\"\"\"GPU_ARCHS=gfx90a;gfx942\"\"\"\nif arch in (\"gfx90a\", \"gfx942\") or arch == \"gfx11\": pass",
        ),
        ("tests/test_a.py", "GPU_TARGETS = \"gfx90a;gfx924\""),
        ("README.md", "GPU_TARGETS=gfx90a;gfx942"),
    ]);
    assert_eq!(report.lists(), 1);
}

#[test]
fn lists_that_may_differ() {
    check(&[
        FULL,
        (
            "order.sh",
            "GPU_TARGETS='gfx1100 gfx942:xnack- gfx90a gfx90a'",
        ),
        (
            "generic.sh",
            "GPU_TARGETS='gfx90a;gfx9-4-generic;gfx11-generic'",
        ),
        (
            "marked.sh",
            "# rocmkit: narrower (data-centre image)\ncmake \\\n -DGPU_TARGETS='gfx90a;gfx942'",
        ),
        (
            "CMakePresets.json",
            "{\"configurePresets\": [\n {\n  \"description\": \"rocmkit: narrower\",\n  \"cacheVariables\": {\n   \"GPU_TARGETS\": \"gfx90a;gfx942\"\n  }\n }\n]}",
        ),
        ("component.sh", "AITER_ROCM_ARCH='gfx942;gfx950'"),
        (
            "pieces.sh",
            "archs='gfx90a;gfx942'\nif new; then archs=\"${archs};gfx1100;gfx1101\"; fi",
        ),
        (
            ".github/workflows/ci.yml",
            "jobs:\n  smoke:\n    run: cmake -DGPU_TARGETS=gfx1030\n  other:\n    runs-on: windows-2022\n    run: cmake -DGPU_TARGETS=\"gfx1100;gfx1201\"",
        ),
        ("third_party/lib/build.sh", "GPU_TARGETS='gfx908;gfx90a'"),
    ]);
}

#[test]
fn the_odd_one_out_is_reported() {
    check(&[
        FULL,
        ("a.sh", "GPU_TARGETS='gfx90a;gfx942;gfx1100'"),
        (
            "b.sh",
            "GPU_TARGETS='gfx90a;gfx942;gfx1100;gfx1201' //~ warning list-mismatch",
        ),
        (
            "c.sh",
            "GPU_TARGETS='gfx90a;gfx1030' # rocmkit: narrower //~ warning list-mismatch",
        ),
    ]);
}

#[test]
fn with_a_config_disagreement_is_an_error() {
    let config = format!(
        "{}\n[lists.ck]\ntargets = \"gfx90a;gfx942;gfx1100\"\nallow = \"gfx90a;gfx942\"\nenv = \"KERNEL_ARCHS\"",
        CONFIG.1
    );
    check(&[
        ("rocmkit.toml", &config),
        FULL,
        (
            "a.sh",
            "GPU_TARGETS='gfx942;gfx1100' //~ error list-mismatch",
        ),
        ("b.sh", "GPU_TARGETS='gfx942;gfx1100' # rocmkit: narrower"),
        ("c.sh", "CK_TARGETS='gfx90a;gfx942'"),
        (
            "d.sh",
            "KERNEL_ARCHS='gfx90a;gfx942;gfx1100' //~ error list-mismatch",
        ),
        ("e.sh", "GPU_TARGETS=gfx942 //~ error list-mismatch"),
        (
            ".github/workflows/ci.yml",
            "a: cmake -DGPU_TARGETS=gfx942\nb: cmake -DGPU_TARGETS=gfx1030 //~ error list-mismatch",
        ),
    ]);
}

#[test]
fn an_error_in_the_config_points_at_its_line() {
    let root = tempfile::tempdir().unwrap();
    testkit::write(
        root.path(),
        "rocmkit.toml",
        "[lists.default]\n\ntargets = \"gfx90a;gfx924\"\n",
    );
    let error = Linter::new().run(root.path()).unwrap_err();
    assert!(matches!(error, Error::Config { line: 3, .. }), "{error}");
    assert!(error.to_string().contains("rocmkit.toml:3: "), "{error}");
}

#[test]
fn an_allowlist_drops_a_requested_target() {
    let request = (
        "Dockerfile",
        "ARG PYTORCH_ROCM_ARCH=gfx90a:xnack-;gfx1250-strict //~ warning target-dropped",
    );
    let report = check(&[
        request,
        (
            "CMakeLists.txt",
            "set(HIP_SUPPORTED_ARCHS \"gfx90a;gfx942;gfx1250\")",
        ),
    ]);
    assert_eq!(
        report.findings()[0].message(),
        "`PYTORCH_ROCM_ARCH` asks for gfx1250-strict, which `HIP_SUPPORTED_ARCHS` at CMakeLists.txt:1 leaves out"
    );
    let filter = "list(FILTER AMDGPU_TARGETS INCLUDE REGEX \"^gfx9..$\")";
    check(&[
        (
            "Dockerfile",
            "ARG GPU_TARGETS=gfx942;gfx1100 //~ warning target-dropped",
        ),
        ("CMakeLists.txt", filter),
    ]);
    check(&[
        FULL,
        (
            "CMakeLists.txt",
            &format!("if(NOT AMDGPU_TARGETS)\n{filter}\nendif()"),
        ),
    ]);
    check(&[
        FULL,
        (
            "CMakeLists.txt",
            "set(CK_SUPPORTED_ARCHS gfx90a gfx942) # rocmkit: narrower",
        ),
    ]);
    check(&[FULL, ("setup.py", "SUPPORTED_ARCHS = ['gfx9', 'gfx11']")]);
}

#[test]
fn typos_get_a_suggestion_and_nothing_else() {
    for (typo, meant) in [
        ("gfx924", "gfx942"),
        ("gxf942", "gfx942"),
        ("gfx9420", "gfx942"),
        ("gfx942:xnak-", "gfx942:xnack-"),
    ] {
        let report = check(&[
            FULL,
            (
                "a.sh",
                &format!("GPU_TARGETS='gfx90a;{typo};gfx1100' //~ error target-typo"),
            ),
        ]);
        let finding = &report.findings()[0];
        assert_eq!(finding.fix(), Some(&*format!("write `{meant}`")));
        let excerpt = finding.excerpt().unwrap();
        assert_eq!(&excerpt.text()[excerpt.span()], typo);
    }
    check(&[(
        "a.sh",
        "GPU_TARGETS='gfx120X-all;native;gfx1400' //~ note target-newer-than-known",
    )]);
}

/// The lists of llama.cpp's image, which named targets that its ROCm had no rocBLAS for.
#[test]
fn the_release_beside_a_list() {
    let report = check(&[(
        "Dockerfile",
        "ARG ROCM_VERSION=7.2
FROM rocm/dev-ubuntu-24.04:${ROCM_VERSION}-complete
ARG ROCM_DOCKER_ARCH='gfx906;gfx908;gfx1010;gfx1030' //~ warning target-no-rocblas",
    )]);
    assert_eq!(
        report.findings()[0].message(),
        "ROCm 7.2 ships no rocBLAS kernels for gfx906 gfx1010"
    );
    check(&[(
        "Dockerfile",
        "FROM rocm/dev-ubuntu-22.04:6.0.2 AS old
ENV GPU_TARGETS=gfx950 //~ error target-not-compiled
FROM rocm/dev-ubuntu-22.04:7.0 AS new
ENV GPU_TARGETS=gfx950",
    )]);
    check(&[(
        ".github/workflows/a.yml",
        "jobs:
  matrix:
    strategy:
      matrix:
        include:
          - rocm: '6.0'
            targets: gfx950 //~ error target-not-compiled
          - targets: gfx950
            rocm: '7.0'
  unnamed:
    run: cmake -DGPU_TARGETS=gfx950
  strix:
    container: rocm/dev-ubuntu-24.04:7.1
    steps:
      - run: cmake -DGPU_TARGETS=gfx1151 //~ warning target-known-issue",
    )]);
}

#[test]
fn the_release_asked_about_wins() {
    let text =
        "FROM rocm/dev-ubuntu-22.04:7.0\nENV GPU_TARGETS=gfx950 //~ error target-not-compiled";
    check_with(&on("6.0"), &[("Dockerfile", text)]);
    check_with(
        &on("6.2"),
        &[("a.sh", "ROCM_VERSION=5.0\nGPU_TARGETS='gfx90a;gfx942'")],
    );
}

#[test]
fn a_list_behind_a_version_test_is_held_to_no_release() {
    let script = "if rocm_version_at_least 7.0; then\n  archs=\"${archs};gfx950\"\nfi";
    check_with(&on("6.0"), &[("a.sh", script)]);
}

#[test]
fn another_projects_stage_has_a_list_of_its_own() {
    let stages = "FROM base AS dependency
ARG GPU_TARGETS=gfx942;gfx950
RUN git clone $DEPENDENCY && make
FROM base AS ours
ARG GPU_TARGETS=gfx90a;gfx942 //~ warning list-mismatch";
    check(&[(
        "Dockerfile",
        &format!("FROM ubuntu AS base\n{}\n{stages}", FULL.1),
    )]);
}

#[test]
fn a_workflows_env_names_the_release_of_every_job() {
    let workflow = "on: push\nenv:\n  ROCM_VERSION: 6.0.2\njobs:\n  a:\n    env:\n      GPU_TARGETS: gfx950 //~ error target-not-compiled";
    check(&[(".github/workflows/a.yml", workflow)]);
}
