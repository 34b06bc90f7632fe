//! The system calls that the standard library lacks.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::FromRawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;

/// A kill of this process cannot be passed on, and would leave the program running.
pub(crate) fn end_with_parent(command: &mut Command) {
    // SAFETY: `prctl` may be called between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        });
    }
}

pub(crate) fn file_in_memory() -> io::Result<File> {
    let name = c"rocmkit-virtual-gpu".as_ptr();
    // SAFETY: the name is a C string. glibc has a wrapper only from 2.27.
    match unsafe { libc::syscall(libc::SYS_memfd_create, name, libc::MFD_CLOEXEC) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the descriptor is new, and nothing else owns it.
        file => Ok(unsafe { File::from_raw_fd(file as _) }),
    }
}
