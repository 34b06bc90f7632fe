#![doc = include_str!("../README.md")]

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
