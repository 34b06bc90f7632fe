//! Target lists, target ids, override values, product names and `rocmkit.toml`.

#![no_main]

use std::fmt::{Debug, Display};
use std::str::FromStr;

use gfx_arch::{Capability, GfxVersion, Gpu, Processor, TargetId, TargetList, emit};
use rocmkit_compat::targets::Config;

/// Parses `text`, and holds what is read to be printed in a form that reads the same.
fn round_trip<T: FromStr + Display + Debug + PartialEq>(text: &str) -> Option<T> {
    let value: T = text.parse().ok()?;
    assert_eq!(value.to_string().parse().ok().as_ref(), Some(&value));
    Some(value)
}

/// A list is written into build scripts unquoted, so it may hold nothing that they would run.
fn assert_inert(list: &TargetList) {
    let is_inert = |c: char| c.is_ascii_alphanumeric() || ":+-;".contains(c);
    assert!(list.to_string().chars().all(is_inert), "{list}");
    let json: serde_json::Value = serde_json::from_str(&emit::json(list)).unwrap();
    let is_named = |target: TargetId| json.to_string().contains(&format!("\"{target}\""));
    assert!(list.iter().take(4).all(is_named), "{json}");
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    round_trip::<Capability>(text);
    round_trip::<GfxVersion>(text);
    if let Some(processor) = round_trip::<Processor>(text) {
        assert!(processor.nearest_known().is_none_or(Processor::is_known));
    }
    if let Some(target) = round_trip::<TargetId>(text) {
        assert!(target.overlaps(target));
    }
    if let Some(list) = round_trip::<TargetList>(text) {
        assert_inert(&list);
    }
    if let Ok(gpu) = text.parse::<Gpu>() {
        assert_eq!(gpu.target().to_string().parse(), Ok(gpu.target()));
    }

    let lines = 1..=text.split('\n').count() as u64;
    match Config::parse(text) {
        Ok(config) => {
            for list in config.lists() {
                assert!(lines.contains(&list.line()), "{list:?}");
                assert_inert(list.filtered().kept());
                let source = list.source(|_| None).0;
                let parsed = list.filters().parser().parse(&source);
                assert_eq!(parsed.as_ref(), Ok(list.declared()));
            }
        }
        Err(error) => assert!(lines.contains(&error.line()), "{error}"),
    }
});
