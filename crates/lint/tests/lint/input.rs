//! Awkward files and trees.

use proptest::prelude::*;
use rocmkit_lint::{Error, Linter};

use crate::{check, run, summary};

const FAULT: &str = "// größe\nconstexpr int n = warpSize;\n";

#[test]
fn ignored_files_are_skipped_without_a_repository() {
    check(&[
        (".gitignore", "build/\n*.gen.hip\n!kept.gen.hip"),
        ("build/a.hip", FAULT),
        ("src/a.gen.hip", FAULT),
        (".git/a.hip", FAULT),
        (
            "src/kept.gen.hip",
            "constexpr int n = warpSize; //~ error warp-size-constant",
        ),
    ]);
}

#[test]
fn encodings_and_line_ends() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let variants = |text: &str| {
        [
            format!("\u{feff}{text}").into_bytes(),
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            text.chars().map(|letter| letter as u8).collect(),
            utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
            utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
        ]
    };
    for (source, script) in variants(FAULT)
        .into_iter()
        .zip(variants("# größe\nGPU_TARGETS=gfx924\n"))
    {
        let report = run(&Linter::new(), &[("a.hip", source), ("b.sh", script)]);
        assert_eq!(
            summary(&report),
            [
                "a.hip:2 error warp-size-constant",
                "b.sh:2 error target-typo"
            ]
        );
        assert_eq!(
            report.findings()[0].excerpt().unwrap().text(),
            "constexpr int n = warpSize;"
        );
    }
}

#[test]
fn utf16_without_a_mark_is_named_and_not_read() {
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let source: Vec<_> = FAULT.encode_utf16().flat_map(bytes).collect();
        let report = run(&Linter::new(), &[("a.hip", source)]);
        assert_eq!(summary(&report), ["a.hip:0 warning file-not-read"]);
        assert!(report.findings()[0].message().contains("save it as UTF-8"));
    }
}

#[test]
fn binary_files_are_skipped() {
    let report = run(&Linter::new(), &[("a.h", format!("\x7fELF\0\0\n{FAULT}"))]);
    assert_eq!((report.files(), report.findings().len()), (0, 0));
}

#[test]
fn a_long_line_gives_a_short_excerpt() {
    let filler = "int é = 1; ".repeat(50_000);
    let report = run(
        &Linter::new(),
        &[(
            "a.hip",
            format!("{filler}constexpr int n = warpSize; {filler}"),
        )],
    );
    let excerpt = report.findings()[0].excerpt().unwrap();
    assert_eq!(&excerpt.text()[excerpt.span()], "warpSize");
    assert!(excerpt.text().len() < 300);
}

#[test]
fn deep_nesting_and_include_cycles_end() {
    let deep = format!(
        "#if {}\n#endif\n{}{}",
        "(!".repeat(50_000),
        "#if A\n{(".repeat(20_000),
        "\nconstexpr int n = warpSize;"
    );
    let files = [
        ("deep.hip", deep),
        (
            "a.h",
            "#include \"b.h\"\n#define A (B + warpSize)".to_owned(),
        ),
        ("b.h", "#include \"a.h\"\n#define B A".to_owned()),
        ("c.hip", "#include \"b.h\"\nconstexpr int n = B;".to_owned()),
        (
            "CMakeLists.txt",
            format!("if({} a.cu {}", "NOT ".repeat(50_000), "(".repeat(50_000)),
        ),
    ];
    assert!(
        summary(&run(&Linter::new(), &files))
            .contains(&"c.hip:2 error warp-size-constant".to_owned())
    );
}

#[test]
fn a_huge_file_is_named_and_not_read() {
    let report = run(&Linter::new(), &[("data.h", vec![b' '; 33 << 20])]);
    assert_eq!(summary(&report), ["data.h:0 warning file-not-read"]);
}

#[cfg(unix)]
#[test]
fn links_and_pipes_are_not_followed() {
    let (root, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    std::os::unix::fs::symlink(
        testkit::write(outside.path(), "a.hip", FAULT),
        root.path().join("a.hip"),
    )
    .unwrap();
    std::os::unix::fs::symlink(".", root.path().join("loop")).unwrap();
    let pipe = root.path().join("pipe.hip");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(Linter::new().run(root.path()).unwrap().files(), 0);
    assert!(matches!(Linter::new().run(&pipe), Err(Error::Read { .. })));
}

#[test]
fn one_file_can_be_the_root() {
    let root = tempfile::tempdir().unwrap();
    let report = Linter::new()
        .run(testkit::write(root.path(), "a.hip", FAULT))
        .unwrap();
    assert_eq!(summary(&report), ["a.hip:2 error warp-size-constant"]);
}

const PIECES: &[&str] = &[
    "warpSize",
    "constexpr ",
    "int ",
    "#if ",
    "#else",
    "#endif",
    "#define ",
    "#include ",
    "defined",
    "template",
    "__GFX9__",
    "WARP_SIZE",
    "64",
    "return ",
    "__shfl_sync",
    "mask",
    "USE_ROCM",
    "gcnArch",
    "R\"",
    "<<<",
    "/*",
    "//",
    "\"\"\"",
    "#[[",
    "gfx942",
    "gfx1",
    "SUPPORTED_ARCHS",
    "\"7.2\"",
    " MATCHES ",
    " if ",
    " else ",
    "HIP_VERSION",
    "hipPointerAttribute_t ",
    "static_assert",
    "struct ",
    "{% if %}",
    "{{",
    "F(a,b)",
    "gfx90a:",
    "GPU_TARGETS",
    "default",
    "set(",
    "if(",
    "else(",
    "a.cu",
    "rocm_smi64",
    "rocm-6.4",
    "FROM ",
    "${",
    "- ",
    "é",
    "\u{a0}",
    "\n",
    "\n",
    "\r\n",
    " ",
    " ",
    "\\",
    "\"",
    "'",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "<",
    ">",
    ";",
    ",",
    "=",
    ":",
    "#",
    ".",
];

proptest! {
    #[test]
    fn no_text_makes_it_panic(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..80)) {
        let text = pieces.concat();
        let names = ["a.hip", "Dockerfile", "a.yml", "CMakeLists.txt", "CMakePresets.json", "a.sh", "setup.py", "Makefile", "p/a.py", "a.cu", "a.pyx"];
        for finding in run(&Linter::new(), &names.map(|name| (name, &text))).findings() {
            let excerpt = finding.excerpt().unwrap();
            prop_assert!(excerpt.text().get(excerpt.span()).is_some());
        }
    }
}
