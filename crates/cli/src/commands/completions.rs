//! `rocmkit completions`.

use clap::CommandFactory;
use rocmkit_api::Outcome;
use serde_json::json;

use crate::ui::Ui;

#[derive(clap::Args)]
#[command(after_help = "For this shell alone: source <(rocmkit completions bash)")]
pub(crate) struct Args {
    /// The shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(
        args.shell,
        &mut crate::Cli::command(),
        "rocmkit",
        &mut script,
    );
    let script = String::from_utf8(script)?;
    if ui.wants_json() {
        ui.json(&json!({ "script": script }))?;
    } else {
        ui.line(script.trim_end());
    }
    Ok(Outcome::Yes)
}
