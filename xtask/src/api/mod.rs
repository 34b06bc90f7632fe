//! `cargo xtask api`: holds the libraries to the saved list of their released API.
//!
//! cargo-semver-checks reads one crate at a time, so it takes an item that moved to a sibling for
//! a removed one. This reads all the crates together, and follows re-exports and aliases.

mod docs;
mod facts;
mod list;
mod signature;
#[cfg(test)]
mod tests;

use std::slice;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use self::docs::Docs;
pub(crate) use self::list::List;
use crate::packages::{self, Package};

pub(crate) const SAVED: &str = "fixtures/released/api.txt";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Print each item that is not released yet
    #[arg(long)]
    added: bool,
    /// Write the saved list again, from this released commit
    #[arg(long, value_name = "COMMIT", conflicts_with = "added")]
    save: Option<String>,
}

pub(crate) fn run(sh: &Shell, args: &Args) -> Result<()> {
    if let Some(commit) = &args.save {
        return Ok(sh.write_file(SAVED, of_commit(sh, commit)?.to_string())?);
    }
    let saved = saved(sh)?;
    let present = present(sh, &saved)?;
    let added: Vec<_> = present.items().filter(|it| !saved.has(it)).collect();
    if args.added {
        added.iter().for_each(|item| println!("added: {item}"));
    }
    println!(
        "{} items are released, and {} have been added",
        saved.items().count(),
        added.len()
    );
    ensure_kept(&saved, &present)
}

pub(crate) fn saved(sh: &Shell) -> Result<List> {
    List::parse(&sh.read_file(SAVED)?).with_context(|| format!("cannot read {SAVED}"))
}

/// The API of the workspace in the shell's folder. Its types go by their names in `saved`.
pub(crate) fn present(sh: &Shell, saved: &List) -> Result<List> {
    let mut libraries = packages::published(sh)?;
    libraries.retain(|it| it.has_api());
    let after_writing = |these: &[Package], with_features| {
        docs::write(sh, these, with_features)?;
        anyhow::Ok(facts::of(&Docs::read(sh, &libraries)?, saved))
    };
    let with_features = after_writing(&libraries, true)?;
    let mut list = after_writing(&libraries, false)?;
    // There a crate had the features that its siblings turn on. Those that use it go first.
    for library in libraries
        .iter()
        .rev()
        .filter(|it| it.api_features().count() > 0)
    {
        let name = [library.crate_name()];
        list.take(&name);
        list.extend(after_writing(slice::from_ref(library), false)?.take(&name));
    }
    list.add_optional(with_features);
    for library in &libraries {
        for feature in library.features.keys() {
            list.add(&library.crate_name(), format!("feature {feature}"));
        }
    }
    Ok(list)
}

pub(crate) fn ensure_kept(saved: &List, present: &List) -> Result<()> {
    let losses = saved.losses(present);
    ensure!(
        losses.is_empty(),
        "the released API has changed:\n{}",
        losses.join("\n")
    );
    Ok(())
}

fn of_commit(sh: &Shell, commit: &str) -> Result<List> {
    let folder = sh.create_temp_dir()?;
    let archive = cmd!(sh, "git archive {commit}").output()?.stdout;
    let _cwd = sh.push_dir(folder.path());
    // In a shared folder, cargo would take this commit's builds for the checkout's.
    let _target = sh.push_env("CARGO_TARGET_DIR", folder.path().join("target"));
    cmd!(sh, "tar --extract").stdin(archive).quiet().run()?;
    present(sh, &List::default())
}
