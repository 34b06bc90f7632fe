//! Bindings of amd_smi and rocm_smi: only the functions that the smi crate calls.

use anyhow::Result;
use xshell::Shell;

use super::generate::{builder, write};
use crate::needs;

const OUT: &str = "crates/smi/src/vendor/sys";

const AMD_SMI: &str = "amdsmi_(init|get_lib_version|get_socket_handles|get_processor_(handles|type)\
    |get_gpu_(device_bdf|asic_info|memory_total|memory_usage|activity|compute_partition|memory_partition)\
    |get_(temp_metric|power_info|power_cap_info|clock_info|pcie_info|xgmi_info)|topo_get_link_(type|weight))";

const ROCM_SMI: &str = "rsmi_(init|version_get|num_monitor_devices|topo_get_link_(type|weight)\
    |dev_(pci_id|name|target_graphics_version|xgmi_hive_id|memory_total|memory_usage|busy_percent\
    |temp_metric|power|power_ave|power_cap|gpu_metrics_info|compute_partition|memory_partition)_get)";

pub(super) fn run(sh: &Shell) -> Result<()> {
    needs::ensure(sh, "amd_smi_headers")?;
    needs::ensure(sh, "rocm_smi")?;
    let cache = testkit::cache();
    let header = |path: &str, include: &str| {
        let include = format!("-I{}", cache.join(include).display());
        builder(&cache.join(path)).clang_arg(include)
    };

    let amd_25 = header("amd-smi-25/amdsmi.h", "amd-smi-25")
        .allowlist_function(AMD_SMI)
        .allowlist_type("amdsmi_init_flags_t")
        // Its bit-fields would bring a thousand lines of accessors, and it is one integer.
        .blocklist_type("amdsmi_bdf_t.*")
        .opaque_type("amdsmi_bdf_t.*")
        .raw_line("pub type amdsmi_bdf_t = u64;")
        .dynamic_library_name("Functions");
    write(sh, amd_25, "amdsmi.h 25.3", &format!("{OUT}/amd_smi_25.rs"))?;
    let amd_24 =
        header("amd-smi-24/amdsmi.h", "amd-smi-24").allowlist_type("amdsmi_(asic|power)_info_t");
    write(sh, amd_24, "amdsmi.h 24.7", &format!("{OUT}/amd_smi_24.rs"))?;

    let rocm_7 = header(
        "rocm-smi-7/include/rocm_smi/rocm_smi.h",
        "rocm-smi-7/include",
    )
    .allowlist_function(ROCM_SMI)
    .allowlist_type("rsmi_temperature_type_t")
    .dynamic_library_name("Functions");
    write(
        sh,
        rocm_7,
        "rocm_smi.h of ROCm 7.0.2",
        &format!("{OUT}/rocm_smi_7.rs"),
    )?;
    let rocm_5 = header(
        "rocm-smi-5/usr/include/rocm_smi/rocm_smi.h",
        "rocm-smi-5/usr/include",
    )
    .allowlist_type("rsmi_gpu_metrics_t");
    write(
        sh,
        rocm_5,
        "rocm_smi.h of ROCm 5.2.3",
        &format!("{OUT}/rocm_smi_5.rs"),
    )
}
