//! Watches a child process, which may die or never answer.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader};
use std::process::{self, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use anyhow::{Context, Result};
use rocmkit_api::selftest::Status;
use tempfile::TempDir;

use super::interrupt::Deferral;
use super::worker::{Failure, Job, MARK, Message};

/// How long a child gets to end. One that is stuck in the driver outlasts even a kill.
const GRACE: Duration = Duration::from_secs(2);
/// How soon Ctrl-C is noticed.
const POLL: Duration = Duration::from_millis(50);
/// The last lines that a child printed are kept as evidence.
const LINES_KEPT: usize = 5;

pub(super) struct Child {
    process: process::Child,
    lines: Receiver<String>,
    timeout: Duration,
    /// Its `TMPDIR`. A compiler that is killed cannot remove its own files.
    _scratch: Option<TempDir>,
    /// Last, so that it is dropped after the folder.
    deferral: Deferral,
}

impl Child {
    /// Runs this program again, with its own arguments, to do `job`.
    pub(super) fn start(job: Job, timeout: Duration) -> Result<Self> {
        let program = env::current_exe().context("cannot find this program's own file")?;
        let (reader, writer) = io::pipe()?;
        let deferral = Deferral::new();
        // Without one, the child still does all that needs no compiler.
        let scratch = TempDir::with_prefix("rocmkit-").ok();
        let process = Command::new(&program)
            .envs(scratch.iter().map(|folder| ("TMPDIR", folder.path())))
            .args(env::args_os().skip(1).filter(|argument| argument != "--"))
            .arg(format!("--worker={job}"))
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()
            .with_context(|| format!("cannot start {}", program.display()))?;
        let (sender, lines) = mpsc::sync_channel(64);
        thread::spawn(move || {
            let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
        Ok(Self {
            process,
            lines,
            timeout,
            _scratch: scratch,
            deferral,
        })
    }

    /// Its next message, or a `Failed` that says why there is none.
    pub(super) fn next(&mut self) -> Message {
        let deadline = Instant::now() + self.timeout;
        let mut printed = VecDeque::new();
        let (status, cause) = loop {
            // A child that only keeps printing has hung too.
            let left = deadline.checked_duration_since(Instant::now());
            let left = left.filter(|_| !self.deferral.is_interrupted());
            match left.map_or(Err(RecvTimeoutError::Timeout), |left| {
                self.lines.recv_timeout(left.min(POLL))
            }) {
                Ok(line) => match line
                    .split_once(MARK)
                    .map(|(_, json)| serde_json::from_str(json))
                {
                    Some(Ok(message)) => return message,
                    _ if line.trim().is_empty() => {}
                    _ => {
                        printed.drain(..printed.len().saturating_sub(LINES_KEPT - 1));
                        printed.push_back(line);
                    }
                },
                Err(RecvTimeoutError::Timeout) if left.is_some() => {}
                Err(RecvTimeoutError::Timeout) => {
                    let _ = self.process.kill();
                    break (
                        Status::Hang,
                        format!("no answer within {} s", self.timeout.as_secs()),
                    );
                }
                Err(RecvTimeoutError::Disconnected) => {
                    let how = self.end().map(|status| format!(" ({status})"));
                    break (
                        Status::Fault,
                        format!("the process ended{}", how.unwrap_or_default()),
                    );
                }
            }
        };
        printed.push_front(cause);
        Message::Failed(Failure {
            status,
            text: Vec::from(printed).join("\n"),
            hint: None,
            last: true,
        })
    }

    fn end(&mut self) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            match self.process.try_wait() {
                Ok(None) if start.elapsed() < GRACE => thread::sleep(Duration::from_millis(2)),
                status => return status.ok().flatten(),
            }
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if self.end().is_none() {
            let _ = self.process.kill();
        }
    }
}
