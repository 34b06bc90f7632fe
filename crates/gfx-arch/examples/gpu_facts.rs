//! Says what a GPU can do, and whether a build covers it. The argument is a name, target or PCI id.

#![allow(clippy::print_stdout)]

use gfx_arch::{Capability, Gpu, ParseError, TargetList, emit};

fn main() -> Result<(), ParseError> {
    let name = std::env::args().nth(1);
    let gpu: Gpu = name.as_deref().unwrap_or("RX 9070 XT").parse()?;
    match gpu.processor().facts() {
        Some(facts) => println!("{gpu}: {}, wave{}", facts.family(), facts.wave_size()),
        None => println!("{gpu} is newer than this crate's tables"),
    }

    let list: TargetList = "gfx906 gfx942 gfx1100 gfx12-generic".parse()?;
    let build = list.filter(&[&Capability::Matrix]);
    for remark in build.dropped() {
        println!("dropped {remark}");
    }
    println!("clang flags: {}", emit::flags(build.kept()).join(" "));
    println!("covers this GPU: {}", build.kept().covers(gpu.target()));
    Ok(())
}
