//! Planted faults are caught, and the same kernels without them pass.

use rocmkit_sim::Fault;

use super::instructions::assemble;
use crate::support::{Bench, TARGETS};

/// A kernel, its workgroups, its fault, and a part of the message.
const FAULTS: &[(&str, u32, Fault, &str)] = &[
    (
        "read_past_the_end",
        1,
        Fault::OutOfBounds,
        "offset 512 of the 512-byte buffer",
    ),
    (
        "write_before_the_start",
        1,
        Fault::OutOfBounds,
        "lane 0: out of bounds: 4 bytes at offset -4",
    ),
    (
        "scalar_read_past_the_end",
        1,
        Fault::OutOfBounds,
        "`s_load_",
    ),
    (
        "lds_past_the_end",
        1,
        Fault::OutOfBounds,
        "offset 512 of 512 bytes of LDS",
    ),
    (
        "scratch_past_the_end",
        1,
        Fault::OutOfBounds,
        "bytes of scratch",
    ),
    (
        "no_barrier_before_early_read",
        1,
        Fault::UnwrittenLds,
        "wave 0",
    ),
    (
        "no_barrier_before_late_read",
        1,
        Fault::Race,
        "reading what",
    ),
    (
        "no_barrier_before_reuse",
        1,
        Fault::Race,
        "another wave read",
    ),
    (
        "no_barrier_in_global_memory",
        1,
        Fault::Race,
        "offset 0 of the 512-byte buffer",
    ),
    (
        "two_groups_one_place",
        2,
        Fault::Race,
        "another workgroup wrote",
    ),
    (
        "lds_of_another_group",
        2,
        Fault::UnwrittenLds,
        "workgroup [1, 0, 0]",
    ),
    (
        "no_ticket_between_groups",
        2,
        Fault::Race,
        "another workgroup wrote",
    ),
    (
        "vector_wait_too_short",
        1,
        Fault::MissingWait,
        "a vector load",
    ),
    ("lds_wait_too_short", 1, Fault::MissingWait, "an LDS read"),
    (
        "scalar_wait_not_zero",
        1,
        Fault::MissingWait,
        "a scalar load",
    ),
    ("misaligned_atomic", 1, Fault::Misaligned, "offset 2"),
    (
        "unknown_instruction",
        1,
        Fault::UnknownInstruction,
        "`v_cubeid_f32",
    ),
    ("unknown_modifier", 1, Fault::UnknownInstruction, "clamp`"),
    ("trap", 1, Fault::Trap, "in trap on gfx"),
    ("endless_loop", 1, Fault::Hang, "instruction limit"),
];

#[test]
#[ignore = "needs clang"]
fn each_planted_fault_is_named() {
    for target in TARGETS {
        let mut bench = Bench::new("faults.hip", target, &[]);
        for &(kernel, groups, fault, words) in FAULTS {
            let [right, planted] = [0u32, 1].map(|planted| {
                let (input, out) = (bench.upload(0..128), bench.upload([0; 128]));
                bench.run(
                    kernel,
                    [groups, 128],
                    &[input.into(), out.into(), planted.into()],
                )
            });
            right.unwrap_or_else(|error| panic!("with no fault planted: {error}"));
            let error = planted
                .err()
                .unwrap_or_else(|| panic!("{kernel} passed on {target:?}"));
            assert_eq!(error.fault(), Some(fault), "{error}");
            assert!(error.to_string().contains(words), "{error}");
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn a_wrong_wave_size_gives_a_wrong_sum() {
    let sum = |target, assumed: u32| {
        let mut bench = Bench::new("faults.hip", target, &[]);
        let (input, out) = (bench.upload(0..128), bench.upload([0]));
        bench
            .run("sum", [1, 128], &[input.into(), out.into(), assumed.into()])
            .unwrap();
        bench.words(out, 1)[0]
    };
    assert_eq!(sum(("gfx942", 64), 64), 8128);
    assert_eq!(sum(("gfx1100", 32), 32), 8128);
    assert_eq!(sum(("gfx1201", 64), 64), 8128);
    // Lanes 0 to 31 and 64 to 95, twice each.
    assert_eq!(sum(("gfx1100", 32), 64), 6080);
    // Before gfx12, `ds_bpermute` stays within each half of a wave of 64.
    assert_eq!(sum(("gfx1100", 64), 64), 6080);
}

#[test]
#[ignore = "needs clang"]
fn a_split_barrier_must_be_signalled_first() {
    let run = |text| assemble(("gfx1201", 32), text, "v", [&[0; 32]; 3]);
    run("s_barrier_signal -1\ns_barrier_wait -1").unwrap();
    assert_eq!(
        run("s_barrier_wait -1").unwrap_err().fault(),
        Some(Fault::Barrier)
    );
}

#[test]
#[ignore = "needs clang"]
fn a_load_straight_to_lds_lands_at_its_wait() {
    let mut bench = Bench::new("faults.hip", ("gfx942", 64), &[]);
    let (input, out) = (bench.upload(0..64), bench.upload([0; 64]));
    let mut run = |planted: u32| {
        bench.run(
            "direct_load_not_waited_for",
            [1, 64],
            &[input.into(), out.into(), planted.into()],
        )
    };
    assert_eq!(run(1).unwrap_err().fault(), Some(Fault::UnwrittenLds));
    run(0).unwrap();
    assert!(bench.words(out, 64).into_iter().eq((0..64).rev()));
}
