//! What a version string means.

use rocm_version::{HipVersion, Release, ReleaseLine, RocmVersion, Status, Version};
use rocmkit_api::Outcome;

use crate::ui::{BOLD, Ui, paint};

pub(super) fn run(text: &str, ui: &mut Ui) -> anyhow::Result<Outcome> {
    let answer = rocmkit_api::version(text)?;
    ui.answer(&answer, |ui| match answer.parsed {
        Version::Rocm(rocm) => describe_rocm(rocm, ui),
        Version::Hip(hip) => ui.line(format!("{}: {}", paint(BOLD, answer.parsed), origin(hip))),
    })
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

pub(super) fn origin(hip: HipVersion) -> String {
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
