//! The real libraries of ROCm 6.3.3, which load and compile without a GPU.

use rocmkit_kernels::{Error, Hip, Hiprtc};

#[test]
fn a_file_that_is_no_library_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let text = testkit::write(folder.path(), "libamdhip64.so", "not a library");
    for path in [text, folder.path().join("missing.so")] {
        for error in [
            Hip::open(&path).unwrap_err(),
            Hiprtc::open(&path).unwrap_err(),
        ] {
            assert!(matches!(error, Error::LibraryNotFound { .. }), "{error}");
            assert!(
                error.to_string().contains(path.to_str().unwrap()),
                "{error}"
            );
        }
    }
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn another_library_is_not_taken_for_hip() {
    for error in [
        Hip::open("libc.so.6").unwrap_err(),
        Hiprtc::open("libc.so.6").unwrap_err(),
    ] {
        assert!(matches!(error, Error::MissingSymbol { .. }), "{error}");
    }
}

mod needs_hip_6 {
    use std::path::Path;

    use rocmkit_kernels::{CompileTarget, Compiler, Program, TargetId};

    use super::*;

    fn hip() -> Hip {
        Hip::open(testkit::cache().join("hip-6.3.3/lib/libamdhip64.so.6")).unwrap()
    }

    fn hiprtc() -> Hiprtc {
        Hiprtc::open(testkit::cache().join("hip-6.3.3/lib/libhiprtc.so.6")).unwrap()
    }

    fn target(name: &str) -> CompileTarget {
        CompileTarget::new(name.parse().unwrap())
    }

    #[test]
    #[ignore = "needs HIP 6"]
    fn the_real_runtime_loads_and_counts_its_devices() {
        let hip = hip();
        assert!(!hip.is_simulated());
        assert_eq!(hip.runtime_version().unwrap(), 60_342_134);
        let count = hip.device_count().unwrap();
        if !Path::new("/dev/kfd").exists() {
            assert_eq!(count, 0);
            assert_eq!(
                hip.device(0).unwrap_err().to_string(),
                "no device: HIP finds no AMD GPU"
            );
        }
    }

    #[test]
    #[ignore = "needs HIP 6"]
    fn a_target_that_hiprtc_does_not_know_is_an_error_and_no_crash() {
        for unknown in ["gfx950", "gfx950:sramecc+:xnack-", "gfx1250", "gfx1400"] {
            let error = hiprtc()
                .compile(&Program::all(), &target(unknown))
                .unwrap_err();
            assert!(matches!(error, Error::UnknownTarget { .. }), "{error}");
        }
        // Its compiler lists this one, but exits on it.
        let generic = hiprtc().compile(&Program::all(), &target("gfx9-generic"));
        assert!(matches!(generic, Err(Error::BadTarget { .. })));
    }

    /// The guard against that crash trusts this list.
    #[test]
    #[ignore = "needs HIP 6"]
    fn hiprtc_compiles_for_every_processor_that_it_lists() {
        let hiprtc = Hiprtc::for_runtime(&hip()).unwrap();
        let source = r#"
            #include "rocmkit/rocmkit.h"
            RK_KERNEL(64) total(float* x) { *x = rk::block_reduce(x[rk::thread_x()], rk::Sum{}); }
        "#;
        let listed = hiprtc
            .processors()
            .filter_map(|name| name.parse::<TargetId>().ok());
        let listed: Vec<_> = listed
            .filter(|id| id.processor().major() >= Some(9))
            .collect();
        assert!(listed.len() > 20, "{listed:?}");
        for id in listed {
            let code = hiprtc.compile(&Program::new("total", source), &CompileTarget::new(id));
            assert!(
                code.unwrap_or_else(|error| panic!("{error}"))
                    .starts_with(b"\x7fELF")
            );
        }
    }

    #[test]
    #[ignore = "needs HIP 6"]
    fn the_runtimes_own_hiprtc_reports_a_mistake_with_its_line() {
        let hiprtc = Hiprtc::for_runtime(&hip()).unwrap();
        let program = Program::new("mine", "#include \"rocmkit/wave.h\"\nint x = oops;\n");
        let error = hiprtc
            .compile(&program, &target("gfx90a"))
            .unwrap_err()
            .to_string();
        assert!(
            error.contains("failed to compile mine for gfx90a"),
            "{error}"
        );
        assert!(
            error.contains(":2:9: error: use of undeclared identifier 'oops'"),
            "{error}"
        );
    }

    mod needs_clang {
        use rocmkit_kernels::KernelSource;

        use super::*;
        use crate::{common, primitives};

        #[expect(deprecated, reason = "it shows that hiprtc keeps the mark")]
        fn passes(processor: &str, wave_size: u32) {
            let hiprtc = common::cached(hiprtc());
            // As the device spells it, with its features.
            let id = common::simulated(processor, None).device().target();
            let target = CompileTarget::new(id).with_wave_size(wave_size).unwrap();
            let code = hiprtc
                .compile(&Program::all(), &target)
                .unwrap_or_else(|e| panic!("{e}"));
            let folder = tempfile::tempdir().unwrap();
            testkit::write(folder.path(), "all.hsaco", code);

            let stream = common::simulated_with(processor, KernelSource::folder(&folder).unwrap());
            assert_eq!(stream.device().wave_size(), wave_size);
            crate::every_check(&stream);
            primitives::check(&stream, &hiprtc);
        }

        macro_rules! hiprtc_code_passes {
            ($($test:ident $processor:literal $wave_size:literal,)*) => {$(
                #[test]
                #[ignore = "needs HIP 6 and clang"]
                fn $test() {
                    passes($processor, $wave_size);
                }
            )*};
        }
        hiprtc_code_passes! {
            gfx908 "gfx908" 64,
            gfx90a "gfx90a" 64,
            gfx942 "gfx942" 64,
            gfx1030 "gfx1030" 32,
            gfx1100 "gfx1100" 32,
            gfx1100_wave64 "gfx1100" 64,
            gfx1151 "gfx1151" 32,
            gfx1201 "gfx1201" 32,
        }
    }
}
