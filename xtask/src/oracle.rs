//! `cargo xtask oracle`: holds `check` to real HIP runtimes on generated cases. See `docs/oracle.md`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Error, Result, ensure};
use testkit::oracle::{self, Oracle};
use testkit::runtimes::ALL;
use testkit::verdicts::{Case, HEADER};
use xshell::{Shell, cmd};

use crate::{needs, runtimes};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The same seed gives the same cases
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many cases to generate. About one in ten cannot be judged
    #[arg(long, default_value_t = 2400)]
    cases: usize,
    /// Take the cases from a table instead. The runtime is asked only where `seen` is empty
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "cases"])]
    replay: Option<PathBuf>,
    /// Write the cases with the runtimes' answers as a table
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Use this rocmkit, instead of building one
    #[arg(long, value_name = "FILE")]
    rocmkit: Option<PathBuf>,
}

pub(crate) fn run(sh: &Shell, args: &Args) -> Result<()> {
    let mut cases = match &args.replay {
        Some(path) => {
            let cases = fs::read_to_string(path).map_err(Error::from);
            cases
                .and_then(|table| Case::parse_all(&table).map_err(Error::msg))
                .with_context(|| format!("cannot read {}", path.display()))?
        }
        None => oracle::cases(args.seed, args.cases, &ALL),
    };
    cases.retain(|it| it.package.is_empty());
    needs::ensure(sh, "clang")?;
    if cases.iter().any(|it| it.seen.is_empty()) {
        runtimes::unpack_all(sh)?;
    }
    let rocmkit = match &args.rocmkit {
        Some(path) => path.clone(),
        None => {
            cmd!(sh, "cargo build --quiet --package rocmkit").run()?;
            crate::target_dir(sh).join("debug/rocmkit")
        }
    };

    let scratch = tempfile::tempdir()?;
    let oracle = Oracle::new(&rocmkit, scratch.path());
    let (score, answered) = oracle.score(&cases).map_err(Error::msg)?;
    if let Some(path) = &args.save {
        let rows = String::from_iter(answered.iter().map(|it| format!("{it}\n")));
        fs::write(path, format!("{HEADER}\n{rows}"))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    println!("{score}");
    ensure!(
        score.is_good(),
        "the goal is no wrong yes, no wrong no, and under 5% unknown"
    );
    Ok(())
}
