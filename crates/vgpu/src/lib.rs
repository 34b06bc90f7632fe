//! A virtual AMD GPU under the real HIP runtime, as `rocmkit run` uses it.
//!
//! A [`Session`] writes the files that the kernel driver would show, and starts programs with a
//! library preloaded. In such a program that library answers the driver's calls, and
//! `rocmkit-sim` runs the kernels.
//!
//! ```no_run
//! use rocmkit_vgpu::{Gpu, Kernels, Session};
//!
//! let library = std::fs::read("target/release/librocmkit_preload.so")?;
//! let gpu = Gpu::named("gfx1100".parse()?)?;
//! let session = Session::new(&[gpu], Kernels::Run, &library)?;
//! session.command("rocminfo").status()?;
//! assert!(session.report()?.faults.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg(target_os = "linux")]

#[doc(hidden)]
#[allow(unsafe_code)]
pub mod driver;
mod machine;
mod report;
mod session;
mod system;
mod topology;

pub use machine::{Gpu, Kernels, NotAGpu};
pub use report::{Fault, Report};
pub use session::Session;
