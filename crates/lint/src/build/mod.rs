//! Build files: their text without comments, and whether they build anything.

pub(crate) mod cmake;
mod comments;
mod outline;
pub(crate) mod smi;
mod syntax;

use std::cell::OnceCell;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::names;
use crate::text::{Document, searcher};
use outline::Outline;
pub(crate) use syntax::Syntax;

#[derive(Debug)]
pub(crate) struct BuildFile {
    pub document: Document,
    pub syntax: Syntax,
    /// The text with its comments blanked, so that offsets agree.
    pub code: String,
    outline: OnceCell<Outline>,
}

static WORDS: LazyLock<AhoCorasick> =
    LazyLock::new(|| searcher(&["gfx", "GFX", "Gfx", "gxf", "fgx", "rocm_smi"]));
/// A file that is not a build script must also have one of these.
static VARIABLES: LazyLock<AhoCorasick> =
    LazyLock::new(|| searcher(&["_ARCH", "_TARGETS", "offload-arch", "rocm_smi64"]));

impl BuildFile {
    /// `None` if no rule could have anything to say about it.
    pub(crate) fn new(path: String, syntax: Syntax, text: &str) -> Option<Self> {
        let names_cuda_sources = syntax == Syntax::CMake && text.contains(".cu");
        let skipped = syntax == Syntax::Python && is_test(&path);
        let names_targets =
            || WORDS.is_match(text) && (is_build_script(&path, syntax) || VARIABLES.is_match(text));
        (!skipped && (names_cuda_sources || names_targets())).then(|| Self {
            code: comments::blank(text, syntax),
            document: Document::new(path, text.to_owned()),
            syntax,
            outline: OnceCell::new(),
        })
    }

    pub(crate) fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.code))
    }

    pub(crate) fn name(&self) -> &str {
        self.document.path.rsplit('/').next().unwrap_or_default()
    }

    /// A line without its comment.
    pub(crate) fn code_line(&self, line: usize) -> &str {
        &self.code[self.document.line_span(line)]
    }
}

/// Whether a file surely builds something. Most Python and YAML does not.
pub(crate) fn is_build_script(path: &str, syntax: Syntax) -> bool {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let has = names::contains_any;
    match syntax {
        _ if folder.is_empty() => true,
        Syntax::Python => {
            !name.ends_with(".py") || has(name, &["setup", "build", "conan", "configure"])
        }
        Syntax::Yaml => {
            has(
                path,
                &[
                    ".github/",
                    ".buildkite/",
                    "ci/",
                    "-ci",
                    "pipeline",
                    "compose",
                    "docker",
                    "conda",
                ],
            ) || has(name, &["build", "release"])
        }
        _ => true,
    }
}

/// Targets in a test are its data, and often wrong on purpose.
fn is_test(path: &str) -> bool {
    path.split('/').any(|part| {
        matches!(part, "test" | "tests") || part.starts_with("test_") || part.ends_with("_test.py")
    })
}
