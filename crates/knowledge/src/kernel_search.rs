//! How rocBLAS and hipBLASLt find their kernel files.

use rocm_version::RocmVersion;

use crate::platform::Os;
use crate::rows::Component;
use crate::tables::kernel_places::{ONE_SET_OF_SOLUTIONS, PLACES};

impl Component {
    /// The folders in which the copy with this SONAME or DLL name looks, from its own and in order.
    #[doc(hidden)]
    pub fn kernel_places(self, soname: &str) -> impl Iterator<Item = &'static str> + use<> {
        let version = soname.split_once(".so.").map(|it| it.1);
        let number = version.and_then(|it| it.split('.').next()?.parse().ok());
        let os = match soname.to_ascii_lowercase().ends_with(".dll") {
            true => Os::Windows,
            false => Os::Linux,
        };
        let rows = PLACES.iter().filter(move |(library, numbers, only, _)| {
            *library == self
                && numbers.contains(&number.unwrap_or(u16::MAX))
                && only.is_none_or(|it| it == os)
        });
        rows.map(|row| row.3)
    }

    /// Whether a copy that is loaded by `path` finds its own folder. rocBLAS looks for its name among
    /// the loaded files, and else takes `/opt/rocm/lib`.
    #[doc(hidden)]
    pub fn finds_itself(self, path: &str) -> bool {
        self != Self::Rocblas
            || path.contains("rocblas.")
            || path.to_ascii_lowercase().ends_with("rocblas.dll")
    }

    /// The source, if in `rocm` it gives every GPU of a process the kernels of the first that used it.
    #[doc(hidden)]
    pub fn confuses_gpus(self, rocm: RocmVersion) -> Option<&'static str> {
        let (spans, source) = ONE_SET_OF_SOLUTIONS;
        let applies = self == Self::Rocblas && spans.iter().any(|it| it.touches(rocm));
        applies.then_some(source)
    }
}
