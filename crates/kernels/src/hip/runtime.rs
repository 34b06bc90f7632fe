//! The HIP runtime.

use std::path::Path;
use std::sync::Arc;
use std::{env, fmt};

use super::Device;
use super::api::{AMDHIP64, Api, call};
use crate::{Error, KernelSource, Result};

/// A loaded `libamdhip64`, of any ROCm from 5.2 on. Clones share it.
#[derive(Clone)]
pub struct Hip {
    pub(super) api: Arc<Api>,
}

impl Hip {
    /// Loads the first of: the file that `ROCMKIT_HIP_LIBRARY` names; the copy that this process
    /// has loaded already; that of the ROCm in use, as `rocmkit rocm` reports it; one on the
    /// loader's path.
    pub fn load() -> Result<Self> {
        if let Some(path) = env::var_os("ROCMKIT_HIP_LIBRARY").filter(|path| !path.is_empty()) {
            return Self::open(path);
        }
        let library = AMDHIP64
            .already_loaded()
            .map_or_else(|| AMDHIP64.search(None), Ok)?;
        let api = Arc::new(Api::new(library, AMDHIP64.name.as_ref())?);
        Ok(Self { api })
    }

    /// Loads this file, which runs its code.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let api = Arc::new(Api::new(AMDHIP64.open(path)?, path)?);
        Ok(Self { api })
    }

    /// The file that was loaded.
    pub fn path(&self) -> &Path {
        &self.api.path
    }

    /// Whether this is rocmkit's simulator, whose results say nothing about hardware.
    pub fn is_simulated(&self) -> bool {
        self.api.simulated
    }

    /// HIP's own version, which is not the ROCm release: 60342134 is HIP 6.3.42134.
    #[doc(alias = "hipRuntimeGetVersion")]
    pub fn runtime_version(&self) -> Result<u32> {
        let mut version = 0;
        // SAFETY: the callee writes one `int`.
        unsafe { call!(self.api, hipRuntimeGetVersion(&raw mut version)) }?;
        Ok(version.cast_unsigned())
    }

    /// How many GPUs HIP sees. With none, this is 0 and no error.
    #[doc(alias = "hipGetDeviceCount")]
    pub fn device_count(&self) -> Result<u32> {
        let mut count = 0;
        // SAFETY: the callee writes one `int`.
        match unsafe { call!(self.api, hipGetDeviceCount(&raw mut count)) } {
            Err(Error::NoDevice) => Ok(0),
            other => other.map(|()| count.cast_unsigned()),
        }
    }

    /// The GPU of that number in HIP's order, with the [default](KernelSource::default) kernels.
    pub fn device(&self, ordinal: u32) -> Result<Device> {
        self.device_with(ordinal, KernelSource::default())
    }

    /// The GPU of that number in HIP's order, with kernels from `source`.
    pub fn device_with(&self, ordinal: u32, source: KernelSource) -> Result<Device> {
        match self.device_count()? {
            0 => Err(Error::NoDevice),
            count if ordinal >= count => Err(Error::NoSuchDevice { ordinal, count }),
            _ => Device::new(self.clone(), ordinal, source),
        }
    }
}

impl fmt::Debug for Hip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Hip").field(&self.path()).finish()
    }
}
