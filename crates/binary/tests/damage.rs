//! Damaged files give errors, and a stream gives what a file gives.

use std::cell::Cell;
use std::io::{self, Read};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rocmkit_binary::{Binary, Error, ErrorKind, Positional, Reader, Sequential};

const FIXTURES: &[&str] = &[
    "plain.so",
    "mixed.so",
    "no-sections.so",
    "program",
    "embedded.so",
    "spirv.so",
    "kpack-host.so",
    "ccob3.o",
    "rdc_old.o",
    "rdc_new.o",
    "static.a",
    "windows.dll",
    "plain.bundle",
    "ccob3.bundle",
    "v3.hsaco",
    "v6.hsaco",
    "attention.aks2",
    "torch_gfx942.kpack",
    "torch_gfx1100.kpack",
];

fn bytes(fixture: &str) -> Vec<u8> {
    std::fs::read(testkit::fixture(fixture)).unwrap()
}

/// Reads it forwards. Also returns how often it was reopened.
fn stream(reader: Reader, bytes: &[u8]) -> (Result<Option<Binary>, Error>, u32) {
    let reopened = Cell::new(0);
    let reopen = || {
        reopened.set(reopened.get() + 1);
        Ok(Box::new(bytes) as Box<dyn Read>)
    };
    let result = reader.stream(
        Sequential::new(&mut &*bytes, bytes.len() as u64)
            .with_reopen(&reopen)
            .with_head(4096),
    );
    (result, reopened.get())
}

/// Moves an ELF file's section table 2 MiB further, so that it is too large to be held whole.
fn enlarged(mut elf: Vec<u8>) -> Vec<u8> {
    let table = u64::from_le_bytes(elf[40..48].try_into().unwrap()) as usize;
    elf[40..48].copy_from_slice(&(table as u64 + (2 << 20)).to_le_bytes());
    [&elf[..table], &vec![0; 2 << 20], &elf[table..]].concat()
}

#[test]
fn a_large_library_is_streamed_in_one_pass() {
    for fixture in [
        "plain.so",
        "mixed.so",
        "program",
        "kpack-host.so",
        "embedded.so",
    ] {
        for reader in [Reader::new(), Reader::new().with_kernels()] {
            let expected = reader.parse(&bytes(fixture));
            assert_eq!(
                stream(reader, &enlarged(bytes(fixture))),
                (expected, 0),
                "{fixture}"
            );
        }
    }
}

#[test]
fn a_stream_goes_back_for_a_table_that_it_did_not_keep() {
    let elf = enlarged(bytes("plain.so"));
    let reopen = || Ok(Box::new(&elf[..]) as Box<dyn Read>);
    let read =
        Reader::new().stream(Sequential::new(&mut &elf[..], elf.len() as u64).with_reopen(&reopen));
    assert_eq!(read, Reader::new().parse(&elf));
    assert!(
        Reader::new()
            .stream(Sequential::new(&mut &elf[..], elf.len() as u64))
            .is_err()
    );
}

#[test]
fn what_fuzzing_found_is_streamed_as_it_is_parsed() {
    for entry in std::fs::read_dir(testkit::root().join("fixtures/fuzzed/binary")).unwrap() {
        let path = entry.unwrap().path();
        let file = [std::fs::read(&path).unwrap(), vec![0; 1 << 20]].concat();
        for reader in [Reader::new(), Reader::new().with_kernels()] {
            assert_eq!(
                stream(reader, &file).0.ok(),
                reader.parse(&file).ok(),
                "{path:?}"
            );
        }
    }
}

#[test]
fn a_file_cut_anywhere_is_never_read_as_whole() {
    for fixture in FIXTURES {
        let whole = bytes(fixture);
        for len in (9..whole.len()).step_by(7) {
            let read = Reader::new().parse(&whole[..len]);
            assert!(!matches!(read, Ok(Some(_))), "{fixture} cut to {len} bytes");
        }
    }
}

#[test]
fn lying_fields_are_named() {
    let (bundle, ccob) = (bytes("plain.bundle"), bytes("ccob3.bundle"));
    let patched = |file: &[u8], offset: usize, value: &[u8]| {
        let mut file = file.to_vec();
        file[offset..offset + value.len()].copy_from_slice(value);
        file
    };
    let id = memchr::memmem::find(&bundle, b"gfx1100").unwrap();
    let library = bytes("mixed.so");
    let second = memchr::memmem::find(&library, b"__CLANG_OFFLOAD_BUNDLE__").unwrap();
    for (file, cause) in [
        (
            patched(&bundle, 24, &[0xff; 8]),
            "claims 18446744073709551615 entries",
        ),
        (patched(&bundle, 32, &[0xff; 8]), "an entry ends at byte"),
        (
            patched(&bundle, 48, &[0xff; 4]),
            "id claims 4294967295 bytes",
        ),
        (
            patched(&bundle, id, b"gfx1101"),
            "the entry for gfx1101: it holds code for gfx1100",
        ),
        (
            patched(&ccob, 8, &[0xff; 8]),
            "the compressed data ends at byte",
        ),
        (
            patched(&ccob, 16, &1000u64.to_le_bytes()),
            "an entry ends at byte",
        ),
        (patched(&ccob, 32, b"junk"), "Unknown frame descriptor"),
        (
            patched(&library, second, b"junk"),
            "section .hip_fatbin: the bundle at byte",
        ),
        (
            enlarged(patched(&library, second, b"junk")),
            "section .hip_fatbin: the bundle at byte",
        ),
        (
            patched(&bytes("no-sections.so"), second + 24, &[0xff; 8]),
            "entries",
        ),
        (
            patched(&library, 60, &[0xf0, 0xfe]),
            "the section table ends at byte",
        ),
        (
            patched(&bytes("attention.aks2"), 8, &[4]),
            "the aks2 directory ends at byte",
        ),
        (
            patched(&bytes("torch_gfx942.kpack"), 64, &[1]),
            "names code object 1 of 1",
        ),
    ] {
        for error in [
            Reader::new().parse(&file).unwrap_err(),
            stream(Reader::new(), &file).0.unwrap_err(),
        ] {
            assert_eq!(error.kind(), ErrorKind::Damaged, "{error}");
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
    let error = Reader::new()
        .parse(&patched(&bytes("attention.aks2"), 8, &[0xff; 4]))
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}

#[test]
fn a_later_bundle_that_lies_is_caught_too() {
    let mut bundle = bytes("plain.bundle");
    bundle.resize(bundle.len().next_multiple_of(4096), 0);
    let id = memchr::memmem::find(&bundle, b"hipv4-amdgcn-amd-amdhsa--gfx90a").unwrap();
    // The entry's offset, and the last letter of its processor.
    for (place, value) in [(id - 24, 8), (id + 30, b'8')] {
        let mut second = bundle.clone();
        second[place] = value;
        assert!(
            Reader::new()
                .parse(&[&bundle[..], &second].concat())
                .is_err()
        );
    }
    assert_eq!(
        Reader::new()
            .parse(&bundle.repeat(2))
            .unwrap()
            .unwrap()
            .code_objects()
            .count(),
        6
    );
}

#[test]
fn a_file_that_shrinks_meanwhile_is_an_error() -> io::Result<()> {
    let dir = tempfile::tempdir()?;
    let path = testkit::write(dir.path(), "lib.so", bytes("plain.so"));
    let file = std::fs::File::options().read(true).write(true).open(path)?;
    let len = file.metadata()?.len();
    file.set_len(len / 2)?;
    let error = Reader::new()
        .read_at(Positional::new(&file, len))
        .unwrap_err();
    assert_eq!(error.to_string(), "the file shrank while it was being read");
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(942), failure_persistence: None, ..Default::default() })]

    /// Most of a file is padding, so the edits go beside bytes that are not zero.
    #[test]
    fn mutants_never_panic_and_read_alike_as_a_stream(
        fixture in prop::sample::select(FIXTURES),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..8usize, prop_oneof![Just(0), Just(0xff), any::<u8>()], 1..=8usize), 1..6),
        (kernels, large) in (any::<bool>(), prop::bool::weighted(0.1)),
    ) {
        let mut file = bytes(fixture);
        let used: Vec<_> = (0..file.len()).filter(|&index| file[index] != 0).collect();
        if large && ["plain.so", "mixed.so", "program"].contains(&fixture) {
            file = enlarged(file);
        }
        for (place, shift, value, run) in edits {
            file.iter_mut().skip(place.get(&used) + shift).take(run).for_each(|byte| *byte = value);
        }
        let reader = if kernels { Reader::new().with_kernels() } else { Reader::new() };
        if let (Ok(seeking), Ok(streaming)) = (reader.parse(&file), stream(reader, &file).0) {
            seeking.iter().flat_map(Binary::code_objects).flat_map(|it| it.kernels()).flatten().for_each(|it| drop(it.demangled_name()));
            prop_assert_eq!(seeking, streaming);
        }
    }
}

#[test]
fn xlas_list_is_read_from_a_stream_as_from_a_file() {
    const SOURCE: &str = r#"
        struct view { unsigned long size; const char *text; };
        const struct view list[] = {{6, "gfx942"}, {7, "gfx1030"}, {8, "gfx11-xy"}, {7, "gfx1200"}};
        const char message[] = "The supported AMDGPU versions are", name[] = "librocblas.so";"#;
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("xla.c"), SOURCE).unwrap();
    let mut cc = std::process::Command::new("cc");
    cc.args([
        "-shared",
        "-fPIC",
        "-o",
        "xla.so",
        "xla.c",
        "-Wl,--no-as-needed",
    ]);
    cc.arg(testkit::fixture("libamdhip64.so.7"))
        .current_dir(&folder);
    assert!(cc.status().unwrap().success());

    let file = std::fs::read(folder.path().join("xla.so")).unwrap();
    let binary = Reader::new().parse(&file).unwrap().unwrap();
    let list = binary.clues().xla.iter().flatten().map(|it| it.as_str());
    assert_eq!(Vec::from_iter(list), ["gfx942", "gfx1030", "gfx1200"]);
    assert_eq!(
        stream(Reader::new(), &enlarged(file)),
        (Ok(Some(binary)), 0)
    );
}
