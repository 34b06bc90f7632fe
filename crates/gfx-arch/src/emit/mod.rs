//! A target list in the syntax of each place that needs it.
//!
//! Only parsed targets and a checked [`Prefix`] reach the output, so nothing needs escaping.
//!
//! ```
//! let list = "gfx90a:xnack- gfx1100".parse()?;
//! assert_eq!(gfx_arch::emit::flags(&list), ["--offload-arch=gfx90a:xnack-", "--offload-arch=gfx1100"]);
//! # Ok::<(), gfx_arch::ParseError>(())
//! ```

mod header;

pub use header::{Prefix, device_header, header};

use crate::{TargetId, TargetList};

/// The environment variables in which builds usually take their list, the preferred one first.
pub const VARIABLES: &[&str] = &["GPU_TARGETS", "AMDGPU_TARGETS", "PYTORCH_ROCM_ARCH"];

/// Arguments for clang or hipcc.
pub fn flags(list: &TargetList) -> Vec<String> {
    list.iter()
        .map(|target| format!("--offload-arch={target}"))
        .collect()
}

/// `set()` commands for a file that a `CMakeLists.txt` includes before it enables HIP.
pub fn cmake(list: &TargetList) -> String {
    let variables = ["GPU_TARGETS", "AMDGPU_TARGETS", "CMAKE_HIP_ARCHITECTURES"];
    variables
        .map(|name| format!("set({name} \"{list}\")\n"))
        .concat()
}

/// `export` commands for a POSIX shell, one for each of [`VARIABLES`].
pub fn env(list: &TargetList) -> String {
    VARIABLES
        .iter()
        .map(|name| format!("export {name}='{list}'\n"))
        .collect()
}

/// A CI matrix on one line, with a job for each target, as GitHub Actions' `fromJSON` takes it.
///
/// A job has `target`, `name` (the target with no `:` or `+`, for file names) and `wave_size`.
pub fn json(list: &TargetList) -> String {
    let job = |target: TargetId| {
        let words = target.to_string();
        let mut words = words.split(':');
        let mut name = words.next().unwrap_or_default().to_owned();
        for feature in words {
            name += &format!("-{}", feature.replace('-', "-off").replace('+', "-on"));
        }
        let wave_size = target
            .processor()
            .facts()
            .map(|it| it.wave_size().to_string());
        let wave_size = wave_size.as_deref().unwrap_or("null");
        format!(r#"{{"target":"{target}","name":"{name}","wave_size":{wave_size}}}"#)
    };
    let jobs: Vec<_> = list.iter().map(job).collect();
    format!("{{\"include\":[{}]}}\n", jobs.join(","))
}
