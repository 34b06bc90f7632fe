//! Which of the packages given together matter to the others. Leaving the rest out keeps the work linear.

use std::collections::{HashMap, HashSet};

use crate::knowledge::Library;
use crate::{Artifact, ArtifactKind, CodeRole, Member, Package};

/// The installer that takes it. Packages for one installer that are given together are installed together.
pub(super) fn installer(artifact: &Artifact) -> Option<&'static str> {
    match artifact.kind {
        ArtifactKind::Wheel => Some("pip"),
        ArtifactKind::Archive if artifact.path.ends_with(".deb") => Some("dpkg"),
        ArtifactKind::Archive if artifact.path.ends_with(".rpm") => Some("rpm"),
        ArtifactKind::Archive if artifact.path.ends_with(".conda") => Some("conda"),
        _ => None,
    }
}

/// What two builds of one package have in common, so that they cannot be installed together.
pub(super) fn claims(artifact: &Artifact) -> Vec<&String> {
    match artifact.kind {
        ArtifactKind::Wheel => artifact.packages.iter().flat_map(|it| &it.name).collect(),
        _ => Vec::from_iter(
            artifact
                .members
                .iter()
                .filter(|it| !it.is_outside)
                .flat_map(|it| it.names.first()),
        ),
    }
}

/// The artifacts that have something that a rule could look for on another wheel's behalf, with `true`,
/// and those that only take the place of another build of their package.
pub(super) fn that_matter(artifacts: &[Artifact]) -> Vec<(&Artifact, bool)> {
    let wheels = || artifacts.iter().filter(|it| installer(it).is_some());
    let needs = wheels().flat_map(|it| &it.members).flat_map(|it| &it.needs);
    let needed: HashSet<_> = needs.map(|it| it.name.to_ascii_lowercase()).collect();
    let packages = wheels().flat_map(|it| &it.packages);
    let required: HashSet<_> = packages.flat_map(|it| &it.requires).collect();

    let is_loaded =
        |name: &String| needed.contains(&name.to_ascii_lowercase()) || Library::of(name).is_some();
    let serves = |member: &Member| {
        member.names.iter().any(is_loaded)
            || member.kpack.is_some()
            || member
                .code
                .iter()
                .any(|it| matches!(it.role, CodeRole::Kpack(_)))
    };
    // A device package matters even if it is an empty placeholder.
    let is_named = |package: &Package| {
        let name = package.name.as_ref();
        name.is_some_and(|it| it == "torch" || it.contains("-device-") || required.contains(it))
    };
    let is_shared = |it: &Artifact| {
        !it.kernel_folders.is_empty()
            || it.packages.iter().any(is_named)
            || it.members.iter().any(serves)
    };
    let mut claimed: HashMap<_, usize> = HashMap::new();
    for name in wheels().flat_map(claims) {
        *claimed.entry(name).or_default() += 1;
    }
    let has_rival = |it: &Artifact| claims(it).iter().any(|name| claimed[name] > 1);
    let all = wheels().map(|it| (it, is_shared(it)));
    all.filter(|it| it.1 || has_rival(it.0)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{GpuCode, Machine, Need, Verdict};

    #[test]
    fn a_wheel_is_judged_with_what_it_loads_from_another() {
        let wheel = |name: &str, target: &str, needs: &[&str]| Artifact {
            kind: ArtifactKind::Wheel,
            members: vec![Member {
                names: vec![name.to_owned()],
                needs: needs.iter().copied().map(Need::new).collect(),
                code: vec![GpuCode::new(CodeRole::Bundle, [target.parse().unwrap()])],
                ..Member::default()
            }],
            ..Artifact::default()
        };
        let wheels = [
            wheel("user.so", "gfx1100", &["libk.so"]),
            wheel("libk.so", "gfx942", &[]),
            wheel("apart.so", "gfx1100", &[]),
        ];
        let gpu: gfx_arch::Gpu = "gfx1100".parse().unwrap();
        let report = crate::check(&wheels, &Machine::default().with_devices([gpu]));
        let verdicts: Vec<_> = report.artifacts().iter().map(|it| it.verdict()).collect();
        assert_eq!(verdicts, [Verdict::No, Verdict::No, Verdict::Yes]);
    }
}
