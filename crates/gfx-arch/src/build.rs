//! For `build.rs`: take the target list from the environment, filter it, and bake it in.
//!
//! ```no_run
//! // build.rs
//! use gfx_arch::{Capability, build::Targets, emit};
//!
//! let targets = Targets::new()
//!     .default_list("gfx90a;gfx942;gfx1100")
//!     .filter(Capability::Matrix)
//!     .configure()?;
//! let mut clang = std::process::Command::new("clang++");
//! clang.args(emit::flags(&targets));
//! # Ok::<(), gfx_arch::build::Error>(())
//! ```
//!
//! The program then asks [`built_targets!`](crate::built_targets) whether it covers a device.

use std::io::{self, Write};
use std::path::Path;
use std::{env, fmt, fs};

use crate::emit::{self, Prefix};
use crate::{Filter, ListParser, ParseError, TargetList};

/// The name of the header that [`Targets::configure`] writes into `OUT_DIR`.
pub const HEADER: &str = "rocmkit_targets.h";

/// The [`TargetList`] that the crate's build script settled on with
/// [`Targets::configure`](crate::build::Targets::configure).
#[macro_export]
macro_rules! built_targets {
    () => {
        ::core::env!(
            "GFX_ARCH_TARGETS",
            "build.rs must call gfx_arch::build::Targets::configure"
        )
        .parse::<$crate::TargetList>()
        .expect("the build script wrote a valid list")
    };
}

/// Why a build has no target list. `Debug` prints the message, as `main` shows errors that way.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No variable is set, and there is no default.
    #[error("no GPU targets were given: set {}, for instance to gfx942", .0.join(" or "))]
    NotGiven(Vec<String>),
    /// The list does not parse.
    #[error("in {origin}: {error}")]
    #[non_exhaustive]
    Parse {
        /// The variable, or `the default list`.
        origin: String,
        /// What is wrong with it.
        error: ParseError,
    },
    /// The filters left nothing. It holds the reasons.
    #[error("no GPU target is left to build for ({})", .0.join("; "))]
    Empty(Vec<String>),
    /// The header or cargo's instructions could not be written.
    #[error("cannot write to {place}: {error}")]
    #[non_exhaustive]
    Io {
        /// The header's path, or `cargo`.
        place: String,
        /// The system's answer.
        error: io::Error,
    },
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Settles a build's target list.
#[must_use]
pub struct Targets {
    variables: Vec<String>,
    default: Option<String>,
    parser: ListParser,
    filters: Vec<Box<dyn Filter>>,
}

impl fmt::Debug for Targets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Targets")
            .field("variables", &self.variables)
            .field("default", &self.default)
            .field("parser", &self.parser)
            .finish_non_exhaustive()
    }
}

impl Default for Targets {
    fn default() -> Self {
        Self::new()
    }
}

impl Targets {
    /// Takes the list from the first of [`emit::VARIABLES`] that is set and not blank.
    pub fn new() -> Self {
        Self {
            variables: emit::VARIABLES.iter().map(|&it| it.to_owned()).collect(),
            default: None,
            parser: ListParser::new(),
            filters: Vec::new(),
        }
    }

    /// Reads these variables instead of the usual ones.
    pub fn variables(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.variables = names.into_iter().map(Into::into).collect();
        self
    }

    /// The list to use when no variable gives one.
    pub fn default_list(mut self, list: impl Into<String>) -> Self {
        self.default = Some(list.into());
        self
    }

    /// The parser to use, which is how `native` gets its devices.
    pub fn parser(mut self, parser: ListParser) -> Self {
        self.parser = parser;
        self
    }

    /// Adds a filter.
    pub fn filter(mut self, filter: impl Filter + 'static) -> Self {
        self.filters.push(Box::new(filter));
        self
    }

    /// Returns the filtered list, bakes it in for [`built_targets!`](crate::built_targets), and
    /// writes its [header](emit::header) to `$OUT_DIR/`[`HEADER`]. Cargo is told to run the script
    /// again when a variable changes, and shows each dropped or doubtful target as a warning.
    pub fn configure(&self) -> Result<TargetList, Error> {
        let variable = |name: &str| Some(env::var_os(name)?.to_string_lossy().into_owned());
        let mut instructions = Vec::new();
        let list = self.settle(variable, &mut instructions);
        for instruction in instructions {
            writeln!(io::stdout(), "cargo::{instruction}").map_err(|error| Error::Io {
                place: "cargo".to_owned(),
                error,
            })?;
        }
        let list = list?;
        if let Some(out_dir) = env::var_os("OUT_DIR") {
            let path = Path::new(&out_dir).join(HEADER);
            fs::write(&path, emit::header(&list, &Prefix::default())).map_err(|error| {
                Error::Io {
                    place: path.display().to_string(),
                    error,
                }
            })?;
        }
        Ok(list)
    }

    fn settle(
        &self,
        variable: impl Fn(&str) -> Option<String>,
        cargo: &mut Vec<String>,
    ) -> Result<TargetList, Error> {
        let names = || self.variables.iter().map(String::as_str);
        cargo.extend(names().map(|name| format!("rerun-if-env-changed={}", name.escape_debug())));
        let mut set = names()
            .filter_map(|name| Some((name, variable(name)?)))
            .filter(|(_, text)| ListParser::words(text).next().is_some());
        let (origin, text) = set
            .next()
            .or_else(|| Some(("the default list", self.default.clone()?)))
            .ok_or_else(|| Error::NotGiven(self.variables.clone()))?;
        let given = self.parser.parse(&text);
        let given = given.map_err(|error| Error::Parse {
            origin: origin.to_owned(),
            error,
        })?;
        for (other, text) in set {
            if self.parser.parse(&text).as_ref() != Ok(&given) {
                let (other, origin) = (other.escape_debug(), origin.escape_debug());
                cargo.push(format!(
                    "warning={other} differs from {origin}, which is the one used"
                ));
            }
        }

        let filters: Vec<_> = self.filters.iter().map(Box::as_ref).collect();
        let filtered = given.filter(&filters);
        let dropped = filtered.dropped().iter().map(|it| format!("dropped {it}"));
        let doubts = filtered.doubts().iter().map(|it| format!("kept {it}"));
        if filtered.kept().is_empty() {
            return Err(Error::Empty(dropped.collect()));
        }
        let warning = |text: String| format!("warning={}", text.replace(['\n', '\r'], " "));
        cargo.extend(dropped.chain(doubts).map(warning));
        cargo.push(format!("rustc-env=GFX_ARCH_TARGETS={}", filtered.kept()));
        Ok(filtered.kept().clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Capability;

    fn run(targets: &Targets, environment: &[(&str, &str)]) -> Result<Vec<String>, String> {
        let variable = |name: &str| Some(environment.iter().find(|it| it.0 == name)?.1.to_owned());
        let mut cargo = Vec::new();
        targets
            .settle(variable, &mut cargo)
            .map_err(|error| error.to_string())?;
        Ok(cargo)
    }

    #[test]
    fn the_first_variable_that_is_not_blank_wins() {
        let environment = [
            ("GPU_TARGETS", " "),
            ("AMDGPU_TARGETS", "gfx906 gfx942"),
            ("PYTORCH_ROCM_ARCH", "gfx90a"),
        ];
        let targets = Targets::new()
            .default_list("gfx950")
            .filter(Capability::Mfma);
        assert_eq!(
            run(&targets, &environment).unwrap(),
            [
                "rerun-if-env-changed=GPU_TARGETS",
                "rerun-if-env-changed=AMDGPU_TARGETS",
                "rerun-if-env-changed=PYTORCH_ROCM_ARCH",
                "warning=PYTORCH_ROCM_ARCH differs from AMDGPU_TARGETS, which is the one used",
                "warning=dropped gfx906: it lacks MFMA matrix instructions",
                "rustc-env=GFX_ARCH_TARGETS=gfx942",
            ]
        );
        assert_eq!(
            run(&targets, &[]).unwrap()[3],
            "rustc-env=GFX_ARCH_TARGETS=gfx950"
        );
    }

    #[test]
    fn errors_name_their_cause() {
        let targets = Targets::new().variables(["ARCHS"]).filter(Capability::Wmma);
        let error = |environment| run(&targets, environment).unwrap_err();
        assert_eq!(
            error(&[]),
            "no GPU targets were given: set ARCHS, for instance to gfx942"
        );
        assert_eq!(
            error(&[("ARCHS", "gfx924")]),
            "in ARCHS: `gfx924` is not an AMD GPU target; did you mean `gfx942`?"
        );
        assert_eq!(
            error(&[("ARCHS", "gfx942")]),
            "no GPU target is left to build for (dropped gfx942: it lacks WMMA matrix instructions)"
        );
    }
}
