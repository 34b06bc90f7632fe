//! The compute driver's topology: one node for each CPU and each GPU or partition.
//!
//! Keys and constants: `drivers/gpu/drm/amd/amdkfd/kfd_topology.c` and `kfd_crat.h` in Linux.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use crate::files::{Files, quote, to_text};
use crate::{Bytes, Cache, Clock, PciAddress, SmiError, Unreadable};

pub(crate) const NODES: &str = "sys/class/kfd/kfd/topology/nodes";
pub(crate) const LINK_PCIE: u64 = 2;
pub(crate) const LINK_XGMI: u64 = 11;
/// `HSA_CAP_SRAM_EDCSUPPORTED` in `include/uapi/linux/kfd_sysfs.h`.
const CAPABILITY_SRAM_ECC: u64 = 1 << 26;
/// `HSA_CACHE_TYPE_DATA` in the same file.
const CACHE_DATA: u64 = 1;

pub(crate) struct Node {
    pub(crate) id: u32,
    pub(crate) kind: NodeKind,
    links: OnceLock<Result<Vec<IoLink>, SmiError>>,
}

pub(crate) enum NodeKind {
    Cpu,
    Gpu(GpuNode),
    /// The kernel shows a container the folders of other GPUs, and declines to read them.
    Withheld,
    Broken,
}

pub(crate) struct GpuNode {
    pub(crate) address: PciAddress,
    pub(crate) device_id: Option<u16>,
    pub(crate) target_version: Option<u32>,
    pub(crate) compute_units: Option<u32>,
    pub(crate) wave_size: Option<u32>,
    pub(crate) render_minor: Option<u32>,
    pub(crate) hive: Option<u64>,
    pub(crate) unique_id: Option<u64>,
    pub(crate) sram_ecc: Option<bool>,
    pub(crate) has_cpu_cores: bool,
}

pub(crate) struct IoLink {
    pub(crate) kind: u64,
    pub(crate) to: u32,
    pub(crate) weight: Option<u32>,
}

/// The values of `keys` in a file of `key decimal` lines. Other keys come and go with the kernel.
fn properties<const N: usize>(
    files: &dyn Files,
    path: &str,
    keys: [&str; N],
) -> Result<[Option<u64>; N], SmiError> {
    let bytes = files
        .read(path)
        .map_err(|cause| SmiError::unreadable(path, cause))?;
    let mut values = [None; N];
    for line in to_text(&bytes).lines() {
        let line = line.trim_ascii();
        let gap = line.bytes().position(|byte| byte.is_ascii_whitespace());
        let (key, value) = line.split_at(gap.unwrap_or(line.len()));
        if let Some(index) = keys.iter().position(|&wanted| wanted == key) {
            let garbled = |_| SmiError::garbled(path, format!("{} holds no number", quote(line)));
            values[index] = Some(match key {
                // A 1 or a 0 for each compute unit. Only their count is wanted.
                "sibling_map" => value.matches('1').count() as u64,
                _ => value.trim_ascii().parse().map_err(garbled)?,
            });
        }
    }
    Ok(values)
}

fn nonzero<T: TryFrom<u64>>(value: Option<u64>) -> Option<T> {
    value.filter(|&value| value != 0)?.try_into().ok()
}

fn read_kind(files: &dyn Files, id: u32) -> Result<NodeKind, SmiError> {
    let path = format!("{NODES}/{id}/properties");
    #[rustfmt::skip]
    let [cores, simds, per_cu, wave, version, vendor, device, location, domain, render, hive, unique, capability] =
        properties(files, &path, [
            "cpu_cores_count", "simd_count", "simd_per_cu", "wave_front_size", "gfx_target_version",
            "vendor_id", "device_id", "location_id", "domain", "drm_render_minor", "hive_id",
            "unique_id", "capability",
        ])?;
    let lacks = |key| SmiError::garbled(&path, format!("it has no valid `{key}`"));
    let simds = simds.ok_or_else(|| lacks("simd_count"))?;
    if simds == 0 || vendor.is_some_and(|vendor| vendor != 0x1002 && cores == Some(0)) {
        return Ok(NodeKind::Cpu);
    }
    let address = location.and_then(|location| PciAddress::from_kfd(domain.unwrap_or(0), location));
    Ok(NodeKind::Gpu(GpuNode {
        address: address.ok_or_else(|| lacks("location_id"))?,
        device_id: nonzero(device),
        target_version: nonzero(version),
        compute_units: nonzero(per_cu.and_then(|per_cu| simds.checked_div(per_cu))),
        wave_size: nonzero(wave),
        render_minor: nonzero(render),
        hive: nonzero(hive),
        unique_id: nonzero(unique),
        sram_ecc: capability.map(|bits| bits & CAPABILITY_SRAM_ECC != 0),
        has_cpu_cores: cores.is_some_and(|cores| cores > 0),
    }))
}

/// Every node, in order; `None` if the machine has no topology.
pub(crate) fn read_nodes(files: &dyn Files, problems: &mut Vec<SmiError>) -> Option<Vec<Node>> {
    let ids = match files.numbered(NODES, "") {
        Ok(ids) => ids,
        Err(Unreadable::Missing) => return None,
        Err(cause) => {
            problems.push(SmiError::unreadable(NODES, cause));
            return None;
        }
    };
    let node = |id| {
        let kind = read_kind(files, id).unwrap_or_else(|error| match error {
            SmiError::Unreadable {
                cause: Unreadable::Declined,
                ..
            } => NodeKind::Withheld,
            error => {
                problems.push(error);
                NodeKind::Broken
            }
        });
        Node {
            id,
            kind,
            links: OnceLock::new(),
        }
    };
    Some(ids.into_iter().map(node).collect())
}

impl Node {
    /// The values of `keys` in each numbered member of one of the node's folders.
    fn members<const N: usize>(
        &self,
        files: &dyn Files,
        folder: &str,
        keys: [&str; N],
    ) -> Result<Vec<[Option<u64>; N]>, SmiError> {
        let folder = format!("{NODES}/{}/{folder}", self.id);
        let numbers = match files.numbered(&folder, "") {
            Err(Unreadable::Missing) => Vec::new(),
            other => other.map_err(|cause| SmiError::unreadable(&folder, cause))?,
        };
        let mut members = Vec::with_capacity(numbers.len());
        for number in numbers {
            match properties(files, &format!("{folder}/{number}/properties"), keys) {
                // A link to another container's GPU.
                Err(SmiError::Unreadable {
                    cause: Unreadable::Declined,
                    ..
                }) => {}
                other => members.push(other?),
            }
        }
        Ok(members)
    }

    /// The node's direct links, ordered by where they lead. They are read once, when first needed.
    pub(crate) fn links(&self, files: &dyn Files) -> Result<&[IoLink], SmiError> {
        let read = || {
            let mut links = Vec::new();
            for [kind, to, weight] in
                self.members(files, "io_links", ["type", "node_to", "weight"])?
            {
                let (Some(kind), Some(Ok(to))) = (kind, to.map(u32::try_from)) else {
                    let folder = format!("{NODES}/{}/io_links", self.id);
                    return Err(SmiError::garbled(
                        &folder,
                        "a link has no `type` or no `node_to`",
                    ));
                };
                links.push(IoLink {
                    kind,
                    to,
                    weight: nonzero(weight),
                });
            }
            links.sort_by_key(|link| link.to);
            Ok(links)
        };
        self.links
            .get_or_init(read)
            .as_deref()
            .map_err(Clone::clone)
    }

    pub(crate) fn link_to(&self, files: &dyn Files, to: u32) -> Result<Option<&IoLink>, SmiError> {
        let links = self.links(files)?;
        Ok(links
            .binary_search_by_key(&to, |link| link.to)
            .ok()
            .map(|index| &links[index]))
    }

    /// The node's data caches, by level and then size.
    pub(crate) fn caches(&self, files: &dyn Files) -> Result<Vec<Cache>, SmiError> {
        let mut kinds = BTreeMap::new();
        let keys = ["type", "level", "size", "sibling_map"];
        for [kind, level, kib, sharers] in self.members(files, "caches", keys)? {
            let (Some(kind), Some(Ok(level)), Some(bytes)) = (
                kind,
                level.map(u32::try_from),
                kib.and_then(|it| it.checked_mul(1024)),
            ) else {
                let folder = format!("{NODES}/{}/caches", self.id);
                return Err(SmiError::garbled(
                    &folder,
                    "a cache has no valid `type`, `level` or `size`",
                ));
            };
            if kind & CACHE_DATA != 0 && bytes != 0 {
                *kinds
                    .entry((level, bytes, nonzero(sharers).unwrap_or(0)))
                    .or_default() += 1;
            }
        }
        let cache = |((level, bytes, compute_units), instances)| Cache {
            level,
            size: Bytes(bytes),
            compute_units,
            instances,
        };
        Ok(kinds.into_iter().map(cache).collect())
    }

    /// The highest rate of a clock, in MHz.
    pub(crate) fn max_clock(
        &self,
        files: &dyn Files,
        clock: Clock,
    ) -> Result<Option<u64>, SmiError> {
        let path = format!("{NODES}/{}/properties", self.id);
        let found = match clock {
            Clock::Engine => vec![properties(files, &path, ["max_engine_clk_fcompute"])?],
            Clock::Memory => self.members(files, "mem_banks", ["mem_clk_max"])?,
            Clock::Fabric => Vec::new(),
        };
        let rates = found.into_iter().filter_map(|[it]| nonzero::<u32>(it));
        Ok(rates.max().map(u64::from))
    }

    /// The size of the node's frame-buffer banks, in bytes.
    pub(crate) fn frame_buffer(&self, files: &dyn Files) -> Result<Option<i64>, SmiError> {
        let banks = self.members(files, "mem_banks", ["heap_type", "size_in_bytes"])?;
        let sizes = banks.iter().filter(|[heap, _]| matches!(heap, Some(1 | 2)));
        Ok(nonzero(
            sizes
                .filter_map(|[_, size]| *size)
                .reduce(u64::saturating_add),
        ))
    }
}
