//! Requirements, as arguments and in files. Source: pip's manual, "Requirements File Format".

use std::path::Path;

use pep508_rs::Requirement;

use super::options::{Settings, from_folder};
use crate::error::{Error, Result};
use crate::host::{read_text, variable};

/// What some requirements files ask for.
#[derive(Default)]
pub(crate) struct Requirements {
    pub(crate) named: Vec<Requirement>,
    /// They only limit the versions of what is installed anyway.
    pub(crate) constraints: Vec<Requirement>,
    /// Wheels and other archives, by URL or path.
    pub(crate) files: Vec<String>,
    /// Folders and repositories, which pip would build.
    pub(crate) projects: Vec<String>,
    pub(crate) settings: Settings,
}

pub(crate) fn parse(text: &str) -> Result<Requirement> {
    let parsed = rocmkit_scan::python::requirement(text.trim());
    parsed.map_err(|cause| Error::new(format_args!("`{text}` is no requirement: {cause}")))
}

/// With each `${NAME}` that is set replaced by its value.
fn expanded(line: &str) -> String {
    let mut parts = line.split("${");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| {
        match part
            .split_once('}')
            .and_then(|it| Some((variable(it.0)?, it.1)))
        {
            Some((value, rest)) => text + &value + rest,
            None => text + "${" + part,
        }
    })
}

fn without_comment(line: &str) -> &str {
    let starts = |at: &usize| {
        line[..*at]
            .chars()
            .next_back()
            .is_none_or(char::is_whitespace)
    };
    &line[..line
        .match_indices('#')
        .map(|it| it.0)
        .find(starts)
        .unwrap_or(line.len())]
}

impl Requirements {
    pub(crate) fn read(&mut self, file: &Path) -> Result<()> {
        self.include(file, false, &[])
    }

    fn include(&mut self, file: &Path, constrains: bool, around: &[&Path]) -> Result<()> {
        let real = file.canonicalize().unwrap_or(file.to_owned());
        if around.contains(&&*real) {
            return Err(Error::reading(file, "it includes itself"));
        }
        let (around, mut joined) = ([around, &[&real]].concat(), String::new());
        for (line, number) in read_text(file)?.lines().chain([""]).zip(1..) {
            let line = without_comment(line).trim_end();
            joined += line.trim_end_matches('\\');
            if !line.ends_with('\\') {
                let line = expanded(std::mem::take(&mut joined).trim());
                let added = self.add(&line, &file.with_file_name(""), constrains, &around);
                added
                    .map_err(|it| Error::new(format_args!("{}:{number}: {it}", file.display())))?;
            }
        }
        Ok(())
    }

    fn add(&mut self, line: &str, folder: &Path, constrains: bool, around: &[&Path]) -> Result<()> {
        if line.starts_with('-') {
            return self.options(line, folder, around);
        }
        // What follows, such as `--hash`, does not change what is picked.
        let line = line.replace('\t', " ");
        let line = line.split(" --").next().unwrap_or_default().trim();
        let first = line.split([' ', ';']).next().unwrap_or_default();
        let is_file = [".whl", ".zip", ".tar.gz"].iter().any(|it| {
            first
                .split('#')
                .next()
                .is_some_and(|path| path.ends_with(it))
        });
        match () {
            () if line.is_empty() => {}
            () if ["git+", "hg+", "svn+", "bzr+"]
                .iter()
                .any(|it| line.contains(it) && line.contains("://")) =>
            {
                self.projects.push(line.to_owned())
            }
            () if first.split("://").next().is_some_and(|it| it.contains('@')) => {
                self.named.push(parse(line)?)
            }
            () if is_file || first.contains("://") => self.files.push(first.to_owned()),
            () if first.starts_with('.') || first.contains('/') => {
                self.projects.push(first.to_owned())
            }
            () if constrains => self.constraints.push(parse(line)?),
            () => self.named.push(parse(line)?),
        }
        Ok(())
    }

    fn options(&mut self, line: &str, folder: &Path, around: &[&Path]) -> Result<()> {
        let mut words = shlex::split(line)
            .ok_or_else(|| Error::new("a quote is not closed"))?
            .into_iter();
        while let Some(word) = words.next() {
            let (option, joined) = match word.strip_prefix("--") {
                Some(_) => word.split_once('=').unwrap_or((&word, "")),
                None => word.split_at_checked(2).unwrap_or((&word, "")),
            };
            let mut value = || {
                let value = Some(joined.to_owned())
                    .filter(|it| !it.is_empty())
                    .or_else(|| words.next());
                value.ok_or_else(|| Error::new(format_args!("{option} needs a value")))
            };
            match option {
                "-r" | "--requirement" => self.include(&folder.join(value()?), false, around)?,
                "-c" | "--constraint" => self.include(&folder.join(value()?), true, around)?,
                "-e" | "--editable" => self.projects.push(value()?),
                "-i" | "--index-url" => self.settings.index_url = Some(value()?),
                "--extra-index-url" => self.settings.extra_index_urls.push(value()?),
                "-f" | "--find-links" => self
                    .settings
                    .find_links
                    .push(from_folder(folder, &value()?)),
                "--no-index" => self.settings.no_index = true,
                "--pre" => self.settings.pre = true,
                "--trusted-host" | "--only-binary" | "--no-binary" | "--use-feature" => {
                    drop(value()?)
                }
                "--prefer-binary" | "--require-hashes" => {}
                _ => {
                    return Err(Error::new(format_args!(
                        "{option} is no option of a requirements file"
                    )));
                }
            }
        }
        Ok(())
    }
}
