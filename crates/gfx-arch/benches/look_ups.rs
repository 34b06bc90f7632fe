//! The cost of each parse and look-up.

use std::hint::black_box;

use criterion::Criterion;
use gfx_arch::{Capability, Family, Gpu, KernelUsage, Override, Processor, TargetId};

fn time<I: Copy, O>(
    criterion: &mut Criterion,
    name: &str,
    input: I,
    work: impl Fn(I) -> Option<O>,
) {
    assert!(work(input).is_some(), "{name} finds nothing");
    criterion.bench_function(name, |bencher| bencher.iter(|| work(black_box(input))));
}

fn main() {
    let c = &mut Criterion::default().configure_from_args();
    let [gfx942, gfx1100, gfx1151, generic] =
        ["gfx942", "gfx1100", "gfx1151", "gfx11-generic"].map(Processor::from_static);
    let gpu = |name: &str| name.parse::<Gpu>().ok();

    time(c, "processor", "gfx1201", |it| it.parse::<Processor>().ok());
    time(c, "target-id", "gfx90a:sramecc+:xnack-", |it| {
        it.parse::<TargetId>().ok()
    });
    time(c, "facts", gfx1151, Processor::facts);
    time(c, "capability", gfx942, |it| it.supports(Capability::Fp4));
    time(c, "elf-machine", 0x63, Processor::from_elf_machine);
    time(c, "kfd-version", 120_001, Processor::from_kfd_version);
    time(c, "runs-on", (generic, gfx1151), |(code, device)| {
        TargetId::new(code).fit(device.into()).runs()
    });
    time(c, "product-name", "AMD Radeon RX 7900 XTX", gpu);
    time(c, "last-product-name", "Ryzen 3 210", gpu);
    time(c, "pci-id", 0x744c, |it| Gpu::from_pci(it, Some(0xc8)));
    time(c, "pci-id-as-text", "1002:744c", gpu);
    time(c, "family", "gfx120X-all", Family::new);
    time(c, "override", (gfx1151, gfx1100), |(real, other)| {
        Override::between(real, other)
    });
    time(c, "occupancy", (gfx942, 134), |(it, vgprs)| {
        it.facts()?
            .occupancy(KernelUsage::new(vgprs).lds_bytes(16384))
    });
    c.final_summary();
}
