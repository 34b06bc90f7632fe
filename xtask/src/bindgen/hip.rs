//! Bindings of HIP, hiprtc and comgr: only the functions that the kernels crate calls.
//!
//! They come from the headers of the oldest ROCm supported, so that no newer function slips in.

use anyhow::Result;
use xshell::{Shell, cmd};

use super::generate::{builder, write};
use crate::install;

const OUT: &str = "crates/kernels/src/hip/sys";

const HIP: &str = "hip(RuntimeGetVersion|GetErrorString|GetDevice(Count|Properties)?|SetDevice\
    |DeviceSynchronize|Malloc|Free|Mem(cpy|set)Async|Stream(Create|Destroy|Synchronize|WaitEvent)\
    |Event(Create|Destroy|Record|Synchronize|ElapsedTime)\
    |Module(LoadData|Unload|GetFunction|LaunchKernel))";

const HIPRTC: &str = "hiprtc((Create|Compile|Destroy)Program|Get(Code|ProgramLog)(Size)?)";

pub(super) fn run(sh: &Shell) -> Result<()> {
    let headers = sh.create_temp_dir()?;
    let root = headers.path();
    let rocm_5 = ["libamdhip64-dev=5.2.3-8", "libamd-comgr-dev=5.2.3-2"];
    install::apt_unpack(sh, root, &rocm_5)?;
    // No package of Debian 12 or conda-forge has the headers of a newer HIP, but Triton's wheel does.
    let pip = install::venv(sh, "pip", &[])?.join("bin/pip");
    cmd!(
        sh,
        "{pip} install --quiet --no-deps --no-compile --target {root} triton==3.9.0"
    )
    .run()?;

    let header = |include: &str, path: &str| {
        let include = root.join(include);
        let flags = [
            "-D__HIP_PLATFORM_AMD__".to_owned(),
            format!("-I{}", include.display()),
        ];
        builder(&include.join(path)).clang_args(flags)
    };
    // This one word of flags would take a thousand lines of accessors.
    let runtime = |include| {
        header(include, "hip/hip_runtime_api.h")
            .blocklist_type("hipDeviceArch_t")
            .raw_line("pub type hipDeviceArch_t = u32;")
    };
    let hip = runtime("usr/include")
        .allowlist_function(HIP)
        .dynamic_library_name("Hip");
    write(
        sh,
        hip,
        "hip_runtime_api.h of ROCm 5.2.3",
        &format!("{OUT}/hip.rs"),
    )?;

    let hip6 = runtime("triton/backends/amd/include").allowlist_type("hipDeviceProp_tR0600");
    write(
        sh,
        hip6,
        "hip_runtime_api.h of HIP 7.1",
        &format!("{OUT}/hip6.rs"),
    )?;

    let hiprtc = header("usr/include", "hip/hiprtc.h")
        .allowlist_function(HIPRTC)
        .dynamic_library_name("Hiprtc");
    write(
        sh,
        hiprtc,
        "hiprtc.h of ROCm 5.2.3",
        &format!("{OUT}/hiprtc.rs"),
    )?;

    let comgr = header("usr/include", "amd_comgr.h")
        .allowlist_function("amd_comgr_get_isa_(count|name)")
        .dynamic_library_name("Comgr");
    write(
        sh,
        comgr,
        "amd_comgr.h of ROCm 5.2.3",
        &format!("{OUT}/comgr.rs"),
    )
}
