//! The inputs and the words that each fuzz target starts from.

use std::fs;
use std::path::Path;

use anyhow::Result;
use rocmkit_scan::machine::Source;
use testkit::sysfs;
use xshell::{Shell, cmd};

use super::{Target, literals};

/// A ROCm install and a venv, as far as they are text.
const SYSTEM: &[(&str, &str)] = &[
    ("etc/ld.so.conf", "include /etc/ld.so.conf.d/*.conf\n"),
    ("etc/ld.so.conf.d/rocm.conf", "/opt/rocm/lib # ROCm\n"),
    ("opt/rocm/.info/version", "7.2.0-43\n"),
    (
        "opt/rocm/lib/rocblas/library/TensileLibrary_lazy_gfx942.dat",
        "",
    ),
];
const PACKAGES: &[(&str, &str)] = &[
    (
        "a-1.dist-info/METADATA",
        "Name: a\nVersion: 1+rocm7.2\nRequires-Dist: torch\n",
    ),
    ("a-1.dist-info/RECORD", "a/x.so,,\n\"b,c.so\",,\n"),
    (
        "conda-meta/b.json",
        r#"{"name": "b", "version": "1", "files": ["a/x.so"]}"#,
    ),
    (
        "torch/version.py",
        "__version__ = '2.9.0+rocm6.4'\nhip = '6.4.43484'\n",
    ),
];
const IMAGE: &[(&str, &str)] = &[
    (
        "manifest.json",
        r#"[{"Config": "blobs/s/c", "Layers": ["blobs/s/1", "blobs/s/2"]}]"#,
    ),
    ("oci-layout", "{}"),
    (
        "index.json",
        r#"{"manifests": [{"digest": "s:m", "platform": {"architecture": "amd64"}}]}"#,
    ),
    (
        "blobs/s/m",
        r#"{"config": {"digest": "s:c"}, "layers": [{"digest": "s:1"}, {"digest": "s:2"}]}"#,
    ),
    (
        "blobs/s/c",
        r#"{"config": {"Env": ["LD_LIBRARY_PATH=/a", "ROCM_PATH=/opt/rocm"]}}"#,
    ),
];

/// Packs the folders `system`, `packages` and `image` into `out`, in each format that is read.
const PACK: &str = "
    mkdir out; pack='tar --blocking-factor 1'
    ln system/opt/rocm/lib/libamdhip64.so.7 system/hard.so; ln -s opt/rocm/lib system/lib
    $pack -C system -cf image/blobs/s/1 .; $pack -C packages -cf image/blobs/s/2 .
    $pack -C image -cf out/saved .; $pack -C image --exclude manifest.json -cf out/oci .
    $pack -C packages --format pax -cf out/pax .; cp image/blobs/s/[12] out
    for tool in gzip xz zstd; do $tool < out/2 > out/$tool; done
    (cd packages; zip -q0r ../out/stored.zip .)
    cp out/zstd pkg-a.tar.zst; zip -q0 out/conda.zip pkg-a.tar.zst
    echo 2.0 > debian-binary; cp out/1 data.tar; ar rc out/deb debian-binary data.tar";

/// Packs the folder `packages` into `out`, in the other formats. Most are not compressed, so that changes reach their tables.
const PACK_MORE: &str = r#"
    mkdir out; truncate -s +20K packages/a/x.so; ln packages/a/x.so packages/hard.so; ln -s a packages/link
    squash() { mksquashfs packages "$@" -quiet -no-progress -nopad -b 4096; }
    squash out/plain -noI -noD -noF; for codec in gzip lz4 xz zstd; do squash out/$codec -comp $codec; done
    siftool new out/sif; siftool add out/sif out/plain --datatype 4 --parttype 2 --partfs 1 --partarch 2
    cat packages/a/x.so out/plain > out/program
    tar -b1 -cjf out/bzip2 packages; tar -b1 -c packages | lz4 > out/lz4-tar; tar -b1 -V x -cSf out/sparse packages
    for version in 0.1 1.0; do tar -b1 --format=pax --sparse-version=$version -cSf out/pax$version packages; done
    (echo '#!/bin/sh'; tar -b1 -cz packages) > out/script; bsdtar --format=newc -cf out/cpio packages
    for method in 0=copy 0=lzma 0=lzma2 f=BCJ2; do 7z a -snl -mhc=off -m$method out/$method.7z packages > /dev/null; done
    7z a out/packed.7z packages > /dev/null
    printf '%s\n' 'Name: x' 'Version: 1' 'Release: 1' 'Summary: x' 'License: MIT' 'AutoReqProv: no' '%description' \
        '%install' "cp -a $PWD/packages %buildroot/x" '%files' /x > x.spec
    rpmbuild --quiet -bb -D "_topdir $PWD/top" -D '__os_install_post %nil' -D '_binary_payload w.ufdio' x.spec
    mv top/RPMS/*/*.rpm out"#;

pub(super) fn inputs(sh: &Shell, target: Target) -> Result<Vec<Vec<u8>>> {
    let strings = |paths| {
        Ok(Vec::from_iter(
            literals::of(paths)?.into_iter().map(Vec::from),
        ))
    };
    let fixtures = testkit::fixture("");
    let is_wheel = |bytes: &Vec<u8>| bytes.starts_with(b"PK");
    match target {
        Target::Archive => {
            let wheels = files(sh, &fixtures)?.into_iter().filter(is_wheel);
            Ok(wheels.chain(archives(sh, PACK)?).collect())
        }
        Target::Container => archives(sh, PACK_MORE),
        Target::Binary => files(sh, &fixtures),
        Target::GpuMetrics => {
            let versions = (1..=9).map(|it| (1, it)).chain([(2, 1), (2, 2), (3, 0)]);
            let file =
                |(format, revision)| sysfs::metrics(format, revision, 3872, &[(4, 1), (6, 0)]);
            Ok(versions.map(file).collect())
        }
        Target::Lint => strings(&["lint/tests"]),
        Target::Log => Ok([
            files(sh, Path::new("crates/explain/tests/logs"))?,
            strings(&["explain/tests"])?,
        ]
        .concat()),
        Target::Snapshot => snapshots(),
        Target::Targets => strings(&["gfx-arch/tests/api", "knowledge/src/targets"]),
        Target::Version => strings(&["rocm-version/tests"]),
    }
}

/// The short strings of the code under test, in libFuzzer's format.
pub(super) fn dictionary(target: Target) -> Result<String> {
    let words = literals::of(match target {
        Target::Archive => &["scan/src"],
        Target::Container => &["scan/src/read"],
        Target::Binary => &["binary/src"],
        Target::GpuMetrics => &["smi/src/metrics.rs"],
        Target::Lint => &["lint/src"],
        Target::Log => &["explain/src"],
        Target::Snapshot => &["smi/src", "scan/src/machine", "scan/src/load"],
        Target::Targets => &["gfx-arch/src", "knowledge/src/targets"],
        Target::Version => &["rocm-version/src"],
    })?;
    let line = |word: &str| {
        let escaped: String = word.bytes().map(|byte| format!("\\x{byte:02x}")).collect();
        format!("\"{escaped}\"\n")
    };
    // Numbers at the ends of their types, and letters whose length changes with their case.
    let edges = [
        "65535",
        "4294967295",
        "18446744073709551615",
        "İ",
        "\u{212a}",
        "\u{a0}",
        "\r\n",
    ];
    let words = words.iter().map(String::as_str).chain(edges);
    Ok(words
        .filter(|it| (2..=60).contains(&it.len()))
        .map(line)
        .collect())
}

fn files(sh: &Shell, folder: &Path) -> Result<Vec<Vec<u8>>> {
    let mut all = Vec::new();
    for path in sh.read_dir(folder)? {
        match path.is_dir() {
            true => all.extend(files(sh, &path)?),
            false => all.push(fs::read(path)?),
        }
    }
    Ok(all)
}

fn write_system(root: &Path) -> Result<()> {
    for (path, text) in SYSTEM {
        testkit::write(root, path, text);
    }
    let hip = "libamdhip64.so.7";
    fs::copy(testkit::fixture(hip), root.join("opt/rocm/lib").join(hip))?;
    Ok(())
}

fn archives(sh: &Shell, pack: &str) -> Result<Vec<Vec<u8>>> {
    crate::install::apt(sh, &["binutils"])?;
    crate::needs::ensure(sh, "archivers")?;
    crate::needs::ensure(sh, "packers")?;
    let scratch = tempfile::tempdir()?;
    let root = scratch.path();
    write_system(&root.join("system"))?;
    for (folder, files) in [("packages", PACKAGES), ("image", IMAGE)] {
        for (path, text) in files {
            testkit::write(&root.join(folder), path, text);
        }
    }
    testkit::write(root, "packages/.wh.hard.so", "");
    testkit::write(
        root,
        "packages/a/x.so",
        fs::read(testkit::fixture("ccob3.so"))?,
    );
    let _cwd = sh.push_dir(root);
    cmd!(sh, "sh -ec {pack}").quiet().run()?;
    files(sh, Path::new("out"))
}

fn snapshots() -> Result<Vec<Vec<u8>>> {
    let partitioned = sysfs::Gpu {
        partitions: 2,
        ..sysfs::MI300X_CPX
    };
    let machines: [&[sysfs::Gpu]; 4] = [
        &[sysfs::RX_6600],
        &[sysfs::RADEON_780M, sysfs::RX_7900_XTX],
        &sysfs::mi210_two_hives()[..2],
        &[partitioned],
    ];
    let snapshot = |gpus| {
        let root = tempfile::tempdir()?;
        sysfs::write_machine(root.path(), gpus);
        write_system(root.path())?;
        let survey = Source::Root(root.path().to_owned()).survey()?;
        let mut json = serde_json::to_value(survey.snapshot())?;
        let plain = serde_json::to_vec(&json)?;
        json["kernel"]["variables"] = serde_json::json!({
            "HIP_VISIBLE_DEVICES": "0",
            "HSA_OVERRIDE_GFX_VERSION": "10.3.0",
            "ROCR_VISIBLE_DEVICES": "GPU-0000000000000001,1",
        });
        json["kernel_folders"] = serde_json::json!({
            "ROCBLAS_TENSILE_LIBPATH": {"path": "/k", "targets": ["gfx1030"]},
        });
        json["installs"][0]["library_contents"] = serde_json::json!({
            "libamdhip64.so.7": {"needs": ["librccl.so.1"]},
            "librccl.so.1": {"needs": ["libamdhip64.so.7"], "targets": ["gfx90a:xnack-"]},
        });
        Ok([plain, serde_json::to_vec(&json)?])
    };
    Ok(machines
        .map(snapshot)
        .into_iter()
        .collect::<Result<Vec<_>>>()?
        .concat()
        .into_iter()
        .chain(std::fs::read(
            testkit::root().join("fixtures/released/snapshot-1-loader.json"),
        ))
        .collect())
}
