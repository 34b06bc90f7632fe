//! `rocmkit lint`.

use tempfile::TempDir;

use crate::support::{Run, command};

fn tree(files: &[(&str, &str)]) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in files {
        testkit::write(root.path(), path, text);
    }
    root
}

fn lint(root: &TempDir, args: &[&str]) -> Run {
    Run::of(command(["lint"]).args(args).current_dir(root.path()))
}

const KERNEL: (&str, &str) = (
    "src/k.hip",
    "#define WARP_SIZE warpSize\nconstexpr int n = 256 / WARP_SIZE;\n",
);
const IMAGE: (&str, &str) = ("Dockerfile", "ARG GPU_TARGETS=gfx906;gfx908;gfx1030\n");
const SCRIPT: (&str, &str) = ("build.sh", "cmake -DGPU_TARGETS='gfx908;gfx1030'\n");

#[test]
fn text_has_the_totals_and_an_excerpt_for_each_finding() {
    insta::assert_snapshot!(lint(&tree(&[KERNEL, IMAGE, SCRIPT]), &["--rocm", "7.2"]));
}

#[test]
fn a_sound_tree_and_one_with_warnings_pass() {
    let sound = lint(&tree(&[IMAGE]), &[]);
    assert_eq!(
        sound.to_string(),
        "exit 0\nnothing found in 1 file with 1 target list\n"
    );
    let drifted = lint(&tree(&[IMAGE, SCRIPT]), &["--json"]);
    assert_eq!(
        (drifted.code, drifted.codes()),
        (0, vec!["list-mismatch".to_owned()])
    );
}

#[test]
fn json_puts_errors_first() {
    let run = lint(&tree(&[KERNEL, IMAGE, SCRIPT]), &["--json"]);
    assert_eq!(run.code, 1);
    assert_eq!(run.codes(), ["warp-size-constant", "list-mismatch"]);
    let json = run.json();
    let first = &json["findings"][0];
    assert_eq!(json["schema"], 1);
    assert_eq!(first["severity"], "error");
    assert_eq!(first["path"], "src/k.hip");
    assert_eq!(first["line"], 2);
    assert!(first["fix"].is_string());
}

#[test]
fn repeats_are_counted_unless_verbose() {
    let root = tree(&[("k.hip", &"static_assert(warpSize == 64);\n".repeat(10))]);
    let short = lint(&root, &[]).stdout;
    assert_eq!(short.matches("-->").count(), 3);
    assert!(
        short.ends_with("and 7 more warp-size-constant (--verbose shows them)\n"),
        "{short}"
    );
    assert_eq!(
        lint(&root, &["--verbose"]).stdout.matches("-->").count(),
        10
    );
}

#[test]
fn annotations_name_files_from_the_repository_root() {
    let root = tree(&[KERNEL]);
    let absolute = root.path().join("src");
    for dir in [".", "./src/", "src/k.hip", absolute.to_str().unwrap()] {
        let run = lint(&root, &[dir, "--format", "github"]);
        assert_eq!((run.code, run.stdout.lines().count()), (1, 1));
        assert!(
            run.stdout.starts_with(
                "::error file=src/k.hip,line=2,title=warp-size-constant::`WARP_SIZE` is"
            ),
            "{run}"
        );
    }
    let mut inside = command(["lint", "--format", "github"]);
    inside
        .current_dir(&absolute)
        .env("GITHUB_WORKSPACE", root.path());
    assert!(
        Run::of(&mut inside)
            .stdout
            .starts_with("::error file=src/k.hip,")
    );
}

#[cfg(unix)]
#[test]
fn names_and_source_stay_text() {
    let root = tree(&[(
        "a,line=9%\n::stop::.hip",
        "constexpr int n = warpSize; // \x1b[2J",
    )]);
    let github = lint(&root, &["--format", "github"]).stdout;
    assert_eq!(github.lines().count(), 1);
    assert!(
        github.starts_with(r"::error file=a%2Cline=9%25\n%3A%3Astop%3A%3A.hip,line=1,"),
        "{github}"
    );
    assert!(lint(&root, &[]).stdout.contains(r"// \u{1b}[2J"));
}

#[test]
fn bad_input_is_exit_2() {
    let root = tree(&[(
        "rocmkit.toml",
        "[lists.default]\ntargets = [\"gfx942\"]\nneeds = \"mfna\"\n",
    )]);
    for (args, says) in [
        (&[][..], "rocmkit.toml:3: "),
        (&["missing"], "cannot read missing"),
        (&["--baseline", "none.json"], "cannot read none.json"),
        (&["--rocm", "seven"], "seven"),
        (&["--format", "github", "--json"], "--json"),
    ] {
        let run = lint(&root, args);
        assert_eq!((run.code, &*run.stdout), (2, ""));
        assert!(run.stderr.contains(says), "{run}");
    }
}

#[test]
fn a_baseline_passes_a_grown_tree_until_a_fault_is_added() {
    let root = tree(&[KERNEL, IMAGE, SCRIPT]);
    let written = lint(&root, &["--write-baseline", "old.json"]);
    let says = "exit 0\nnothing found in 3 files with 2 target lists; the baseline silences 2\n";
    assert_eq!(written.to_string(), says);
    testkit::write(
        root.path(),
        KERNEL.0,
        format!("int a = p.gcnArch;\n{}", KERNEL.1),
    );
    let run = lint(&root, &["--baseline", "old.json", "--json"]);
    assert_eq!((run.code, run.codes()), (1, vec!["removed-api".to_owned()]));
    assert_eq!(run.json()["silenced"], 2);
}

#[test]
fn sarif_has_a_result_for_each_finding() {
    let root = tree(&[
        ("lib/a b#é.hip", KERNEL.1),
        ("lib/x.sh", "GPU_TARGETS=gfx1400"),
    ]);
    let run = lint(&root, &["lib", "--format", "sarif"]);
    let log = run.json();
    assert_eq!((run.code, &log["version"]), (1, &"2.1.0".into()));
    let (results, tool) = (&log["runs"][0]["results"], &log["runs"][0]["tool"]);
    assert_eq!(
        [&results[0]["level"], &results[1]["level"]],
        ["error", "note"]
    );
    let rules = tool["driver"]["rules"].as_array().unwrap();
    assert!(rules.iter().any(|rule| rule["id"] == results[0]["ruleId"]));
    let place = &results[0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "lib/a%20b%23%C3%A9.hip");
    assert_eq!(place["region"]["startLine"], 2);
}

mod needs_pre_commit {
    use std::path::Path;
    use std::process::Command;

    use super::*;

    #[test]
    #[ignore = "needs pre-commit"]
    fn the_hook_stops_a_commit_with_a_fault() {
        let hooks =
            std::fs::read_to_string(testkit::root().join(".pre-commit-hooks.yaml")).unwrap();
        let (hooks, project, home) = (
            tree(&[(".pre-commit-hooks.yaml", &hooks)]),
            tree(&[IMAGE]),
            tree(&[]),
        );
        let program = Path::new(env!("CARGO_BIN_EXE_rocmkit")).parent().unwrap();
        let path = format!("{}:{}", program.display(), std::env::var("PATH").unwrap());
        let shell = |root: &TempDir, script: &str| {
            let mut shell = Command::new("sh");
            shell.args(["-c", script]).current_dir(root.path());
            Run::of(
                shell
                    .env_clear()
                    .env("PATH", &path)
                    .env("HOME", home.path()),
            )
        };
        let commit = "git add . && git -c user.name=a -c user.email=a@example.org commit -m a";
        assert_eq!(
            shell(&hooks, &format!("git init && {commit} && git tag v1")).code,
            0
        );
        let config = format!(
            "repos:\n- repo: {}\n  rev: v1\n  hooks:\n  - id: rocmkit-lint\n",
            hooks.path().display()
        );
        testkit::write(project.path(), ".pre-commit-config.yaml", config);
        let sound = shell(
            &project,
            &format!("git init && pre-commit install && {commit}"),
        );
        assert_eq!(sound.code, 0, "{sound}");

        testkit::write(project.path(), KERNEL.0, KERNEL.1);
        let faulty = shell(&project, commit);
        assert!(
            faulty.code == 1 && faulty.stderr.contains("warp-size-constant"),
            "{faulty}"
        );
    }
}

#[test]
fn the_manual_lists_every_code() {
    let manual = std::fs::read_to_string(testkit::root().join("docs/lint.md")).unwrap();
    for code in rocmkit_lint::CODES {
        assert!(manual.contains(&format!("| `{code}` |")), "{code}");
    }
}
