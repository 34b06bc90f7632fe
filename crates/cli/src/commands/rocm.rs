//! `rocmkit rocm`.

mod snapshot;

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use rocm_version::{
    Folder, HipVersion, Install, Installs, Release, ReleaseLine, RocmVersion, Search, Status,
    Version,
};
use serde_json::{Value, json};

use crate::ui::{BOLD, DIM, Exit, GREEN, Ui, escape, paint};

/// More than any tool prints about its version.
const MAX_INPUT_BYTES: u64 = 1 << 20;
/// How much of a refused string an error repeats.
const MAX_QUOTED_CHARS: usize = 80;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A version, file name, package name or tool output; `-` reads it from standard input
    string: Option<String>,
    /// Look for installs under DIR instead of on this machine
    #[arg(long, value_name = "DIR", conflicts_with = "string")]
    root: Option<PathBuf>,
    /// List the installs in a file that `rocmkit snapshot` wrote
    #[arg(long, value_name = "FILE", conflicts_with_all = ["string", "root"])]
    machine: Option<PathBuf>,
}

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Exit> {
    if let Some(path) = &args.machine {
        return snapshot::run(path, ui);
    }
    match (args.string.as_deref(), &args.root) {
        (Some("-"), _) => {
            let mut bytes = Vec::new();
            io::stdin()
                .take(MAX_INPUT_BYTES)
                .read_to_end(&mut bytes)
                .context("cannot read standard input")?;
            string(&rocm_version::decode(&bytes), ui)
        }
        (Some(text), _) => string(text, ui),
        (None, Some(root)) => {
            ensure!(root.is_dir(), "--root {}: no such folder", root.display());
            installs(
                &Search::new(&Folder::new(root))
                    .vars(std::env::vars_os())
                    .run(),
                ui,
            )
        }
        (None, None) => installs(&Search::host().run(), ui),
    }
}

fn string(text: &str, ui: &mut Ui) -> anyhow::Result<Exit> {
    let version: Version = text.parse().with_context(|| {
        let start: String = text.trim().chars().take(MAX_QUOTED_CHARS).collect();
        format!("cannot read `{start}` as a ROCm or HIP version")
    })?;
    match (version, ui.wants_json()) {
        (Version::Rocm(rocm), true) => ui.json(&json!({
            "kind": "rocm",
            "major": rocm.major(),
            "minor": rocm.minor(),
            "patch": rocm.patch(),
            "version": rocm,
            "releases": version.lines(),
            "exact_releases": rocm.release().map(Release::version).as_slice(),
            "prerelease": rocm.prerelease().is_some(),
            "newer_than_known": rocm.is_newer_than_known(),
            "hip": rocm.hip().map(|hip| hip.to_string()),
        }))?,
        (Version::Hip(hip), true) => ui.json(&json!({
            "kind": "hip",
            "major": hip.major(),
            "minor": hip.minor(),
            "patch": hip.patch(),
            "version": hip.to_string(),
            "releases": version.lines(),
            "exact_releases": hip.origin().releases().map(Release::version).collect::<Vec<_>>(),
            "prerelease": hip.origin().is_nightly(),
            "newer_than_known": hip.is_newer_than_known(),
            "commit": hip.commit(),
        }))?,
        (Version::Rocm(rocm), false) => describe_rocm(rocm, ui),
        (Version::Hip(hip), false) => {
            ui.line(format_args!("{}: {}", paint(BOLD, version), origin(hip)))
        }
    }
    Ok(Exit::Yes)
}

fn describe_rocm(rocm: RocmVersion, ui: &mut Ui) {
    let newest = ReleaseLine::newest();
    let releases = rocm.line().releases();
    let meaning = match rocm.status() {
        Status::NewerThanKnown => {
            format!("newer than known (the newest known release is {newest})")
        }
        Status::OlderThanKnown => "older than the known releases".to_owned(),
        Status::Renumbered(line) => format!("a number of nightlies only; they became ROCm {line}"),
        Status::NeverExisted => "no such release exists".to_owned(),
        _ if rocm.prerelease().is_some() => {
            format!("a build leading up to {}", rocm.without_prerelease())
        }
        Status::UnlistedPatch => format!("a patch release of {} that is not listed", rocm.line()),
        _ => match rocm.release() {
            Some(release) => release
                .date()
                .map_or("released".to_owned(), |date| format!("released {date}")),
            None => either(releases.iter().map(Release::version)),
        },
    };
    ui.line(format_args!(
        "{}: {meaning}",
        paint(BOLD, Version::Rocm(rocm))
    ));
    let release = rocm.release().or(releases.first());
    let facts = [
        ("HIP", rocm.hip().map(|hip| hip.to_string())),
        (
            "LLVM",
            release
                .and_then(Release::llvm_major)
                .map(|llvm| llvm.to_string()),
        ),
        (
            "stream",
            release.map(|release| release.stream().name().to_owned()),
        ),
        (
            "source",
            rocm.release()
                .filter(|_| ui.verbose())
                .map(|release| release.source().to_owned()),
        ),
    ];
    for (name, value) in facts {
        if let Some(value) = value {
            ui.line(format_args!("  {name:<7} {value}"));
        }
    }
}

fn origin(hip: HipVersion) -> String {
    let origin = hip.origin();
    let lines = either(origin.lines().iter());
    if origin.releases().next().is_some() {
        format!("ROCm {}", either(origin.releases().map(Release::version)))
    } else if origin.is_nightly() {
        format!("a nightly of ROCm {lines}")
    } else if hip.is_newer_than_known() {
        format!(
            "newer than known (the newest known release is ROCm {})",
            ReleaseLine::newest()
        )
    } else if origin.lines().is_empty() {
        "no known ROCm release has it".to_owned()
    } else if hip.patch().is_some() {
        format!("ROCm {lines}, though not the build of a listed release")
    } else {
        format!("ROCm {lines}")
    }
}

/// `a, b or c`.
fn either(items: impl Iterator<Item = impl ToString>) -> String {
    let items: Vec<_> = items.map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} or {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

fn installs(found: &Installs, ui: &mut Ui) -> anyhow::Result<Exit> {
    for problem in found.problems() {
        ui.warning(problem);
    }
    let in_use = found.in_use();
    let reason = |index| {
        in_use
            .filter(|_| index == 0)
            .map(|(_, reason)| reason.to_string())
    };
    let installs = found.all().iter().enumerate();
    if ui.wants_json() {
        let installs: Vec<_> = installs
            .map(|(index, install)| install_json(install, reason(index)))
            .collect();
        let problems: Vec<_> = found.problems().iter().map(ToString::to_string).collect();
        ui.json(&json!({ "installs": installs, "problems": problems }))?;
    } else if found.all().is_empty() {
        ui.line(paint(BOLD, "no ROCm install found"));
        ui.line("  if there is one in an unusual place, set ROCM_PATH to its root");
    } else {
        for (index, install) in installs {
            if index > 0 {
                ui.line("");
            }
            describe_install(install, reason(index), ui);
        }
    }
    Ok(if found.all().is_empty() {
        Exit::No
    } else {
        Exit::Yes
    })
}

/// The file that gives the release: its own, or HIP's.
fn release_file(install: &Install) -> Option<&Path> {
    install.release()?;
    install
        .rocm()
        .map(|rocm| rocm.file())
        .or(install.hip().map(|hip| hip.file()))
}

fn install_json(install: &Install, reason: Option<String>) -> Value {
    let texts = |paths: &[PathBuf]| {
        paths
            .iter()
            .map(|path| path.display().to_string())
            .collect::<Vec<_>>()
    };
    json!({
        "root": install.root().to_string_lossy(),
        "rocm": install.release(),
        "hip": install.hip().map(|hip| hip.version().to_string()),
        "kind": install.kind().name(),
        "in_use": reason.is_some(),
        "reason": reason,
        "rocm_file": release_file(install).map(Path::to_string_lossy),
        "rocm_from_hip": install.rocm().is_none() && install.release().is_some(),
        "hip_file": install.hip().map(|hip| hip.file().to_string_lossy()),
        "library_dirs": texts(install.library_dirs()),
        "rocblas_dirs": texts(install.rocblas_dirs()),
        "hipblaslt_dirs": texts(install.hipblaslt_dirs()),
        "device_library_dir": install.device_library_dir().map(Path::to_string_lossy),
    })
}

fn release_name(release: Option<RocmVersion>) -> String {
    release.map_or("ROCm of unknown version".to_owned(), |rocm| {
        format!("ROCm {rocm}")
    })
}

fn describe_install(install: &Install, reason: Option<String>, ui: &mut Ui) {
    let name = release_name(install.release());
    let state = reason.map_or(paint(DIM, "not in use"), |reason| {
        format!("{}, as {reason}", paint(GREEN, "in use"))
    });
    let root = install.root().to_string_lossy();
    ui.line(format_args!(
        "{} at {} ({}): {state}",
        paint(BOLD, name),
        escape(&root),
        install.kind()
    ));

    let from = |file: &Path| format!("from {}", file.display());
    let rocm = match (install.rocm(), install.hip()) {
        (Some(rocm), _) => format!("{} {}", rocm.version(), from(rocm.file())),
        (None, Some(hip)) => format!("not stated; its HIP is that of {}", origin(hip.version())),
        (None, None) => "not stated".to_owned(),
    };
    let hip = install.hip().map_or("not stated".to_owned(), |hip| {
        format!("{} {}", hip.version(), from(hip.file()))
    });
    let mut rows = vec![("ROCm", rocm), ("HIP", hip)];
    if install
        .release()
        .is_some_and(RocmVersion::is_newer_than_known)
    {
        rows.push((
            "note",
            format!(
                "newer than known (the newest known release is {})",
                ReleaseLine::newest()
            ),
        ));
    }
    if ui.verbose() {
        let device_libraries = install.device_library_dir().map(Path::to_owned);
        for (name, dirs) in [
            ("libraries", install.library_dirs()),
            ("rocBLAS", install.rocblas_dirs()),
            ("hipBLASLt", install.hipblaslt_dirs()),
            ("kpack", install.kpack_dirs()),
            ("bitcode", device_libraries.as_slice()),
        ] {
            rows.extend(dirs.iter().map(|dir| (name, dir.display().to_string())));
        }
    }
    let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    for (name, value) in rows {
        ui.line(format_args!("  {name:<width$}  {}", escape(&value)));
    }
}
