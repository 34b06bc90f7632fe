//! What one device reports.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use rocmkit_smi::{Clock, Device, LinkKind, OwnedDevice};

use self::rocmkit_link_kind::*;
use crate::call::rocmkit_status::ROCMKIT_TOO_SMALL;
use crate::call::{
    Fault, Result, answer, c_string, call, given, invalid, reported, rocmkit_status,
};

/// A GPU, or one partition of a GPU. It belongs to its `rocmkit_smi`.
pub struct rocmkit_device(pub(crate) OwnedDevice);

fn get(device: Option<&rocmkit_device>) -> Result<Device<'_>> {
    Ok(given(device, "device")?.0.get())
}

/// Which device it is.
#[repr(C)]
pub struct rocmkit_identity {
    /// Its PCI address: "0000:c1:00.0".
    address: [c_char; 32],
    /// The address of the GPU that it is, or is a partition of.
    physical_address: [c_char; 32],
    /// HIP's `gcnArchName` for it; empty if that is not known.
    target_id: [c_char; 64],
    /// Its number in HIP; -1 if HIP does not see it.
    hip_index: i64,
}

/// Tells which device it is.
#[unsafe(no_mangle)]
pub extern "C" fn rocmkit_device_identity(
    device: Option<&rocmkit_device>,
    result: Option<&mut MaybeUninit<rocmkit_identity>>,
) -> rocmkit_status {
    answer(result, || {
        let device = get(device)?;
        Ok(rocmkit_identity {
            address: c_string(device.address()),
            physical_address: c_string(device.physical_address()),
            target_id: device.target_id().map_or([0; 64], c_string),
            hip_index: device.hip_index().map_or(-1, i64::from),
        })
    })
}

/// A PCIe link.
#[repr(C)]
pub struct rocmkit_pcie {
    /// Millions of transfers a second on each lane.
    megatransfers_per_second: u32,
    /// The number of lanes.
    lanes: u32,
    /// What it carries in one direction, after line coding.
    bytes_per_second: u64,
}

/// The PCIe link as it runs now, which is slower when idle. An integrated GPU reports none.
#[unsafe(no_mangle)]
pub extern "C" fn rocmkit_device_pcie(
    device: Option<&rocmkit_device>,
    result: Option<&mut MaybeUninit<rocmkit_pcie>>,
) -> rocmkit_status {
    answer(result, || {
        let link = reported(get(device)?.pcie()?, "the device's PCIe link")?;
        Ok(rocmkit_pcie {
            megatransfers_per_second: link.megatransfers_per_second(),
            lanes: link.lanes().into(),
            bytes_per_second: link.bytes_per_second(),
        })
    })
}

/// The id of the device's xGMI hive. A device outside any hive reports none.
#[unsafe(no_mangle)]
pub extern "C" fn rocmkit_device_hive(
    device: Option<&rocmkit_device>,
    result: Option<&mut MaybeUninit<u64>>,
) -> rocmkit_status {
    answer(result, || {
        reported(get(device)?.hive(), "the device's hive")
    })
}

/// What carries traffic between two devices.
#[repr(C)]
pub enum rocmkit_link_kind {
    /// They are partitions of one GPU. AMD's libraries call this xGMI.
    ROCMKIT_LINK_SAME_GPU = 0,
    /// Infinity Fabric.
    ROCMKIT_LINK_XGMI = 1,
    /// PCIe, through one or more CPUs.
    ROCMKIT_LINK_PCIE = 2,
}

/// The path between two devices.
#[repr(C)]
pub struct rocmkit_link {
    /// What carries it.
    kind: rocmkit_link_kind,
    /// 0 within a GPU, 1 over xGMI, 2 under one CPU, 3 across linked CPUs, else 4.
    hops: u32,
}

/// The path between two devices of one machine. None is reported from a device to itself.
#[unsafe(no_mangle)]
pub extern "C" fn rocmkit_device_link(
    a: Option<&rocmkit_device>,
    b: Option<&rocmkit_device>,
    result: Option<&mut MaybeUninit<rocmkit_link>>,
) -> rocmkit_status {
    answer(result, || {
        let link = get(a)?.link_to(get(b)?)?.and_then(|link| {
            let kind = match link.kind {
                LinkKind::SameGpu => ROCMKIT_LINK_SAME_GPU,
                LinkKind::Xgmi => ROCMKIT_LINK_XGMI,
                LinkKind::Pcie => ROCMKIT_LINK_PCIE,
                _ => return None,
            };
            let hops = link.hops.unwrap_or(0);
            Some(rocmkit_link { kind, hops })
        });
        reported(link, "the link between the devices")
    })
}

/// The peak bandwidth of the device's memory, in bytes a second, as its firmware states it.
/// Only MI300 and later Instinct GPUs report it. A partition gives its whole GPU's.
#[unsafe(no_mangle)]
pub extern "C" fn rocmkit_device_peak_memory_bandwidth(
    device: Option<&rocmkit_device>,
    result: Option<&mut MaybeUninit<u64>>,
) -> rocmkit_status {
    answer(result, || {
        reported(
            get(device)?.peak_memory_bandwidth()?,
            "the device's peak memory bandwidth",
        )
    })
}

/// A device's data caches of one kind.
#[repr(C)]
pub struct rocmkit_cache {
    /// From 1. The kernel counts RDNA's L0 and scalar caches as level 1 too.
    level: u32,
    /// How many compute units share one instance.
    compute_units: u32,
    /// How many the device has.
    instances: u32,
    /// Of one instance.
    bytes: u64,
}

/// Writes the device's kinds of data cache to `caches`, by level and then size, and their number
/// to `count`.
///
/// If there are more than `capacity`, it writes only `count` and gives `ROCMKIT_TOO_SMALL`.
/// `caches` may be null if `capacity` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rocmkit_device_caches(
    device: Option<&rocmkit_device>,
    caches: *mut rocmkit_cache,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> rocmkit_status {
    call(|| {
        let count = given(count, "count")?;
        given((capacity == 0 || !caches.is_null()).then_some(()), "caches")?;
        let found = get(device)?.caches()?;
        reported(found.first(), "the device's list of caches")?;
        if *count.write(found.len()) > capacity {
            let why = format!(
                "`capacity` is {capacity}, and there are {} kinds of cache",
                found.len()
            );
            return Err(Fault(ROCMKIT_TOO_SMALL, why));
        }
        for (index, cache) in found.into_iter().enumerate() {
            let cache = rocmkit_cache {
                level: cache.level,
                compute_units: cache.compute_units,
                instances: cache.instances,
                bytes: cache.size.get(),
            };
            // SAFETY: the caller's array holds `capacity` items, and `index` is less than that.
            unsafe { caches.add(index).write(cache) };
        }
        Ok(())
    })
}

/// The clock of the compute units and the L2 cache.
pub const ROCMKIT_CLOCK_ENGINE: u32 = 0;
/// The clock of the data fabric and the Infinity Cache.
pub const ROCMKIT_CLOCK_FABRIC: u32 = 1;
/// The clock of the memory.
pub const ROCMKIT_CLOCK_MEMORY: u32 = 2;

/// The highest power level of a clock, in MHz. `clock` is one of the `ROCMKIT_CLOCK_` values.
#[unsafe(no_mangle)]
pub extern "C" fn rocmkit_device_max_clock(
    device: Option<&rocmkit_device>,
    clock: u32,
    result: Option<&mut MaybeUninit<u64>>,
) -> rocmkit_status {
    answer(result, || {
        let clock = match clock {
            ROCMKIT_CLOCK_ENGINE => Clock::Engine,
            ROCMKIT_CLOCK_FABRIC => Clock::Fabric,
            ROCMKIT_CLOCK_MEMORY => Clock::Memory,
            _ => return Err(invalid(format_args!("{clock} names no clock"))),
        };
        Ok(reported(get(device)?.max_clock(clock)?, "the clock's peak")?.megahertz())
    })
}
