//! One reading, from any source, judged on several machines.

use std::collections::BTreeSet;

use rocmkit_binary::Reader;
use rocmkit_compat::knowledge::Format;
use rocmkit_compat::{Machine, Verdict};
use rocmkit_scan::machine::Source;
use rocmkit_scan::{Checker, MachineSpec, Scanner};

fn machine(gpu: &str, rocm: &str) -> Machine {
    let spec = MachineSpec::default().with_gpus([gpu.parse().unwrap()]);
    spec.with_rocm(rocm.parse().unwrap()).read().unwrap()
}

#[test]
fn bytes_in_memory_are_judged_as_the_file_is_and_a_file_is_read_once() {
    for name in ["plain.so", "sample-1.0-py3-none-linux_x86_64.whl"] {
        let bytes = std::fs::read(testkit::fixture(name)).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let from_disk = Checker::new().with_paths([testkit::write(folder.path(), name, &bytes)]);
        drop(folder);
        let from_memory = Checker::new().with_source(name, &bytes, bytes.len() as u64);
        for (gpu, rocm, verdict) in [
            ("gfx942", "7.2", Verdict::Yes),
            ("gfx1201", "7.2", Verdict::No),
            ("gfx942", "5.7", Verdict::No),
        ] {
            let machine = machine(gpu, rocm);
            assert_eq!(
                [&from_disk, &from_memory].map(|it| it.judge(&machine).verdict()),
                [verdict; 2]
            );
        }
        let cut = Checker::new().with_source(name, &bytes, 1000);
        assert_eq!(
            cut.judge(&machine("gfx942", "7.2")).verdict(),
            Verdict::Unknown
        );
    }
}

/// A bundle of one SPIR-V entry with this id, in the layout of clang's ClangOffloadBundler.rst.
fn spirv_bundle(id: &str) -> Vec<u8> {
    let numbers = [1, 4096, 64, id.len() as u64]
        .map(u64::to_le_bytes)
        .concat();
    let mut bytes = [b"__CLANG_OFFLOAD_BUNDLE__", &numbers[..], id.as_bytes()].concat();
    bytes.resize(4096, 0);
    bytes.extend(b"\x03\x02\x23\x07");
    bytes.resize(4096 + 64, 0);
    bytes
}

/// A row of the table of formats that no file leads to would be a wrong yes.
#[test]
fn every_format_is_asked_for_by_some_file() {
    let fixture = |name| std::fs::read(testkit::fixture(name)).unwrap();
    let compressed = |plain: Vec<u8>| {
        let packed = zstd::bulk::compress(&plain, 1).unwrap();
        let sizes = [24 + packed.len(), plain.len()].map(|it| (it as u32).to_le_bytes());
        [b"CCOB\x02\0\x01\0", &sizes.concat()[..], &[0; 8], &packed].concat()
    };
    let bundle = |id: &str, code: &[u8]| {
        let mut bytes = spirv_bundle(id);
        bytes[40..48].copy_from_slice(&(code.len() as u64).to_le_bytes());
        [&bytes[..4096], code].concat()
    };
    // By LLVM's AMDGPUUsage.rst, 0x54 in `e_flags` is gfx11-generic, whose version stands in the top byte.
    let mut generic = fixture("v6.hsaco");
    (generic[48], generic[51]) = (0x54, 1);
    let generic = bundle("hipv4-amdgcn-amd-amdhsa--gfx11-generic", &generic);
    let mut refusals = BTreeSet::new();
    for (format, bytes, gpu, rocm) in [
        (Format::CodeObject(6), fixture("v6.hsaco"), "gfx1100", "6.2"),
        (
            Format::CompressedBundle(3),
            fixture("ccob3.bundle"),
            "gfx942",
            "6.3",
        ),
        (Format::GenericTarget, generic.clone(), "gfx1100", "6.3"),
        (
            Format::CompressedGenericTarget,
            compressed(generic),
            "gfx1100",
            "6.4",
        ),
        (
            Format::Spirv,
            spirv_bundle("hip-spirv64-amd-amdhsa--amdgcnspirv"),
            "gfx1100",
            "6.3",
        ),
        (
            Format::SpirvWithEnvironment,
            spirv_bundle("hip-spirv64-amd-amdhsa-unknown-amdgcnspirv"),
            "gfx1100",
            "6.4.0",
        ),
        (
            Format::Kpack,
            fixture("torch_gfx942.kpack"),
            "gfx942",
            "7.2",
        ),
        (
            Format::ThreeFieldId,
            bundle("hip-amdgcn-amd-amdhsa-gfx942", &fixture("v5.hsaco")),
            "gfx942",
            "7.2",
        ),
    ] {
        assert!(Reader::new().parse(&bytes).unwrap().is_some());
        let report = Checker::new()
            .with_source("code", &bytes, bytes.len() as u64)
            .judge(&machine(gpu, rocm));
        let expected = format.loads_on(rocm.parse().unwrap()).answer();
        assert!(
            report.verdict() != Verdict::Yes && report.verdict() == expected.into(),
            "{format:?}: {report:#?}"
        );
        assert_eq!(report.findings()[0].code().name(), "unsupported-format");
        refusals.insert(
            report.findings()[0]
                .message()
                .split_once(" load ")
                .unwrap()
                .1
                .to_owned(),
        );
    }
    assert_eq!(refusals.len(), 8);
}

/// The first snapshots have a summary of each library, and no record for the loader.
#[test]
fn an_artifact_built_without_the_machine_is_held_to_the_installs_summary() {
    let folder = tempfile::tempdir().unwrap();
    let snapshot = |targets: &str, needs: &str| {
        let json = format!(
            r#"{{"schema": 1, "kind": "rocmkit-snapshot", "installs": [{{"root": "/opt/rocm", "in_use": true, "rocm": "7.2.0",
            "libraries": ["libamdhip64.so.7", "libhipblas.so.3"], "rocblas_targets": ["gfx942"],
            "library_contents": {{"libhipblas.so.3": {{"needs": [{needs}], "targets": [{targets}]}}}}}}]}}"#
        );
        let machine = Source::Snapshot(testkit::write(folder.path(), "node.json", json))
            .read()
            .unwrap();
        machine.with_devices(["gfx942".parse::<gfx_arch::Gpu>().unwrap()])
    };
    let inventory = Scanner::new().scan(testkit::fixture("rpath.so"));
    let artifacts = [inventory.to_artifact(&Machine::default(), None)];
    for (machine, verdict) in [
        (snapshot(r#""gfx942""#, ""), Verdict::Yes),
        (snapshot(r#""gfx1100""#, ""), Verdict::No),
        (snapshot("", ""), Verdict::No),
        (
            snapshot(r#""gfx942""#, r#""librocrand.so.1""#),
            Verdict::Unknown,
        ),
    ] {
        assert_eq!(
            rocmkit_compat::check(&artifacts, &machine).verdict(),
            verdict
        );
        assert_eq!(
            rocmkit_scan::check([inventory.path()], &machine).verdict(),
            verdict
        );
    }
}
