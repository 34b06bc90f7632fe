//! What a release's HIP runtime does with a machine's GPUs, its variables and a bundle.

use gfx_arch::Processor;
use rocm_version::RocmVersion;

use crate::fact::{Answer, Basis, Fact, tabled};
use crate::names::holds;
use crate::rows::{Behaviour, Format, Lookup};
use crate::tables::runtimes::{BEHAVIOURS, LOOKUP_GAPS};

impl From<Format> for Behaviour {
    fn from(format: Format) -> Self {
        Self::Loads(format)
    }
}

impl Behaviour {
    /// Whether the runtime of `rocm` behaves so.
    pub fn of(self, rocm: RocmVersion) -> Fact {
        let rocm = match (self, tabled(rocm)) {
            (Self::Loads(format), _) => return format.loads_on(rocm),
            (_, Err(why)) => return Fact::unknown(why),
            (_, Ok(rocm)) => rocm,
        };
        if let Self::Finds(lookup, processor) = self {
            return finds(lookup, processor, rocm);
        }
        let mut rows = BEHAVIOURS
            .iter()
            .filter(|row| row.behaviours.contains(&self) && row.span.touches(rocm));
        match (rows.next(), rows.next()) {
            (Some(row), None) => row.fact,
            (Some(_), Some(_)) => Fact::unknown("it changes between the patch releases; name one"),
            (None, _) => Fact::unknown("this release's behaviour is not in the tables"),
        }
    }
}

fn finds(lookup: Lookup, processor: Processor, rocm: RocmVersion) -> Fact {
    let mut gaps = LOOKUP_GAPS.iter().filter(|row| row.lookup == lookup);
    gaps.find(|row| holds(row.processors, processor) && row.span.touches(rocm))
        .map_or(Fact::new(Answer::Yes, Basis::Primary, "", ""), |it| it.fact)
}
