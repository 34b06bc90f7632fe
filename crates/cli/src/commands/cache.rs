//! `rocmkit cache`.

use anyhow::Context;
use rocmkit_api::{Answer, Outcome};
use rocmkit_find::Cache;
use serde_json::json;

use crate::ui::{Ui, count, escape};

#[derive(clap::Subcommand)]
pub(crate) enum Action {
    /// Remove every entry
    Clean,
}

pub(crate) fn run(Action::Clean: &Action, ui: &mut Ui) -> anyhow::Result<Outcome> {
    let cache = Cache::open().context("there is no cache: set HOME or XDG_CACHE_HOME")?;
    let folder = cache.folder().to_string_lossy();
    let removed = cache
        .clean()
        .with_context(|| format!("cannot clean {folder}"))?;
    let answer = Answer::new(Outcome::Yes, json!({"folder": folder, "removed": removed}));
    ui.answer(&answer, |ui| {
        ui.line(format_args!(
            "removed {} from {}",
            count(removed, "entry", "entries"),
            escape(&folder)
        ));
    })
}
