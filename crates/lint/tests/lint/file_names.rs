//! Build files under the names that people give them.

use rocmkit_lint::Linter;

use crate::{check, run, summary};

const TYPO: &str = " //~ error target-typo";

#[test]
fn build_files_are_read_under_any_name() {
    #[rustfmt::skip]
    let kinds: &[(&str, &[&str])] = &[
        ("ARG GPU_TARGETS=gfx924", &[
            "dockerfile.dev", "ci-Dockerfile", "DOCKERFILE", "Dockerfile_rocm", "rocm.dockerfile", "Dockerfile.in",
            "docker/Dockerfile.build", "rocm.Containerfile.j2", "Dockerfile.txt", "ci-Dockerfile.rocm6.4",
        ]),
        ("set(GPU_TARGETS gfx924)", &["cmakelists.txt", "CMakeLists.txt.in", "CMakeLists-hip.txt", "a/config.cmake.in"]),
        ("GPU_TARGETS ?= gfx924", &["Makefile.rocm", "Makefile.in", "Makefile.am", "hip.make", "hip-makefile", "debian/rules"]),
        ("gpu_targets := \"gfx924\"", &["justfile", ".justfile", "Justfile", "rocm.just"]),
        ("export GPU_TARGETS=gfx924", &[
            ".envrc", ".envrc.local", ".env.example", ".env.rocm", "jobs/a.slurm", "a.sbatch", "a.job", "build.sh.in",
            "BUILD.SH", "Jenkinsfile.rocm",
        ]),
        ("_amdgpu_targets=(gfx924)", &["PKGBUILD", "PKGBUILD-git", "APKBUILD"]),
        ("%global gpu_targets \"gfx924\"", &["rocblas.spec", "rocblas.spec.in"]),
        ("%cmake -DGPU_TARGETS=gfx924", &["a.spec"]),
        ("Bootstrap: docker\n%post\n  export PYTORCH_ROCM_ARCH=gfx924", &["rocm.def", "Singularity", "Singularity.rocm"]),
        ("#!/usr/bin/env bash\nGPU_TARGETS=gfx924", &["build", "ci/install-rocm", "configure"]),
        ("{\"cacheVariables\": {\"GPU_TARGETS\": \"gfx924\"}}", &["cmakepresets.json", "rocm-CMakePresets.json"]),
    ];
    for (text, names) in kinds {
        for name in *names {
            check(&[(name, &format!("{text}{TYPO}"))]);
        }
    }
}

#[test]
fn a_script_is_told_with_any_line_end() {
    for end in ["\r\n", "\r"] {
        let script = format!("\u{feff}#!/bin/sh{end}GPU_TARGETS=gfx924{end}");
        let report = run(&Linter::new(), &[("build", script)]);
        assert_eq!(summary(&report), ["build:2 error target-typo"]);
    }
}

#[test]
fn prose_and_programs_about_build_files_are_not() {
    for name in [
        "Dockerfile.md",
        "docs/dockerfile.rst",
        "writing-a-dockerfile.txt",
        "README.Dockerfile",
        "README",
        "INSTALL",
        "NEWS.in",
        "Dockerfile.patch",
        "Dockerfile.dockerignore",
        "makefile.log",
        "dockerfile.go",
        "parse_makefile.rs",
        "Targets.def",
        "docs/rules",
    ] {
        check(&[(name, "ARG GPU_TARGETS=gfx924")]);
    }
}
