//! The crate's public API over hand-made trees, real captures, real libraries and hardware.

mod faults;
mod libraries;
mod listing;
mod loading;
mod metrics;
mod needs_captures;
mod needs_gpu;
mod order;
mod peaks;
mod recording;

use std::path::Path;

use rocmkit_smi::{Smi, Variables};
use tempfile::TempDir;
use testkit::sysfs::{Gpu, write_machine};

fn machine(gpus: &[Gpu]) -> TempDir {
    let root = TempDir::new().unwrap();
    write_machine(root.path(), gpus);
    root
}

fn open_with(root: &Path, variables: &[(&str, &str)]) -> Smi {
    let variables = Variables::from_iter(variables.iter().copied());
    Smi::options()
        .root(root)
        .variables(variables)
        .open()
        .unwrap()
}

fn open(root: &Path) -> Smi {
    open_with(root, &[])
}

/// Replaces text in a file of a tree.
#[track_caller]
fn edit(root: &Path, path: &str, from: &str, to: &str) {
    let text = std::fs::read_to_string(root.join(path)).unwrap();
    assert!(text.contains(from), "{from} is not in {path}");
    testkit::write(root, path, text.replace(from, to));
}
