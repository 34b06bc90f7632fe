//! `check` against what real HIP runtimes answered: `fixtures/runtime-verdicts.tsv`.

use std::collections::HashMap;
use std::fs;

use gfx_arch::TargetId;
use rocmkit_compat::{
    Artifact, CodeObstacle, CodeRole, GpuCode, Machine, Member, Need, Report, check,
};
use rocmkit_scan::{MachineSpec, Scanner};
use tempfile::TempDir;
use testkit::verdicts::{Case, Score};

/// Scores the judged rows that `keep` takes.
fn score(keep: fn(&Case) -> bool, mut judge: impl FnMut(&Case, &Machine) -> Report) -> Score {
    let table = fs::read_to_string(testkit::root().join("fixtures/runtime-verdicts.tsv"));
    let cases = Case::parse_all(&table.unwrap()).unwrap().into_iter();
    let (mut score, mut roots) = (Score::default(), HashMap::new());
    for case in cases.filter(|it| keep(it) && !it.verdict.is_empty()) {
        let root = roots.entry(case.gpus.clone()).or_insert_with(|| {
            let root = TempDir::new().unwrap();
            case.write_machine(root.path());
            root
        });
        let machine = MachineSpec::root(root.path())
            .with_variables(case.variables.clone())
            .with_rocm(case.release().parse().unwrap());
        let said = judge(&case, &machine.read().unwrap()).verdict();
        score.add(case, &said.to_string());
    }
    score
}

/// What reading the library that clang builds for the case gives.
fn library(case: &Case) -> Artifact {
    let bundle = |targets: &Vec<String>| {
        let ids = targets.iter().map(|it| it.parse::<TargetId>().unwrap());
        let mut code = GpuCode::new(CodeRole::Bundle, ids);
        code.compression_version = case
            .container
            .strip_prefix("ccob")
            .map(|it| it.parse().unwrap());
        let entry = |target: &String| 24 + "hipv4-amdgcn-amd-amdhsa--".len() + target.len();
        let start = 32 + 24 + "host-x86_64-unknown-linux-gnu-".len();
        let is_long = start + targets.iter().map(entry).sum::<usize>() > 4096;
        for (object, target) in code.objects.iter_mut().zip(targets) {
            object.version = case
                .version
                .parse()
                .ok()
                .filter(|_| target != "amdgcnspirv");
            object.is_old_kind = case.container == "new-driver";
            object.obstacle =
                (is_long && code.compression_version.is_none()).then_some(CodeObstacle::LongTable);
        }
        code
    };
    let mut member = Member::default();
    member.path = "libcase.so".to_owned();
    member.needs.push(Need::new(case.hip_soname()));
    member.code = case.bundles.iter().map(bundle).collect();
    let mut artifact = Artifact::default();
    artifact.members.push(member);
    artifact
}

#[test]
fn check_agrees_with_the_runtimes_on_made_up_libraries() {
    let judge = |case: &Case, machine: &Machine| check(&[library(case)], machine);
    let score = score(|it| it.package.is_empty(), judge);
    assert!(score.judged() > 500, "{score}");
    assert!(score.is_good() && score.unknown.is_empty(), "{score}");
}

mod needs_large_corpus {
    use super::*;

    #[test]
    #[ignore = "needs the corpus"]
    fn check_agrees_with_the_runtimes_on_real_packages() {
        let mut artifacts = HashMap::new();
        // The runtime was given one library of the package, with stubs for all that it needs but HIP.
        let read = |case: &Case| {
            let mut paths = testkit::corpus::packages().map(|it| it.path());
            let path = paths.find(|it| it.ends_with(&case.package)).unwrap();
            let inventory = Scanner::new().scan_all([path]).remove(0);
            let all = inventory.to_artifact(&Machine::default(), None).members;
            let mut member = all
                .into_iter()
                .find(|it| it.path.ends_with(&case.member))
                .unwrap();
            member.needs.retain(|it| it.name.starts_with("libamdhip64"));
            member.path = "libcase.so".to_owned();
            let mut artifact = Artifact::default();
            artifact.members.push(member);
            [artifact]
        };
        let judge = |case: &Case, machine: &Machine| {
            let artifact = artifacts.entry(case.member.clone());
            check(artifact.or_insert_with(|| read(case)), machine)
        };
        let score = score(|it| !it.package.is_empty(), judge);
        assert!(score.judged() > 50 && score.is_good(), "{score}");
    }
}
