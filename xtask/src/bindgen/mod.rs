//! `cargo xtask bindgen`: FFI bindings from the headers in the vendors' packages.
//!
//! The output is committed, so that nobody else needs the headers or libclang.

#[cfg(feature = "bindgen")]
mod generate;
#[cfg(feature = "bindgen")]
mod hip;
#[cfg(feature = "bindgen")]
mod smi;

use anyhow::Result;
use xshell::Shell;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only this set of bindings
    #[arg(value_parser = ["smi", "hip"])]
    only: Option<String>,
    /// Write nothing, and fail if the committed bindings differ
    #[arg(long)]
    check: bool,
}

/// Runs again with the `bindgen` feature, which no other task has to build.
#[cfg(not(feature = "bindgen"))]
pub(crate) fn run(sh: &Shell, args: &Args) -> Result<()> {
    let (only, check) = (&args.only, args.check.then_some("--check"));
    xshell::cmd!(
        sh,
        "cargo run --quiet --package xtask --features bindgen -- bindgen {only...} {check...}"
    )
    .run()?;
    Ok(())
}

#[cfg(feature = "bindgen")]
pub(crate) fn run(sh: &Shell, args: &Args) -> Result<()> {
    crate::install::apt(
        sh,
        &["libclang1-22", "libclang-common-22-dev", "libstdc++-12-dev"],
    )?;
    let _check = args.check.then(|| sh.push_env(generate::CHECK, "1"));
    if args.only.as_deref() != Some("hip") {
        smi::run(sh)?;
    }
    if args.only.as_deref() != Some("smi") {
        hip::run(sh)?;
    }
    Ok(())
}
