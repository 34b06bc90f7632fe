//! `inspect` and `check` beside `llvm-readobj`, `unzip`, `find` and a bare decompressor.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use testkit::corpus::package;
use xshell::{Shell, cmd};

use super::measure::{goal, in_turns, peak_mib};
use crate::{corpus, install, needs};

const JAX: &str = "jax_rocm7_pjrt";
const CUPY: &str = "cupy_rocm_7_0";
const ROCSPARSE: &str = "librocsparse0";

const TURNS: usize = 9;

/// A peer, its command, and the most that ours may take as a multiple of its time.
type Peer = (&'static str, Command, f64);

fn command(program: impl AsRef<OsStr>, options: &[&str], input: &Path) -> Command {
    let mut command = Command::new(program);
    command.arg(input).args(options);
    command
}

fn shell(script: &str, arguments: &[&Path]) -> Command {
    let mut command = Command::new("sh");
    command.args(["-ec", script, "sh"]).args(arguments);
    command
}

pub(super) fn run(sh: &Shell) -> Result<()> {
    needs::ensure(sh, "clang")?;
    install::apt(sh, &["unzip", "zstd"])?;
    corpus::download(sh, |it| {
        [JAX, CUPY, ROCSPARSE]
            .iter()
            .any(|name| it.file.starts_with(name))
    })?;
    // Built together, the two share their dependencies' features.
    cmd!(sh, "cargo build --quiet --release --package rocmkit --package rocmkit-scan --bins --example inflate --example fleet").run()?;
    let release = crate::target_dir(sh).join("release");
    let (rocmkit, inflate) = (release.join("rocmkit"), release.join("examples/inflate"));
    let scratch = testkit::cache().join("bench");
    let (jax, cupy, deb) = (
        package(JAX).path(),
        package(CUPY).path(),
        package(ROCSPARSE).path(),
    );
    let (sparse, xla) = (
        scratch.join("usr/lib/x86_64-linux-gnu/librocsparse.so.0.1"),
        scratch.join("jax_plugins/xla_rocm7/xla_rocm_plugin.so"),
    );
    if !sparse.is_file() {
        cmd!(sh, "unzip -qo {jax} -d {scratch}").run()?;
        cmd!(sh, "dpkg-deb --extract {deb} {scratch}").run()?;
    }

    println!(
        "| input | command | time | peak memory | peer | its time | ratio | goal |\n|---|---|---|---|---|---|---|---|"
    );
    let report = |name: &str,
                  input: &Path,
                  (target, code): (&str, i32),
                  memory: Option<f64>,
                  peers: &mut [Peer]|
     -> Result<()> {
        let mut ours = [&["inspect"][..], &["check", "--gpu", target]].map(|arguments| {
            let mut ours = Command::new(&rocmkit);
            ours.args(arguments).arg(input);
            (arguments[0], ours)
        });
        let all = ours.iter_mut().map(|it| &mut it.1).zip([0, code]);
        let all = all.chain(peers.iter_mut().map(|it| (&mut it.1, 0)));
        let times = in_turns(&mut Vec::from_iter(all), TURNS)?;
        for ((task, command), time) in ours.iter().zip(&times) {
            let peak = peak_mib(sh, command)?;
            for ((peer, _, most), its_time) in peers.iter().zip(&times[ours.len()..]) {
                let phrase = |ratio: f64, digits| {
                    if *most < 1.0 {
                        format!("{:.digits$}× faster", 1.0 / ratio)
                    } else {
                        format!("{ratio:.2}× its time")
                    }
                };
                let met =
                    goal(time / its_time <= *most && memory.is_none_or(|memory| peak <= memory));
                println!(
                    "| {name} | {task} | {:.1} ms | {peak:.0} MiB | {peer} | {:.0} ms | {} | {}: {met} |",
                    time * 1e3,
                    its_time * 1e3,
                    phrase(time / its_time, 1),
                    phrase(*most, 0)
                );
            }
        }
        Ok(())
    };

    let readobj = |file: &Path| command("llvm-readobj-22", &["--offloading"], file);
    report(
        "librocsparse.so",
        &sparse,
        ("gfx1030", 0),
        Some(32.0),
        &mut [("llvm-readobj", readobj(&sparse), 1.0 / 50.0)],
    )?;
    report(
        "xla_rocm_plugin.so",
        &xla,
        ("gfx942", 0),
        Some(32.0),
        &mut [("llvm-readobj", readobj(&xla), 1.0 / 100.0)],
    )?;
    for (name, wheel) in [("jax-rocm7-pjrt", &jax), ("cupy-rocm-7-0", &cupy)] {
        let script = r#"unzip -qo "$1" -d "$2"; find "$2" -name '*.so' -exec llvm-readobj-22 --offloading {} +"#;
        let unpacked = sh.create_temp_dir()?;
        let usual = shell(script, &[wheel, unpacked.path()]);
        let floor = command(&inflate, &[], wheel);
        report(
            name,
            wheel,
            ("gfx942", 0),
            Some(64.0),
            &mut [
                ("unzip, llvm-readobj", usual, 1.0 / 6.0),
                ("only inflating", floor, 1.25),
            ],
        )?;
    }

    let (sif, rpm, payload) = containers(sh, &scratch)?;
    let unpacked = sh.create_temp_dir()?;
    // 32 KiB is where siftool puts the first partition, after the header and its table.
    let script = r#"unsquashfs -quiet -no-progress -force -offset 32768 -dest "$2" "$1""#;
    let unsquashfs = shell(script, &[&sif, unpacked.path()]);
    report(
        "SIF of librocsparse.so",
        &sif,
        // It holds no ROCm, so the answer is no.
        ("gfx1030", 1),
        Some(128.0),
        &mut [("unsquashfs", unsquashfs, 1.0)],
    )?;
    let decompress = command("zstd", &["--decompress", "--stdout"], &payload);
    report(
        "RPM of librocsparse.so",
        &rpm,
        ("gfx1030", 0),
        Some(128.0),
        &mut [("zstd -d", decompress, 1.25)],
    )?;

    let environment = environment(sh, &scratch)?;
    let find = command("find", &["-type", "f", "-size", "+0"], &environment);
    report(
        "100,000 files",
        &environment,
        ("gfx942", 0),
        None,
        &mut [("find", find, 1.5)],
    )?;
    let (image, layer) = image(sh, &scratch, &environment)?;
    let decompress = command("zstd", &["--decompress", "--stdout"], &layer);
    report(
        "image, zstd layer",
        &image,
        ("gfx942", 0),
        None,
        &mut [("zstd -d", decompress, 1.5)],
    )?;
    let inputs = [
        ("jax-rocm7-pjrt", &jax),
        ("cupy-rocm-7-0", &cupy),
        ("100,000 files", &environment),
    ];
    fleet(sh, &release, &scratch, &inputs)
}

/// rocSPARSE's files as a SIF with gzip, and as an RPM with zstd; then that RPM's payload.
fn containers(sh: &Shell, scratch: &Path) -> Result<(PathBuf, PathBuf, PathBuf)> {
    const PACK: &str = r#"
        mksquashfs usr fs -keep-as-directory -quiet -no-progress -noappend
        rm -f x.sif; siftool new x.sif; siftool add x.sif fs --datatype 4 --parttype 2 --partfs 1 --partarch 2; rm fs
        printf '%s\n' 'Name: x' 'Version: 1' 'Release: 1' 'Summary: x' 'License: MIT' 'AutoReqProv: no' '%description' \
            '%install' "cp -al $PWD/usr %buildroot" '%files' /usr > x.spec
        rpmbuild --quiet -bb -D "_topdir $PWD/top" -D '__os_install_post %nil' -D '_build_id_links none' \
            -D '_binary_payload w7T0.zstdio' x.spec
        mv top/RPMS/*/*.rpm x.rpm"#;
    let [sif, rpm, payload] = ["x.sif", "x.rpm", "payload.zst"].map(|it| scratch.join(it));
    if !payload.is_file() {
        needs::ensure(sh, "packers")?;
        let _cwd = sh.push_dir(scratch);
        cmd!(sh, "sh -ec {PACK}").quiet().run()?;
        let bytes = sh.read_binary_file(&rpm)?;
        let start = bytes.windows(4).position(|it| it == b"\x28\xb5\x2f\xfd");
        sh.write_file(&payload, &bytes[start.context("the RPM holds no zstd")?..])?;
    }
    Ok((sif, rpm, payload))
}

/// One reading judged on 1,000 machines, beside the same on one.
///
/// Each machine is a snapshot of this one, with its system's libraries, and the fixtures as its ROCm.
fn fleet(sh: &Shell, release: &Path, scratch: &Path, inputs: &[(&str, &PathBuf)]) -> Result<()> {
    let (rocm, snapshot) = (scratch.join("rocm"), scratch.join("node.json"));
    sh.write_file(rocm.join(".info/version"), "7.2.0")?;
    for name in [
        "TensileLibrary_lazy_gfx942.dat",
        "Kernels.so-000-gfx942.hsaco",
    ] {
        sh.write_file(rocm.join("lib/rocblas/library").join(name), "")?;
    }
    for name in [
        "libamdhip64.so.7",
        "libhipblas.so.3",
        "libhipblaslt.so.1",
        "librocblas.so.5",
    ] {
        sh.copy_file(testkit::fixture(name), rocm.join("lib"))?;
    }
    let json = cmd!(sh, "{release}/rocmkit snapshot")
        .env("ROCM_PATH", &rocm)
        .quiet()
        .read()?;
    sh.write_file(&snapshot, json)?;
    let program = &release.join("examples/fleet");
    for (name, input) in inputs {
        let mut commands = ["1000", "1"].map(|count| {
            let mut command = Command::new(program);
            command.args([input, &snapshot]).arg(count);
            command
        });
        let times = in_turns(
            &mut Vec::from_iter(commands.iter_mut().map(|it| (it, 0))),
            3,
        )?;
        let (ratio, peak) = (times[0] / times[1], peak_mib(sh, &commands[0])?);
        println!(
            "| {name} | 1,000 machines | {:.1} ms | {peak:.0} MiB | one machine | {:.0} ms | {ratio:.2}× its time | 20.00× its time: {} |",
            times[0] * 1e3,
            times[1] * 1e3,
            goal(ratio <= 20.0)
        );
    }
    Ok(())
}

/// A venv with the torch fixture and 100,000 small files, of which a fifth are not source text
/// and have to be opened.
fn environment(sh: &Shell, scratch: &Path) -> Result<PathBuf> {
    let root = scratch.join("venv");
    let site = root.join("lib/python3.12/site-packages");
    if !site.join("torch").is_dir() {
        let extensions = [
            "py", "pyc", "py", "pyc", "py", "pyc", "h", "pyi", "json", "txt",
        ];
        for index in 0..100_000 {
            let path = format!(
                "package{}/module{}/file{index}.{}",
                index / 1000,
                index / 20,
                extensions[index % 10]
            );
            testkit::write(&site, &path, format!("value = {index}\n").repeat(50));
        }
        let wheel = testkit::fixture("torch-2.11.0+rocm7.2-py3-none-linux_x86_64.whl");
        cmd!(sh, "unzip -qo {wheel} -d {site}").run()?;
    }
    Ok(root)
}

/// A `docker save` archive of one layer: that venv, and the 1.3 GB rocSPARSE. Also returns the layer.
fn image(sh: &Shell, scratch: &Path, environment: &Path) -> Result<(PathBuf, PathBuf)> {
    let (image, layer) = (
        scratch.join("image.tar"),
        scratch.join("image/blobs/sha256/layer"),
    );
    if !image.is_file() {
        let _cwd = sh.push_dir(scratch);
        sh.write_file(
            "image/manifest.json",
            r#"[{"Config": "blobs/sha256/config", "Layers": ["blobs/sha256/layer"]}]"#,
        )?;
        sh.write_file("image/blobs/sha256/config", "{}")?;
        let environment = environment.strip_prefix(scratch)?;
        cmd!(sh, "tar --zstd -cf {layer} {environment} usr").run()?;
        cmd!(sh, "tar -C image -cf {image} manifest.json blobs").run()?;
    }
    Ok((image, layer))
}
