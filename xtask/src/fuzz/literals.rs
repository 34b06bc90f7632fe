//! The string literals of Rust source. A parser's own are its keywords, and its tests' are inputs.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// Those in these files and folders, which are named from `crates/`.
pub(super) fn of(paths: &[&str]) -> Result<BTreeSet<String>> {
    let mut found = BTreeSet::new();
    for path in paths {
        collect(&testkit::root().join("crates").join(path), &mut found)
            .with_context(|| format!("cannot read crates/{path}"))?;
    }
    Ok(found)
}

fn collect(path: &Path, found: &mut BTreeSet<String>) -> Result<()> {
    if fs::metadata(path)?.is_dir() {
        for entry in fs::read_dir(path)? {
            collect(&entry?.path(), found)?;
        }
    } else if path.extension().is_some_and(|it| it == "rs") {
        found.extend(literals(&fs::read_to_string(path)?));
    }
    Ok(())
}

/// Near enough for seeds: of the escapes, only those of white space are decoded.
fn literals(source: &str) -> Vec<String> {
    let code = source
        .lines()
        .filter(|it| !it.trim_start().starts_with("//"));
    let code = code.collect::<Vec<_>>().join("\n").replace("'\"'", "");
    let (mut rest, mut found) = (&*code, Vec::new());
    while let Some((before, after)) = rest.split_once('"') {
        let raw = [("r#", "\"#"), ("r", "\"")]
            .into_iter()
            .find_map(|(open, close)| before.ends_with(open).then(|| after.split_once(close))?);
        let (text, after) = raw.map_or_else(|| escaped(after), |it| (it.0.to_owned(), it.1));
        found.push(text);
        rest = after;
    }
    found
}

/// The text up to the closing quote, and what follows that.
fn escaped(source: &str) -> (String, &str) {
    let (mut text, mut letters) = (String::new(), source.chars());
    while let Some(letter) = letters.next().filter(|&it| it != '"') {
        text.extend(match letter {
            '\\' => letters.next().map(|letter| match letter {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            }),
            other => Some(other),
        });
    }
    (text, letters.as_str())
}

#[test]
fn plain_and_raw_literals_are_found_and_comments_are_not() {
    let source = "// \"no\"\nf('\"', \"a\\n\\\"b\", r\"\\d\", r#\"{\"k\"}\"#)";
    assert_eq!(literals(source), ["a\n\"b", "\\d", "{\"k\"}"]);
}
