//! Asking `hipconfig`, the last resort when no file gives HIP's version.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::HipVersion;

const TIME_LIMIT: Duration = Duration::from_secs(2);
const MAX_OUTPUT_BYTES: u64 = 4096;

pub(super) fn version(program: &Path) -> Option<HipVersion> {
    let mut child = Command::new(program)
        .arg("--version")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let stdout = child.stdout.take()?;
    let (sender, receiver) = mpsc::channel();
    // If the thread cannot start, the sender is dropped and the wait below ends at once.
    let _ = thread::Builder::new().spawn(move || {
        let mut output = String::new();
        let read = stdout.take(MAX_OUTPUT_BYTES).read_to_string(&mut output);
        sender.send(read.map(|_| output))
    });
    let output = receiver.recv_timeout(TIME_LIMIT);
    let _ = child.kill();
    let _ = child.wait();
    output.ok()?.ok()?.parse().ok()
}
