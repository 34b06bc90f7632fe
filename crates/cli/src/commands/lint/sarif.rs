//! Findings as a log of SARIF 2.1.0, the OASIS format that code scanning reads.

use rocmkit_lint::{CODES, Finding};
use serde_json::{Value, json};

/// `base` goes before each finding's path.
pub(super) fn log(findings: &[Finding], base: &str) -> Value {
    let rules = CODES.iter().map(|code| {
        let text = json!({ "text": code.explanation() });
        let summary = code.explanation().split_inclusive(". ").next();
        json!({
            "id": code.name(),
            "shortDescription": { "text": summary.map(str::trim_end) },
            "fullDescription": text,
            "help": text,
        })
    });
    json!({
        "version": "2.1.0",
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "runs": [{
            "tool": { "driver": {
                "name": "rocmkit",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(rules),
            } },
            "results": Vec::from_iter(findings.iter().map(|finding| result(finding, base))),
        }],
    })
}

fn result(finding: &Finding, base: &str) -> Value {
    let mut lines = vec![finding.message().to_owned()];
    lines.extend_from_slice(finding.evidence());
    lines.extend(finding.fix().map(|fix| format!("fix: {fix}")));
    // SARIF reads `[text](target)` as a link, and `{0}` as a placeholder.
    let text = (lines.join("\n").replace('\\', r"\\"))
        .replace('[', r"\[")
        .replace(']', r"\]")
        .replace('{', "{{")
        .replace('}', "}}");
    let path = format!("{base}{}", finding.path().unwrap_or_default());
    let mut place = json!({ "artifactLocation": { "uri": uri(&path) } });
    if let Some(line) = finding.line() {
        place["region"] = json!({ "startLine": line });
    }
    json!({
        "ruleId": finding.code().name(),
        "level": finding.severity().to_string(),
        "message": { "text": text },
        "locations": [{ "physicalLocation": place }],
    })
}

fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    path.bytes()
        .map(encode)
        .fold(scheme.to_owned(), |uri, part| uri + &part)
}
