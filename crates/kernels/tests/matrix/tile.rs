//! The tile layer as another project would use it.

mod needs_clang {
    use std::process::Command;

    use rocmkit_kernels::matrix::{Path, Selection};
    use rocmkit_kernels::{CompileTarget, Compiler, Program, TargetId, bf16};
    use rocmkit_sim::{Arg, Class, Device, Launch, Module};

    use crate::common::{clang, program};

    /// Small integers, so that every sum is exact.
    #[test]
    #[ignore = "needs clang"]
    fn one_source_gives_the_product_by_the_path_that_the_api_names() {
        let source = Program::new("product", include_str!("product.hip"));
        let (a, b) = (
            |i: usize| (i * 7 % 23) as f32 - 11.0,
            |i: usize| (i * 5 % 19) as f32 - 9.0,
        );
        let bytes = |value: fn(usize) -> f32| -> Vec<u8> {
            (0..1024)
                .flat_map(|i| bf16::from_f32(value(i)).to_le_bytes())
                .collect()
        };
        let element = |i: usize| {
            (0..32)
                .map(|k| a(i / 32 * 32 + k) * b(i % 32 * 32 + k))
                .sum::<f32>()
        };
        let expected: Vec<_> = (0..1024).flat_map(|i| element(i).to_le_bytes()).collect();

        for name in [
            "gfx906", "gfx908", "gfx942", "gfx950", "gfx1030", "gfx1151", "gfx1201",
        ] {
            let target: TargetId = name.parse().unwrap();
            let code = clang()
                .compile(&source, &CompileTarget::new(target))
                .unwrap();
            let mut device = Device::new(name).unwrap();
            let kernel = Module::load(&code).unwrap().kernel("product").unwrap();
            let buffers = [
                device.upload(&bytes(a)),
                device.upload(&bytes(b)),
                device.alloc(4096),
            ];
            let launch = Launch::new([1, 1, 1], [kernel.wave_size(), 1, 1]);
            let counters = device
                .launch(&kernel, &launch, &buffers.map(Arg::from))
                .unwrap();
            assert!(device.read(buffers[2], 4096).unwrap() == expected, "{name}");

            let matrix = counters
                .profile()
                .iter()
                .find(|line| line.class() == Class::Matrix);
            let used = matrix.map_or("", |line| &line.text()[..6]);
            let named = match Selection::for_processor(target.processor()).path() {
                Path::Mfma => "v_mfma",
                Path::Vector => "",
                _ => "v_wmma",
            };
            assert_eq!(used, named, "{name}");
        }
    }

    #[test]
    #[ignore = "needs clang"]
    fn the_host_pass_of_a_hip_build_accepts_it() {
        let output = Command::new(program("clang-22"))
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .args([
                "-x",
                "hip",
                "-std=c++17",
                "-nogpuinc",
                "-nogpulib",
                "--offload-host-only",
            ])
            .args([
                "--offload-arch=gfx942",
                "-fsyntax-only",
                "-Wall",
                "-Wextra",
                "-Werror",
            ])
            .args(["-Iinclude", "tests/matrix/product.hip"])
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}
