//! Holds the JSON output to its schemas, and the finding codes and users' stored files to their
//! saved copies.

mod needs_jsonschema;
mod stored;

use crate::support::rocmkit;

#[test]
fn no_finding_code_is_taken_away() {
    let json = rocmkit(["explain", "--codes", "--json"]).json();
    let codes = json["codes"].as_array().unwrap().iter();
    let names = codes
        .map(|it| it["code"].as_str().unwrap().to_owned())
        .collect();
    testkit::released::assert_only_added("fixtures/released/codes.txt", &names);
}
