//! SHA-256, as indexes and registries write it.

use ring::digest::{Digest, SHA256};

use crate::address::Address;
use crate::error::{Error, Result};

pub(crate) fn hexadecimal(digest: Digest) -> String {
    String::from_iter(digest.as_ref().iter().map(|it| format!("{it:02x}")))
}

/// The SHA-256 of some bytes, in hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    hexadecimal(ring::digest::digest(&SHA256, bytes))
}

/// Fails if `address` states another hash than `found`.
pub(crate) fn verify(address: &Address, found: &str) -> Result<()> {
    match address.sha256().filter(|it| it != found) {
        Some(stated) => Err(Error::new(
            address,
            format!("its SHA-256 is {found}, and should be {stated}"),
        )),
        None => Ok(()),
    }
}
