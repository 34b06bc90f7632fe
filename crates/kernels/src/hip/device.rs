//! One GPU.

use std::collections::HashMap;
use std::ffi::c_int;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use gfx_arch::TargetId;

use super::api::{Api, Properties, call};
use super::{Hip, Kernel, Module, Stream};
use crate::contents::Contents;
use crate::source::Provider;
use crate::{Error, KernelSource, Result};

/// What messages call a code object of the caller's.
const OWN_CODE: &str = "the code object";

/// What everything that lives on a device holds on to.
#[derive(Debug)]
pub(super) struct Context {
    pub(super) hip: Hip,
    pub(super) ordinal: u32,
    pub(super) properties: Properties,
}

impl Context {
    /// Runs `calls` with this device current. HIP's current device belongs to the thread, and so
    /// to whoever else uses HIP on it: it is put back afterwards.
    pub(super) fn current<T>(&self, calls: impl FnOnce(&Api) -> Result<T>) -> Result<T> {
        let api = &*self.hip.api;
        let (mut previous, ordinal): (c_int, _) = (0, self.ordinal.cast_signed());
        // SAFETY: the callee writes one `int`.
        unsafe { call!(api, hipGetDevice(&raw mut previous)) }?;
        if previous == ordinal {
            return calls(api);
        }
        // SAFETY: HIP checks the number.
        let set = |ordinal| unsafe { call!(api, hipSetDevice(ordinal)) };
        set(ordinal)?;
        let result = calls(api);
        let restored = set(previous);
        result.and_then(|value| restored.map(|()| value))
    }

    /// Whether memory of `other` is memory of this device.
    pub(super) fn is(&self, other: &Self) -> bool {
        self.ordinal == other.ordinal && self.hip.path() == other.hip.path()
    }

    pub(super) fn synchronize(&self) -> Result<()> {
        // SAFETY: it takes no arguments.
        self.current(|api| unsafe { call!(api, hipDeviceSynchronize()) })
    }
}

/// A GPU, and the kernels loaded on it so far. Clones share them.
#[derive(Clone)]
pub struct Device {
    pub(super) context: Arc<Context>,
    shared: Arc<Shared>,
}

struct Shared {
    target: TargetId,
    provider: Provider,
    modules: Mutex<HashMap<String, Module>>,
}

impl Device {
    pub(super) fn new(hip: Hip, ordinal: u32, source: KernelSource) -> Result<Self> {
        let properties = hip.api.properties(ordinal.cast_signed())?;
        let target: TargetId = properties
            .target
            .parse()
            .map_err(|error| Error::BadTarget {
                target: properties.target.clone(),
                reason: format!("{error}"),
            })?;
        let provider = source.provider_for(&hip, target, properties.wave_size)?;
        Ok(Self {
            context: Arc::new(Context {
                hip,
                ordinal,
                properties,
            }),
            shared: Arc::new(Shared {
                target,
                provider,
                modules: Mutex::default(),
            }),
        })
    }

    /// The runtime that it was found by.
    pub fn hip(&self) -> &Hip {
        &self.context.hip
    }

    /// Its number in HIP's order.
    pub fn ordinal(&self) -> u32 {
        self.context.ordinal
    }

    /// Its product name, as HIP gives it.
    pub fn name(&self) -> &str {
        &self.context.properties.name
    }

    /// The target that HIP takes it for, which `HSA_OVERRIDE_GFX_VERSION` changes.
    #[doc(alias = "gcnArchName")]
    pub fn target(&self) -> TargetId {
        self.shared.target
    }

    /// HIP's count of multiprocessors. On RDNA each is a pair of compute units.
    #[doc(alias = "multiProcessorCount")]
    pub fn compute_units(&self) -> u32 {
        self.context.properties.compute_units
    }

    /// The size of its memory.
    pub fn memory_bytes(&self) -> u64 {
        self.context.properties.memory_bytes
    }

    /// The wave size of its kernels: the device's own, unless the [`KernelSource`] has another.
    pub fn wave_size(&self) -> u32 {
        self.shared.provider.wave_size()
    }

    /// Whether this is rocmkit's simulator, whose results say nothing about hardware.
    pub fn is_simulated(&self) -> bool {
        self.hip().is_simulated()
    }

    /// A new stream.
    pub fn stream(&self) -> Result<Stream> {
        Stream::new(self)
    }

    /// Waits for the work of all its streams.
    #[doc(alias = "hipDeviceSynchronize")]
    pub fn synchronize(&self) -> Result<()> {
        self.context.synchronize()
    }

    /// Loads a code object of your own, as a [`Compiler`](crate::Compiler) returns it.
    ///
    /// Code with a device constructor or destructor is refused, because HIP would launch those.
    #[doc(alias = "hipModuleLoadData")]
    pub fn load(&self, code_object: &[u8]) -> Result<Module> {
        Module::load(self, OWN_CODE, code_object)
    }

    /// The same, also for code with a device constructor or destructor.
    ///
    /// # Safety
    /// HIP launches those when it loads and unloads the code. They must touch only memory that
    /// they may.
    pub unsafe fn load_unchecked(&self, code_object: &[u8]) -> Result<Module> {
        let contents = Contents::read(OWN_CODE, code_object)?;
        // SAFETY: the caller's promise.
        unsafe { Module::load_unchecked(self, OWN_CODE, code_object, contents) }
    }

    /// One of this crate's kernels. Its [variant](crate::Program::variants) is compiled, or taken
    /// from the cache, on first use. Names and arguments may change in any release.
    #[doc(hidden)]
    pub fn kernel(&self, variant: &str, name: &str) -> Result<Kernel> {
        let Shared {
            provider, modules, ..
        } = &*self.shared;
        let lock = || modules.lock().unwrap_or_else(PoisonError::into_inner);
        let key = provider.module_of(variant);
        if let Some(module) = lock().get(key) {
            return module.kernel(name);
        }
        // Unlocked, so that compiling does not hold up other threads' launches.
        let module = Module::load(self, key, &provider.code_object(variant)?)?;
        let module = lock().entry(key.to_owned()).or_insert(module).clone();
        module.kernel(name)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.context.fmt(f)
    }
}
