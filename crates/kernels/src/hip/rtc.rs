//! ROCm's run-time compiler.

use std::ffi::{CString, c_char, c_int};
use std::path::{Path, PathBuf};
use std::{env, fmt, ptr};

use libloading::Library;

use super::Hip;
use super::api::{function, text_at};
use super::library::{Wanted, file_of};
use super::sys::{comgr, hiprtc};
use crate::compile::describe_file;
use crate::{CompileTarget, Compiler, Error, Program, Result};

const HIPRTC: Wanted = Wanted {
    name: "libhiprtc",
    versions: &[7, 6, 5],
};
const COMGR: Wanted = Wanted {
    name: "libamd_comgr",
    versions: &[3, 2],
};

/// hiprtc, the compiler that comes with every ROCm. It needs no GPU.
pub struct Hiprtc {
    api: hiprtc::Hiprtc,
    path: PathBuf,
    identity: String,
    processors: Vec<String>,
}

impl Hiprtc {
    /// The hiprtc that belongs to `hip`, or else one found as [`Hip::load`] finds HIP.
    /// `ROCMKIT_HIPRTC_LIBRARY` overrides both.
    pub fn for_runtime(hip: &Hip) -> Result<Self> {
        if let Some(path) = env::var_os("ROCMKIT_HIPRTC_LIBRARY").filter(|path| !path.is_empty()) {
            return Self::open(path);
        }
        // Up to ROCm 6, HIP itself has these functions too; some packagings have no other copy.
        match Self::open(hip.path()) {
            Err(Error::MissingSymbol { .. }) => {
                Self::new(HIPRTC.search(hip.path().parent())?, HIPRTC.name.as_ref())
            }
            own => own,
        }
    }

    /// Loads this file, which runs its code.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(HIPRTC.open(path.as_ref())?, path.as_ref())
    }

    fn new(library: Library, asked_for: &Path) -> Result<Self> {
        let path =
            file_of(&library, c"hiprtcCompileProgram").ok_or_else(|| Error::MissingSymbol {
                path: asked_for.to_owned(),
                symbol: "hiprtcCompileProgram",
            })?;
        // hiprtc is a shell around comgr, which it either links or opens from its own folder.
        let comgr = match file_of(&library, c"amd_comgr_get_isa_count") {
            Some(linked) => COMGR.open(&linked),
            None => COMGR.search(path.parent()),
        }?;
        let comgr_path = file_of(&comgr, c"amd_comgr_get_isa_count").unwrap_or(COMGR.name.into());
        Ok(Self {
            processors: processors_of(comgr, &comgr_path)?,
            identity: format!("{}, {}", describe_file(&path), describe_file(&comgr_path)),
            // SAFETY: this only looks symbols up, by the types that hiprtc's header gives them.
            api: unsafe { hiprtc::Hiprtc::from_library(library) }
                .map_err(|e| HIPRTC.unusable(&e))?,
            path,
        })
    }

    /// The processors that it can compile for, such as `gfx90a`.
    pub fn processors(&self) -> impl Iterator<Item = &str> {
        self.processors.iter().map(String::as_str)
    }

    /// The code object, or the compiler's log.
    fn build(&self, program: &Program, target: &CompileTarget) -> Result<Result<Vec<u8>, String>> {
        let Self { api, path, .. } = self;
        let (create, destroy) = (
            function!(api, path, hiprtcCreateProgram)?,
            function!(api, path, hiprtcDestroyProgram)?,
        );
        let compile = function!(api, path, hiprtcCompileProgram)?;
        let code = (
            function!(api, path, hiprtcGetCodeSize)?,
            function!(api, path, hiprtcGetCode)?,
        );
        let log = (
            function!(api, path, hiprtcGetProgramLogSize)?,
            function!(api, path, hiprtcGetProgramLog)?,
        );

        let strings = (
            Strings::new([program.source(), "program.hip"]),
            Strings::new(program.headers().map(|(_, text)| text)),
            Strings::new(program.headers().map(|(name, _)| name)),
            Strings::new(target.flags()),
        );
        let (Some(main), Some(mut headers), Some(mut names), Some(mut flags)) = strings else {
            return Ok(Err("the source holds a NUL character".to_owned()));
        };

        let mut handle = ptr::null_mut();
        // SAFETY: the strings end in NUL and outlive the program, and both arrays have that length.
        let status = unsafe {
            create(
                &raw mut handle,
                main.pointers[0],
                main.pointers[1],
                headers.len(),
                headers.as_mut_ptr(),
                names.as_mut_ptr(),
            )
        };
        if status != hiprtc::HIPRTC_SUCCESS {
            return Ok(Err(format!(
                "hiprtcCreateProgram failed with error {status}"
            )));
        }
        // SAFETY: the handle is live, and the array has that length.
        let status = unsafe { compile(handle, flags.len(), flags.as_mut_ptr()) };
        let (size_of, read) = if status == hiprtc::HIPRTC_SUCCESS {
            code
        } else {
            log
        };
        let mut size = 0;
        // SAFETY: the handle is live, and the callee writes one `size_t`.
        unsafe { size_of(handle, &raw mut size) };
        // One more, for a NUL that the size may leave out.
        let mut output = vec![0u8; size + 1];
        // SAFETY: the callee writes that many bytes.
        unsafe { read(handle, output.as_mut_ptr().cast()) };
        output.truncate(size);
        // SAFETY: the handle is live, and is not used again.
        unsafe { destroy(&raw mut handle) };

        Ok(match status {
            hiprtc::HIPRTC_SUCCESS => Ok(output),
            _ if size == 0 => Err(format!("hiprtcCompileProgram failed with error {status}")),
            _ => Err(String::from_utf8_lossy(&output)
                .trim_end_matches(['\0', '\n'])
                .to_owned()),
        })
    }
}

impl Compiler for Hiprtc {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn compile(&self, program: &Program, target: &CompileTarget) -> Result<Vec<u8>> {
        // hiprtc checks neither of these itself: it ends the process.
        if target.id().processor().is_generic() {
            return Err(Error::BadTarget {
                target: target.to_string(),
                reason: "hiprtc compiles for a device's own target; use clang".to_owned(),
            });
        }
        if !self.processors.contains(&target.processor()) {
            return Err(Error::UnknownTarget {
                compiler: self.to_string(),
                target: target.processor(),
            });
        }
        self.build(program, target)?
            .map_err(|log| program.rejected(self, target, log))
    }
}

impl fmt::Display for Hiprtc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "hiprtc ({})", self.path.display())
    }
}

impl fmt::Debug for Hiprtc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The processors in comgr's table of instruction sets.
fn processors_of(library: Library, path: &Path) -> Result<Vec<String>> {
    // SAFETY: this only looks symbols up, by the types that comgr's header gives them.
    let api = unsafe { comgr::Comgr::from_library(library) }.map_err(|e| COMGR.unusable(&e))?;
    let path = path.to_owned();
    let count_of = function!(api, path, amd_comgr_get_isa_count)?;
    let name_of = function!(api, path, amd_comgr_get_isa_name)?;
    let mut count = 0;
    // SAFETY: the callee writes one `size_t`.
    unsafe { count_of(&raw mut count) };
    let processor = |index| {
        let mut name = ptr::null();
        // SAFETY: the callee points `name` at a static string, or leaves it null.
        let name = unsafe {
            name_of(index, &raw mut name);
            text_at(name)
        }?;
        // Such as `amdgcn-amd-amdhsa--gfx90a`.
        Some(name.split_once("--")?.1.split(':').next()?.to_owned())
    };
    let processors = (0..count).filter_map(processor);
    Ok(processors
        .filter(|name| !name.ends_with("-generic"))
        .collect())
}

/// An array of C strings.
struct Strings {
    pointers: Vec<*const c_char>,
    _owners: Vec<CString>,
}

impl Strings {
    fn new(texts: impl IntoIterator<Item = impl Into<Vec<u8>>>) -> Option<Self> {
        let owners = texts.into_iter().map(|text| CString::new(text).ok());
        let owners: Vec<_> = owners.collect::<Option<_>>()?;
        Some(Self {
            pointers: owners.iter().map(|text| text.as_ptr()).collect(),
            _owners: owners,
        })
    }

    fn len(&self) -> c_int {
        self.pointers.len() as c_int
    }

    fn as_mut_ptr(&mut self) -> *mut *const c_char {
        self.pointers.as_mut_ptr()
    }
}
