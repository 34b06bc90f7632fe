//! The Rust API: buffers, streams, events and checked launches.

use rocmkit_kernels::{
    Slice, SliceMut, Stream, argmax, max, rms_norm_in_place, softmax_in_place, sum,
};

use crate::common;

/// Users hold these across threads, and raw handles inside them could end that unnoticed.
const _: () = {
    use rocmkit_kernels::{Buffer, Device, Error, Event, Hip, Hiprtc, Kernel, KernelSource};

    const fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(Hip, Hiprtc, Device, KernelSource, Kernel, Error)>();
    crosses_threads::<(Stream, Event, Buffer<f32>, SliceMut<'static, f32>)>();
};

fn api(stream: &Stream) {
    let device = stream.device();
    assert_eq!(
        stream
            .download(stream.zeros::<u16>(3).unwrap().slice())
            .unwrap(),
        [0; 3]
    );

    // Two streams, the second of them a caller's own, ordered by an event.
    let owner = device.stream().unwrap();
    // SAFETY: `owner` outlives it.
    let borrowed = unsafe { Stream::from_raw(device, owner.as_raw()) };
    let mut x = stream.upload(&[3.0f32, -3.0, 0.0, 0.0]).unwrap();
    let weight = stream.upload(&[2.0, 1.0]).unwrap();
    let start = stream.record().unwrap();
    let first_row = x.slice_mut().range(..2).unwrap().rows(1, 2).unwrap();
    rms_norm_in_place(stream, first_row, weight.slice(), 7.0).unwrap();
    softmax_in_place(
        stream,
        x.slice_mut().range(2..).unwrap().rows(1, 2).unwrap(),
    )
    .unwrap();
    let end = stream.record().unwrap();
    borrowed.wait(&end).unwrap();

    // A caller's own pointers.
    let mut out = borrowed.zeros::<f32>(2).unwrap();
    let addresses = (x.slice().address(), out.slice_mut().address());
    // SAFETY: the buffers have that many elements, and outlive the download.
    let (rows, sums) = unsafe {
        (
            Slice::from_raw(device, addresses.0 as *const f32, 4),
            SliceMut::from_raw(device, addresses.1 as *mut f32, 2),
        )
    };
    sum(&borrowed, rows.rows(2, 2).unwrap(), sums).unwrap();
    assert_eq!(borrowed.download(out.slice()).unwrap(), [0.75, 1.0]);
    assert_eq!(end.since(&start).unwrap().is_zero(), device.is_simulated());

    drop(borrowed);
    owner
        .copy(weight.slice(), x.slice_mut().range(1..=2).unwrap())
        .unwrap();
    assert_eq!(owner.download(x.slice()).unwrap(), [1.5, 2.0, 1.0, 0.5]);
}
common::on_every_device!(api);

/// The largest of each row, and where it is.
fn largest<T: rocmkit_kernels::Element>(
    stream: &Stream,
    x: rocmkit_kernels::Rows<'_, T>,
) -> (Vec<f32>, Vec<i64>) {
    let (rows, _) = x.shape();
    let (mut values, mut indices) = (stream.zeros(rows).unwrap(), stream.zeros(rows).unwrap());
    max(stream, x, values.slice_mut()).unwrap();
    argmax(stream, x, indices.slice_mut()).unwrap();
    (
        stream.download(values.slice()).unwrap(),
        stream.download(indices.slice()).unwrap(),
    )
}

mod needs_gpu {
    use rocmkit_kernels::f16;

    use super::*;

    #[test]
    #[ignore = "needs a GPU"]
    fn a_row_of_more_than_four_billion_elements() {
        let streams = common::hardware();
        for stream in &streams {
            // A smaller GPU still gets the longest row that half its memory holds.
            let len = (stream.device().memory_bytes() as usize / 4).min((1 << 32) + 99);
            let mut x = stream.zeros::<f16>(len).unwrap();
            stream
                .write(x.slice_mut().range(len - 1..).unwrap(), &[f16::ONE])
                .unwrap();
            let found = largest(stream, x.slice().rows(1, len).unwrap());
            assert_eq!(found, (vec![1.0], vec![len as i64 - 1]));
        }
    }
}

mod needs_clang {
    use rocmkit_kernels::{Arguments, Error, Geometry, KernelSource, Result, rms_norm, softmax};

    use super::*;

    #[track_caller]
    fn assert_refused<T>(result: Result<T>, message: &str) {
        assert_eq!(
            result.err().map(|error| error.to_string()).as_deref(),
            Some(message)
        );
    }

    #[test]
    #[ignore = "needs clang"]
    fn shapes_are_checked_before_a_launch() {
        let stream = common::simulated("gfx942", None);
        let (x, mut y) = (
            stream.zeros::<f32>(12).unwrap(),
            stream.zeros::<f32>(12).unwrap(),
        );
        let (x, huge) = (x.slice(), usize::MAX);
        assert_refused(x.range(4..13), "4..13 is not within 12 elements");
        assert_refused(x.rows(5, 2), "12 elements are not 5 rows of 2");
        assert_refused(
            x.strided_rows(2, 4, 3),
            "rows of 4 overlap at a stride of 3",
        );
        assert_refused(
            x.strided_rows(3, 3, 5),
            "3 rows of 3 at a stride of 5 do not fit 12 elements",
        );
        assert!(x.rows(huge / 2 + 7, 2).is_err() && x.strided_rows(3, 1, huge / 2 + 1).is_err());
        assert!(x.range(..=huge).is_err() && stream.zeros::<f32>(huge).is_err());

        let rows = x.rows(3, 4).unwrap();
        assert_refused(
            sum(&stream, rows, y.slice_mut()),
            "x has 3 rows, but out has 12 elements",
        );
        assert_refused(
            softmax(&stream, rows, y.slice_mut().rows(4, 3).unwrap()),
            "x has 3 rows of 4, but y has 4 of 3",
        );
        let mut norm = |weights, epsilon| {
            let (weight, y) = (
                x.range(..weights).unwrap(),
                y.slice_mut().rows(3, 4).unwrap(),
            );
            rms_norm(&stream, rows, weight, epsilon, y)
        };
        assert_refused(norm(3, 0.0), "x has 4 columns, but weight has 3 elements");
        assert_refused(norm(4, f32::NAN), "epsilon is NaN, but must be 0 or more");
        assert_refused(
            stream.write(y.slice_mut(), &[0.0]),
            "cannot copy 1 elements to 12",
        );

        let other = common::simulated("gfx908", None);
        let elsewhere = softmax(&other, rows, y.slice_mut().rows(3, 4).unwrap());
        assert_refused(elsewhere, "x is on device 2, but the stream is on device 0");
    }

    #[test]
    #[ignore = "needs clang"]
    fn a_raw_launch_is_held_to_the_code_object() {
        let stream = common::simulated("gfx942", None);
        let kernel = stream.device().kernel("reduce_f32", "rk_sum_f32").unwrap();
        let launch = |stream: &Stream, blocks, threads, words| {
            let arguments = (0..words).fold(Arguments::new(), |all, _| all.with(0u64));
            // SAFETY: each of these is refused or empty.
            unsafe { stream.launch(&kernel, Geometry::new([blocks, 1, 1], threads), &arguments) }
        };
        assert_refused(
            launch(&stream, 1, 257, 8),
            "rk_sum_f32 takes blocks of 1 to 256 threads, not 257",
        );
        assert_refused(
            launch(&stream, 1 << 24, 256, 8),
            "rk_sum_f32: 16777216 blocks in x, where 16777215 fit",
        );
        assert_refused(
            launch(&stream, 1, 64, 7),
            "rk_sum_f32 takes 64 bytes of arguments, not 56",
        );
        let other = common::simulated("gfx908", None);
        assert_refused(
            launch(&other, 1, 64, 8),
            "rk_sum_f32 is loaded on another device",
        );
        launch(&stream, 0, 64, 8).unwrap();
        assert_refused(
            stream.device().kernel("reduce_f32", "rk_min_f32"),
            "reduce_f32: it has no kernel `rk_min_f32`",
        );
    }

    #[test]
    #[ignore = "needs clang"]
    fn devices_that_cannot_be_had_are_named() {
        let hip = common::simulator();
        assert!(hip.is_simulated() && hip.device(0).unwrap().name().contains("simulator"));
        assert_refused(hip.device(8), "there is no device 8: HIP finds 8");
        let narrow = hip.device_with(0, KernelSource::hiprtc().with_wave_size(32));
        assert!(matches!(narrow, Err(Error::BadTarget { .. })), "{narrow:?}");
    }

    #[test]
    #[ignore = "needs clang"]
    fn the_hardware_tests_refuse_the_simulator() {
        let output = std::process::Command::new(std::env::current_exe().unwrap())
            .args(["--ignored", "::needs_gpu::"])
            .env("ROCMKIT_HIP_LIBRARY", rocmkit_sim::hip_library().unwrap())
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        assert!(text.contains("FAILED. 0 passed"), "{text}");
        assert!(
            text.contains("is the simulator, which cannot stand in for a GPU"),
            "{text}"
        );
    }

    /// The simulator never reuses an address, so two small buffers can lie far apart.
    #[test]
    #[ignore = "needs clang"]
    fn rows_can_lie_more_than_four_billion_elements_apart() {
        let stream = common::simulated("gfx1100", None);
        let first = stream.upload(&[1.0f32, 1.0, -1.0, 1.0]).unwrap();
        let start = first.slice().address();
        let mut later =
            std::iter::repeat_with(|| stream.upload(&[-2.0f32, -2.0, 2.0, 2.0]).unwrap());
        let second = later
            .find(|it| it.slice().address() - start > 4 << 32)
            .unwrap();
        let stride = (second.slice().address() - start) as usize / 4;
        // SAFETY: only the two rows are touched, and the simulator would catch anything else.
        let mut both =
            unsafe { SliceMut::from_raw(stream.device(), start as *mut f32, stride + 4) };

        let weight = stream.upload(&[1.0, 1.0, 4.0, 2.0]).unwrap();
        let rows = both.slice_mut().strided_rows(2, 4, stride).unwrap();
        rms_norm_in_place(&stream, rows, weight.slice(), 0.0).unwrap();
        let rows = both.slice().strided_rows(2, 4, stride).unwrap();
        assert_eq!(largest(&stream, rows), (vec![2.0, 4.0], vec![3, 2]));
        softmax_in_place(&stream, both.strided_rows(2, 1, stride).unwrap()).unwrap();
        assert_eq!(
            stream.download(second.slice()).unwrap(),
            [1.0, -1.0, 4.0, 2.0]
        );
    }
}
