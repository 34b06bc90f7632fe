//! The functions that a program under `rocmkit run` calls in place of its libraries' own.
//!
//! Each one asks `rocmkit_vgpu::driver`, and passes on what is not the virtual GPU's. Only the
//! shared library is of use: nothing should link this crate.

#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_uint, c_ulong, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use libc::off_t;
use rocmkit_vgpu::driver;

type Path = *const c_char;
type Pointer = *mut c_void;

fn fail<T>(errno: c_int, result: T) -> T {
    // SAFETY: the pointer is this thread's `errno`.
    unsafe { *libc::__errno_location() = errno };
    result
}

/// Hooks functions that take a path. The arguments before and after it are passed on unread.
/// A variadic one is declared with its optional argument, which Linux passes in the same register.
macro_rules! redirect {
    ($([$($name:ident)*] $signature:tt -> $result:ty = $failure:expr;)*) => {
        $($(redirect!(@one $name $signature -> $result = $failure);)*)*
    };
    (@one $name:ident ($($before:ident: $b:ty)?; $($after:ident: $a:ty),*) -> $result:ty = $failure:expr) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($before: $b,)? path: Path, $($after: $a),*) -> $result {
            static NEXT: AtomicPtr<c_void> = AtomicPtr::new(null_mut());
            if NEXT.load(Relaxed).is_null() {
                let name = concat!(stringify!($name), "\0");
                // SAFETY: the name ends with a NUL.
                NEXT.store(unsafe { libc::dlsym(libc::RTLD_NEXT, name.as_ptr().cast()) }, Relaxed);
            }
            type Next = Option<unsafe extern "C" fn($($b,)? Path, $($a),*) -> $result>;
            // SAFETY: it is null, or the C library's function of this signature.
            let Some(next) = (unsafe { std::mem::transmute::<Pointer, Next>(NEXT.load(Relaxed)) }) else {
                return fail(libc::ENOSYS, $failure);
            };
            // SAFETY: the caller passes null or a C string, and the other arguments are its own.
            unsafe {
                let ours = (!path.is_null()).then(|| driver::redirect(CStr::from_ptr(path))).flatten();
                next($($before,)? ours.as_deref().map_or(path, CStr::as_ptr), $($after),*)
            }
        }
    };
}

redirect! {
    [open open64] (; flags: c_int, mode: c_uint) -> c_int = -1;
    [openat openat64] (folder: c_int; flags: c_int, mode: c_uint) -> c_int = -1;
    [__open_2 __open64_2 access euidaccess eaccess] (; flags: c_int) -> c_int = -1;
    [__openat_2 __openat64_2] (folder: c_int; flags: c_int) -> c_int = -1;
    [faccessat] (folder: c_int; mode: c_int, flags: c_int) -> c_int = -1;
    [fopen fopen64] (; mode: Path) -> Pointer = null_mut();
    [opendir] (;) -> Pointer = null_mut();
    [stat stat64 lstat lstat64] (; status: Pointer) -> c_int = -1;
    [__xstat __xstat64 __lxstat __lxstat64] (version: c_int; status: Pointer) -> c_int = -1;
    [fstatat fstatat64] (folder: c_int; status: Pointer, flags: c_int) -> c_int = -1;
    [statx] (folder: c_int; flags: c_int, mask: c_uint, status: Pointer) -> c_int = -1;
    [readlink] (; target: Pointer, size: usize) -> isize = -1;
}

// The next two go straight to the kernel. An allocator may call them before `dlsym` can be used.

#[unsafe(no_mangle)]
unsafe extern "C" fn ioctl(file: c_int, request: c_ulong, argument: Pointer) -> c_int {
    // SAFETY: the caller passes the argument that its request takes.
    match unsafe { driver::ioctl(file, request as u32, argument) } {
        Some(Ok(())) => 0,
        Some(Err(errno)) => fail(errno, -1),
        // SAFETY: this is the caller's own call.
        None => unsafe { libc::syscall(libc::SYS_ioctl, file, request, argument) as c_int },
    }
}

macro_rules! map {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(at: Pointer, size: usize, access: c_int, flags: c_int, file: c_int, offset: off_t) -> Pointer {
            // SAFETY: both make the mapping that the caller asks for.
            unsafe {
                driver::mmap(at, size, flags, file, offset as u64).unwrap_or_else(|| {
                    let [access, flags, file] = [access, flags, file].map(libc::c_long::from);
                    libc::syscall(libc::SYS_mmap, at, size, access, flags, file, offset) as Pointer
                })
            }
        }
    )*};
}

map!(mmap mmap64);

/// By this name `rocmkit-kernels` knows that its GPUs are not hardware.
#[unsafe(no_mangle)]
extern "C" fn rocmkit_virtual_gpu() {}

/// libdrm tells GPUs apart by this name, which it has only for a character device.
#[unsafe(export_name = "drmGetPrimaryDeviceNameFromFd")]
extern "C" fn primary_device_name(file: c_int) -> *mut c_char {
    // SAFETY: the name is a C string. The caller frees the copy.
    driver::card_name(file).map_or(null_mut(), |name| unsafe { libc::strdup(name.as_ptr()) })
}

/// The driver is asked for whole pages. ROCr is asked for the size that the program wants.
#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_memory_pool_allocate(
    pool: u64,
    size: usize,
    flags: u32,
    address: *mut u64,
) -> u32 {
    // SAFETY: the arguments are the caller's own.
    unsafe { driver::allocate_from_pool(pool, size, flags, address) }
}
