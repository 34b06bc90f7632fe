//! `cargo xtask runtimes`: unpacks the seven real HIP runtimes, and runs the tests that need them all.

use anyhow::{Result, ensure};
use testkit::runtimes::{self, HIP_7_2, Origin, Runtime};
use xshell::{Shell, cmd};

use crate::{install, needs, timed};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only download
    #[arg(long)]
    no_test: bool,
}

pub(crate) fn run(sh: &Shell, args: &Args) -> Result<()> {
    unpack_all(sh)?;
    if !args.no_test {
        for need in ["clang", "clang_format", "hip_tools"] {
            needs::ensure(sh, need)?;
        }
        install::venv(sh, "cupy", &["cupy-rocm-7-0==14.2.0", "numpy"])?;
        cmd!(
            sh,
            "cargo test --package rocmkit --test cli run:: -- --include-ignored"
        )
        .run()?;
    }
    Ok(())
}

pub(crate) fn unpack_all(sh: &Shell) -> Result<()> {
    let mut absent = runtimes::ALL.iter().filter(|it| !it.is_there());
    absent.try_for_each(|it| timed(&it.name(), || unpack(sh, it)))
}

/// Nothing is installed, as it would then be this machine's ROCm in every test.
pub(crate) fn unpack(sh: &Shell, runtime: &Runtime) -> Result<()> {
    let (release, folder) = (runtime.release, testkit::cache().join(runtime.name()));
    match runtime.origin {
        Origin::Conda => {
            install::conda(
                sh,
                &runtime.name(),
                &[&format!("hip-runtime-amd={release}")],
            )?;
        }
        Origin::Bookworm => {
            install::apt(sh, &["libllvm15", "libdrm-amdgpu1", "libelf1", "libnuma1"])?;
            let packages = [
                "libamdhip64-5=5.2.3-8",
                "libamdhip64-dev=5.2.3-8",
                "libhiprtc-builtins5=5.2.3-8",
                "libamd-comgr2",
                "libhsa-runtime64-1",
                "libhsakmt1",
            ];
            install::apt_unpack(sh, &folder, &packages)?;
        }
        Origin::Debian(suites) => {
            let hip = format!("libamdhip64-{}", &release[..1]);
            let mut packages = vec![&*hip, "rocminfo"];
            if *runtime == HIP_7_2 {
                packages.extend(["libhiprtc7", "libhiprtc-builtins7", "libamdhip64-dev"]);
                packages.extend(["librocrand-dev", "librocfft0", "librocthrust-dev"]);
            }
            let files = install::apt_unpack_suites(sh, &folder, suites, &packages)?;
            let wanted = format!("{hip}_{release}");
            ensure!(
                files.iter().any(|it| it.starts_with(&wanted)),
                "Debian's {} has moved on from HIP {release}",
                suites[0]
            );
        }
    }
    Ok(())
}
