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
use crate::text::{self, Document, searcher};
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

static WORDS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    searcher(&[
        "gfx",
        "GFX",
        "Gfx",
        "gxf",
        "fgx",
        "rocm_smi",
        "PLATFORM_HCC",
        "WAVEFRONT_SIZE",
    ])
});
/// A file that is not a build script must also have one of these.
static VARIABLES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    searcher(&[
        "_ARCH",
        "_TARGETS",
        "offload-arch",
        "rocm_smi64",
        "PLATFORM_HCC",
    ])
});
/// Where a program may keep an allowlist, a table of releases or a choice of wave size.
static ANCHORS: LazyLock<AhoCorasick> =
    LazyLock::new(|| searcher(&["\"gfx", "'gfx", "\"6.", "'6.", "\"7.", "'7."]));
static TOPICS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    searcher(&[
        "upported", "UPPORTED", "llow", "LLOW", "hitelist", "HITELIST", "alid", "ALID", "ccepted",
        "CCEPTED", "wave", "WAVE", "warp", "WARP",
    ])
});

/// Whether a program that builds nothing is worth reading.
fn has_own_knowledge(text: &str) -> bool {
    ANCHORS.find_iter(text).any(|anchor| {
        let (before, after) = text.split_at(anchor.start());
        let around = [text::tail(before, 200), text::head(after, 200)];
        around.iter().any(|near| match after[1..].starts_with('g') {
            true => TOPICS.is_match(near),
            false => ["gfx", "rocm", "ROCM"]
                .iter()
                .any(|word| near.contains(word)),
        })
    })
}

impl BuildFile {
    /// `None` if no rule could have anything to say about it.
    pub(crate) fn new(path: String, syntax: Syntax, text: &str) -> Option<Self> {
        let names_cuda_sources = syntax == Syntax::CMake && text.contains(".cu");
        let is_program = matches!(syntax, Syntax::Python | Syntax::C);
        let skipped = is_program && is_test(&path);
        let names_targets = || {
            let builds = || is_build_script(&path, syntax) || VARIABLES.is_match(text);
            (syntax != Syntax::C && WORDS.is_match(text) && builds())
                || (is_program && has_own_knowledge(text))
        };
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

    /// The compiler's macros that it defines itself, as with `-D__GFX9__`.
    pub(crate) fn definitions(&self) -> impl Iterator<Item = &str> {
        self.code.match_indices("__").filter_map(|(at, _)| {
            let before = text::tail(&self.code[..at], 200);
            let call = before.rsplit(')').next().unwrap_or_default();
            let is_listed = !before.ends_with(text::is_word_letter)
                && names::contains_any(call, &["definitions", "define_macros"]);
            let mut words = text::head(&self.code[at..], 64).split(|it| !text::is_word_letter(it));
            words.next().filter(|_| before.ends_with("-D") || is_listed)
        })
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
        Syntax::C => false,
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
                    "spack",
                ],
            ) || has(name, &["build", "release"])
        }
        _ => true,
    }
}

/// Whether a file may say which sources are compiled, or which ones are templates for others.
pub(crate) fn may_list_sources(path: &str, syntax: Syntax) -> bool {
    match syntax {
        Syntax::CMake => true,
        Syntax::Python => {
            is_build_script(path, syntax)
                || names::contains_any(path, &["cmake", "gen", "jit", "source"])
        }
        Syntax::Other => !matches!(&*names::extension(path), "ps1" | "psm1" | "bat" | "cmd"),
        _ => false,
    }
}

/// Targets in a test are its data, and often wrong on purpose.
fn is_test(path: &str) -> bool {
    path.split('/').any(|part| {
        matches!(part, "test" | "tests") || part.starts_with("test_") || part.contains("_test.")
    })
}
