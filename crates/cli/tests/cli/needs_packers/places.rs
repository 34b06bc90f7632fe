//! Where a file lies, and under which names: neither may hide it.

use super::{MACHINE, NO};
use crate::support::Scratch;

/// The verdict of `d` with an archive of `plain.so` at `path`, beside these files, and of a tar of that.
#[track_caller]
fn with_archive_at(path: &str, beside: &[&str]) -> String {
    let scratch = Scratch::with_good_folder();
    for file in beside {
        scratch.write(&format!("d/{file}"), "x/tests/x.tar.zst,,\n");
    }
    scratch
        .copy("plain.so", "plain.so")
        .write(&format!("d/{path}"), "");
    scratch.sh(&format!(
        "tar --zstd -cf d/{path} plain.so; cd d; zip -qr ../d.zip ."
    ));
    assert_eq!(scratch.judge("d"), scratch.judge("d.zip"), "{path}");
    scratch.judge("d")
}

#[test]
#[ignore = "needs the packers"]
fn an_archive_is_data_only_in_a_real_environment() {
    for path in [
        "timeshare/x.tar",
        "share/x.tar",
        "lib/python3.12/site-packages/x/x.tar",
        "info-x.tar.zst",
        "x/tests/x.tar.zst",
    ] {
        assert_eq!(with_archive_at(path, &[]), NO);
    }
    for (path, beside, verdict) in [
        ("v/share/x.tar", "v/pyvenv.cfg", "yes"),
        ("v/lib/python3.12/test/x.tar", "v/conda-meta/x.json", "yes"),
        (
            "site-packages/x/x.tar",
            "site-packages/x-1.dist-info/METADATA",
            "yes",
        ),
        ("x/tests/x.tar.zst", "x-1.dist-info/RECORD", "yes"),
        ("v/_conda", "v/conda-meta/x.json", "yes"),
        (
            "python3.9/test/x.tar",
            "python3.9/site-packages/x-1.dist-info/METADATA",
            "yes",
        ),
        ("v/timeshare/x.tar", "v/pyvenv.cfg", NO),
        ("v/Lib/site-packages/x.egg", "v/pyvenv.cfg", NO),
        (
            "v/Lib/site-packages/aotriton.images/x.zip",
            "v/pyvenv.cfg",
            NO,
        ),
    ] {
        assert_eq!(with_archive_at(path, &[beside]), verdict, "{path}");
    }
}

#[test]
#[ignore = "needs the packers"]
fn a_tests_samples_may_be_broken() {
    let scratch = Scratch::with_good_folder();
    let samples = "d/lib/python3.12/site-packages/x/data";
    scratch
        .write("d/pyvenv.cfg", "")
        .write(&format!("{samples}/a.whl"), "<html>")
        .write(&format!("{samples}/b.gz"), b"\x1f\x8b\x08")
        .write(&format!("{samples}/c"), "LZIP\x01");
    assert_eq!(scratch.judge("d"), "yes");
}

#[test]
#[ignore = "needs the packers"]
fn each_name_counts_as_a_build() {
    for (first, other, linked) in [
        ("rocm64", "rocm70", "rocm72"),
        ("gfx942", "gfx110x", "gfx1101"),
    ] {
        for link in [
            format!("mkdir {linked}; ln -s ../{first}/x.so {linked}"),
            format!("mkdir {linked}; ln {first}/x.so {linked}"),
            format!("ln -s {first} {linked}"),
        ] {
            let scratch = Scratch::new();
            scratch
                .copy(&format!("in/{first}/x.so"), "plain.so")
                .copy(&format!("in/{other}/x.so"), "generic.so")
                .pack(&format!(
                    "(cd in; {link}); tar -cf x.tar in; squash out; cp -rL in copies"
                ));
            for path in ["copies", "in", "x.tar", "out"] {
                assert_eq!(scratch.judge(path), NO, "{link}, as {path}");
            }
        }
    }
}

#[test]
#[ignore = "needs the packers"]
fn names_that_are_not_utf_8_stay_apart() {
    for fixtures in [["plain.so", "generic.so"], ["generic.so", "plain.so"]] {
        let scratch = Scratch::new();
        scratch.copy("in/a", fixtures[0]).copy("in/b", fixtures[1]).pack(
            r#"mv in/a "in/$(printf '\350').so"; mv in/b "in/$(printf '\351').so"; tar -cf x.tar in; squash out"#,
        );
        for path in ["in", "x.tar", "out"] {
            assert_eq!(scratch.judge(path), NO, "{path}");
        }
    }
}

#[test]
#[ignore = "needs the packers, and /dev/shm"]
fn a_link_is_followed_or_named() {
    let (scratch, disk) = (
        Scratch::with_good_folder(),
        tempfile::tempdir_in("/dev/shm").unwrap(),
    );
    std::fs::copy(testkit::fixture("plain.so"), disk.path().join("x.so")).unwrap();
    assert_eq!(
        scratch
            .link("d/more", disk.path().to_str().unwrap())
            .judge("d"),
        NO
    );
    drop(disk);
    scratch.sh("tar -cf d.tar d; ln -s gone.so.1 gone.so; tar -cf l.tar gone.so d/generic.so");
    for (path, link) in [
        ("d", "d/more"),
        ("d.tar", "d.tar/d/more"),
        ("l.tar", "l.tar/gone.so"),
    ] {
        let run = scratch.run(&format!("check {path} {MACHINE}"));
        assert!(
            run.code == 0 && run.stdout.contains("[dead-link]") && run.stdout.contains(link),
            "{run}"
        );
    }
}
