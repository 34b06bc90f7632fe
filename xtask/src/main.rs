//! Builds, generated code, tests and benchmarks of the workspace.

fn main() {}
