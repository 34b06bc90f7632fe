//! `rocmkit lint` against ripgrep searching the same trees for the words that the rules start from.

use std::process::Command;

use anyhow::Result;
use xshell::Shell;

use super::measure;
use crate::{install, needs};

const WORDS: &str =
    "gfx|warpSize|__AMDGCN_WAVEFRONT_SIZE|_sync|__ballot|gcnArch|hipblasDatatype_t|rocm_smi";
/// Each tree, with the exit code of linting it.
const TREES: &[(&str, i32)] = &[
    ("vllm-0.9.1", 1),
    ("llama_cpp_python-0.3.38", 0),
    ("flash_attn-2.8.3.post2", 1),
];
const GOAL: f64 = 3.0;
const TURNS: usize = 9;

pub(super) fn run(sh: &Shell) -> Result<()> {
    needs::ensure(sh, "lint_projects")?;
    install::apt(sh, &["ripgrep"])?;
    let rocmkit = super::rocmkit(sh)?;
    println!("| Tree | `rocmkit lint` | `rg` | Ratio | At most {GOAL}× | Peak memory |");
    println!("| --- | --- | --- | --- | --- | --- |");
    for &(name, code) in TREES {
        let tree = testkit::cache().join("lint").join(name);
        let mut lint = Command::new(&rocmkit);
        lint.arg("lint").arg(&tree);
        let mut rg = Command::new("rg");
        rg.args([
            "--no-config",
            "--hidden",
            "--no-require-git",
            "--line-number",
            WORDS,
        ])
        .arg(&tree);
        let times = measure::in_turns(&mut [(&mut lint, code), (&mut rg, 0)], TURNS)?;
        let (ours, theirs) = (times[0], times[1]);
        println!(
            "| {name} | {:.0} ms | {:.0} ms | {:.1}× | {} | {:.0} MiB |",
            ours * 1e3,
            theirs * 1e3,
            ours / theirs,
            measure::goal(ours <= GOAL * theirs),
            measure::peak_mib(sh, &lint)?,
        );
    }
    Ok(())
}
