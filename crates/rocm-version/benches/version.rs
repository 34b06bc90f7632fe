//! Parsing and look-ups, beside `semver` parsing a version of the same length.
#![allow(
    missing_docs,
    reason = "criterion's macros define undocumented functions"
)]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use rocm_version::{HipVersion, RocmVersion, Version};

fn parse(c: &mut Criterion) {
    c.bench_function("peer-semver", |b| {
        b.iter(|| semver::Version::parse(black_box("7.2.53211-97f5574fe2")))
    });
    for (name, text) in [
        ("parse-release", "7.2.4"),
        ("parse-hip", "7.2.53211-97f5574fe2"),
        ("parse-integer", "60443483"),
        ("parse-deb", "6.4.1.60401-83~22.04"),
        ("parse-nightly", "10.1.0a20260811+bkc.20260814"),
        ("parse-hipcc", "HIP version: 7.2.53211-97f5574fe2"),
        ("parse-torch", "2.11.0a0+rocm7.11.0a20260106"),
        ("parse-docker-tag", "rocm/dev-ubuntu-24.04:7.2.4-complete"),
        (
            "parse-header",
            "#define HIP_VERSION_MAJOR 5\n#define HIP_VERSION_MINOR 2\n#define HIP_VERSION_PATCH 21153",
        ),
    ] {
        assert!(text.parse::<Version>().is_ok());
        c.bench_function(name, |b| b.iter(|| black_box(text).parse::<Version>()));
    }
}

fn look_up(c: &mut Criterion) {
    c.bench_function("look-up-hip", |b| {
        b.iter(|| black_box(HipVersion::new(7, 13, 26183)).origin())
    });
    c.bench_function("look-up-release", |b| {
        b.iter(|| black_box(RocmVersion::new(7, 2, 4)).status())
    });
}

criterion_group!(benches, parse, look_up);
criterion_main!(benches);
