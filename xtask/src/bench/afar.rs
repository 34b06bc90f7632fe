//! `check` of a URL beside `pip download` and a local `check`, and `check --machines` beside one machine.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use testkit::corpus::package;
use testkit::servers::Server;
use testkit::sysfs::{self, mi210_two_hives};
use xshell::{Shell, cmd};

use super::measure::{goal, in_turns, peak_mib};
use crate::{corpus, needs};

const BITSANDBYTES: &str = "bitsandbytes-0.50.2-py3-none-manylinux";
const CUPY: &str = "cupy_rocm_7_0";
const JAX: &str = "jax_rocm7_pjrt";
const TURNS: usize = 5;

enum Goal {
    /// At most this share of the wheel is sent.
    Share(f64),
    /// Faster than the peer, within 64 MiB.
    Faster,
}

/// The wheel, the machine, the exit code and the goal.
#[rustfmt::skip]
const CASES: [(&str, &str, i32, Goal); 7] = [
    (CUPY, "--gpu gfx1100 --os windows", 1, Goal::Share(0.01)),
    (BITSANDBYTES, "--gpu gfx1100 --rocm 5.7", 1, Goal::Share(0.01)),
    (BITSANDBYTES, "--gpu gfx1100 --rocm 7.2", 0, Goal::Share(0.05)),
    ("sglang_kernel_rdna3", "--gpu gfx1100", 0, Goal::Faster),
    ("cyllama_rocm", "--gpu gfx1100", 0, Goal::Faster),
    (CUPY, "--gpu gfx1100", 0, Goal::Faster),
    (JAX, "--gpu gfx1100", 0, Goal::Faster),
];

pub(super) fn run(sh: &Shell) -> Result<()> {
    needs::ensure(sh, "servers")?;
    corpus::download(sh, |it| {
        CASES.iter().any(|case| it.file.starts_with(case.0))
    })?;
    let (rocmkit, scratch) = (super::rocmkit(sh)?, sh.create_temp_dir()?);
    let server = Server::nginx(scratch.path(), &testkit::cache().join("corpus"), "", "");
    let check = |place: &str, flags: &str| {
        let mut command = Command::new(&rocmkit);
        command
            .args(["check", place])
            .args(flags.split(' '))
            .env("XDG_CACHE_HOME", scratch.path());
        command
    };
    let sent = |command: &mut Command| {
        server.sent();
        command
            .stdout(Stdio::null())
            .status()
            .map(|_| server.sent().0 as f64)
    };

    println!(
        "| wheel | machine | sent | time | peak memory | pip download and check | goal |\n|---|---|---|---|---|---|---|"
    );
    for (name, machine, code, aim) in CASES {
        let (url, size) = (
            server.url(package(name).file),
            package(name).path().metadata()?.len() as f64,
        );
        let mut ours = check(&url, &format!("{machine} --no-cache"));
        let script = format!(
            r#"rm -rf "$1"; "$2" download -q --isolated --disable-pip-version-check --no-cache-dir --no-deps --python-version 3.12 \
               $(printf -- '--platform %s ' $(basename "${{3##*-}}" .whl | tr . ' ')) -d "$1" "$3"; "$4" check "$1"/* {machine}"#
        );
        let mut peer = Command::new("sh");
        peer.args(["-ec", &script, "sh"])
            .args([
                scratch.path().join("got"),
                testkit::cache().join("pip/bin/pip"),
            ])
            .arg(&url)
            .arg(&rocmkit);
        let times = in_turns(&mut [(&mut ours, code), (&mut peer, code)], TURNS)?;
        let (share, peak) = (sent(&mut ours)? / size, peak_mib(sh, &ours)?);
        let aim = match aim {
            Goal::Share(most) => format!("under {}% sent: {}", most * 100.0, goal(share < most)),
            Goal::Faster => format!(
                "faster, within 64 MiB: {}",
                goal(times[0] < times[1] && peak <= 64.0)
            ),
        };
        println!(
            "| {name} | {machine} | {:.2}% | {:.0} ms | {peak:.0} MiB | {:.0} ms | {aim} |",
            share * 100.0,
            times[0] * 1e3,
            times[1] * 1e3
        );
    }

    println!(
        "\n| wheel | first | again, for another GPU | sent | ratio | goal |\n|---|---|---|---|---|---|"
    );
    for name in [BITSANDBYTES, CUPY, JAX] {
        let url = server.url(package(name).file);
        sent(&mut check(&url, "--gpu gfx1100"))?;
        let (mut first, mut again) = (
            check(&url, "--gpu gfx1100 --no-cache"),
            check(&url, "--gpu gfx942"),
        );
        let times = in_turns(&mut [(&mut first, 0), (&mut again, 0)], TURNS)?;
        let (kibibytes, ratio) = (sent(&mut again)? / 1024.0, times[0] / times[1]);
        let met = goal(kibibytes < 64.0 && ratio >= 20.0);
        println!(
            "| {name} | {:.0} ms | {:.1} ms | {kibibytes:.0} KiB | {ratio:.1}× | under 64 KiB, 20×: {met} |",
            times[0] * 1e3,
            times[1] * 1e3
        );
    }
    fleets(sh, &rocmkit, scratch.path())
}

/// Nodes of eight MI210, whose snapshots are equal, or each differ in a GPU's load.
fn fleets(sh: &Shell, rocmkit: &Path, scratch: &Path) -> Result<()> {
    let (root, gpus) = (scratch.join("root"), mi210_two_hives());
    sysfs::write_machine(&root, &gpus);
    gpus[0].set(&root, "gpu_busy_percent", "77\n");
    let snapshot = cmd!(sh, "{rocmkit} snapshot --root {root}")
        .quiet()
        .read()?;
    ensure!(
        snapshot.contains("\"77"),
        "the snapshot does not record a GPU's load"
    );
    for number in 0..1000 {
        let name = format!("node{number:03}.json");
        sh.write_file(scratch.join("equal").join(&name), &snapshot)?;
        sh.write_file(
            scratch.join("differing").join(&name),
            snapshot.replacen("\"77", &format!("\"{number}"), 1),
        )?;
    }
    sh.write_file(scratch.join("one/node000.json"), &snapshot)?;
    println!(
        "\nSnapshots of {} kB\n\n| input | nodes | one | 1,000 | peak memory | ratio | goal |\n|---|---|---|---|---|---|---|",
        snapshot.len() / 1000
    );
    for (name, input) in [
        ("a small library", testkit::fixture("plain.so")),
        (CUPY, package(CUPY).path()),
    ] {
        for nodes in ["equal", "differing"] {
            let mut commands = [nodes, "one"].map(|folder| {
                let mut command = Command::new(rocmkit);
                command
                    .arg("check")
                    .arg(&input)
                    .args(["--rocm", "7.2", "--machines"])
                    .arg(scratch.join(folder));
                command
            });
            let times = in_turns(
                &mut Vec::from_iter(commands.iter_mut().map(|it| (it, 0))),
                3,
            )?;
            let (ratio, peak) = (times[0] / times[1], peak_mib(sh, &commands[0])?);
            let met = goal(ratio <= 20.0 && peak <= 128.0);
            println!(
                "| {name} | {nodes} | {:.1} ms | {:.0} ms | {peak:.0} MiB | {ratio:.1}× | 20×, 128 MiB: {met} |",
                times[1] * 1e3,
                times[0] * 1e3
            );
        }
    }
    Ok(())
}
