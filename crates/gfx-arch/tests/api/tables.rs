//! The tables against each other. These name what a newly added row has left out.

use gfx_arch::{Capability, DataType, Family, Gpu, Processor, Product};

#[test]
fn every_target_is_complete() {
    for facts in Processor::known().filter_map(Processor::facts) {
        let name = facts.processor();
        if let Some(machine) = facts.elf_machine() {
            assert_eq!(
                Processor::from_elf_machine(machine),
                Some(name),
                "{name} repeats an ELF number"
            );
        }
        let fp8_instructions = facts.matrix().is_some_and(|it| it.takes(DataType::Fp8));
        assert_eq!(
            facts.has(Capability::Fp8),
            fp8_instructions,
            "`fp8` and `matrix` of {name} disagree"
        );
        assert_eq!(
            name.is_generic(),
            name.members().next().is_some(),
            "the members of {name}"
        );

        let Some(generic) = facts.generic() else {
            continue;
        };
        let shared = generic
            .facts()
            .unwrap_or_else(|| panic!("{generic}, of {name}, has no row"));
        assert_eq!(
            generic.major(),
            name.major(),
            "{name} starts from the wrong architecture"
        );
        assert_eq!(
            shared.wave_sizes(),
            facts.wave_sizes(),
            "{name} and {generic}"
        );
        let lacked: Vec<Capability> = shared.capabilities().filter(|it| !facts.has(*it)).collect();
        assert_eq!(lacked, [], "{name} lacks what {generic} has");
    }
}

#[test]
fn every_product_is_found_and_has_a_target_row() {
    for product in Product::all() {
        let name = product.name();
        assert!(!product.sources().is_empty(), "{name} has no source");
        for processor in product.processors() {
            let facts = processor
                .facts()
                .unwrap_or_else(|| panic!("{processor}, of {name}, has no row"));
            assert_ne!(
                facts.integrated(),
                Some(!product.integrated()),
                "is {name} integrated?"
            );
        }
        if product.processor().is_some() {
            assert_eq!(
                name.parse::<Gpu>().unwrap().name(),
                Some(name),
                "two names read alike"
            );
        }
        for device in product.pci_devices() {
            let found = Gpu::from_pci(device, None).map(|it| it.processor());
            assert_eq!(
                found,
                product.processors().next(),
                "{device:04x} has two targets"
            );
        }
    }
}

#[test]
fn every_family_member_has_a_target_row() {
    for family in Family::all() {
        assert_eq!(Family::new(family.name()), Some(family));
        assert!(family.members().all(Processor::is_known), "{family}");
    }
}

/// The names are those of `gpu-arch-specs.rst` in ROCm's documentation.
#[test]
fn generations() {
    for (target, expected) in [
        ("gfx906", ("GCN", 5)),
        ("gfx90a", ("CDNA", 2)),
        ("gfx950", ("CDNA", 4)),
        ("gfx9-4-generic", ("CDNA", 3)),
        ("gfx1030", ("RDNA", 2)),
        ("gfx1151", ("RDNA", 3)),
        ("gfx1201", ("RDNA", 4)),
    ] {
        let facts = gfx_arch::Processor::new(target).unwrap().facts().unwrap();
        assert_eq!(facts.generation(), expected, "{target}");
    }
}
