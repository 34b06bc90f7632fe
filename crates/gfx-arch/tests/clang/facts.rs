//! Wave sizes, ELF numbers, features, LDS and first LLVM.

use std::fmt::Debug;

use gfx_arch::{Capability, Facts, Processor, TargetList};

use crate::compiler::{Clang, numbers_after};

const KERNEL: &str = "__attribute__((global)) void k() {}";
const TOO_MUCH_LDS: &str = "__attribute__((global)) void k() {
    __attribute__((shared)) char lds[1 << 20];
    asm volatile(\"\" :: \"v\"((__attribute__((address_space(3))) char *)lds)); }";

fn differ<T: PartialEq + Debug>(what: &str, table: T, clang: T) -> Option<String> {
    (table != clang).then(|| format!("{what} is {table:?} in the table and {clang:?} in clang"))
}

pub(crate) fn check(clang: &Clang, facts: &Facts) -> Vec<String> {
    let processor = facts.processor();
    let wave_size = |args: &[&str]| {
        let assembly = clang.hip_assembly(processor, args, KERNEL).ok()?;
        numbers_after(&assembly, ".wavefront_size:")
            .first()
            .copied()
    };
    let default = wave_size(&[]).expect("an empty kernel compiles");
    let other = if default == 32 {
        "-mwavefrontsize64"
    } else {
        "-mno-wavefrontsize64"
    };
    let sizes = Vec::from_iter(
        [default]
            .into_iter()
            .chain(wave_size(&[other]).filter(|it| *it != default)),
    );

    let object = clang
        .cpp(processor.as_str(), &["-c"], "")
        .expect("an empty file compiles");
    const E_FLAGS: usize = 48;
    let accepts = |feature| {
        clang
            .cpp(&format!("{processor}:{feature}+"), &["-###", "-c"], "")
            .is_ok()
    };
    let lds_error = clang
        .hip_assembly(processor, &[], TOO_MUCH_LDS)
        .expect_err("1 MiB of LDS");
    let lds = numbers_after(&lds_error, "exceeds limit (")
        .first()
        .copied();
    [
        differ("wave sizes", facts.wave_sizes(), &sizes),
        differ("ELF number", facts.elf_machine(), Some(object[E_FLAGS])),
        differ("xnack", facts.has(Capability::Xnack), accepts("xnack")),
        differ(
            "sramecc",
            facts.has(Capability::Sramecc),
            accepts("sramecc"),
        ),
        differ("LDS", facts.lds_bytes(), lds),
    ]
    .into_iter()
    .flatten()
    .collect()
}

pub(crate) fn check_known(clang: &Clang) {
    let has = |facts: &&Facts| {
        (facts.first_llvm()..=facts.last_llvm().unwrap_or(u32::MAX)).contains(&clang.version)
    };
    let expected = Processor::known().filter_map(Processor::facts).filter(has);
    assert_eq!(
        Vec::from_iter(expected.map(Facts::processor)),
        clang.processors()
    );
}

pub(crate) fn check_conflicts(clang: &Clang) {
    for text in [
        "gfx90a gfx90a:xnack+",
        "gfx90a:xnack- gfx90a:xnack+",
        "gfx90a:xnack- gfx90a:sramecc+",
        "gfx90a:xnack- gfx942",
        "gfx90a:sramecc+:xnack- gfx90a:xnack+",
    ] {
        let list: TargetList = text.parse().unwrap();
        let flags = gfx_arch::emit::flags(&list);
        let mut args = vec!["-x", "hip", "-nogpuinc", "-nogpulib", "-###", "-c"];
        args.extend(flags.iter().map(String::as_str));
        assert_eq!(
            list.conflicts().next().is_some(),
            clang.run(&args, "").is_err(),
            "{text}"
        );
    }
}
