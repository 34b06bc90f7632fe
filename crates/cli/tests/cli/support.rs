//! Runs the real binary.

use std::ffi::OsStr;
use std::fmt;
use std::process::{Command, Stdio};

/// What a run printed. Its `Display` is what the snapshots hold.
pub(crate) struct Run {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// The binary, to be run in the workspace's root with none of this host's GPU or ROCm settings.
pub(crate) fn command<A: AsRef<OsStr>>(args: impl IntoIterator<Item = A>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rocmkit"));
    command
        .args(args)
        .current_dir(testkit::root())
        .stdin(Stdio::null());
    command
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command
}

/// Runs the binary with these arguments.
pub(crate) fn rocmkit<A: AsRef<OsStr>>(args: impl IntoIterator<Item = A>) -> Run {
    Run::of(&mut command(args))
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().expect("start rocmkit");
        let text = |bytes| String::from_utf8(bytes).expect("output is UTF-8");
        let stderr = text(output.stderr);
        let code = output
            .status
            .code()
            .unwrap_or_else(|| panic!("{}: {stderr}", output.status));
        Self {
            code,
            stdout: text(output.stdout),
            stderr,
        }
    }

    #[track_caller]
    pub(crate) fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in:\n{self}"))
    }

    /// The codes of `findings[]` in the JSON output, in order.
    #[track_caller]
    pub(crate) fn codes(&self) -> Vec<String> {
        let code = |finding: &serde_json::Value| finding["code"].as_str().expect("code").to_owned();
        self.json()["findings"]
            .as_array()
            .expect("findings")
            .iter()
            .map(code)
            .collect()
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "exit {}\n{}", self.code, self.stdout)?;
        if !self.stderr.is_empty() {
            write!(f, "--- stderr\n{}", self.stderr)?;
        }
        Ok(())
    }
}
