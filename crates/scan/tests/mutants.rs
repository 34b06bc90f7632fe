//! Damage to a wheel never panics, and never turns a no into a yes.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rocmkit_compat::{Machine, Verdict};

const WHEELS: &[&str] = &[
    "sample-1.0-py3-none-linux_x86_64.whl",
    "torch-2.11.0+rocm7.2-py3-none-linux_x86_64.whl",
];

fn verdict(bytes: &[u8], gpu: &str) -> Verdict {
    let dir = tempfile::tempdir().unwrap();
    let machine = Machine::default().with_devices([gpu.parse::<gfx_arch::Gpu>().unwrap()]);
    let machine = machine.with_rocm("7.2".parse::<rocm_version::RocmVersion>().unwrap());
    rocmkit_scan::check([testkit::write(dir.path(), "a.whl", bytes)], &machine).verdict()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1100), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_mutant_never_gains_a_target(
        wheel in prop::sample::select(WHEELS),
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<bool>(), any::<u8>()), 1..4),
    ) {
        let mut bytes = std::fs::read(testkit::fixture(wheel)).unwrap();
        for (place, in_directory, value) in edits {
            let from_end = place.index(if in_directory { 400 } else { bytes.len() });
            *bytes.iter_mut().nth_back(from_end).unwrap() = value;
        }
        prop_assert_ne!(verdict(&bytes, "gfx1101"), Verdict::Yes);
    }

    #[test]
    fn a_cut_wheel_is_never_a_yes(wheel in prop::sample::select(WHEELS), len in any::<prop::sample::Index>()) {
        let bytes = std::fs::read(testkit::fixture(wheel)).unwrap();
        prop_assert_eq!(verdict(&bytes[..len.index(bytes.len())], "gfx942"), Verdict::Unknown);
    }
}

#[test]
fn the_whole_wheels_are_a_yes() {
    for wheel in WHEELS {
        assert_eq!(
            verdict(&std::fs::read(testkit::fixture(wheel)).unwrap(), "gfx942"),
            Verdict::Yes
        );
    }
}
