//! `cargo xtask bindgen`.

mod hip;
mod smi;

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(sh: &xshell::Shell, _args: &Args) -> anyhow::Result<()> {
    smi::run(sh)?;
    hip::run(sh)
}
