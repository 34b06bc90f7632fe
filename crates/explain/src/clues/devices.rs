//! Lines in which a tool lists a device by its PCI id or its chip. They are read as `--gpu` reads them.

use std::collections::BTreeSet;

use gfx_arch::{Gpu, Product};

use super::facts::{Clues, LoggedGpu, push_new};
use crate::read::Window;

/// Whether a PCI id comes next, as it does not in `step 1002: done`.
pub(super) fn id_follows(after: &[u8]) -> bool {
    let id = after.strip_prefix(b"0x").unwrap_or(after).get(..4);
    id.is_some_and(|it| it.iter().all(u8::is_ascii_hexdigit))
}

/// `Device 74` and the like: the starts of what lspci and HIP call a GPU whose name they lack.
pub(super) fn unnamed() -> Vec<String> {
    let ids = Product::all().iter().flat_map(Product::pci_devices);
    let starts = BTreeSet::from_iter(ids.map(|it| it >> 8));
    Vec::from_iter(starts.iter().map(|it| format!("Device {it:02x}")))
}

/// The GPU of the hit's line, which may end where two lines were joined.
pub(super) fn gpu_of_line(window: &Window) -> Option<Gpu> {
    let ends = [Some(window.line_after()), window.until_join()];
    let mut lines = ends
        .into_iter()
        .flatten()
        .map(|end| [window.line_before(), &window.matched, end].concat());
    lines.find_map(|line| line.parse().ok())
}

impl Clues {
    pub(super) fn device(&mut self, window: &Window) {
        if let product @ Some(_) = gpu_of_line(window) {
            self.add_gpu(LoggedGpu {
                target: None,
                product,
                index: None,
            });
        }
    }

    /// A device id whose vendor stands on another line. Other vendors use the same numbers.
    pub(super) fn device_id(&mut self, window: &Window) {
        let others = ["0x10de", "0x8086", "NVIDIA", "Intel"];
        if let Some(gpu) = gpu_of_line(window).filter(|_| !window.has_near(&others)) {
            push_new(&mut self.mentioned, gpu);
        }
    }
}
