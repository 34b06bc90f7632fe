//! `rocmkit inspect`, and the archives and links that it reads through.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Run, SAMPLE, Scratch, TORCH, among_fixtures};

/// The bundle count, the code object count and each file's path.
fn found(run: &Run) -> Value {
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
    let json = run.json();
    let paths: Vec<_> = json["files"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| &file["path"])
        .collect();
    json!([json["bundles"], json["code_objects"], paths])
}

#[test]
fn text_and_json() {
    assert_snapshot!("torch", among_fixtures(&format!("inspect {TORCH}")));
    assert_snapshot!(
        "forms",
        among_fixtures("inspect mixed.so rdc_new.o kpack-host.so cuda.so v2.hsaco")
    );
    assert_snapshot!("kernels", among_fixtures("inspect --kernels ccob3.so"));
    assert_snapshot!("json", among_fixtures(&format!("inspect --json {SAMPLE}")));
}

#[test]
fn links_are_counted_once_and_linker_scripts_not_at_all() {
    let scratch = Scratch::new();
    scratch
        .copy("lib/libx.so.1.0", "plain.so")
        .link("lib/libx.so.1", "libx.so.1.0")
        .link("lib/libx.so", "libx.so.1");
    scratch
        .link("lib/here", ".")
        .link("lib/up", "..")
        .write("lib/libc.so", "/* GNU ld script */\nGROUP ( libc.so.6 )");
    scratch.copy("lib/.debug/libx.so.1.0", "plain.so.debug");
    std::fs::hard_link(
        scratch.path("lib/libx.so.1.0"),
        scratch.path("lib/other.so"),
    )
    .unwrap();
    assert_eq!(
        found(&scratch.run("inspect --json lib")),
        json!([1, 3, ["libx.so.1.0"]])
    );
    assert_eq!(scratch.verdict("lib --gpu gfx942 --rocm 7.2"), "yes");
    assert!(
        scratch
            .run("check lib/libc.so --gpu gfx942")
            .stdout
            .contains("it is a linker script")
    );
}

#[test]
fn a_link_that_leads_outside_is_followed() {
    let scratch = Scratch::new();
    scratch
        .copy("cache/a.so", "plain.so")
        .copy("cache/pkg/b.so", "ccob3.so");
    scratch
        .link("env/a.so", "../cache/a.so")
        .link("env/pkg", "../cache/pkg");
    assert_eq!(
        found(&scratch.run("inspect --json env")),
        json!([2, 6, ["a.so", "pkg/b.so"]])
    );
}

#[test]
fn formats_are_told_by_magic() {
    let scratch = Scratch::new();
    scratch
        .copy("d/notes.txt", "plain.so")
        .copy("d/x.co", "ccob3.bundle")
        .copy("d/download", SAMPLE);
    assert_eq!(
        found(&scratch.run("inspect --json d")),
        json!([3, 9, ["download/sample/_kernels.so", "notes.txt", "x.co"]])
    );
}

mod needs_archivers {
    use super::*;

    /// A library too large to be held whole, with two more names.
    fn tree() -> Scratch {
        let mut library = std::fs::read(testkit::fixture("mixed.so")).unwrap();
        library.resize(3 << 20, 0);
        let scratch = Scratch::new();
        scratch
            .write("t/usr/lib/liba.so.1", library)
            .link("t/usr/lib/liba.so", "liba.so.1")
            .write("t/usr/x.py", "");
        scratch
    }

    #[test]
    #[ignore = "needs tar, zip, xz, zstd and dpkg-deb"]
    fn every_kind_of_archive_is_read_in_place() {
        let scratch = tree();
        scratch.write(
            "t/DEBIAN/control",
            "Package: a\nVersion: 1\nArchitecture: amd64\nMaintainer: none\nDescription: a\n",
        );
        scratch.sh(
            "cd t; zip -qry ../a.zip usr; zip -qry0 ../stored.zip usr; zip -qry -fz ../zip64.zip usr
             zip -qr -fd ../descriptors.zip usr -x usr/lib/liba.so
             ln usr/lib/liba.so.1 usr/lib/libz.so.1
             for kind in tar tar.gz tar.xz tar.zst; do tar --sort=name -caf ../a.$kind ./usr; done
             tar --sort=name --format=pax -cf ../pax.tar usr
             cd ..; cp a.tar.zst pkg-a.tar.zst; cp a.tar.zst info-a.tar.zst; zip -q0 a.conda info-a.tar.zst pkg-a.tar.zst
             for kind in gzip xz zstd none; do dpkg-deb -Z$kind --build t $kind.deb; done",
        );
        let archives = "a.zip stored.zip zip64.zip descriptors.zip a.tar a.tar.gz a.tar.xz a.tar.zst pax.tar a.conda gzip.deb xz.deb zstd.deb none.deb";
        for archive in archives.split(' ') {
            assert_eq!(
                found(&scratch.run(&format!("inspect --json {archive}"))),
                json!([3, 9, ["usr/lib/liba.so.1"]]),
                "{archive}"
            );
        }
    }

    #[test]
    #[ignore = "needs tar and zip"]
    fn archives_nest_up_to_a_limit() {
        let scratch = Scratch::new();
        scratch.copy("0.zip", SAMPLE).sh(
            "for n in 1 2 3 4 5 6 7 8; do zip -q $n.zip $((n - 1)).zip; done; tar -czf a.tgz 1.zip",
        );
        assert_eq!(
            found(&scratch.run("inspect --json a.tgz")),
            json!([1, 3, ["1.zip/0.zip/sample/_kernels.so"]])
        );
        assert_eq!(scratch.run("inspect 7.zip").code, 0);
        let run = scratch.run("inspect 8.zip");
        assert!(
            run.code == 2
                && run
                    .stderr
                    .contains("0.zip: archives are nested more than 8 deep"),
            "{run}"
        );
    }

    #[test]
    #[ignore = "needs script"]
    fn a_terminal_gets_a_progress_bar() {
        let scratch = tree();
        scratch.sh(&format!(
            "TERM=xterm script -qec '{} inspect t' screen",
            env!("CARGO_BIN_EXE_rocmkit")
        ));
        assert!(
            std::fs::read_to_string(scratch.path("screen"))
                .unwrap()
                .contains("reading ")
        );
    }
}
