//! The arguments of `check` and `inspect`: paths, URLs, requirements, images and installed packages.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pep508_rs::{PackageName, Requirement};
use rocmkit_compat::{Machine, shell_word};
use rocmkit_fetch::{Address, without_credentials};
use rocmkit_scan::afar::Facts;
use rocmkit_scan::python::{canonical, fields};
use rocmkit_scan::{Checker, Inventory};

use crate::error::{Error, Result};
use crate::finder::{Finder, platform};
use crate::index::Catalog;
use crate::reader::Reader;
use crate::resolve::{self, Flow, Pick, Policy, Resolver};
use crate::settings::address;
use crate::settings::requirements::{self, Requirements};
use crate::stages::{self, Input};

enum Argument {
    Path(PathBuf),
    Url(Address),
    Image(String),
    /// A name, and the folder in which it is installed.
    Installed(String, PathBuf),
}

/// Takes the first set, as an installer does.
#[derive(Default)]
struct First(RefCell<Vec<Pick>>);

impl Policy for First {
    fn accept(&self, picks: &[Pick]) -> Result<Flow> {
        self.0.replace(picks.to_vec());
        Ok(Flow::Stop)
    }
}

/// Gives the inputs that count only if no listing shows a no.
type More<'a> = &'a dyn Fn() -> Result<Vec<Input>>;

impl Finder<'_> {
    /// Reads all that the arguments and the requirements `files` name. Wheels are picked for `machine`.
    pub fn read_whole(
        &self,
        arguments: &[PathBuf],
        files: &[PathBuf],
        machine: Option<&Machine>,
    ) -> Result<Vec<Inventory>> {
        self.with_inputs(arguments, files, machine, |reader, mut inputs, more| {
            inputs.extend(more()?);
            stages::read_whole(reader, inputs)
        })
    }

    /// The same, but no more of what lies on servers than the verdict on `machine` needs.
    pub fn read_for(
        &self,
        arguments: &[PathBuf],
        files: &[PathBuf],
        machine: &Machine,
    ) -> Result<Checker> {
        self.with_inputs(
            arguments,
            files,
            Some(machine),
            |reader, mut inputs, more| {
                if !machine.devices().is_empty()
                    && inputs.iter().any(|it| !matches!(it, Input::Read(_)))
                {
                    return stages::read_for(reader, inputs, machine, more);
                }
                inputs.extend(more()?);
                Ok(Checker::new().with_inventories(stages::read_whole(reader, inputs)?))
            },
        )
    }

    fn with_inputs<T>(
        &self,
        arguments: &[PathBuf],
        files: &[PathBuf],
        machine: Option<&Machine>,
        read: impl FnOnce(&Reader, Vec<Input>, More) -> Result<T>,
    ) -> Result<T> {
        let mut asked = Requirements::default();
        files.iter().try_for_each(|it| asked.read(it))?;
        let mut sorted = Vec::new();
        for argument in arguments {
            sorted.extend(self.sort(argument, &mut asked.named)?);
        }
        for file in &asked.files {
            sorted.push(Argument::Url(address(file)?));
        }
        let user = (!asked.named.is_empty()).then(|| self.user()).transpose()?;
        let reader = self.reader();
        let mut inputs = self.inputs(&reader, sorted)?;
        for project in &asked.projects {
            let facts = Facts::of_unread(
                "pip would build it from source: check the wheel that it makes".to_owned(),
            );
            inputs.push(Input::Read(
                facts.into_inventory(&without_credentials(project)).into(),
            ));
        }
        let Some(user) = user else {
            return read(&reader, some(inputs)?, &|| Ok(Vec::new()));
        };

        // A requirements file's index comes before the command line's, as in pip.
        let given = self.options.settings.clone().under(&asked.settings);
        let catalog = Catalog::of_installer(self.client(), user, &given)?;
        let mut resolver = Resolver::new(&reader, &catalog, self.python()?, platform(machine))?;
        (resolver.constraints, resolver.takes_prereleases) =
            (asked.constraints, given.pre || user.pre);
        if self.options.is_this_machine && self.options.python.is_none() {
            let installed = self.environment().installed().into_iter();
            resolver.installed = installed
                .filter_map(|it| Some((it.0, it.1.version.parse().ok()?)))
                .collect();
        }
        let picks = self.pick(&resolver, &asked.named);
        catalog.failures().into_iter().for_each(|it| self.warn(it));
        let picks = picks?;
        inputs.extend(resolve::inputs(picks.iter().map(|it| &it.file)));
        read(&reader, some(inputs)?, &|| {
            Ok(resolve::inputs(&resolver.unnamed(&picks)?))
        })
    }

    /// What an installer would pick. Where it would fail for a dependency, the rest is still judged.
    fn pick(&self, resolver: &Resolver, requirements: &[Requirement]) -> Result<Vec<Pick>> {
        let first = First::default();
        if !resolver.solve(requirements, &first)? {
            let obstacle = resolver.obstacle.take().unwrap_or_default();
            resolver.is_lenient.set(true);
            if !resolver.solve(requirements, &first)? {
                let places = resolver.catalog.places();
                return Err(Error::new(format_args!(
                    "pip would install nothing: {obstacle} (searched: {places})"
                )));
            }
            self.warn(format_args!("pip would fail: {obstacle}"));
        }
        let picks = first.0.take();
        for Pick { file, named, .. } in &picks {
            let metadata = resolver.reader.metadata(file)?;
            let is_offered = |extra: &&String| {
                fields(&metadata, "Provides-Extra").any(|it| canonical(it) == **extra)
            };
            for extra in named
                .iter()
                .flatten()
                .filter(|it| !is_offered(it) && !metadata.is_empty())
            {
                self.warn(format_args!(
                    "{} {} has no extra `{extra}`, and pip would go on without it",
                    file.name, file.version
                ));
            }
        }
        Ok(picks)
    }

    /// What an argument names. A path that exists comes first.
    fn sort(
        &self,
        argument: &Path,
        requirements: &mut Vec<Requirement>,
    ) -> Result<Option<Argument>> {
        let text = argument
            .to_str()
            .filter(|_| argument.symlink_metadata().is_err())
            .unwrap_or_default();
        let path = Argument::Path(argument.to_owned());
        Ok(Some(match text.split_once(':') {
            Some(("pypi", requirement)) => {
                requirements.push(requirements::parse(requirement)?);
                return Ok(None);
            }
            Some(("docker", rest)) if rest.starts_with("//") => Argument::Image(text.to_owned()),
            _ if text.contains("://") => Argument::Url(address(text)?),
            _ if text.is_empty() || text.contains(['/', '\\']) => path,
            _ => self.installed(text)?.unwrap_or(path),
        }))
    }

    /// The package of that name in the active environment. `None` if the text is more likely a file's name.
    fn installed(&self, text: &str) -> Result<Option<Argument>> {
        let is_file_name = text
            .split(['=', '<', '>', '~', '!', '['])
            .next()
            .is_none_or(|it| it.contains('.'));
        let hint = format!(
            "to check what pip would pick, give {}",
            shell_word(&format!("pypi:{text}"))
        );
        let Ok(name) = text.parse::<PackageName>().map(|it| it.to_string()) else {
            return match !is_file_name && requirements::parse(text).is_ok() {
                true => Err(Error::new(format_args!(
                    "{text} is a requirement, and no file or folder: {hint}"
                ))),
                false => Ok(None),
            };
        };
        let environment = self.environment();
        let installed = environment
            .installed()
            .remove(&name)
            .map(|it| Argument::Installed(name.clone(), it.site));
        match installed.or_else(|| environment.folder_of(&name).map(Argument::Path)) {
            None if !is_file_name => {
                let place = environment
                    .prefix
                    .as_ref()
                    .map_or("the active Python".to_owned(), |it| {
                        it.display().to_string()
                    });
                Err(Error::new(format_args!(
                    "{text} is no file or folder, and no package in {place}: {hint}"
                )))
            }
            found => Ok(found),
        }
    }

    fn inputs(&self, reader: &Reader, mut arguments: Vec<Argument>) -> Result<Vec<Input>> {
        let mut sites: BTreeMap<PathBuf, Vec<String>> = BTreeMap::new();
        let mut paths = Vec::new();
        for argument in &mut arguments {
            if let Argument::Url(address) = argument
                && let Some(path) = address.to_path()
            {
                *argument = Argument::Path(path);
            }
            match argument {
                Argument::Path(path) => paths.push(path.clone()),
                Argument::Installed(name, site) => {
                    sites.entry(site.clone()).or_default().push(name.clone())
                }
                _ => {}
            }
        }
        let mut on_disk = if paths.is_empty() {
            Vec::new()
        } else {
            self.scanner.scan_all(paths)
        }
        .into_iter();
        let mut inputs = Vec::new();
        for argument in arguments {
            let inventory = match argument {
                Argument::Url(address) => {
                    inputs.push(Input::Url(address));
                    None
                }
                Argument::Path(_) => on_disk.next(),
                Argument::Image(name) => Some(reader.image(&name)?.into_inventory(&name)),
                Argument::Installed(_, site) => {
                    let folder_of = |url: &str| url.parse::<Address>().ok()?.to_path();
                    sites
                        .remove(&site)
                        .map(|names| self.scanner.scan_installed(&site, &names, folder_of))
                }
            };
            inputs.extend(inventory.map(|it| Input::Read(it.into())));
        }
        Ok(inputs)
    }
}

fn some(inputs: Vec<Input>) -> Result<Vec<Input>> {
    Some(inputs)
        .filter(|it| !it.is_empty())
        .ok_or_else(|| Error::new("the requirements name no package for this Python and system"))
}
