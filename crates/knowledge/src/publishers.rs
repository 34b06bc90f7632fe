//! Where ROCm builds of Python packages are published.

use gfx_arch::Processor;

use crate::platform::Os;
use crate::rows::Publisher;
use crate::tables::publishers::{PUBLISHERS, WITHOUT_GPU_CODE};

/// The indexes that have wheels for a system, in the order in which they are preferred.
pub fn publishers(os: Os) -> impl Iterator<Item = &'static Publisher> {
    PUBLISHERS
        .iter()
        .filter(move |it| it.os.is_none_or(|it| it == os))
}

/// Whether a package is known to hold no AMD GPU code, so that it need not be read.
pub fn has_no_gpu_code(name: &str) -> bool {
    ["nvidia-", "cuda-"].iter().any(|it| name.starts_with(it))
        || WITHOUT_GPU_CODE.split_whitespace().any(|it| it == name)
}

/// The packages that AMD's `rocm` pins to its own version, each with the extra that asks for it. It is only
/// published as source, and works them out when it is built (ROCm/TheRock
/// `build_tools/packaging/python/templates/rocm/setup.py`@89553ce37).
pub fn rocm_requirements() -> impl Iterator<Item = (String, Option<String>)> {
    let devices = Processor::known().map(|it| format!("device-{it}"));
    let extras = ["libraries", "devel"]
        .map(str::to_owned)
        .into_iter()
        .chain(devices);
    let optional = extras.map(|it| (format!("rocm-sdk-{it}"), Some(it)));
    [("rocm-sdk-core".to_owned(), None)]
        .into_iter()
        .chain(optional)
}
