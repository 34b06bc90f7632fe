#![doc = include_str!("../README.md")]

mod address;
mod client;
mod digest;
mod error;
mod logins;
mod registry;
mod remote;
mod routes;

pub use address::{Address, without_credentials};
pub use client::{Client, Page};
pub use digest::sha256;
pub use error::Error;
pub use registry::{Blob, Image};
pub use remote::Remote;
