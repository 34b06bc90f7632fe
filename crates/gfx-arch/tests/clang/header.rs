//! The generated header, as C, C++ and HIP.

use std::process::Command;

use gfx_arch::emit::{self, Prefix};
use gfx_arch::{Capability, Processor, TargetId, TargetList};

use crate::compiler::{Clang, numbers_after};

const STRICT: [&str; 5] = ["-Wall", "-Wextra", "-Wpedantic", "-Wundef", "-Werror"];
const HIP: [&str; 5] = ["-x", "hip", "-std=c++17", "-nogpuinc", "-nogpulib"];

/// Writes the headers into a folder, since a compiler warns of unused functions in its main file.
fn headers(lists: &[(&str, &str)]) -> (tempfile::TempDir, String) {
    let dir = tempfile::tempdir().unwrap();
    let mut includes = String::new();
    for (prefix, list) in lists {
        let text = emit::header(&list.parse().unwrap(), &prefix.parse::<Prefix>().unwrap());
        let path = testkit::write(dir.path(), &format!("{prefix}.h"), text);
        includes += &format!("#include \"{}\"\n", path.display());
    }
    (dir, includes)
}

/// The wave size macro must be the one that clang gives the kernel, and the others the table's.
pub(crate) fn check_device_macros(clang: &Clang) {
    let (_dir, include) = headers(&[("rocmkit", "gfx90a")]);
    for facts in clang.share() {
        let has = |capability| u32::from(facts.has(capability));
        let source = format!(
            "{include}
            #if ROCMKIT_HAS_MFMA != {} || ROCMKIT_HAS_WMMA != {} || !ROCMKIT_TARGET_KNOWN
            #error wrong matrix cores
            #endif
            static_assert(ROCMKIT_MFMA_GENERATION + ROCMKIT_WMMA_GENERATION == {}, \"\");
            static_assert(ROCMKIT_HAS_FP8_FNUZ == {} && ROCMKIT_HAS_WIDE_BPERMUTE == {}, \"\");
            static_assert(ROCMKIT_LDS_BYTES == {} && ROCMKIT_GFX_MAJOR == {}, \"\");
            __attribute__((global)) void k() {{ asm volatile(\"; macro: %c0\" :: \"n\"(ROCMKIT_WAVE_SIZE)); }}",
            has(Capability::Mfma),
            has(Capability::Wmma),
            facts.matrix().map_or(0, |it| it.generation()) * has(Capability::Matrix),
            has(Capability::Fp8Fnuz),
            has(Capability::WideBpermute),
            facts.lds_bytes().unwrap(),
            facts.processor().major().unwrap(),
        );
        let wide = ["-mwavefrontsize64", "-DROCMKIT_WAVE64"];
        let modes: &[&[&str]] = if facts.wave_sizes().len() > 1 {
            &[&[], &wide]
        } else {
            &[&wide[1..]]
        };
        for mode in modes {
            let context = format!("{} {mode:?}", facts.processor());
            let assembly =
                clang.hip_assembly(facts.processor(), &[&STRICT[..], mode].concat(), &source);
            let assembly = assembly.unwrap_or_else(|errors| panic!("{context}: {errors}"));
            let real = numbers_after(&assembly, ".wavefront_size:");
            assert_eq!(
                (real.len(), &real),
                (1, &numbers_after(&assembly, "; macro:")),
                "{context}"
            );
        }
    }

    let unknown = ["-U__gfx90a__"];
    let gfx90a = Processor::from_static("gfx90a");
    let claims_nothing =
        format!("{include}static_assert(!ROCMKIT_TARGET_KNOWN && !ROCMKIT_HAS_MFMA, \"\");");
    clang
        .hip_assembly(gfx90a, &unknown, &claims_nothing)
        .unwrap();
    let errors = clang.hip_assembly(
        gfx90a,
        &unknown,
        &format!("{include}int w = ROCMKIT_WAVE_SIZE;"),
    );
    assert!(errors.unwrap_err().contains("wave_size_is_not_known"));
}

pub(crate) fn check_host_misuse(clang: &Clang) {
    let (_dir, include) = headers(&[("rocmkit", "gfx90a;gfx1100")]);
    let both = [
        "--offload-arch=gfx90a",
        "--offload-arch=gfx1100",
        "-fsyntax-only",
    ];
    let hip = [&HIP[..], &both].concat();
    let in_a_kernel = format!(
        "{include}
        template <int N> __attribute__((device)) int lanes() {{ return N + ROCMKIT_WAVE_SIZE; }}
        __attribute__((global)) void k(int *out) {{
            __attribute__((shared)) int lds[ROCMKIT_WAVE_SIZE];
            if constexpr (ROCMKIT_HAS_MFMA) *out = lds[lanes<ROCMKIT_WAVE_SIZE>() / 4];
        }}
        #if ROCMKIT_DEVICE_PASS
        #if ROCMKIT_HAS_WMMA && ROCMKIT_WAVE_SIZE != 32
        #error
        #endif
        #endif
        int launch(const char *name) {{ return rocmkit_wave_size(name); }}\n"
    );
    // Standard input can be read only once, and here there are three passes.
    let file = tempfile::NamedTempFile::new().unwrap();
    let passes = |args: &[&str], source: &str| {
        std::fs::write(&file, source).unwrap();
        clang.run(
            &[args, &["-include", file.path().to_str().unwrap()]].concat(),
            "",
        )
    };
    passes(&[&hip[..], &STRICT].concat(), &in_a_kernel).unwrap();

    let (c, cpp) = (["-x", "c", "-fsyntax-only"], ["-x", "c++", "-fsyntax-only"]);
    let anywhere = [
        "int f(void) { return ROCMKIT_WAVE_SIZE; }",
        "int f(void) { return ROCMKIT_HAS_FP8; }",
        "enum { WAVE = ROCMKIT_WAVE_SIZE };",
        "#if ROCMKIT_HAS_MFMA\n#endif",
        "#if ROCMKIT_WAVE_SIZE == 64\n#endif",
    ];
    let in_cpp = [
        "constexpr int wave = ROCMKIT_WAVE_SIZE;",
        "template <int> void g(); void f() { g<ROCMKIT_WAVE_SIZE>(); }",
    ];
    let languages: [(&[&str], &[&str]); 3] = [(&c, &[]), (&cpp, &in_cpp), (&hip, &in_cpp)];
    for (args, more) in languages {
        for misuse in anywhere.iter().chain(more) {
            let outcome = passes(args, &format!("{include}{misuse}\n"));
            let errors = outcome.expect_err(&format!("{args:?} accepts {misuse}"));
            assert!(errors.contains("rocmkit_device_code_only"), "{errors}");
        }
    }
}

pub(crate) fn check_host_functions(clang: &Clang) {
    let lists = [
        (
            "plain",
            "gfx90a:xnack-;gfx942:sramecc+:xnack+;gfx906:sramecc-;gfx1250;gfx1400",
        ),
        (
            "generic",
            "gfx9-4-generic:xnack+;gfx11-generic;gfx1250-strict",
        ),
        ("spirv", "amdgcnspirv"),
    ];
    let (dir, includes) = headers(&lists);
    let source = format!(
        "{includes}#include <stdio.h>
        #define PRINT(target) printf(\"%s;\", target);
        int main(int argc, char **argv) {{
            PLAIN_FOR_EACH_TARGET(PRINT)
            printf(\" %s %d\\n\", GENERIC_TARGETS, GENERIC_TARGET_COUNT);
            for (int i = 1; i <= argc; ++i) {{
                const char *name = argv[i];
                printf(\"%d %d %d %d\\n\", plain_covers(name), generic_covers(name), spirv_covers(name), plain_wave_size(name));
            }}
            return 0;
        }}\n"
    );

    let features = [
        "",
        ":xnack-",
        ":xnack+",
        ":sramecc+:xnack-",
        ":sramecc+:xnack+",
        ":sramecc-:xnack+",
    ];
    let processors = Processor::known().chain(["gfx1400", "gfx1155"].map(Processor::from_static));
    let spellings = processors.flat_map(|it| features.map(|features| format!("{it}{features}")));
    let devices: Vec<_> = spellings
        .filter_map(|it| TargetId::parse_checked(&it).ok())
        .collect();
    let mut expected = format!("{}; {} 3\n", lists[0].1, lists[1].1);
    for device in &devices {
        for (_, list) in lists {
            expected += if list.parse::<TargetList>().unwrap().covers(*device) {
                "1 "
            } else {
                "0 "
            };
        }
        expected += &format!(
            "{}\n",
            device.processor().facts().map_or(0, |it| it.wave_size())
        );
    }
    let malformed = ["gfx90", "gfx90aa", "gfx90a gfx90c", "gfx1250-", "", "sm_80"];
    // The last line is for the null pointer that ends argv.
    expected += &("0 0 1 0\n".repeat(4) + &"0 0 0 0\n".repeat(3));

    let program = dir.path().join("program");
    for language in [["-x", "c", "-std=c99"], ["-x", "c++", "-std=c++11"]] {
        let args = [&language[..], &STRICT, &["-o", program.to_str().unwrap()]].concat();
        clang.run(&args, &source).unwrap();
        let names = devices.iter().map(TargetId::to_string);
        let output = Command::new(&program)
            .args(names)
            .args(malformed)
            .output()
            .unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
    }
}
