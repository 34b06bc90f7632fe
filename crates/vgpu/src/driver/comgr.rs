//! Disassembles with the runtime's own code object manager, so that `run` needs no LLVM of its own.

use std::ffi::{CStr, CString, c_char, c_void};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use gfx_arch::Processor;

use super::libraries::{self, Library};

type Read = unsafe extern "C" fn(u64, *mut u8, u64, *mut c_void) -> u64;
type Print = unsafe extern "C" fn(*const c_char, *mut c_void);
type Annotate = extern "C" fn(u64, *mut c_void);
type Create = unsafe extern "C" fn(*const c_char, Read, Print, Annotate, *mut u64) -> u32;
type Disassemble = unsafe extern "C" fn(u64, u64, *mut c_void, *mut u64) -> u32;

pub(super) struct Disassembler {
    disassemble: Disassemble,
    /// comgr's handle, which one thread may use at a time.
    info: Mutex<u64>,
}

/// What comgr's callbacks work on.
struct Request<'a> {
    address: u64,
    bytes: &'a [u8],
    text: String,
}

unsafe extern "C" fn read(from: u64, to: *mut u8, size: u64, request: *mut c_void) -> u64 {
    // SAFETY: comgr passes our request, and room for `size` bytes.
    unsafe {
        let request = &*request.cast::<Request>();
        let rest = request
            .bytes
            .get(from.wrapping_sub(request.address) as usize..);
        let rest = rest.unwrap_or_default();
        let size = rest.len().min(size as usize);
        to.copy_from(rest.as_ptr(), size);
        size as u64
    }
}

unsafe extern "C" fn print(text: *const c_char, request: *mut c_void) {
    // SAFETY: comgr passes a C string, and our request.
    unsafe {
        let text = CStr::from_ptr(text).to_string_lossy();
        (*request.cast::<Request>()).text = text.trim().to_owned();
    }
}

extern "C" fn annotate(_: u64, _: *mut c_void) {}

/// HIP has loaded it. A program that uses ROCr alone has it beside ROCr, or on the loader's path.
fn library() -> Option<Library> {
    libraries::loaded("libamd_comgr").pop().or_else(|| {
        let rocr = libraries::loaded(libraries::ROCR).pop()?;
        let names = ["libamd_comgr.so.3", "libamd_comgr.so.2"];
        let beside = names.map(|name| rocr.path.with_file_name(name));
        let mut paths = beside.into_iter().chain(names.map(PathBuf::from));
        paths.find_map(Library::open)
    })
}

impl Disassembler {
    pub(super) fn open(processor: Processor) -> Result<Self, String> {
        let lacking =
            "the simulator reads code with ROCm's libamd_comgr, and this program has none";
        let library = library().ok_or(lacking)?;
        // SAFETY: these are their types in `amd_comgr.h`.
        let (create, disassemble) = unsafe {
            let create = library.function::<Create>(c"amd_comgr_create_disassembly_info");
            let disassemble = library.function(c"amd_comgr_disassemble_instruction");
            create.zip(disassemble).ok_or(lacking)?
        };
        // Under an override the GPU may be newer than comgr. Its family shares its encodings.
        let family = processor.generic().into_iter().flat_map(Processor::members);
        let info = [processor].into_iter().chain(family).find_map(|processor| {
            let name = CString::new(format!("amdgcn-amd-amdhsa--{processor}")).ok()?;
            let mut info = 0;
            // SAFETY: the name is a C string.
            let status = unsafe { create(name.as_ptr(), read, print, annotate, &mut info) };
            (status == 0).then_some(info)
        });
        let path = library.path.display();
        let info = info.ok_or_else(|| format!("{path} cannot read code for {processor}"))?;
        Ok(Self {
            disassemble,
            info: Mutex::new(info),
        })
    }

    /// The text and size of the instruction that these bytes begin with.
    pub(super) fn instruction(&self, address: u64, bytes: &[u8]) -> Option<(String, usize)> {
        let mut request = Request {
            address,
            bytes,
            text: String::new(),
        };
        let info = self.info.lock().unwrap_or_else(PoisonError::into_inner);
        let mut size = 0;
        // SAFETY: the handle is comgr's, and the request outlives the call.
        let status =
            unsafe { (self.disassemble)(*info, address, (&raw mut request).cast(), &mut size) };
        (status == 0).then_some((request.text, size as usize))
    }
}
