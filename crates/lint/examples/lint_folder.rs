//! Lists what in a source folder will break on ROCm, a line each.
//!
//! `cargo run --example lint_folder -- path/to/project`
#![allow(clippy::print_stdout)]

use rocmkit_lint::Linter;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1);
    let report = Linter::new().run(folder.ok_or("usage: lint_folder FOLDER")?)?;

    for finding in report.findings() {
        let text = format!(
            "{}:{}: {}: {}",
            finding.path().unwrap_or_default(),
            finding.line().unwrap_or(1),
            finding.severity(),
            finding.message()
        );
        // It quotes names from the folder, which must not act on the terminal.
        println!("{}", text.replace(char::is_control, " "));
    }
    println!(
        "files read: {}, target lists: {}, findings: {}",
        report.files(),
        report.lists(),
        report.findings().len()
    );
    Ok(())
}
