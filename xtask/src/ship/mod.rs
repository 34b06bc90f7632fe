//! What users get, built and then tried from outside the checkout.

pub(crate) mod crates;
pub(crate) mod dist;
mod prebuilt;
mod trial;
pub(crate) mod wheel;
