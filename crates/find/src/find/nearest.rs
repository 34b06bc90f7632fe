//! What to do when nothing fits.

use pep508_rs::Requirement;
use rocmkit_api::find::NOTHING_FITS;
use rocmkit_compat::knowledge::{Project, describe_lines};
use rocmkit_compat::{Finding, Machine};

use super::search::Log;
use super::table::from_source;
use crate::error::Result;
use crate::resolve::Resolver;

/// The newest builds with their causes, and the nearest choices: another ROCm or Python, an override, a build from source.
pub(super) fn nothing_fits(
    resolver: &Resolver,
    wanted: &[Requirement],
    log: &Log,
    machine: &Machine,
) -> Result<Finding> {
    let names = Vec::from_iter(wanted.iter().map(|it| it.name.as_ref()));
    let mut finding = Finding::error(
        NOTHING_FITS,
        format!("no build of {} will run", names.join(" with ")),
    );
    let mut causes = Vec::from_iter(
        log.skipped
            .iter()
            .map(|it| format!("{} {}: {}", it.name, it.version, it.cause)),
    );
    causes.splice(..0, resolver.obstacle.take().filter(|_| causes.is_empty()));
    causes.splice(
        ..0,
        log.gave_up
            .then(|| "older versions were not read: name one, as in NAME<2, to go on".to_owned()),
    );

    let mut choices = Vec::new();
    let with_other_rocm = log
        .rejected
        .iter()
        .find(|it| !it.report.rocm_releases().is_empty());
    choices.extend(with_other_rocm.map(|it| {
        let (file, lines) = (&it.picks[0].file, describe_lines(it.report.rocm_releases()));
        format!(
            "use ROCm {lines}, with which {} {} runs",
            file.name, file.version
        )
    }));
    for name in &names {
        let files = resolver.catalog.files(name)?;
        if files.iter().all(|it| it.link.is_yanked) {
            causes.push(format!("every file of {name} is yanked"));
        }
        let has_none = !resolver.installable(name)?.iter().any(|it| it.is_wheel());
        if let Some(newest) = files
            .iter()
            .filter(|it| has_none && it.is_wheel() && !it.link.is_yanked)
            .max_by_key(|it| &it.version)
        {
            choices.push(format!(
                "use a Python and system that it has a wheel for, such as {}",
                newest.link.address.file_name()
            ));
        }
    }
    let is_published = |name: &str| Project::of_package(name).is_some();
    let mut involved = names
        .iter()
        .copied()
        .chain(log.skipped.iter().map(|it| it.name.as_str()));
    if involved.any(is_published)
        && resolver
            .catalog
            .indexes
            .iter()
            .all(|it| it.publisher.is_none())
    {
        choices.push(
            "leave out --index-url and --find-links, to search the publishers' indexes".to_owned(),
        );
    }
    choices.push(from_source(&names, machine));
    finding = causes
        .into_iter()
        .fold(finding, Finding::with_evidence)
        .with_fix(choices.join("; or "));
    let stopgap = log.rejected.iter().find_map(|it| {
        let (file, stopgap) = (
            &it.picks[0].file,
            it.report.findings().iter().find_map(Finding::stopgap)?,
        );
        Some(format!("{} {} with {stopgap}", file.name, file.version))
    });
    Ok(stopgap.into_iter().fold(finding, Finding::with_stopgap))
}
