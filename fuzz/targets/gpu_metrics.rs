//! The kernel's `gpu_metrics` file.

#![no_main]

use rocmkit_smi::{GpuMetrics, MetricsError};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(metrics) = GpuMetrics::decode(data) else {
        return;
    };
    assert!(metrics.utilization.is_none_or(|it| it.get() <= 100));
    let temperatures = [metrics.edge, metrics.junction, metrics.memory];
    for temperature in temperatures.into_iter().flatten() {
        assert!(temperature.to_string().contains("°C"));
    }
    assert!(metrics.power.is_none_or(|it| it.watts().is_finite()));
    assert!(metrics.pcie.is_none_or(|it| !it.to_string().is_empty()));

    // Bytes past the end change nothing, and a cut never gives other readings.
    assert_eq!(GpuMetrics::decode(&[data, &[7; 64]].concat()), Ok(metrics));
    for len in [data.len() / 2, data.len() - 1] {
        let cut = GpuMetrics::decode(&data[..len]);
        assert!(cut == Ok(metrics) || cut == Err(MetricsError::Truncated));
    }
});
