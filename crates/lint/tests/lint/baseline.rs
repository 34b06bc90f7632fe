//! Baseline files.

use rocmkit_lint::{Error, Linter};

use crate::{run, summary};

const OLD: &str = "constexpr int n = warpSize;";

#[test]
fn a_baseline_silences_the_old_findings_wherever_they_move() {
    let dir = tempfile::tempdir().unwrap();
    let text = run(&Linter::new(), &[("a.hip", OLD)]).to_baseline();
    let on_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for text in [text, on_windows] {
        let linter = Linter::new().with_baseline(testkit::write(dir.path(), "old.json", text));
        let edited = format!("int p = q.gcnArch;\n\n   {}\n{OLD}", OLD.replace(' ', "\t"));
        let report = run(&linter, &[("a.hip", &*edited), ("b.hip", OLD)]);
        let new = [
            "a.hip:1 error removed-api",
            "a.hip:4 error warp-size-constant",
            "b.hip:1 error warp-size-constant",
        ];
        assert_eq!(
            (summary(&report), report.silenced()),
            (new.map(String::from).into(), 1)
        );
    }
}

#[test]
fn a_note_that_becomes_an_error_is_reported() {
    let dir = tempfile::tempdir().unwrap();
    let header = ("a.h", "#define TYPE hipblasDatatype_t");
    let text = run(&Linter::new(), &[header]).to_baseline();
    let linter = Linter::new().with_baseline(testkit::write(dir.path(), "old.json", text));
    assert_eq!(run(&linter, &[header]).silenced(), 1);
    let report = run(&linter, &[header, ("a.cpp", "TYPE t;")]);
    assert_eq!(summary(&report), ["a.h:1 error removed-api"]);
}

#[test]
fn a_bad_baseline_is_an_error() {
    let dir = tempfile::tempdir().unwrap();
    let lint = |file| {
        Linter::new()
            .with_baseline(file)
            .run(dir.path())
            .unwrap_err()
    };
    assert!(matches!(lint(dir.path().join("none")), Error::Read { .. }));
    for (text, says) in [
        (
            "{\"baseline\": 1, \"findings\": [\n<<<<<<< HEAD",
            "old.json:2: it is no baseline",
        ),
        (
            "{\"baseline\": 2, \"findings\": []}",
            "old.json:1: it is of version 2",
        ),
        ("", "old.json:1: it is no baseline"),
    ] {
        let error = lint(testkit::write(dir.path(), "old.json", text)).to_string();
        assert!(error.contains(says), "{error}");
    }
}
