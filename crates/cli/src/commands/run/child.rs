//! Runs a child so that a signal sent to this process reaches it.

use std::io;
use std::process::{Command, ExitStatus};

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

pub(super) fn run(command: &mut Command) -> io::Result<ExitStatus> {
    let mut signals = SignalsInfo::<WithRawSiginfo>::new([SIGCHLD, SIGTERM, SIGUSR1, SIGUSR2])?;
    let mut child = command.spawn()?;
    // `nohup` and a shell's `&` have these ignored, and the child must inherit that.
    for signal in [SIGHUP, SIGINT, SIGQUIT] {
        signals.add_signal(signal)?;
    }
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        // What the kernel sends, such as a terminal's Ctrl-C, has reached the child already.
        let sent = signals.wait().filter(|it| it.si_code <= 0);
        for signal in sent.filter_map(|it| Signal::from_named_raw(it.si_signo)) {
            kill_process(Pid::from_child(&child), signal)?;
        }
    }
}
