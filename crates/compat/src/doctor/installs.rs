//! The ROCm installs, and the variables that choose among them.

use super::{Report, codes, shell_word};
use crate::knowledge::Library;
use crate::permission::{could_not_look, is_denied};
use crate::{
    Finding, InstallSetup, InstalledRocm, Machine, Os, Rocm, RocmSetup, Severity, Unreadable,
    fitness,
};

const NEEDS_NONE: &str =
    "software that brings its own, such as PyTorch's wheels or ollama, needs none";

/// A report without names has `~` for the home folder, which a shell expands only outside quotes.
fn shell_path(path: &str) -> String {
    match path.strip_prefix("~/") {
        Some(rest) => format!("~/{}", shell_word(rest)),
        None => shell_word(path),
    }
}

/// The command that makes a variable name the folder `root`.
fn point(machine: &Machine, variable: &str, root: &str) -> String {
    match machine.os() {
        Os::Windows => machine
            .shell()
            .set(variable, &fitness::windows::spelled(root)),
        _ => format!("export {}={}", shell_word(variable), shell_path(root)),
    }
}

fn describe(install: &InstallSetup) -> String {
    match install.version {
        Some(version) => format!("ROCm {version} in {}", install.root),
        None => format!("the ROCm in {}", install.root),
    }
}

pub(super) fn examine(machine: &Machine, report: &mut Report) {
    if let Some(rocm) = machine.release().filter(|rocm| rocm.is_newer_than_known()) {
        let finding = Finding::note(
            codes::ROCM_VERSION_UNKNOWN,
            format!("ROCm {rocm} is newer than this rocmkit knows"),
        );
        report.add(
            finding
                .with_evidence("its support and known issues were not looked up")
                .with_fix("upgrade rocmkit"),
        );
    }
    if let Rocm::Installed(install) = machine.rocm() {
        damage(install, report);
    }
    let Some(setup) = machine.rocm_setup() else {
        return;
    };
    let is_windows = machine.os() == Os::Windows;
    let in_use = setup
        .installs
        .first()
        .filter(|_| matches!(machine.rocm(), Rocm::Installed(_)));
    for bad in &setup.bad_variables {
        let (variable, value) = (&bad.name, &bad.value);
        let what = if bad.folder_exists {
            "holds no ROCm"
        } else {
            "does not exist"
        };
        let root =
            in_use.filter(|_| ["ROCM_PATH", "ROCM_HOME", "HIP_PATH"].contains(&variable.as_str()));
        let finding = Finding::error(
            codes::PATH_VARIABLE_INVALID,
            format!("{variable} names a folder that {what}"),
        )
        .with_evidence(format!(
            "{variable}={}",
            if is_windows {
                fitness::windows::spelled(value)
            } else {
                shell_path(value)
            }
        ));
        report.add(
            finding.with_fix(root.map_or(machine.shell().unset(variable), |it| {
                point(machine, variable, &it.root)
            })),
        );
    }
    let Some(in_use) = in_use else {
        let finding =
            Finding::note(codes::NO_ROCM, "no ROCm install is in use").with_evidence(NEEDS_NONE);
        return report.add(match setup.installs.first() {
            Some(unused) => finding
                .with_evidence(format!("nothing selects {}", describe(unused)))
                .with_fix(point(
                    machine,
                    if is_windows { "HIP_PATH" } else { "ROCM_PATH" },
                    &unused.root,
                )),
            None => finding.with_fix(match fitness::platform(machine).word() {
                "linux" => "see which release suits the GPU: rocmkit matrix".to_owned(),
                os => format!("see which release suits the GPU: rocmkit matrix --os {os}"),
            }),
        });
    };
    // The HIP SDK may leave the runtime to the driver.
    if fitness::lacks_hip(machine.rocm()) && !is_windows {
        let message = format!("{} has no HIP runtime", describe(in_use));
        report.add(
            Finding::note(codes::NO_ROCM, message)
                .with_evidence(NEEDS_NONE)
                .with_fix("install the package of this ROCm that holds libamdhip64"),
        );
    } else {
        report.pass(format!("{} is in use", describe(in_use)));
    }
    if in_use.version.is_none() || !setup.unreadable.is_empty() {
        let (severity, message) = match in_use.version {
            None => (
                Severity::Warning,
                format!("the release of {} is not known", describe(in_use)),
            ),
            Some(_) => (Severity::Note, "a version file cannot be read".to_owned()),
        };
        let finding = Finding::new(codes::ROCM_VERSION_UNKNOWN, severity, message);
        report.add(
            setup
                .unreadable
                .iter()
                .fold(finding, Finding::with_evidence)
                .with_fix("rocmkit rocm --verbose"),
        );
    }
    // Putting an install first does not help while it has no HIP.
    if !fitness::lacks_hip(machine.rocm()) {
        shadowing(machine, setup, in_use, report);
    }
    if in_use.device_libraries == Some(false) {
        device_libraries(in_use, is_windows, report);
    }
}

/// Takes back what was said to be missing, if there is a place that this user may not read.
pub(super) fn allow_for_closed(machine: &Machine, report: &mut Report) {
    let folders = Vec::from_iter(machine.rocm_setup().into_iter().flat_map(|it| &it.closed));
    let files = match machine.rocm() {
        Rocm::Installed(install) => {
            Vec::from_iter(install.unreadable.iter().filter(|it| is_denied(&it.cause)))
        }
        _ => Vec::new(),
    };
    if folders.is_empty() && files.is_empty() {
        return;
    }
    let lacks = [
        codes::NO_ROCM,
        codes::ROCBLAS_NO_KERNELS,
        codes::OVERRIDE_NEEDED,
        codes::DEVICE_LIBRARIES_MISSING,
        codes::UNREADABLE,
    ];
    report.findings.retain(|it| !lacks.contains(&it.code()));
    let finding = could_not_look(
        codes::FOLDER_NOT_SEEN,
        "this user may not read all of ROCm",
        &folders,
    );
    report.add(
        files
            .iter()
            .map(ToString::to_string)
            .fold(finding, Finding::with_evidence),
    );
}

fn damage(install: &InstalledRocm, report: &mut Report) {
    let Some(first) = install.unreadable.first() else {
        return;
    };
    let is_rocblas = |it: &Unreadable| Library::of(&it.path).is_some_and(Library::reaches_rocblas);
    let what = if install.unreadable.iter().all(is_rocblas) {
        "rocBLAS"
    } else {
        "HIP runtime"
    };
    let message = format!("the {what} in {} cannot be loaded", install.root);
    let finding = Finding::error(codes::UNREADABLE, message).with_path(&first.path);
    let causes = install.unreadable.iter().map(ToString::to_string);
    report.add(
        causes
            .fold(finding, Finding::with_evidence)
            .with_fix("reinstall this ROCm"),
    );
}

fn shadowing(machine: &Machine, setup: &RocmSetup, in_use: &InstallSetup, report: &mut Report) {
    let differs = |other: &&InstallSetup| {
        !other.selected_by.is_empty()
            && (other.version != in_use.version || other.version.is_none())
    };
    let others: Vec<_> = setup.installs[1..].iter().filter(differs).collect();
    if others.is_empty() {
        return;
    }
    // An environment, or an install on the loader's path, wins over the defaults at run time too.
    let has = |install: &InstallSetup, names: &[&str]| {
        install
            .selected_by
            .iter()
            .any(|name| names.contains(&name.as_str()))
    };
    let by_default =
        |other: &&InstallSetup| other.selected_by.iter().all(|name| name.starts_with('/'));
    let deliberate = has(in_use, &["LD_LIBRARY_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"])
        && others.iter().all(by_default);
    let severity = if deliberate {
        Severity::Note
    } else {
        Severity::Warning
    };
    let finding = Finding::new(
        codes::INSTALLS_SHADOWED,
        severity,
        format!("{} shadows another install", describe(in_use)),
    );
    let line = |install: &InstallSetup| {
        format!(
            "{} is selected by {}",
            describe(install),
            install.selected_by.join(" and ")
        )
    };
    let finding = [in_use]
        .into_iter()
        .chain(others.iter().copied())
        .map(line)
        .fold(finding, Finding::with_evidence);
    let finding = match others.iter().any(|it| it.kind == "distribution") {
        true => finding.with_evidence(
            "a compiler can still take the headers in /usr/include: before you build, remove the distribution's HIP packages",
        ),
        false => finding,
    };

    let mut fix: Vec<_> = ["ROCM_HOME", "HIP_PATH"]
        .into_iter()
        .filter(|name| others.iter().any(|other| has(other, &[name])))
        .map(|name| machine.shell().unset(name))
        .collect();
    if machine.os() == Os::Windows {
        fix.push(fitness::windows::onto_path(
            machine.shell(),
            &format!("{}/bin", in_use.root),
        ));
        return report.add(finding.with_fix(fix.join(machine.shell().then())));
    }
    let root = shell_path(&in_use.root);
    fix.push(format!(
        "export ROCM_PATH={root} PATH={root}/bin:\"$PATH\" LD_LIBRARY_PATH={root}/lib\"${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}\""
    ));
    report.add(finding.with_fix(fix.join("; ")));
}

fn device_libraries(install: &InstallSetup, is_windows: bool, report: &mut Report) {
    let fix = match install.kind.as_str() {
        _ if is_windows => "install it again, with its compiler",
        "classic" | "distribution" => {
            "install the package rocm-device-libs: sudo apt install rocm-device-libs"
        }
        "conda" => "conda install -c conda-forge rocm-device-libs",
        _ => {
            "export HIP_DEVICE_LIB_PATH=\"$(dirname \"$(find / -name ocml.bc -print -quit 2>/dev/null)\")\""
        }
    };
    // Where ROCm comes in small packages, having just the runtime is ordinary.
    let runtime_only = install.compiler != Some(true)
        && (is_windows
            || ["distribution", "conda", "spack", "nix"].contains(&install.kind.as_str()));
    let severity = if runtime_only {
        Severity::Note
    } else {
        Severity::Warning
    };
    let finding = Finding::new(
        codes::DEVICE_LIBRARIES_MISSING,
        severity,
        format!("{} has no device libraries", describe(install)),
    );
    report.add(
        finding
            .with_evidence(
                "no amdgcn/bitcode folder with ocml.bc was found, so HIP source will not compile",
            )
            .with_fix(fix),
    );
}

#[cfg(test)]
#[test]
fn a_damaged_runtime_is_an_error() {
    let library = "/opt/rocm/lib/libamdhip64.so.7";
    let install = InstalledRocm {
        unreadable: vec![Unreadable::new(library, "it is cut short")],
        ..Default::default()
    };
    let report = super::examine(&Machine::default().with_rocm(install));
    let first = &report.findings()[0];
    assert_eq!(
        (first.code(), first.severity(), first.path()),
        (codes::UNREADABLE, Severity::Error, Some(library))
    );
}
