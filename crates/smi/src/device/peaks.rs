//! The most that a device can do: its caches, clocks and memory bandwidth. They come from sysfs
//! under every backend.

use super::Device;
use crate::{Cache, Clock, Frequency, SmiError};

impl Device<'_> {
    /// Its memory's peak bandwidth in bytes a second, as the firmware states it. Only MI300 and later
    /// Instinct GPUs do, with a driver that has `gpu_metrics` 1.7. A partition gives its whole GPU's.
    #[doc(alias = "vram_max_bandwidth")]
    pub fn peak_memory_bandwidth(self) -> Result<Option<u64>, SmiError> {
        self.ask_card(|card, files| Ok(card.metrics(files)?.peak_memory_bandwidth))
    }

    /// Its data caches, by level and then size. Empty where the kernel lists none, and in a
    /// [`Recording`](crate::Recording).
    #[doc(alias = "amdsmi_get_gpu_cache_info")]
    pub fn caches(self) -> Result<Vec<Cache>, SmiError> {
        let sysfs = &self.smi.sysfs;
        let node = sysfs.node(self.gpu());
        node.map_or(Ok(Vec::new()), |node| node.caches(&*sysfs.files))
    }

    /// The highest power level of a clock, or else the topology's figure. A Radeon can boost beyond it.
    #[doc(alias = "max_clk")]
    pub fn max_clock(self, clock: Clock) -> Result<Option<Frequency>, SmiError> {
        let sysfs = &self.smi.sysfs;
        let of_card = self.ask_card(|card, files| card.max_clock(files, clock))?;
        let megahertz = match (of_card, sysfs.node(self.gpu())) {
            (None, Some(node)) => node.max_clock(&*sysfs.files, clock)?,
            _ => of_card,
        };
        Ok(megahertz.map(|it| Frequency(it * 1_000_000)))
    }
}
