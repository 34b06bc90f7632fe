//! What a file's name says, and whether pip would take it. Sources: PEP 427, PEP 425 and PEP 625.

use std::fmt;
use std::str::FromStr;

use pep440_rs::{Version, VersionSpecifiers};
use rocm_version::{ReleaseLine, RocmVersion};
use rocmkit_compat::Platform;
use rocmkit_scan::python::canonical;

use super::links::Link;

/// A version of CPython 3, such as `3.12`, `3.12.3` or `3.13t`.
#[derive(Clone, Debug)]
pub struct Python {
    pub(crate) version: Version,
    minor: u64,
    is_free_threaded: bool,
}

impl FromStr for Python {
    type Err = String;

    /// It also takes `312`, `cp312` and `python3.12`.
    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_ascii_lowercase();
        let numbers = lower
            .trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == ' ')
            .trim_end_matches(['t', 'd', 'm']);
        let rest = numbers
            .strip_prefix('3')
            .map(|it| it.trim_start_matches('.'));
        let version = rest.and_then(|it| format!("3.{it}").parse::<Version>().ok());
        let version = version.ok_or("it is no version of Python, such as 3.12")?;
        Ok(Self {
            minor: version.release()[1],
            version,
            is_free_threaded: lower.ends_with('t'),
        })
    }
}

impl fmt::Display for Python {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Python 3.{}{}",
            self.minor,
            if self.is_free_threaded { "t" } else { "" }
        )
    }
}

impl Python {
    /// Whether it meets a `Requires-Python`. pip ignores one that is malformed.
    pub(crate) fn meets(&self, versions: Option<&str>) -> bool {
        let versions = versions.and_then(|it| it.parse::<VersionSpecifiers>().ok());
        versions.is_none_or(|it| it.contains(&self.version))
    }

    /// How well a pair of tags fits, in the order of `packaging.tags`; `None` if it does not.
    fn fit(&self, python: &str, abi: &str) -> Option<(u8, u64)> {
        let minor = |start| {
            python
                .strip_prefix(start)
                .and_then(|it: &str| it.parse::<u64>().ok())
        };
        let is_own = minor("cp3") == Some(self.minor);
        let own_abi = format!("{python}{}", if self.is_free_threaded { "t" } else { "" });
        match abi {
            "abi3" if self.is_free_threaded => None,
            "abi3" => Some((
                if is_own { 4 } else { 2 },
                minor("cp3").filter(|it| *it <= self.minor)?,
            )),
            "none" if is_own => Some((3, 0)),
            "none" if python == "py3" => Some((1, 0)),
            "none" => Some((
                if minor("py3")? == self.minor { 1 } else { 0 },
                minor("py3").filter(|it| *it <= self.minor)?,
            )),
            _ => (is_own && abi.trim_end_matches('m') == own_abi).then_some((5, 0)),
        }
    }
}

/// A wheel or a source archive of a package.
pub(crate) struct File {
    pub(crate) link: Link,
    pub(crate) name: String,
    pub(crate) version: Version,
    /// The number of the index that lists it.
    pub(crate) index: Option<usize>,
    /// The Python, ABI and platform tags of a wheel.
    tags: Option<[String; 3]>,
    build: u64,
}

/// Among the files of one version, pip takes the greatest.
pub(crate) type Fit = (bool, (u8, u64), Option<(u16, u16)>, u64);

impl File {
    pub(crate) fn new(link: Link, index: Option<usize>) -> Option<Self> {
        let file = link.address.file_name();
        let (name, version, build, tags) = match file
            .strip_suffix(".whl")
            .map(|it| Vec::from_iter(it.split('-')))
            .as_deref()
        {
            Some(&[name, version, python, abi, platform]) => {
                (name, version, "0", Some([python, abi, platform]))
            }
            // A variant's label comes last, and pip takes no such wheel.
            Some(&[name, version, build, python, abi, platform]) => {
                (name, version, build, Some([python, abi, platform]))
            }
            Some(_) => return None,
            None => {
                let (name, version) = file
                    .strip_suffix(".tar.gz")
                    .or(file.strip_suffix(".zip"))?
                    .rsplit_once('-')?;
                (name, version, "0", None)
            }
        };
        Some(Self {
            name: canonical(name),
            version: version.parse().ok()?,
            build: build
                .split(|c: char| !c.is_ascii_digit())
                .next()?
                .parse()
                .ok()?,
            tags: tags.map(|it| it.map(str::to_ascii_lowercase)),
            link,
            index,
        })
    }

    pub(crate) fn is_wheel(&self) -> bool {
        self.tags.is_some()
    }

    /// Whether it is a wheel for some platforms only.
    pub(crate) fn is_compiled(&self) -> bool {
        self.tags
            .as_ref()
            .is_some_and(|[_, _, platforms]| platforms != "any")
    }

    /// What follows the `+` of its version.
    pub(crate) fn label(&self) -> String {
        let version = self.version.to_string();
        version.split_once('+').map_or("", |it| it.1).to_owned()
    }

    /// The ROCm that its label names. That does not sort as the labels do.
    pub(crate) fn rocm(&self) -> Option<ReleaseLine> {
        let is_named = self.label().contains("rocm");
        is_named.then(|| Some(self.version.to_string().parse::<RocmVersion>().ok()?.line()))?
    }

    /// `None` if pip would not install it there.
    pub(crate) fn fit(&self, python: &Python, platform: &Platform) -> Option<Option<Fit>> {
        python
            .meets(self.link.requires_python.as_deref())
            .then_some(())?;
        let Some([pythons, abis, platforms]) = &self.tags else {
            return Some(None);
        };
        let pairs = pythons
            .split('.')
            .flat_map(|it| abis.split('.').map(move |abi| (it, abi)));
        // musl has no glibc, and neither has a machine that is only named.
        let is_foreign = |it: &&str| {
            platform.refuses_tag(it) || it.starts_with("musllinux") && !platform.is_musl()
        };
        let platforms = platforms.split('.').filter(|it| !is_foreign(it));
        let (is_compiled, glibc) = platforms
            .map(|it| (it != "any", Platform::glibc_of_tag(it)))
            .max()?;
        let best = pairs.filter_map(|it| python.fit(it.0, it.1)).max()?;
        Some(Some((is_compiled, best, glibc, self.build)))
    }
}
