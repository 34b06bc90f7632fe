//! Starts the programs that the oracle needs.

use std::process::{Command, Output};

/// What went wrong with the oracle itself.
pub(super) type Result<T> = std::result::Result<T, String>;

pub(super) fn output(command: &mut Command) -> Result<Output> {
    let name = command.get_program().to_owned();
    command
        .output()
        .map_err(|error| format!("cannot start {name:?}: {error}"))
}
