//! Prints the ROCm releases whose rocBLAS has kernels for a GPU: `rocblas_releases gfx1151`.

#![allow(clippy::print_stdout)]

use rocmkit_knowledge::{Component, Os, describe_lines};

fn main() {
    let gpu = std::env::args().nth(1).unwrap_or("gfx1151".to_owned());
    match Component::Rocblas
        .lines_covering(&gpu, Os::Linux)
        .as_slice()
    {
        [] => println!("no known rocBLAS has kernels for {gpu}"),
        lines => println!("{gpu}: ROCm {}", describe_lines(lines)),
    }
}
