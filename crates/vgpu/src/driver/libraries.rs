//! The ROCm libraries of this process.

use std::ffi::{CStr, CString, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub(super) const ROCR: &str = "libhsa-runtime64";

/// An open library. It is never closed.
pub(super) struct Library {
    pub(super) path: PathBuf,
    handle: *mut c_void,
}

impl Library {
    /// Opens a library by its path or name. One that is loaded is not loaded again.
    pub(super) fn open(path: PathBuf) -> Option<Self> {
        let name = CString::new(path.as_os_str().as_bytes()).ok()?;
        // SAFETY: the name is a C string, and the library is one of ROCm's.
        let handle = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY) };
        (!handle.is_null()).then_some(Self { path, handle })
    }

    /// # Safety
    /// `F` must be the type of a pointer to that function.
    pub(super) unsafe fn function<F: Copy>(&self, name: &CStr) -> Option<F> {
        // SAFETY: the caller's promise.
        unsafe {
            let address = libc::dlsym(self.handle, name.as_ptr());
            (!address.is_null()).then(|| std::mem::transmute_copy(&address))
        }
    }
}

/// The loaded libraries whose file names begin so. A wheel's copy has a hash after that.
pub(super) fn loaded(stem: &str) -> Vec<Library> {
    unsafe extern "C" fn add(info: *mut libc::dl_phdr_info, _: usize, paths: *mut c_void) -> c_int {
        // SAFETY: the loader passes a library's record, and the vector below.
        unsafe {
            let path = OsStr::from_bytes(CStr::from_ptr((*info).dlpi_name).to_bytes());
            (*paths.cast::<Vec<PathBuf>>()).push(path.into());
        }
        0
    }
    let mut paths = Vec::<PathBuf>::new();
    // SAFETY: the vector outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut paths).cast()) };
    let is_meant = |path: &Path| {
        let name = path.file_name();
        name.is_some_and(|it| it.as_bytes().starts_with(stem.as_bytes()))
    };
    let meant = paths.into_iter().filter(|it| is_meant(it));
    meant.filter_map(Library::open).collect()
}
