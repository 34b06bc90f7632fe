//! The files under `/sys` and `/dev` by which the driver shows its GPUs, written below a folder.
//!
//! Names and units are those of Linux's `drivers/gpu/drm/amd/amdkfd/kfd_topology.c`.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::Path;

use gfx_arch::Setting;

use crate::Gpu;
use crate::machine::{gpu_id, render_minor};

/// The folders and files that stand in for the machine's own.
pub(crate) const REPLACED: [&str; 8] = [
    "/dev/kfd",
    "/dev/dri",
    // WSL's GPU, which a runtime would take in place of ours.
    "/dev/dxg",
    "/proc/modules",
    "/sys/class/drm",
    "/sys/class/kfd",
    "/sys/devices/virtual/kfd",
    "/sys/module/amdgpu",
];

/// libdrm's table of products' names.
pub(crate) const NAMES: &str = "/amdgpu.ids";

const TOPOLOGY: &str = "sys/devices/virtual/kfd/kfd/topology";
const AMD: u64 = 0x1002;
// The types of a link.
const PCIE: u64 = 2;
const XGMI: u64 = 11;

/// Node 0 is the CPU, and the GPUs follow.
pub(crate) fn write(root: &Path, gpus: &[Gpu]) -> io::Result<()> {
    let tree = Tree(root);
    tree.file("dev/kfd", "")?;
    tree.file("sys/module/amdgpu/initstate", "live\n")?;
    tree.file("proc/modules", "amdgpu 0 0 - Live 0x0\n")?;
    tree.file(&format!("{TOPOLOGY}/generation_id"), "1\n")?;
    tree.properties(
        &format!("{TOPOLOGY}/system_properties"),
        &[("platform_oem", 0), ("platform_id", 0), ("platform_rev", 1)],
    )?;
    fs::create_dir_all(root.join("sys/class/kfd"))?;
    symlink(
        "../../devices/virtual/kfd/kfd",
        root.join("sys/class/kfd/kfd"),
    )?;

    let name = |gpu: &Gpu| {
        let (id, revision) = gpu.pci;
        let name = gfx_arch::Gpu::from_pci(id, Some(revision))?.name()?;
        Some(format!("{id:04X},\t{revision:02X},\tAMD {name}\n"))
    };
    let names: String = gpus.iter().filter_map(name).collect();
    tree.file(&NAMES[1..], &format!("1.0.0\n{names}"))?;

    let cores = std::thread::available_parallelism()?.get() as u64;
    let to_gpus: Vec<_> = (1..=gpus.len()).map(|node| (PCIE, node)).collect();
    let cpu = [
        ("cpu_cores_count", cores),
        ("simd_count", 0),
        ("caches_count", 0),
        ("max_engine_clk_ccompute", 2000),
    ];
    tree.node(0, 0, &cpu, (0, host_memory()?), &to_gpus)?;

    for (index, gpu) in gpus.iter().enumerate() {
        let peers = (1..).zip(gpus).filter(|(node, _)| *node != index + 1);
        let mut links = vec![(PCIE, 0)];
        links.extend(peers.filter_map(|(node, peer)| match gpu.hive {
            1.. if peer.hive == gpu.hive => Some((XGMI, node)),
            _ => (!gpu.integrated && !peer.integrated).then_some((PCIE, node)),
        }));
        let memory = (1, gpu.vram_bytes);
        let properties = properties(index, gpu);
        tree.node(index + 1, gpu_id(index), &properties, memory, &links)?;
        tree.caches(index, gpu)?;
        tree.card(index, gpu)?;
    }
    Ok(())
}

fn host_memory() -> io::Result<u64> {
    let text = fs::read_to_string("/proc/meminfo")?;
    let kib = text.split_whitespace().nth(1).map(str::parse::<u64>);
    let kib = kib.and_then(Result::ok);
    Ok(kib.ok_or_else(|| io::Error::other("/proc/meminfo gives no total"))? << 10)
}

fn bus(index: usize) -> u64 {
    index as u64 + 3
}

fn first_simd(index: usize) -> u64 {
    0x8000_1000 + 0x1000 * index as u64
}

fn properties(index: usize, gpu: &Gpu) -> [(&'static str, u64); 32] {
    let (facts, units) = (gpu.facts(), u64::from(gpu.compute_units));
    let simds = if gpu.major() < 10 { 4 } else { 2 };
    // ROCm 7 refuses the doorbells of GPUs before Vega.
    let doorbell_type = gpu.major().clamp(7, 9) - 7;
    let sram_ecc = gpu.target.sramecc() == Setting::On;
    let version = gpu.target.processor().kfd_version().unwrap_or_default();
    [
        ("cpu_cores_count", 0),
        ("simd_count", units * simds),
        ("caches_count", 2),
        ("simd_id_base", first_simd(index)),
        ("max_waves_per_simd", facts.max_waves_per_simd().into()),
        (
            "lds_size_in_kb",
            facts.lds_bytes().map_or(64, |it| it >> 10).into(),
        ),
        ("gds_size_in_kb", 0),
        ("num_gws", 64),
        ("wave_front_size", facts.wave_size().into()),
        ("array_count", 1),
        ("simd_arrays_per_engine", 1),
        ("cu_per_simd_array", units),
        ("simd_per_cu", simds),
        ("max_slots_scratch_cu", 32),
        ("gfx_target_version", version.into()),
        ("vendor_id", AMD),
        ("device_id", gpu.pci.0.into()),
        ("location_id", bus(index) << 8),
        ("domain", 0),
        ("drm_render_minor", render_minor(index) as u64),
        ("hive_id", gpu.hive),
        ("num_sdma_engines", 2),
        ("num_sdma_xgmi_engines", 0),
        ("num_sdma_queues_per_engine", 8),
        ("num_cp_queues", 24),
        ("max_engine_clk_fcompute", 2000),
        ("local_mem_size", 0),
        // The runtime works around the faults of old firmware, so this is the newest that it can be told.
        ("fw_version", 0x3ff),
        ("sdma_fw_version", 0x3ff),
        (
            "capability",
            u64::from(doorbell_type) << 12 | u64::from(sram_ecc) << 26,
        ),
        ("unique_id", gpu.unique_id),
        ("num_xcc", 1),
    ]
}

struct Tree<'a>(&'a Path);

impl Tree<'_> {
    fn file(&self, path: &str, text: &str) -> io::Result<()> {
        let path = self.0.join(path);
        fs::create_dir_all(path.parent().unwrap_or(self.0))?;
        fs::write(path, text)
    }

    fn properties(&self, path: &str, values: &[(&str, u64)]) -> io::Result<()> {
        let line = |(name, value): &(&str, u64)| format!("{name} {value}\n");
        self.file(path, &values.iter().map(line).collect::<String>())
    }

    /// A node with one bank of memory, given as its heap type and size.
    fn node(
        &self,
        node: usize,
        id: u32,
        properties: &[(&str, u64)],
        (heap, bytes): (u64, u64),
        links: &[(u64, usize)],
    ) -> io::Result<()> {
        let folder = format!("{TOPOLOGY}/nodes/{node}");
        self.file(&format!("{folder}/gpu_id"), &format!("{id}\n"))?;
        self.file(&format!("{folder}/name"), "\n")?;
        let counts = [
            ("mem_banks_count", 1),
            ("io_links_count", links.len() as u64),
            ("p2p_links_count", 0),
        ];
        self.properties(
            &format!("{folder}/properties"),
            &[properties, &counts].concat(),
        )?;
        let bank = [
            ("heap_type", heap),
            ("size_in_bytes", bytes),
            ("flags", 0),
            ("width", 256),
            ("mem_clk_max", 1000),
        ];
        self.properties(&format!("{folder}/mem_banks/0/properties"), &bank)?;
        for (number, &(kind, to)) in links.iter().enumerate() {
            let weight = match kind {
                XGMI => 15,
                _ if node == 0 || to == 0 => 20,
                _ => 40,
            };
            let link = [
                ("type", kind),
                ("node_from", node as u64),
                ("node_to", to as u64),
                ("weight", weight),
                ("flags", 1),
            ];
            self.properties(&format!("{folder}/io_links/{number}/properties"), &link)?;
        }
        Ok(())
    }

    /// Two data caches. The runtime needs them to be there; their sizes are made up.
    fn caches(&self, index: usize, gpu: &Gpu) -> io::Result<()> {
        let line = if gpu.major() < 10 { 64 } else { 128 };
        for (level, kib) in [(1, 16), (2, 4096)] {
            let cache = [
                ("processor_id_low", first_simd(index)),
                ("level", level),
                ("size", kib),
                ("cache_line_size", line),
                ("type", 9),
            ];
            let (node, number) = (index + 1, level - 1);
            let path = format!("{TOPOLOGY}/nodes/{node}/caches/{number}/properties");
            self.properties(&path, &cache)?;
        }
        Ok(())
    }

    /// The render node, and the card as programs list it without the runtime.
    fn card(&self, index: usize, gpu: &Gpu) -> io::Result<()> {
        let render = format!("renderD{}", render_minor(index));
        self.file(&format!("dev/dri/{render}"), "")?;
        let ((id, revision), bus) = (gpu.pci, bus(index));
        let address = format!("0000:{bus:02x}:00.0");
        let device = format!("devices/pci0000:00/{address}");
        let uevent = format!("DRIVER=amdgpu\nPCI_ID=1002:{id:04X}\nPCI_SLOT_NAME={address}");
        for (name, text) in [
            ("uevent", uevent),
            ("vendor", format!("{AMD:#06x}")),
            ("device", format!("{id:#06x}")),
            ("revision", format!("{revision:#04x}")),
            ("mem_info_vram_total", gpu.vram_bytes.to_string()),
        ] {
            self.file(&format!("sys/{device}/{name}"), &format!("{text}\n"))?;
        }
        for name in [format!("card{index}"), render] {
            let folder = self.0.join("sys/class/drm").join(name);
            fs::create_dir_all(&folder)?;
            symlink(format!("../../../{device}"), folder.join("device"))?;
        }
        Ok(())
    }
}
