//! What is read, and what is only known by sight.

use super::{MACHINE, NO};
use crate::support::Scratch;

pub(super) const READ: &[&str] = &[
    "tar -C in -cjf out .",
    "tar -C in -c . | pbzip2 -b1 > out",
    "tar -C in -c . | pzstd -q > out",
    "tar -C in -c . | lz4 -q > out",
    "tar -C in -c . | lz4 -ql > out",
    "tar -C in -c . | lzma > out",
    "tar -C in -V label -cf out .",
    "tar -C in -V label -czf out .",
    "tar -C in -V label --format=pax -cf out .",
    "tar -C in --format=v7 -cf out .",
    "tar -c /bin/true > out; tar -C in -c . >> out",
    "tar -cz /bin/true > out; tar -C in -cz . >> out",
    "tar -C in -cSzf out .",
    "tar -C in -cSf out .",
    "tar -C in --format=pax --sparse-version=0.0 -cSf out .",
    "tar -C in --format=pax --sparse-version=0.1 -cSzf out .",
    "tar -C in --format=pax --sparse-version=1.0 -cSf out .",
    "bsdtar -C in -cJf out .",
    "bsdtar -C in -czf - . | cat > out",
    "bsdtar -C in -cjf - . | cat > out",
    "bsdtar -C in --zstd -cf - . | cat > out",
    "bsdtar -C in --format=zip -cf - . | cat > out",
    "bsdtar -C in --format=7zip -cf out .",
    "bsdtar -C in --format=newc -cf out .",
    "(cd in; find . | cpio --quiet -oH crc) | gzip > out",
    "zipped -Z bzip2",
    "zipped; cat /bin/true out > both; mv both out",
    "zipped; (echo '#!/usr/bin/env python3'; cat out) > both; mv both out",
    "cp /bin/true out; tar -C in -cz . >> out",
    "sevenzip -snl",
    "sevenzip -ms=off -m0=lzma",
    "sevenzip -mx=9",
    "sevenzip -m0=bzip2",
    "sevenzip -mx=0 -mhc=off",
    "sevenzip -mf=BCJ2",
    "sevenzip -mf=Delta:4 -m1=deflate",
    "squash out",
    "squash out -comp xz -Xbcj x86 -b 1M",
    "squash out -comp zstd -b 4096 -always-use-fragments",
    "squash out -comp lz4 -no-fragments",
    "squash out -comp lzma",
    "squash out -noI -noD -noF",
    "appimage",
    "rpm '%global _binary_payload w9.gzdio'",
    "rpm '%global _binary_payload w2.xzdio'",
    "rpm '%global _binary_payload w19.zstdio'",
    "rpm '%global _binary_payload w9.bzdio'",
    "rpm '%global _binary_payload w.ufdio'",
    "makeself",
    "makeself --xz",
    "makeself --nocomp",
    "makeself --zstd --license /usr/share/common-licenses/GPL-3",
    "bzip2 -c in/lib/x.so > out",
];

impl Scratch {
    /// The folder `in`: a library with a hole at its end and with links to it, and a text of several blocks.
    pub(super) fn with_library(&self, fixture: &str) -> &Self {
        self.sh("rm -rf in").copy("in/lib/x.so", fixture).sh(
            "truncate -s +200K in/lib/x.so; ln in/lib/x.so in/lib/hard.so; ln -s x.so in/lib/soft.so
             seq 30000 > in/a.txt; : > in/empty",
        )
    }
}

fn gives_the_bare_verdict(fixture: &str, verdict: &str) {
    let scratch = Scratch::with_good_folder();
    assert_eq!(scratch.with_library(fixture).judge("in/lib/x.so"), verdict);
    for script in READ {
        scratch.pack(script).sh("cp out d/x; tar -czf nested d");
        for path in ["out", "d", "nested"] {
            let run = scratch.run(&format!("check --json {path} {MACHINE}"));
            assert!(
                run.code < 2 && run.verdict() == verdict && !run.stdout.contains("dead-link"),
                "{script}, as {path}: {run}"
            );
        }
    }
}

#[test]
#[ignore = "needs the packers"]
fn a_yes_stays_a_yes() {
    gives_the_bare_verdict("generic.so", "yes");
}

#[test]
#[ignore = "needs the packers"]
fn a_no_stays_a_no() {
    gives_the_bare_verdict("plain.so", NO);
}

#[test]
#[ignore = "needs the packers"]
fn what_is_not_read_is_unknown_and_named() {
    let scratch = Scratch::with_good_folder();
    scratch.with_library("plain.so");
    for (script, what) in [
        ("tar -c in | lzip > out", "lzip"),
        ("tar -c in | compress > out", "`compress`"),
        ("find in | cpio --quiet -oH odc > out", "cpio"),
        ("find in | cpio --quiet -oH bin > out", "cpio"),
        ("bsdtar --format=iso9660 -cf out in", "ISO"),
        ("/sbin/mke2fs -qt ext3 -d in out 2M", "ext file system"),
        ("mkfs.erofs --quiet out in", "EROFS"),
        ("squash out -comp lzo", "lzo"),
        ("sif 2", "ext3"),
        ("zipped -P secret", "password"),
        ("sevenzip -psecret", "password"),
        ("sevenzip -psecret -mhe", "password"),
        ("sevenzip -m0=ppmd", "compressed in a way"),
        ("sevenzip -tzip -mm=deflate64", "compressed with"),
        ("zipped -0 -s 64k; mv out.z01 out", "split zip"),
        ("makeself --base64", "encoded archive"),
        (
            "(echo '#!/bin/sh'; tar -cz in | base64) > out",
            "encoded archive",
        ),
        (
            "(echo '#!/bin/sh'; head -c 999 /dev/zero) > out",
            "other data",
        ),
        ("cp /bin/true out; tar -c in | lzip >> out", "lzip"),
    ] {
        scratch.pack(script).sh("cp out d/x; tar -czf nested d");
        for (path, named) in [("out", "out"), ("d", "d/x"), ("nested", "nested/d/x")] {
            let run = scratch.run(&format!("check {path} {MACHINE}"));
            let is_named = |it: &str| it.trim_start().starts_with(named) && it.contains(what);
            assert!(
                run.code == 3
                    && run.stdout.contains("[unread-container]")
                    && run.stdout.lines().any(is_named),
                "{script}, as {path}: {run}"
            );
        }
        assert!(scratch.run("inspect d").stdout.contains(what), "{script}");
    }
}

#[test]
#[ignore = "needs the packers"]
fn an_archives_name_on_something_else_is_no_yes() {
    for (name, text, code) in [
        ("x.tar.bz2", "<!DOCTYPE html>", 2),
        ("x.SIF", "version https://git-lfs.github.com/spec/v1\n", 2),
        (
            "libx.so.xz",
            "version https://git-lfs.github.com/spec/v1\n",
            2,
        ),
        ("x.rpm", "", 2),
        ("x.zip", "{\"error\": 404}", 3),
        ("x.tar.gpg", "\u{8c}\r\u{4}", 3),
    ] {
        let scratch = Scratch::with_good_folder();
        let run = scratch
            .write(&format!("d/{name}"), text)
            .run(&format!("check d {MACHINE}"));
        assert!(run.code == code && run.to_string().contains(name), "{run}");
    }
}

#[test]
#[ignore = "needs the packers"]
fn text_and_a_macs_attributes_spoil_nothing() {
    let scratch = Scratch::with_good_folder();
    scratch
        .write("d/._generic.so", b"\0\x05\x16\x07\0\x02\0\0Mac OS X")
        .write("d/__MACOSX/._x.whl", b"\0\x05\x16\x07\0\x02\0\0Mac OS X")
        .write("d/model.pth.tar", b"\x80\x02\x8a\x0a")
        .write("d/manifest.json", r#"{"Layers": ["sky", "sea"]}"#)
        .write(
            "d/map/manifest.json",
            r#"[{"Config": "a", "Layers": ["sky"]}]"#,
        )
        .sh(
            "for tool in gzip bzip2 xz zstd lz4 lzma; do seq 9999 | $tool -c > d/notes.$tool; done
             cp /bin/true /bin/zcat d; zip -qr d.zip d",
        );
    assert_eq!([scratch.judge("d"), scratch.judge("d.zip")], ["yes", "yes"]);
}

/// Format 6 lists the files apart from their data, as rpm 4 does only if one has 4 GiB.
#[test]
#[ignore = "needs the packers"]
fn an_rpm_with_a_huge_file() {
    let scratch = Scratch::new();
    scratch
        .with_library("plain.so")
        .copy("in/a.so", "generic.so")
        .pack(
            "truncate -s 4G in/zeros; head -c 13M /dev/urandom > in/noise
         rpm '%global _binary_payload w1.zstdio' '%global _binary_filedigest_algorithm 2'",
        );
    assert_eq!(scratch.judge("out"), NO);

    // The same with its payload as it is, cut off in the zeros.
    let bytes = std::fs::read(scratch.path("out")).unwrap();
    let at = bytes
        .windows(4)
        .position(|it| it == b"\x28\xb5\x2f\xfd")
        .unwrap();
    scratch
        .write("out", &bytes[..at])
        .write("payload", &bytes[at..]);
    let run = scratch
        .sh("zstd -d < payload | head -c 20M >> out")
        .run("inspect out");
    assert!(
        run.code == 2 && run.stdout.contains("gfx11-generic"),
        "{run}"
    );
}

#[test]
#[ignore = "needs the packers"]
fn a_zip_too_large_to_hold_is_read_inside_another() {
    let scratch = Scratch::new();
    scratch
        .copy("in/a.so", "generic.so")
        .copy("in/z.so", "plain.so")
        .pack(
            "truncate -s 150M in/middle; (cd in; zip -q0 ../x.whl a.so z.so middle)
         zip -q1 out.zip x.whl; tar -c x.whl | zstd -q1 > out.tar.zst; zstd -q1 x.whl",
        );
    for path in ["out.zip", "out.tar.zst", "x.whl.zst"] {
        let mut check = std::process::Command::new("prlimit");
        check
            .args(
                ["--data=100000000", env!("CARGO_BIN_EXE_rocmkit")].map(|it| match path {
                    // Its length is not known before its end.
                    "x.whl.zst" => it.replace("=1", "=2"),
                    _ => it.to_owned(),
                }),
            )
            .args(format!("check --json {path} {MACHINE}").split(' '))
            .env("RAYON_NUM_THREADS", "2")
            .current_dir(scratch.path(""));
        assert_eq!(crate::support::Run::of(&mut check).verdict(), NO, "{path}");
    }
}
