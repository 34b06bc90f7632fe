//! `check` and `doctor` agree on a machine.

use gfx_arch::TargetId;
use rocmkit_compat::{Finding, Verdict};
use testkit::elf::Library;

use crate::ask::{self, Said, gpus, with_releases};
use crate::host::{HIP, Host, ROCBLAS, soname};
use crate::software::app;
use crate::tally::{Tally, sample, seeds};

#[test]
fn on_an_install() {
    let mut tally = Tally::default();
    for seed in seeds(90) {
        let mut host = Host::random(seed);
        // With two installs, a program may load another than the one that `doctor` examines.
        if host.folders.len() != 1 {
            continue;
        }
        if seed % 8 == 0 {
            host.set("ROCBLAS_TENSILE_LIBPATH", "/opt/rocm/lib/hipblaslt/library");
        }
        tally.case(host.describe());
        let (gpu, machine) = (host.tree.gpu, host.spec());
        let [plain, blas] = [&[HIP][..], &[HIP, ROCBLAS]].map(|needs| {
            ask::check(
                &app(host.outside(), &[gpu], needs, host.rocm).unwrap(),
                &machine,
            )
        });
        let doctor = ask::doctor(&machine);

        let is_damaged = doctor
            .of("unreadable")
            .any(|it| it.message().contains("HIP runtime"));
        tally.meet("damaged", is_damaged);
        let causes = [
            "unreadable",
            "missing-library",
            "library-not-found",
            "no-rocm",
        ];
        // An install that is only off the loader's path is whole.
        let is_lost = |it: &Finding| !it.fix().is_some_and(|it| it.starts_with("export LD_"));
        let fails = |said: &Said| causes.iter().any(|it| said.of(it).any(is_lost));
        tally.same(
            "HIP loads",
            is_damaged || doctor.has("no-rocm"),
            fails(&plain),
            (&doctor, &plain),
        );
        if fails(&plain) {
            continue;
        }
        let codes = ["gpu-newer-than-rocm", "unsupported-gpu"];
        tally.same(
            "support",
            plain.messages(&codes),
            doctor.messages(&codes),
            (),
        );

        let is_praised = doctor
            .sound
            .iter()
            .any(|it| it.starts_with("rocBLAS has kernels"));
        // An install need not have rocBLAS, but one that it has must load.
        let rocblas = host
            .tree
            .at(&host.folders[0])
            .join(soname(ROCBLAS, host.rocm).unwrap());
        let is_broken = rocblas.exists() && fails(&blas);
        tally.meet("rocBLAS is broken", is_broken);
        tally.same(
            "rocBLAS loads",
            is_broken,
            doctor.has("unreadable"),
            (&doctor, &blas),
        );
        if fails(&blas) {
            tally.require("no praise for it otherwise", !is_praised, (&doctor, &blas));
            continue;
        }
        let kernels = blas.grade("rocblas-no-kernels");
        tally.meet("kernels", kernels);
        tally.same(
            "kernels: check and doctor",
            kernels,
            doctor.grade("rocblas-no-kernels"),
            (&blas, &doctor),
        );
        tally.same(
            "kernels: doctor's praise",
            kernels == Verdict::Yes,
            is_praised,
            &doctor,
        );
    }
    tally.finish(
        3,
        &[
            "damaged: true",
            "rocBLAS is broken: true",
            "kernels: Yes",
            "kernels: No",
        ],
    );
}

#[test]
fn under_wsl() {
    let mut tally = Tally::default();
    let radeons = gpus().filter(|it| it.major() >= Some(11));
    let mut cases = sample(with_releases(gpus()), 40);
    cases.extend(sample(with_releases(radeons), 90));
    for ((gpu, rocm), seed) in cases.into_iter().zip(seeds(130)) {
        let mut host = Host::wsl(gpu).with_runtime(rocm);
        let [has_bridge, is_asked, is_named] = [3, 4, 24].map(|bits| seed & bits != 0);
        has_bridge.then(|| {
            host.tree
                .write("opt/rocm/lib/librocdxg.so", Library::default().bytes())
        });
        is_asked.then(|| host.set("HSA_ENABLE_DXG_DETECTION", 1));
        tally.case(format!(
            "{} {rocm}, bridge: {has_bridge}, named: {is_named}",
            host.describe()
        ));
        let machine = host.spec().with_gpus([TargetId::new(gpu).into()]);
        let machine = if is_named {
            machine.with_rocm(rocm)
        } else {
            machine
        };
        let check = ask::check(
            &app(host.outside(), &[gpu], &[HIP], rocm).unwrap(),
            &machine,
        );
        let doctor = ask::doctor(&machine);
        tally.meet("check", check.verdict);
        let codes = ["wsl", "gpu-newer-than-rocm", "unsupported-gpu"];
        tally.same(
            "check and doctor",
            check.messages(&codes),
            doctor.messages(&codes),
            (),
        );
        let grade = ask::grade(codes.iter().flat_map(|it| doctor.of(it)));
        tally.same(
            "doctor's grade is the verdict",
            grade,
            check.verdict,
            (&doctor, &check),
        );
        let is_praised = doctor.sound.iter().any(|it| it.starts_with("AMD supports"));
        tally.require(
            "a yes needs AMD's support",
            is_praised || check.verdict != Verdict::Yes,
            &doctor,
        );
        for said in [doctor, ask::explain_rocblas(gpu, &machine)] {
            tally.same(
                "no override is offered",
                said.offered_override(),
                None,
                &said,
            );
        }
    }
    tally.finish(3, &["check: Yes", "check: No", "check: Unknown"]);
}
