#![doc = include_str!("../README.md")]

pub mod build;
mod capability;
mod data;
pub mod emit;
mod error;
mod facts;
mod family;
mod gpu;
mod index;
mod list;
mod matrix;
mod occupancy;
mod overrides;
mod pasted;
mod processor;
mod product;
#[cfg(feature = "serde")]
mod serde_impls;
mod short_name;
mod suggest;
mod target_id;
mod version;

pub use capability::Capability;
pub use error::{ParseError, ParseErrorKind};
pub use facts::{Facts, Fp8};
pub use family::Family;
pub use gpu::Gpu;
pub use list::{Allow, Decision, Filter, Filtered, ListParser, Remark, TargetList};
pub use matrix::{DataType, MatrixCores, MatrixInstruction, MatrixKind};
pub use occupancy::{KernelUsage, Limit, Occupancy};
pub use overrides::{Override, Safety};
pub use processor::Processor;
pub use product::Product;
pub use suggest::closest;
pub use target_id::{Feature, Fit, Setting, TargetId};
pub use version::GfxVersion;
