//! `rocmkit matrix`.

mod labels;
mod markdown;
mod text;

use anyhow::ensure;
use rocm_version::{ReleaseLine, RocmVersion, Status};
use rocmkit_compat::knowledge::{self, Cell, KnownIssue, Os};
use serde_json::{Map, Value, json};

use crate::machine::Gpus;
use crate::ui::{Exit, Ui};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only these targets, product names or PCI ids
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    gpu: Vec<Gpus>,
    /// Only these ROCm releases
    #[arg(long, value_name = "VERSION", value_delimiter = ',')]
    rocm: Vec<RocmVersion>,
    /// The operating system
    #[arg(long, default_value = "linux")]
    os: System,
    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum System {
    Linux,
    Windows,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    #[value(alias = "md")]
    Markdown,
    Json,
}

/// The part of the support matrix that was asked for.
struct Matrix {
    os: Os,
    targets: Vec<String>,
    releases: Vec<RocmVersion>,
    /// Whether `--gpu` or `--rocm` narrowed it enough to show each cell in full.
    narrowed: bool,
}

impl Matrix {
    fn cells(&self) -> impl Iterator<Item = (&str, RocmVersion, Cell)> {
        self.targets.iter().flat_map(|target| {
            self.releases.iter().map(|&release| {
                (
                    target.as_str(),
                    release,
                    Cell::new(target, release, self.os),
                )
            })
        })
    }

    /// The issues of any cell, in the order of their table.
    fn issues(&self) -> Vec<&'static KnownIssue> {
        let ids: Vec<_> = self
            .cells()
            .flat_map(|(_, _, cell)| cell.issues().to_vec())
            .map(KnownIssue::id)
            .collect();
        KnownIssue::all()
            .iter()
            .filter(|issue| ids.contains(&issue.id()))
            .collect()
    }
}

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Exit> {
    for release in &args.rocm {
        let known = knowledge::describe_lines(&ReleaseLine::all().collect::<Vec<_>>());
        ensure!(
            release.status() != Status::NeverExisted,
            "there is no ROCm {release}; `rocmkit matrix` lists the releases"
        );
        ensure!(
            release.status() != Status::OlderThanKnown,
            "ROCm {release} is older than the known releases, {known}"
        );
    }
    let os = match args.os {
        System::Linux => Os::Linux,
        System::Windows => Os::Windows,
    };
    let mut matrix = Matrix {
        os,
        targets: Vec::new(),
        releases: args.rocm.clone(),
        narrowed: !args.gpu.is_empty() || !args.rocm.is_empty(),
    };
    for processor in args
        .gpu
        .iter()
        .flat_map(Gpus::iter)
        .map(|it| it.processor())
    {
        // A generic target stands for its members.
        for name in processor
            .members()
            .chain((!processor.is_generic()).then_some(processor))
            .map(|it| it.to_string())
        {
            if !matrix.targets.contains(&name) {
                matrix.targets.push(name);
            }
        }
    }
    if args.gpu.is_empty() {
        matrix.targets = knowledge::processors(os)
            .into_iter()
            .map(str::to_owned)
            .collect();
    }
    if args.rocm.is_empty() {
        matrix.releases = ReleaseLine::all().map(ReleaseLine::version).collect();
    }
    matrix.releases.sort();
    matrix.releases.dedup();

    match args.format {
        _ if ui.wants_json() => ui.json(&to_json(&matrix))?,
        Format::Json => ui.json(&to_json(&matrix))?,
        Format::Markdown => markdown::print(&matrix, ui),
        Format::Text => text::print(&matrix, ui),
    }
    Ok(Exit::Yes)
}

fn to_json(matrix: &Matrix) -> Value {
    let cell = |(target, release, cell): (&str, RocmVersion, Cell)| {
        let components: Map<_, _> = cell
            .components()
            .iter()
            .map(|(component, fact)| {
                (
                    component.name().to_lowercase().replace(' ', "_"),
                    json!(fact),
                )
            })
            .collect();
        json!({
            "target": target,
            "release": release,
            "tier": cell.support().tier(),
            "basis": cell.support().basis(),
            "note": cell.support().note(),
            "source": cell.support().source(),
            "assumed": cell.assumed_from().is_some(),
            "assumed_from": cell.assumed_from(),
            "components": components,
            "issues": cell.issues().iter().map(|issue| issue.id()).collect::<Vec<_>>(),
        })
    };
    json!({
        "os": if matrix.os == Os::Windows { "windows" } else { "linux" },
        "targets": matrix.targets,
        "releases": matrix.releases,
        "cells": matrix.cells().map(cell).collect::<Vec<_>>(),
        "issues": matrix.issues(),
    })
}
