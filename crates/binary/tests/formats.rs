//! Each format, against what clang was told to build (`xtask/src/fixtures`).

use std::io::Write;

use rocmkit_binary::{Binary, Foreign, Format, Payload, Placement, Reader};

fn bytes(fixture: &str) -> Vec<u8> {
    std::fs::read(testkit::fixture(fixture)).unwrap()
}

fn read(fixture: &str) -> Binary {
    Reader::new()
        .open(testkit::fixture(fixture))
        .unwrap()
        .unwrap()
}

/// A line per container: its kind, then each target with its code object version.
fn summary(binary: &Binary) -> Vec<String> {
    let line = |container: &rocmkit_binary::Container| {
        let mut objects: Vec<_> = container.code_objects().iter().collect();
        objects.sort_by_key(|object| object.target());
        let version = |version: Option<u8>| {
            version
                .map(|version| format!("/v{version}"))
                .unwrap_or_default()
        };
        let objects = objects
            .iter()
            .map(|object| format!(" {}{}", object.target(), version(object.version())));
        format!("{}:{}", container.kind(), objects.collect::<String>())
    };
    binary.containers().iter().map(line).collect()
}

const WIDE: &str = "gfx90a:xnack-/v6 gfx942/v6 gfx1100/v6";

#[test]
fn bundles_are_read_in_every_host_format() {
    let (plain, v2, v3) = (
        format!("bundle: {WIDE}"),
        format!("CCOB v2 zstd: {WIDE}"),
        format!("CCOB v3 zstd: {WIDE}"),
    );
    for (fixture, format, expected) in [
        ("plain.so", Format::Elf, vec![&*plain]),
        ("program", Format::Elf, vec![&plain]),
        ("mixed.so", Format::Elf, vec![&v2, &plain, &v3]),
        ("no-sections.so", Format::Elf, vec![&v2, &plain, &v3]),
        ("ccob3.o", Format::ElfObject, vec![&v3]),
        ("static.a", Format::StaticArchive, vec![&v3, &v2]),
        (
            "windows.dll",
            Format::Pe,
            vec!["CCOB v3 zstd: gfx1100/v6 gfx1201/v6"],
        ),
        (
            "generic.so",
            Format::Elf,
            vec!["bundle: gfx9-4-generic/v6 gfx11-generic/v6"],
        ),
        ("spirv.so", Format::Elf, vec!["bundle: amdgcnspirv"]),
    ] {
        let binary = read(fixture);
        assert_eq!(binary.format(), format, "{fixture}");
        assert_eq!(summary(&binary), expected, "{fixture}");
        assert!(
            binary
                .containers()
                .iter()
                .all(|it| it.placement() == Placement::FatBinary),
            "{fixture}"
        );
    }
    assert_eq!(
        read("static.a").containers()[1].name(),
        Some("a_member_with_a_long_name.o")
    );
}

#[test]
fn files_of_gpu_code_are_told_by_magic() {
    for (fixture, expected) in [
        ("v2.hsaco", vec!["code object: gfx803/v2"]),
        ("v3.hsaco", vec!["code object: gfx906:sramecc-:xnack+/v3"]),
        ("v4.hsaco", vec!["code object: gfx90a:xnack-/v4"]),
        ("v5.hsaco", vec!["code object: gfx942/v5"]),
        ("v6.hsaco", vec!["code object: gfx1100/v6"]),
        ("plain.bundle", vec![&format!("bundle: {WIDE}")]),
        ("ccob3.bundle", vec![&format!("CCOB v3 zstd: {WIDE}")]),
        ("torch_gfx942.kpack", vec!["kpack: gfx942"; 3]),
        ("torch_gfx1100.kpack", vec!["kpack: gfx1100"; 2]),
    ] {
        assert_eq!(
            summary(&Reader::new().parse(&bytes(fixture)).unwrap().unwrap()),
            expected,
            "{fixture}"
        );
    }
    for other in [
        &b""[..],
        b"CCOB is a word",
        b"MZ too",
        b"INPUT(libfoo.so.1)",
    ] {
        assert_eq!(Reader::new().parse(other), Ok(None));
    }
}

/// clang writes neither zlib where it has zstd, nor version 1 any more.
fn compress_with_zlib(plain: &[u8], version: u16) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    encoder.write_all(plain).unwrap();
    let data = encoder.finish().unwrap();
    let sizes = match version {
        1 => (plain.len() as u32).to_le_bytes().to_vec(),
        2 => [data.len() as u32 + 24, plain.len() as u32]
            .map(u32::to_le_bytes)
            .concat(),
        _ => [data.len() as u64 + 32, plain.len() as u64]
            .map(u64::to_le_bytes)
            .concat(),
    };
    [
        &b"CCOB"[..],
        &version.to_le_bytes(),
        &[0, 0],
        &sizes,
        &[0; 8],
        &data,
    ]
    .concat()
}

#[test]
fn every_ccob_version_is_read_and_walked_past() {
    let binary = Reader::new()
        .parse(
            &[1, 2, 3]
                .map(|it| compress_with_zlib(&bytes("plain.bundle"), it))
                .concat(),
        )
        .unwrap()
        .unwrap();
    assert_eq!(
        summary(&binary),
        [1, 2, 3].map(|version| format!("CCOB v{version} zlib: {WIDE}"))
    );
    let newer = Reader::new()
        .parse(&compress_with_zlib(&bytes("plain.bundle"), 4))
        .unwrap()
        .unwrap();
    assert_eq!(summary(&newer), ["container newer than known:"]);
}

/// Written by hand, because clang-offload-bundler 22 drops the word "unknown".
#[test]
fn an_entry_says_whether_its_id_names_the_environment() {
    for (id, expected) in [
        ("hip-spirv64-amd-amdhsa-unknown-amdgcnspirv", true),
        ("hipv4-spirv64-amd-amdhsa--amdgcnspirv", false),
    ] {
        let mut plain = b"__CLANG_OFFLOAD_BUNDLE__".to_vec();
        plain.extend(
            [1, 4096, 64, id.len() as u64]
                .map(u64::to_le_bytes)
                .concat(),
        );
        plain.extend(id.bytes());
        plain.resize(4096, 0);
        plain.extend(0x0723_0203_u32.to_le_bytes());
        plain.resize(4096 + 64, 0);
        for bundle in [compress_with_zlib(&plain, 3), plain] {
            for reader in [Reader::new(), Reader::new().with_kernels()] {
                let binary = reader.parse(&bundle).unwrap().unwrap();
                let object = &binary.containers()[0].code_objects()[0];
                assert_eq!(object.payload(), Payload::Spirv);
                assert_eq!(object.names_environment(), expected, "{id}");
            }
        }
    }
}

#[test]
fn a_processor_newer_than_the_table_is_named_by_its_metadata() {
    let mut object = bytes("v6.hsaco");
    object[48] = 0xf0;
    let name = memchr::memmem::find(&object, b"--gfx1100").unwrap();
    object[name..name + 9].copy_from_slice(b"--gfx1400");
    assert_eq!(
        summary(&Reader::new().parse(&object).unwrap().unwrap()),
        ["code object: gfx1400/v6"]
    );
}

#[test]
fn raw_code_objects_are_found_among_decoys() {
    let binary = read("embedded.so");
    assert_eq!(
        summary(&binary),
        ["code object: gfx942/v5", "code object: gfx1100/v6"]
    );
    assert_eq!(binary.containers()[0].placement(), Placement::Embedded);
    assert_eq!(
        binary.code_objects().next().unwrap().size(),
        bytes("v5.hsaco").len() as u64
    );
}

/// A large section is searched in parts of 8 MiB, by several threads.
#[test]
fn raw_code_objects_are_found_across_the_parts_of_a_large_section() {
    let mut file = bytes("cpu.so");
    let (start, len) = (file.len(), 20 << 20);
    let field = |at: usize| u64::from_le_bytes(file[at..at + 8].try_into().unwrap()) as usize;
    // `.comment`, the only section of program bits that is not loaded, becomes that much data.
    let header = (field(40)..start)
        .step_by(64)
        .find(|&it| file[it + 4] == 1 && field(it + 8) & 2 == 0)
        .unwrap();
    for (offset, value) in [(8, 2), (24, start), (32, len)] {
        file[header + offset..][..8].copy_from_slice(&(value as u64).to_le_bytes());
    }
    file.resize(start + len, 0);
    for (offset, fixture) in [((8 << 20) - 3, "v5.hsaco"), (16 << 20, "v6.hsaco")] {
        let object = bytes(fixture);
        file[start + offset..][..object.len()].copy_from_slice(&object);
    }
    let read = Reader::new().read_at(rocmkit_binary::Positional::new(&file, file.len() as u64));
    assert_eq!(
        summary(&read.unwrap().unwrap()),
        ["code object: gfx942/v5", "code object: gfx1100/v6"]
    );
}

#[test]
fn unlinked_code_is_named() {
    for (fixture, kind) in [
        ("rdc_old.o", "relocatable bundle"),
        ("rdc_new.o", "LLVM offload binary"),
    ] {
        let binary = read(fixture);
        assert_eq!(summary(&binary), [format!("{kind}: gfx90a gfx942")]);
        assert!(
            binary
                .code_objects()
                .all(|object| object.payload() == Payload::Unlinked)
        );
    }
}

#[test]
fn other_vendors_code_and_debug_files_hold_none_of_amds() {
    for (fixture, foreign) in [
        ("cuda.so", &[Foreign::Cuda][..]),
        ("sycl.so", &[Foreign::Sycl]),
        ("cpu.so", &[]),
        ("plain.so.debug", &[]),
    ] {
        let binary = read(fixture);
        assert_eq!(
            (binary.foreign(), binary.containers()),
            (foreign, &[][..]),
            "{fixture}"
        );
    }
    assert_eq!(read("plain.so.debug").format(), Format::ElfDebugInfo);
}

#[test]
fn a_kpack_host_names_its_bundles_and_archives() {
    let binary = read("kpack-host.so");
    let pointer = binary.kpack_ref().unwrap();
    assert_eq!(
        pointer.keys().collect::<Vec<_>>(),
        [0, 1, 2].map(|n| format!("lib/libtorch_hip.so#{n}"))
    );
    assert_eq!(pointer.search_paths(), ["../.kpack/torch_@GFXARCH@.kpack"]);
    let archive = read("torch_gfx1100.kpack");
    let keys: Vec<_> = archive
        .containers()
        .iter()
        .map(|it| it.name().unwrap())
        .collect();
    assert_eq!(keys, ["lib/libtorch_hip.so#0", "lib/libtorch_hip.so#2"]);

    let mut stripped = bytes("kpack-host.so");
    stripped[40..48].fill(0);
    assert_eq!(
        Reader::new().parse(&stripped).unwrap().unwrap().kpack_ref(),
        Some(pointer)
    );
}

#[test]
fn an_aks2_kernel_that_failed_to_compile_is_not_code() {
    let targets: Vec<_> = read("attention.aks2")
        .code_objects()
        .map(|it| it.target().to_string())
        .collect();
    assert_eq!(targets, ["gfx942", "gfx1100"]);
}

#[test]
fn linkage_is_read_as_the_loader_reads_it() {
    for fixture in ["mixed.so", "no-sections.so"] {
        let binary = read(fixture);
        assert_eq!(binary.linkage().needed(), ["libamdhip64.so.7"]);
        let mut versions: Vec<_> = binary
            .linkage()
            .needed_versions()
            .iter()
            .map(|it| (it.library(), it.version()))
            .collect();
        versions.sort_unstable();
        assert_eq!(
            versions,
            [
                ("libamdhip64.so.7", "hip_4.2"),
                ("libamdhip64.so.7", "hip_6.0")
            ]
        );
    }
    let runtime = read("libamdhip64.so.7");
    assert_eq!(runtime.linkage().soname(), Some("libamdhip64.so.7"));
    assert_eq!(runtime.linkage().defined_versions(), ["hip_4.2", "hip_6.0"]);
    assert_eq!(
        read("rpath.so").linkage().rpath(),
        ["$ORIGIN/../first", "$ORIGIN/../second"]
    );
    assert_eq!(
        read("runpath.so").linkage().runpath(),
        ["${ORIGIN}/../first", "/opt/rocm-7.0.0/lib"]
    );
    assert_eq!(read("windows.dll").linkage().needed(), ["amdhip64_7.dll"]);
}

#[test]
fn kernels_are_listed_from_every_container() {
    for fixture in [
        "plain.so",
        "ccob3.so",
        "windows.dll",
        "embedded.so",
        "v3.hsaco",
        "attention.aks2",
        "torch_gfx942.kpack",
        "torch_gfx1100.kpack",
    ] {
        let binary = Reader::new()
            .with_kernels()
            .parse(&bytes(fixture))
            .unwrap()
            .unwrap();
        assert!(binary.code_objects().count() > 0);
        for object in binary.code_objects() {
            let kernels = object.kernels().unwrap();
            let named = |end: &str| {
                kernels
                    .iter()
                    .find(|it| it.demangled_name().ends_with(end))
                    .unwrap()
            };
            let wave = if object.target().to_string().starts_with("gfx9") {
                64
            } else {
                32
            };
            // `__shared__ int tile[256]`
            assert_eq!(
                (named("::reverse(int*)").lds_bytes(), kernels.len()),
                (Some(1024), 2),
                "{fixture}"
            );
            let scale = named("::scale<float>(float*, float)");
            assert_eq!(
                (scale.wave_size(), scale.explicit_kernarg_bytes()),
                (Some(wave), Some(12)),
                "{fixture}"
            );
        }
    }
}

mod needs_clang {
    use std::process::Command;

    use super::*;

    type Field = fn(&rocmkit_binary::Kernel) -> Option<u32>;

    fn tool(name: &str, args: &[&str], file: &std::path::Path) -> String {
        let output = Command::new(name).args(args).arg(file).output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    #[test]
    #[ignore = "needs clang"]
    fn resources_agree_with_llvm_readelf() {
        for fixture in ["v3.hsaco", "v4.hsaco", "v5.hsaco", "v6.hsaco"] {
            let notes = tool("llvm-readelf-22", &["--notes"], &testkit::fixture(fixture));
            let binary = Reader::new()
                .with_kernels()
                .parse(&bytes(fixture))
                .unwrap()
                .unwrap();
            let kernels = binary.code_objects().next().unwrap().kernels().unwrap();
            let fields: [(_, Field); 6] = [
                (".sgpr_count:", |it| it.sgprs()),
                (".vgpr_count:", |it| it.vgprs()),
                (".sgpr_spill_count:", |it| it.sgpr_spills()),
                (".vgpr_spill_count:", |it| it.vgpr_spills()),
                (".private_segment_fixed_size:", |it| it.scratch_bytes()),
                (".kernarg_segment_size:", |it| it.kernarg_bytes()),
            ];
            for (key, field) in fields {
                let printed = notes
                    .lines()
                    .filter_map(|line| line.split_once(key))
                    .map(|(_, value)| value.trim().parse().ok());
                assert_eq!(
                    kernels.iter().map(field).collect::<Vec<_>>(),
                    printed.collect::<Vec<_>>(),
                    "{fixture} {key}"
                );
            }
        }
    }

    #[test]
    #[ignore = "needs clang"]
    fn llvm_reads_the_zlib_bundles_that_the_tests_write() {
        let dir = tempfile::tempdir().unwrap();
        for version in 1..=3 {
            let file = testkit::write(
                dir.path(),
                "bundle",
                compress_with_zlib(&bytes("plain.bundle"), version),
            );
            let ids = tool(
                "clang-offload-bundler-22",
                &["--list", "--type=o", "--input"],
                &file,
            );
            assert!(
                ids.contains("hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-"),
                "v{version}: {ids}"
            );
        }
    }
}

/// AMD's split leaves the part of `.hip_fatbin` that shares a page with other data.
#[test]
fn what_a_kpack_split_leaves_of_a_bundle_is_not_read() {
    let mut file = bytes("kpack-host.so");
    let find = |file: &[u8], text: &[u8]| file.windows(text.len()).position(|it| it == text);
    // The build id becomes a `.hip_fatbin` that holds no bundle.
    let name = find(&file, b".note.gnu.build-id").unwrap();
    file[name..][..12].copy_from_slice(b".hip_fatbin\0");
    let binary = Reader::new().parse(&file).unwrap().unwrap();
    assert_eq!(binary.kpack_ref(), read("kpack-host.so").kpack_ref());

    let wrapper = find(&file, b"HIPK\x01\0\0\0").unwrap();
    file[wrapper..][..4].copy_from_slice(b"FPIH");
    assert!(Reader::new().parse(&file).is_err());
}
