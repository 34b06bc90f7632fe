//! What `check` and `inspect` show of their reading: a progress bar, and what cannot be read.

use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use rocmkit_compat::Unreadable;
use rocmkit_scan::Progress;

use crate::ui::Ui;

struct Bar(ProgressBar);

impl Progress for Bar {
    fn found(&self, bytes: u64) {
        self.0.inc_length(bytes);
    }

    fn done(&self, bytes: u64) {
        self.0.inc(bytes);
    }
}

pub(crate) fn with_progress<T>(read: impl FnOnce(&dyn Progress) -> T) -> T {
    let bar = Bar(ProgressBar::new(0));
    if bar.0.is_hidden() {
        return read(&());
    }
    let template = "reading {wide_bar} {binary_bytes} of {binary_total_bytes}";
    bar.0.set_style(
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
    );
    let result = read(&bar);
    bar.0.finish_and_clear();
    result
}

/// Names on standard error what could not be read.
pub(crate) fn report<'a>(ui: &mut Ui, unreadable: impl IntoIterator<Item = &'a Unreadable>) {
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
}

/// Whether it is what one would give to pip: `torch`, `torch==2.9` or a URL.
fn is_name_or_url(path: &str) -> bool {
    let is_name = !path.contains(['/', '.']) || path.contains("==");
    (is_name || path.contains("://")) && Path::new(path).symlink_metadata().is_err()
}
