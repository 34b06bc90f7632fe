//! Puts made-up cases to real HIP runtimes on the virtual GPU, and to `rocmkit check`. See `docs/oracle.md`.

mod build;
mod generate;
mod judge;
mod process;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

pub use self::generate::cases;
use self::generate::label;
use self::judge::Seen;
use self::process::{Result, output};
use crate::runtimes;
use crate::verdicts::{Case, Score};

/// Asks the runtimes and `check`.
pub struct Oracle {
    rocmkit: PathBuf,
    /// Where the machines are written.
    scratch: PathBuf,
    /// Whether each runtime shows each GPU when that is alone.
    taken: Mutex<HashMap<(String, String), bool>>,
}

impl Oracle {
    /// `rocmkit` is the binary, and `scratch` an empty folder.
    pub fn new(rocmkit: &Path, scratch: &Path) -> Self {
        Self {
            rocmkit: rocmkit.to_owned(),
            scratch: scratch.to_owned(),
            taken: Mutex::default(),
        }
    }

    /// Scores the cases on all cores, and returns them with the runtimes' answers.
    /// A case that has an answer already is put to `check` alone.
    pub fn score(&self, cases: &[Case]) -> Result<(Score, Vec<Case>)> {
        let next = AtomicUsize::new(0);
        let work = || {
            let mut done = Vec::new();
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(case) = cases.get(index) else {
                    return Ok(done);
                };
                let answers = self.ask_both(case.clone(), index);
                let stop = |_: &String| next.store(cases.len(), Ordering::Relaxed);
                done.push((
                    index,
                    answers
                        .inspect_err(stop)
                        .map_err(|it| format!("{it}\n{case}"))?,
                ));
            }
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let parts: Result<Vec<_>> = thread::scope(|scope| {
            let workers = Vec::from_iter((0..cores).map(|_| scope.spawn(work)));
            let parts = workers.into_iter().map(|it| it.join().expect("a worker"));
            parts.collect()
        });
        let mut done = parts?.concat();
        done.sort_by_key(|it| it.0);
        let (mut score, mut answered) = (Score::default(), Vec::new());
        for (_, (case, said)) in done {
            score.add(case.clone(), said);
            answered.push(case);
        }
        Ok((score, answered))
    }

    fn ask_both(&self, mut case: Case, index: usize) -> Result<(Case, &'static str)> {
        let (root, library) = (self.scratch.join(index.to_string()), build::library(&case)?);
        case.write_machine(&root);
        if case.seen.is_empty() {
            let seen = self.ask_runtime(&case, &root, &library)?;
            let is_taken = |gpu: &str| self.is_taken(&case, gpu, &root, &library);
            let (verdict, note) = judge::verdict(&case, &seen, is_taken)?;
            (case.seen, case.verdict, case.note) = (seen.to_string(), verdict.to_owned(), note);
        }
        let said = self.ask_check(&case, &root, &library)?;
        fs::remove_dir_all(&root).map_err(|it| it.to_string())?;
        Ok((case, said))
    }

    fn rocmkit(&self, command: &str, root: &Path) -> Command {
        let mut rocmkit = Command::new(&self.rocmkit);
        let path = std::env::var_os("PATH").map(|it| ("PATH", it));
        rocmkit.env_clear().envs(path);
        rocmkit.args([command, "--root"]).arg(root);
        rocmkit
    }

    fn ask_check(&self, case: &Case, root: &Path, library: &Path) -> Result<&'static str> {
        let mut check = self.rocmkit("check", root);
        check.args(["--rocm", case.release()]).arg(library);
        let done = output(check.envs(case.variables.iter().cloned()))?;
        match done.status.code() {
            Some(0) => Ok("yes"),
            Some(1) => Ok("no"),
            Some(3) => Ok("unknown"),
            _ => Err(format!(
                "check failed: {}",
                String::from_utf8_lossy(&done.stderr)
            )),
        }
    }

    fn ask_runtime(&self, case: &Case, root: &Path, library: &Path) -> Result<Seen> {
        let runtime = runtimes::ALL.iter().find(|it| label(it) == case.runtime);
        let runtime = runtime.ok_or(format!("no runtime is named {}", case.runtime))?;
        // The variables go to the runtime alone, so that rocmkit's reading of them plays no part.
        let variables = case.variables.iter().map(|(a, b)| format!("{a}={b}"));
        let mut run = self.rocmkit("run", root);
        run.args(["--load-only", "--", "timeout", "120", "env"])
            // No answer may depend on an earlier case.
            .arg("AMD_COMGR_CACHE=0")
            // ROCr's library for images wants the tiling tables of a real gfx8 GPU.
            .arg("HSA_DISABLE_IMAGE=1")
            .args(variables)
            .args(runtime.command(build::probe()?))
            .args([&runtime.hip(), library]);
        Seen::parse(&output(&mut run)?)
    }

    fn is_taken(&self, case: &Case, gpu: &str, root: &Path, library: &Path) -> Result<bool> {
        let key = (case.runtime.clone(), gpu.to_owned());
        if let Some(known) = self.taken.lock().expect("a lock").get(&key) {
            return Ok(*known);
        }
        let alone = Case {
            gpus: vec![gpu.to_owned()],
            variables: Vec::new(),
            ..case.clone()
        };
        let root = root.join("alone").join(gpu);
        alone.write_machine(&root);
        let is_taken = !self.ask_runtime(&alone, &root, library)?.is_empty();
        self.taken.lock().expect("a lock").insert(key, is_taken);
        Ok(is_taken)
    }
}
