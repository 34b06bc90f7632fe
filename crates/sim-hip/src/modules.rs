//! Loading code objects and launching their kernels.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::slice;

use rocmkit_sim::{Arg, Kernel, Launch, Module};

use crate::devices::{self, Gpu, queries};
use crate::handles::{Handle, Handles, lock};
use crate::status::{INVALID_HANDLE, INVALID_IMAGE, INVALID_VALUE, Result, Status};
use crate::status::{answer, call, failure, require};
use crate::{simulator, streams};

#[derive(Clone)]
struct Function {
    gpu: &'static Gpu,
    module: Handle,
    kernel: Kernel,
}

static MODULES: Handles<(&Gpu, Module)> = Handles::new("module");
static FUNCTIONS: Handles<Function> = Handles::new("function");

/// HIP is given no size, so it follows from the headers.
///
/// # Safety
/// `start` points to a whole ELF file or offload bundle, or to four bytes of something else.
unsafe fn image<'a>(start: *const u8) -> Result<&'a [u8]> {
    require(start)?;
    // SAFETY: only fields that the format puts there are read.
    let number = |at: usize| unsafe { start.add(at).cast::<usize>().read_unaligned() };
    // SAFETY: the caller's promise.
    let size = match unsafe { start.cast::<[u8; 4]>().read() } {
        // The section headers come last: `e_shoff`, then `e_shentsize` and `e_shnum`.
        [0x7f, b'E', b'L', b'F'] => {
            number(40) + (number(56) >> 16 & 0xffff) * (number(56) >> 32 & 0xffff)
        }
        [b'_', b'_', b'C', b'L'] => {
            let (mut at, mut end) = (32, 0);
            for _ in 0..number(24) {
                end = end.max(number(at) + number(at + 8));
                at += 24 + number(at + 16);
            }
            end.max(at)
        }
        _ => {
            return Err(failure(
                INVALID_IMAGE,
                "neither ELF nor an uncompressed offload bundle",
            ));
        }
    };
    // SAFETY: the caller's promise.
    Ok(unsafe { slice::from_raw_parts(start, size) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipModuleLoadData(out: *mut Handle, start: *const u8) -> Status {
    let load = || {
        let gpu = devices::current()?;
        // SAFETY: HIP's caller passes a whole image.
        let bytes = unsafe { image(start) }?;
        Ok(MODULES.insert((gpu, Module::load_for(bytes, &gpu.target)?)))
    };
    // SAFETY: HIP's caller passes a pointer that can be written.
    unsafe { answer(out, load) }
}

#[unsafe(no_mangle)]
extern "C" fn hipModuleUnload(module: Handle) -> Status {
    FUNCTIONS.retain(|function| function.module != module);
    call(|| MODULES.remove(module))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipModuleGetFunction(
    out: *mut Handle,
    module: Handle,
    name: *const c_char,
) -> Status {
    let find = || {
        require(name)?;
        let (gpu, loaded) = MODULES.get(module)?;
        // SAFETY: HIP's caller passes a C string.
        let kernel = loaded.kernel(&unsafe { CStr::from_ptr(name) }.to_string_lossy())?;
        Ok(FUNCTIONS.insert(Function {
            gpu,
            module,
            kernel,
        }))
    };
    // SAFETY: HIP's caller passes a pointer that can be written.
    unsafe { answer(out, find) }
}

queries! {
    fn hipFuncGetAttribute(which: c_int, function: Handle) -> c_int {
        let kernel = FUNCTIONS.get(function)?.kernel;
        // By the numbers of `hipFunction_attribute`.
        let value = match which {
            0 => kernel.max_block_size(),
            1 => kernel.lds_bytes(),
            3 => kernel.scratch_bytes(),
            4 => kernel.vgprs(),
            _ => return Err(failure(INVALID_VALUE, format!("attribute {which} is not simulated"))),
        };
        Ok(value as c_int)
    }
}

/// The arguments, from a pointer to each, or from the block that `extra` describes.
///
/// # Safety
/// Both are null or as `hipModuleLaunchKernel` documents them.
unsafe fn arguments(
    kernel: &Kernel,
    each: *const *const u8,
    extra: *const *const c_void,
) -> Result<Vec<Arg>> {
    if extra.is_null() {
        let read = |(index, place): (usize, std::ops::Range<usize>)| {
            require(each)?;
            // SAFETY: there is a pointer for each argument, to a value of its size.
            Ok(unsafe { slice::from_raw_parts(*each.add(index), place.len()) }.into())
        };
        return kernel.arguments().enumerate().map(read).collect();
    }
    // SAFETY: HIP takes exactly BUFFER_POINTER, a pointer, BUFFER_SIZE, a pointer, END.
    let [first, start, second, size, end] = unsafe { extra.cast::<[*const c_void; 5]>().read() };
    if !each.is_null() || [first, second, end].map(<*const _>::addr) != [1, 2, 3] {
        return Err(failure(
            INVALID_VALUE,
            "`extra` is malformed, or given with `kernelParams`",
        ));
    }
    require(start).and(require(size))?;
    // SAFETY: the block has the size that goes with it.
    let block = unsafe { slice::from_raw_parts(start.cast::<u8>(), *size.cast::<usize>()) };
    let short = || {
        failure(
            INVALID_VALUE,
            format!("{} bytes of arguments are too few", block.len()),
        )
    };
    kernel
        .arguments()
        .map(|place| block.get(place).map(Arg::from).ok_or_else(short))
        .collect()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipModuleLaunchKernel(
    function: Handle,
    grid_x: c_uint,
    grid_y: c_uint,
    grid_z: c_uint,
    block_x: c_uint,
    block_y: c_uint,
    block_z: c_uint,
    lds_bytes: c_uint,
    stream: Handle,
    each: *const *const u8,
    extra: *const *const c_void,
) -> Status {
    call(|| {
        let Function { gpu, kernel, .. } = FUNCTIONS.get(function)?;
        if streams::device_of(stream)? != gpu.ordinal {
            return Err(failure(
                INVALID_HANDLE,
                "the kernel and the stream are on different devices",
            ));
        }
        // SAFETY: HIP's caller passes them so.
        let arguments = unsafe { arguments(&kernel, each, extra) }?;
        let launch = Launch::new([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
        simulator::run(|| {
            lock(&gpu.device).launch(&kernel, &launch.lds_bytes(lds_bytes), &arguments)
        })
    })
}
