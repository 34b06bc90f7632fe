//! The libraries that are loaded from the machine's ROCm need code for the device too, and each other.

use std::collections::BTreeSet;

use super::guards::is_optional;
use crate::check::case::{Case, Group};
use crate::check::world::PackageId;
use crate::check::{Verdict, codes, runtime};
use crate::knowledge::Library;
use crate::{Finding, InstalledRocm, Rocm, words};

/// The names that the group leaves to the install, and all that those need in turn.
fn reached<'a>(group: &Group<'a>, install: &'a InstalledRocm) -> BTreeSet<&'a str> {
    let edges = group.nodes.iter().flat_map(|node| &node.edges);
    let left = edges.filter(|edge| edge.provider.is_none());
    let mut waiting: Vec<_> = left.map(|edge| edge.need.name.as_str()).collect();
    let mut names = BTreeSet::new();
    while let Some(name) = waiting.pop() {
        if let Some(contents) = install.contents.get(name)
            && names.insert(name)
        {
            waiting.extend(contents.needs.iter().map(String::as_str));
        }
    }
    names
}

impl<'a> Case<'a> {
    pub(in crate::check) fn installed_code(&mut self, group: &Group<'a>) {
        let Rocm::Installed(install) = self.rocm else {
            return;
        };
        let (mut bare, mut built, mut verdict) = (Vec::new(), Vec::new(), Verdict::Yes);
        for name in reached(group, install) {
            self.installed_needs(group.package, install, name);
            let (Some(library), Some(targets)) =
                (Library::of(name), &install.contents[name].targets)
            else {
                continue;
            };
            let runs = || targets.iter().map(|it| it.fit(self.target).runs());
            if is_optional(library) || runs().any(|it| it == Some(true)) {
                continue;
            }
            let is_certain = runs().all(|it| it.is_some());
            if let Some(finding) = self.excuse(library, name) {
                self.remark(group.package, finding);
                continue;
            }
            verdict = verdict.worst(if is_certain {
                Verdict::No
            } else {
                Verdict::Unknown
            });
            bare.push(name);
            built.extend(targets);
        }
        if bare.is_empty() {
            return;
        }
        let (label, wanted) = (runtime::label(self.rocm), self.wanted(&built));
        let how = match verdict {
            Verdict::No => "has no",
            _ => "is not known to have",
        };
        let message = format!("{label} {how} code for {wanted} in {}", bare.join(", "));
        let processor = self.target.processor();
        let finding = Finding::warning(codes::NO_CODE_IN_ROCM, message)
            .with_evidence(format!("built for: {}", words::list(built)))
            .with_fix(format!(
                "install ROCm's packages for {wanted}, or a release that has them (see: rocmkit gpu {processor})"
            ));
        self.add(verdict, group.package, finding);
    }

    /// Only a warning: the loader may find them outside the install.
    fn installed_needs(&mut self, package: PackageId, install: &InstalledRocm, name: &str) {
        let is_absent = |need: &&String| {
            !install.libraries.contains(*need) && !install.contents.contains_key(*need)
        };
        let absent: Vec<_> = install.contents[name]
            .needs
            .iter()
            .filter(is_absent)
            .collect();
        if !absent.is_empty() {
            let (label, absent) = (runtime::label(self.rocm), words::list(absent));
            let message = format!("{label} lacks {absent}, which its {name} needs");
            let finding = Finding::warning(codes::LIBRARY_NOT_FOUND, message)
                .with_fix("install the rest of this ROCm");
            self.remark(package, finding);
        }
    }
}
