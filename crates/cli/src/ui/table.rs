//! Aligned columns.

use anstream::adapter::strip_str;
use unicode_width::UnicodeWidthStr;

use super::{BOLD, Ui, paint};

/// Rows of cells under a bold header. Cells may be painted, and must already be escaped.
pub(crate) struct Table {
    rows: Vec<Vec<String>>,
}

impl Table {
    pub(crate) fn new(header: &[&str]) -> Self {
        Self {
            rows: vec![header.iter().map(|title| paint(BOLD, title)).collect()],
        }
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        let width = |cell: &str| strip_str(cell).map(UnicodeWidthStr::width).sum::<usize>();
        let mut widths = vec![0; self.rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in &self.rows {
            for (widest, cell) in widths.iter_mut().zip(row) {
                *widest = width(cell).max(*widest);
            }
        }
        let line = |row: &Vec<String>| {
            let padded = |(cell, widest): (&String, &usize)| {
                format!("{cell}{}", " ".repeat(widest - width(cell) + 2))
            };
            row.iter()
                .zip(&widths)
                .map(padded)
                .collect::<String>()
                .trim_end()
                .to_owned()
        };
        self.rows.iter().map(line).collect()
    }
}

impl Ui {
    pub(crate) fn table(&mut self, table: &Table) {
        for line in table.lines() {
            self.line(line);
        }
    }
}
