//! Safe code can neither have foreign machine code launched, nor free what the device still uses.

#![expect(deprecated)]

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::{fmt, fs};

use rocmkit_kernels::{CompileTarget, Compiler, Error, Hip, KernelSource, Program, Result, Stream};

use crate::common;

/// Sound machine code for gfx942, and none of this crate's.
fn foreign_code() -> Vec<u8> {
    fs::read(testkit::fixture("v5.hsaco")).unwrap()
}

/// Gives the same code for every program.
#[derive(Debug)]
struct Fixed(Vec<u8>);

impl fmt::Display for Fixed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a fixed answer")
    }
}

impl Compiler for Fixed {
    fn identity(&self) -> &str {
        ""
    }

    fn compile(&self, _: &Program, _: &CompileTarget) -> Result<Vec<u8>> {
        Ok(self.0.clone())
    }
}

fn sum_with(source: KernelSource) -> Result<Vec<f32>> {
    let stream = common::simulated_with("gfx942", source);
    let (x, mut out) = (stream.upload(&[1.0f32, 2.0])?, stream.zeros(1)?);
    rocmkit_kernels::sum(&stream, x.slice().rows(1, 2)?, out.slice_mut())?;
    stream.download(out.slice())
}

#[track_caller]
fn assert_unmarked<T: fmt::Debug>(result: Result<T>, name: &str) {
    let error = result.unwrap_err().to_string();
    let expected = format!("{name}: it was not compiled from the kernels of rocmkit-kernels");
    assert!(error.contains(&expected), "{error}");
}

#[test]
fn foreign_code_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    testkit::write(folder.path(), "gfx942.hsaco", foreign_code());
    assert_unmarked(KernelSource::folder(&folder), "gfx942.hsaco");
    let source = KernelSource::compiler(Fixed(foreign_code()));
    assert_unmarked(sum_with(source), "reduce_f32 from a fixed answer");
}

/// `stalled.c`, in front of the simulator.
static STALLED: LazyLock<PathBuf> = LazyLock::new(|| {
    let library = tempfile::NamedTempFile::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-Wall", "-Werror", "-o"])
        .arg(library.path())
        .arg(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/kernels/stalled.c"
        ))
        .arg("-Wl,--no-as-needed")
        .arg(rocmkit_sim::hip_library().unwrap());
    assert!(cc.status().unwrap().success());
    // Each test process builds it, so it is renamed into place whole.
    let path = library.path().with_file_name("libstalled.so");
    library.persist(&path).unwrap();
    path
});

/// A stream of a simulated gfx942 that can stall.
fn stream() -> Stream {
    let ordinal = common::simulated_with("gfx942", KernelSource::hiprtc())
        .device()
        .ordinal();
    let device = Hip::open(&*STALLED)
        .unwrap()
        .device_with(ordinal, KernelSource::hiprtc());
    device.unwrap().stream().unwrap()
}

fn control(function: &str) -> i32 {
    // SAFETY: the library is loaded already, and each of its controls has this type.
    unsafe {
        let library = libloading::Library::new(&*STALLED).unwrap();
        library.get::<extern "C" fn() -> i32>(function).unwrap()()
    }
}

#[test]
fn a_download_that_outlasts_its_wait_still_has_its_memory() {
    let stream = stream();
    // The C library unmaps a block of over 32 MiB when it is freed, so a late copy would crash.
    let buffer = stream.zeros::<u8>(33 << 20).unwrap();
    control("stall");
    assert!(stream.download(buffer.slice()).is_err());
    assert_eq!(control("finish_copy"), 0);
}

#[test]
fn a_write_that_outlasts_its_wait_does_not_read_the_callers_memory() {
    let stream = stream();
    let (mut buffer, mut values) = (stream.zeros::<u32>(2).unwrap(), [1, 2]);
    control("stall");
    assert!(stream.write(buffer.slice_mut(), &values).is_err());
    std::hint::black_box(&mut values).fill(9);
    assert_eq!(control("finish_copy"), 0);
    assert_eq!(stream.download(buffer.slice()).unwrap(), [1, 2]);
}

#[test]
fn a_write_of_several_parts_arrives_whole() {
    let stream = stream();
    let values: Vec<u64> = (0..(4 << 20) + 3).collect();
    let buffer = stream.upload(&values).unwrap();
    assert!(stream.download(buffer.slice()).unwrap() == values);
}

#[test]
fn code_stays_loaded_while_its_kernels_may_run() {
    let stream = stream();
    let [first, second] = [(); 2].map(|()| stream.device().load(&foreign_code()).unwrap());
    drop(first);
    assert_eq!(control("count_unloads"), 1);
    control("stall");
    drop(second);
    assert_eq!(control("count_unloads"), 1);
}

mod needs_clang {
    use super::*;

    fn compiled(program: &Program) -> Vec<u8> {
        let target = CompileTarget::new("gfx942".parse().unwrap());
        common::clang().compile(program, &target).unwrap()
    }

    #[test]
    #[ignore = "needs clang"]
    fn another_versions_kernels_run_only_on_a_promise() {
        let own = Program::variant("reduce_f32").unwrap();
        let version = concat!("rocmkit-kernels ", env!("CARGO_PKG_VERSION"));
        let other = Program::new(
            "other",
            own.source().replace(version, "rocmkit-kernels 0.0.1"),
        );
        let folder = tempfile::tempdir().unwrap();

        testkit::write(folder.path(), "k.hsaco", compiled(&own));
        for source in [
            KernelSource::folder(&folder).unwrap(),
            KernelSource::compiler(Fixed(compiled(&own))),
        ] {
            assert_eq!(sum_with(source).unwrap(), [3.0]);
        }

        testkit::write(folder.path(), "k.hsaco", compiled(&other));
        assert_unmarked(KernelSource::folder(&folder), "k.hsaco");
        assert_unmarked(
            sum_with(KernelSource::compiler(Fixed(compiled(&other)))),
            "answer",
        );
        // SAFETY: only the mark differs.
        let promised = unsafe { KernelSource::folder_unchecked(&folder) };
        assert_eq!(sum_with(promised.unwrap()).unwrap(), [3.0]);
    }

    #[test]
    #[ignore = "needs clang"]
    fn loading_launches_nothing() {
        let stream = common::simulated("gfx942", None);
        let folder = tempfile::tempdir().unwrap();
        for (attribute, kernel) in [("constructor", "init"), ("destructor", "fini")] {
            // In C, as HIP takes these only with a flag.
            let source =
                format!("int flag; __attribute__(({attribute})) void set() {{ flag = 1; }}");
            let mut clang = Command::new("clang-22");
            clang.args([
                "--target=amdgcn-amd-amdhsa",
                "-mcpu=gfx942",
                "-nogpulib",
                "-ocode",
            ]);
            clang.arg(testkit::write(folder.path(), "code.c", source));
            assert!(clang.current_dir(&folder).status().unwrap().success());
            let code = fs::read(folder.path().join("code")).unwrap();
            assert_eq!(
                stream.device().load(&code).unwrap_err().to_string(),
                format!(
                    "the code object: HIP would launch its kernel `amdgcn.device.{kernel}` unasked"
                )
            );
            // SAFETY: it writes only its own variable.
            let handed_on = unsafe { stream.device().load_unchecked(&code) };
            // The simulator itself may refuse the relocations of such code.
            assert!(matches!(handed_on, Ok(_) | Err(Error::Hip { .. })));
        }
    }
}
