//! The devices that the tests run on: the simulator's, and this machine's.

// Each test program uses a part of this.
#![allow(dead_code, unused_imports, unused_macros)]

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rocmkit_kernels::{Cached, Clang, Compiler, Hip, KernelSource, Stream};

/// The simulator, loaded as `libamdhip64` is.
pub(crate) fn simulator() -> &'static Hip {
    static HIP: LazyLock<Hip> =
        LazyLock::new(|| Hip::open(rocmkit_sim::hip_library().unwrap()).unwrap());
    &HIP
}

/// `compiler`, with a cache that the tests share.
pub(crate) fn cached<C: Compiler>(compiler: C) -> Cached<C> {
    Cached::in_folder(
        compiler,
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("kernels"),
    )
}

/// The clang whose machine code the simulator is held to.
pub(crate) fn clang() -> Cached<Clang> {
    cached(Clang::at(program("clang-22")).unwrap())
}

pub(crate) fn program(name: &str) -> PathBuf {
    testkit::which(name).unwrap_or_else(|| panic!("{name} is not on PATH"))
}

/// A stream of the simulated `processor`, with kernels from `source`.
pub(crate) fn simulated_with(processor: &str, source: KernelSource) -> Stream {
    let hip = simulator();
    let is_it = |&ordinal: &u32| {
        let device = hip.device_with(ordinal, KernelSource::hiprtc()).unwrap();
        device.target().processor().as_str() == processor
    };
    let ordinal = (0..hip.device_count().unwrap()).find(is_it);
    let ordinal = ordinal.unwrap_or_else(|| panic!("the simulator has no {processor}"));
    hip.device_with(ordinal, source).unwrap().stream().unwrap()
}

/// A stream of the simulated `processor`, with kernels from clang.
pub(crate) fn simulated(processor: &str, wave_size: Option<u32>) -> Stream {
    #[allow(unsafe_code)]
    // SAFETY: it is clang, with a cache of this checkout's.
    let source = unsafe { KernelSource::compiler_unchecked(clang()) };
    simulated_with(
        processor,
        wave_size
            .into_iter()
            .fold(source, KernelSource::with_wave_size),
    )
}

/// A stream for every GPU of this machine, in each wave size that it has.
pub(crate) fn hardware() -> Vec<Stream> {
    let hip = Hip::load().unwrap_or_else(|error| panic!("{error}"));
    let path = hip.path().display();
    assert!(
        !hip.is_simulated(),
        "{path} is the simulator, which cannot stand in for a GPU"
    );
    let count = hip.device_count().unwrap();
    assert!(count > 0, "{path} finds no GPU");

    let mut streams = Vec::new();
    for ordinal in 0..count {
        let device = hip.device(ordinal).unwrap();
        let facts = device.target().processor().facts();
        let others = facts.map_or(&[][..], |facts| facts.wave_sizes());
        streams.push(device.stream().unwrap());
        for &lanes in others.iter().filter(|&&lanes| lanes != device.wave_size()) {
            let source = KernelSource::hiprtc().with_wave_size(lanes);
            streams.push(hip.device_with(ordinal, source).unwrap().stream().unwrap());
        }
    }
    streams
}

/// Makes `fn body(&Stream)` a test on each simulated device, and one on this machine's GPUs.
macro_rules! on_every_device {
    ($body:ident) => {
        mod $body {
            mod needs_clang {
                crate::common::on_every_device! { $body:
                    gfx908 "gfx908" None,
                    gfx90a "gfx90a" None,
                    gfx942 "gfx942" None,
                    gfx950 "gfx950" None,
                    gfx1030 "gfx1030" None,
                    gfx1100 "gfx1100" None,
                    gfx1151 "gfx1151" None,
                    gfx1201 "gfx1201" None,
                    gfx1030_wave64 "gfx1030" Some(64),
                    gfx1100_wave64 "gfx1100" Some(64),
                    gfx1201_wave64 "gfx1201" Some(64),
                }
            }
            mod needs_gpu {
                #[test]
                #[ignore = "needs a GPU"]
                #[allow(clippy::print_stderr)]
                fn hardware() {
                    for stream in crate::common::hardware() {
                        let device = stream.device();
                        eprintln!("{device:?} in wave{}", device.wave_size());
                        super::super::$body(&stream);
                    }
                }
            }
        }
    };
    ($body:ident: $($test:ident $processor:literal $wave_size:expr,)*) => {$(
        #[test]
        #[ignore = "needs clang"]
        fn $test() {
            super::super::$body(&crate::common::simulated($processor, $wave_size));
        }
    )*};
}
pub(crate) use on_every_device;
