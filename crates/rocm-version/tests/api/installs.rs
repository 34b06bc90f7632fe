//! Discovery, on trees laid out as each kind of install is, and on real packages.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use rocm_version::{FileTree, Folder, Install, InstallKind, Installs, Problem, Reason, Search};
use tempfile::TempDir;

/// Builds a tree from lines `path`, `path = contents` and `path -> target`.
pub(crate) fn tree(lines: &str) -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if let Some((path, target)) = line.split_once(" -> ") {
            fs::create_dir_all(dir.path().join(path).parent().unwrap()).unwrap();
            symlink(target, dir.path().join(path)).unwrap();
        } else {
            let (path, contents) = line.split_once(" = ").unwrap_or((line, ""));
            testkit::write(dir.path(), path, contents.replace("\\n", "\n"));
        }
    }
    dir
}

pub(crate) fn search(root: &Path, vars: &[(&str, &str)]) -> Installs {
    Search::new(&Folder::new(root))
        .vars(vars.iter().copied())
        .run()
}

fn summary(install: &Install) -> String {
    let release = install
        .release()
        .map_or("?".to_owned(), |rocm| rocm.to_string());
    let hip = install
        .hip()
        .map_or("?".to_owned(), |hip| hip.version().to_string());
    format!(
        "{} {} {release} {hip}",
        install.root().display(),
        install.kind()
    )
}

fn summaries(found: &Installs) -> Vec<String> {
    found.all().iter().map(summary).collect()
}

const TWO_CLASSIC: &str = r"
    opt/rocm-6.4.1/.info/version = 6.4.1-83\n
    opt/rocm-6.4.1/share/hip/version = # Auto-generated\nHIP_PACKAGING_VERSION_PATCH=0\nHIP_VERSION_MAJOR=6\nHIP_VERSION_MINOR=4\nHIP_VERSION_PATCH=43483
    opt/rocm-6.4.1/lib/libamdhip64.so.6.4.60401
    opt/rocm-6.4.1/lib/rocblas/library/TensileLibrary_lazy_gfx942.dat
    opt/rocm-6.4.1/amdgcn/bitcode/ocml.bc
    opt/rocm-7.2.4/.info/version = 7.2.4
    opt/rocm-7.2.4/lib/libamdhip64.so.7.2.70204
    opt/rocm-7.2.4/lib/libamdhip64.so.6.4.60402
    opt/rocm-7.2.4/bin/hipcc
    opt/rocm -> /etc/alternatives/rocm
    etc/alternatives/rocm -> /opt/rocm-6.4.1
    usr/lib/os-release
";

#[test]
fn libraries_are_taken_from_the_install_in_use_first() {
    let root = tree(
        "usr/lib/libc.so.6
         opt/rocm-6.4.1/lib/libamdhip64.so.6
         opt/rocm-7.2.0/lib/libamdhip64.so.7
         venv/lib/python3.12/site-packages/_rocm_sdk_core/lib/libamdhip64.so.7
         smi/lib64/libamd_smi.so.26",
    );
    let wheels = "/venv/lib/python3.12/site-packages/_rocm_sdk_core/lib";
    let (old, new) = ("/opt/rocm-6.4.1/lib", "/opt/rocm-7.2.0/lib");
    let (home, hip) = (("ROCM_HOME", "/opt/rocm-6.4.1"), ("HIP_PATH", "/smi"));
    for (vars, expected) in [
        (&[][..], &[new][..]),
        (&[home], &[old]),
        (&[("VIRTUAL_ENV", "/venv")], &[wheels]),
        (
            &[("VIRTUAL_ENV", "/venv"), home, hip],
            &[old, "/smi/lib64", wheels],
        ),
        (&[hip], &["/smi/lib64", new]),
    ] {
        let folder = Folder::new(root.path());
        let search = Search::new(&folder).vars(vars.iter().copied());
        let selected = search.selected();
        let folders: Vec<_> = selected.iter().flat_map(Install::library_dirs).collect();
        assert_eq!(folders, expected, "{vars:?}");
        assert_eq!(
            selected.iter().find(|it| it.runtime().is_some()),
            search.run().in_use().map(|(install, _)| install)
        );
    }
}

#[test]
fn the_default_link_decides_and_stays_inside_the_root() {
    let found = search(tree(TWO_CLASSIC).path(), &[]);
    assert_eq!(
        summaries(&found),
        [
            "/opt/rocm-6.4.1 classic 6.4.1 6.4.43483",
            "/opt/rocm-7.2.4 classic 7.2.4 7.2"
        ]
    );
    let (install, reason) = found.in_use().unwrap();
    assert_eq!(reason, Reason::DefaultPath);
    assert_eq!(
        install.rocm().unwrap().file(),
        Path::new("/opt/rocm-6.4.1/.info/version")
    );
    assert_eq!(
        install.hip().unwrap().file(),
        Path::new("/opt/rocm-6.4.1/share/hip/version")
    );
    assert_eq!(
        install.rocblas_dirs(),
        [Path::new("/opt/rocm-6.4.1/lib/rocblas/library")]
    );
    assert_eq!(
        install.device_library_dir(),
        Some(Path::new("/opt/rocm-6.4.1/amdgcn/bitcode"))
    );
    assert_eq!(found.problems(), []);
}

#[test]
fn variables_beat_the_default_link() {
    let dir = tree(TWO_CLASSIC);
    for (name, value, reason) in [
        (
            "ROCM_PATH",
            "/opt/rocm-7.2.4/",
            Reason::Variable("ROCM_PATH"),
        ),
        (
            "ROCM_HOME",
            "/opt/rocm-7.2.4",
            Reason::Variable("ROCM_HOME"),
        ),
        (
            "LD_LIBRARY_PATH",
            "/nowhere::/opt/rocm-7.2.4/lib:/opt/rocm/lib",
            Reason::SearchPath("LD_LIBRARY_PATH"),
        ),
        (
            "PATH",
            "/usr/bin:/opt/rocm-7.2.4/bin",
            Reason::SearchPath("PATH"),
        ),
    ] {
        let found = search(dir.path(), &[(name, value)]);
        assert_eq!(
            found.all()[0].root(),
            Path::new("/opt/rocm-7.2.4"),
            "{name}"
        );
        assert_eq!(found.all()[0].reasons(), [reason]);
        assert_eq!(found.all()[1].reasons(), [Reason::DefaultPath]);
    }
}

#[test]
fn variables_that_point_nowhere_are_problems() {
    let vars = [
        ("ROCM_PATH", "/opt/rocm-5.7.1"),
        ("HIP_PATH", "/etc"),
        ("ROCM_HOME", ""),
        ("ROCBLAS_TENSILE_LIBPATH", "/gone"),
    ];
    let found = search(tree(TWO_CLASSIC).path(), &vars);
    let problems: Vec<_> = found.problems().iter().map(Problem::to_string).collect();
    assert_eq!(
        problems,
        [
            "ROCM_PATH is /opt/rocm-5.7.1, but there is no such folder",
            "HIP_PATH is /etc, which holds no ROCm install",
            "ROCBLAS_TENSILE_LIBPATH is /gone, but there is no such folder",
        ]
    );
    assert_eq!(found.in_use().unwrap().1, Reason::DefaultPath);
    assert!(found.all()[0].rocblas_dirs().is_empty());
}

#[test]
fn the_alternatives_pick_among_cores() {
    let dir = tree(
        r"
        opt/rocm/core-10.0/.info/version = 10.0.0
        opt/rocm/core-10.0/lib/libamdhip64.so.7.15.26333-0000000
        opt/rocm/core-10.0/.kpack/blas_lib_gfx942.kpack
        opt/rocm/core-10.1/.info/version = 10.1.0
        opt/rocm/core-10 -> core-10.1
        opt/rocm/core -> core-10.1
        opt/rocm/lib -> /etc/alternatives/rocm-lib
        etc/alternatives/rocm-lib -> /opt/rocm/core-10.0/lib
    ",
    );
    let found = search(dir.path(), &[("ROCM_PATH", "/opt/rocm")]);
    assert_eq!(
        summaries(&found),
        [
            "/opt/rocm/core-10.0 core 10.0.0 7.15.26333",
            "/opt/rocm/core-10.1 core 10.1.0 ?"
        ]
    );
    assert_eq!(found.all()[0].kpack_dirs().len(), 1);
}

#[test]
fn every_layout_is_found() {
    const HEADER: &str = r"#define HIP_VERSION_MAJOR 7\n#define HIP_VERSION_MINOR 13\n#define HIP_VERSION_PATCH 26162";
    let header = |root| format!("{root}/include/hip/hip_version.h = {HEADER}\nusr/lib/os-release");
    for (lines, vars, expected, reason) in [
        ("opt/rocm/core-7.9/.info/version = 7.9.0\nopt/rocm/core-7.14/.info/version = 7.14.1".to_owned(), None, "/opt/rocm/core-7.14 core 7.14.1 ?", Reason::DefaultPath),
        ("opt/rocm-7.2.4/.info/version-dev = 7.2.4-1\nopt/rocm-7.10.0/.info/version = 7.10.0".to_owned(), None, "/opt/rocm-7.10.0 classic 7.10.0 ?", Reason::Newest),
        ("opt/rocm-5.1.3/.info/version = 5.1.3-66\nopt/rocm-5.1.3/hip/bin/hipcc".to_owned(), Some(("HIP_PATH", "/opt/rocm-5.1.3/hip")), "/opt/rocm-5.1.3 classic 5.1.3 ?", Reason::Variable("HIP_PATH")),
        (header("opt/therock"), None, "/opt/therock tarball 7.13 7.13.26162", Reason::Only),
        (header("data/a/b"), Some(("ROCM_PATH", "/data/a/b")), "/data/a/b tarball 7.13 7.13.26162", Reason::Variable("ROCM_PATH")),
        (".info/version = 7.14.0".to_owned(), None, "/ tarball 7.14.0 ?", Reason::Given),
        ("lib -> usr/lib\nusr/lib/os-release\nusr/lib64/libamdhip64.so.6.4.43484".to_owned(), None, "/usr distribution 6.4 6.4.43484", Reason::System),
        ("opt/conda/envs/ml/conda-meta/rocm-core-7.2.4-h1_0.json".to_owned(), Some(("CONDA_PREFIX", "/opt/conda/envs/ml")), "/opt/conda/envs/ml conda 7.2.4 ?", Reason::Variable("CONDA_PREFIX")),
        ("spack/hip-6.2.0-abcdefg/.spack/spec.json\nspack/hip-6.2.0-abcdefg/lib/libamdhip64.so".to_owned(), Some(("HIP_PATH", "/spack/hip-6.2.0-abcdefg")), "/spack/hip-6.2.0-abcdefg spack 6.2.0 ?", Reason::Variable("HIP_PATH")),
        ("nix/store/a1-clr-7.2.3/.info -> /nix/store/b2-rocm-core/.info\nnix/store/b2-rocm-core/.info/version = 7.2.3".to_owned(), Some(("ROCM_PATH", "/nix/store/a1-clr-7.2.3")), "/nix/store/a1-clr-7.2.3 nix 7.2.3 ?", Reason::Variable("ROCM_PATH")),
        (r"Program Files/AMD/ROCm/6.2/bin/.hipVersion = HIP_VERSION_MAJOR=6\nHIP_VERSION_MINOR=2\nHIP_VERSION_PATCH=41512".to_owned() + "\nProgram Files/AMD/ROCm/7.1/bin/amdhip64_7.dll", Some(("HIP_PATH", r"C:\Program Files\AMD\ROCm\6.2\")), "/Program Files/AMD/ROCm/6.2 windows 6.2 6.2.41512", Reason::Variable("HIP_PATH")),
    ] {
        let found = search(tree(&lines).path(), vars.as_slice());
        let in_use = found.in_use().map(|(install, reason)| (summary(install), reason));
        assert_eq!(in_use, Some((expected.to_owned(), reason)), "{lines}");
    }
}

#[test]
fn the_wheels_are_one_install_and_count_only_when_active() {
    let dir = tree(&"
        SITE/_rocm_sdk_core/.info/version = 7.13.0
        SITE/_rocm_sdk_core/lib/libamdhip64.so.7
        SITE/_rocm_sdk_libraries_gfx94X_dcgpu/lib/rocblas/library/gfx942/TensileLibrary_lazy_gfx942.dat
        SITE/_rocm_sdk_devel/share/hip/version = HIP_VERSION_MAJOR=7\\nHIP_VERSION_MINOR=13\\nHIP_VERSION_PATCH=26162
        SITE/rocm_sdk_core-7.13.0a20260423.dist-info/METADATA
    ".replace("SITE", "home/me/venv/lib/python3.12/site-packages"));
    let site = "/home/me/venv/lib/python3.12/site-packages";
    let inactive = search(dir.path(), &[]);
    assert_eq!(
        summaries(&inactive),
        [format!(
            "{site}/_rocm_sdk_core pip 7.13.0a20260423 7.13.26162"
        )]
    );
    assert_eq!(inactive.in_use(), None);
    for var in [
        ("VIRTUAL_ENV", "/home/me/venv"),
        ("ROCM_PATH", &format!("{site}/_rocm_sdk_devel")),
    ] {
        let found = search(dir.path(), &[var]);
        assert_eq!(summaries(&found), summaries(&inactive));
        assert_eq!(found.in_use().unwrap().0.rocblas_dirs().len(), 1);
    }
}

#[test]
fn windows_keeps_its_libraries_and_kernels_in_bin() {
    let dir = tree("
        Lib/site-packages/_rocm_sdk_core/bin/amdhip64_7.dll
        Lib/site-packages/_rocm_sdk_libraries/bin/rocblas/library/gfx1151/TensileLibrary_lazy_gfx1151.dat
    ");
    let found = search(dir.path(), &[]);
    assert_eq!(found.all()[0].kind(), InstallKind::Pip);
    assert_eq!(
        found.all()[0].rocblas_dirs(),
        [Path::new(
            "/Lib/site-packages/_rocm_sdk_libraries/bin/rocblas/library"
        )]
    );
}

#[test]
fn damaged_files_are_named_and_passed_over() {
    let dir = tree("
        opt/rocm/.info/version = <html>
        opt/rocm/.info/version-dev -> version-dev
        opt/rocm/include/rocm-core/rocm_version.h = #define ROCM_VERSION_MAJOR 7\\n#define ROCM_VERSION_MINOR 1
        opt/rocm/share/hip/version/folder
    ");
    let found = search(dir.path(), &[]);
    assert_eq!(summaries(&found), ["/opt/rocm classic 7.1 ?"]);
    let problems: Vec<_> = found.problems().iter().map(ToString::to_string).collect();
    assert_eq!(
        problems,
        [
            "/opt/rocm/share/hip/version gives no version: not a regular file",
            "/opt/rocm/.info/version gives no version: it holds no ROCm or HIP version",
        ]
    );
}

#[test]
fn a_utf16_version_file_is_read() {
    let dir = tree("");
    let bytes: Vec<u8> = "\u{feff}7.2.4\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    testkit::write(dir.path(), "opt/rocm/.info/version", bytes);
    assert_eq!(
        summaries(&search(dir.path(), &[])),
        ["/opt/rocm classic 7.2.4 ?"]
    );
}

#[test]
fn no_link_leads_out_of_the_folder() {
    let dir = tree(
        "
        outside/.info/version = 9.9.9
        root/opt/rocm -> ../../outside
        root/loop -> loop
    ",
    );
    symlink(
        dir.path().join("outside"),
        dir.path().join("root/opt/rocm-abs"),
    )
    .unwrap();
    let root = dir.path().join("root");
    assert_eq!(
        search(&root, &[("VIRTUAL_ENV", "/../outside")]),
        Installs::default()
    );
    assert_eq!(Folder::new(&root).resolve(Path::new("/loop/x")), None);
    assert_eq!(
        Folder::new(&root).locate(Path::new("/../../opt")),
        Some(root.join("opt"))
    );
}

#[test]
fn the_compiler_and_the_headers() {
    let sdk = "env/lib/python3.12/site-packages";
    let root = tree(&format!(
        "opt/rocm-7.2.4/.info/version = 7.2.4
        opt/rocm-7.2.4/bin/hipcc
        opt/rocm-7.2.4/include/hip/hip_runtime.h
        opt/rocm-7.2.4/lib/llvm/bin/amdllvm
        opt/rocm-7.2.4/lib/llvm/bin/amdclang++ -> amdllvm
        opt/rocm-5.7.1/.info/version = 5.7.1
        opt/rocm-5.7.1/llvm/bin/clang++
        opt/rocm-6.4.1/.info/version = 6.4.1
        usr/lib/x86_64-linux-gnu/libamdhip64.so.5.2.21153
        usr/bin/clang++
        usr/bin/hipcc
        spack/llvm/bin/clang++
        {sdk}/_rocm_sdk_core/.info/version = 7.13.0
        {sdk}/_rocm_sdk_core/lib/llvm/bin/amdclang++
        {sdk}/_rocm_sdk_core/include/hip/hip_runtime.h
        {sdk}/_rocm_sdk_devel/include/rocblas/rocblas.h"
    ));
    let of = |vars: &[(&str, &str)]| {
        let found = search(root.path(), vars);
        let install = found.in_use().unwrap().0;
        let headers = install.include_dirs().iter().map(|it| it.as_path());
        let paths = install.compiler().into_iter().chain(headers);
        Vec::from_iter(paths.map(|it| it.display().to_string())).join(" ")
    };
    for (path, expected) in [
        (
            "/opt/rocm-7.2.4",
            "/opt/rocm-7.2.4/lib/llvm/bin/amdclang++ /opt/rocm-7.2.4/include",
        ),
        ("/opt/rocm-5.7.1", "/opt/rocm-5.7.1/llvm/bin/clang++"),
        ("/opt/rocm-6.4.1", ""),
        ("/usr", "/usr/bin/hipcc"),
    ] {
        assert_eq!(of(&[("ROCM_PATH", path)]), expected);
    }
    assert_eq!(
        of(&[("VIRTUAL_ENV", "/env")]).replace(&format!("/{sdk}/_rocm_sdk_"), ""),
        "core/lib/llvm/bin/amdclang++ core/include devel/include"
    );
    let spack = [("ROCM_PATH", "/usr"), ("HIP_CLANG_PATH", "/spack/llvm/bin")];
    assert_eq!(of(&spack), "/spack/llvm/bin/clang++");
}

mod needs_debian_hip {
    use super::*;

    #[test]
    #[ignore = "needs Debian's HIP packages"]
    fn debian_is_found_by_hip_alone() {
        let found = search(&testkit::cache().join("debian-hip"), &[]);
        assert_eq!(summaries(&found), ["/usr distribution 5.2.3 5.2.21153"]);
        let install = &found.all()[0];
        assert_eq!(install.rocm(), None);
        assert_eq!(
            install.runtime(),
            Some(Path::new(
                "/usr/lib/x86_64-linux-gnu/libamdhip64.so.5.2.21153"
            ))
        );
        assert_eq!(
            install.device_library_dir(),
            Some(Path::new("/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"))
        );
        assert_eq!(found.problems(), []);
    }
}

mod needs_conda_rocm {
    use super::*;

    #[test]
    #[ignore = "needs conda-forge's ROCm packages"]
    fn conda_is_found_by_either_package() {
        let core = search(&testkit::cache().join("conda-rocm-core"), &[]);
        assert_eq!(summaries(&core), ["/ conda 7.2.4 ?"]);
        assert_eq!(
            core.all()[0].rocm().unwrap().file(),
            Path::new("/.info/version")
        );
        let runtime = search(&testkit::cache(), &[("CONDA_PREFIX", "/conda-hip-runtime")]);
        assert_eq!(
            summary(&runtime.all()[0]),
            "/conda-hip-runtime conda 6.3.3 6.3.42134"
        );
    }
}
