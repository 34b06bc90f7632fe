//! `rocmkit man-pages`.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use clap::CommandFactory;
use rocmkit_api::Outcome;
use serde_json::json;

use crate::ui::Ui;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to write them, such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    fs::create_dir_all(&args.folder)
        .and_then(|()| clap_mangen::generate_to(crate::Cli::command(), &args.folder))
        .with_context(|| format!("cannot write man pages into {}", args.folder.display()))?;
    if ui.wants_json() {
        ui.json(&json!({ "path": args.folder.to_string_lossy() }))?;
    }
    Ok(Outcome::Yes)
}
