//! What the calls on both kinds of device file share.

/// The result of a call: an `errno` if it fails.
pub(super) type Answer = Result<(), std::ffi::c_int>;

/// A call's argument as its struct, in a function whose caller has promised that it is one.
macro_rules! argument {
    ($pointer:ident as $type:ty) => {
        // SAFETY: the caller's promise.
        unsafe { $pointer.cast::<$type>().as_mut() }.ok_or(libc::EFAULT)?
    };
}

pub(super) use argument;
