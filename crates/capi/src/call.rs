//! What every call goes through: the status, the last error, and the stop for panics.

use std::cell::Cell;
use std::ffi::c_char;
use std::fmt::Display;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rocmkit_smi::SmiError;

use self::rocmkit_status::*;

/// How a call ended. `rocmkit_last_error` gives the cause of any status but the first.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum rocmkit_status {
    /// The result has been written.
    ROCMKIT_OK = 0,
    /// Nothing failed, but the device does not report the value, or the tables do not have it.
    ROCMKIT_NOT_REPORTED = 1,
    /// A pointer is null, or a string or number is not valid.
    ROCMKIT_INVALID_ARGUMENT = 2,
    /// There is no such device.
    ROCMKIT_NOT_FOUND = 3,
    /// The caller's array is too short.
    ROCMKIT_TOO_SMALL = 4,
    /// A file cannot be read or is garbled, or the device has gone.
    ROCMKIT_FAILED = 5,
    /// A bug in rocmkit. The process can go on.
    ROCMKIT_INTERNAL_ERROR = 6,
}

pub(crate) struct Fault(pub(crate) rocmkit_status, pub(crate) String);

pub(crate) type Result<T> = std::result::Result<T, Fault>;

impl From<SmiError> for Fault {
    fn from(error: SmiError) -> Self {
        match error {
            SmiError::NoSuchDevice(_) => Self(ROCMKIT_NOT_FOUND, error.to_string()),
            _ => Self(ROCMKIT_FAILED, error.to_string()),
        }
    }
}

pub(crate) fn invalid(why: impl Display) -> Fault {
    Fault(ROCMKIT_INVALID_ARGUMENT, why.to_string())
}

/// The argument of this name, unless it is null.
pub(crate) fn given<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| invalid(format_args!("`{name}` is null")))
}

pub(crate) fn reported<T>(value: Option<T>, what: &str) -> Result<T> {
    value.ok_or_else(|| Fault(ROCMKIT_NOT_REPORTED, format!("{what} is not known")))
}

/// As much of `text` as fits before a NUL, in whole characters.
pub(crate) fn c_string<const N: usize>(text: impl Display) -> [c_char; N] {
    let text = text.to_string();
    let fits = |end: &usize| text.is_char_boundary(*end);
    let end = (0..N).rev().find(fits).unwrap_or(0);
    std::array::from_fn(|at| text.as_bytes()[..end].get(at).map_or(0, |it| *it as c_char))
}

thread_local! {
    /// It has no destructor, so that the library can be unloaded while threads live.
    static LAST_ERROR: Cell<[c_char; 512]> = const { Cell::new([0; 512]) };
}

pub(crate) fn call(body: impl FnOnce() -> Result<()>) -> rocmkit_status {
    let Fault(status, message) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return ROCMKIT_OK,
        Ok(Err(fault)) => fault,
        Err(_) => Fault(ROCMKIT_INTERNAL_ERROR, "a bug in rocmkit".to_owned()),
    };
    LAST_ERROR.set(c_string(message));
    status
}

/// Writes what `body` gives to `result`.
pub(crate) fn answer<T>(
    result: Option<&mut MaybeUninit<T>>,
    body: impl FnOnce() -> Result<T>,
) -> rocmkit_status {
    call(|| {
        given(result, "result")?.write(body()?);
        Ok(())
    })
}

/// Why this thread's last call that did not give `ROCMKIT_OK` ended so. It is empty if there was none.
///
/// The text belongs to the library, and lasts until this thread's next call.
#[unsafe(no_mangle)]
pub extern "C" fn rocmkit_last_error(
    result: Option<&mut MaybeUninit<*const c_char>>,
) -> rocmkit_status {
    answer(result, || {
        Ok(LAST_ERROR.with(|it| it.as_ptr().cast_const().cast()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_status() {
        assert_eq!(call(|| panic!("on purpose")), ROCMKIT_INTERNAL_ERROR);
    }

    #[test]
    fn a_long_text_is_cut_between_characters() {
        assert_eq!(c_string::<4>("abéé").map(|it| it as u8), *b"ab\0\0");
        assert_eq!(c_string::<4>("abc").map(|it| it as u8), *b"abc\0");
    }
}
