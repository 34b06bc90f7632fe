//! `rocmkit completions`.

use clap::CommandFactory;
use rocmkit_api::{Answer, Outcome};
use serde::Serialize;

use crate::ui::Ui;

#[derive(clap::Args)]
#[command(after_help = "For this shell alone: source <(rocmkit completions bash)")]
pub(crate) struct Args {
    /// The shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

#[derive(Serialize)]
struct Completions {
    script: String,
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
    let answer = Answer::new(Outcome::Yes, Completions { script });
    ui.answer(&answer, |ui| ui.line(answer.script.trim_end()))
}
