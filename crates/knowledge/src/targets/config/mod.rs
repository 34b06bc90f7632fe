//! `rocmkit.toml`: a project's target lists, stated once.

mod read;
#[cfg(test)]
mod tests;

use gfx_arch::{Filtered, ListParser, TargetList};

use super::Filters;

/// The lists of a `rocmkit.toml`.
///
/// ```
/// let config = rocmkit_knowledge::targets::Config::parse(
///     r#"
///     version = 1
///
///     [lists.default]
///     targets = ["gfx90a", "gfx942", "gfx1100"]
///     env = "GPU_TARGETS"
///
///     [lists.attention]
///     from = "default"
///     needs = ["mfma"]
///     "#,
/// )?;
/// let attention = config.list("attention").unwrap();
/// assert_eq!(attention.filtered().kept().to_string(), "gfx90a;gfx942");
/// # Ok::<(), rocmkit_knowledge::targets::ConfigError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Config {
    lists: Vec<NamedList>,
}

impl Config {
    /// The file's usual name.
    pub const FILE_NAME: &str = "rocmkit.toml";

    /// The newest value of `version` that is understood.
    pub const VERSION: u32 = 1;

    /// Reads the text of the file.
    pub fn parse(text: &str) -> Result<Self, ConfigError> {
        read::lists(text).map(|lists| Self { lists })
    }

    /// The lists, in the file's order.
    pub fn lists(&self) -> &[NamedList] {
        &self.lists
    }

    /// The list of that name.
    pub fn list(&self, name: &str) -> Option<&NamedList> {
        self.lists.iter().find(|list| list.name == name)
    }

    /// The list named `default`, or else the only one.
    pub fn default_list(&self) -> Option<&NamedList> {
        self.list("default")
            .or(self.lists.first().filter(|_| self.lists.len() == 1))
    }
}

/// One `[lists.NAME]` table, with what it takes over from the list that its `from` names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedList {
    name: String,
    line: u64,
    /// The words of `targets`, with families unexpanded, as their members depend on the release.
    text: String,
    declared: TargetList,
    env: Vec<String>,
    filters: Filters,
}

impl NamedList {
    /// Its name, which holds only letters, digits, `-` and `_`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The line of its table's header, counted from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// The environment variables that override its targets. The first one that is set wins.
    pub fn env(&self) -> &[String] {
        &self.env
    }

    /// The targets in the file, before any filter.
    pub fn declared(&self) -> &TargetList {
        &self.declared
    }

    /// Its filters, which also apply to an override.
    pub fn filters(&self) -> &Filters {
        &self.filters
    }

    /// The result when no variable is set.
    pub fn filtered(&self) -> Filtered {
        self.filters.apply(&self.declared)
    }

    /// The unparsed list in force, and the variable that it came from, if it did.
    /// `variable` looks one up; a blank value counts as not set.
    pub fn source(&self, variable: impl Fn(&str) -> Option<String>) -> (String, Option<&str>) {
        self.env
            .iter()
            .filter_map(|name| Some((variable(name)?, Some(name.as_str()))))
            .find(|(text, _)| ListParser::words(text).next().is_some())
            .unwrap_or_else(|| (self.text.clone(), None))
    }

    /// The `build.rs` helper, set up with this list's targets, variables and filters.
    pub fn for_build_script(&self) -> gfx_arch::build::Targets {
        gfx_arch::build::Targets::new()
            .variables(&self.env)
            .default_list(&self.text)
            .parser(self.filters.parser())
            .filter(self.filters.clone())
    }
}

/// A fault in a `rocmkit.toml`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ConfigError {
    line: u64,
    message: String,
}

impl ConfigError {
    /// The line at fault, counted from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }
}
