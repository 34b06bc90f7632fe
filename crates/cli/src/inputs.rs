//! Reads the paths that `check` and `inspect` are given, with a progress bar on a terminal.

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use rocmkit_compat::Unreadable;
use rocmkit_scan::{Inventory, Progress, Scanner};

use crate::ui::{Exit, Ui};

struct Bar(ProgressBar);

impl Progress for Bar {
    fn found(&self, bytes: u64) {
        self.0.inc_length(bytes);
    }

    fn done(&self, bytes: u64) {
        self.0.inc(bytes);
    }
}

pub(crate) fn scan(scanner: Scanner<'_>, paths: &[PathBuf]) -> Vec<Inventory> {
    let bar = Bar(ProgressBar::new(0));
    if bar.0.is_hidden() {
        return scanner.scan_all(paths);
    }
    let template = "reading {wide_bar} {binary_bytes} of {binary_total_bytes}";
    bar.0.set_style(
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
    );
    let inventories = scanner.with_progress(&bar).scan_all(paths);
    bar.0.finish_and_clear();
    inventories
}

/// Names on standard error what could not be read.
pub(crate) fn report<'a>(
    ui: &mut Ui,
    unreadable: impl IntoIterator<Item = &'a Unreadable>,
) -> Exit {
    const SHOWN: usize = 20;
    let all: Vec<_> = unreadable.into_iter().collect();
    let shown = if ui.verbose() {
        all.len()
    } else {
        all.len().min(SHOWN)
    };
    all[..shown].iter().for_each(|problem| ui.error(problem));
    if shown < all.len() {
        ui.error(format_args!(
            "{} more files cannot be read (--verbose names them)",
            all.len() - shown
        ));
    }
    if all.iter().any(|it| is_name_or_url(&it.path)) {
        ui.note("rocmkit downloads nothing: name the environment that holds the package, or a wheel from `pip download --no-deps`");
    }
    if all.is_empty() {
        Exit::Yes
    } else {
        Exit::BadInput
    }
}

/// Whether it is what one would give to pip: `torch`, `torch==2.9` or a URL.
fn is_name_or_url(path: &str) -> bool {
    let is_name = !path.contains(['/', '.']) || path.contains("==");
    (is_name || path.contains("://")) && Path::new(path).symlink_metadata().is_err()
}
