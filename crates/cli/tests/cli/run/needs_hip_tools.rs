//! Programs on conda-forge's HIP 6.3.3.

use testkit::runtimes::HIP_6_3;

use super::support::{GPUS, gives_right_answers, on, passes_the_selftest, program, programs};
use crate::support::{Run, command};

#[test]
#[ignore = "needs HIP and its tools"]
fn rocminfo_lists_one_gpu_or_several() {
    let isas = |gpus: &str| {
        let rocminfo = testkit::cache().join("rocminfo/usr/bin/rocminfo");
        let run = Run::of(&mut on(&HIP_6_3, &format!("--gpu {gpus}"), rocminfo));
        assert_eq!((run.code, &*run.stderr), (0, ""), "{run}");
        let words = run.stdout.split_whitespace();
        let isas = words.filter_map(|it| it.strip_prefix("amdgcn-amd-amdhsa--"));
        isas.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(isas("gfx1201"), "gfx1201");
    assert_eq!(
        isas("gfx1036,MI210,gfx1100,gfx1100"),
        "gfx1036 gfx90a:sramecc+:xnack- gfx1100 gfx1100"
    );
    assert_eq!(isas("gfx90a:sramecc-:xnack+"), "gfx90a:sramecc-:xnack+");
}

#[test]
#[ignore = "needs HIP and its tools"]
fn a_product_has_its_name() {
    let rocminfo = testkit::cache().join("rocminfo/usr/bin/rocminfo");
    let run = Run::of(&mut on(&HIP_6_3, "--gpu R9700", rocminfo));
    assert!(run.stdout.contains("AMD Radeon AI PRO R9700"), "{run}");
}

#[test]
#[ignore = "needs HIP and its tools"]
fn hip_programs_give_right_answers() {
    for gpu in GPUS {
        gives_right_answers(&HIP_6_3, gpu);
    }
}

#[test]
#[ignore = "needs HIP and its tools"]
fn each_of_several_gpus_has_its_own_code_and_memory() {
    let run = program(&HIP_6_3, "--gpu MI300X,W7900,MI210", "devices");
    let expected = "gfx942:sramecc+:xnack- wave 64, 192 GiB, hipErrorOutOfMemory, 1\n\
                    gfx1100 wave 32, 48 GiB, hipErrorOutOfMemory, 11\n\
                    gfx90a:sramecc+:xnack- wave 64, 64 GiB, hipErrorOutOfMemory, 111\n";
    assert_eq!(run.stdout, expected, "{run}");
}

#[test]
#[ignore = "needs HIP and its tools"]
fn an_access_outside_every_allocation_names_its_kernel() {
    for (name, printed) in [("overrun", "before\n"), ("freed", "")] {
        let run = program(&HIP_6_3, "--gpu gfx1100", name);
        assert_eq!((run.code, &*run.stdout), (1, printed), "{run}");
        let fault = "fault in kernel scale_add(int*, int, int, int)";
        assert!(run.stderr.contains(fault), "{run}");
        assert!(run.stderr.contains("out of bounds"), "{run}");
    }
}

#[test]
#[ignore = "needs HIP and its tools"]
fn a_fault_fails_the_run_although_a_script_carries_on() {
    let mut command = command(["run", "--gpu", "gfx942", "sh", "-c", "$0 freed; $0 lds"]);
    command.env("LD_LIBRARY_PATH", HIP_6_3.libraries());
    let run = Run::of(command.arg(programs(&HIP_6_3)));
    assert_eq!((run.code, &*run.stdout), (1, "255 256 32640 98176\n"));
}

#[test]
#[ignore = "needs HIP and its tools"]
fn an_unknown_instruction_is_named_and_cannot_tell() {
    let run = program(&HIP_6_3, "--gpu gfx942", "unknown lds");
    assert_eq!((run.code, &*run.stdout), (3, ""), "{run}");
    let names = ["no_instruction()", "unknown instruction", "0xffffffff"];
    assert!(names.iter().all(|it| run.stderr.contains(it)), "{run}");
}

#[test]
#[ignore = "needs HIP and its tools"]
fn a_kernel_with_no_code_gets_the_runtimes_error_and_an_override_mends_it() {
    for flags in ["--gpu gfx1102", "--gpu gfx1102 --load-only"] {
        let run = program(&HIP_6_3, flags, "wave");
        assert_eq!(run.code, 7, "{run}");
        assert!(
            run.stdout.contains("hipErrorInvalidDeviceFunction"),
            "{run}"
        );
    }
    let mut command = on(&HIP_6_3, "--gpu gfx1102", programs(&HIP_6_3));
    let run = Run::of(
        command
            .arg("wave")
            .env("HSA_OVERRIDE_GFX_VERSION", "11.0.0"),
    );
    assert_eq!((run.code, &*run.stdout), (0, "1056\n"), "{run}");
}

#[test]
#[ignore = "needs HIP and its tools"]
fn load_only_skips_the_programs_kernels_and_says_so() {
    let run = program(&HIP_6_3, "--gpu gfx942 --load-only", "copies overrun wave");
    assert_eq!(
        (run.code, &*run.stdout),
        (0, "0 wrong\nbefore\n0\n"),
        "{run}"
    );
    assert!(run.stderr.contains("skipped 2 launches"), "{run}");
}

#[test]
#[ignore = "needs HIP and its tools"]
fn the_selftest_passes_through_hip_and_hiprtc() {
    passes_the_selftest(&HIP_6_3, "gfx942");
}
