//! How the compilers are called. The build script shares this file, so it uses nothing of the crate.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use gfx_arch::TargetId;
use rocm_version::{Install, Reason, Search};

/// What is compiled ahead of time when no list is given: the targets that the simulator proves.
pub const DEFAULT_TARGETS: &str = "gfx908;gfx90a;gfx942;gfx950;gfx1030;gfx1100;gfx1151;gfx1201";

/// The flags that hiprtc and clang have in common. Without `wave_size`, the target's own is used.
pub(super) fn flags(target: TargetId, wave_size: Option<u32>) -> Vec<String> {
    let mut flags = vec![
        format!("--offload-arch={target}"),
        "-std=c++17".into(),
        "-O3".into(),
    ];
    if let Some(lanes) = wave_size {
        flags.push(format!("-DRK_NEW_TARGET_WAVE_SIZE={lanes}"));
        if lanes == 64 {
            // No macro follows the flag, so the headers are told as well.
            flags.extend(["-mwavefrontsize64".into(), "-DROCMKIT_WAVE64".into()]);
        }
    }
    flags
}

/// The call that compiles device code with no ROCm. The caller adds the files.
pub(super) fn clang(program: &Path, target: TargetId, wave_size: Option<u32>) -> Command {
    // A newer clang's default is 6, which only generic targets need and ROCm loads only from 6.3.
    let version = if target.processor().is_generic() {
        6
    } else {
        5
    };
    let mut command = Command::new(program);
    command
        .args(["-x", "hip", "-nogpuinc", "-nogpulib", "--cuda-device-only"])
        .args([
            "--no-gpu-bundle-output",
            &format!("-mcode-object-version={version}"),
        ])
        .arg("-fno-crash-diagnostics")
        .args(flags(target, wave_size));
    command
}

/// `ROCMKIT_CLANG`, or the clang of the ROCm in use. Unless a variable names that ROCm, the newest
/// clang on `PATH` comes before it, as it may know more targets.
pub(super) fn find_clang() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    if let Some(named) = variable("ROCMKIT_CLANG") {
        return Some(named.into());
    }
    let of_rocm = |install: Install| {
        let compiler = install.compiler().filter(|it| !it.ends_with("hipcc"))?;
        Some(compiler.with_file_name("clang"))
    };
    let folders: Vec<_> = env::split_paths(&variable("PATH").unwrap_or_default())
        .filter(|folder| folder.is_absolute())
        .collect();
    let names = (16..=40)
        .rev()
        .map(|major| format!("clang-{major}"))
        .chain(["clang".into()]);
    let on_path = names.flat_map(|name| folders.iter().map(move |folder| folder.join(&name)));

    let is_named = |install: &Install| matches!(install.reasons(), [Reason::Variable(_), ..]);
    let (named, others): (Vec<_>, _) = Search::host().selected().into_iter().partition(is_named);
    (named.into_iter().filter_map(of_rocm))
        .chain(on_path)
        .chain(others.into_iter().filter_map(of_rocm))
        .find(|path| path.is_file())
}
