//! `rocmkit rocm --machine`. A snapshot keeps less of an install than its files tell.

use std::path::Path;

use anyhow::Context;
use rocmkit_compat::{InstallSetup, Rocm};
use rocmkit_scan::machine::Source;
use serde_json::json;

use crate::ui::{BOLD, Exit, Ui, escape, paint};

pub(super) fn run(path: &Path, ui: &mut Ui) -> anyhow::Result<Exit> {
    let machine = Source::Snapshot(path.to_owned()).read()?;
    let setup = machine
        .rocm_setup()
        .with_context(|| format!("{} does not describe ROCm installs", path.display()))?;
    let in_use = |install: &InstallSetup| match machine.rocm() {
        Rocm::Installed(used) if used.root == install.root => Some(used),
        _ => None,
    };
    if ui.wants_json() {
        let describe = |install: &InstallSetup| {
            json!({
                "root": install.root,
                "rocm": install.version,
                "hip": in_use(install).and_then(|used| used.hip).map(|hip| hip.to_string()),
                "kind": install.kind,
                "in_use": in_use(install).is_some(),
            })
        };
        ui.json(&json!({ "installs": setup.installs.iter().map(describe).collect::<Vec<_>>() }))?;
    } else if setup.installs.is_empty() {
        ui.line(paint(BOLD, "no ROCm install found"));
    } else {
        for install in &setup.installs {
            let hip = in_use(install)
                .and_then(|used| used.hip)
                .map(|hip| format!(", with HIP {hip}"));
            let state = if in_use(install).is_some() {
                "in use"
            } else {
                "not in use"
            };
            let place = format!(
                "{} ({}): {state}{}",
                install.root,
                install.kind,
                hip.unwrap_or_default()
            );
            ui.line(format_args!(
                "{} at {}",
                paint(BOLD, super::installs::release_name(install.version)),
                escape(&place)
            ));
        }
    }
    Ok(if setup.installs.is_empty() {
        Exit::No
    } else {
        Exit::Yes
    })
}
