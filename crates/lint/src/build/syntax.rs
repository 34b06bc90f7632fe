//! Which files are build files, and in what language.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Docker,
    Yaml,
    CMake,
    Presets,
    /// Python, and Bazel's Starlark.
    Python,
    Shell,
    /// C, C++ and HIP, which are read for their lists alone.
    C,
    /// Anything else that reads `name = value`: Make, PowerShell, TOML, HCL, Groovy, Meson.
    Other,
}

use Syntax::*;

/// Names that people lengthen at either end: `Dockerfile.dev`, `ci-dockerfile`, `rocm.Makefile`.
#[rustfmt::skip]
const NAMES: &[(&str, Syntax)] = &[
    ("dockerfile", Docker), ("containerfile", Docker), ("earthfile", Docker),
    ("cmakelists", CMake), ("cmakepresets", Presets), ("cmakeuserpresets", Presets),
    ("makefile", Other), ("jenkinsfile", Other), ("justfile", Other),
    ("pkgbuild", Shell), ("apkbuild", Shell), ("envrc", Shell), ("bazelrc", Shell),
    ("sconstruct", Python), ("sconscript", Python),
];

#[rustfmt::skip]
const EXTENSIONS: &[(&[&str], Syntax)] = &[
    (&["cmake"], CMake),
    (&["yml", "yaml"], Yaml),
    (&["py", "bzl", "bazel", "build", "eb"], Python),
    (&["sh", "bash", "zsh", "ksh", "env", "ac", "m4", "ebuild", "eclass"], Shell),
    // Jobs for Slurm, PBS and LSF.
    (&["slurm", "slrm", "sbatch", "sb", "sl", "batch", "job", "sub", "pbs", "qsub", "lsf", "bsub"], Shell),
    (&["mk", "mak", "make", "just", "ps1", "psm1", "bat", "cmd", "toml", "hcl", "groovy", "spec", "nix"], Other),
];

/// What a template or a sample adds to the name of the file that it becomes.
#[rustfmt::skip]
const TEMPLATES: &[&str] = &["in", "j2", "jinja", "jinja2", "tmpl", "tpl", "template", "example", "sample", "dist"];
/// Files that may tell of a build file, or handle one, and are none.
#[rustfmt::skip]
const ABOUT: &[&str] = &[
    "md", "markdown", "mdx", "rst", "adoc", "org", "tex", "html", "htm", "pdf", "log",
    "patch", "diff", "dockerignore", "snap", "xml", "svg", "png",
];
#[rustfmt::skip]
const PROGRAMS: &[&str] = &["c", "cc", "cpp", "h", "hpp", "hip", "cu", "rs", "go", "js", "ts", "java", "rb", "json"];
/// Sections and the header of an Apptainer definition.
const APPTAINER: &[&str] = &["bootstrap:", "%post", "%environment", "%arguments"];

impl Syntax {
    /// The syntax of the file at `path`. `head` gives the file's start, for names that do not tell.
    pub(crate) fn of(path: &str, head: impl FnOnce() -> String) -> Option<Self> {
        let (folder, written) = path.rsplit_once('/').unwrap_or(("", path));
        let lower = written.to_ascii_lowercase();
        let mut name = lower.as_str();
        while let Some((stem, _)) = name.rsplit_once('.').filter(|it| TEMPLATES.contains(&it.1)) {
            name = stem;
        }
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let first = name
            .split('.')
            .find(|it| !it.is_empty())
            .unwrap_or_default();
        if ABOUT.contains(&extension) || first.starts_with("readme") {
            return None;
        }
        let known = NAMES.iter().find(|it| name.contains(it.0));
        let by_extension = EXTENSIONS.iter().find(|it| it.0.contains(&extension));
        match (known, by_extension) {
            // `Dockerfile.build` and `Makefile.env` are what they start with, and `Dockerfile.yml` is not.
            (Some(&(known, syntax)), _)
                if first == known && !matches!(extension, "py" | "sh" | "yml" | "yaml") =>
            {
                let is_program =
                    PROGRAMS.contains(&extension) && written.starts_with(char::is_lowercase);
                (syntax == Presets || !is_program).then_some(syntax)
            }
            _ if name == "meson.build" => Some(Other),
            (_, Some(&(_, syntax))) => Some(syntax),
            (Some(&(_, CMake)), _) if extension == "txt" => Some(CMake),
            (Some(&(_, Presets)), _) if extension == "json" => Some(Presets),
            _ if extension == "txt" || PROGRAMS.contains(&extension) => None,
            (Some(&(_, syntax)), _) => Some(syntax),
            _ if matches!(written, "BUILD" | "WORKSPACE") => Some(Python),
            _ if first == "make" && !extension.is_empty() => Some(Other),
            _ if stem == "rules" && folder.ends_with("debian") => Some(Other),
            _ if name.starts_with(".env.") => Some(Shell),
            // Windows and LLVM have `.def` files too.
            _ if matches!(extension, "" | "def" | "recipe")
                || matches!(first, "singularity" | "apptainer") =>
            {
                Self::by_content(&head().to_ascii_lowercase())
            }
            _ => None,
        }
    }

    /// A script by its first line, or an Apptainer definition.
    fn by_content(head: &str) -> Option<Self> {
        let first = head.split(['\n', '\r']).next()?.strip_prefix("#!");
        let programs = first.unwrap_or_default().split(['/', ' ']);
        let mut scripts = programs.filter_map(|program| match program {
            "sh" | "bash" | "dash" | "ksh" | "zsh" => Some(Shell),
            "make" | "just" => Some(Other),
            _ => program.starts_with("python").then_some(Python),
        });
        let is_definition =
            |line: &str| APPTAINER.iter().any(|it| line.trim_start().starts_with(it));
        scripts
            .next()
            .or(head.split(['\n', '\r']).any(is_definition).then_some(Shell))
    }

    /// Whether a file is made of jobs or presets, each of which is a build of its own.
    pub(crate) fn has_jobs(self) -> bool {
        matches!(self, Yaml | Presets)
    }
}
