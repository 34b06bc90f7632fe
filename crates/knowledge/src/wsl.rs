//! ROCm under WSL, where the GPU is reached through the Windows driver.

use gfx_arch::Processor;
use rocm_version::RocmVersion;

use crate::fact::{Answer, Basis, Fact, tabled};
use crate::platform::{Os, Platform};
use crate::rows::{Support, WslBridge};
use crate::tables::wsl::{BEFORE_WSL, BRIDGES};

impl WslBridge {
    /// The start of the bridge's file names.
    pub const LIBRARY: &str = "librocdxg.so";

    /// The variable that has the runtime look for `/dev/dxg`.
    pub const VARIABLE: &str = "HSA_ENABLE_DXG_DETECTION";

    /// The public source of the rows.
    pub const SOURCE: &str = crate::tables::wsl::BRIDGE_SOURCE;

    /// The bridge of `rocm`.
    pub fn of(rocm: RocmVersion) -> Self {
        let row = BRIDGES.iter().find(|(span, _)| span.touches(rocm));
        row.map_or(Self::ByDefault, |&(_, bridge)| bridge)
    }
}

/// Whether `rocm` finds `processor` under WSL. Unlike on Linux, a GPU that AMD does not list is
/// usually not seen at all.
#[doc(hidden)]
pub fn runs_under_wsl(processor: Processor, rocm: RocmVersion) -> Fact {
    let (before, source) = BEFORE_WSL;
    let first = "ROCm 6.1.3 is the first release that runs under WSL";
    match before.holds(tabled(rocm).unwrap_or(rocm)) {
        Answer::Yes => return Fact::new(Answer::No, Basis::Secondary, first, source),
        Answer::Unknown => return Fact::new(Answer::Unknown, Basis::Secondary, first, source),
        Answer::No => {}
    }
    let support = Support::on(processor, rocm, &Platform::new(Os::Linux).with_wsl());
    let (answer, note) = match support.tier().is_official() {
        Some(true) => (Answer::Yes, support.note()),
        Some(false) => (
            Answer::Unknown,
            Some("under WSL the runtime usually does not see a GPU that AMD does not list"),
        ),
        None => (Answer::Unknown, support.note()),
    };
    let source = support.source().unwrap_or_default();
    Fact::new(answer, support.basis(), note.unwrap_or_default(), source)
}
