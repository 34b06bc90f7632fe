//! HIP kernels that are right on wave32 and wave64, and their launcher.
//!
//! The crate builds with Rust alone. `libamdhip64` is opened at run time, and each kernel is
//! compiled for the actual device on first use and cached on disk.
//!
//! ```no_run
//! use rocmkit_kernels::{Hip, softmax};
//!
//! let stream = Hip::load()?.device(0)?.stream()?;
//! let x = stream.upload(&[1.0f32, 1.0, 0.0, f32::NEG_INFINITY])?;
//! let mut y = stream.zeros(4)?;
//! softmax(&stream, x.slice().rows(2, 2)?, y.slice_mut().rows(2, 2)?)?;
//! assert_eq!(stream.download(y.slice())?, [0.5, 0.5, 1.0, 0.0]);
//! # Ok::<(), rocmkit_kernels::Error>(())
//! ```

mod compile;
mod contents;
mod element;
mod error;
mod hip;
pub mod matrix;
mod rowwise;
mod source;
pub mod suite;

pub use compile::{Cached, Clang, CompileTarget, Compiler, DEFAULT_TARGETS, Program};
pub use element::{Element, Plain};
pub use error::{Error, Result};
pub use gfx_arch::{self, Processor, TargetId};
pub use half::{bf16, f16};
pub use hip::{
    Arguments, Buffer, Device, Event, Geometry, Hip, Hiprtc, Kernel, Module, Slice, SliceMut,
    Stream,
};
pub use rowwise::{
    Rows, RowsMut, argmax, max, rms_norm, rms_norm_in_place, softmax, softmax_in_place, sum,
};
pub use source::KernelSource;
