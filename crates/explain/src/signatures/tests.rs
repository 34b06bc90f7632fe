use std::process::Command;

use rocmkit_compat::knowledge::KnownIssue;
use rocmkit_compat::{Finding, Machine};

use super::*;
use crate::Log;
use crate::diagnose::LogContext;

/// The example as a log. One whose wording others print too gets a sign of ROCm.
fn example(signature: &Signature) -> String {
    let sign = if signature.needs == Maker::Amd {
        "/opt/rocm/bin\n"
    } else {
        ""
    };
    format!("{sign}{}", signature.example.replace(['«', '»'], ""))
}

#[test]
fn every_row_explains_its_example() {
    let mut wrong = Vec::new();
    for (index, (group, signature)) in all().enumerate() {
        let log = Log::read(example(signature).as_bytes()).unwrap();
        let findings = log.explain(&Machine::default());
        let codes = group.causes().iter().map(|it| it.code).chain([group.code]);
        let first = findings.first().filter(|it| it.fix().is_some());
        let is_right = first.is_some_and(|it| Vec::from_iter(codes).contains(&it.code()));
        if log.seen[index].sightings.is_empty() || !is_right {
            wrong.push(format!(
                "`{}` gave {:?}",
                signature.wording,
                first.map(Finding::message)
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_row_is_seen_wrapped_and_with_no_break_spaces() {
    let mut unseen = Vec::new();
    for (index, (_, signature)) in all().enumerate() {
        let mut text = String::new();
        for line in example(signature).lines() {
            let indented =
                Vec::from_iter(format!("{:50}{line}", "").replace(' ', "\u{a0}").chars());
            for part in indented.chunks(80) {
                text.extend(part.iter().chain(&['\n']));
            }
        }
        if Log::read(text.as_bytes()).unwrap().seen[index]
            .sightings
            .is_empty()
        {
            unseen.push(signature.wording);
        }
    }
    assert_eq!(unseen, [""; 0]);
}

#[test]
fn every_issue_named_exists() {
    for group in groups() {
        if let Meaning::Issue(id) = group.meaning {
            assert!(KnownIssue::by_id(id).is_some(), "{id}");
        }
    }
}

#[rustfmt::skip]
const NOT_ON_WINDOWS: &[&str] = &["sudo ", "export ", "unset H", "unset R", "HSA_OVERRIDE_GFX_VERSION=", "LD_LIBRARY_PATH", "apt ", "$(", "${", "modprobe", "docker run"];
const NOT_ON_LINUX: &[&str] = &["$env:", "%HIP_PATH%", "setx ", "set \""];

/// A line that shows a platform, and what cannot work there.
#[rustfmt::skip]
const PLATFORMS: &[(&str, &[&str])] = &[
    ("D:\\app> run.bat", NOT_ON_WINDOWS),
    ("PS C:\\app> python a.py", NOT_ON_WINDOWS), ("PS C:\\app> python a.py", &["set \"", "%HIP_PATH%", "%PATH%"]),
    ("pytorch version: 2.9.0+rocmsdk20251116\nAMD arch: gfx1032", NOT_ON_WINDOWS),
    ("source=amd_windows.go:138 ollama gpu_type=gfx1031", NOT_ON_WINDOWS),
    ("Ubuntu 24.04, Radeon RX 6600", NOT_ON_LINUX), ("Ubuntu 24.04", &["dnf ", "pacman ", "grubby"]),
    ("Fedora 43", &["apt install", "apt-file", "pacman "]),
    ("Arch Linux", &["apt install", "apt-file", "dnf "]),
    ("/nix/store/a", &["apt install", "dnf ", "pacman "]),
    ("WSL2, Radeon RX 6600", &["modprobe", "--device /dev/kfd", "HSA_OVERRIDE_GFX_VERSION=1", "kernel's command line", "usermod"]),
    ("$ podman run image", &["docker run", "stat -c %g"]),
    ("$ docker run image", &["podman", "keep-groups"]),
    ("Apptainer> python", &["docker run"]),
    ("ollama[12]: starting", &["export HSA_", "export HIP_", "export OLLAMA_"]),
    ("/venv/_rocm_sdk_core/lib", &["ROCM_PATH:-"]),
];

/// Why `fix` would not work when it is pasted.
fn flaw(fix: &str, foreign: &[&str]) -> Option<String> {
    let word = foreign
        .iter()
        .chain(&["$ROCM_PATH", "$USER"])
        .find(|it| fix.contains(**it));
    let drops_path = fix.contains("LD_LIBRARY_PATH=") && !fix.contains(":$LD_LIBRARY_PATH}");
    let flaw = word
        .copied()
        .or(drops_path.then_some("the rest of the path"));
    flaw.map(|it| format!("`{it}` in: {fix}"))
}

#[test]
fn every_fix_fits_every_platform() {
    let (mut wrong, machine) = (std::collections::BTreeSet::new(), Machine::default());
    for (platform, foreign) in PLATFORMS {
        // Each rule, also where no example reaches it.
        let log = Log::read(platform.as_bytes()).unwrap();
        let context = LogContext::new(&log.clues, &machine);
        for group in groups() {
            context.words(group.test);
            for (on, message, fix) in group.causes().iter().map(|it| it.templates()) {
                context.words(message);
                let fix = Some(context.fix(fix)).filter(|_| context.is_on(on));
                wrong.extend(
                    fix.and_then(|it| flaw(&it, foreign))
                        .map(|it| format!("{platform}: {it}")),
                );
            }
        }
        // The fixes that functions write. An example that shows a platform of its own keeps to that.
        for (_, signature) in all().filter(|it| it.0.causes().is_empty()) {
            if ["C:\\", ".dll"]
                .iter()
                .any(|it| signature.example.contains(it))
                && foreign != &NOT_ON_WINDOWS
            {
                continue;
            }
            let text = format!("{platform}\n{}", example(signature));
            for finding in Log::read(text.as_bytes()).unwrap().explain(&machine) {
                wrong.extend(
                    flaw(finding.fix().unwrap(), foreign).map(|it| format!("{platform}: {it}")),
                );
            }
        }
    }
    assert!(wrong.is_empty(), "{}", Vec::from_iter(wrong).join("\n"));
}

#[test]
fn a_shell_runs_the_steps_with_and_without_the_variables() {
    let (log, machine) = (Log::read(&b""[..]).unwrap(), Machine::default());
    let steps = "{prepend LD_LIBRARY_PATH={rocm}/lib}; {set A=\"{rocm}/b\"}";
    let script =
        LogContext::new(&log.clues, &machine).words(steps) + "; echo \"$LD_LIBRARY_PATH $A\"";
    for (variables, expected) in [
        (vec![], "/opt/rocm/lib /opt/rocm/b\n"),
        (
            vec![("ROCM_PATH", "/my rocm"), ("LD_LIBRARY_PATH", "/mpi")],
            "/my rocm/lib:/mpi /my rocm/b\n",
        ),
    ] {
        let mut shell = Command::new("/bin/sh");
        let output = shell
            .env_clear()
            .envs(variables)
            .args(["-uc", &script])
            .output();
        assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap(), expected);
    }
}

#[test]
fn amdsmi_is_built_in_a_copy_of_its_folder() {
    let (log, machine) = (Log::read(&b""[..]).unwrap(), Machine::default());
    let line = LogContext::new(&log.clues, &machine).words("{amdsmi}");
    // Like the real pip, this one writes into the folder that it is given.
    let script = format!(
        r#"TMPDIR=$(mktemp -d); export TMPDIR; trap 'rm -r "$TMPDIR"' EXIT
        ROCM_PATH="$TMPDIR/my rocm"; own="$ROCM_PATH/share/amd_smi"
        mkdir -p "$own"; touch "$own/setup.py"
        pip() {{ touch "$2/build"; ls "$2"; }}
        {line}; echo; ls "$own""#
    );
    let output = Command::new("/bin/sh").args(["-euc", &script]).output();
    let listed = String::from_utf8(output.unwrap().stdout).unwrap();
    assert_eq!(listed, "build\nsetup.py\n\nsetup.py\n");
}
