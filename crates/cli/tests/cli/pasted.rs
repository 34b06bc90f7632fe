//! Every command takes a GPU's name and a version as the others do. The rows of `pasted.tsv` are
//! from bug reports, and their answers are model-labelled.

use crate::support::{Run, SAMPLE, Scratch, command, rocmkit};

/// The text and the expected answer of the rows for this command.
fn rows(kind: &str) -> impl Iterator<Item = (&str, &str)> {
    let rows = include_str!("pasted.tsv").lines();
    rows.filter_map(move |row| match Vec::from_iter(row.split('\t'))[..] {
        [command, text, expected, _source] => (command == kind).then_some((text, expected)),
        _ => panic!("{row} has not four columns"),
    })
}

/// What `check` says of the sample wheel with these flags.
fn check(flags: &[&str]) -> Run {
    let wheel = testkit::root().join("fixtures/built").join(SAMPLE);
    Run::of(command(["check", "--json"]).arg(wheel).args(flags))
}

#[test]
fn names_of_gpus() {
    let scratch = Scratch::new();
    let processor =
        |target: &serde_json::Value| Some(target.as_str()?.split(':').next()?.to_owned());
    for (text, expected) in rows("gpu") {
        let (gpu, check) = (rocmkit(["gpu", "--json", text]), check(&["--gpu", text]));
        scratch.write(
            "log",
            format!("{text}\nHIP error: invalid device function\n"),
        );
        let explain = scratch.run("explain --json log").json();
        let cause = explain["findings"][0]["message"].as_str().unwrap();
        if expected == "refused" {
            assert_eq!((gpu.code, check.code), (2, 2), "{text}");
            assert!(!cause.contains("gfx"), "{text}: {cause}");
            continue;
        }
        let (gpu, devices) = (gpu.json(), check.json()["devices"].take());
        assert_eq!(devices.as_array().unwrap().len(), 1, "{text}");
        for target in [&gpu["target"], &devices[0]["target"]] {
            assert_eq!(processor(target).as_deref(), Some(expected), "{text}");
        }
        assert!(cause.contains(expected), "{text}: {cause}");
    }
}

/// The release that each command's `--rocm` makes of `text`, which must be the same for all.
fn release(text: &str) -> Result<String, String> {
    let matrix = rocmkit(["matrix", "--json", "--gpu", "gfx942", "--rocm", text]);
    let empty = Scratch::new();
    let others = [
        check(&["--gpu", "gfx942", "--rocm", text]),
        rocmkit(["targets", "gfx942", "--rocm", text]),
        Run::of(command(["lint", "--rocm", text]).arg(empty.path(""))),
    ];
    for run in others {
        assert_eq!(run.code == 2, matrix.code == 2, "{text}: {}", run.stderr);
    }
    match matrix.code {
        2 => Err(matrix.stderr),
        _ => Ok(matrix.json()["releases"][0].as_str().unwrap().to_owned()),
    }
}

#[test]
fn versions() {
    for (text, expected) in rows("rocm") {
        let rocm = rocmkit(["rocm", "--json", text]);
        let (line, flag) = match (rocm.code, release(text)) {
            (2, Err(_)) => ("refused".into(), None),
            (_, flag) => (rocm.json()["releases"][0].take(), Some(flag.unwrap())),
        };
        let line = line.as_str().unwrap();
        assert!(
            expected.split(" or ").any(|it| it == line),
            "{text}: {line}"
        );
        if let Some(flag) = flag {
            let lines = flag.parse::<rocm_version::Version>().unwrap().lines();
            assert_eq!(lines[0].to_string(), line, "{text}");
        }
    }
}

/// By the versions that hip-python's packages record.
#[test]
fn a_hip_version_stands_for_its_release() {
    for (hip, rocm) in [
        ("7.1.25424", "7.1.0"),
        ("HIP version: 6.4.43484-123eb5128", "6.4"),
        ("7.2.53211-671d39a71e", "7.2.2"),
        ("60443483", "6.4.1"),
        ("7.16", "10.1"),
    ] {
        assert_eq!(release(hip).as_deref(), Ok(rocm));
    }
    for (hip, reason) in [
        ("HIP 7.2", "could be ROCm 7.2 or 7.11 or 7.12"),
        ("HIP 7.40.1", "no known ROCm release has HIP 7.40.1"),
    ] {
        let error = release(hip).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
    let two = rocmkit(["matrix", "--json", "--rocm", "6.4,7.1.25424"]).json();
    assert_eq!(two["releases"], serde_json::json!(["6.4", "7.1.0"]));
}
