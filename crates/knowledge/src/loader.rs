//! Which containers and kinds of GPU code each release can load.

use rocm_version::RocmVersion;

use crate::fact::{Fact, tabled};
use crate::rows::Format;
use crate::tables::formats::FORMATS;

impl Format {
    /// Whether `rocm` loads it.
    pub fn loads_on(self, rocm: RocmVersion) -> Fact {
        let rocm = match tabled(rocm) {
            Ok(rocm) => rocm,
            Err(why) => return Fact::unknown(why),
        };
        let mut rows = FORMATS
            .iter()
            .filter(|row| row.format == self && row.span.touches(rocm));
        match (rows.next(), rows.next()) {
            (Some(row), None) => row.fact,
            (Some(_), Some(_)) => Fact::unknown("it changes between the patch releases; name one"),
            (None, _) => Fact::unknown("this version of the format is not in the tables"),
        }
    }
}
