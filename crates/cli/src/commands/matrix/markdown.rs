//! The support matrix as Markdown.

use rocmkit_compat::knowledge::Support;

use super::Matrix;
use super::labels::{TIERS, WEAK, assumptions, describe, header, look, release_label, words};
use crate::ui::Ui;

pub(super) fn print(matrix: &Matrix, ui: &mut Ui) {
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
