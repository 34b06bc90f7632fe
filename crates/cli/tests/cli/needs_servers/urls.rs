//! A file by its URL: the verdict of the same file on disk, from as few bytes as will do.

use std::fs;

use super::{MACHINE, assert_error, padded};
use crate::site::{Site, fixture};
use crate::support::{SAMPLE, TORCH};

#[test]
#[ignore = "needs servers"]
fn every_fixture_gets_the_answer_that_it_gets_on_disk() {
    let site = Site::new();
    site.0
        .copy("in/k.so", "plain.so")
        .sh("mkdir www; tar -czf www/k.tar.gz in; tar -cf www/k.tar in; : > www/empty.whl");
    for name in [
        SAMPLE,
        TORCH,
        "generic.so",
        "windows.dll",
        "static.a",
        "attention.aks2",
        "v2.hsaco",
        "cuda.so",
        "torch_gfx942.kpack",
    ] {
        site.0.copy(&format!("www/{name}"), name);
    }
    let server = site.nginx();
    for entry in fs::read_dir(site.0.path("www")).unwrap() {
        let path = format!("www/{}", entry.unwrap().file_name().display());
        // The second round is answered from the cache.
        for command in [
            "inspect",
            "check --gpu gfx1100 --rocm 7.2",
            "check --gpu gfx1031",
            "check --expect gfx90a",
            "inspect",
            "inspect --kernels",
        ] {
            let run = |place: &str| {
                site.rocmkit(&format!("{command} --json {place}"), &[])
                    .to_string()
            };
            assert_eq!(
                run(&server.url(&path)).replace(&server.url(""), ""),
                run(&path),
                "{command} {path}"
            );
        }
    }
}

#[test]
#[ignore = "needs servers"]
fn a_no_that_the_listing_shows_takes_under_a_hundredth() {
    let site = Site::new();
    let large = || ("torch/lib/libtorch_hip.so", padded("extension.so", 6));
    let about = |text: &str| {
        (
            "torch/version.py",
            format!("__version__ = '2.9'\n{text}\n").into_bytes(),
        )
    };
    let bundled = [
        large(),
        about("hip = '7.2.26015'"),
        ("torch/lib/libamdhip64.so.7", fixture("libamdhip64.so.7")),
        ("torch/lib/librocblas.so.5", fixture("librocblas.so.5")),
        (
            "torch/lib/rocblas/library/TensileLibrary_lazy_gfx942.dat",
            Vec::new(),
        ),
        (
            "torch/lib/rocblas/library/Kernels.so-000-gfx942.hsaco",
            fixture("v4.hsaco"),
        ),
    ];
    site.wheel("rocblas", "torch", "2.9", &[], &bundled);
    site.wheel(
        "cuda",
        "torch",
        "2.9",
        &[],
        &[
            ("torch/lib/libtorch.so", padded("cuda.so", 6)),
            about("cuda = '12.8'"),
        ],
    );
    site.wheel("windows", "torch", "2.9", &[], &[large()]);
    site.pack();
    site.0
        .sh("cd windows/torch; mv torch-2.9-py3-none-any.whl torch-2.9-py3-none-win_amd64.whl");
    let server = site.nginx();
    for (path, code) in [
        (
            "rocblas/torch/torch-2.9-py3-none-any.whl",
            "rocblas-no-kernels",
        ),
        ("cuda/torch/torch-2.9-py3-none-any.whl", "cuda-build"),
        (
            "windows/torch/torch-2.9-py3-none-win_amd64.whl",
            "wrong-platform",
        ),
    ] {
        let check =
            |place: &str| site.rocmkit(&format!("check {place} {MACHINE} --os linux --json"), &[]);
        let run = check(&server.url(path));
        assert_eq!(
            (run.verdict(), check(path).verdict()),
            (format!("no {code}"), format!("no {code}"))
        );
        assert!(run.codes().contains(&"not-read".to_owned()));
        assert!(server.sent().0 < site.size(path) / 100, "{path}");
    }
    let run = site.rocmkit(
        &format!(
            "check {} --gpu gfx942 --json",
            server.url("rocblas/torch/torch-2.9-py3-none-any.whl")
        ),
        &[],
    );
    assert_eq!(run.verdict(), "yes");
}

#[test]
#[ignore = "needs servers"]
fn only_the_build_that_would_be_picked_is_read_and_no_other_is_vouched_for() {
    let site = Site::new();
    let builds = [
        ("b/libb_cuda128.so", padded("cuda.so", 6)),
        ("b/libb_rocm64.so", padded("hip6.so", 1)),
        ("b/libb_rocm70.so", padded("generic.so", 1)),
        ("b/libb_rocm72.so", fixture("plain.so")),
    ];
    site.wheel("own", "b", "1", &[], &builds);
    site.pack();
    let (server, path) = (site.nginx(), "own/b/b-1-py3-none-any.whl");
    let check =
        |place: &str, machine: &str| site.rocmkit(&format!("check {place} {machine} --json"), &[]);
    let run = check(&server.url(path), MACHINE);
    assert_eq!(run.verdict(), "yes");
    assert!(server.sent().0 < site.size(path) / 20);
    assert!(
        !run.json()["rocm_releases"]
            .as_array()
            .unwrap()
            .contains(&"7.0".into())
    );
    // What the cache holds by now must not stand in for the other builds.
    for machine in [
        "--gpu gfx942 --rocm 6.4",
        "--gpu gfx942 --rocm 7.0",
        "--gpu gfx942 --rocm 5.7",
        "--gpu gfx1101 --rocm 7.2",
        "--gpu gfx1101",
    ] {
        assert_eq!(
            check(&server.url(path), machine).verdict(),
            check(path, machine).verdict(),
            "{machine}"
        );
    }
    assert!(server.sent().0 < site.size(path) / 2);
}

#[test]
#[ignore = "needs servers"]
fn the_cache_holds_facts_of_one_version_of_a_file() {
    let site = Site::new();
    site.wheel("own", "k", "1", &[], &[("k/_k.so", padded("plain.so", 2))]);
    site.wheel(
        "new",
        "k",
        "1",
        &[],
        &[("k/_k.so", padded("generic.so", 2))],
    );
    site.pack();
    let (server, path) = (site.nginx(), "own/k/k-1-py3-none-any.whl");
    let check = |path: &str, more: &str| {
        let run = site.rocmkit(
            &format!("check {} --rocm 7.2 --json --gpu {more}", server.url(path)),
            &[],
        );
        (run.verdict(), server.sent().0 < 64 << 10)
    };
    let (yes, no) = ("yes".to_owned(), "no no-code-for-target".to_owned());
    assert_eq!(check(path, "gfx1100 --no-cache"), (yes.clone(), false));
    assert!(!site.0.path("home").exists());
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                assert_eq!(
                    site.rocmkit(&format!("check {} {MACHINE}", server.url(path)), &[])
                        .code,
                    0
                )
            });
        }
    });
    server.sent();
    assert_eq!(check(path, "gfx1101"), (no.clone(), true));
    assert_eq!(check(path, "gfx1101 --no-cache"), (no.clone(), false));

    // The same contents at another address are known by their hash, and a wrong hash plants nothing.
    let hash = |path: &str| site.shell(&format!("sha256sum {path}"), &[]).stdout[..64].to_owned();
    site.0.sh(&format!("cp {path} k-1-py3-none-any.whl"));
    assert_eq!(
        check(
            &format!("k-1-py3-none-any.whl#sha256={}", hash(path)),
            "gfx1101"
        ),
        (no.clone(), true)
    );
    let claimed = server.url(&format!("{path}#sha256={}", hash("new/k/*.whl")));
    assert_error(
        &site.rocmkit(&format!("check {claimed} {MACHINE}"), &[]),
        "its SHA-256 is",
    );
    server.sent();

    for damage in [
        "truncate -s -9 $file",
        "printf x | dd of=$file bs=1 seek=150 conv=notrunc",
        ": > $file",
    ] {
        site.0.sh(&format!(
            "for file in home/.cache/rocmkit/*/*; do {damage}; done"
        ));
        assert_eq!(check(path, "gfx1101"), (no.clone(), false));
    }
    site.0.sh(&format!("cp new/k/*.whl {path}"));
    assert_eq!(check(path, "gfx1101"), (yes.clone(), false));
    site.0.write("home/.cache/other/x", "");
    assert_eq!(site.rocmkit("cache clean", &[]).code, 0);
    assert!(site.0.path("home/.cache/other/x").exists());
    assert_eq!(check(path, "gfx1101"), (yes, false));
    fs::remove_file(site.0.path(path)).unwrap();
    assert_error(
        &site.rocmkit(&format!("check {} {MACHINE}", server.url(path)), &[]),
        "404",
    );
}

mod needs_corpus {
    use super::*;

    #[test]
    #[ignore = "needs servers and the small corpus"]
    fn real_packages_get_the_verdicts_that_they_get_on_disk() {
        let site = Site::new();
        site.0
            .link("corpus", &testkit::cache().join("corpus").to_string_lossy());
        let server = site.nginx();
        for package in testkit::corpus::packages().filter(|it| it.is_small()) {
            let path = format!("corpus/{}", package.file);
            let check = |place: &str, machine: &str| {
                site.rocmkit(&format!("check {place} {machine} --json"), &[])
            };
            assert_eq!(
                check(&server.url(&path), "--gpu gfx1030").verdict(),
                check(&path, "--gpu gfx1030").verdict(),
                "{path}"
            );
        }
    }
}
