#![doc = include_str!("../README.md")]

// The hidden modules and fields are what the command line words its text from. They are no promise:
// others read the same facts from an answer's serialised form.

mod answer;
#[doc(hidden)]
pub mod check;
#[doc(hidden)]
pub mod codes;
#[doc(hidden)]
pub mod devices;
mod doctor;
mod error;
mod explain;
#[doc(hidden)]
pub mod find;
#[doc(hidden)]
pub mod fleet;
#[doc(hidden)]
pub mod gpu;
#[doc(hidden)]
pub mod inspect;
#[doc(hidden)]
pub mod installs;
mod lint;
#[doc(hidden)]
pub mod list;
#[doc(hidden)]
pub mod matrix;
#[doc(hidden)]
pub mod selftest;
mod snapshot;
mod targets;
mod version;

pub use answer::{Answer, Outcome};
pub use check::{Check, CheckQuery, check};
pub use codes::{CodeEntry, Codes, code, codes};
pub use devices::{Devices, DevicesQuery, devices};
pub use doctor::{Diagnosis, DoctorQuery, doctor};
pub use error::Error;
pub use explain::{Explainer, Explanation, explain};
pub use gpu::{Gpus, gpu};
pub use inspect::{InspectQuery, Inspection, inspect};
pub use installs::{Installs, installs};
pub use lint::{Lint, lint};
pub use list::ListSource;
pub use matrix::{Matrix, MatrixQuery, matrix};
pub use rocmkit_scan::MachineSpec;
pub use snapshot::{snapshot, snapshot_with_names};
pub use targets::{Syntax, Targets, TargetsQuery, targets};
pub use version::{VersionMeaning, version};
pub use {gfx_arch, rocm_version, rocmkit_compat, rocmkit_lint, rocmkit_scan, rocmkit_smi};
