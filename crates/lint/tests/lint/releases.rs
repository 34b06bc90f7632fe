//! What a project says about releases and wave sizes, and gets wrong as ROCm moves on.

use crate::source::hip;
use crate::{check, check_with, on};

#[test]
fn a_hip_version_of_another_scheme() {
    hip("
#if HIP_VERSION >= 600 //~ warning hip-version-test
#elif defined(X) && 60200 > HIP_VERSION //~ warning hip-version-test
#endif
#if HIP_VERSION < 502 //~ note hip-version-test
#endif
#if HIP_VERSION >= 60200000 || HIP_VERSION < 402 || HIP_VERSION / 100000 >= 602 // HIP_VERSION > 600
#elif TORCH_HIP_VERSION >= 600 || MY_HIP_VERSION >= 600
#endif");
    let cython = "IF 0 < MY_HIP_VERSION < 600:  # MY_HIP_VERSION > 700";
    check(&[("a.pyx", &format!("{cython} //~ note hip-version-test"))]);
    check(&[
        ("a.pxi", &format!("{cython} //~ warning hip-version-test")),
        ("a.h", "#if HIP_VERSION >= 50530201\n#endif"),
    ]);
}

#[test]
fn a_table_of_releases_that_ends_too_soon() {
    for (path, table) in [
        (
            "pkg/a.py",
            "ARCHS = {\"7.2\": [\"gfx942\"], \"7.3\": [\"gfx950\"]}",
        ),
        (
            "pkg/a.py",
            "GROUPS = [(['7.3', '7.2', '7.1'], ['gfx942']), (['6.4'], ['gfx90a'])]",
        ),
        (
            "pkg/a.py",
            "ROCM_WHEELS: dict[str, str] = {'6.4': 'a', '7.2': 'b'}",
        ),
        (
            "src/a.cc",
            "const Table kRows = {{\"6.4\", {\"gfx942\"}}, {\"7.2\", {\"gfx950\"}}};",
        ),
    ] {
        check(&[(path, &format!("{table} //~ note release-table-ends"))]);
        check_with(
            &on("7.13"),
            &[(path, &format!("{table} //~ warning release-table-ends"))],
        );
        check_with(&on("7.2"), &[(path, table)]);
    }
    check(&[(
        "setup.py",
        "ARCHS = ['7.0', '7.5', '8.0', '9.0', 'gfx942']\nCUDA = {'7.0': 'a', '7.2': 'b'}",
    )]);
    let typo = "ARCHS = {'7.1': ['gfx942'], '7.2': ['gfx95O']} //~ error target-typo";
    check_with(&on("7.2"), &[("pkg/a.py", typo)]);
}

#[test]
fn a_wave_size_by_a_pattern_on_the_name() {
    for (path, text) in [
        (
            "CMakeLists.txt",
            "if(GPU_ARCH MATCHES \"gfx1[0@].*\") !\n  add_compile_definitions(WAVE_SIZE=32)\nelse()\n  add_compile_definitions(WAVE_SIZE=64)\nendif()",
        ),
        (
            "a.cmake",
            "set(WARP_SIZE 32)\nif(NOT ARCH MATCHES \"^gfx(10|1@)\") !\n  set(WARP_SIZE 64)\nendif()",
        ),
        (
            "Make.defs",
            "ifeq ($(filter gfx10% gfx1@%,$(ARCH)),) !\n  DEFINES += -DWAVEFRONT_SIZE=64\nelse\n  DEFINES += -DWAVEFRONT_SIZE=32\nendif",
        ),
        (
            "a.sh",
            "if [[ $arch == gfx10* ]]; then !\n  wave_size=32\nelif [[ $arch == gfx1@* ]]; then\n  wave_size=32\nelse\n  wave_size=64\nfi",
        ),
        (
            "pkg/a.py",
            "warp_size = 32 if arch.startswith((\"gfx10\", \"gfx1@\")) else 64 !",
        ),
    ] {
        let text = text.replace('@', "1");
        let faulty = text.replace(" !", " //~ warning wave-size-pattern");
        let report = check_with(&on("7.0"), &[(path, &faulty)]);
        assert!(
            report.findings()[0]
                .message()
                .ends_with(": 64 for gfx1200 gfx1201"),
            "{text}"
        );
        // gfx12 came with ROCm 6.4.
        check_with(&on("6.2"), &[(path, &text.replace(" !", ""))]);
        let allowlist = ("setup.py", "SUPPORTED_ARCHS = ['gfx942', 'gfx1100']");
        check(&[(path, &text.replace(" !", "")), allowlist]);
    }
    check(&[(
        "setup.py",
        "wave_size = 64 if arch.startswith('gfx9') else 32",
    )]);
    check(&[(
        "setup.py",
        "wave_size = 32 if arch == 'gfx1100' else 64 //~ note wave-size-pattern",
    )]);
}

#[test]
fn an_image_for_every_gpu_that_lacks_a_supported_one() {
    let image = |more: &str| {
        let targets = "gfx908;gfx90a;gfx942;gfx1012;gfx1030;gfx1100;gfx1101;gfx1102";
        format!("FROM rocm/dev-ubuntu-24.04:6.4.1\nARG GPU_TARGETS={targets}{more}")
    };
    let codes = |more| {
        let report = crate::run(&rocmkit_lint::Linter::new(), &[("Dockerfile", image(more))]);
        let notes = report
            .findings()
            .iter()
            .filter(|it| it.code().name() == "target-missing");
        Vec::from_iter(notes.map(|it| it.message().to_owned()))
    };
    assert_eq!(
        codes(""),
        ["`GPU_TARGETS` lacks gfx1200 gfx1201, which ROCm 6.4.1 supports"]
    );
    assert!(codes(";gfx12-generic").is_empty());
}

#[test]
fn a_package_spec_names_the_release_of_its_line() {
    check(&[(
        "spack.yaml",
        "specs:
- a amdgpu_target=gfx950 ^hip@6.0.2 //~ error target-not-compiled
- b amdgpu_target=gfx950 ^hip@7.0.2
- c amdgpu_target=gfx950 ^hip@6.0:
- d amdgpu_target=gfx950 ^chip@6.0.2",
    )]);
}

#[test]
fn a_source_may_work_around_what_a_library_does_not_compile() {
    let image = "FROM rocm/dev-ubuntu-24.04:7.2\nRUN cmake -DROCWMMA=ON -DGPU_TARGETS=gfx942";
    check(&[(
        "Dockerfile",
        &format!("{image} //~ note target-known-issue"),
    )]);
}
