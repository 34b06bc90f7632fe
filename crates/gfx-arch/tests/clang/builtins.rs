//! Which builtins really compile, through the back end: `__has_builtin` claims some that do not.

use gfx_arch::{Capability, DataType, Facts, MatrixCores, MatrixInstruction, Processor};

use crate::compiler::Clang;

/// `A` converts to whatever a builtin's parameter is, so that only constants need spelling out.
const PRELUDE: &str = "
struct Any { void *p; template <class T> __attribute__((always_inline)) operator T() const { return *(volatile T *)p; } };
template <class T> __attribute__((always_inline)) inline void keep(void *p, T value) { *(volatile T *)p = value; }
using half2 = _Float16 __attribute__((ext_vector_type(2)));
using short2 = short __attribute__((ext_vector_type(2)));
template <class T> using global = T __attribute__((address_space(1))) *;
void f(void *p) { Any A{p};";

/// For each capability, calls of which at least one compiles exactly where it is present.
const INSTRUCTIONS: &[(Capability, &[&str])] = &[
    (Capability::DotF16, &["fdot2(A, A, A, 0)"]),
    (Capability::DotBf16, &["fdot2_f32_bf16(A, A, A, 0)"]),
    (
        Capability::DotI8,
        &["sdot4(A, A, A, 0)", "sudot4(1, A, 1, A, A, 0)"],
    ),
    (Capability::DotFp8, &["dot4_f32_fp8_fp8(A, A, A)"]),
    (
        Capability::AtomicPkF16,
        &["global_atomic_fadd_v2f16((global<half2>)p, *(half2 *)p)"],
    ),
    (
        Capability::AtomicPkBf16,
        &["global_atomic_fadd_v2bf16((global<short2>)p, *(short2 *)p)"],
    ),
    (
        Capability::DppBroadcast,
        &["update_dpp(*(int *)p, *(int *)p, 0x142, 15, 15, 0)"],
    ),
    (Capability::Permlane64, &["permlane64(*(int *)p)"]),
    (Capability::Bf16Trans, &["tanh_bf16(*(__bf16 *)p)"]),
    // It gained an argument in clang 23.
    (
        Capability::Tdm,
        &[
            "tensor_load_to_lds(A, A, A, A, 0), 0",
            "tensor_load_to_lds(A, A, A, A, A, 0), 0",
        ],
    ),
];

fn call(instruction: &MatrixInstruction) -> String {
    let name = instruction.builtin();
    let integer = instruction.accumulator() == DataType::I32;
    let half = matches!(instruction.accumulator(), DataType::F16 | DataType::Bf16);
    let arguments = match instruction.input() {
        DataType::F8F6F4 if name.starts_with("mfma") => "A, A, A, 0, 0, 0, A, 0, A",
        _ if name.starts_with("mfma") => "A, A, A, 0, 0, 0",
        _ if name.contains("_w32") && integer => "1, A, 1, A, A, 0",
        _ if name.ends_with("_w32") && half => "A, A, A, 0",
        _ if name.contains("_w32") => "A, A, A",
        DataType::F8F6F4 => "0, A, 0, A, 0, A",
        DataType::Fp8 => "A, A, 0, A, 0, 0",
        _ if integer => "1, A, 1, A, A, 0, 0",
        _ => "0, A, 0, A, 0, A, 0, 0",
    };
    format!("{name}({arguments})")
}

/// The calls that compile to machine code.
fn compiling<'a>(clang: &Clang, target: Processor, calls: &[&'a str]) -> Vec<&'a str> {
    if calls.is_empty() {
        return Vec::new();
    }
    let lines: String = calls
        .iter()
        .map(|call| format!("keep(p, (__builtin_amdgcn_{call}));\n"))
        .collect();
    let source = format!("{PRELUDE}\n#line 1\n{lines}}}");
    let Err(errors) = clang.cpp(target.as_str(), &["-c", "-O1"], &source) else {
        return calls.to_vec();
    };
    let refused = |line: usize| {
        errors
            .lines()
            .any(|it| it.starts_with(&format!("<stdin>:{line}:")) && it.contains("error:"))
    };
    let rest: Vec<_> = (1..)
        .zip(calls)
        .filter(|(line, _)| !refused(*line))
        .map(|(_, it)| *it)
        .collect();
    if rest.len() < calls.len() {
        compiling(clang, target, &rest)
    } else if calls.len() == 1 {
        Vec::new()
    } else {
        // The back end stops at its first error, and names no line.
        let (first, second) = calls.split_at(calls.len() / 2);
        [
            compiling(clang, target, first),
            compiling(clang, target, second),
        ]
        .concat()
    }
}

fn matrix_calls(facts: &Facts) -> impl Iterator<Item = String> {
    facts
        .matrix()
        .into_iter()
        .flat_map(MatrixCores::instructions)
        .map(call)
}

pub(crate) fn check(clang: &Clang, facts: &Facts) -> Vec<String> {
    let mut every: Vec<_> = Processor::known()
        .filter_map(Processor::facts)
        .flat_map(matrix_calls)
        .collect();
    every.sort();
    every.dedup();
    let others = INSTRUCTIONS.iter().flat_map(|(_, calls)| *calls).copied();
    let calls: Vec<_> = every.iter().map(String::as_str).chain(others).collect();
    let compiled = compiling(clang, facts.processor(), &calls);

    let listed: Vec<_> = matrix_calls(facts).collect();
    let matrix = every.iter().map(|it| {
        (
            it.as_str(),
            listed.contains(it),
            compiled.contains(&it.as_str()),
        )
    });
    let others = INSTRUCTIONS.iter().map(|(capability, calls)| {
        (
            capability.name(),
            facts.has(*capability),
            calls.iter().any(|it| compiled.contains(it)),
        )
    });
    matrix
        .chain(others)
        .filter(|(_, listed, compiles)| listed != compiles)
        .map(|(what, listed, compiles)| format!("{what}: listed {listed}, compiles {compiles}"))
        .collect()
}
