//! `--root`, a snapshot of that root and the Rust calls never give opposite verdicts.

use std::env;

use rocmkit_api::MachineSpec;
use rocmkit_compat::{Machine, Verdict};
use rocmkit_scan::Scanner;
use rocmkit_scan::machine::Source;

use crate::ask::{self, Said};
use crate::host::Host;
use crate::software::Workshop;
use crate::tally::{Tally, seeds};

/// The machine of the file that `snapshot` writes.
fn through_json(host: &Host) -> MachineSpec {
    let json = serde_json::to_vec(&rocmkit_api::snapshot(&host.spec()).unwrap()).unwrap();
    MachineSpec::snapshot(testkit::write(host.outside(), "machine.json", json))
}

#[test]
fn every_route_to_a_machine_gives_one_verdict() {
    let mut tally = Tally::default();
    for seed in seeds(50) {
        let mut host = Host::random(seed);
        let mut workshop = Workshop::beside(&mut host);
        let path = workshop.any().path;
        let (snapshot, source) = (through_json(&host), Source::Root(host.tree.path.clone()));
        let inventory = Scanner::new().scan(&path);
        for rocm in [None, Some(host.tree.release())] {
            tally.case(format!(
                "{}{}\n  --rocm {rocm:?}",
                host.describe(),
                workshop.tree.recipe
            ));
            let spec = |it: MachineSpec| rocm.into_iter().fold(it, MachineSpec::with_rocm);
            let replaced = |it: Machine| rocm.into_iter().fold(it, Machine::with_rocm);
            let root = ask::check(&path, &spec(host.spec()));
            tally.meet(
                if rocm.is_some() { "replaced" } else { "own" },
                root.verdict,
            );

            // A snapshot may only fall short where it names a folder that it does not show.
            let recorded = ask::check(&path, &spec(snapshot.clone()));
            let is_blind = recorded.verdict == Verdict::Unknown && recorded.has("folder-not-seen");
            tally.meet("the snapshot is blind", is_blind);
            let holds = is_blind || recorded.verdict == root.verdict;
            tally.require("--root and a snapshot", holds, (&root, &recorded));

            let machine = replaced(host.spec().read().unwrap());
            let files = source.files().filter(|_| seed % 2 == 0);
            let artifact = inventory.to_artifact(&machine, files.as_ref());
            let said = Said::from(&rocmkit_compat::check(&[artifact], &machine));
            tally.same(
                "--root and to_artifact",
                root.verdict,
                said.verdict,
                (&root, &said),
            );

            // A `Source` takes this process's variables.
            let root = ask::check(&path, &spec(host.spec().with_variables(env::vars_os())));
            let machine = replaced(source.read().unwrap());
            let said = Said::from(&rocmkit_scan::check([&path], &machine));
            tally.same(
                "--root and rocmkit_scan::check",
                root.verdict,
                said.verdict,
                (&root, &said),
            );
        }
    }
    let kinds = [
        "own: Yes",
        "own: No",
        "own: Unknown",
        "replaced: Yes",
        "replaced: No",
        "replaced: Unknown",
        "the snapshot is blind: true",
    ];
    tally.finish(2, &kinds);
}

#[test]
fn doctor_finds_the_same_in_a_snapshot() {
    let mut tally = Tally::default();
    for seed in seeds(30) {
        let host = Host::random(seed);
        tally.case(host.describe());
        let (root, recorded) = (ask::doctor(&host.spec()), ask::doctor(&through_json(&host)));
        tally.meet("doctor", root.verdict);
        tally.require(
            "findings",
            root.findings == recorded.findings,
            (&root, &recorded),
        );
        tally.same("what is sound", &root.sound, &recorded.sound, ());
    }
    tally.finish(3, &["doctor: Yes", "doctor: No"]);
}
