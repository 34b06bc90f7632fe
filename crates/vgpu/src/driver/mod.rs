//! The kernel driver's part, played inside the program's own process. `rocmkit-preload` calls it.
//!
//! GPU memory is host memory, and each queue is a thread. The pointers that a runtime hands over
//! are trusted, as the real driver's ABI describes them. Those in packets and kernels are checked.

mod aql;
mod buffers;
mod call;
mod comgr;
mod device;
mod drm;
mod events;
mod kfd;
mod libraries;
mod memory;
mod queues;
mod sdma;
mod symbols;

use std::ffi::{CStr, CString, c_int, c_void};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock};

use self::call::Answer;
use self::device::{Device, FileId, Node};
use self::queues::Queues;
use crate::machine::{FOLDER_VARIABLE, MACHINE_FILE, Machine, render_minor};
use crate::report::Event;
use crate::topology::{NAMES, REPLACED};

struct Driver {
    device: Device,
    queues: Queues,
}

/// This process's driver, from its first call. It is never freed.
static DRIVER: AtomicPtr<Driver> = AtomicPtr::new(null_mut());

fn folder() -> Option<&'static Path> {
    static FOLDER: OnceLock<Option<PathBuf>> = OnceLock::new();
    let folder = FOLDER.get_or_init(|| std::env::var_os(FOLDER_VARIABLE).map(PathBuf::from));
    folder.as_deref()
}

fn started() -> Option<&'static Driver> {
    // SAFETY: it is null, or a leaked box.
    unsafe { DRIVER.load(SeqCst).as_ref() }
}

fn start() -> Option<&'static Driver> {
    /// A forked child has none of the queues' threads, and opens the driver anew, as with the real one.
    extern "C" fn forget() {
        DRIVER.store(null_mut(), SeqCst);
    }
    static STARTING: Mutex<()> = Mutex::new(());
    let _turn = STARTING.lock().ok()?;
    if started().is_none() {
        let folder = folder()?;
        let machine = fs::read(folder.join(MACHINE_FILE)).ok()?;
        let machine: Machine = serde_json::from_slice(&machine).ok()?;
        let renders = (0..machine.gpus.len()).map(|index| {
            let path = format!("dev/dri/renderD{}", render_minor(index));
            (path, Node::Render(index))
        });
        let nodes = [("dev/kfd".to_owned(), Node::Kfd)]
            .into_iter()
            .chain(renders);
        let nodes = nodes.map(|(path, node)| Some((FileId::at(&folder.join(path))?, node)));
        let device = Device::new(folder, machine, nodes.collect::<Option<_>>()?);
        // SAFETY: the handler only stores to an atomic.
        unsafe { libc::pthread_atfork(None, None, Some(forget)) };
        DRIVER.store(
            Box::into_raw(Box::new(Driver {
                device,
                queues: Queues::default(),
            })),
            SeqCst,
        );
    }
    started()
}

/// The file that stands in for `path`, if it is one of the driver's.
pub fn redirect(path: &CStr) -> Option<CString> {
    let is_below = |folder: &&str| {
        let rest = path.to_bytes().strip_prefix(folder.as_bytes());
        rest.is_some_and(|rest| matches!(rest.first(), None | Some(b'/')))
    };
    let own = match REPLACED.iter().any(is_below) {
        true => path.to_bytes(),
        // Each build of libdrm has its own place for this file.
        false => Some(NAMES.as_bytes()).filter(|it| path.to_bytes().ends_with(it))?,
    };
    CString::new([folder()?.as_os_str().as_bytes(), own].concat()).ok()
}

/// Answers an `ioctl`, if the file is the driver's.
///
/// # Safety
/// `argument` must be what the request takes.
pub unsafe fn ioctl(file: c_int, request: u32, argument: *mut c_void) -> Option<Answer> {
    // The structs grow from release to release, so their size in the request is not compared.
    let [number, kind, ..] = request.to_le_bytes();
    if !matches!(kind, b'K' | b'd') {
        return None;
    }
    let Driver { device, queues } = started().or_else(start)?;
    Some(match device.node(file)? {
        Node::Kfd => {
            if number == kfd::GET_VERSION {
                device.tell(&Event::Opened);
            }
            // SAFETY: the caller's promise.
            unsafe { kfd::ioctl(device, queues, number, argument) }
        }
        // SAFETY: the caller's promise.
        Node::Render(gpu) => unsafe { drm::ioctl(device, gpu, number, argument) },
    })
}

/// Answers an `mmap`, if the file is the driver's.
///
/// # Safety
/// As for `mmap`.
pub unsafe fn mmap(
    at: *mut c_void,
    size: usize,
    flags: c_int,
    file: c_int,
    offset: u64,
) -> Option<*mut c_void> {
    let device = &started().filter(|_| file >= 0)?.device;
    device.node(file)?;
    let fixed = flags & libc::MAP_FIXED;
    // An allocation is mapped from the start, whatever access the runtime asks for.
    if fixed != 0 && device.memory.find(at as u64).is_some() {
        return Some(at);
    }
    if let Some(key) = buffers::key(offset).filter(|_| fixed != 0) {
        // SAFETY: the caller's promise.
        let mapped = unsafe { device.buffers.map(key, 0, at as u64, size as u64) };
        return Some(mapped.map_or(libc::MAP_FAILED, |()| at));
    }
    // SAFETY: the caller's promise. What is left are doorbells and registers, which nobody reads.
    Some(unsafe { memory::map(at, size, fixed) })
}

/// The path of the card whose render node this file is.
pub fn card_name(file: c_int) -> Option<CString> {
    match started().or_else(start)?.device.node(file)? {
        Node::Render(gpu) => CString::new(format!("/dev/dri/card{gpu}")).ok(),
        Node::Kfd => None,
    }
}

/// Calls ROCr's `hsa_amd_memory_pool_allocate`, and ends the allocation where the caller's ends.
///
/// # Safety
/// As for that function.
pub unsafe fn allocate_from_pool(pool: u64, size: usize, flags: u32, address: *mut u64) -> u32 {
    type Allocate = unsafe extern "C" fn(u64, usize, u32, *mut u64) -> u32;
    const NOT_INITIALIZED: u32 = 0x100b;
    // A process may hold two copies of ROCr, of which it has started one.
    let status = libraries::loaded(libraries::ROCR)
        .iter()
        // SAFETY: that is the function's type.
        .filter_map(|it| unsafe { it.function::<Allocate>(c"hsa_amd_memory_pool_allocate") })
        // SAFETY: the arguments are the caller's.
        .map(|allocate| unsafe { allocate(pool, size, flags, address) })
        .find(|&status| status != NOT_INITIALIZED);
    if let (Some(0), Some(Driver { device, .. })) = (status, started()) {
        // SAFETY: ROCr has just written it.
        device.memory.trim(unsafe { *address }, size as u64);
    }
    status.unwrap_or(NOT_INITIALIZED)
}
