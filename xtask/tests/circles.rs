//! No new circle forms among the files of a crate.
//!
//! A file depends on the files that define what it imports or names by a path, whichever
//! re-exports lie between. The sources are read as text, as rustfmt lays them out, so a method
//! that one file adds to another's type is not seen.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// A module's path in its crate.
type Name = Vec<String>;

#[derive(Default)]
struct Module {
    /// Each name that a `use` brings in, `*` among them, and the path that it stands for.
    imports: Vec<(String, String)>,
    /// The paths that its own code relies on.
    needs: Vec<String>,
    code: String,
}

impl Module {
    fn parse(text: &str) -> Self {
        let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let mut lines = text.lines().filter(|it| !it.trim_start().starts_with("//"));
        let mut module = Self::default();
        while let Some(line) = lines.next() {
            let Some((visibility, tree)) = line.split_once("use ").filter(|(before, _)| {
                before.is_empty()
                    || before.starts_with("pub") && before.split_whitespace().count() == 1
            }) else {
                module.code += line;
                module.code.push('\n');
                continue;
            };
            let mut tree = tree.to_owned();
            while !tree.ends_with(';') {
                tree += lines.next().unwrap();
            }
            for (name, path) in leaves(&tree) {
                module
                    .needs
                    .extend(visibility.is_empty().then(|| path.clone()));
                module.imports.push((name, path));
            }
        }
        let words = module
            .code
            .split(|it: char| !it.is_alphanumeric() && !"_:".contains(it));
        module
            .needs
            .extend(words.filter(|it| it.contains("::")).map(str::to_owned));
        module
    }

    fn has(&self, name: &str) -> bool {
        let defines = |word| self.code.contains(&format!("{word} {name}"));
        self.imports.iter().any(|(it, _)| it == name)
            || ["struct", "enum", "trait", "type", "fn", "const"]
                .into_iter()
                .any(defines)
    }
}

/// The names and paths of `a::{b, c::{self, d as e}};`.
fn leaves(tree: &str) -> Vec<(String, String)> {
    let (mut prefixes, mut leaves) = (Vec::new(), Vec::new());
    for piece in tree.split_inclusive(['{', '}', ',', ';']) {
        let (text, end) = piece.split_at(piece.len() - 1);
        let text = text.trim();
        if end == "{" {
            prefixes.push(text);
        } else if !text.is_empty() {
            let (text, alias) = text.split_once(" as ").unwrap_or((text, ""));
            let path = prefixes.concat() + text;
            let path = path.trim_end_matches("::self");
            let name = path.rsplit("::").next().filter(|_| alias.is_empty());
            leaves.push((name.unwrap_or(alias).to_owned(), path.to_owned()));
        }
        if end == "}" {
            prefixes.pop();
        }
    }
    leaves
}

#[derive(Default)]
struct Crate(BTreeMap<Name, Module>);

impl Crate {
    fn read(&mut self, folder: &Path, parent: &[String]) {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let stem = path.file_stem().unwrap().to_str().unwrap();
            let mut name = parent.to_vec();
            name.extend((!["lib", "main", "mod"].contains(&stem)).then(|| stem.to_owned()));
            if stem == "tests" {
            } else if path.is_dir() {
                self.read(&path, &name);
            } else if path.extension().is_some_and(|it| it == "rs") {
                self.0
                    .insert(name, Module::parse(&fs::read_to_string(path).unwrap()));
            }
        }
    }

    /// The module that `path` names or that defines it, and which of the two. Another crate's item
    /// counts as nobody's.
    fn resolve(&self, from: &Name, path: &str) -> Option<(Name, bool)> {
        let mut at = from.clone();
        for (index, step) in path.split("::").enumerate() {
            let child = [&at[..], &[step.to_owned()]].concat();
            let imports = &self.0.get(&at)?.imports;
            let import = imports
                .iter()
                .find(|(name, to)| name == step && to.contains("::"));
            match (step, import) {
                ("crate", _) => at.clear(),
                ("super", _) => drop(at.pop()),
                ("self", _) => {}
                _ if self.0.contains_key(&child) => at = child,
                ("*", _) => return Some((at, false)),
                (_, Some((_, to))) if to != path || at != *from => match self.resolve(&at, to)? {
                    (module, true) => at = module,
                    item => return Some(item),
                },
                _ if index == 0 => return None,
                _ if self.0[&at].has(step) => return Some((at, false)),
                _ => {
                    let globs = imports.iter().filter(|(name, _)| name == "*");
                    let mut modules = globs.filter_map(|(_, to)| self.resolve(&at, to));
                    return match modules.find(|(it, _)| self.0[it].has(step)) {
                        Some((module, _)) => self.resolve(&module, &format!("self::{step}")),
                        None => Some((at, false)),
                    };
                }
            }
        }
        Some((at, true))
    }

    /// Each group of modules that all depend on each other.
    fn circles(&self) -> BTreeSet<Vec<String>> {
        let mut reaches = BTreeMap::new();
        for (name, module) in &self.0 {
            let found = module
                .needs
                .iter()
                .filter_map(|path| self.resolve(name, path));
            let used = found.filter(|(to, is_module)| !is_module && to != name);
            reaches.insert(
                name.clone(),
                used.map(|(to, _)| to).collect::<BTreeSet<_>>(),
            );
        }
        for middle in self.0.keys() {
            let onward = reaches[middle].clone();
            for reached in reaches.values_mut().filter(|it| it.contains(middle)) {
                reached.extend(onward.iter().cloned());
            }
        }
        let circle = |(name, reached): (&Name, &BTreeSet<Name>)| -> Vec<_> {
            let back = reached.iter().filter(|&it| reaches[it].contains(name));
            back.map(|it| {
                if it.is_empty() {
                    "crate".to_owned()
                } else {
                    it.join("::")
                }
            })
            .collect()
        };
        reaches
            .iter()
            .map(circle)
            .filter(|it| !it.is_empty())
            .collect()
    }
}

/// The circles that remain, by crate. One may shrink or go, and none may be added.
#[rustfmt::skip]
const KNOWN: &[(&str, &str)] = &[
    ("cli", "commands::selftest::child commands::selftest::findings commands::selftest::options commands::selftest::report commands::selftest::worker"),
    ("cli", "crate commands commands::completions commands::man_pages"),
    ("compat", "doctor doctor::installs doctor::overrides doctor::visibility"),
    ("gfx-arch", "data data::architectures data::targets facts processor version"),
    ("gfx-arch", "data::overrides overrides"),
    ("gfx-arch", "data::products product"),
    ("gfx-arch", "list list::parse"),
    ("kernels", "hip::device hip::event hip::launch hip::memory hip::module hip::rtc hip::runtime hip::stream source"),
    ("knowledge", "targets::config targets::config::read"),
    ("lint", "build build::comments"),
    ("lint", "hip::file hip::includes"),
    ("rocm-version", "hip release releases"),
    ("rocm-version", "parse parse::fields parse::labelled parse::number"),
    ("scan", "machine machine::privacy machine::snapshot machine::software"),
    ("scan", "read::code read::cpio read::deb read::rpm read::seven_zip read::sif read::squashfs read::tar read::walk read::zip"),
    ("sim", "code counters instructions instructions::control instructions::cross_lane instructions::global instructions::lds instructions::matrix instructions::scalar instructions::scalar_memory instructions::vector instructions::vector::packed instructions::vector::step loops memory"),
    ("sim", "kernel module"),
    ("sim", "syntax waits wave"),
    ("smi", "device options smi"),
];

#[test]
fn no_crate_has_a_new_circle() {
    let mut new = String::new();
    for entry in fs::read_dir(testkit::root().join("crates")).unwrap() {
        let (entry, mut sources) = (entry.unwrap(), Crate::default());
        let name = entry.file_name();
        sources.read(&entry.path().join("src"), &[]);
        for circle in sources.circles() {
            let is_within = |known: &str| {
                circle
                    .iter()
                    .all(|it| known.split(' ').any(|known| known == it))
            };
            if !KNOWN
                .iter()
                .any(|&(of, known)| name == of && is_within(known))
            {
                new += &format!("\n({name:?}, {:?}),", circle.join(" "));
            }
        }
    }
    assert!(new.is_empty(), "these modules form circles:{new}");
}

#[test]
fn a_circle_is_seen_through_re_exports_and_paths() {
    let circles = |reader: &str| {
        let files = [
            ("", "pub use model::*;\npub use reader::Reader;"),
            ("model", "pub use kernel::Kernel;"),
            (
                "model::kernel",
                "use crate::{\n    Reader as R,\n};\npub struct Kernel;",
            ),
            ("reader", reader),
        ];
        let parse = |(name, text): (&str, _)| {
            (
                name.split_terminator("::").map(str::to_owned).collect(),
                Module::parse(text),
            )
        };
        Vec::from_iter(Crate(files.map(parse).into()).circles())
    };
    for needs in [
        "use crate::Kernel;",
        "use super::model::{self};\nfn f(_: model::Kernel) {}",
        "fn f(_: crate::model::kernel::Kernel) {}",
    ] {
        assert_eq!(circles(needs), [["model::kernel", "reader"]], "{needs}");
    }
    assert!(circles("/// See [`crate::Kernel`].\nuse other::Kernel;").is_empty());
}
