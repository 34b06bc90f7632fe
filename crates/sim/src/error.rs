//! What can go wrong, in the host's request or in the kernel.

/// A mistake made by a running kernel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// An instruction, operand or modifier that the simulator does not implement.
    UnknownInstruction,
    /// An access outside a buffer, the workgroup's LDS or the lane's scratch.
    OutOfBounds,
    /// A read of LDS that this workgroup has not written.
    UnwrittenLds,
    /// Two waves touched one byte with no barrier between, and one of them changed it.
    Race,
    /// A register was used before the wait count that covers its load.
    MissingWait,
    /// A wait on a split barrier that the wave had not signalled.
    Barrier,
    /// A scalar load or an atomic at an address that is not a multiple of its size.
    Misaligned,
    /// Operands that break a rule of their instruction.
    BadOperand,
    /// The kernel executed `s_trap`.
    Trap,
    /// A workgroup passed its instruction limit.
    Hang,
}

/// Why a module did not load or a launch did not finish.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The processor is not of a family that the simulator knows.
    #[error("cannot simulate `{0}`: only gfx9, gfx10.3, gfx11 and gfx12.0 are implemented")]
    Target(String),
    /// The bytes are not a code object that the simulator can run.
    #[error("bad code object: {0}")]
    CodeObject(String),
    /// `llvm-objdump` or `cargo` is missing or failed.
    #[error("{0}")]
    Tool(String),
    /// The module has no kernel of that name.
    #[error("the code object has no kernel `{0}`")]
    NoKernel(String),
    /// The code is for another processor than the device.
    #[error("code for {code} cannot run on {device}")]
    WrongTarget {
        /// What the code was built for.
        code: String,
        /// The device's processor.
        device: String,
    },
    /// The geometry or the arguments do not fit the kernel.
    #[error("cannot launch `{kernel}`: {reason}")]
    Launch {
        /// The kernel's name.
        kernel: String,
        /// What does not fit.
        reason: String,
    },
    /// A dispatch packet asks for what the processor cannot do.
    #[error("the dispatch packet asks for {0}")]
    Packet(String),
    /// The host named device memory that is not allocated.
    #[error("{0}")]
    Address(String),
    /// The kernel made a mistake.
    #[error("{what}\n  at {place}")]
    Kernel {
        /// The kind of mistake.
        fault: Fault,
        /// What happened.
        what: String,
        /// The instruction, kernel, workgroup and wave.
        place: String,
    },
}

impl Error {
    /// The kernel's mistake, if the error is one.
    pub fn fault(&self) -> Option<Fault> {
        match self {
            Self::Kernel { fault, .. } => Some(*fault),
            _ => None,
        }
    }
}

/// A fault on its way up to the dispatcher, which knows where it happened.
#[derive(Debug)]
pub(crate) struct Violation {
    pub(crate) fault: Fault,
    pub(crate) what: String,
}

/// The result of a step of execution. The box keeps the usual case small.
pub(crate) type Checked<T> = Result<T, Box<Violation>>;

impl Fault {
    #[cold]
    pub(crate) fn because(self, what: impl Into<String>) -> Box<Violation> {
        Box::new(Violation {
            fault: self,
            what: what.into(),
        })
    }
}

impl Violation {
    #[cold]
    pub(crate) fn in_lane(mut self: Box<Self>, lane: usize) -> Box<Self> {
        self.what = format!("lane {lane}: {}", self.what);
        self
    }
}
