//! What one process's driver holds, and how it ends that process on a fault.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use gfx_arch::Setting;
use rocmkit_sim::process::Processor;

use super::buffers::Buffers;
use super::comgr::Disassembler;
use super::events::Events;
use super::memory::Memory;
use crate::machine::{Machine, gpu_id};
use crate::report::Event;
use crate::{Fault, Kernels};

/// The GPU's clock ticks this many times a second, as real ones do.
pub(super) const CLOCK_HERTZ: u64 = 100_000_000;

/// A file under `/dev`.
#[derive(Clone, Copy)]
pub(super) enum Node {
    Kfd,
    /// The render node of the GPU with this index.
    Render(usize),
}

/// A file's device and inode, which tell it however its descriptor was copied.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FileId(u64, u64);

impl FileId {
    pub(super) fn at(path: &Path) -> Option<Self> {
        // An old C library has no `stat` for our hook to pass the call on to.
        let status = std::fs::File::open(path).ok()?.metadata().ok()?;
        Some(Self(status.dev(), status.ino()))
    }
}

pub(super) struct Gpu {
    pub(super) description: crate::Gpu,
    /// The simulator, or why there is none for this processor.
    pub(super) processor: Result<Processor, String>,
    /// Opened at the first launch, when the runtime has loaded its libraries.
    pub(super) disassembler: OnceLock<Result<Disassembler, String>>,
}

pub(super) struct Device {
    folder: &'static Path,
    nodes: BTreeMap<FileId, Node>,
    started: Instant,
    pub(super) kernels: Kernels,
    pub(super) gpus: Vec<Gpu>,
    pub(super) memory: Memory,
    pub(super) buffers: Buffers,
    pub(super) events: Events,
    pub(super) xnack: AtomicBool,
    /// How many of the running kernels have sent the host an interrupt.
    pub(super) calling_the_host: AtomicUsize,
}

impl Device {
    pub(super) fn new(
        folder: &'static Path,
        machine: Machine,
        nodes: BTreeMap<FileId, Node>,
    ) -> Self {
        let mut targets = machine.gpus.iter().map(|it| it.target);
        let gpu = |description: crate::Gpu| Gpu {
            processor: Processor::new(&description.target.to_string())
                .map_err(|error| error.to_string()),
            disassembler: OnceLock::new(),
            description,
        };
        Self {
            folder,
            nodes,
            started: Instant::now(),
            kernels: machine.kernels,
            xnack: targets.any(|it| it.xnack() == Setting::On).into(),
            gpus: machine.gpus.into_iter().map(gpu).collect(),
            memory: Memory::default(),
            buffers: Buffers::default(),
            events: Events::default(),
            calling_the_host: AtomicUsize::new(0),
        }
    }

    pub(super) fn node(&self, file: c_int) -> Option<Node> {
        let mut status = MaybeUninit::<libc::stat>::uninit();
        // SAFETY: the call fills the struct if it succeeds.
        let status =
            unsafe { (libc::fstat(file, status.as_mut_ptr()) == 0).then(|| status.assume_init()) }?;
        self.nodes
            .get(&FileId(status.st_dev, status.st_ino))
            .copied()
    }

    /// The index of the GPU that the runtime names so.
    pub(super) fn index(&self, id: u32) -> Result<usize, c_int> {
        let index = (0..self.gpus.len()).find(|&index| gpu_id(index) == id);
        index.ok_or(libc::EINVAL)
    }

    pub(super) fn clock(&self) -> u64 {
        self.started.elapsed().as_nanos() as u64 / (1_000_000_000 / CLOCK_HERTZ) + 1
    }

    /// Tells the session. If that has ended, nobody is left to tell.
    pub(super) fn tell(&self, event: &Event) {
        let _ = event.append(self.folder);
    }

    /// Ends the process, as the real runtime does when its GPU faults.
    pub(super) fn end(&self, fault: Fault) -> ! {
        unsafe extern "C" {
            static stdout: *mut libc::FILE;
        }
        static FIRST: Mutex<()> = Mutex::new(());
        let _first = FIRST.lock();
        let code = fault.exit_code();
        self.tell(&Event::Fault(fault));
        // SAFETY: what the program has printed is kept. Its exit handlers would wait for the GPU, so none runs.
        unsafe {
            libc::fflush(stdout);
            libc::_exit(code.into())
        }
    }
}

impl Fault {
    /// The program did what no GPU allows.
    pub(super) fn of_program(message: String) -> Self {
        Self {
            kernel: None,
            message,
            unsupported: false,
        }
    }

    /// The virtual GPU cannot do what a real one could.
    pub(super) fn unsupported(message: String) -> Self {
        Self {
            unsupported: true,
            ..Self::of_program(message)
        }
    }
}
