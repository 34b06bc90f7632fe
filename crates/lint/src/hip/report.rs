//! Puts the faults of HIP source into words.

use std::collections::{HashMap, HashSet};

use rocm_version::{ReleaseLine, RocmVersion};
use rocmkit_finding::{Code, Finding, Severity};

use super::fault::{Fault, Use};
use super::{SourceFile, removed};
use crate::codes;
use crate::text::Document;

const ASK_THE_DEVICE: &str =
    "read `warpSize` from `hipGetDeviceProperties`, or use `hipDeviceAttributeWarpSize`";
const CHOOSE_BY_TARGET: &str = "in device code, take the wave size from the header of \
    `rocmkit targets --emit header`; on the host, ask the device";

/// An error, unless the release asked about still has the thing.
fn since(release: ReleaseLine, rocm: Option<RocmVersion>) -> Severity {
    if rocm.is_some_and(|rocm| rocm.line() < release) {
        Severity::Warning
    } else {
        Severity::Error
    }
}

/// Most installs still have the library, so this is an error only for a release that does not.
pub(crate) fn rocm_smi_finding(subject: &str, rocm: Option<RocmVersion>) -> Finding {
    let severity = if rocm.is_some() {
        since(removed::ROCM_SMI, rocm)
    } else {
        Severity::Warning
    };
    let message = format!(
        "{subject} ROCm SMI, which ROCm {} no longer ships",
        removed::ROCM_SMI
    );
    Finding::new(codes::LINKS_ROCM_SMI, severity, message).with_fix(
        "port it to AMD SMI (`libamd_smi`, `amd_smi/amdsmi.h`), and link only one of the two",
    )
}

pub(super) struct Reporter<'a> {
    files: &'a [SourceFile],
    rocm: Option<RocmVersion>,
    documents: HashMap<usize, Document>,
    /// A line gets one finding of each code.
    reported: HashSet<(usize, usize, Code)>,
}

impl<'a> Reporter<'a> {
    pub(super) fn new(files: &'a [SourceFile], rocm: Option<RocmVersion>) -> Self {
        Self {
            files,
            rocm,
            documents: HashMap::new(),
            reported: HashSet::new(),
        }
    }

    fn document(&mut self, file: usize) -> &Document {
        self.documents
            .entry(file)
            .or_insert_with(|| self.files[file].document())
    }

    /// A fault that is in `doubt` makes a note.
    pub(super) fn finding(
        &mut self,
        file: usize,
        at: usize,
        fault: &Fault,
        doubt: Option<String>,
    ) -> Option<Finding> {
        let mut finding = describe(fault, self.rocm);
        if let Some(doubt) = doubt {
            finding = finding
                .with_severity(Severity::Note)
                .with_evidence(format!("in doubt: {doubt}"));
        }
        let line = self.document(file).line_of(at);
        if !self.reported.insert((file, line, finding.code())) {
            return None;
        }
        if let Some(used) = fault.wave_size()
            && let Some(defined) = used.symbol.at
        {
            let position = self
                .document(used.symbol.file.unwrap_or(file))
                .position(defined);
            let from = if matches!(fault, Fault::PerTargetOnHost(_)) {
                "the target's wave size"
            } else {
                "`warpSize`"
            };
            finding =
                finding.with_evidence(format!("`{}` comes from {from} at {position}", used.name));
        }
        let (document, span) = (self.document(file), at..at + fault.name().len());
        // The file is read a second time here, and may have changed since.
        document.text.get(span.clone())?;
        document.place(finding, span)
    }
}

fn describe(fault: &Fault, rocm: Option<RocmVersion>) -> Finding {
    let (constant, wavefront) = (removed::CONSTANT_WARP_SIZE, removed::WAVEFRONT_MACRO);
    match fault {
        Fault::ConstantWarpSize(Use { name, place, .. }) => Finding::new(
            codes::WARP_SIZE_CONSTANT,
            since(constant, rocm),
            format!("`{name}` is used in {place}, but `warpSize` is not a constant from ROCm {constant}"),
        )
        .with_fix(CHOOSE_BY_TARGET),
        Fault::WarpSizeOnHost(Use { name, place, .. }) => Finding::error(
            codes::HOST_WAVE_SIZE,
            format!("`{name}` is used in {place}, but the host does not know `warpSize`"),
        )
        .with_evidence(format!("before ROCm {constant} the host gets 64 even for a wave32 GPU; later it is for device code only"))
        .with_fix(ASK_THE_DEVICE),
        Fault::PerTargetOnHost(Use { name, place, .. }) => Finding::error(
            codes::HOST_WAVE_SIZE,
            format!("`{name}` is used in {place}, but its value is chosen for each target"),
        )
        .with_evidence("the host is compiled once, with no target macro, so it gets one value for wave32 and wave64 GPUs")
        .with_fix(ASK_THE_DEVICE),
        Fault::WavefrontMacro { name, in_condition } => {
            let effect = if *in_condition { ", so this `#if` reads it as 0" } else { "" };
            let message = format!("`{name}` is not defined from ROCm {wavefront}{effect}");
            Finding::new(codes::WAVEFRONT_SIZE_MACRO, since(wavefront, rocm), message).with_fix(CHOOSE_BY_TARGET)
        }
        Fault::WavefrontTest(name) => Finding::warning(
            codes::WAVEFRONT_SIZE_MACRO,
            format!("`{name}` is not defined from ROCm {wavefront}, so every target takes the same branch"),
        )
        .with_fix(CHOOSE_BY_TARGET),
        Fault::NarrowMask(name) | Fault::ImportedMask { call: name, .. } => {
            Finding::error(codes::LANE_MASK_32, format!("`{name}` gets a 32-bit lane mask, and HIP takes only 64 bits"))
                .with_fix("make the mask an `unsigned long long`, such as `~0ull` for all lanes")
        }
        Fault::TruncatedMask(name) => Finding::warning(
            codes::LANE_MASK_32,
            format!("the result of `{name}` is cut to 32 bits, which loses half the lanes of a wave64 GPU"),
        )
        .with_fix("keep it in an `unsigned long long`, and count it with `__popcll` or `__ffsll`"),
        Fault::Removed(api) => Finding::new(
            codes::REMOVED_API,
            since(api.removed_in, rocm),
            format!("`{}` was removed in ROCm {}", api.name, api.removed_in),
        )
        .with_evidence(format!("source: {}", api.source))
        .with_fix(format!("use {}", api.instead)),
        Fault::RocmSmi => rocm_smi_finding("this file includes", rocm),
    }
}
