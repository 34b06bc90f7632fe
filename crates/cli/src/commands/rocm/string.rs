//! What a version string means.

use anyhow::Context;
use rocm_version::{HipVersion, Release, ReleaseLine, RocmVersion, Status, Version};
use serde_json::json;

use crate::ui::{BOLD, Exit, Ui, paint};

/// How much of a refused string an error repeats.
const MAX_QUOTED_CHARS: usize = 80;

pub(super) fn run(text: &str, ui: &mut Ui) -> anyhow::Result<Exit> {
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
