//! The line that makes pip or uv install exactly the files that were judged.

use std::collections::BTreeSet;

use rocmkit_compat::knowledge::{Line, Project, Requirement};

use crate::error::Result;
use crate::finder::Finder;
use crate::index::{Catalog, File};
use crate::resolve::{Pick, Resolver};

impl Finder<'_> {
    pub(super) fn line(&self, resolver: &Resolver, picks: &[Pick]) -> Result<Line> {
        let catalog = resolver.catalog;
        let used = BTreeSet::from_iter(picks.iter().filter_map(|it| it.file.index));
        let mut line = Line::default();
        let searched = self.name_indexes(catalog, &used, &mut line);
        // The installer also searches indexes that were not read, and one may have the same version for CUDA.
        let (given, user) = (&self.options.settings, self.user()?);
        let has_unread = given.names_places()
            && !given.no_index
            && (given.index_url.is_none() && given.extra_index_urls.is_empty()
                || !user.extra_index_urls.is_empty());
        for Pick { file, named, .. } in picks {
            let url = (file.index.is_none()
                || has_unread && !file.version.is_local()
                || has_rival(resolver, file, &searched)?)
            .then(|| file.link.address.to_string());
            // uv takes a pre-release only if it is asked for by name.
            if named.is_some() || url.is_some() || file.version.any_prerelease() {
                line.requirements.push(Requirement {
                    name: file.name.clone(),
                    extras: named.iter().flatten().cloned().collect(),
                    version: Some(file.version.to_string()),
                    url,
                });
            }
        }
        line.stale = self.stale(picks);
        self.for_installer(line)
    }

    /// pip's line, as the user's own installer takes it.
    pub(super) fn for_installer(&self, mut line: Line) -> Result<Line> {
        let user = self.user()?;
        line.uses_uv = user.uses_uv;
        if user.uses_uv {
            // uv would stop at the first index that has the name, be it with a placeholder.
            if line.indexes.iter().any(|it| it.0 == "--extra-index-url")
                || !user.extra_index_urls.is_empty()
            {
                line.options
                    .extend(["--index-strategy", "unsafe-best-match"].map(str::to_owned));
            }
            // A default index in its settings comes before `--index-url`.
            let own = line
                .indexes
                .iter_mut()
                .filter(|it| it.0 == "--index-url" && user.index_url.is_some());
            own.for_each(|it| it.0 = "--default-index");
        }
        Ok(line)
    }

    /// Adds the options that name indexes, and returns the numbers of all that the installer will search.
    fn name_indexes(
        &self,
        catalog: &Catalog,
        used: &BTreeSet<usize>,
        line: &mut Line,
    ) -> BTreeSet<usize> {
        let given = &self.options.settings;
        let mut searched = BTreeSet::new();
        // Such an index has copies of the ordinary dependencies too.
        let sole = used.first().copied().filter(|&it| {
            used.len() == 1
                && catalog.indexes[it]
                    .publisher
                    .is_some_and(|it| it.option == "--index-url")
        });
        for (number, index) in catalog.indexes.iter().enumerate() {
            let option = match index.publisher {
                Some(_) if !used.contains(&number) => continue,
                Some(_) if sole.is_none() && !index.is_flat() => Some("--extra-index-url"),
                Some(_) => Some(index.option),
                None if sole.is_some() && index.option == "--index-url" => continue,
                None => given.names(&index.address).then_some(index.option),
            };
            if option.is_some() && index.address.has_secrets() {
                self.warn(format_args!(
                    "the line leaves out the login for {}: put it in ~/.netrc, or add it",
                    index.place()
                ));
            }
            line.indexes.extend(option.map(|it| (it, index.place())));
            searched.insert(number);
        }
        line.options
            .extend(given.no_index.then(|| "--no-index".to_owned()));
        searched
    }

    /// The installed packages that the installer would leave, and that belong to another build.
    fn stale(&self, picks: &[Pick]) -> Vec<String> {
        if !self.options.is_this_machine {
            return Vec::new();
        }
        let projects = Vec::from_iter(
            picks
                .iter()
                .filter_map(|it| Project::of_package(&it.file.name)),
        );
        let installed = self.environment().installed().into_iter();
        let stale = installed.filter(|(name, installed)| {
            match picks.iter().find(|it| it.file.name == *name) {
                // `==2.0` is met by `2.0+cu128`.
                Some(pick) => installed
                    .version
                    .split_once('+')
                    .is_some_and(|it| it.0 == pick.file.version.to_string()),
                None => projects.iter().any(|it| it.is_displaced(name)),
            }
        });
        stale.map(|it| it.0).collect()
    }
}

/// Whether `==` its version could lead an installer to another file on the indexes that it searches.
fn has_rival(resolver: &Resolver, file: &File, searched: &BTreeSet<usize>) -> Result<bool> {
    let files = resolver.installable(&file.name)?;
    let is_met = |it: &File| {
        it.version == file.version
            || !file.version.is_local() && it.version.clone().without_local() == file.version
    };
    let mut met = files.iter().filter(|it| {
        is_met(it) && !it.link.is_yanked && it.index.is_some_and(|it| searched.contains(&it))
    });
    let is_same = |it: &File| {
        it.link.address == file.link.address
            || it
                .link
                .address
                .sha256()
                .is_some_and(|it| Some(it) == file.link.address.sha256())
    };
    let is_first = met.next().is_none_or(|it| is_same(it));
    Ok(!is_first || met.any(|it| it.index != file.index && it.is_wheel() && !is_same(it)))
}
