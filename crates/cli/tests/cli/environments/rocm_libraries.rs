//! The GPU code and kernel files of ROCm's own libraries, in an install or bundled.

use testkit::sysfs::RX_7900_XTX;

use super::SITE;
use crate::support::{Run, Scratch, command};

const LIB: &str = "root/opt/rocm-7.2.0/lib";

#[test]
fn an_installs_library_needs_code_for_the_gpu_also_when_reached_through_another() {
    let scratch = Scratch::new();
    scratch
        .machine(&[RX_7900_XTX], &[])
        .copy(&format!("{LIB}/librocrand.so.1.1"), "plain.so")
        .link(&format!("{LIB}/librocrand.so.1"), "librocrand.so.1.1")
        .user_of(&format!("{LIB}/libhiprand.so.1"), "librocrand.so.1")
        .user_of("direct.so", "librocrand.so.1")
        .user_of("through.so", "libhiprand.so.1")
        .copy("apart.so", "generic.so");
    for (args, verdict) in [
        ("direct.so", "yes"),
        ("through.so --gpu gfx90a", "yes"),
        ("direct.so --gpu gfx1151", "no no-code-in-rocm"),
        ("through.so --gpu gfx1151", "no no-code-in-rocm"),
        ("through.so --gpu gfx90a:xnack+", "no no-code-in-rocm"),
        ("apart.so --gpu gfx1151", "yes"),
        ("direct.so --gpu gfx1151 --rocm 7.2", "yes"),
    ] {
        assert_eq!(scratch.verdict_on_machine(args), verdict, "{args}");
    }
    insta::assert_snapshot!(
        "through_another",
        scratch.run("check through.so --root root --gpu gfx1101")
    );
}

#[test]
fn what_an_installs_library_needs_is_followed_along_its_run_path() {
    let scratch = Scratch::new();
    scratch
        .machine(&[RX_7900_XTX], &[])
        .user_of(&format!("{LIB}/libhiprand.so.1"), "librocrand.so.1")
        .user_of("user.so", "libhiprand.so.1");
    let lacks = || {
        let run = scratch.run("check user.so --root root");
        run.stdout
            .contains("lacks librocrand.so.1, which its libhiprand.so.1 needs")
    };
    assert!(lacks());
    scratch.copy("root/opt/rocm-7.2.0/first/librocrand.so.1", "plain.so");
    assert!(!lacks());
    assert_eq!(
        scratch.verdict_on_machine("user.so --gpu gfx1151"),
        "no no-code-in-rocm"
    );
}

#[test]
fn an_installs_split_library_needs_its_archive() {
    let scratch = Scratch::new();
    scratch
        .machine(&[RX_7900_XTX], &[])
        .copy(&format!("{LIB}/librocrand.so.1"), "kpack-host.so")
        .user_of("user.so", "librocrand.so.1")
        .write("root/opt/rocm-7.2.0/.info/version", "7.14.0");
    for (archive, verdict) in [
        ("torch_gfx1100.kpack", "no no-code-in-rocm"),
        ("torch_gfx942.kpack", "yes"),
    ] {
        scratch.copy(&format!("root/opt/rocm-7.2.0/.kpack/{archive}"), archive);
        assert_eq!(scratch.verdict_on_machine("user.so --gpu gfx942"), verdict);
    }
    // The archive for gfx1100 lacks one of its bundles.
    assert_eq!(scratch.verdict_on_machine("user.so"), "unknown");
    // A damaged archive counts only on its own GPU.
    scratch.write("root/opt/rocm-7.2.0/.kpack/torch_gfx1100.kpack", "KPAK\0");
    assert_eq!(scratch.verdict_on_machine("user.so --gpu gfx942"), "yes");
    assert_eq!(scratch.run("check user.so --machine node.json").code, 2);
}

#[test]
fn miopen_needs_its_bundles_only_on_the_gpus_that_it_lists() {
    let scratch = Scratch::new();
    scratch
        .machine(&[RX_7900_XTX], &["gfx950", "gfx1151"])
        .copy(&format!("{LIB}/libMIOpen.so.1"), "plain.so")
        .user_of("user.so", "libMIOpen.so.1")
        .copy("app/libMIOpen.so.1", "partial.so")
        .copy("app/k.so", "spirv.so");
    for (args, verdict) in [
        ("user.so --gpu gfx1151", "yes"),
        ("user.so --gpu gfx950", "no no-code-in-rocm"),
        ("app --gpu gfx1100", "yes"),
        ("app --gpu gfx1151", "yes"),
        ("app --gpu gfx950", "no no-code-for-target"),
    ] {
        assert_eq!(scratch.verdict_on_machine(args), verdict, "{args}");
    }
}

/// RCCL was not built for Strix Halo, which showed in work across two of them (ROCm/rccl#2026).
#[test]
fn torch_does_without_rccl_on_one_gpu() {
    let scratch = Scratch::new();
    scratch
        .torch()
        .rocm_libraries(&format!("{SITE}/torch/lib"), &["gfx1030"])
        .copy(&format!("{SITE}/torch/lib/librccl.so.1"), "plain.so")
        .user_of(&format!("{SITE}/torch/lib/libc10d.so"), "librccl.so.1");
    let run = scratch.run("check --json venv --gpu gfx1030");
    assert_eq!(run.verdict(), "yes");
    assert!(run.stdout.contains("several GPUs"), "{run}");
    assert_eq!(
        scratch.verdict("venv --gpu gfx1030,gfx1030"),
        "no no-code-for-target"
    );
    scratch
        .package("collectives", "1.0", &[])
        .user_of(&format!("{SITE}/collectives/c.so"), "librccl.so.1");
    assert_eq!(
        scratch.verdict("venv --gpu gfx1030"),
        "no no-code-for-target"
    );
}

/// rocBLAS's tensile_host.cpp looks nowhere else once the variable is set.
#[test]
fn the_machines_variable_also_steers_a_bundled_rocblas() {
    let scratch = Scratch::new();
    scratch
        .machine(&[RX_7900_XTX], &["gfx1100"])
        .torch()
        .write("root/kernels/TensileLibrary_lazy_gfx1030.dat", "index")
        .copy("root/kernels/Kernels.so-000-gfx1030.hsaco", "v4.hsaco");
    for (folder, gpu, verdict) in [
        ("", "gfx1100", "no rocblas-no-kernels"),
        ("/kernels", "gfx1030", "yes"),
        ("/kernels", "gfx1100", "no rocblas-no-kernels"),
        ("/gone", "gfx1100", "no rocblas-no-kernels"),
    ] {
        let run = |args: &str| {
            let mut command = command(args.split(' '));
            command.env("ROCBLAS_TENSILE_LIBPATH", folder);
            Run::of(command.current_dir(scratch.path("")))
        };
        let check = format!("check --json venv --gpu {gpu}");
        assert_eq!(run(&format!("{check} --root root")).verdict(), verdict);
        scratch.write("node.json", run("snapshot --root root").stdout);
        let replayed = scratch.run(&format!("{check} --machine node.json"));
        assert_eq!(replayed.verdict(), verdict, "{folder} {gpu}");
    }
}
