//! `rocmkit selftest`.

use crate::ui::{Exit, Ui};

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: &Args, _ui: &mut Ui) -> anyhow::Result<Exit> {
    anyhow::bail!("`selftest` is not built yet")
}
