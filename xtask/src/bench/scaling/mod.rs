//! Each kind of input at a large size and at ten times that. The peer is the smaller run.

mod inputs;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::measure::goal;
use crate::install;

/// Ten times, and a half again for sorting and for caches that no longer fit.
const GOAL: f64 = 15.0;

/// What the answer is, the arguments for a shell, and the exit code.
type Question = (&'static str, &'static str, i32);

struct Case {
    /// What is counted.
    unit: &'static str,
    size: usize,
    make: fn(&Shell, usize) -> Result<()>,
    questions: &'static [Question],
}

const NO: Question = ("no", "check --gpu gfx1201 input*", 1);
const BOTH: &[Question] = &[("yes", "check --gpu gfx942 input*", 0), NO];

#[rustfmt::skip]
const CASES: &[Case] = &[
    Case { unit: "libraries, each needing the next", size: 200, make: inputs::chain, questions: BOTH },
    Case { unit: "extensions on one chain a tenth as long", size: 500, make: inputs::extensions, questions: BOTH },
    Case { unit: "modules, each built for two targets", size: 1000, make: inputs::alternatives, questions: BOTH },
    Case { unit: "folders with the same two library names", size: 1000, make: inputs::namesakes, questions: BOTH },
    Case { unit: "GPU packages that require torch", size: 1000, make: inputs::torch_users, questions: BOTH },
    Case { unit: "packages that open a library of one name", size: 200, make: inputs::opened_by_hand, questions: BOTH },
    Case { unit: "venvs with a torch each", size: 100, make: inputs::venvs, questions: BOTH },
    Case { unit: "applications with a rocBLAS each", size: 100, make: inputs::applications, questions: BOTH },
    Case { unit: "bundles in a file", size: 500, make: inputs::bundles, questions: &[NO] },
    Case { unit: "libraries in a wheel", size: 200, make: inputs::wheel, questions: &[NO] },
    Case { unit: "wheels given together", size: 50, make: inputs::wheels, questions: &[NO] },
    Case { unit: "packages in a venv", size: 200, make: inputs::venv, questions: &[NO] },
    Case { unit: "files that a layer replaces", size: 1000, make: inputs::image, questions: &[NO] },
    Case { unit: "lines of a log", size: 100_000, make: inputs::log, questions: &[("a cause", "explain input", 0)] },
    Case { unit: "source files", size: 1000, make: inputs::sources, questions: &[("errors", "lint", 1)] },
    Case { unit: "lists in a CI file", size: 1000, make: inputs::workflow, questions: &[("clean", "lint", 0)] },
    Case { unit: "lists in `rocmkit.toml`", size: 25, make: inputs::config, questions: &[("a list", "targets @list0", 0)] },
];

/// Milliseconds of CPU time with text and with JSON, and the greater of their peaks in MiB.
type Cost = [f64; 3];

pub(super) fn run(sh: &Shell) -> Result<()> {
    install::apt(sh, &["time", "zip"])?;
    let rocmkit = super::rocmkit(sh)?;
    println!(
        "| Input | Answer | CPU time | At 10× | Ratio | With `--json` | Peak memory | At 10× | At most {GOAL}× |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- | --- | --- |");
    for case in CASES {
        let measure = |size| measure(sh, &rocmkit, case, size).context(case.unit);
        let costs = measure(case.size)?
            .into_iter()
            .zip(measure(case.size * 10)?);
        for ((less, more), (answer, ..)) in costs.zip(case.questions) {
            let ratios = [0, 1, 2].map(|it| more[it] / less[it]);
            println!(
                "| {} {} | {answer} | {:.0} ms | {:.0} ms | {:.1}× | {:.1}× | {:.0} MiB | {:.0} MiB | {} |",
                case.size,
                case.unit,
                less[0],
                more[0],
                ratios[0],
                ratios[1],
                less[2],
                more[2],
                goal(ratios.iter().all(|&it| it <= GOAL))
            );
        }
    }
    Ok(())
}

fn measure(sh: &Shell, rocmkit: &Path, case: &Case, size: usize) -> Result<Vec<Cost>> {
    let folder = sh.create_temp_dir()?;
    let _cwd = sh.push_dir(folder.path());
    (case.make)(sh, size)?;
    let cost = |&(_, args, code): &Question| {
        let mut cost = Cost::default();
        for (index, flag) in ["", "--json"].into_iter().enumerate() {
            let (mut times, line) = (Vec::new(), format!("{args} {flag}"));
            while times.len() < 9 && times.iter().sum::<f64>() < 1e3 {
                let (time, memory) = run_once(sh, rocmkit, &line, code)?;
                times.push(time);
                cost[2] = cost[2].max(memory);
            }
            times.sort_by(f64::total_cmp);
            cost[index] = times[times.len() / 2];
        }
        Ok(cost)
    };
    case.questions.iter().map(cost).collect()
}

/// Milliseconds of CPU time from the shell, as GNU time has only hundredths, and MiB from GNU time.
fn run_once(sh: &Shell, rocmkit: &Path, args: &str, code: i32) -> Result<(f64, f64)> {
    let script =
        format!("LC_ALL=C TIMEFORMAT='%3U %3S'; time /usr/bin/time -f %M \"$0\" {args} >/dev/null");
    let output = cmd!(sh, "bash -c {script} {rocmkit}")
        .quiet()
        .ignore_status()
        .output()?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.code() == Some(code),
        "{args} ended with {}: {stderr}",
        output.status
    );
    let mut numbers = stderr.split_whitespace().rev().map(str::parse::<f64>);
    let mut next = || anyhow::Ok(numbers.next().context("time printed nothing")??);
    Ok(((next()? + next()?) * 1e3, next()? / 1024.0))
}
