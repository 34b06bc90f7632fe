//! The counters, on kernels whose counts follow from their source.

use rocmkit_sim::{Class, Launch};

use crate::support::{Bench, TARGETS};

#[test]
#[ignore = "needs clang"]
fn bytes_are_counted_by_buffer_for_active_lanes_only() {
    for target in TARGETS {
        let mut bench = Bench::new("counters.hip", target, &[]);
        let (input, addends, out) = (
            bench.upload(0..400),
            bench.upload(0..100),
            bench.upload(0..400),
        );
        let args = [input.into(), addends.into(), out.into(), 100u32.into()];
        let counters = bench.run("copy", [2, 64], &args).unwrap();
        let moved = counters
            .buffers()
            .map(|(address, it)| (address, it.read(), it.written()));
        assert!(
            moved.eq([(input, 1600, 0), (addends, 400, 0), (out, 0, 1600)]),
            "{target:?}"
        );
        assert_eq!(
            (counters.bytes_read(), counters.bytes_written()),
            (2000, 1600)
        );
        assert_eq!(
            (counters.bytes_by_width(16), counters.bytes_by_width(4)),
            (3200, 400)
        );
        assert_eq!(counters.class(Class::Global), 3 * u64::from(128 / target.1));
        assert!(counters.main_loop().is_none());
    }
}

#[test]
#[ignore = "needs clang"]
fn bank_conflicts_grow_with_the_stride() {
    let mut bench = Bench::new("counters.hip", ("gfx942", 64), &[]);
    // With 32 banks, a stride of s words puts gcd(s, 32) of each 32 lanes on one bank.
    let cases = [
        ("strided_words", 0, 2, 0),
        ("strided_words", 1, 2, 0),
        ("strided_words", 2, 4, 2),
        ("strided_words", 32, 64, 62),
        ("strided_words", 33, 2, 0),
        ("strided_quads", 1, 8, 0),
        ("strided_quads", 8, 64, 56),
        ("strided_quads", 9, 8, 0),
    ];
    for (name, stride, cycles, conflicts) in cases {
        let launch = Launch::new([1; 3], [64, 1, 1]).lds_bytes(16384);
        let kernel = bench.module.kernel(name).unwrap();
        let counters = bench
            .device
            .launch(&kernel, &launch, &[i32::into(stride)])
            .unwrap();
        let found = (counters.lds_cycles(), counters.lds_conflicts());
        assert_eq!(found, (cycles, conflicts), "{name} {stride}");
    }
}

#[test]
#[ignore = "needs clang"]
fn the_main_loop_is_the_innermost_with_most_of_the_work() {
    let mut bench = Bench::new("counters.hip", ("gfx942", 64), &[]);
    let out = bench.upload([0; 64]);
    for (inner, iterations, in_loop) in [(10u32, 50, 50), (2, 5, 15)] {
        let counters = bench
            .run("nested", [1, 64], &[out.into(), 5u32.into(), inner.into()])
            .unwrap();
        let all = u64::from(5 * (inner + 1));
        assert_eq!(counters.class(Class::Matrix), all);
        assert_eq!(counters.matrix_flops(), all * 2 * 16 * 16 * 4);
        let body = counters.main_loop().unwrap();
        assert_eq!(
            (body.iterations(), body.matrix_instructions()),
            (iterations, in_loop)
        );
        assert!((2 * in_loop..counters.instructions()).contains(&body.instructions()));
    }
}
