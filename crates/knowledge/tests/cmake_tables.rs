//! Writes the tables of the CMake module, by asking the filters about every target and release.

use gfx_arch::emit::{self, Prefix};
use gfx_arch::{Capability, Decision, Family, Feature, Filter, Processor, Setting};
use gfx_arch::{TargetId, TargetList};
use rocm_version::{ReleaseLine, RocmVersion};
use rocmkit_knowledge::targets::{Compiler, Filters, Library};

/// It stands for every target that is newer than the tables.
const NEWER: Processor = Processor::from_static("gfx1900");

fn processors() -> impl Iterator<Item = Processor> {
    Processor::known().chain([Processor::SPIRV, NEWER])
}

/// The settings that a list may give a feature, with the unstated one first.
fn settings(processor: Processor, feature: Feature) -> &'static [Setting] {
    let capability = feature.name().parse().unwrap();
    match processor.is_spirv() || processor.supports(capability) == Some(false) {
        true => &[Setting::Any],
        false => &[Setting::Any, Setting::Off, Setting::On],
    }
}

fn name(target: impl ToString) -> String {
    target.to_string().replace(NEWER.as_str(), "newer")
}

/// A command with a line for each group of words, wrapped to 100 columns.
fn command(opening: &str, groups: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut lines = vec![opening.to_owned()];
    for (index, group) in groups.into_iter().enumerate() {
        for (place, word) in group.into_iter().enumerate() {
            let line = lines.last_mut().unwrap();
            if (index > 0 && place == 0) || line.len() + word.len() > 98 {
                lines.push(format!("    {word}"));
            } else {
                *line += &format!(" {word}");
            }
        }
    }
    lines.join("\n") + ")\n"
}

fn set(variable: &str, words: impl IntoIterator<Item = impl ToString>) -> String {
    let words = words.into_iter().map(name).collect();
    command(&format!("set(_rocmkit_{variable}"), [words])
}

/// The processors that a filter keeps or doubts, and the ids that fare otherwise than their processor.
fn decisions(filter: &dyn Filter) -> Vec<Vec<String>> {
    let mut groups = ["KEEP", "DOUBT", "DROP"].map(|it| vec![it.to_owned()]);
    let group = |target| match filter.judge(target) {
        Decision::Keep => 0,
        Decision::Drop(_) => 2,
        _ => 1,
    };
    for processor in processors() {
        let (plain, mut usual) = (TargetId::new(processor), 2);
        for &sramecc in settings(processor, Feature::Sramecc) {
            for &xnack in settings(processor, Feature::Xnack) {
                let id = plain.with(Feature::Sramecc, sramecc);
                let id = id.with(Feature::Xnack, xnack);
                let own = group(id);
                if own != usual {
                    groups[own].push(name(id));
                }
                usual = if id == plain { own } else { usual };
            }
        }
    }
    groups.into_iter().filter(|it| it.len() > 1).collect()
}

/// Every `major.minor` that exists, from the oldest known to the newest.
fn lines() -> Vec<RocmVersion> {
    let majors = 1..=ReleaseLine::newest().major();
    majors
        .flat_map(|major| (0..20).map(move |minor| ReleaseLine::new(major, minor)))
        .map(ReleaseLine::version)
        .filter(|rocm| rocm.known_line().is_some())
        .collect()
}

/// The rows of one table. Releases that are alike share a row, and a patch is named only where it
/// differs from its line.
fn rows(table: &str, ask: impl Fn(Option<RocmVersion>) -> Vec<Vec<String>>) -> String {
    let newer = ReleaseLine::new(ReleaseLine::newest().major() + 1, 0).version();
    let mut answers = Vec::new();
    for line in lines() {
        let answer = ask(Some(line));
        for patch in (0..10).map(|patch| format!("{line}.{patch}")) {
            let own = ask(Some(patch.parse().unwrap()));
            answers.extend((own != answer).then_some((patch, own)));
        }
        answers.push((line.to_string(), answer));
    }
    let older = ReleaseLine::new(lines()[0].major() - 1, 0).version();
    answers.push(("older".to_owned(), ask(Some(older))));
    answers.push(("newer".to_owned(), ask(Some(newer))));
    answers.push(("none".to_owned(), ask(None)));
    let mut rows: Vec<(Vec<String>, Vec<Vec<String>>)> = Vec::new();
    for (release, answer) in answers {
        match rows.iter_mut().find(|row| row.1 == answer) {
            Some(row) => row.0.push(release),
            None => rows.push((vec!["ROCM".to_owned(), release], answer)),
        }
    }
    let is_plain = rows.len() == 1;
    let row = |(releases, answer)| {
        let releases = Some(releases).filter(|_| !is_plain);
        command(
            &format!("_rocmkit_row({table}"),
            releases.into_iter().chain(answer),
        )
    };
    rows.into_iter().map(row).collect()
}

fn targets() -> String {
    let mut text = set("processors", Processor::known().chain([Processor::SPIRV]));
    for generic in Processor::known().filter(|it| it.members().next().is_some()) {
        text += &set(&format!("members_{generic}"), generic.members());
    }
    for &feature in Feature::ALL {
        let may_choose = processors().filter(|it| settings(*it, feature).len() > 1);
        text += &set(&format!("{feature}_chosen"), may_choose);
        for (word, setting) in [("off", Setting::Off), ("on", Setting::On)] {
            let has =
                |it: &Processor| TargetId::new(*it).with_defaults().setting(feature) == setting;
            text += &set(&format!("{feature}_{word}"), processors().filter(has));
        }
    }
    text
}

#[test]
fn the_tables_are_fresh() {
    let mut text = String::from(
        "# Generated by rocmkit from its tables, which give the source of each fact. Do not edit.\n\n",
    );
    text += &targets();
    text += &set("releases", lines());
    let families = || Family::all().map(|it| it.name().to_ascii_lowercase());
    text += &set("families", families());
    text += &set("capabilities", Capability::ALL);
    text += &set("libraries", Library::ALL);
    for family in families() {
        text += &rows(&family, |rocm| {
            let filters = rocm.into_iter().fold(Filters::new(), Filters::rocm);
            let members = filters.parser().parse(&family).unwrap();
            let keep = std::iter::once("KEEP".to_owned());
            vec![keep.chain(members.iter().map(name)).collect()]
        });
    }
    for capability in Capability::ALL {
        text += &set(
            &format!("meaning_{capability}"),
            [format!("{:?}", capability.meaning())],
        );
        text += &command(&format!("_rocmkit_row({capability}"), decisions(capability));
    }
    text += &rows("compiler", |rocm| match rocm {
        Some(rocm) => decisions(&Compiler::new(rocm)),
        None => decisions(&Filters::new()),
    });
    for library in Library::ALL {
        text += &rows(library.name(), |rocm| {
            decisions(&rocm.map_or(library.in_newest_release(), |it| library.in_release(it)))
        });
    }
    testkit::assert_fresh("cmake/rocmkit/tables.cmake", &text);
}

/// The header of a made-up list, with CMake's placeholders in place of what depends on the list.
#[test]
fn the_header_template_is_fresh() {
    let prefix: Prefix = "own_name".parse().unwrap();
    let mut text = emit::header(&TargetList::from_iter([NEWER]), &prefix);
    let covers = format!("  if (own_name_among_(name, \"{NEWER} \")) {{\n    return 1;\n  }}\n");
    for (from, to) in [
        (covers, "@covers@"),
        (format!(" X(\"{NEWER}\")"), "@each@"),
        (NEWER.to_string(), "@targets@"),
        ("TARGET_COUNT 1".to_owned(), "TARGET_COUNT @count@"),
        ("own_name".to_owned(), "@prefix@"),
        ("OWN_NAME".to_owned(), "@upper@"),
    ] {
        assert!(text.contains(&from), "{from}");
        text = text.replace(&from, to);
    }
    testkit::assert_fresh("cmake/rocmkit/targets.h.in", &text);
}
