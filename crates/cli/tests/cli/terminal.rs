//! No input sends control characters to a terminal, in any command.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;
use testkit::elf::Library;
use testkit::sysfs::RX_7900_XTX;

use crate::devices::Host;
use crate::support::{Run, Scratch, command};

/// C0, DEL, C1 and bidi controls, a style that rocmkit uses too, and a line of its own.
const HOSTILE: &str = "a\x1b[2J\x07\r\x08\x7f\u{9b}\u{85}\u{202e}\u{2066}\u{200f}\x1b[1mZ\nforged";

/// Runs with colours on, so that nothing is stripped on the way. Says whether the text was shown.
#[track_caller]
fn is_shown_as_text(scratch: &Scratch, args: &[&str], variables: &[(&str, &str)]) -> bool {
    let mut command = command(args);
    command
        .current_dir(scratch.path(""))
        .env("CLICOLOR_FORCE", "1");
    let run = Run::of(command.envs(variables.iter().copied()));
    let all = run.stdout + &run.stderr;
    assert!(run.code != 101, "{args:?}: {all:?}");
    let is_style = |rest: &str| {
        let code = rest.strip_prefix('[').and_then(|it| it.split_once('m'));
        code.is_some_and(|(code, after)| code.parse::<u8>().is_ok() && !after.starts_with("Z\\"))
    };
    let is_active =
        |c: char| c != '\n' && c != '\x1b' && !c.is_ascii_graphic() && HOSTILE.contains(c);
    assert!(
        all.split('\x1b').skip(1).all(is_style)
            && !all.contains(is_active)
            && !all.contains("\nforged"),
        "{args:?}: {all:?}"
    );
    all.contains("forged")
}

#[test]
fn in_any_argument_of_any_command() {
    let scratch = Scratch::new();
    let flags = fs::read_to_string(testkit::root().join("fixtures/released/flags.txt")).unwrap();
    let (flag, mut shown) = (format!("--{HOSTILE}"), BTreeSet::new());
    for line in flags.lines() {
        let words = Vec::from_iter(line.split(' '));
        let args = match words[..] {
            [command, "requires", _] => vec![command, &flag],
            [command, "argument", _, "takes", "a", "value"] => vec![command, HOSTILE],
            [command, name, "takes", "a", "value"] => vec![command, name, HOSTILE],
            _ => continue,
        };
        let args = args.strip_prefix(&["rocmkit"]).unwrap_or(&args);
        shown.extend(is_shown_as_text(&scratch, args, &[]).then_some(words[0]));
    }
    assert!(shown.len() > 15, "{shown:?}");
    for args in [
        &[HOSTILE][..],
        &["check", HOSTILE, "--gpu", "gfx942"],
        &["run", "--gpu", "gfx942", HOSTILE],
        &["doctor", "--gpu", &format!("gfx942,{HOSTILE}")],
    ] {
        assert!(is_shown_as_text(&scratch, args, &[]), "{args:?}");
    }
}

#[test]
fn in_the_names_and_contents_of_files() {
    let scratch = Scratch::new();
    let library = Library {
        soname: Some(HOSTILE.to_owned()),
        needs: vec![
            format!("libhipblas.so.{HOSTILE}"),
            "libamdhip64.so.7".to_owned(),
        ],
        runpath: Some(format!("/{HOSTILE}")),
        ..Library::default()
    };
    let in_line = HOSTILE.replace(['\n', '\r'], "");
    let mut kernels = fs::read(testkit::fixture("v5.hsaco")).unwrap();
    let names = (0..kernels.len()).filter(|&at| kernels[at..].starts_with(b"_Z"));
    for at in Vec::from_iter(names) {
        kernels[at..at + 4].copy_from_slice(b"\x1b[2J");
    }
    scratch
        .copy(&format!("d/{HOSTILE}.so"), "plain.so")
        .write("d/kernels.hsaco", kernels)
        .write("d/p/linked.so", library.bytes())
        .write(&format!("d/{HOSTILE}.whl"), "")
        .write(
            "d/p-1.dist-info/METADATA",
            format!("Name: p\nVersion: {in_line}\n"),
        )
        .write(
            &format!("src/{HOSTILE}/Dockerfile"),
            format!("ARG GPU_TARGETS=gfx924 # {in_line}\n"),
        )
        .write(
            "log",
            format!("{in_line} HIP error: invalid device function {in_line}\n"),
        )
        .write("bad.toml", r#""\u001b[2J\nforged" = 1"#)
        .write(
            "bad.json",
            serde_json::json!({"kind": "rocmkit-snapshot", "schema": 1, "installs": HOSTILE})
                .to_string(),
        )
        .sh("tar -cf d.tar d");
    for args in [
        "check d --gpu gfx1201 --rocm 7.2",
        "check d.tar --gpu gfx1201",
        "check d --expect gfx1201",
        "inspect d",
        "inspect --kernels d.tar",
        "lint src",
        "lint src --format github",
        "explain log",
        "targets @a --config bad.toml",
        "doctor --machine bad.json",
    ] {
        let more = [
            "-v",
            if args.contains("--format") {
                "-v"
            } else {
                "--json"
            },
        ];
        for flag in more {
            let args = Vec::from_iter(args.split(' ').chain([flag]));
            assert!(is_shown_as_text(&scratch, &args, &[]), "{args:?}");
        }
    }
}

/// Appends the text to each string that still gives a snapshot then.
fn spoil(whole: &mut Value, place: String) {
    let places = match whole.pointer(&place).unwrap() {
        Value::Object(fields) => Vec::from_iter(
            fields
                .keys()
                .map(|it| it.replace('~', "~0").replace('/', "~1")),
        ),
        Value::Array(items) => Vec::from_iter((0..items.len()).map(|it| it.to_string())),
        Value::String(text) if !place.starts_with("/kernel") => {
            let mut other = whole.clone();
            *other.pointer_mut(&place).unwrap() = format!("{text}{HOSTILE}").into();
            if rocmkit_scan::machine::Snapshot::from_json(other.to_string().as_bytes()).is_ok() {
                *whole = other;
            }
            return;
        }
        _ => return,
    };
    places
        .iter()
        .for_each(|it| spoil(whole, format!("{place}/{it}")));
}

#[test]
fn in_a_machine_its_variables_and_its_snapshot() {
    let (host, scratch) = (Host::with(&[RX_7900_XTX]), Scratch::new());
    let rocm = format!("/opt/{HOSTILE}");
    host.install(&rocm[1..], "6.4.1");
    for file in [
        "proc/sys/kernel/osrelease",
        "sys/module/amdgpu/version",
        "opt/x/.info/version",
    ] {
        host.write(file, HOSTILE);
    }
    for file in [
        "product_name",
        "mem_info_vram_total",
        "current_compute_partition",
        "current_memory_partition",
    ] {
        RX_7900_XTX.set(host.path(), file, HOSTILE);
    }
    let list = format!("0,{HOSTILE}");
    let variables = [
        ("ROCM_PATH", &*rocm),
        ("ROCM_HOME", HOSTILE),
        ("LD_LIBRARY_PATH", &rocm),
        ("ROCBLAS_TENSILE_LIBPATH", HOSTILE),
        ("HIP_VISIBLE_DEVICES", &list),
        ("HSA_OVERRIDE_GFX_VERSION_7", HOSTILE),
    ];
    let root = host.path().to_str().unwrap();
    let mut snapshot = Run::of(command(["snapshot", "--root", root]).envs(variables)).json();
    spoil(&mut snapshot, String::new());
    scratch
        .write("node.json", snapshot.to_string())
        .write("log", "HIP error: invalid device function\n")
        .copy("blas.so", "blas.so");
    for args in [
        "check blas.so",
        "check blas.so --json",
        "doctor",
        "doctor --keep-names",
        "doctor --json",
        "doctor --format markdown",
        "devices --all",
        "devices --topology",
        "devices --json",
        "snapshot",
        "rocm",
        "rocm --json",
        "explain log",
        "targets native",
    ] {
        for machine in [["--root", root], ["--machine", "node.json"]] {
            let all = Vec::from_iter(args.split(' ').chain(machine).chain(["-v"]));
            let is_shown = is_shown_as_text(&scratch, &all, &variables);
            assert!(
                is_shown || args.starts_with("explain") || args.starts_with("targets"),
                "{all:?}"
            );
        }
    }
}
