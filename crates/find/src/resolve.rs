//! Picks a file for each requirement and for the GPU packages that those require, so that all pins agree.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use pep440_rs::{Operator, Version, VersionSpecifier};
use pep508_rs::{ExtraName, MarkerEnvironment, Requirement, VersionOrUrl};
use rocmkit_compat::Platform;
use rocmkit_compat::check::is_gpu_package;
use rocmkit_compat::knowledge::has_no_gpu_code;
use rocmkit_scan::python::{fields, interpreter, requirement};

use crate::error::{Error, Result};
use crate::index::{Catalog, File, Link, Python};
use crate::reader::{Reader, whole};
use crate::settings;
use crate::stages::Input;

/// How many files are tried before the search gives up.
const STEPS: usize = 5000;

/// A file that would be installed.
#[derive(Clone)]
pub(crate) struct Pick {
    pub(crate) file: Rc<File>,
    pub(crate) extras: BTreeSet<String>,
    /// The extras that a command has to name, if it was asked for or nothing else leads to it.
    pub(crate) named: Option<BTreeSet<String>>,
}

#[derive(Clone)]
struct Wanted {
    requirement: Requirement,
    /// The pick that requires it.
    by: Option<usize>,
}

pub(crate) enum Flow {
    Stop,
    /// Try something else for this pick, or for the last if there are fewer.
    Retry(usize),
}

/// How `find` differs from an installer.
pub(crate) trait Policy {
    /// The files to try, of those that pip would take, which come in its order.
    fn order(&self, files: Vec<Rc<File>>, _picks: &[Pick], _is_dependency: bool) -> Vec<Rc<File>> {
        files
    }

    /// The sets of extras to try with a file, beside those that are asked for. None rules the file out.
    fn extras(
        &self,
        _file: &File,
        _metadata: &str,
        _asked: &BTreeSet<String>,
    ) -> Vec<BTreeSet<String>> {
        vec![BTreeSet::new()]
    }

    /// Is told why a set that starts with this file cannot be installed.
    fn skip(&self, _file: &File, _cause: &str) {}

    fn accept(&self, picks: &[Pick]) -> Result<Flow>;
}

pub(crate) struct Resolver<'a> {
    pub(crate) reader: &'a Reader<'a>,
    pub(crate) catalog: &'a Catalog<'a>,
    pub(crate) python: Python,
    platform: Platform,
    markers: MarkerEnvironment,
    pub(crate) takes_prereleases: bool,
    pub(crate) constraints: Vec<Requirement>,
    /// The versions that are installed. One that meets a dependency is left as it is.
    pub(crate) installed: BTreeMap<String, Version>,
    /// Whether any dependency that cannot be met is left out. Otherwise only one that is not pinned, and on no index, is.
    pub(crate) is_lenient: Cell<bool>,
    /// Why the first try failed.
    pub(crate) obstacle: RefCell<Option<String>>,
    steps: Cell<usize>,
}

fn allows(requirement: &Requirement, version: &Version) -> bool {
    !matches!(&requirement.version_or_url, Some(VersionOrUrl::VersionSpecifier(it)) if !it.contains(version))
}

fn specifiers(requirement: &Requirement) -> &[VersionSpecifier] {
    match &requirement.version_or_url {
        Some(VersionOrUrl::VersionSpecifier(versions)) => versions,
        _ => &[],
    }
}

fn is_pin(requirement: &Requirement) -> bool {
    specifiers(requirement)
        .iter()
        .any(|it| matches!(it.operator(), Operator::Equal | Operator::ExactEqual))
}

/// Whether it asks for one version or one series, as the other half of one build does.
fn is_tied(requirement: &Requirement) -> bool {
    let is_series =
        |it: &VersionSpecifier| matches!(it.operator(), Operator::EqualStar | Operator::TildeEqual);
    is_pin(requirement) || specifiers(requirement).iter().any(is_series)
}

fn worded(requirement: &Requirement) -> String {
    let versions = Vec::from_iter(specifiers(requirement).iter().map(ToString::to_string));
    format!("{}{}", requirement.name, versions.join(","))
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(
        reader: &'a Reader<'a>,
        catalog: &'a Catalog<'a>,
        python: Python,
        platform: Platform,
    ) -> Result<Self> {
        Ok(Self {
            markers: interpreter(&python.version.to_string(), &platform)
                .ok_or_else(|| Error::new("the version of Python is malformed"))?,
            reader,
            catalog,
            python,
            platform,
            takes_prereleases: false,
            constraints: Vec::new(),
            installed: BTreeMap::new(),
            is_lenient: Cell::new(false),
            obstacle: RefCell::default(),
            steps: Cell::new(0),
        })
    }

    /// Gives `policy` each set that meets the requirements, the best first. Returns whether it stopped at one.
    pub(crate) fn solve(&self, requirements: &[Requirement], policy: &dyn Policy) -> Result<bool> {
        let applying = requirements
            .iter()
            .filter(|it| it.evaluate_markers(&self.markers, &[]));
        let queue = Vec::from_iter(applying.map(|it| Wanted {
            requirement: it.clone(),
            by: None,
        }));
        Ok(matches!(self.step(Vec::new(), &queue, policy)?, Flow::Stop))
    }

    /// The files of a package that pip would install on that Python and platform, in its order.
    pub(crate) fn installable(&self, name: &str) -> Result<Vec<Rc<File>>> {
        let files = self.catalog.files(name)?.into_iter();
        let mut files = Vec::from_iter(
            files.filter_map(|it| Some((it.fit(&self.python, &self.platform)?, it))),
        );
        files.sort_by_cached_key(|(fit, file)| {
            (file.link.is_yanked, Reverse((file.version.clone(), *fit)))
        });
        Ok(files.into_iter().map(|it| it.1).collect())
    }

    /// Those that meet all the `requirements`, which have one name. Pre-releases come last unless they are asked for.
    fn candidates(&self, requirements: &[&Requirement]) -> Result<Vec<Rc<File>>> {
        let name = &requirements[0].name;
        let url = requirements.iter().find_map(|it| match &it.version_or_url {
            Some(VersionOrUrl::Url(url)) => Some(url.to_string()),
            _ => None,
        });
        if let Some(url) = url {
            let file = File::new(Link::new(settings::address(&url)?), None);
            return Ok(vec![Rc::new(file.ok_or_else(|| {
                Error::new(format_args!(
                    "{url} is not named as a wheel or a release of {name}"
                ))
            })?)]);
        }
        let constraints = self
            .constraints
            .iter()
            .filter(|it| it.name == *name && it.evaluate_markers(&self.markers, &[]));
        let all = Vec::from_iter(requirements.iter().copied().chain(constraints));
        let mut files = self.installable(name.as_ref())?;
        files.retain(|file| {
            all.iter().all(|it| allows(it, &file.version))
                && (!file.link.is_yanked || all.iter().any(|it| is_pin(it)))
        });
        if !self.takes_prereleases
            && !all
                .iter()
                .flat_map(|it| specifiers(it))
                .any(|it| it.any_prerelease())
        {
            files.sort_by_key(|it| it.version.any_prerelease());
        }
        Ok(files)
    }

    /// What a file requires with these extras.
    fn requirements(&self, file: &File, extras: &BTreeSet<String>) -> Result<Vec<Requirement>> {
        let extras = Vec::from_iter(extras.iter().filter_map(|it| it.parse::<ExtraName>().ok()));
        let metadata = self.reader.metadata(file)?;
        let all = fields(&metadata, "Requires-Dist").filter_map(|it| requirement(it).ok());
        // A package's own metadata cannot lead to this machine's files.
        let is_local = |it: &Requirement| matches!(&it.version_or_url, Some(VersionOrUrl::Url(url)) if !url.scheme().starts_with("http"));
        Ok(all
            .filter(|it| it.evaluate_markers(&self.markers, &extras) && !is_local(it))
            .collect())
    }

    fn fail(&self, policy: &dyn Policy, first: Option<&Rc<File>>, cause: String) {
        first.inspect(|it| policy.skip(it, &cause));
        self.obstacle.borrow_mut().get_or_insert(cause);
    }

    /// Meets the first of the `queue`, and then the rest.
    fn step(&self, picks: Vec<Pick>, queue: &[Wanted], policy: &dyn Policy) -> Result<Flow> {
        let Some(first) = queue.first() else {
            return policy.accept(&picks);
        };
        let name = first.requirement.name.as_ref();
        let (same, rest): (Vec<_>, Vec<_>) = queue
            .iter()
            .cloned()
            .partition(|it| it.requirement.name.as_ref() == name);
        let requirements = Vec::from_iter(same.iter().map(|it| &it.requirement));
        let extras =
            |it: &Wanted| Vec::from_iter(it.requirement.extras.iter().map(ToString::to_string));
        let asked = BTreeSet::from_iter(same.iter().flat_map(extras));
        let blamed = same
            .iter()
            .map(|it| it.by.unwrap_or(usize::MAX))
            .max()
            .unwrap_or_default();
        let is_dependency = same.iter().all(|it| it.by.is_some());

        // Its version was held to this requirement when the package that has it was picked.
        if let Some(at) = picks.iter().position(|it| it.file.name == name) {
            let mut pick = picks[at].clone();
            if asked.is_subset(&pick.extras) {
                return self.step(picks, &rest, policy);
            }
            pick.extras.extend(asked);
            return Ok(self
                .with(picks, at, pick, rest, policy)?
                .unwrap_or(Flow::Retry(blamed)));
        }
        if is_dependency
            && self
                .installed
                .get(name)
                .is_some_and(|version| requirements.iter().all(|it| allows(it, version)))
        {
            return self.step(picks, &rest, policy);
        }
        let files = policy.order(self.candidates(&requirements)?, &picks, is_dependency);
        if files.is_empty() && is_dependency {
            let is_absent =
                self.catalog.files(name)?.is_empty() && !requirements.iter().any(|it| is_tied(it));
            if is_absent || self.is_lenient.get() {
                return self.step(picks, &rest, policy);
            }
        }
        let mut is_untried = true;
        for file in files {
            self.steps.set(self.steps.get() + 1);
            if self.steps.get() > STEPS {
                return Err(Error::new(format_args!(
                    "{STEPS} files were tried, and their pins do not agree: name versions"
                )));
            }
            let metadata = self.reader.metadata(&file)?;
            if !self
                .python
                .meets(fields(&metadata, "Requires-Python").next())
            {
                self.fail(
                    policy,
                    Some(&file),
                    format!("{name} {} is not for {}", file.version, self.python),
                );
                continue;
            }
            for more in policy.extras(&file, &metadata, &asked) {
                is_untried = false;
                let is_named =
                    !is_dependency || !requirements.iter().any(|it| is_pin(it)) || !more.is_empty();
                let own = same.iter().filter(|it| it.by.is_none()).flat_map(extras);
                let named = is_named.then(|| own.chain(more.clone()).collect());
                let pick = Pick {
                    file: file.clone(),
                    extras: &asked | &more,
                    named,
                };
                match self.with(picks.clone(), picks.len(), pick, rest.clone(), policy)? {
                    Some(Flow::Retry(at)) if at >= picks.len() => {}
                    Some(flow) => return Ok(flow),
                    None => {}
                }
            }
        }
        if is_untried {
            let wanted = BTreeSet::from_iter(requirements.iter().map(|it| worded(it)));
            let wanted = Vec::from_iter(wanted).join(" and ");
            let place = format!("{} on {}", self.python, self.platform);
            let cause = match picks.get(blamed).map(|it| &it.file) {
                Some(by) => format!(
                    "{} {} needs {wanted}, and no file for {place} will do",
                    by.name, by.version
                ),
                None => format!("no file for {place} meets {wanted}"),
            };
            self.fail(policy, picks.first().map(|it| &it.file), cause);
        }
        Ok(Flow::Retry(blamed))
    }

    /// Goes on with `pick` as number `at`; `None` if what it requires disagrees with an earlier pick.
    fn with(
        &self,
        mut picks: Vec<Pick>,
        at: usize,
        pick: Pick,
        mut queue: Vec<Wanted>,
        policy: &dyn Policy,
    ) -> Result<Option<Flow>> {
        let file = &pick.file;
        for requirement in self.requirements(file, &pick.extras)? {
            let name = requirement.name.as_ref();
            let picked = picks.iter().find(|it| it.file.name == name);
            if let Some(other) = picked.filter(|it| !allows(&requirement, &it.file.version)) {
                let (wanted, version) = (worded(&requirement), &other.file.version);
                self.fail(
                    policy,
                    Some(file),
                    format!(
                        "{} {} needs {wanted}, and not {name} {version}",
                        file.name, file.version
                    ),
                );
                return Ok(None);
            }
            let is_asked = picked.is_some()
                || name == file.name
                || queue
                    .iter()
                    .any(|it| it.requirement.name == requirement.name);
            if is_gpu_package(name) || is_asked {
                queue.push(Wanted {
                    requirement,
                    by: Some(at),
                });
            }
        }
        picks.splice(at..picks.len().min(at + 1), [pick]);
        self.step(picks, &queue, policy).map(Some)
    }

    /// The other packages that the picks require, and that turn out to use the GPU although their names do not say so.
    pub(crate) fn unnamed(&self, picks: &[Pick]) -> Result<Vec<Rc<File>>> {
        let mut seen = BTreeSet::from_iter(picks.iter().map(|it| it.file.name.clone()));
        let (mut next, mut found) = (
            Vec::from_iter(picks.iter().map(|it| (it.file.clone(), it.extras.clone()))),
            Vec::new(),
        );
        while let Some((file, extras)) = next.pop() {
            for requirement in self.requirements(&file, &extras)? {
                let name = requirement.name.as_ref();
                let is_kept = self
                    .installed
                    .get(name)
                    .is_some_and(|it| allows(&requirement, it));
                if has_no_gpu_code(name) || is_kept || !seen.insert(name.to_owned()) {
                    continue;
                }
                let Some(file) = self
                    .candidates(&[&requirement])?
                    .into_iter()
                    .find(|it| it.is_wheel())
                else {
                    continue;
                };
                if self
                    .reader
                    .package(&file, &whole())?
                    .into_inventory("")
                    .needs_a_verdict()
                {
                    next.push((
                        file.clone(),
                        requirement.extras.iter().map(ToString::to_string).collect(),
                    ));
                    found.push(file);
                }
            }
        }
        Ok(found)
    }
}

pub(crate) fn inputs<'a>(files: impl IntoIterator<Item = &'a Rc<File>>) -> Vec<Input> {
    files.into_iter().cloned().map(Input::Package).collect()
}
