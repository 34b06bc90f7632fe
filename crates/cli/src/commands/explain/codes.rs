//! The manual of finding codes: `--code` and `--codes`.

use std::collections::BTreeMap;

use anyhow::{bail, ensure};
use rocmkit_compat::Code;
use serde_json::json;

use crate::ui::{BOLD, DIM, Exit, Ui, paint};

/// Every list of codes, with the command that reports them.
const CODE_LISTS: &[(&str, &[Code])] = &[
    ("check", rocmkit_compat::check::CODES),
    ("check --expect", rocmkit_compat::targets::CODES),
    ("doctor", rocmkit_compat::doctor::CODES),
    ("explain", rocmkit_explain::CODES),
    ("lint", rocmkit_lint::CODES),
    ("selftest", crate::commands::selftest::findings::CODES),
];

/// By name, what each command means by a code.
fn entries() -> BTreeMap<&'static str, Vec<(&'static str, Code)>> {
    let mut entries = BTreeMap::<_, Vec<_>>::new();
    for (command, codes) in CODE_LISTS {
        for code in *codes {
            entries
                .entry(code.name())
                .or_default()
                .push((*command, *code));
        }
    }
    entries
}

fn entry_json(name: &str, uses: &[(&str, Code)]) -> serde_json::Value {
    let uses: Vec<_> = uses
        .iter()
        .map(|(command, code)| json!({ "command": command, "explanation": code.explanation() }))
        .collect();
    json!({ "code": name, "explanation": uses[0]["explanation"], "commands": uses })
}

pub(super) fn show(wanted: &str, ui: &mut Ui) -> anyhow::Result<Exit> {
    let entries = entries();
    // It may be pasted as `error[no-code-for-target]`.
    let name = wanted
        .rsplit('[')
        .next()
        .unwrap_or(wanted)
        .trim()
        .trim_end_matches([':', ']']);
    let name = name.to_ascii_lowercase().replace('_', "-");
    ensure!(
        !name.is_empty(),
        "--code needs a code; `rocmkit explain --codes` lists them"
    );
    let Some(uses) = entries.get(name.as_str()) else {
        match gfx_arch::closest(&name, entries.keys().copied()) {
            Some(nearest) => bail!("no finding has the code `{wanted}`; did you mean `{nearest}`?"),
            None => {
                bail!("no finding has the code `{wanted}`; `rocmkit explain --codes` lists them")
            }
        }
    };
    if ui.wants_json() {
        ui.json(&entry_json(&name, uses))?;
        return Ok(Exit::Yes);
    }
    ui.line(paint(BOLD, &name));
    for (command, code) in uses {
        ui.line(format_args!(
            "  {} {}",
            paint(DIM, format_args!("{command}:")),
            code.explanation()
        ));
    }
    let verbose = ui.verbose();
    for wording in rocmkit_explain::wordings().filter(|it| verbose && it.code.name() == name) {
        ui.line(format_args!(
            "  {} {} ({})",
            paint(DIM, "in logs:"),
            wording.text,
            wording.source
        ));
    }
    Ok(Exit::Yes)
}

/// Prints `docs/findings.md`.
pub(super) fn list(ui: &mut Ui) -> anyhow::Result<Exit> {
    let entries = entries();
    if ui.wants_json() {
        let codes: Vec<_> = entries
            .iter()
            .map(|(name, uses)| entry_json(name, uses))
            .collect();
        ui.json(&json!({ "codes": codes }))?;
        return Ok(Exit::Yes);
    }
    ui.line("# Findings\n");
    ui.line("Every finding has a stable code. `rocmkit explain --code CODE` shows one entry, and");
    ui.line("`rocmkit explain --codes` prints this page, which is generated from the lists in the source.");
    for (name, uses) in entries {
        ui.line(format_args!("\n## {name}\n"));
        for (command, code) in uses {
            ui.line(format_args!("- `{command}`: {}", code.explanation()));
        }
    }
    Ok(Exit::Yes)
}
