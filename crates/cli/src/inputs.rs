//! What `check` and `inspect` show of their reading: a progress bar, and what cannot be read.

use std::env;
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use rocmkit_compat::{Unreadable, shell_word};
use rocmkit_scan::Progress;

use crate::ui::Ui;

/// The folder of the packages of the `python3` on `PATH`, as a word for a shell.
const SITE_PACKAGES: &str = r#""$(python3 -c 'import site; print(site.getsitepackages()[0])')""#;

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
    let (names, all): (Vec<_>, Vec<_>) = unreadable
        .into_iter()
        .partition(|it| is_name_or_url(&it.path));
    if !names.is_empty() {
        explain_names(ui, &Vec::from_iter(names.iter().map(|it| it.path.as_str())));
    }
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
}

/// Whether it is what one would give to pip: `torch`, `torch>=2.9`, `torch[device-gfx1100]` or a URL.
fn is_name_or_url(path: &str) -> bool {
    let name = path
        .split(['=', '<', '>', '~', '!', '['])
        .next()
        .unwrap_or_default();
    let is_name = !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    (is_name && !path.contains('/') || path.contains("://"))
        && Path::new(path).symlink_metadata().is_err()
}

/// Says that `names` are no paths, and gives this command line again with a path in their place.
fn explain_names(ui: &mut Ui, names: &[&str]) {
    let with = |path: &str| {
        let words = env::args_os()
            .skip(1)
            .map(|it| it.to_string_lossy().into_owned());
        let words = words.filter(|it| !names[1..].contains(&it.as_str()) || it == names[0]);
        let words = words.map(|it| {
            if it == names[0] {
                path.to_owned()
            } else {
                shell_word(&it)
            }
        });
        words.fold("rocmkit".to_owned(), |line, word| format!("{line} {word}"))
    };
    for name in names {
        match name.contains("://") {
            true => ui.error(format_args!(
                "{name} is a URL, and rocmkit reads only files"
            )),
            false => ui.error(format_args!(
                "{name} looks like a package's name: there is no such file or folder"
            )),
        }
    }
    if !names.iter().all(|it| it.contains("://")) {
        let variables = ["VIRTUAL_ENV", "CONDA_PREFIX"].iter();
        let active = variables.flat_map(env::var).find(|it| !it.is_empty());
        let environment = active.map_or(SITE_PACKAGES.to_owned(), |it| shell_word(&it));
        ui.note(format_args!("if it is installed: {}", with(&environment)));
    }
    let wanted = Vec::from_iter(names.iter().map(|it| shell_word(it))).join(" ");
    ui.note(format_args!(
        "to fetch it: pip download --no-deps -d wheels {wanted} && {}",
        with("wheels")
    ));
}
