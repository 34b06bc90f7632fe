//! What `check`, `doctor` and `targets` also answer, as a log's finding words it.

use rocmkit_explain::{Finding, Log, Machine, Severity};

fn first(log: &str) -> Finding {
    let findings = Log::read(log.as_bytes())
        .unwrap()
        .explain(&Machine::default());
    findings
        .into_iter()
        .next()
        .unwrap_or_else(|| panic!("no cause in: {log}"))
}

const NO_CODE: &str = "HIP error: invalid device function";

#[test]
fn an_override_is_an_error_only_where_it_is_known_to_fail() {
    for (gpu, value, error, code, severity) in [
        // gfx1100's code can use more registers than gfx1102 has.
        (
            "RX 7600S",
            "11.0.0",
            NO_CODE,
            "override-wrong",
            Severity::Error,
        ),
        (
            "RX 6600",
            "11.0.0",
            NO_CODE,
            "override-wrong",
            Severity::Error,
        ),
        (
            "RX 6600",
            "10.3.0",
            NO_CODE,
            "no-code-for-target",
            Severity::Error,
        ),
        (
            "RX 6600",
            "10.9.9",
            "RuntimeError: No HIP GPUs are available",
            "override-wrong",
            Severity::Error,
        ),
        (
            "Radeon 890M",
            "11.0.2",
            "Memory access fault by GPU node-1",
            "override-wrong",
            Severity::Warning,
        ),
    ] {
        let finding = first(&format!("{gpu}\nHSA_OVERRIDE_GFX_VERSION={value}\n{error}"));
        assert_eq!(
            (finding.code().name(), finding.severity()),
            (code, severity),
            "{gpu} as {value}"
        );
    }
}

#[test]
fn no_override_is_offered_under_wsl() {
    let fix = |facts| {
        first(&format!("{facts}\n{NO_CODE}"))
            .fix()
            .unwrap()
            .to_owned()
    };
    assert!(fix("Radeon RX 6600").contains("HSA_OVERRIDE_GFX_VERSION=10.3.0"));
    assert!(
        !fix("Radeon RX 6600\nLinux 5.15.167.4-microsoft-standard-WSL2").contains("HSA_OVERRIDE")
    );
}

#[test]
fn a_target_is_too_new_only_for_a_release_that_lacks_it() {
    let refused = |rocm, target| {
        first(&format!(
            "/opt/rocm-{rocm}/bin/hipcc a.hip\nclang++: error: invalid target ID '{target}'; format is a processor name"
        ))
    };
    // AMD supports RDNA 4 from ROCm 6.4.1.
    assert!(
        refused("5.7.1", "gfx1201")
            .message()
            .contains("which is newer than")
    );
    assert!(
        refused("7.2.0", "gfx1201")
            .message()
            .ends_with("the compiler of ROCm 7.2.0 does")
    );
    assert!(refused("7.2.0", "gfx940").message().contains("was removed"));
    assert!(!refused("6.0.2", "gfx940").message().contains("was removed"));
}

#[test]
fn an_issue_of_one_torch_is_not_blamed_on_another() {
    let code = |torch| {
        let log =
            format!("torch {torch}+rocm10.0.0 on MI250\nHIP error: device kernel image is invalid");
        first(&log).code().name()
    };
    assert_eq!(code("2.13.0"), "known-issue");
    assert_eq!(code("2.12.0"), "missing-device-package");
}

#[test]
fn sources_are_citations_and_not_evidence() {
    let logs = std::fs::read_dir(testkit::root().join("crates/explain/tests/logs")).unwrap();
    let mut cited = 0;
    for path in logs.map(|it| it.unwrap().path()).filter(|it| it.is_file()) {
        let log = Log::read(std::fs::File::open(path).unwrap()).unwrap();
        for finding in log.explain(&Machine::default()) {
            cited += finding.citations().len();
            let names_source =
                |line: &String| line.contains(['@', '#']) || line.contains("source:");
            assert!(!finding.evidence().iter().any(names_source), "{finding:#?}");
        }
    }
    assert!(cited > 3);
}
