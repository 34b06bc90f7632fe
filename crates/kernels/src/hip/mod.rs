//! ROCm's libraries, opened at run time, in three layers: generated bindings (`sys`), calls that
//! return a `Result` (`api`), and the types that own what those calls make.

#![allow(unsafe_code)]

mod api;
mod device;
mod event;
mod launch;
mod library;
mod memory;
mod module;
mod rtc;
mod runtime;
mod stream;
mod sys;

pub use device::Device;
pub use event::Event;
pub use launch::{Arguments, Geometry};
pub use memory::{Buffer, Slice, SliceMut};
pub use module::{Kernel, Module};
pub use rtc::Hiprtc;
pub use runtime::Hip;
pub use stream::Stream;
