//! A JSON Schema that is learnt from outputs, and compared with a saved one.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Value, json};

/// Any value may be `null`, which means "unknown". A value that never was anything else has no type.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Schema {
    #[serde(rename = "type")]
    types: BTreeSet<String>,
    properties: BTreeMap<String, Schema>,
    items: Option<Box<Schema>>,
}

impl Schema {
    pub(super) fn of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut schema = Self::default();
        values.into_iter().for_each(|value| schema.learn(value));
        schema
    }

    fn learn(&mut self, value: &Value) {
        let name = match value {
            Value::Null => return,
            Value::Bool(_) => "boolean",
            Value::Number(number) if number.is_f64() => "number",
            Value::Number(_) => "integer",
            Value::String(_) => "string",
            Value::Array(items) => {
                items
                    .iter()
                    .for_each(|it| self.items.get_or_insert_default().learn(it));
                "array"
            }
            Value::Object(fields) => {
                for (key, value) in fields {
                    self.properties.entry(key.clone()).or_default().learn(value);
                }
                "object"
            }
        };
        self.types.extend([name.to_owned(), "null".to_owned()]);
    }

    /// What a reader that was written for `self` would trip over in `new`.
    pub(super) fn breaks(&self, new: Option<&Self>, path: &str) -> Vec<String> {
        let Some(new) = new else {
            return vec![format!("{path} is gone")];
        };
        if !self.types.is_empty() && self.types != new.types {
            return vec![format!(
                "{path} was {:?}, and is {:?}",
                self.types, new.types
            )];
        }
        let fields = self
            .properties
            .iter()
            .flat_map(|(key, it)| it.breaks(new.properties.get(key), &format!("{path}.{key}")));
        let items = self
            .items
            .iter()
            .flat_map(|it| it.breaks(new.items.as_deref(), &format!("{path}[]")));
        fields.chain(items).collect()
    }

    /// The file, with a line for each key.
    pub(super) fn document(&self, title: &str) -> String {
        let head = json!({
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "title": title,
        });
        let head = head.to_string();
        format!("{},\n {}\n", head.trim_end_matches('}'), &self.text(1)[1..])
    }

    fn text(&self, depth: usize) -> String {
        let mut parts = Vec::new();
        if !self.types.is_empty() {
            parts.push(format!(r#""type": {}"#, json!(self.types)));
        }
        if let Some(items) = &self.items {
            parts.push(format!(r#""items": {}"#, items.text(depth)));
        }
        if !self.properties.is_empty() {
            let indent = "  ".repeat(depth);
            let line = |(key, it): (&String, &Self)| {
                format!("{indent}{}: {}", json!(key), it.text(depth + 1))
            };
            let lines: Vec<_> = self.properties.iter().map(line).collect();
            parts.push(format!(
                "\"properties\": {{\n{}\n{}}}",
                lines.join(",\n"),
                &indent[2..]
            ));
        }
        format!("{{{}}}", parts.join(", "))
    }
}

#[test]
fn only_an_added_key_is_no_break() {
    let old = Schema::of([&json!({"a": [{"b": 1, "unknown": null}]})]);
    for (new, expected) in [
        (json!({"a": [{"b": 2, "unknown": "x", "c": true}]}), ""),
        (json!({"a": [{"B": 1, "unknown": null}]}), ".a[].b is gone"),
        (
            json!({"a": [{"b": 1.5, "unknown": null}]}),
            r#".a[].b was {"integer", "null"}, and is {"null", "number"}"#,
        ),
        (
            json!({"a": {"b": 1}}),
            r#".a was {"array", "null"}, and is {"null", "object"}"#,
        ),
    ] {
        assert_eq!(old.breaks(Some(&Schema::of([&new])), "").concat(), expected);
    }
}
