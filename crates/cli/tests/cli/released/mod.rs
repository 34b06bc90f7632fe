//! Holds the JSON output to its schemas, and the finding codes and users' stored files to their
//! saved copies.

mod needs_jsonschema;
mod stored;

use crate::support::{Scratch, rocmkit};

#[test]
fn no_finding_code_is_taken_away() {
    let json = rocmkit(["explain", "--codes", "--json"]).json();
    let codes = json["codes"].as_array().unwrap().iter();
    let names = codes
        .map(|it| it["code"].as_str().unwrap().to_owned())
        .collect();
    testkit::released::assert_only_added("fixtures/released/codes.txt", &names);
}

/// They have no file in `schemas/`.
#[test]
fn completions_and_man_pages_keep_their_keys() {
    let scratch = Scratch::new();
    let pages = scratch.run("man-pages man --json").json();
    assert_eq!(pages, serde_json::json!({"schema": 1, "path": "man"}));
    let completions = scratch.run("completions bash --json").json();
    let script = scratch.run("completions bash").stdout;
    assert_eq!(
        completions,
        serde_json::json!({"schema": 1, "script": script})
    );
}
