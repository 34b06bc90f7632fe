//! Build files: which files those are, and their text without comments.

pub(crate) mod cmake;
mod comments;
pub(crate) mod smi;

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::text::Document;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Docker,
    Yaml,
    CMake,
    Presets,
    /// Python, and Bazel's Starlark.
    Python,
    Shell,
    /// Anything else that reads `name = value`: Make, PowerShell, TOML, HCL, Groovy, Meson.
    Other,
}

impl Syntax {
    pub(crate) fn of(name: &str) -> Option<Self> {
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        Some(match (name, extension) {
            ("CMakeLists.txt", _) | (_, "cmake") => Self::CMake,
            ("CMakePresets.json" | "CMakeUserPresets.json", _) => Self::Presets,
            (_, "yml" | "yaml") => Self::Yaml,
            ("BUILD" | "WORKSPACE", _) | (_, "py" | "bzl" | "bazel" | "BUILD") => Self::Python,
            (_, "sh" | "bash" | "zsh" | "bazelrc" | "env" | "ac" | "m4") => Self::Shell,
            ("Makefile" | "makefile" | "GNUmakefile" | "Jenkinsfile" | "meson.build", _)
            | (_, "mk" | "ps1" | "bat" | "cmd" | "toml" | "hcl" | "groovy") => Self::Other,
            (_, "md" | "rst" | "patch" | "dockerignore") => return None,
            (_, "Dockerfile" | "dockerfile" | "Containerfile") => Self::Docker,
            _ if name.starts_with("Dockerfile") || name.starts_with("Containerfile") => {
                Self::Docker
            }
            _ => return None,
        })
    }
}

#[derive(Debug)]
pub(crate) struct BuildFile {
    pub document: Document,
    pub syntax: Syntax,
    /// The text with its comments blanked, so that offsets agree.
    pub code: String,
}

static WORDS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::new(["gfx", "GFX", "Gfx", "gxf", "fgx", "rocm_smi"]).expect("a few short words")
});

impl BuildFile {
    /// `None` if no rule could have anything to say about it.
    pub(crate) fn new(path: String, syntax: Syntax, text: &str) -> Option<Self> {
        let names_cuda_sources = syntax == Syntax::CMake && text.contains(".cu");
        let skipped = syntax == Syntax::Python && is_test(&path);
        (!skipped && (names_cuda_sources || WORDS.is_match(text))).then(|| Self {
            code: comments::blank(text, syntax),
            document: Document::new(path, text.to_owned()),
            syntax,
        })
    }

    pub(crate) fn name(&self) -> &str {
        self.document.path.rsplit('/').next().unwrap_or_default()
    }

    /// A line without its comment.
    pub(crate) fn code_line(&self, line: usize) -> &str {
        &self.code[self.document.line_span(line)]
    }

    /// Whether the file surely builds something. Most Python and YAML does not.
    pub(crate) fn is_build_script(&self) -> bool {
        let (path, name) = (&self.document.path, self.name());
        let has = crate::names::contains_any;
        match self.syntax {
            Syntax::Python => {
                !name.ends_with(".py")
                    || !path.contains('/')
                    || has(name, &["setup", "build", "conan", "configure"])
            }
            Syntax::Yaml => {
                !path.contains('/')
                    || has(
                        path,
                        &[
                            ".github/", "ci/", "-ci", "pipeline", "compose", "docker", "conda",
                        ],
                    )
                    || has(name, &["build", "release"])
            }
            _ => true,
        }
    }
}

/// Targets in a test are its data, and often wrong on purpose.
fn is_test(path: &str) -> bool {
    path.split('/').any(|part| {
        matches!(part, "test" | "tests") || part.starts_with("test_") || part.ends_with("_test.py")
    })
}
