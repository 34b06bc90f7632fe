//! The linter, through its public interface.

mod allowlists;
mod baseline;
mod evidence;
mod file_names;
mod input;
mod lists;
mod masks;
mod needs_lint_projects;
mod releases;
mod source;

use rocmkit_lint::{Linter, Report};

fn run<T: AsRef<[u8]>>(linter: &Linter, files: &[(&str, T)]) -> Report {
    let root = tempfile::tempdir().unwrap();
    for (path, contents) in files {
        testkit::write(root.path(), path, contents);
    }
    linter.run(root.path()).unwrap()
}

/// `path:line severity code` for each finding.
fn summary(report: &Report) -> Vec<String> {
    let findings = report.findings().iter();
    findings
        .map(|it| {
            format!(
                "{}:{} {} {}",
                it.path().unwrap(),
                it.line().unwrap_or(0),
                it.severity(),
                it.code()
            )
        })
        .collect()
}

/// Lints files whose lines end in `//~ severity code` where a finding is expected, and nowhere else.
#[track_caller]
fn check_with(linter: &Linter, files: &[(&str, &str)]) -> Report {
    let mut expected = Vec::new();
    let mut plain = Vec::new();
    for (path, text) in files {
        let mut kept = String::new();
        for (index, line) in text.lines().enumerate() {
            let mut parts = line.split(" //~ ");
            kept.extend([parts.next().unwrap(), "\n"]);
            expected.extend(parts.map(|finding| format!("{path}:{} {finding}", index + 1)));
        }
        plain.push((*path, kept));
    }
    let report = run(linter, &plain);
    let mut found = summary(&report);
    found.sort();
    expected.sort();
    assert_eq!(
        found,
        expected,
        "{:#?}",
        report
            .findings()
            .iter()
            .map(|it| it.message())
            .collect::<Vec<_>>()
    );
    report
}

#[track_caller]
fn check(files: &[(&str, &str)]) -> Report {
    check_with(&Linter::new(), files)
}

fn on(rocm: &str) -> Linter {
    Linter::new().with_rocm(rocm.parse().unwrap())
}
