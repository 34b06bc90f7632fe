//! `HSA_OVERRIDE_GFX_VERSION` has one grade, and one value is offered.

use gfx_arch::{Override, Processor};
use rocm_version::RocmVersion;
use rocmkit_api::Gpus;
use rocmkit_compat::Verdict;
use tempfile::TempDir;

use crate::ask::{self, gpus, with_releases};
use crate::host::{HIP, Host, Kernels, ROCBLAS, State};
use crate::software::app;
use crate::tally::{Tally, sample};

fn relatives(gpu: Processor) -> Vec<Processor> {
    Vec::from_iter(Override::listed_for(gpu).iter().map(Override::posing_as))
}

const FAULT: &str = "Memory access fault by GPU node-1 (Agent handle: 0x55d0) on address 0x7f00.\n";

/// Whether `rocmkit gpu` offers to pass `real` off as `other`.
fn is_offered(real: Processor, other: Processor) -> bool {
    let Gpus::One(facts) = &*rocmkit_api::gpu(Some(real.as_str())).unwrap() else {
        panic!("{real} is one GPU");
    };
    let mut listed = facts.overrides.iter();
    listed.any(|it| it.target == other.as_str() && it.is_offered)
}

#[test]
fn an_override_has_one_grade() {
    let (mut tally, rocm) = (Tally::default(), RocmVersion::new(7, 14, 0));
    for real in gpus() {
        let listed = relatives(real);
        let unlisted = gpus().filter(|it| *it != real && !listed.contains(it));
        let (near, far): (Vec<_>, Vec<_>) = unlisted.partition(|it| it.major() == real.major());
        // With kernels for the GPU itself, the override is needless too. Without, it may be needed.
        let [mut served, mut lacking] = [Kernels::Flat, Kernels::ForRelatives].map(|kernels| {
            let mut host = Host::bare(real).with_runtime(rocm);
            host.tree
                .rocm_library("/opt/rocm/lib", ROCBLAS, rocm, State::Sound);
            host.tree.kernels("/opt/rocm/lib", "rocblas", kernels);
            host
        });
        for other in [listed, sample(near, 1), sample(far, 1)].concat() {
            let doctors = [&mut served, &mut lacking].map(|host| {
                host.set(Override::VARIABLE, other.version().unwrap());
                ask::doctor(&host.spec())
            });
            tally.case(served.describe());
            let path = app(served.outside(), &[other], &[HIP], rocm).unwrap();
            let check = ask::check(&path, &served.spec());
            let explain = ask::explain(FAULT, Some(&served.spec()));
            let seen = (&explain, &check, &doctors);

            let grade = explain.grade("override-wrong");
            tally.meet("grade", grade);
            let expected = grade.worst(ask::targets(other.into(), rocm, None));
            tally.same("explain and check", expected, check.verdict, seen);
            let is_refused = check.grade("override-") == Verdict::No;
            tally.same("check's cause", grade == Verdict::No, is_refused, seen);
            for doctor in &doctors {
                // One that is not needed is a warning, however harmless.
                let expected = match doctor.has("override-needless") {
                    true => grade.worst(Verdict::Unknown),
                    false => grade,
                };
                tally.same("doctor", expected, doctor.grade("override-"), seen);
            }
            tally.same("gpu", grade == Verdict::Yes, is_offered(real, other), seen);
        }
    }
    tally.finish(5, &["grade: Yes", "grade: No", "grade: Unknown"]);
}

#[test]
fn the_same_override_is_offered() {
    let (mut tally, scratch) = (Tally::default(), TempDir::new().unwrap());
    let has_relatives = gpus().filter(|&it| it.major() >= Some(9) && !relatives(it).is_empty());
    for (gpu, rocm) in sample(with_releases(has_relatives), 200) {
        let machine = ask::named(gpu, rocm);
        let doctor = ask::doctor(&machine);
        let is_lacking = doctor.grade("rocblas-no-kernels") == Verdict::No;
        let kin = Vec::from_iter(gpus().filter(|it| it.major() == gpu.major()));
        let path = is_lacking.then(|| app(scratch.path(), &kin, &[HIP, ROCBLAS], rocm));
        let Some(path) = path.flatten() else {
            continue;
        };
        tally.case(format!("{gpu} with ROCm {rocm}"));
        let (check, explain) = (
            ask::check(&path, &machine),
            ask::explain_rocblas(gpu, &machine),
        );
        let offered = doctor.offered_override();
        tally.meet("offered", offered.is_some());
        tally.same(
            "doctor and check",
            offered,
            check.offered_override(),
            (&doctor, &check),
        );
        tally.same(
            "doctor and explain",
            offered,
            explain.offered_override(),
            (&doctor, &explain),
        );
    }
    tally.finish(15, &["offered: true", "offered: false"]);
}
