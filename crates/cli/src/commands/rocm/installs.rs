//! The installs on a machine.

use std::path::{Path, PathBuf};

use rocm_version::{Install, Installs, ReleaseLine, RocmVersion};
use serde_json::{Value, json};

use super::string::origin;
use crate::ui::{BOLD, DIM, Exit, GREEN, Ui, escape, paint};

pub(super) fn run(found: &Installs, ui: &mut Ui) -> anyhow::Result<Exit> {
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

pub(super) fn release_name(release: Option<RocmVersion>) -> String {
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
