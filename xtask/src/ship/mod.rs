//! What users get, built and then tried from outside the checkout.

pub(crate) mod capi;
pub(crate) mod crates;
pub(crate) mod dist;
mod machines;
mod prebuilt;
pub(crate) mod python;
mod trial;
pub(crate) mod wheel;
