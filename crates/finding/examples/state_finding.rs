//! Declares a finding code, and prints a finding of that kind.

#![allow(clippy::print_stdout)]

use rocmkit_finding::{Code, Finding};

const TOO_HOT: Code = Code::new("too-hot", "The GPU is throttling. Check its fans.");

fn main() {
    let finding = Finding::warning(TOO_HOT, "the GPU is at 105 °C");
    let (severity, code) = (finding.severity(), finding.code());
    println!("{severity}[{code}]: {}", finding.message());
}
