//! The `Requires-Dist` lines of a Python package (PEP 508).

use pep508_rs::{MarkerEnvironment, Requirement, StringVersion, VersionOrUrl};
use rocmkit_compat::Os;

/// A name as PEP 503 spells it.
pub(super) fn canonical(name: &str) -> String {
    name.trim().to_ascii_lowercase().replace(['_', '.'], "-")
}

fn name(line: &str) -> String {
    let mut words = line.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c));
    canonical(words.next().unwrap_or_default())
}

fn is_extra(line: &str) -> bool {
    line.split_once(';')
        .is_some_and(|(_, marker)| marker.contains("extra"))
}

/// The names that are needed whatever extras were asked for. Old packages have versions that no longer parse.
pub(super) fn names<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    lines.filter(|line| !is_extra(line)).map(name).collect()
}

/// Where a package can be running: on the Python that its folder names, or else on an old and a new one.
pub(super) fn interpreters(site: &str, os: Os) -> Vec<MarkerEnvironment> {
    let named = site
        .rsplit('/')
        .find_map(|it| it.strip_prefix("python").filter(|it| it.contains('.')));
    let (os_name, platform_system, sys_platform, platform_machine) = match os {
        Os::Windows => ("nt", "Windows", "win32", "AMD64"),
        _ => ("posix", "Linux", "linux", "x86_64"),
    };
    let describe = |version: &str| {
        // A free-threaded Python ends in `t`.
        let version: StringVersion = version.trim_end_matches('t').parse().ok()?;
        Some(MarkerEnvironment {
            implementation_name: "cpython".into(),
            implementation_version: version.clone(),
            os_name: os_name.into(),
            platform_machine: platform_machine.into(),
            platform_python_implementation: "CPython".into(),
            platform_release: String::new(),
            platform_system: platform_system.into(),
            platform_version: String::new(),
            python_full_version: version.clone(),
            python_version: version,
            sys_platform: sys_platform.into(),
        })
    };
    match named.and_then(describe) {
        Some(interpreter) => vec![interpreter],
        None => ["3.10", "3.14"].into_iter().filter_map(describe).collect(),
    }
}

/// Each name with the versions asked of it, if any, where the marker holds for all `interpreters`.
///
/// Of the extras only device packages count: one is installed for no other reason than its extra.
pub(super) fn pins<'a>(
    lines: impl Iterator<Item = &'a str>,
    interpreters: &[MarkerEnvironment],
) -> Vec<(String, String)> {
    let pin = |line: &str| {
        let (name, is_extra) = (name(line), is_extra(line));
        if is_extra && !name.contains("-device-") {
            return None;
        }
        let requirement: Requirement = line.parse().ok()?;
        let applies = is_extra
            || interpreters
                .iter()
                .all(|it| requirement.evaluate_markers(it, &[]));
        let versions = match requirement.version_or_url {
            Some(VersionOrUrl::VersionSpecifier(versions)) => versions.to_string(),
            _ => String::new(),
        };
        applies.then_some((name, versions))
    };
    lines.filter_map(pin).collect()
}
