//! A benchmark's subject: reads PATH once, and judges it on COUNT machines made from SNAPSHOT.
//!
//! The machines go through every product. Every other one keeps the snapshot's ROCm, and the rest go
//! through every release. Each is read from the file anew.

#![allow(clippy::print_stdout)]

use gfx_arch::{Gpu, Product};
use rocm_version::ReleaseLine;
use rocmkit_compat::Verdict;
use rocmkit_scan::{Checker, MachineSpec};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [path, snapshot, count] = &arguments[..] else {
        return Err("usage: fleet PATH SNAPSHOT COUNT".into());
    };
    let gpus: Vec<Gpu> = Product::all()
        .iter()
        .filter_map(|it| it.name().parse().ok())
        .collect();
    let releases: Vec<_> = ReleaseLine::all().collect();
    let checker = Checker::new().with_paths([path]);
    let mut running = 0;
    for index in 0..count.parse()? {
        let mut machine = MachineSpec::snapshot(snapshot).with_gpus([gpus[index % gpus.len()]]);
        if index % 2 == 1 {
            machine = machine.with_rocm(releases[index / 2 % releases.len()].version());
        }
        running += usize::from(checker.judge(&machine.read()?).verdict() == Verdict::Yes);
    }
    println!("it runs on {running} of {count}");
    Ok(())
}
