//! `rocmkit snapshot`.

use crate::machine::SourceArgs;
use crate::ui::{Exit, Ui};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
}

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Exit> {
    let mut snapshot = serde_json::to_value(args.source.spec().facts()?.map(|it| it.snapshot()))?;
    // Every JSON output gets this key when it is printed.
    if let Some(fields) = snapshot.as_object_mut() {
        fields.shift_remove("schema");
    }
    ui.json(&snapshot)?;
    Ok(Exit::Yes)
}
