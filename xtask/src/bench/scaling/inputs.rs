//! Writes so many of a kind into the shell's folder. All GPU code covers gfx942, and not gfx1201.

use std::fs;

use anyhow::Result;
use testkit::elf::{Code, Library};
use xshell::{Shell, cmd};

const SITE: &str = "input/lib/python3.12/site-packages";

fn copy(sh: &Shell, fixture: &str, path: String) -> Result<()> {
    Ok(sh.write_file(path, fs::read(testkit::fixture(fixture))?)?)
}

fn describe(sh: &Shell, site: &str, name: &str, more: &str) -> Result<()> {
    let metadata = format!("Name: {name}\nVersion: 1\n{more}");
    Ok(sh.write_file(format!("{site}/{name}-1.dist-info/METADATA"), metadata)?)
}

fn zip(sh: &Shell, folder: &str, archive: &str) -> Result<()> {
    let _cwd = sh.push_dir(folder);
    Ok(cmd!(sh, "zip -qr1 ../{archive} .").quiet().run()?)
}

pub(super) fn bundles(sh: &Shell, count: usize) -> Result<()> {
    let mut bundle = fs::read(testkit::fixture("plain.bundle"))?;
    bundle.resize(bundle.len().next_multiple_of(4096), 0);
    Ok(sh.write_file("input", bundle.repeat(count))?)
}

pub(super) fn wheel(sh: &Shell, count: usize) -> Result<()> {
    describe(sh, "tree", "a", "")?;
    (0..count).try_for_each(|n| copy(sh, "plain.so", format!("tree/a/lib{n}.so")))?;
    zip(sh, "tree", "input.whl")
}

pub(super) fn wheels(sh: &Shell, count: usize) -> Result<()> {
    (0..count).try_for_each(|n| {
        let name = format!("p{n}");
        describe(sh, &name, &name, "")?;
        copy(sh, "plain.so", format!("{name}/{name}/lib{n}.so"))?;
        zip(sh, &name, &format!("input{n}.whl"))
    })
}

pub(super) fn venv(sh: &Shell, count: usize) -> Result<()> {
    (0..count).try_for_each(|n| {
        describe(sh, SITE, &format!("p{n}"), "")?;
        copy(sh, "plain.so", format!("{SITE}/p{n}/lib{n}.so"))
    })
}

pub(super) fn image(sh: &Shell, count: usize) -> Result<()> {
    (0..count).try_for_each(|n| copy(sh, "v5.hsaco", format!("tree/app/{n}.hsaco")))?;
    let manifest = r#"[{"Config": "blobs/s/c", "Layers": ["blobs/s/1", "blobs/s/2"]}]"#;
    sh.write_file("manifest.json", manifest)?;
    sh.write_file("blobs/s/c", "{}")?;
    let script = "for n in 1 2; do tar -C tree -cf blobs/s/$n .; done
                  tar -cf input manifest.json blobs";
    Ok(cmd!(sh, "sh -ec {script}").quiet().run()?)
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

pub(super) fn log(sh: &Shell, count: usize) -> Result<()> {
    let line = |n| format!("[rank{n}] gfx1100, ROCm 7.2: HIP error: invalid device function");
    Ok(sh.write_file("input", lines(count, line))?)
}

pub(super) fn sources(sh: &Shell, count: usize) -> Result<()> {
    sh.write_file("wave.h", "#define WAVE warpSize\n")?;
    let text = "#include \"wave.h\"\nconstexpr int n = 256 / WAVE;\n";
    Ok((0..count).try_for_each(|n| sh.write_file(format!("{}/{n}.hip", n / 50), text))?)
}

pub(super) fn workflow(sh: &Shell, count: usize) -> Result<()> {
    let job = |n| format!("  job{n}:\n    env:\n      GPU_TARGETS: gfx90a;gfx942");
    Ok(sh.write_file("ci.yml", format!("jobs:\n{}", lines(count, job)))?)
}

pub(super) fn config(sh: &Shell, count: usize) -> Result<()> {
    let list = |n| format!("[lists.list{n}]\ntargets = 'gfx90a;gfx942'\nneeds = ['rocblas']");
    Ok(sh.write_file("rocmkit.toml", lines(count, list))?)
}

/// A library with code for `processor` that needs HIP and `needs`.
fn library(processor: &str, needs: &[&str], runpath: Option<&str>) -> Vec<u8> {
    let code = Code::Machine {
        processor: processor.to_owned(),
        machine: if processor == "gfx942" { 0x4c } else { 0x41 },
    };
    let needs = needs.iter().chain(&["libamdhip64.so.7"]);
    let library = Library {
        needs: needs.map(ToString::to_string).collect(),
        runpath: runpath.map(str::to_owned),
        bundles: vec![vec![code]],
        ..Library::default()
    };
    library.bytes()
}

pub(super) fn chain(sh: &Shell, count: usize) -> Result<()> {
    Ok((0..count).try_for_each(|n| {
        let next = format!("libc{}.so", n + 1);
        let needs = Vec::from_iter((n + 1 < count).then_some(&*next));
        sh.write_file(
            format!("input/lib/libc{n}.so"),
            library("gfx942", &needs, Some("$ORIGIN")),
        )
    })?)
}

/// The chain grows with them.
pub(super) fn extensions(sh: &Shell, count: usize) -> Result<()> {
    chain(sh, count / 10)?;
    let extension = library("gfx942", &["libc0.so"], Some("$ORIGIN/../lib"));
    Ok((0..count).try_for_each(|n| sh.write_file(format!("input/ext/e{n}.so"), &extension))?)
}

pub(super) fn alternatives(sh: &Shell, count: usize) -> Result<()> {
    for target in ["gfx942", "gfx1100"] {
        let module = library(target, &[], None);
        (0..count).try_for_each(|n| sh.write_file(format!("input/m{n}/{target}/k.so"), &module))?;
    }
    Ok(())
}

pub(super) fn namesakes(sh: &Shell, count: usize) -> Result<()> {
    let user = library("gfx942", &["libb.so"], Some("$ORIGIN"));
    let used = library("gfx942", &[], None);
    Ok((0..count).try_for_each(|n| {
        sh.write_file(format!("input/d{n}/liba.so"), &user)?;
        sh.write_file(format!("input/d{n}/libb.so"), &used)
    })?)
}

/// No run path leads to them.
pub(super) fn opened_by_hand(sh: &Shell, count: usize) -> Result<()> {
    let (user, used) = (
        library("gfx942", &["libb.so"], None),
        library("gfx942", &[], None),
    );
    (0..count).try_for_each(|n| {
        describe(sh, SITE, &format!("p{n}"), "")?;
        sh.write_file(format!("{SITE}/p{n}/a.so"), &user)?;
        Ok(sh.write_file(format!("{SITE}/p{n}/lib/libb.so"), &used)?)
    })
}

fn torch(sh: &Shell, site: &str) -> Result<()> {
    describe(sh, site, "torch", "")?;
    let version = "__version__ = '1+rocm7.2'\nhip = '7.2.26015'\n";
    sh.write_file(format!("{site}/torch/version.py"), version)?;
    let code = library("gfx942", &[], None);
    Ok(sh.write_file(format!("{site}/torch/lib/libtorch_hip.so"), code)?)
}

fn torch_user(sh: &Shell, site: &str, name: &str) -> Result<()> {
    describe(sh, site, name, "Requires-Dist: torch>=1\n")?;
    let code = library("gfx942", &["libtorch_hip.so", "librocblas.so.5"], None);
    Ok(sh.write_file(format!("{site}/{name}/_C.so"), code)?)
}

pub(super) fn torch_users(sh: &Shell, count: usize) -> Result<()> {
    torch(sh, SITE)?;
    (0..count).try_for_each(|n| torch_user(sh, SITE, &format!("p{n}")))
}

pub(super) fn venvs(sh: &Shell, count: usize) -> Result<()> {
    (0..count).try_for_each(|n| {
        let site = format!("input/v{n}/lib/python3.12/site-packages");
        torch(sh, &site)?;
        torch_user(sh, &site, "p")
    })
}

/// Each brings HIP and rocBLAS, with a folder of kernels.
pub(super) fn applications(sh: &Shell, count: usize) -> Result<()> {
    let code = library("gfx942", &["librocblas.so.5"], Some("$ORIGIN"));
    (0..count).try_for_each(|n| {
        sh.write_file(format!("input/a{n}/app.so"), &code)?;
        for name in ["libamdhip64.so.7", "librocblas.so.5"] {
            copy(sh, name, format!("input/a{n}/{name}"))?;
        }
        let kernels = format!("input/a{n}/rocblas/library");
        sh.write_file(format!("{kernels}/TensileLibrary_lazy_gfx942.dat"), "index")?;
        copy(
            sh,
            "v5.hsaco",
            format!("{kernels}/Kernels.so-000-gfx942.hsaco"),
        )
    })
}
