//! The wordings of errors, grouped by what they mean. Adding one is adding a row; its example is its test.

mod access;
mod build;
mod components;
mod desktop;
mod driver;
mod failures;
mod fixes;
mod frameworks;
mod graphs;
mod install;
mod kernels;
mod language;
mod miopen;
mod mismatches;
mod models;
mod multi_gpu;
mod rows;
mod serving;
mod setup;
mod shapes;
mod sources;
#[cfg(test)]
mod tests;
mod toolchain;
mod tools;
mod zluda;

use rocmkit_compat::Code;
pub(crate) use rows::{Group, Maker, Meaning, Rank, Signature};

pub(crate) fn groups() -> impl Iterator<Item = &'static Group> {
    let tables = [
        kernels::GROUPS,
        setup::GROUPS,
        build::GROUPS,
        access::GROUPS,
        desktop::GROUPS,
        driver::GROUPS,
        failures::GROUPS,
        frameworks::GROUPS,
        graphs::GROUPS,
        zluda::GROUPS,
        install::GROUPS,
        miopen::GROUPS,
        mismatches::GROUPS,
        multi_gpu::GROUPS,
        serving::GROUPS,
        toolchain::GROUPS,
        language::GROUPS,
        models::GROUPS,
        tools::GROUPS,
        components::GROUPS,
        shapes::GROUPS,
    ];
    tables.into_iter().flatten()
}

pub(crate) fn all() -> impl Iterator<Item = (&'static Group, &'static Signature)> {
    groups().flat_map(|group| {
        group
            .signatures
            .iter()
            .map(move |signature| (group, signature))
    })
}

/// Every wording that is known.
pub fn wordings() -> impl Iterator<Item = Wording> {
    all().map(|(group, signature)| Wording {
        code: group.code,
        text: signature.wording,
        source: signature.source,
    })
}

/// A message that is looked for in logs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wording {
    /// The finding that it leads to, unless the rest of the log points elsewhere.
    pub code: Code,
    /// The message.
    pub text: &'static str,
    /// Where it was taken from.
    pub source: &'static str,
}
