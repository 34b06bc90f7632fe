//! Files that users keep. The copies in `fixtures/released` are never written again.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Run, Scratch, command};

fn among_saved(args: &str) -> Run {
    Run::of(command(args.split(' ')).current_dir(testkit::root().join("fixtures/released")))
}

fn saved(name: &str) -> String {
    fs::read_to_string(testkit::root().join("fixtures/released").join(name)).unwrap()
}

/// Whether `new` holds all that `old` does.
fn holds(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(_), Value::Object(old)) => old.iter().all(|(key, it)| holds(&new[key], it)),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn a_snapshot_of_schema_1_opens_whole() {
    let old = serde_json::from_str(&saved("snapshot-1.json")).unwrap();
    assert!(holds(
        &among_saved("snapshot --machine snapshot-1.json").json(),
        &old
    ));

    let devices = json!({"devices": [
        {"target": "gfx1100", "compute_units": 96, "wave_size": 32, "integrated": false},
    ]});
    let run = among_saved("devices --json --machine snapshot-1.json");
    assert!(holds(&run.json(), &devices), "{run}");
    for (gpu, verdict) in [("gfx1100", "yes"), ("gfx1201", "no no-code-for-target")] {
        let run = among_saved(&format!(
            "check --json ../built/plain.so --machine snapshot-1.json --gpu {gpu}"
        ));
        assert!(run.verdict().starts_with(verdict), "{run}");
    }
}

/// The first has a summary of each library, and the second a record for the loader too.
#[test]
fn snapshots_with_libraries_open_whole() {
    for name in ["snapshot-1-contents.json", "snapshot-1-loader.json"] {
        let again = among_saved(&format!("snapshot --machine {name}")).json();
        assert!(holds(&again, &serde_json::from_str(&saved(name)).unwrap()));
        // Its hipBLAS is a copy of `plain.so`, which has no code for gfx1030.
        for (gpu, verdict) in [("gfx1100", "yes"), ("gfx1030", "no no-code-in-rocm")] {
            let run = among_saved(&format!(
                "check --json ../built/rpath.so --machine {name} --gpu {gpu}"
            ));
            assert_eq!(run.verdict(), verdict, "{name}");
        }
    }
}

#[test]
fn a_config_of_version_1_opens_whole() {
    for (list, expected) in [
        ("default", "gfx90a:xnack-;gfx942;gfx1100"),
        ("mfma", "gfx90a:xnack-;gfx942"),
        ("allowed", "gfx942"),
        ("old", "gfx906"),
    ] {
        let run = among_saved(&format!("targets @{list} --config rocmkit-1.toml"));
        assert_eq!((run.code, run.stdout.trim()), (0, expected), "{run}");
    }
    let mut overridden = command([
        "targets",
        "@mfma",
        "--config",
        "fixtures/released/rocmkit-1.toml",
    ]);
    assert_eq!(
        Run::of(overridden.env("MY_TARGETS", "gfx950 gfx1201")).stdout,
        "gfx950\n"
    );
}

#[test]
fn a_schema_that_is_no_whole_number_is_named() {
    for schema in ["1.0", "\"1\"", "0", "null"] {
        let json = format!(r#"{{"schema": {schema}, "kind": "rocmkit-snapshot"}}"#);
        let run = Scratch::new()
            .write("a.json", json)
            .run("doctor --machine a.json");
        let cause = format!("its \"schema\" is {schema}, and must be the whole number 1");
        assert!(run.code == 2 && run.stderr.contains(&cause), "{run}");
    }
}

#[test]
fn a_snapshot_from_a_bug_report_reads_the_same() {
    let original = saved("snapshot-1-loader.json");
    let doctor = |text: &str| {
        Scratch::new()
            .write("a.json", text)
            .run("doctor --format markdown --machine a.json")
    };
    let pasted = format!(
        "```json\r\n{}\r\n```\r\n",
        original.replace("\"linux\"", "\" Linux\"")
    );
    assert!(pasted.contains("Linux"));
    assert_eq!(doctor(&pasted).to_string(), doctor(&original).to_string());
    let run = doctor(&format!("My machine:\n{original}"));
    assert!(
        run.stderr.contains("line 1 column 1, in `My machine:`"),
        "{run}"
    );
}

#[test]
fn a_newer_format_says_to_upgrade() {
    let scratch = Scratch::new();
    scratch
        .write(
            "node.json",
            r#"{"schema": 2, "kind": "rocmkit-snapshot", "installs": "changed"}"#,
        )
        .write(
            "rocmkit.toml",
            saved("rocmkit-1.toml").replace("version = 1", "version = 2\nnew = 1"),
        );
    for (args, file) in [
        ("doctor --machine node.json", "node.json"),
        ("devices --machine node.json", "node.json"),
        ("rocm --machine node.json", "node.json"),
        ("targets @default", "rocmkit.toml"),
        ("lint", "rocmkit.toml"),
    ] {
        let run = scratch.run(args);
        assert!(
            run.code == 2 && run.stderr.contains(file) && run.stderr.contains("upgrade rocmkit"),
            "{args}: {run}"
        );
    }
}
