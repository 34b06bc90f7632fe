//! Turns the runs of targets in a build file into lists, each with what it is for.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::rc::Rc;

use gfx_arch::{ListParser, ParseError, Processor, TargetId, TargetList};
use regex_lite::Regex;

use super::binding::{self, Binding, Role};
use super::blocks::Blocks;
use super::release::{Mention, Releases};
use super::{program, words};
use crate::build::{self, BuildFile, Syntax, cmake};
use crate::names;
use crate::text::Document;

/// The variables that ROCm's and PyTorch's build systems read.
const STANDARD: &[&str] = &[
    "GPU_TARGETS",
    "AMDGPU_TARGETS",
    "PYTORCH_ROCM_ARCH",
    "HIP_ARCHITECTURES",
    "CMAKE_HIP_ARCHITECTURES",
    "--offload-arch",
];

/// Commands that start a build system.
const BUILDERS: &[&str] = &[
    "cmake", "make ", "pip ", "pip3 ", "setup.py", "-m build", "bazel", "docker",
];

/// A word of a list: one target, or a family's members.
pub(super) struct Entry {
    pub span: Range<usize>,
    pub targets: Result<TargetList, ParseError>,
}

/// The job or preset that a list belongs to, or else its whole file. Its lists share it.
#[derive(Default)]
pub(super) struct Context<'a> {
    code: &'a str,
    /// A preset's marks. JSON has no comments, so they stand in any of its strings.
    marks: Vec<&'a str>,
    mentioned: RefCell<HashMap<String, bool>>,
}

impl Context<'_> {
    /// Whether its code holds `name`, in any letter case.
    pub(super) fn mentions(&self, name: &str) -> bool {
        *(self.mentioned.borrow_mut())
            .entry(name.to_ascii_lowercase())
            .or_insert_with_key(|name| names::contains_any(self.code, &[name]))
    }
}

/// Where a list stands, and so what it can affect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// A build system's own file.
    Build,
    /// A script, image or job, which starts a build system.
    Script,
    /// A script that calls the compiler itself, or is not seen to start a build system.
    Standalone,
    /// A program, which consults it at run time. `guessed` is whether its component comes from its
    /// surroundings, and not from its name.
    Program { guessed: Option<program::Guess> },
}

pub(super) struct List<'a> {
    pub document: &'a Document,
    pub name: String,
    /// For a declared list, the environment variables that override it.
    pub variables: &'a [String],
    pub span: Range<usize>,
    pub entries: Vec<Entry>,
    pub role: Role,
    pub origin: Origin,
    /// Whether it is passed in place of a default.
    pub overrides: bool,
    /// The part of the project that it is for, or `""` for the whole.
    pub component: String,
    /// Whether it is all that its build asks for, and not a piece or one of several alternatives.
    pub complete: bool,
    /// Whether it is a CI job's single target, which tests that the code compiles.
    pub smoke_test: bool,
    pub windows: bool,
    /// Whether a test of the ROCm version chooses it.
    pub per_release: bool,
    pub context: Rc<Context<'a>>,
    pub releases: Vec<Mention>,
    /// What follows each `rocmkit:` in its comments.
    pub marks: Vec<&'a str>,
}

impl<'a> List<'a> {
    /// A list of the whole project, as yet without entries.
    pub(super) fn new(
        document: &'a Document,
        name: String,
        span: Range<usize>,
        role: Role,
    ) -> Self {
        let line = document.line_of(span.start);
        Self {
            document,
            name,
            variables: &[],
            span,
            entries: Vec::new(),
            role,
            origin: Origin::Script,
            overrides: false,
            component: String::new(),
            complete: true,
            smoke_test: false,
            windows: false,
            per_release: false,
            context: Rc::default(),
            releases: Vec::new(),
            marks: document.marks(line..line + 1).collect(),
        }
    }

    /// Its targets. A typo counts as what was probably meant, so that it is one finding and not two.
    pub(super) fn targets(&self) -> TargetList {
        let meant = |entry: &Entry| match &entry.targets {
            Ok(targets) => targets.clone(),
            Err(error) => error
                .suggestion()
                .and_then(|word| word.parse().ok())
                .unwrap_or_default(),
        };
        self.entries
            .iter()
            .flat_map(|entry| meant(entry).as_slice().to_vec())
            .collect()
    }

    /// Features are left out: `gfx90a` and `gfx90a:xnack-` are two ways to build for one GPU.
    pub(super) fn processors(&self) -> BTreeSet<Processor> {
        self.targets().iter().map(TargetId::processor).collect()
    }

    /// Whether it is a whole allowlist of whole names. One of prefixes, such as `gfx11`, is not.
    pub(super) fn is_allowlist(&self) -> bool {
        self.role == Role::Allow
            && self.complete
            && self.entries.iter().all(|it| it.targets.is_ok())
    }

    /// The word that names `target`.
    pub(super) fn span_of(&self, target: TargetId) -> Range<usize> {
        let names = |entry: &&Entry| {
            entry
                .targets
                .as_ref()
                .is_ok_and(|targets| targets.contains(target))
        };
        self.entries
            .iter()
            .find(names)
            .map_or(self.span.clone(), |entry| entry.span.clone())
    }

    pub(super) fn is_narrower(&self) -> bool {
        self.marks.iter().any(|mark| mark.starts_with("narrower"))
    }

    /// `GPU_TARGETS at Dockerfile:3`.
    pub(super) fn describe(&self) -> String {
        format!(
            "`{}` at {}",
            self.name,
            self.document.position(self.span.start)
        )
    }
}

pub(super) fn lists(file: &BuildFile) -> Vec<List<'_>> {
    let is_script = build::is_build_script(&file.document.path, file.syntax);
    let counts = |binding: &Binding| {
        let is_constant = file.syntax == Syntax::Python
            && file.code[..binding.at].ends_with('\n')
            && !binding.name.contains(char::is_lowercase)
            && names::contains_any(&binding.name, &["gpu", "rocm", "hip"])
            && binding::component(&binding.name).is_empty()
            && binding::role(&binding.name) == Role::Request;
        match file.syntax {
            _ if program::is_allowlist(file, &binding.name) => true,
            Syntax::C => false,
            _ => is_script || is_constant || STANDARD.contains(&binding.name.as_str()),
        }
    };
    let named: Vec<_> = (words::runs(&file.code).into_iter())
        .filter_map(|run| {
            Some((
                binding::binding(file, run.words[0].start).filter(counts)?,
                run,
            ))
        })
        .collect();
    let mut lists = Vec::new();
    if !named.is_empty() {
        let mut reader = Reader {
            file,
            blocks: Blocks::of(file),
            releases: Releases::of(file),
            contexts: HashMap::new(),
        };
        lists.extend(
            named
                .into_iter()
                .map(|(binding, run)| reader.list(binding, &run)),
        );
    }
    if !matches!(file.syntax, Syntax::Yaml | Syntax::Presets | Syntax::Docker) {
        mark_alternatives(&mut lists);
    }
    if file.syntax == Syntax::CMake && file.code.contains("FILTER") {
        lists.extend(filters(file));
    }
    lists
}

/// What the lists of one file share, so that none of them has to search the file.
struct Reader<'a> {
    file: &'a BuildFile,
    blocks: Blocks<'a>,
    releases: Releases<'a>,
    contexts: HashMap<Option<Range<usize>>, Rc<Context<'a>>>,
}

impl<'a> Reader<'a> {
    fn list(&mut self, binding: Binding, run: &words::Run) -> List<'a> {
        let (file, document) = (self.file, &self.file.document);
        let span = run.words[0].start..run.words[run.words.len() - 1].end;
        let releases = self.releases.beside(&self.blocks, span.start);
        let parser = releases.first().map_or_else(ListParser::new, |mention| {
            ListParser::new().release(
                mention.version.major().into(),
                mention.version.minor().into(),
            )
        });
        let is_target = |word: &&Range<usize>| {
            let word = &file.code[(*word).clone()];
            word != "native" && !word.starts_with("sm")
        };
        let entries: Vec<Entry> = (run.words.iter().filter(is_target))
            .map(|word| Entry {
                span: word.clone(),
                targets: parser.parse(&file.code[word.clone()]),
            })
            .collect();
        let (first, last) = (document.line_of(binding.at), document.line_of(span.end));
        let mut component = binding::component(&binding.name);
        if component.is_empty() && self.blocks.builds_another_project(first) {
            component = format!("stage at line {}", self.blocks.stage(first).start + 1);
        }
        let per_release = self.blocks.is_under_version_test(first);
        let context = self.context(first);
        let own_marks = document.marks(first..last + 1);
        let mut complete = !binding.appends && !run.open_ended && !per_release;
        let origin = match file.syntax {
            _ if program::is_allowlist(file, &binding.name) => {
                let guessed;
                (component, guessed) = program::component(file, &binding);
                complete &= program::is_whole(file, &binding, span.end);
                Origin::Program { guessed }
            }
            Syntax::CMake | Syntax::Python => Origin::Build,
            _ if file.name().to_ascii_lowercase().contains("makefile") => Origin::Build,
            _ if binding.name == "--offload-arch" => Origin::Standalone,
            _ if BUILDERS.iter().any(|it| context.mentions(it)) => Origin::Script,
            _ if context.mentions("--offload-arch") => Origin::Standalone,
            Syntax::Shell if !STANDARD.contains(&&*binding.name) => Origin::Standalone,
            _ => Origin::Script,
        };
        List {
            document,
            role: binding::role(&binding.name),
            origin,
            overrides: binding::overrides(file, binding.at),
            component,
            complete,
            per_release,
            smoke_test: entries.len() == 1 && file.syntax == Syntax::Yaml,
            windows: self.blocks.is_for_windows(first, &binding.name),
            marks: own_marks.chain(context.marks.iter().copied()).collect(),
            context,
            name: binding.name,
            variables: &[],
            span,
            entries,
            releases,
        }
    }

    fn context(&mut self, line: usize) -> Rc<Context<'a>> {
        let (file, document) = (self.file, &self.file.document);
        let job = file
            .syntax
            .has_jobs()
            .then(|| self.blocks.enclosing(line).pop());
        let context = self
            .contexts
            .entry(job.flatten())
            .or_insert_with_key(|job| {
                let code = job.as_ref().map_or(&*file.code, |job| {
                    &file.code
                        [document.line_span(job.start).start..document.line_span(job.end - 1).end]
                });
                let preset = job.iter().filter(|_| file.syntax == Syntax::Presets);
                Rc::new(Context {
                    code,
                    marks: preset.flat_map(|job| document.marks(job.clone())).collect(),
                    ..Context::default()
                })
            });
        context.clone()
    }
}

/// A variable that a script sets more than once is built in pieces or chosen in branches, so no
/// single one of its values need be the whole list.
fn mark_alternatives(lists: &mut [List]) {
    let key = |list: &List| (list.name.clone(), list.component.clone());
    let mut times = HashMap::<_, usize>::new();
    for list in &*lists {
        *times.entry(key(list)).or_default() += 1;
    }
    for list in lists {
        list.complete &= times[&key(list)] == 1;
    }
}

/// `list(FILTER GPU_TARGETS INCLUDE REGEX …)` is an allowlist too.
fn filters(file: &BuildFile) -> Vec<List<'_>> {
    let filter = |command: cmake::Command| {
        let ["FILTER", name, mode, "REGEX", pattern] = command.arguments[..] else {
            return None;
        };
        // Under `if(NOT GPU_TARGETS)` it narrows only what was detected, and not what was asked for.
        if !STANDARD.contains(&name) || command.condition.contains("NOT") || pattern.contains("${")
        {
            return None;
        }
        let pattern = Regex::new(&pattern.replace(r"\\", r"\")).ok()?;
        let passes =
            |processor: &Processor| pattern.is_match(processor.as_str()) == (mode == "INCLUDE");
        Some(List {
            entries: vec![Entry {
                span: command.span.clone(),
                targets: Ok(Processor::known().filter(passes).collect()),
            }],
            origin: Origin::Build,
            ..List::new(
                &file.document,
                format!("list(FILTER {name})"),
                command.span,
                Role::Allow,
            )
        })
    };
    cmake::commands(&file.code)
        .into_iter()
        .filter_map(filter)
        .collect()
}
