//! Softmax of two rows on the first GPU.

#![allow(clippy::print_stdout, clippy::print_stderr)]

use std::process::ExitCode;

use rocmkit_kernels::{Error, Hip, Result, softmax};

fn run() -> Result<Vec<f32>> {
    let stream = Hip::load()?.device(0)?.stream()?;
    let x = stream.upload(&[1.0, 1.0, 0.0, f32::NEG_INFINITY])?;
    let mut y = stream.zeros(4)?;
    softmax(&stream, x.slice().rows(2, 2)?, y.slice_mut().rows(2, 2)?)?;
    stream.download(y.slice())
}

fn main() -> ExitCode {
    match run() {
        Ok(y) => println!("{y:?}"),
        Err(absent @ (Error::LibraryNotFound { .. } | Error::NoDevice)) => {
            println!("this machine has no ROCm or no AMD GPU: {absent}");
        }
        Err(error) => {
            eprintln!("error: {error}");
            if let Some(hint) = error.hint() {
                eprintln!("hint: {hint}");
            }
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
