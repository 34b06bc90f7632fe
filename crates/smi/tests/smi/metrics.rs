//! `gpu_metrics` files made up from the offsets of the kernel's structs.

use rocmkit_smi::{GpuMetrics, MetricsError, PcieLink};
use testkit::sysfs::metrics;

#[track_caller]
fn assert_readings(bytes: &[u8]) {
    let read = GpuMetrics::decode(bytes).unwrap();
    assert_eq!(read.junction.unwrap().celsius(), 61.0);
    assert_eq!(read.utilization.unwrap().get(), 97);
    assert_eq!(read.power.unwrap().watts(), 550.0);
    assert_eq!(read.graphics_clock.unwrap().megahertz(), 2100);
    assert_eq!(read.pcie, PcieLink::new(32_000, 16));
    for end in 0..bytes.len() {
        assert_eq!(
            GpuMetrics::decode(&bytes[..end]),
            Err(MetricsError::Truncated)
        );
    }
}

#[test]
fn fixed_layouts() {
    for (revision, size, offsets) in [
        (1, 96, [6, 16, 22, 54, 74, 76]),
        (2, 104, [6, 16, 22, 54, 74, 76]),
        (3, 120, [6, 16, 22, 54, 74, 76]),
        (4, 288, [4, 12, 10, 240, 48, 50]),
        (5, 360, [4, 12, 10, 312, 112, 114]),
        (6, 1664, [4, 12, 10, 264, 60, 62]),
        (7, 2208, [4, 12, 10, 296, 68, 70]),
        (8, 3872, [4, 12, 10, 296, 68, 70]),
    ] {
        let fields: Vec<_> = offsets
            .into_iter()
            .zip([61, 97, 550, 2100, 16, 320])
            .collect();
        assert_readings(&metrics(1, revision, size, &fields));
        assert_eq!(
            GpuMetrics::decode(&metrics(1, revision, size, &[])),
            Ok(GpuMetrics::default())
        );
    }
}

#[test]
fn the_layout_that_describes_itself() {
    // An id, a type (2 is u16, 4 u32, 6 u64) and the values.
    let records: [(u64, u64, &[u64]); 8] = [
        (0, 2, &[61]),
        (6, 6, &[5325]),
        (3, 2, &[550]),
        (900, 0, &[1, 2, 3]),
        (4, 4, &[97]),
        (16, 2, &[16]),
        (17, 2, &[320]),
        (33, 2, &[2100, 2090]),
    ];
    let mut bytes = vec![0, 0, 1, 9, 8, 0, 0, 0];
    for (id, kind, values) in records {
        bytes.extend((7 << 24 | kind << 20 | id << 10 | values.len() as u64).to_le_bytes());
        for value in values {
            bytes.extend(&value.to_le_bytes()[..1 << (kind / 2)]);
        }
    }
    assert_readings(&bytes);
    let bandwidth = GpuMetrics::decode(&bytes).unwrap().peak_memory_bandwidth;
    assert_eq!(bandwidth, Some(5_325_000_000_000));
}

#[test]
fn apu_layouts() {
    for bytes in [
        metrics(2, 1, 120, &[(4, 3850), (40, 9087)]),
        metrics(2, 2, 128, &[(4, 3850), (40, 9087)]),
        metrics(3, 0, 264, &[(4, 3850), (112, 9087), (114, 0)]),
    ] {
        let read = GpuMetrics::decode(&bytes).unwrap();
        assert_eq!(
            (
                read.edge.unwrap().celsius(),
                read.power.unwrap().watts(),
                read.pcie
            ),
            (38.5, 9.087, None)
        );
    }
}

#[test]
fn other_versions_are_not_guessed_at() {
    for (format, revision) in [(1, 0), (1, 10), (2, 4), (3, 1)] {
        let decoded = GpuMetrics::decode(&metrics(format, revision, 4096, &[]));
        assert_eq!(decoded, Err(MetricsError::UnknownVersion(format, revision)));
    }
}
