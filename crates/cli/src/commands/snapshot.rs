//! `rocmkit snapshot`.

use std::env;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use rocmkit_api::{Answer, Outcome};
use rocmkit_scan::machine::Source;
use serde_json::json;

use crate::machine::SourceArgs;
use crate::ui::Ui;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Keep the names of users and hosts, and home paths
    #[arg(long)]
    keep_names: bool,
    /// Write it to DIR/HOST.json, in one step, for --machines
    #[arg(long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    source: SourceArgs,
}

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    let take = match args.keep_names {
        true => rocmkit_api::snapshot_with_names,
        false => rocmkit_api::snapshot,
    };
    let snapshot = take(&args.source.spec())?;
    let Some(folder) = &args.output else {
        return ui.json(&snapshot).map(|()| Outcome::Yes);
    };
    let file = folder.join(node_name(&args.source.source())? + ".json");
    let text = serde_json::to_string_pretty(&snapshot)? + "\n";
    replace(folder, &file, &text).with_context(|| format!("cannot write {}", file.display()))?;
    ui.answer(
        &Answer::new(Outcome::Yes, json!({"path": file.to_string_lossy()})),
        |_| {},
    )
}

/// What the cluster calls the machine. A root folder says so itself, or else is taken for this one.
fn node_name(source: &Source) -> anyhow::Result<String> {
    let stated = match source {
        Source::Snapshot(file) => file.file_stem().map(|it| it.to_string_lossy().into_owned()),
        Source::Root(root) => fs::read_to_string(root.join("etc/hostname")).ok(),
        _ => None,
    };
    let name = (stated
        .or(env::var("SLURMD_NODENAME").ok())
        .filter(|it| !it.trim().is_empty()))
    .unwrap_or_else(|| gethostname::gethostname().to_string_lossy().into_owned());
    let name = name.trim();
    let is_plain = name
        .chars()
        .all(|c| c.is_alphanumeric() || "-_.".contains(c))
        && name.starts_with(char::is_alphanumeric);
    ensure!(is_plain, "the host name `{name}` cannot name a file");
    Ok(name.to_owned())
}

/// Writes a file of `folder`. A reader sees the old file or the new one, and never a part.
fn replace(folder: &Path, file: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    // Made this way, it gets the permissions of any other new file.
    let mut new = tempfile::Builder::new().make_in(folder, |it| File::create_new(it))?;
    new.write_all(text.as_bytes())?;
    new.as_file().sync_all()?;
    Ok(new.persist(file).map(drop)?)
}
