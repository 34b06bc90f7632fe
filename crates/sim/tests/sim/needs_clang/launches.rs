//! How a launch starts, and what the host may ask for.

use rocmkit_sim::{Arg, Device, Error, Fault, Launch, Module};

use crate::support::{Bench, TARGETS, compile};

/// Has LLVM scan with DPP and `v_permlane`, in sequences that are known to work on hardware.
const DPP_SCANS: [&str; 2] = ["-mllvm", "-amdgpu-atomic-optimizer-strategy=DPP"];

fn on_every_target(flags: &[&str], test: impl Fn(&mut Bench, &str)) {
    for target in TARGETS {
        test(
            &mut Bench::new("launches.hip", target, flags),
            &format!("{target:?}"),
        );
    }
}

#[test]
#[ignore = "needs clang"]
fn work_items_know_their_place() {
    for version in ["-mcode-object-version=4", "-mcode-object-version=6"] {
        on_every_target(&[version], |bench, target| {
            let out = bench.upload([0; 14 * 15 * 12]);
            let kernel = bench.module.kernel("coordinates").unwrap();
            bench
                .device
                .launch(&kernel, &Launch::new([2, 3, 4], [7, 5, 3]), &[out.into()])
                .unwrap();
            let place = |index: u32| (index % 14) | (index / 14 % 15) << 8 | (index / 210) << 16;
            assert!(
                bench.words(out, 2520).into_iter().eq((0..2520).map(place)),
                "{target}"
            );
        });
    }
}

#[test]
#[ignore = "needs clang"]
fn llvms_own_scans_and_atomics_come_out_right() {
    on_every_target(&DPP_SCANS, |bench, target| {
        let (total, out) = (bench.upload([0]), bench.upload([0; 100]));
        let counters = bench
            .run("tickets", [1, 100], &[total.into(), out.into()])
            .unwrap();
        assert!(
            counters
                .profile()
                .iter()
                .any(|line| line.text().contains("row_shr")),
            "{target}"
        );
        let active = |item: &u32| item % 7 != 3;
        let before = |item| {
            if active(&item) {
                (0..item).filter(active).sum()
            } else {
                0
            }
        };
        assert_eq!(
            bench.words(out, 100),
            (0..100).map(before).collect::<Vec<u32>>(),
            "{target}"
        );

        let out = bench.upload([0; 7]);
        bench.run("atomics", [1, 100], &[out.into()]).unwrap();
        let expected = [4950, 200, 99, -99i32 as u32, 4950 << 28, 4950 >> 4, 300];
        assert_eq!(bench.words(out, 7), expected, "{target}");
    });
}

#[test]
#[ignore = "needs clang"]
fn module_data_and_buffer_descriptors_work() {
    on_every_target(&[], |bench, target| {
        let out = bench.upload([0; 12]);
        let (kernel, launch) = (
            bench.module.kernel("state").unwrap(),
            Launch::new([1; 3], [4, 1, 1]),
        );
        let args = [20u8.into(), out.into(), 300u16.into()];
        for expected in [1327, 2327] {
            bench
                .device
                .launch(&kernel, &launch.clone().lds_bytes(16), &args)
                .unwrap();
            assert_eq!(bench.words(out, 1), [expected], "{target}");
        }
        let short = bench.device.launch(&kernel, &launch.lds_bytes(15), &args);
        assert_eq!(short.unwrap_err().fault(), Some(Fault::OutOfBounds));

        let input = bench.upload(1..=6);
        let mut clipped = |flags: u32| {
            bench.run(
                "clipped",
                [1, 3],
                &[input.into(), out.into(), 24u32.into(), flags.into()],
            )
        };
        assert_eq!(clipped(0).unwrap_err().fault(), Some(Fault::BadOperand));
        // The flags that Triton gives a descriptor on RDNA; gfx9 reads a part of them.
        assert_eq!(clipped(0x3102_7000).unwrap().bytes_read(), 24);
        assert_eq!(
            bench.words(out, 12),
            [1, 2, 3, 4, 5, 6, 0, 0, 0, 0, 0, 0],
            "{target}"
        );
    });
}

#[test]
#[ignore = "needs clang"]
fn launches_that_do_not_fit_are_refused() {
    let mut bench = Bench::new("launches.hip", ("gfx90a", 64), &[]);
    let kernel = bench.module.kernel("state").unwrap();
    let args: [Arg; 3] = [0u8.into(), 0u64.into(), 0u16.into()];
    let one = Launch::new([1; 3], [1; 3]);
    let cases = [
        (Launch::new([1, 0, 1], [1; 3]), &args[..], "is empty"),
        (
            Launch::new([1; 3], [65, 1, 1]),
            &args,
            "limit of 64 work-items",
        ),
        (
            Launch::new([1 << 26, 1, 1], [64, 1, 1]),
            &args,
            "overflows 32 bits",
        ),
        (one.clone().lds_bytes(65537), &args, "the device has 65536"),
        (one.clone(), &args[..2], "takes 3 arguments, not 2"),
        (
            one.clone(),
            &[0u8.into(), 0u32.into(), 0u16.into()],
            "argument 1 has 8 bytes, not 4",
        ),
    ];
    for (launch, args, words) in cases {
        let error = bench.device.launch(&kernel, &launch, args).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    let other = Device::new("gfx942").unwrap().launch(&kernel, &one, &args);
    assert_eq!(
        other.unwrap_err().to_string(),
        "code for gfx90a cannot run on gfx942"
    );
    assert!(matches!(
        bench.module.kernel("absent"),
        Err(Error::NoKernel(_))
    ));
}

#[test]
#[ignore = "needs clang"]
fn a_bundle_gives_each_device_its_own_or_generic_code() {
    let flags = ["--gpu-bundle-output", "--offload-arch=gfx11-generic"];
    let bundle = compile("launches.hip", ("gfx942", 64), &flags);
    assert_eq!(
        Module::load_for(&bundle, "gfx942").unwrap().target(),
        "gfx942"
    );
    assert_eq!(
        Module::load_for(&bundle, "gfx1151").unwrap().target(),
        "gfx11-generic"
    );
    assert!(matches!(
        Module::load_for(&bundle, "gfx1201"),
        Err(Error::WrongTarget { .. })
    ));
    assert!(matches!(Module::load(&bundle), Err(Error::CodeObject(_))));
}

#[test]
#[ignore = "needs clang"]
fn a_code_object_that_is_cut_short_is_an_error() {
    let whole = compile("launches.hip", ("gfx942", 64), &[]);
    for length in (0..whole.len()).step_by(97) {
        assert!(
            matches!(Module::load(&whole[..length]), Err(Error::CodeObject(_))),
            "{length}"
        );
    }
}
