//! `cargo xtask release`: checks, bumps, commits and tags. It neither pushes nor publishes.

mod plan;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use self::plan::{Level, Step};
use crate::packages::{self, Package};
use crate::{api, install};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The package's name, such as gfx-arch
    #[arg(value_name = "CRATE")]
    name: String,
    level: Level,
    /// Only show the plan
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn run(sh: &Shell, args: &Args) -> Result<()> {
    let packages = packages::published(sh)?;
    let package = packages::find(&packages, &args.name)?;
    let steps = plan::plan(&packages, package, args.level);
    for step in &steps {
        println!("{step}");
    }
    ensure!(
        args.level != Level::First || last_tag(sh, package)?.is_none(),
        "{} has been released before: name a level",
        package.name
    );
    for sibling in unreleased_siblings(sh, &packages, &steps)? {
        println!(
            "note: {sibling} has unreleased changes; if this release needs them, release it first"
        );
    }
    if args.dry_run {
        return Ok(());
    }

    let changes = cmd!(sh, "git status --porcelain").read()?;
    ensure!(changes.is_empty(), "commit these changes first:\n{changes}");
    for step in &steps {
        let tag = format!("{}-v{}", step.package.name, step.next);
        ensure!(
            cmd!(sh, "git tag --list {tag}").read()?.is_empty(),
            "the tag {tag} exists"
        );
    }
    let next_api = check(sh, &steps).with_context(|| {
        let Step { package, next, .. } = &steps[0];
        format!("{} cannot be released as {next}", package.name)
    })?;
    apply(sh, &steps, &next_api)
}

/// The tag of its highest version among this commit's ancestors.
fn last_tag(sh: &Shell, package: &Package) -> Result<Option<String>> {
    let pattern = format!("{}-v[0-9]*", package.name);
    let tags = cmd!(
        sh,
        "git tag --list {pattern} --merged HEAD --sort=-version:refname"
    )
    .read()?;
    Ok(tags.lines().next().map(str::to_owned))
}

/// The crates that the release uses and leaves out, though they differ from their last tag.
fn unreleased_siblings<'a>(
    sh: &Shell,
    packages: &'a [Package],
    steps: &[Step],
) -> Result<Vec<&'a str>> {
    let mut names = Vec::new();
    for package in packages {
        let (name, folder) = (package.name.as_str(), package.folder());
        if steps.iter().any(|it| it.package.uses(name))
            && steps.iter().all(|it| it.package.name != name)
        {
            let same = |tag| {
                cmd!(sh, "git diff --quiet {tag} -- {folder}")
                    .quiet()
                    .run()
                    .is_ok()
            };
            if !last_tag(sh, package)?.is_some_and(same) {
                names.push(name);
            }
        }
    }
    Ok(names)
}

/// Fails if a crate has changed more than its new version allows. Returns the API to save.
fn check(sh: &Shell, steps: &[Step]) -> Result<api::List> {
    let mut saved = api::saved(sh)?;
    let first = steps[0].package;
    if !first.is_library() {
        let name = &first.name;
        cmd!(sh, "cargo test --package {name} released::").run()?;
        return Ok(saved);
    }
    let crates = |wanted: fn(&Step) -> bool| -> Vec<_> {
        let steps = steps.iter().filter(|it| wanted(it));
        steps.map(|it| it.package.crate_name()).collect()
    };
    let mut present = api::present(sh, &saved)?;
    saved.take(&crates(|it| it.breaks()));
    api::ensure_kept(&saved, &present)?;
    saved.extend(present.take(&crates(|_| true)));
    Ok(saved)
}

/// cargo-release rewrites the manifests, the requirements on each crate and the lock file.
fn apply(sh: &Shell, steps: &[Step], next_api: &api::List) -> Result<()> {
    let tool = install::cargo_tool(sh, "cargo-release", "1.1.4")?;
    let release = |name: &str, task: &[&str]| {
        cmd!(
            sh,
            "{tool}/cargo-release release {task...} --package {name} --execute --no-confirm"
        )
        .run()
    };
    for step in steps.iter().filter(|it| it.next != it.package.version) {
        let names = match step.package.name.as_str() {
            // The bindings ship in the program's wheel and archive.
            "rocmkit" => vec!["rocmkit", "rocmkit-python", "rocmkit-capi"],
            name => vec![name],
        };
        for name in names {
            release(name, &["version", &step.next.to_string()])?;
        }
    }
    sh.write_file(api::SAVED, next_api.to_string())?;
    if !cmd!(sh, "git status --porcelain").read()?.is_empty() {
        let first = &steps[0];
        let subject = format!("Release {} {}", first.package.name, first.next);
        let body: String = steps.iter().map(|step| format!("{step}\n")).collect();
        cmd!(sh, "git commit --quiet --all -m {subject} -m {body}").run()?;
    }
    for step in steps {
        release(&step.package.name, &["tag"])?;
    }
    let names: String = steps
        .iter()
        .map(|it| format!(" -p {}", it.package.name))
        .collect();
    println!("next: cargo publish{names}, and push the commit and each tag on its own");
    Ok(())
}
