//! Derives the files of `schemas/`, and holds them to the released copies in `fixtures/released`.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use rocmkit_api::selftest::Trial;
use rocmkit_api::*;
use rocmkit_scan::machine::Snapshot;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, json_schema};
use serde_json::{Value, json};

/// The schema of what is written of `T`.
fn written<T: JsonSchema>() -> Schema {
    let settings = SchemaSettings::draft2020_12().for_serialize();
    settings.into_generator().into_root_schema_for::<T>()
}

/// The schema of a command that has several kinds of answer.
fn any_of<const N: usize>(mut kinds: [Schema; N]) -> Schema {
    let (mut definitions, mut dialect) = (serde_json::Map::new(), None);
    for kind in &mut kinds {
        if let Some(Value::Object(own)) = kind.remove("$defs") {
            definitions.extend(own);
        }
        dialect = kind.remove("$schema");
        kind.remove("title");
    }
    json_schema!({ "$schema": dialect, "anyOf": kinds.as_slice(), "$defs": definitions })
}

fn derived() -> Vec<(&'static str, Schema)> {
    let explain = [
        written::<Answer<Explanation>>(),
        written::<Answer<CodeEntry>>(),
        written::<Answer<Codes>>(),
    ];
    let rocm = [
        written::<Answer<VersionMeaning>>(),
        written::<Answer<Installs>>(),
    ];
    vec![
        ("bench", written::<Answer<Trial>>()),
        ("check", written::<Answer<Check>>()),
        ("check-machines", written::<Answer<fleet::Fleet<Check>>>()),
        ("devices", written::<Answer<Devices>>()),
        ("doctor", written::<Answer<Diagnosis>>()),
        (
            "doctor-machines",
            written::<Answer<fleet::Fleet<Diagnosis>>>(),
        ),
        ("explain", any_of(explain)),
        ("find", written::<Answer<find::Found>>()),
        ("gpu", written::<Answer<Gpus>>()),
        ("inspect", written::<Answer<Inspection>>()),
        ("lint", written::<Answer<Lint>>()),
        ("matrix", written::<Answer<Matrix>>()),
        ("rocm", any_of(rocm)),
        ("selftest", written::<Answer<Trial>>()),
        // A snapshot is also read, and then every field but two may be absent.
        ("snapshot", schemars::schema_for!(Snapshot)),
        ("targets", written::<Answer<Targets>>()),
    ]
}

#[test]
fn the_schema_files_are_fresh() {
    for (command, mut schema) in derived() {
        let title = format!("rocmkit {} --json, schema 1", command.replace('-', " --"));
        schema.insert("title".to_owned(), title.into());
        // The order of keys would otherwise depend on the features of serde_json.
        let mut value = schema.to_value();
        value.sort_all_objects();
        let text = serde_json::to_string_pretty(&Schema::try_from(value).unwrap()).unwrap();
        testkit::assert_fresh(&format!("schemas/{command}-1.json"), &(text + "\n"));
    }
}

/// Each key as a path such as `.files[].path`, with each type but null that its value can have.
/// Every key is also listed with an empty type.
fn keys(document: &Value) -> BTreeSet<(String, String)> {
    fn walk(root: &Value, at: &Value, path: &str, keys: &mut BTreeSet<(String, String)>) {
        let list = |value: &'_ Value| value.as_array().cloned().unwrap_or(vec![value.clone()]);
        let types = list(&at["type"]);
        let types = types.iter().filter_map(Value::as_str).chain([""]);
        keys.extend((types.filter(|it| *it != "null")).map(|it| (path.to_owned(), it.to_owned())));
        if let Some(reference) = at["$ref"].as_str() {
            walk(root, root.pointer(&reference[1..]).unwrap(), path, keys);
        }
        for keyword in ["anyOf", "oneOf", "allOf"] {
            for part in at[keyword].as_array().into_iter().flatten() {
                walk(root, part, path, keys);
            }
        }
        for (key, it) in at["properties"].as_object().into_iter().flatten() {
            walk(root, it, &format!("{path}.{key}"), keys);
        }
        for (keyword, step) in [("items", "[]"), ("additionalProperties", ".*")] {
            if at[keyword].is_object() {
                walk(root, &at[keyword], &format!("{path}{step}"), keys);
            }
        }
    }
    let mut keys = BTreeSet::new();
    walk(document, document, "", &mut keys);
    keys
}

/// The keys of `old` that `new` lacks, or to which it gives other types.
fn broken(old: &Value, new: &Value) -> BTreeSet<String> {
    let (old, new) = (keys(old), keys(new));
    let had_type = |path: &String| old.iter().any(|it| it.0 == *path && !it.1.is_empty());
    let retyped = new.difference(&old).filter(|(path, _)| had_type(path));
    let all = old.difference(&new).chain(retyped);
    all.map(|(path, _)| path.clone()).collect()
}

#[test]
fn every_released_key_keeps_its_type() {
    let read = |path: PathBuf| serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let released = fs::read_dir(testkit::root().join("fixtures/released/schemas")).unwrap();
    for file in released.map(Result::unwrap) {
        let today = read(testkit::root().join("schemas").join(file.file_name()));
        let broken = broken(&read(file.path()), &today);
        assert!(broken.is_empty(), "{file:?}: {broken:#?}");
    }
}

#[test]
fn only_an_added_key_is_no_break() {
    let list = |properties| json!({"type": "array", "items": {"properties": properties}});
    let old = list(json!({"b": {"type": ["integer", "null"]}, "untyped": {}}));
    let (integer, text) = (json!({"type": "integer"}), json!({"type": "string"}));
    for (new, expected) in [
        (json!({"b": integer, "untyped": text, "c": text}), ""),
        (json!({"B": integer, "untyped": text}), "[].b"),
        (json!({"b": integer}), "[].untyped"),
        (json!({"b": text, "untyped": text}), "[].b"),
        (
            json!({"b": {"anyOf": [integer, text]}, "untyped": {}}),
            "[].b",
        ),
    ] {
        assert_eq!(String::from_iter(broken(&old, &list(new))), expected);
    }
}
