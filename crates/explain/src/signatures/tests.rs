use rocmkit_compat::knowledge::KnownIssue;
use rocmkit_compat::{Finding, Machine};

use super::*;
use crate::Log;

#[test]
fn every_row_explains_its_example() {
    let mut wrong = Vec::new();
    for (index, (group, signature)) in all().enumerate() {
        let log = Log::read(signature.example.as_bytes()).unwrap();
        let findings = log.explain(&Machine::default());
        let first = findings
            .first()
            .filter(|finding| finding.fix().is_some())
            .map(Finding::code);
        if log.seen[index].sightings.is_empty()
            || first != Some(group.code)
            || signature.source.is_empty()
        {
            wrong.push(format!("`{}` gave {findings:#?}", signature.wording));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_issue_named_exists() {
    for (group, _) in all() {
        if let Meaning::Issue(id) = group.meaning {
            assert!(KnownIssue::by_id(id).is_some(), "{id}");
        }
    }
}
