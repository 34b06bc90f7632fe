//! Following a printed fix removes its finding.

use std::path::{Path, PathBuf};

use gfx_arch::{Override, Processor};
use rocm_version::RocmVersion;
use rocmkit_api::MachineSpec;
use rocmkit_compat::{Finding, Severity, Verdict};
use tempfile::TempDir;

use crate::ask::{self, Said, advised_releases, gpus, with_releases};
use crate::host::{HIP, Host, Kernels, ROCBLAS, State};
use crate::software::{Workshop, app};
use crate::tally::{Tally, sample, seeds};

/// What a fix tells the user to do.
#[derive(Debug)]
enum Step {
    UseRocm(RocmVersion),
    /// Variables to set, or with no value to unset.
    Variables(Vec<(String, Option<String>)>),
    Stopgap(String),
    /// Libraries to add to the install, or to the system.
    Install(Vec<String>),
    InstallKernels(Processor),
}

/// `unset A; export B=1 C=2`, up to any alternative in prose.
fn assignments(fix: &str) -> Option<Vec<(String, Option<String>)>> {
    let mut all = Vec::new();
    for command in fix.split(", or ").next()?.split("; ") {
        let (verb, words) = command.split_once(' ')?;
        for word in words.split(' ') {
            all.push(match (verb, word.split_once('=')) {
                ("unset", None) => (word.to_owned(), None),
                ("export", Some((name, value))) => (name.to_owned(), Some(value.replace('"', ""))),
                _ => return None,
            });
        }
    }
    Some(all)
}

/// The steps that can be followed without judgement. Each is to be enough on its own.
fn steps(finding: &Finding) -> Vec<Step> {
    let fix = finding.fix().unwrap_or_default();
    let releases = advised_releases(fix);
    let mut ends = Vec::from_iter(releases.first().into_iter().chain(releases.last()).copied());
    ends.extend(sample(releases, 1));
    ends.sort();
    ends.dedup();
    let mut steps = Vec::from_iter(ends.into_iter().map(Step::UseRocm));
    steps.extend(assignments(fix).map(Step::Variables));
    let stopgap = finding
        .stopgap()
        .and_then(|it| it.strip_prefix("HSA_OVERRIDE_GFX_VERSION="));
    steps.extend(stopgap.and_then(|it| Some(Step::Stopgap(it.split(' ').next()?.to_owned()))));
    let names = match fix.strip_prefix("install the package of this ROCm that holds ") {
        None if fix.starts_with("install what is missing") => {
            finding.message().split(" find ").nth(1)
        }
        names => names,
    };
    steps.extend(names.map(|it| Step::Install(it.split(", ").map(str::to_owned).collect())));
    let is_reinstall = ["install rocBLAS again", "reinstall rocBLAS"]
        .iter()
        .any(|it| fix.contains(it));
    let processor = fix
        .split(' ')
        .find_map(Processor::new)
        .filter(|_| is_reinstall);
    steps.extend(processor.map(Step::InstallKernels));
    steps
}

/// Takes a step, and returns the machine that results.
fn follow(step: &Step, host: &mut Host) -> MachineSpec {
    match step {
        Step::UseRocm(rocm) => return host.spec().with_rocm(*rocm),
        Step::Stopgap(value) => host.set(Override::VARIABLE, value),
        Step::Variables(assignments) => {
            for (name, value) in assignments {
                let old = host.variables.remove(name).unwrap_or_default();
                if let Some(value) = value {
                    let rest = if old.is_empty() {
                        String::new()
                    } else {
                        format!(":{old}")
                    };
                    let value = value.replace(&format!("${{{name}:+:${name}}}"), &rest);
                    host.set(name, value.replace(&format!("${name}"), &old));
                }
            }
        }
        Step::Install(names) => {
            for name in names {
                let folders = match rocmkit_knowledge::Library::of(name) {
                    Some(_) => host.folders.clone(),
                    None => vec!["/usr/lib".to_owned()],
                };
                for folder in folders {
                    host.tree
                        .rocm_library(&folder, name, host.rocm, State::Sound);
                }
            }
        }
        Step::InstallKernels(processor) => {
            host.tree.gpu = *processor;
            for folder in &host.folders {
                host.tree.kernels(folder, "rocblas", Kernels::Flat);
            }
        }
    }
    host.spec()
}

/// The findings that stand in the way.
fn causes(said: &Said) -> impl Iterator<Item = &Finding> {
    let findings = said.findings.iter();
    findings.filter(|it| it.severity() != Severity::Note && it.code().name() != "known-issue")
}

fn judge(
    tally: &mut Tally,
    command: &str,
    (finding, step): (&Finding, &Step),
    before: &Said,
    after: &Said,
) {
    let kind = format!("{step:?}");
    let kind = kind.split('(').next().unwrap_or_default();
    // Another release changes the wording. A library that is added may itself lack another, and a
    // variable may have hidden another cause, which then has another fix.
    let is_same = |it: &&Finding| match step {
        Step::Install(_) => it.message() == finding.message(),
        Step::Variables(_) => (it.code(), it.fix()) == (finding.code(), finding.fix()),
        _ => it.code() == finding.code(),
    };
    let is_gone = causes(after).filter(is_same).count() < causes(before).filter(is_same).count();
    let rule = format!("{command}: {kind} ends {}", finding.code().name());
    tally.require(&rule, is_gone, (step, before, after));
    tally.meet(&format!("{command} {kind}"), is_gone);
    if before.verdict != Verdict::Yes && after.verdict == Verdict::Yes {
        tally.meet("to a yes", format_args!("{command} {kind}"));
    }
}

/// A machine with some variables that mislead, and one library or a folder of them for it.
fn troubled(seed: u64) -> (Host, Workshop, PathBuf) {
    let mut host = Host::random(seed);
    let variables = [
        (Override::VARIABLE, "10.3.0"),
        (Override::VARIABLE, "11.0.0"),
        (Override::VARIABLE, "gfx1100"),
        ("HIP_VISIBLE_DEVICES", "3"),
        ("ROCM_PATH", "/opt/gone"),
        ("ROCBLAS_TENSILE_LIBPATH", "/etc"),
    ];
    if let Some((name, value)) = variables.get(host.tree.rng.usize(..2 * variables.len())) {
        host.set(name, value);
    }
    let mut workshop = Workshop::beside(&mut host);
    let piece = match workshop.tree.rng.u8(..4) {
        0 => workshop.loose("app"),
        _ => workshop.library("libapp.so"),
    };
    (host, workshop, piece.path)
}

#[test]
fn on_a_machine() {
    type Command = fn(&Path, &MachineSpec) -> Said;
    let commands: [(&str, Command); 2] =
        [("check", ask::check), ("doctor", |_, it| ask::doctor(it))];
    let mut tally = Tally::default();
    for seed in seeds(70) {
        let (host, workshop, path) = troubled(seed);
        tally.case(host.describe() + &workshop.tree.recipe);
        for (name, command) in commands {
            let before = command(&path, &host.spec());
            for finding in causes(&before) {
                for step in steps(finding) {
                    let (mut changed, ..) = troubled(seed);
                    let after = command(&path, &follow(&step, &mut changed));
                    judge(&mut tally, name, (finding, &step), &before, &after);
                }
            }
            for line in sample(&before.releases, 1) {
                let after = command(&path, &host.spec().with_rocm(line.version()));
                let is_reachable = host.spec().read().unwrap().device_findings().is_empty();
                let holds = after.verdict == Verdict::Yes || !is_reachable;
                tally.require(
                    "a release that is said to work does",
                    holds,
                    (line, &before, &after),
                );
            }
        }
    }
    let kinds = [
        "to a yes: check UseRocm",
        "to a yes: check Variables",
        "to a yes: check Stopgap",
        "to a yes: check Install",
        "to a yes: doctor Variables",
        "to a yes: doctor InstallKernels",
    ];
    tally.finish(1, &kinds);
}

#[test]
fn with_a_named_gpu_and_release() {
    let (mut tally, scratch) = (Tally::default(), TempDir::new().unwrap());
    for ((gpu, rocm), seed) in sample(with_releases(gpus()), 80).into_iter().zip(seeds(80)) {
        let built_for =
            [rocm, RocmVersion::new(6, 4, 0), RocmVersion::new(7, 2, 0)][seed as usize % 3];
        let Some(path) = app(scratch.path(), &[gpu], &[HIP, ROCBLAS], built_for) else {
            continue;
        };
        tally.case(format!("{gpu} with ROCm {rocm}, built for {built_for}"));
        let check = |rocm| ask::check(&path, &ask::named(gpu, rocm));
        let doctor = |rocm| ask::doctor(&ask::named(gpu, rocm));
        for (name, command) in [("check", &check as &dyn Fn(_) -> _), ("doctor", &doctor)] {
            let before = command(rocm);
            for finding in causes(&before) {
                for step in steps(finding) {
                    if let Step::UseRocm(other) = step {
                        judge(&mut tally, name, (finding, &step), &before, &command(other));
                    }
                }
            }
        }
        // A log does not change, so `doctor` tells whether `explain` was right.
        let explain = ask::explain_rocblas(gpu, &ask::named(gpu, rocm));
        for step in steps(&explain.findings[0]) {
            if let Step::UseRocm(other) = step {
                let after = doctor(other);
                tally.meet("explain UseRocm", true);
                tally.require(
                    "explain: UseRocm",
                    !after.has("rocblas-no-kernels"),
                    (&explain, &after),
                );
            }
        }
    }
    tally.finish(
        5,
        &[
            "to a yes: check UseRocm",
            "to a yes: doctor UseRocm",
            "explain UseRocm: true",
        ],
    );
}
