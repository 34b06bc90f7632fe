//! `explain` names the GPU and the build that the other commands name.

use gfx_arch::{Product, TargetId};
use rocmkit_api::MachineSpec;
use tempfile::TempDir;

use crate::ask::{self, Said, gpus};
use crate::host::{HIP, STRANGER, library};
use crate::tally::Tally;

#[test]
fn on_the_name_of_a_gpu() {
    let mut tally = Tally::default();
    for product in Product::all() {
        let words = Vec::from_iter(product.name().split(' '));
        let endings = (0..words.len()).map(|first| words[first..].join(" "));
        for name in endings.flat_map(|it| [it.to_lowercase(), it.replace(' ', ""), it]) {
            let is_model = |test: fn(&u8) -> bool| name.as_bytes().iter().any(test);
            let (Ok(answer), true) = (rocmkit_api::gpu(Some(&name)), is_model(u8::is_ascii_digit))
            else {
                continue;
            };
            tally.case(&name);
            let target = serde_json::to_value(answer).unwrap()["target"].take();
            let target = target.as_str().unwrap();
            let said = ask::explain(
                &format!("Running on {name}\nHIP error: invalid device function\n"),
                None,
            );
            let is_named = said.findings[0].message().contains(target);
            tally.meet("a bare number", !is_model(u8::is_ascii_alphabetic));
            tally.same(
                "gpu and explain",
                is_model(u8::is_ascii_alphabetic),
                is_named,
                (target, &said),
            );
        }
    }
    tally.finish(100, &["a bare number: false"]);
}

#[test]
fn on_the_build_to_install() {
    let (mut tally, scratch) = (Tally::default(), TempDir::new().unwrap());
    let metadata = "Name: torch\nVersion: 2.11.0\n";
    testkit::write(scratch.path(), "torch-2.11.0.dist-info/METADATA", metadata);
    let file = library(&[HIP], &[&[STRANGER]]).bytes();
    testkit::write(scratch.path(), "torch/lib/libtorch_hip.so", file);
    let build = |said: &Said| {
        let mut lines = said.findings.iter().flat_map(|it| it.evidence());
        lines
            .find(|it| it.contains(", with ROCm ") || it.starts_with("no published build"))
            .cloned()
    };
    for gpu in gpus().filter(|&it| it != STRANGER) {
        tally.case(gpu.to_string());
        let machine = MachineSpec::default().with_gpus([TargetId::new(gpu).into()]);
        let check = ask::check(scratch.path(), &machine);
        let log = "File \"/venv/site-packages/torch/nn/modules/linear.py\", line 1\nRuntimeError: HIP error: invalid device function\n";
        let explain = ask::explain(log, Some(&machine));
        let named = build(&check);
        tally.meet(
            "a build is named",
            named.as_ref().map(|it| it.contains(", with ROCm ")),
        );
        tally.same(
            "check and explain",
            named,
            build(&explain),
            (&check, &explain),
        );
    }
    tally.finish(
        5,
        &[
            "a build is named: Some(true)",
            "a build is named: Some(false)",
        ],
    );
}
