//! `rocmkit matrix`.

use crate::support::{Run, command, rocmkit};

#[test]
fn the_grid() {
    insta::assert_snapshot!(rocmkit(["matrix"]));
}

#[test]
fn it_fits_the_terminal() {
    for (args, columns) in [
        (&[][..], 80),
        (&[], 40),
        (&["--gpu", "gfx1151"], 80),
        (&["--rocm", "15.0"], 80),
    ] {
        let run = Run::of(
            command(["matrix"])
                .args(args)
                .env("COLUMNS", columns.to_string()),
        );
        assert!(run.stdout.contains("gfx1151"), "{run}");
        assert!(
            run.stdout.lines().all(|line| line.len() <= columns),
            "{run}"
        );
    }
}

#[test]
fn colour_only_adds_to_the_letters() {
    let coloured = rocmkit(["matrix", "--color", "always"]).stdout;
    assert!(coloured.contains('\x1b'));
    assert_eq!(
        anstream::adapter::strip_str(&coloured).to_string(),
        rocmkit(["matrix"]).stdout
    );
}

#[test]
fn narrowed_it_shows_libraries_and_issues() {
    insta::assert_snapshot!(rocmkit([
        "matrix",
        "--gpu",
        "MI210",
        "--rocm",
        "7.0,7.2,15.0"
    ]));
}

#[test]
fn markdown() {
    insta::assert_snapshot!(rocmkit([
        "matrix", "--gpu", "gfx906", "--rocm", "6.3,6.4", "--format", "markdown"
    ]));
}

#[test]
fn json_marks_a_newer_release_as_assumed() {
    let found = rocmkit(["matrix", "--gpu", "gfx942", "--rocm", "7.2,15.0", "--json"]).json();
    let (known, newer) = (&found["cells"][0], &found["cells"][1]);
    assert_eq!(
        (&known["assumed"], &newer["assumed"]),
        (&false.into(), &true.into())
    );
    assert_eq!(newer["tier"], "supported");
    assert_eq!(known["components"]["composable_kernel"]["answer"], "yes");
    assert!(
        known["issues"]
            .as_array()
            .unwrap()
            .contains(&"rocwmma-2-2-fp16".into())
    );
}

/// rocBLAS's default build of that release lists `gfx908:xnack-`, and `gfx90a` with both settings.
#[test]
fn a_feature_that_changes_an_answer_gets_a_row_of_its_own() {
    let gpus = "gfx908:xnack-,gfx908:xnack+,gfx908,gfx90a:xnack+";
    let found = rocmkit(["matrix", "--gpu", gpus, "--rocm", "6.2", "--json"]).json();
    let cells = found["cells"].as_array().unwrap().iter();
    let rows = cells.map(|it| [&it["target"], &it["components"]["rocblas"]["answer"]]);
    assert_eq!(
        serde_json::json!(Vec::from_iter(rows)),
        serde_json::json!([
            ["gfx908", "yes"],
            ["gfx908:xnack+", "unknown"],
            ["gfx90a", "yes"]
        ])
    );
}

#[test]
fn a_release_that_never_existed_is_bad_usage() {
    let run = rocmkit(["matrix", "--rocm", "8.0"]);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("there is no ROCm 8.0"), "{run}");
}
