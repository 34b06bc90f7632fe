//! The containers of GPU code, a module per format.

pub(crate) mod aks2;
pub(crate) mod bundle;
pub(crate) mod carve;
pub(crate) mod ccob;
pub(crate) mod code_object;
pub(crate) mod entry_id;
pub(crate) mod fat_binary;
pub(crate) mod kpack;
pub(crate) mod mention;
pub(crate) mod offload_binary;

use crate::error::{Error, Result};

/// Decodes the MessagePack value at the start of `bytes`.
fn message_pack<'a, T: serde::Deserialize<'a>>(bytes: &'a [u8], what: &str) -> Result<T> {
    let mut decoder = rmp_serde::Deserializer::from_read_ref(bytes);
    decoder.set_max_depth(32);
    T::deserialize(&mut decoder)
        .map_err(|error| Error::damaged(error).within(format_args!("{what} is malformed")))
}
