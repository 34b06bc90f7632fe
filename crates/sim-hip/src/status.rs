//! `hipError_t`, and the text behind the last one.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_char};
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use rocmkit_sim::{Error, Fault};

pub(crate) type Status = u32;

macro_rules! statuses {
    ($($constant:ident = $code:literal, $name:literal, $words:literal;)*) => {
        $(pub(crate) const $constant: Status = $code;)*

        fn describe(status: Status) -> (&'static CStr, &'static CStr) {
            match status {
                $($constant => ($name, $words),)*
                _ => describe(UNKNOWN),
            }
        }
    };
}

statuses! {
    SUCCESS = 0, c"hipSuccess", c"no error";
    INVALID_VALUE = 1, c"hipErrorInvalidValue", c"invalid argument";
    OUT_OF_MEMORY = 2, c"hipErrorOutOfMemory", c"out of memory";
    NO_DEVICE = 100, c"hipErrorNoDevice", c"no ROCm-capable device is detected";
    INVALID_DEVICE = 101, c"hipErrorInvalidDevice", c"invalid device ordinal";
    INVALID_IMAGE = 200, c"hipErrorInvalidImage", c"device kernel image is invalid";
    NO_BINARY = 209, c"hipErrorNoBinaryForGpu",
        c"no kernel image is available for execution on the device";
    INVALID_HANDLE = 400, c"hipErrorInvalidHandle", c"invalid resource handle";
    NOT_FOUND = 500, c"hipErrorNotFound", c"named symbol not found";
    ILLEGAL_ADDRESS = 700, c"hipErrorIllegalAddress", c"an illegal memory access was encountered";
    LAUNCH_FAILURE = 719, c"hipErrorLaunchFailure", c"unspecified launch failure";
    UNKNOWN = 999, c"hipErrorUnknown", c"unknown error";
}

pub(crate) struct Failure(Status, String);

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

pub(crate) fn failure(status: Status, text: impl Display) -> Failure {
    Failure(status, text.to_string())
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match &error {
            Error::Target(_) => INVALID_DEVICE,
            Error::CodeObject(_) => INVALID_IMAGE,
            Error::WrongTarget { .. } => NO_BINARY,
            Error::NoKernel(_) => NOT_FOUND,
            Error::Launch { .. } | Error::Address(_) => INVALID_VALUE,
            Error::Kernel {
                fault: Fault::OutOfBounds,
                ..
            } => ILLEGAL_ADDRESS,
            Error::Kernel { .. } => LAUNCH_FAILURE,
            _ => UNKNOWN,
        };
        failure(status, error)
    }
}

thread_local! {
    static LAST_STATUS: Cell<Status> = const { Cell::new(SUCCESS) };
    static LAST_TEXT: RefCell<CString> = RefCell::default();
}

/// Runs the body of an exported function, and keeps its failure for later questions.
pub(crate) fn call(body: impl FnOnce() -> Result) -> Status {
    let outcome = panic::catch_unwind(AssertUnwindSafe(body));
    let outcome = outcome.unwrap_or_else(|_| Err(failure(UNKNOWN, "the simulator panicked")));
    let Err(Failure(status, text)) = outcome else {
        return SUCCESS;
    };
    LAST_STATUS.set(status);
    // The text is lost if the thread is already exiting.
    let _ = LAST_TEXT.try_with(|last| last.replace(CString::new(text).unwrap_or_default()));
    status
}

/// Like [`call`], for a function with one result.
///
/// # Safety
/// `out` is null, or valid for a write.
pub(crate) unsafe fn answer<T>(out: *mut T, body: impl FnOnce() -> Result<T>) -> Status {
    call(|| {
        require(out)?;
        let value = body()?;
        // SAFETY: it is not null, and the caller promises the rest.
        unsafe { out.write_unaligned(value) };
        Ok(())
    })
}

pub(crate) fn require<T>(pointer: *const T) -> Result {
    match pointer.is_null() {
        true => Err(failure(INVALID_VALUE, "a pointer is null")),
        false => Ok(()),
    }
}

#[unsafe(no_mangle)]
extern "C" fn hipGetErrorName(status: Status) -> *const c_char {
    describe(status).0.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn hipGetErrorString(status: Status) -> *const c_char {
    describe(status).1.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn hipGetLastError() -> Status {
    LAST_STATUS.replace(SUCCESS)
}

/// The full text of this thread's last failure. It lasts until the next one.
#[unsafe(no_mangle)]
extern "C" fn rocmkit_sim_last_error() -> *const c_char {
    LAST_TEXT
        .try_with(|text| text.borrow().as_ptr())
        .unwrap_or(c"".as_ptr())
}
