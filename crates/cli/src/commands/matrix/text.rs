//! The support matrix for a terminal, and as Markdown.

use anstyle::Style;
use rocm_version::{ReleaseLine, RocmVersion};
use rocmkit_compat::knowledge::{
    Answer, Basis, Cell, Component, Fact, KnownIssue, Phase, Support, Tier,
};

use super::Matrix;
use crate::ui::{BOLD, CYAN, DIM, GREEN, RED, Table, Ui, YELLOW, count, paint};

const DEFAULT_WIDTH: usize = 80;
const TARGET_WIDTH: usize = 8;
const TIERS: [Tier; 6] = [
    Tier::Supported,
    Tier::Deprecated,
    Tier::Unofficial,
    Tier::Unsupported,
    Tier::Unlisted,
    Tier::Unknown,
];
const WEAK: &str = "* rests on a derived or second-hand row";

/// A tier's letter in the grid, which is legible without colour, and its colour.
fn look(tier: Tier) -> (char, Style) {
    match tier {
        Tier::Supported => ('S', GREEN),
        Tier::Deprecated => ('d', YELLOW),
        Tier::Unofficial => ('u', CYAN),
        Tier::Unsupported => ('x', RED),
        Tier::Unlisted => ('.', DIM),
        _ => ('?', DIM),
    }
}

fn mark(basis: Basis) -> &'static str {
    if matches!(basis, Basis::Derived | Basis::Secondary) {
        "*"
    } else {
        ""
    }
}

/// A cell's tier and coverage as words with their colours.
fn words(cell: &Cell) -> impl Iterator<Item = (String, Style)> {
    let support = cell.support();
    let coverage = |(_, fact): &(Component, Fact)| match fact.answer() {
        Answer::Yes => (format!("yes{}", mark(fact.basis())), GREEN),
        Answer::No => (format!("no{}", mark(fact.basis())), RED),
        Answer::Unknown => ("?".to_owned(), DIM),
    };
    let tier = (
        format!("{}{}", support.tier(), mark(support.basis())),
        look(support.tier()).1,
    );
    [tier]
        .into_iter()
        .chain(cell.components().iter().map(coverage))
}

fn header() -> Vec<&'static str> {
    let short = |component: Component| {
        if component == Component::ComposableKernel {
            "CK"
        } else {
            component.name()
        }
    };
    ["target", "ROCm", "tier"]
        .into_iter()
        .chain(Component::ALL.iter().copied().map(short))
        .collect()
}

fn release_label(release: RocmVersion) -> String {
    if release.is_newer_than_known() {
        format!("{release} (assumed)")
    } else {
        release.to_string()
    }
}

fn assumptions(matrix: &Matrix) -> impl Iterator<Item = String> {
    let newer = matrix
        .releases
        .iter()
        .filter(|release| release.is_newer_than_known());
    newer.map(|release| {
        format!(
            "ROCm {release} is newer than known: its answers are assumed from {}",
            ReleaseLine::newest()
        )
    })
}

/// Where and when an issue applies, and what happens.
fn describe(issue: &KnownIssue) -> String {
    let releases: Vec<_> = issue.releases().iter().map(ToString::to_string).collect();
    let phase = match issue.phase() {
        Phase::Build => ", when compiling",
        _ => "",
    };
    let targets = issue.processors().unwrap_or("all targets");
    let fix = issue
        .fix()
        .map(|fix| format!("; {fix}"))
        .unwrap_or_default();
    format!(
        "{} [{}; {targets}{phase}]{}{fix}",
        issue.summary(),
        releases.join(", "),
        mark(issue.basis())
    )
}

pub(super) fn terminal(matrix: &Matrix, ui: &mut Ui) {
    let columns = std::env::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse().ok());
    let width = ui.width().or(columns).unwrap_or(DEFAULT_WIDTH);
    if matrix.narrowed {
        details(matrix, width, ui)
    } else {
        grid(matrix, width, ui)
    }
}

/// Tiers alone, a letter each, under a header of major and of minor numbers.
fn grid(matrix: &Matrix, width: usize, ui: &mut Ui) {
    let row =
        |releases: &[RocmVersion], title: &str, cell: &dyn Fn(RocmVersion) -> (String, Style)| {
            let mut line = format!("{title:TARGET_WIDTH$}");
            for major in releases.chunk_by(|a, b| a.major() == b.major()) {
                line.push(' ');
                for &release in major {
                    let (text, style) = cell(release);
                    line += &paint(style, format!("{text:>0$}", column_width(release)));
                }
            }
            line
        };
    let fits = |releases: &&[RocmVersion]| {
        let majors = releases.chunk_by(|a, b| a.major() == b.major());
        TARGET_WIDTH
            + majors
                .map(|major| 1 + major.iter().copied().map(column_width).sum::<usize>())
                .sum::<usize>()
            <= width
    };
    let all = matrix.releases.as_slice();
    let shown = (0..all.len())
        .map(|skip| &all[skip..])
        .find(fits)
        .unwrap_or(&all[all.len() - 1..]);

    let mut majors = format!("{:TARGET_WIDTH$}", "ROCm");
    for major in shown.chunk_by(|a, b| a.major() == b.major()) {
        let width: usize = major.iter().copied().map(column_width).sum();
        majors += &format!(" {:width$}", format!(" {}.x", major[0].major()));
    }
    ui.line(paint(BOLD, majors.trim_end()));
    ui.line(row(shown, "", &|release| {
        (release.minor().to_string(), BOLD)
    }));
    for target in &matrix.targets {
        ui.line(row(shown, target, &|release| {
            let (letter, style) = look(Support::of(target, release, matrix.os).tier());
            (letter.to_string(), style)
        }));
    }
    ui.line("");
    let legend = TIERS.map(|tier| format!("{} {tier}", look(tier).0));
    wrapped(&legend.join(", "), "", width, ui);
    if shown.len() < all.len() {
        wrapped(
            &format!(
                "{} not fit.",
                count(
                    all.len() - shown.len(),
                    "older release does",
                    "older releases do"
                )
            ),
            "",
            width,
            ui,
        );
    }
    wrapped(
        "--gpu or --rocm adds the libraries' coverage and the known issues.",
        "",
        width,
        ui,
    );
}

fn column_width(release: RocmVersion) -> usize {
    release.minor().to_string().len() + 1
}

/// A row for each cell, then the notes and the issues.
fn details(matrix: &Matrix, width: usize, ui: &mut Ui) {
    for assumption in assumptions(matrix) {
        wrapped(&assumption, "", width, ui);
    }
    let mut table = Table::new(&header());
    for (target, release, cell) in matrix.cells() {
        let words = words(&cell).map(|(word, style)| paint(style, word));
        table.row(
            [target.to_owned(), release_label(release)]
                .into_iter()
                .chain(words),
        );
    }
    ui.table(&table);
    ui.line(paint(DIM, WEAK));

    let is_single = matrix.targets.len() * matrix.releases.len() == 1;
    let verbose = ui.verbose();
    for (target, release, cell) in matrix.cells().filter(|_| is_single || verbose) {
        if let Some(note) = cell.support().note() {
            wrapped(&format!("{target} in {release}: {note}"), "  ", width, ui);
        }
        let sources = cell
            .components()
            .iter()
            .map(|(component, fact)| (component.name(), fact.source()));
        for (name, source) in [("tier", cell.support().source())]
            .into_iter()
            .chain(sources)
            .filter(|_| verbose)
        {
            if let Some(source) = source {
                wrapped(
                    &format!("{target} in {release}, {name}: {source}"),
                    "  ",
                    width,
                    ui,
                );
            }
        }
    }

    // The table shows gaps in coverage, and what affects every target says nothing about this one.
    let (shown, hidden): (Vec<_>, Vec<_>) = matrix
        .issues()
        .into_iter()
        .partition(|issue| verbose || (issue.processors().is_some() && !issue.restates_table()));
    if !shown.is_empty() {
        ui.line(format_args!("\n{}", paint(BOLD, "known issues")));
    }
    for issue in shown {
        let source = if verbose {
            format!(" ({})", issue.source())
        } else {
            String::new()
        };
        wrapped(&format!("- {}{source}", describe(issue)), "  ", width, ui);
    }
    if !hidden.is_empty() {
        let more = count(hidden.len(), "issue", "issues");
        wrapped(
            &format!("--verbose adds the sources, and {more} of every target or of coverage."),
            "",
            width,
            ui,
        );
    }
}

/// Prints `text` broken at spaces, with `indent` before the later lines.
fn wrapped(text: &str, indent: &str, width: usize, ui: &mut Ui) {
    let mut line = String::new();
    for word in text.split(' ') {
        if line.is_empty() {
            line = word.to_owned();
        } else if line.len() + 1 + word.len() > width {
            ui.line(std::mem::replace(&mut line, format!("{indent}{word}")));
        } else {
            line = format!("{line} {word}");
        }
    }
    ui.line(line);
}

pub(super) fn markdown(matrix: &Matrix, ui: &mut Ui) {
    let escape = |text: &str| text.replace('*', "\\*").replace('_', "\\_");
    let mut rows: Vec<Vec<String>> = Vec::new();
    if matrix.narrowed {
        rows.push(header().into_iter().map(str::to_owned).collect());
        rows.extend(matrix.cells().map(|(target, release, cell)| {
            let words = words(&cell).map(|(word, _)| escape(&word));
            [target.to_owned(), release_label(release)]
                .into_iter()
                .chain(words)
                .collect()
        }));
    } else {
        rows.push(
            ["target".to_owned()]
                .into_iter()
                .chain(matrix.releases.iter().map(ToString::to_string))
                .collect(),
        );
        rows.extend(matrix.targets.iter().map(|target| {
            let letter = |&release| {
                look(Support::of(target, release, matrix.os).tier())
                    .0
                    .to_string()
            };
            [target.clone()]
                .into_iter()
                .chain(matrix.releases.iter().map(letter))
                .collect()
        }));
    }
    rows.insert(1, vec!["---".to_owned(); rows[0].len()]);
    for row in rows {
        ui.line(format_args!("| {} |", row.join(" | ")));
    }
    if !matrix.narrowed {
        ui.line(format_args!(
            "\n{}",
            TIERS
                .map(|tier| format!("`{}` {tier}", look(tier).0))
                .join(", ")
        ));
    }
    for assumption in assumptions(matrix) {
        ui.line(format_args!("\n{assumption}."));
    }
    ui.line("\nKnown issues:\n");
    for issue in matrix.issues() {
        ui.line(format_args!(
            "- {}",
            escape(&format!("{} ({})", describe(issue), issue.source()))
        ));
    }
    ui.line(format_args!("\n{}", escape(WEAK)));
}
