//! What a program that embeds the crate relies on, and that the command line's tests cannot see.

use std::process::Command;
use std::{env, fs, io};

use rocmkit_api::rocmkit_compat::Severity;
use rocmkit_api::*;
use serde_json::{Value, json};
use tempfile::TempDir;
use testkit::sysfs::{MI210, RX_7900_XTX, write_machine};

/// Two GPUs, two installs, and a `rocmkit.toml` whose list a variable can replace.
fn node() -> TempDir {
    let root = TempDir::new().unwrap();
    write_machine(root.path(), &[RX_7900_XTX, MI210]);
    for (folder, version) in [("rocm", "7.2.0"), ("other", "7.1.0")] {
        testkit::write(root.path(), &format!("opt/{folder}/.info/version"), version);
        let hip = fs::read(testkit::fixture("libamdhip64.so.7")).unwrap();
        testkit::write(
            root.path(),
            &format!("opt/{folder}/lib/libamdhip64.so.7"),
            hip,
        );
    }
    let config = "[lists.default]\ntargets = 'gfx942'\nenv = 'GPU_TARGETS'\n";
    testkit::write(root.path(), "rocmkit.toml", config);
    root
}

fn as_json(answer: Result<impl serde::Serialize, Error>) -> Value {
    serde_json::to_value(answer.unwrap()).unwrap()
}

#[test]
fn only_the_variables_that_are_passed_in_count() {
    const VARIABLES: [(&str, &str); 3] = [
        ("HIP_VISIBLE_DEVICES", "1"),
        ("ROCM_PATH", "/opt/other"),
        ("GPU_TARGETS", "gfx950"),
    ];
    // A process cannot safely set its own variables, so the test runs itself again with them.
    if env::var_os("ROCMKIT_TEST_CHILD").is_none() {
        let mut child = Command::new(env::current_exe().unwrap());
        child.args(["--exact", "only_the_variables_that_are_passed_in_count"]);
        let output = child
            .envs(VARIABLES)
            .env("ROCMKIT_TEST_CHILD", "1")
            .output();
        let printed = String::from_utf8(output.unwrap().stdout).unwrap();
        return assert!(printed.contains("ok. 1 passed"), "{printed}");
    }
    let root = node();
    let seen = |variables: &[(&str, &str)]| {
        let machine = MachineSpec::root(root.path()).with_variables(variables.iter().copied());
        let mut query = TargetsQuery::default();
        query.list.config = Some(root.path().join("rocmkit.toml"));
        query.list.variables =
            Vec::from_iter(variables.iter().map(|it| (it.0.into(), it.1.into())));
        json!([
            as_json(devices(&DevicesQuery::default(), &machine))["devices"]
                .as_array()
                .map(Vec::len),
            as_json(installs(&machine))["installs"][0]["rocm"],
            as_json(snapshot(&machine))["installs"][0]["rocm"],
            as_json(targets(&query, &machine))["output"],
        ])
    };
    assert_eq!(seen(&[]), json!([2, "7.2.0", "7.2.0", "gfx942"]));
    assert_eq!(seen(&VARIABLES), json!([1, "7.1.0", "7.1.0", "gfx950"]));
}

#[test]
fn devices_tries_no_vendor_library_unless_asked() {
    let answer = as_json(devices(
        &DevicesQuery::default(),
        &MachineSpec::this_machine(),
    ));
    assert_eq!(answer["backend"], "sysfs");
    assert_eq!(answer["passed_over"], json!([]));
}

#[test]
fn a_machine_that_is_only_described_is_not_taken_for_this_one() {
    let described = MachineSpec::default().with_gpus(["gfx942".parse().unwrap()]);
    for error in [
        devices(&DevicesQuery::default(), &described).err(),
        installs(&described).err(),
        snapshot(&described).err(),
    ] {
        assert!(matches!(error, Some(Error::Argument(_))), "{error:?}");
    }
}

#[test]
fn an_answer_carries_its_outcome() {
    for (files, gpu, expected) in [
        (&["plain.so"][..], Some("gfx1100"), (Outcome::Yes, 0)),
        (&["plain.so"], Some("gfx1201"), (Outcome::No, 1)),
        (&["plain.so"], None, (Outcome::Unknown, 3)),
        (
            &["plain.so", "absent.so"],
            Some("gfx1201"),
            (Outcome::BadInput, 2),
        ),
    ] {
        let mut query = CheckQuery::default();
        query.paths = Vec::from_iter(files.iter().map(|it| testkit::fixture("").join(it)));
        let machine = MachineSpec::default().with_gpus(gpu.map(|it| it.parse().unwrap()));
        let outcome = check(&query, &machine, &()).unwrap().outcome();
        assert_eq!(
            (outcome, outcome.exit_code()),
            expected,
            "{files:?} {gpu:?}"
        );
    }
}

#[test]
fn remarks_are_returned_with_their_severity() {
    let mut query = TargetsQuery::default();
    query.list.text = Some("gfx1100".to_owned());
    query.needs.push("mfma".to_owned());
    let answer = targets(&query, &MachineSpec::default()).unwrap();
    let remarks: Vec<_> = answer.remarks().collect();
    assert_eq!(answer.outcome(), Outcome::No);
    assert!(
        matches!(remarks[..], [(Severity::Note, why), (Severity::Error, _)] if why.contains("gfx1100")),
        "{remarks:?}"
    );
}

#[test]
fn errors_can_be_told_apart() {
    let root = node();
    let list = |text: &str, file: &str, machine: MachineSpec| {
        let mut query = TargetsQuery::default();
        query.list.text = Some(text.to_owned());
        query.list.config = text.starts_with('@').then(|| root.path().join(file));
        targets(&query, &machine).unwrap_err()
    };
    let any = MachineSpec::default;
    assert!(matches!(list("sm_90", "", any()), Error::Argument(_)));
    assert!(matches!(
        list("@ci", "rocmkit.toml", any()),
        Error::Config(_)
    ));
    assert!(matches!(
        list("@ci", "absent.toml", any()),
        Error::Read { name, source, .. }
            if name.ends_with("absent.toml") && source.kind() == io::ErrorKind::NotFound
    ));
    let absent = MachineSpec::snapshot(root.path().join("absent.json"));
    assert!(matches!(list("native", "", absent), Error::Machine(_)));
}
