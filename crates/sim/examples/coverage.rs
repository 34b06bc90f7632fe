//! Lists the instructions of some code objects that the simulator does not implement.
//!
//! `cargo run -p rocmkit-sim --example coverage -- FILE.hsaco...`

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::process::ExitCode;
use std::{env, fs};

use rocmkit_sim::Module;

fn main() -> io::Result<ExitCode> {
    // One example for each mnemonic.
    let mut problems = BTreeMap::new();
    for path in env::args().skip(1) {
        let bytes = fs::read(&path).map_err(|error| error.to_string());
        let found = match bytes.and_then(|it| Module::load(&it).map_err(|error| error.to_string()))
        {
            Ok(module) => module.unknown_instructions(),
            Err(error) => {
                problems.insert(path.clone(), format!("{path}: {error}"));
                continue;
            }
        };
        for text in found {
            let mnemonic = text.split(' ').next().unwrap_or_default().to_owned();
            problems.insert(mnemonic, format!("{path}: {text}"));
        }
    }
    for problem in problems.values() {
        writeln!(io::stdout(), "{problem}")?;
    }
    Ok(ExitCode::from(u8::from(!problems.is_empty())))
}
