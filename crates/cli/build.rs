//! Links the release binary at a fixed address on Linux.
//!
//! Its tables and its dependencies' hold some 27,000 pointers. In a position-independent executable
//! the loader rewrites them all at every start, which takes longer than most commands do. The heap,
//! the stack and the shared libraries are still placed at random.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |name, value| env::var(name).is_ok_and(|found| found == value);
    if is("PROFILE", "release") && is("TARGET", "x86_64-unknown-linux-gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
