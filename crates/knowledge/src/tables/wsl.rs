//! How each release reaches the GPU under WSL. The GPUs that it takes are in `tiers`.

use crate::rows::WslBridge::{self, ByDefault, Either, OnRequest, SpecialRuntime};
use crate::span::{Span, span};

/// The releases that have no runtime for WSL.
pub(crate) const BEFORE_WSL: (Span, &str) = (
    span("-6.1.2"),
    "invoke-ai/InvokeAI#6535; ROCm/legacy-rocm-build#3402",
);

pub(crate) const BRIDGE_SOURCE: &str = "ROCm/librocdxg README.md@021a477ae05; ROCm/TheRock RELEASES.md@0070a9f1e9e; microsoft/WSL#40464";

pub(crate) const BRIDGES: &[(Span, WslBridge)] = &[
    (span("-7.0"), SpecialRuntime),
    (span("7.1-7.2"), Either),
    (span("7.9-7.12"), OnRequest),
    (span("7.13-"), ByDefault),
];
