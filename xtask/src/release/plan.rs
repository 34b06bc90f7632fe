//! Which crates a release changes, and to which versions.

use std::fmt;

use semver::Version;

use crate::packages::Package;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Level {
    /// Tag the version that it has, for a crate's first release
    First,
    Patch,
    /// Before 1.0, this is the level that may break users
    Minor,
    Major,
}

/// One crate's release.
pub(super) struct Step<'a> {
    pub(super) package: &'a Package,
    pub(super) next: Version,
    /// The crate whose release forces this one.
    follows: Option<&'a str>,
}

/// The releases in the order of publication. `packages` has each after all that it uses.
///
/// A compatible release stands alone. After a breaking one, each crate that uses it must follow, or
/// users would get two copies of it. That breaks a library too, as it exposes its siblings' types.
pub(super) fn plan<'a>(
    packages: &'a [Package],
    package: &'a Package,
    level: Level,
) -> Vec<Step<'a>> {
    let mut steps = vec![Step {
        package,
        next: bump(&package.version, level),
        follows: None,
    }];
    for package in packages {
        if let Some(cause) = steps
            .iter()
            .find(|it| it.breaks() && package.uses(&it.package.name))
        {
            let level = match (package.is_library(), package.version.major) {
                (false, _) => Level::Patch,
                (true, 0) => Level::Minor,
                (true, _) => Level::Major,
            };
            let follows = Some(cause.package.name.as_str());
            steps.push(Step {
                package,
                next: bump(&package.version, level),
                follows,
            });
        }
    }
    steps
}

fn bump(version: &Version, level: Level) -> Version {
    let Version {
        major,
        minor,
        patch,
        ..
    } = *version;
    match level {
        Level::First => version.clone(),
        Level::Patch => Version::new(major, minor, patch + 1),
        Level::Minor => Version::new(major, minor + 1, 0),
        Level::Major => Version::new(major + 1, 0, 0),
    }
}

impl Step<'_> {
    /// Whether cargo holds the new version incompatible with the old one.
    pub(super) fn breaks(&self) -> bool {
        let old = semver::VersionReq::parse(&self.package.version.to_string());
        !old.is_ok_and(|old| old.matches(&self.next))
    }
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} {} -> {}",
            self.package.name, self.package.version, self.next
        )?;
        self.follows
            .map_or(Ok(()), |cause| write!(f, ", to follow {cause}"))
    }
}
