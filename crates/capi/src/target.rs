//! Targets, and the lists and libraries that cover them.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use gfx_arch::{Facts, GfxVersion, Setting, TargetId, TargetList};
use rocm_version::RocmVersion;
use rocmkit_knowledge::targets::Need;

use self::rocmkit_setting::*;
use crate::call::{answer, c_string, invalid, reported, rocmkit_status};
use crate::text::Text;

/// What a target id says of a feature.
#[repr(C)]
pub enum rocmkit_setting {
    /// It does not state the feature.
    ROCMKIT_SETTING_ANY = 0,
    /// As in `xnack-`.
    ROCMKIT_SETTING_OFF = 1,
    /// As in `xnack+`.
    ROCMKIT_SETTING_ON = 2,
}

impl From<Setting> for rocmkit_setting {
    fn from(setting: Setting) -> Self {
        match setting {
            Setting::Any => ROCMKIT_SETTING_ANY,
            Setting::Off => ROCMKIT_SETTING_OFF,
            Setting::On => ROCMKIT_SETTING_ON,
        }
    }
}

/// The parts of a target id, such as "gfx90a:sramecc+:xnack-".
#[repr(C)]
pub struct rocmkit_target {
    /// Without the features, in lower case: "gfx90a".
    processor: [c_char; 32],
    /// 9 for gfx90a; 0 for SPIR-V.
    major: u32,
    /// 0 for gfx90a, and for a generic target.
    minor: u32,
    /// 10 for gfx90a; 0 for a generic target.
    stepping: u32,
    /// What it says of SRAM ECC.
    sramecc: rocmkit_setting,
    /// What it says of XNACK.
    xnack: rocmkit_setting,
    /// Whether this library's tables have its facts.
    known: bool,
}

/// Reads a target id, or a device's `gcnArchName`. One that is newer than the tables is read too.
#[unsafe(no_mangle)]
pub extern "C" fn rocmkit_target_parse(
    target: Text,
    result: Option<&mut MaybeUninit<rocmkit_target>>,
) -> rocmkit_status {
    answer(result, || {
        let id: TargetId = target.parse("target")?;
        let processor = id.processor();
        let number = |of: fn(GfxVersion) -> u8| processor.version().map_or(0, of).into();
        Ok(rocmkit_target {
            processor: c_string(processor),
            major: processor.major().unwrap_or(0).into(),
            minor: number(GfxVersion::minor),
            stepping: number(GfxVersion::stepping),
            sramecc: id.sramecc().into(),
            xnack: id.xnack().into(),
            known: processor.facts().is_some(),
        })
    })
}

/// The number of lanes in a wave of this target, unless the compiler is told otherwise.
#[unsafe(no_mangle)]
pub extern "C" fn rocmkit_target_wave_size(
    target: Text,
    result: Option<&mut MaybeUninit<u32>>,
) -> rocmkit_status {
    answer(result, || {
        let facts = target.parse::<TargetId>("target")?.processor().facts();
        reported(facts.map(Facts::wave_size), "the target's wave size")
    })
}

/// Whether a target has a capability, such as "mfma", "fp8-ocp" or "atomic-pk-bf16".
#[unsafe(no_mangle)]
pub extern "C" fn rocmkit_target_has(
    target: Text,
    capability: Text,
    result: Option<&mut MaybeUninit<bool>>,
) -> rocmkit_status {
    answer(result, || {
        let processor = target.parse::<TargetId>("target")?.processor();
        let has = processor.supports(capability.parse("capability")?);
        reported(has, "whether the target has the capability")
    })
}

/// Whether AMD's Linux build of a library in a ROCm release has kernels for a device.
///
/// `library` is "rocblas", "hipblaslt", "ck", "ck-gemm", "rocwmma" or "aotriton". `rocm` is a
/// release such as "7.2", or a HIP version that means one. A release newer than the tables gives
/// `ROCMKIT_NOT_REPORTED`.
#[unsafe(no_mangle)]
pub extern "C" fn rocmkit_library_covers(
    library: Text,
    target: Text,
    rocm: Text,
    result: Option<&mut MaybeUninit<bool>>,
) -> rocmkit_status {
    answer(result, || {
        let library = match library.parse("library")? {
            Need::Library(library) => library,
            other => return Err(invalid(format_args!("`{other}` is not a library"))),
        };
        let device = target.parse("target")?;
        let rocm = rocm.read("rocm", RocmVersion::meant_by)?;
        reported(
            library.covers(device, rocm),
            "whether the library covers the target",
        )
    })
}

/// Whether a build for a target list, such as "gfx90a;gfx11-generic", has code that runs on the
/// device with this `gcnArchName`.
#[unsafe(no_mangle)]
pub extern "C" fn rocmkit_list_covers(
    list: Text,
    gcn_arch_name: Text,
    result: Option<&mut MaybeUninit<bool>>,
) -> rocmkit_status {
    answer(result, || {
        let list: TargetList = list.parse("list")?;
        Ok(list.covers(gcn_arch_name.parse("gcn_arch_name")?))
    })
}
