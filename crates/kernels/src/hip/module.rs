//! A code object on a device, and its kernels.

use std::collections::HashMap;
use std::ffi::CString;
use std::ptr;
use std::sync::Arc;

use super::Device;
use super::api::call;
use super::device::Context;
use super::launch::max_blocks;
use super::sys::hip;
use crate::contents::{Contents, Signature};
use crate::{Error, Result};

/// A code object that is loaded on a device. It stays while a clone or one of its kernels does.
#[derive(Clone, Debug)]
pub struct Module(Arc<Loaded>);

#[derive(Debug)]
struct Loaded {
    context: Arc<Context>,
    name: String,
    handle: hip::hipModule_t,
    /// Each kernel's signature and function.
    kernels: HashMap<String, (Arc<Signature>, hip::hipFunction_t)>,
    /// Some releases of HIP keep reading the image after it is loaded.
    image: Box<[u8]>,
}

// SAFETY: HIP's modules and functions may be used from any thread.
unsafe impl Send for Loaded {}
// SAFETY: nothing of it changes once it is shared.
unsafe impl Sync for Loaded {}

impl Module {
    pub(super) fn load(device: &Device, name: &str, code: &[u8]) -> Result<Self> {
        let contents = Contents::read(name, code)?;
        if let Some(kernel) = contents.runs_unasked {
            return Err(Error::CodeObject {
                name: name.to_owned(),
                reason: format!("HIP would launch its kernel `{kernel}` unasked"),
            });
        }
        // SAFETY: it has no such kernel.
        unsafe { Self::load_unchecked(device, name, code, contents) }
    }

    /// `contents` is that of `code`: HIP is given no length, so it must not see a file cut short.
    ///
    /// # Safety
    /// Its `init` and `fini` kernels, which HIP launches, touch only memory that they may.
    pub(super) unsafe fn load_unchecked(
        device: &Device,
        name: &str,
        code: &[u8],
        contents: Contents,
    ) -> Result<Self> {
        if contents.target.fit(device.target()).runs() == Some(false) {
            return Err(Error::NotBuiltFor {
                target: device.target().to_string(),
                built: vec![contents.target.to_string()],
            });
        }
        let (context, image) = (&device.context, Box::<[u8]>::from(code));
        let mut handle = ptr::null_mut();
        // SAFETY: the image is a whole ELF file that outlives the module.
        context.current(|api| unsafe {
            call!(
                api,
                hipModuleLoadData(&raw mut handle, image.as_ptr().cast())
            )
        })?;
        let mut loaded = Loaded {
            context: context.clone(),
            name: name.to_owned(),
            handle,
            kernels: HashMap::new(),
            image,
        };
        for signature in contents.kernels {
            // A name with a NUL is no symbol's, and neither is the empty one.
            let (symbol, mut function) = (
                CString::new(&*signature.name).unwrap_or_default(),
                ptr::null_mut(),
            );
            // SAFETY: the module is live, the name ends in NUL, and the callee writes one handle.
            context.current(|api| unsafe {
                call!(
                    api,
                    hipModuleGetFunction(&raw mut function, handle, symbol.as_ptr())
                )
            })?;
            loaded
                .kernels
                .insert(signature.name.clone(), (Arc::new(signature), function));
        }
        Ok(Self(Arc::new(loaded)))
    }

    /// The kernel of that symbol.
    #[doc(alias = "hipModuleGetFunction")]
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let (signature, _) = self.0.kernels.get(name).ok_or_else(|| Error::CodeObject {
            name: self.0.name.clone(),
            reason: format!("it has no kernel `{name}`"),
        })?;
        Ok(Kernel {
            module: self.0.clone(),
            signature: signature.clone(),
        })
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // Unlike `hipFree`, unloading does not wait for kernels that still run.
        if self.context.synchronize().is_err() {
            // They may be running yet, so their code stays.
            return std::mem::forget(std::mem::take(&mut self.image));
        }
        // SAFETY: the handle is ours, and no kernel of it is left.
        let _ = self
            .context
            .current(|api| unsafe { call!(api, hipModuleUnload(self.handle)) });
    }
}

/// A kernel that can be [launched](crate::Stream::launch). Its facts come from its code object.
#[derive(Clone, Debug)]
pub struct Kernel {
    module: Arc<Loaded>,
    signature: Arc<Signature>,
}

impl Kernel {
    /// Its symbol.
    pub fn name(&self) -> &str {
        &self.signature.name
    }

    /// The lanes in each of its waves.
    pub fn wave_size(&self) -> u32 {
        self.signature.wave_size
    }

    /// The most threads that both it and the device take in a block.
    pub fn max_block_size(&self) -> u32 {
        self.signature
            .max_block_size
            .min(self.context().properties.max_block_size)
    }

    /// The LDS that it declares.
    pub fn lds_bytes(&self) -> u32 {
        self.signature.lds_bytes
    }

    /// The most blocks of `threads` that a launch can have along x.
    pub(crate) fn max_blocks(&self, threads: u32) -> u32 {
        max_blocks(&self.context().properties, 0, threads)
    }

    pub(super) fn argument_bytes(&self) -> usize {
        self.signature.argument_bytes
    }

    pub(super) fn context(&self) -> &Context {
        &self.module.context
    }

    pub(super) fn handle(&self) -> hip::hipFunction_t {
        self.module.kernels[self.name()].1
    }
}
