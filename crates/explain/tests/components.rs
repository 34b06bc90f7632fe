//! A failure counts against a library only if it arose there. The logs are composed, and their causes model-labelled.

use rocmkit_explain::{Log, Machine};

const MACHINE: &str = "torch 2.9.0+rocm7.0, AMD Instinct MI300X\n";

fn codes(log: &str) -> Vec<String> {
    let findings = Log::read(log.as_bytes())
        .unwrap()
        .explain(&Machine::default());
    findings.iter().map(|it| it.code().to_string()).collect()
}

fn raised(frames: &[&str], error: &str) -> String {
    let frame = |it: &&str| format!("  File \"/env/{it}\", line 3, in f\n    g()\n");
    let frames = String::from_iter(frames.iter().map(frame));
    format!("Traceback (most recent call last):\n{frames}{error}\n")
}

#[test]
#[rustfmt::skip]
fn the_last_frame_tells_whose_failure_it_is() {
    for (frames, error, expected) in [
        (["app.py", "aiter/mla.py"], "AssertionError", &["library-fault"][..]),
        (["aiter/mla.py", "app.py"], "AssertionError", &[]),
        (["app.py", "triton/backends/amd/compiler.py"], "IndexError: map::at", &["library-fault"]),
        (["app.py", "vllm/config.py"], "ImportError: cannot import name 'x' from 'torch.fx'", &["version-mismatch"]),
        (["vllm/config.py", "app.py"], "AttributeError: module 'torch' has no attribute 'tensro'", &[]),
        (["app.py", "vllm/config.py"], "ValueError: max_model_len is too large", &[]),
        (["app.py", "asyncio/waiter.py"], "TypeError: aiter_bytes() got an unexpected keyword argument 'n'", &[]),
    ] {
        let log = raised(&frames, error);
        assert_eq!(codes(&format!("{MACHINE}{log}")), expected, "{log}");
    }
}

#[test]
fn the_same_failures_on_nvidia_stay_unexplained() {
    for log in [
        &raised(&["flash_attn/a.py"], "RuntimeError: bad stride"),
        "ImportError: cannot import name 'triton_key' from 'triton.compiler.compiler'",
        "ptxas fatal   : Value 'sm_120' is not defined for option 'gpu-name'",
        "NCCL WARN Cuda failure 'invalid argument'",
        "RuntimeError: PassManager::run failed",
        "g++: error: unrecognized command-line option '-std=c++29'",
    ] {
        let log = format!("torch 2.9.0+cu128, NVIDIA H100\n{log}");
        assert_eq!(codes(&log), [""; 0], "{log}");
    }
}

#[test]
fn what_sound_runs_and_builds_print_stays_unexplained() {
    for log in [
        "[aiter] waiting for baton release at /a/lock\n[aiter] import [module_moe] under /a",
        "ModuleNotFoundError: No module named 'triton'\nStarting server",
        "In file included from /opt/rocm/include/hip/hip_runtime.h:62:\na.hip:3:1: error: expected ';'",
        "/opt/rocm/include/hip/a.h:9:1: warning: unused variable",
        "  CC [M]  /var/lib/dkms/amdgpu/6.12.12/build/amd/amdkcl/main.o",
        "amdgpu 0000:03:00.0: amdgpu: PSP runtime database doesn't exist",
        "amdgpu 0000:03:00.0: amdgpu: 0 uncorrectable hardware errors detected in umc block",
        "package libavcodec requires x, but none of the providers can be installed",
    ] {
        assert_eq!(codes(&format!("{MACHINE}{log}")), [""; 0], "{log}");
    }
}

#[test]
fn a_dismissed_line_does_not_hide_the_next_in_a_short_log() {
    let log = "amd/amdgpu/a.c: In function 'f':\namd/amdgpu/a.c:3:1: error: too few arguments\n";
    assert_eq!(codes(log), ["dkms-build"]);
}
