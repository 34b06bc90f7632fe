//! Finds and opens ROCm's shared libraries.

use std::error::Error as _;
use std::path::{Path, PathBuf};

use libloading::Library;
use rocm_version::Search;

use crate::{Error, Result};

/// A library, and the SONAME versions that it has had since ROCm 5.2, newest first.
pub(super) struct Wanted {
    pub(super) name: &'static str,
    pub(super) versions: &'static [u32],
}

impl Wanted {
    /// The unversioned name is there for a version newer than those known.
    fn file_names(&self) -> impl Iterator<Item = String> {
        let versioned = self
            .versions
            .iter()
            .map(|n| format!("{}.so.{n}", self.name));
        versioned.chain([format!("{}.so", self.name)])
    }

    /// The copy that this process has loaded already, whose pointers and streams a caller may hold.
    pub(super) fn already_loaded(&self) -> Option<Library> {
        self.file_names().find_map(|name| os::reopen(&name))
    }

    /// Looks in `first`, then in the ROCm in use and those that it shadows, and last on the
    /// loader's path.
    pub(super) fn search(&self, first: Option<&Path>) -> Result<Library> {
        let installs = Search::host().selected();
        let places = (first.map(|folder| vec![folder.to_owned()]).into_iter())
            .chain(installs.iter().map(|it| it.library_dirs().to_vec()))
            .chain([vec![PathBuf::new()]]);

        let mut attempts = Vec::new();
        let mut searched = Vec::new();
        for folders in places {
            for folder in folders {
                if let Some(library) = self.open_in(&folder, &mut attempts) {
                    return Ok(library);
                }
                searched.push(match folder.as_os_str().is_empty() {
                    true => "the loader's path".to_owned(),
                    false => folder.display().to_string(),
                });
            }
            // Another ROCm must not be tested in the place of one that is broken.
            if !attempts.is_empty() {
                break;
            }
        }
        let names: Vec<_> = self.file_names().collect();
        attempts.push(format!(
            "tried {} in {}",
            names.join(", "),
            searched.join(", ")
        ));
        Err(self.not_found(attempts))
    }

    /// The first of its names that loads. Of one that is there and does not, it keeps the reason.
    fn open_in(&self, folder: &Path, rejections: &mut Vec<String>) -> Option<Library> {
        self.file_names().find_map(|name| {
            let absent = format!("{name}: cannot open shared object file");
            os::open(&folder.join(name))
                .map_err(|error| {
                    rejections.extend(Some(reason(&error)).filter(|it| !it.contains(&absent)))
                })
                .ok()
        })
    }

    /// Opens this very file.
    pub(super) fn open(&self, path: &Path) -> Result<Library> {
        os::open(path).map_err(|error| self.unusable(&error))
    }

    pub(super) fn unusable(&self, error: &libloading::Error) -> Error {
        self.not_found(vec![reason(error)])
    }

    fn not_found(&self, attempts: Vec<String>) -> Error {
        Error::LibraryNotFound {
            library: self.name,
            attempts,
        }
    }
}

fn reason(error: &libloading::Error) -> String {
    error
        .source()
        .map_or_else(|| error.to_string(), ToString::to_string)
}

pub(super) use os::file_of;

#[cfg(unix)]
mod os {
    use std::ffi::{CStr, OsStr, c_void};
    use std::os::unix::ffi::OsStrExt;
    use std::path::{Path, PathBuf};

    use libloading::{Library, os::unix};

    /// ROCm's libraries leave threads and exit handlers behind, so they are never unloaded.
    const FLAGS: i32 = libc::RTLD_LAZY | libc::RTLD_LOCAL | libc::RTLD_NODELETE;

    pub(super) fn open(path: &Path) -> Result<Library, libloading::Error> {
        // SAFETY: this runs the initialisers of a ROCm library that the user installed or named.
        unsafe { unix::Library::open(Some(path), FLAGS) }.map(Library::from)
    }

    pub(super) fn reopen(name: &str) -> Option<Library> {
        // SAFETY: with `RTLD_NOLOAD` nothing is loaded, so no initialiser runs.
        let library = unsafe { unix::Library::open(Some(name), FLAGS | libc::RTLD_NOLOAD) };
        library.ok().map(Library::from)
    }

    /// The file from which `library` takes `symbol`, if it has it.
    pub(in crate::hip) fn file_of(library: &Library, symbol: &CStr) -> Option<PathBuf> {
        // SAFETY: the symbol is only taken as an address.
        let address = *unsafe { library.get::<*const c_void>(symbol) }.ok()?;
        let mut info = std::mem::MaybeUninit::<libc::Dl_info>::uninit();
        // SAFETY: `dladdr` takes any address, and writes one `Dl_info`.
        if unsafe { libc::dladdr(address, info.as_mut_ptr()) } == 0 {
            return None;
        }
        // SAFETY: on success `info` is filled, and names the library by a string that lives as
        // long as the library.
        let name = unsafe { CStr::from_ptr(info.assume_init().dli_fname) };
        Some(OsStr::from_bytes(name.to_bytes()).into())
    }
}

/// Only the names of Linux are searched for, so elsewhere a library has to be given by its path.
#[cfg(not(unix))]
mod os {
    use std::ffi::CStr;
    use std::path::{Path, PathBuf};

    use libloading::Library;

    pub(super) fn open(path: &Path) -> Result<Library, libloading::Error> {
        // SAFETY: this runs the initialisers of a ROCm library that the user installed or named.
        unsafe { Library::new(path) }
    }

    pub(super) fn reopen(_name: &str) -> Option<Library> {
        None
    }

    pub(in crate::hip) fn file_of(_library: &Library, _symbol: &CStr) -> Option<PathBuf> {
        None
    }
}
