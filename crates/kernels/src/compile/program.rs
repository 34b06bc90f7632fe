//! HIP source, with the headers that it includes.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use super::mark::{self, FILES};
use super::{CompileTarget, Compiler};
use crate::error::ensure_shape;
use crate::{Error, Result};

/// One translation unit. It can include the device headers, such as `"rocmkit/wave.h"`.
///
/// ```
/// use rocmkit_kernels::Program;
///
/// let program = Program::new("lanes", r#"
///     #include "rocmkit/wave.h"
///     RK_KERNEL(64) lanes(unsigned* out) { *out = rk::wave_size(); }
/// "#);
/// assert!(program.headers().any(|(name, _)| name == "rocmkit/gfx_arch.h"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    name: String,
    source: String,
    headers: BTreeMap<String, String>,
}

impl Program {
    /// A program of your own. `name` is for messages.
    pub fn new(name: impl Into<String>, source: impl Into<String>) -> Self {
        let source = source.into();
        let mut program = Self {
            name: name.into(),
            source: String::new(),
            headers: BTreeMap::new(),
        };
        program.add_headers_of(&source);
        Self { source, ..program }
    }

    /// All of this crate's kernels.
    pub fn all() -> Self {
        let all = include_str!(concat!(env!("OUT_DIR"), "/all.hip"));
        Self::marked("the kernels", all.to_owned())
    }

    /// The names of the groups in which this crate's kernels are compiled on demand, such as
    /// `softmax_f16`. They may change in any release.
    pub fn variants() -> impl Iterator<Item = &'static str> {
        FILES
            .iter()
            .flat_map(|(_, text)| text.lines().filter_map(variant_of))
    }

    /// The kernels of one of the [`variants`](Self::variants).
    pub fn variant(name: &str) -> Result<Self> {
        let declares = |text: &&str| text.lines().any(|line| variant_of(line) == Some(name));
        let text = FILES.iter().map(|&(_, text)| text).find(declares);
        let text = text.ok_or_else(|| Error::CodeObject {
            name: name.to_owned(),
            reason: "there is no such variant".to_owned(),
        })?;
        // The other rows are left as empty lines, so that a message's line number is the file's.
        let keep = |line| {
            if variant_of(line).is_none_or(|row| row == name) {
                line
            } else {
                ""
            }
        };
        let source = text.lines().flat_map(|line| [keep(line), "\n"]).collect();
        Ok(Self::marked(name, source))
    }

    fn marked(name: &str, source: String) -> Self {
        Self::new(name, source + &mark::definition())
    }

    /// Adds or replaces a header. Its name is a relative path without `..`.
    pub fn with_header(mut self, name: impl Into<String>, text: impl Into<String>) -> Result<Self> {
        let (name, text) = (name.into(), text.into());
        // Both compilers write each header to a file of that name.
        let stays_inside = Path::new(&name)
            .components()
            .all(|c| matches!(c, Component::Normal(_)));
        ensure_shape!(
            stays_inside && !name.is_empty(),
            "{name:?} cannot name a header"
        );
        self.add_headers_of(&text);
        self.headers.insert(name, text);
        Ok(self)
    }

    /// Its name in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The main file.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The name and text of each header, in order of name.
    pub fn headers(&self) -> impl Iterator<Item = (&str, &str)> {
        self.headers
            .iter()
            .map(|(name, text)| (name.as_str(), text.as_str()))
    }

    /// Adds each file that `text` names. A mention that is no `#include` only adds one too many.
    fn add_headers_of(&mut self, text: &str) {
        for &(name, header) in FILES {
            if !self.headers.contains_key(name) && text.contains(name) {
                self.headers.insert(name.to_owned(), header.to_owned());
                self.add_headers_of(header);
            }
        }
    }

    /// The [`Error::Compile`] that a compiler returns when it rejects this program.
    pub fn rejected(&self, by: &dyn Compiler, target: &CompileTarget, log: String) -> Error {
        Error::Compile {
            compiler: by.to_string(),
            program: self.name.clone(),
            target: target.to_string(),
            log,
        }
    }
}

/// `name`, of a line `RK_VARIANT(name, …)`.
fn variant_of(line: &str) -> Option<&str> {
    Some(line.strip_prefix("RK_VARIANT(")?.split_once(',')?.0.trim())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_variant_keeps_its_own_row_and_every_line_number() {
        let program = Program::variant("softmax_f16").unwrap();
        let rows: Vec<_> = program.source().lines().filter_map(variant_of).collect();
        assert_eq!(rows, ["softmax_f16"]);
        let file = include_str!("../../hip/softmax.hip");
        let source = program.source().strip_suffix(&mark::definition()).unwrap();
        assert_eq!(source.lines().count(), file.lines().count());
        assert!(Program::variant("softmax_f64").is_err());
    }

    #[test]
    fn variants_have_distinct_names() {
        let mut seen = BTreeSet::new();
        Program::variants().for_each(|name| assert!(seen.insert(name), "{name} twice"));
        assert!(seen.contains("reduce_bf16"));
    }

    #[test]
    fn a_header_cannot_be_written_outside_the_compilers_folder() {
        for name in ["", "../a.h", "/a.h", "a/../../b.h"] {
            assert!(
                Program::new("p", "").with_header(name, "").is_err(),
                "{name}"
            );
        }
        assert!(Program::new("p", "").with_header("a/b.h", "").is_ok());
    }

    #[test]
    fn the_generated_header_is_fresh() {
        let header = gfx_arch::emit::device_header();
        testkit::assert_fresh("crates/kernels/include/rocmkit/gfx_arch.h", &header);
    }
}
