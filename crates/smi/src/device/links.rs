//! A device's links to the host and to other devices.

use super::Device;
use crate::files::Files;
use crate::sysfs::Card;
use crate::{Backend, Link, LinkKind, PciAddress, PcieLink, SmiError};

impl Device<'_> {
    /// For what only sysfs tells.
    pub(super) fn ask_card<T>(
        self,
        query: impl FnOnce(&Card, &dyn Files) -> Result<Option<T>, SmiError>,
    ) -> Result<Option<T>, SmiError> {
        let sysfs = &self.smi.sysfs;
        let Some(card) = sysfs.card(self.gpu()) else {
            return Ok(None);
        };
        card.or_gone(&*sysfs.files, query(card, &*sysfs.files)?)
    }

    /// The PCIe link as it runs now, which is slower when idle. An integrated GPU has none.
    #[doc(alias = "amdsmi_get_pcie_info")]
    pub fn pcie(self) -> Result<Option<PcieLink>, SmiError> {
        self.ask(|backend| backend.pcie(self.address()))
    }

    /// The link between the card and its slot as the PCI core, not the firmware, sees it now.
    pub fn pcie_slot(self) -> Result<Option<PcieLink>, SmiError> {
        self.ask_card(|card, files| card.port_link(files, "current"))
    }

    /// The best link that the card can make, whatever its slot allows.
    pub fn pcie_max(self) -> Result<Option<PcieLink>, SmiError> {
        self.ask_card(|card, files| card.port_link(files, "max"))
    }

    /// The links among which power management moves in this slot.
    pub fn pcie_levels(self) -> Result<Vec<PcieLink>, SmiError> {
        let levels = self.ask_card(|card, files| card.pcie_levels(files).map(Some))?;
        Ok(levels.into_iter().flatten().map(|(link, _)| link).collect())
    }

    /// The id of the xGMI hive that it is in.
    #[doc(alias = "amdsmi_get_xgmi_info", alias = "rsmi_dev_xgmi_hive_id_get")]
    pub fn hive(self) -> Option<u64> {
        self.identity().hive
    }

    /// The path to another device; `None` to itself, or where there is no topology.
    #[doc(alias = "amdsmi_topo_get_link_type", alias = "rsmi_topo_get_link_type")]
    pub fn link_to(self, other: Device<'_>) -> Result<Option<Link>, SmiError> {
        if self.address() == other.address() {
            return Ok(None);
        }
        let query = |backend: &dyn Backend| backend.link(self.address(), other.address());
        let link = self.ask(query)?.map(|link| Link {
            weight: link
                .weight
                .or_else(|| query(&*self.smi.sysfs).ok()??.weight),
            ..link
        });
        if self.physical_address() == other.physical_address() {
            let weight = link.and_then(|link| link.weight);
            return Ok(Some(Link {
                kind: LinkKind::SameGpu,
                hops: None,
                weight,
            }));
        }
        Ok(link)
    }

    /// Whether each two of `devices` are joined directly by xGMI, or are parts of one GPU.
    /// `None` where there is no topology to ask.
    pub fn fully_connected(devices: &[Device<'_>]) -> Result<Option<bool>, SmiError> {
        let mut answer = Some(true);
        for (index, from) in devices.iter().enumerate() {
            for to in devices[..index]
                .iter()
                .filter(|it| it.address() != from.address())
            {
                match from.link_to(*to)?.map(|link| (link.kind, link.hops)) {
                    Some((LinkKind::SameGpu, _) | (LinkKind::Xgmi, Some(1))) => {}
                    Some((LinkKind::Xgmi, None)) | None => answer = None,
                    Some(_) => return Ok(Some(false)),
                }
            }
        }
        Ok(answer)
    }

    /// The other physical GPUs that it reaches over xGMI, visible or not. The partitions of its
    /// own GPU are not peers, and another GPU counts once however it is divided.
    /// `None` where there is no topology to ask.
    pub fn xgmi_peers(self) -> Result<Option<Vec<PciAddress>>, SmiError> {
        if self.kfd_node().is_none() && self.smi.library.is_none() {
            return Ok(None);
        }
        let mut peers = Vec::new();
        for other in self.smi.all_devices() {
            let gpu = other.physical_address();
            if gpu != self.physical_address()
                && !peers.contains(&gpu)
                && self
                    .link_to(other)?
                    .is_some_and(|link| link.kind == LinkKind::Xgmi)
            {
                peers.push(gpu);
            }
        }
        peers.sort_unstable();
        Ok(Some(peers))
    }
}
