//! Apptainer's sandboxes: root file systems that lie in a folder.

use crate::listing::Listing;
use crate::names;

/// The variables that a sandbox's start-up scripts set to plain values.
///
/// An image's `ENV` is written there as `export NAME="${NAME:-"value"}"`, and a definition file's
/// `%environment` as it was typed.
pub(crate) fn environment(listing: &Listing) -> Vec<(String, String)> {
    let folder = names::join(names::SANDBOX_MARK, "env");
    let scripts = listing
        .texts()
        .filter(|(path, _)| names::parent(path) == folder);
    let mut variables: Vec<(String, String)> = Vec::new();
    for line in scripts.flat_map(|(_, text)| text.lines()) {
        let words = shlex::split(line).unwrap_or_default();
        let words = words.iter().skip_while(|it| *it == "export");
        for (name, value) in words.map_while(|it| it.split_once('=')) {
            let default = value.strip_prefix(&format!("${{{name}:-"));
            let mut value = default
                .and_then(|it| it.strip_suffix('}'))
                .unwrap_or(value)
                .to_owned();
            for (name, earlier) in variables.iter().rev().take(256) {
                if value.len() < 4096 {
                    value = value
                        .replace(&format!("${{{name}}}"), earlier)
                        .replace(&format!("${name}"), earlier);
                }
            }
            // Apptainer's own script sets the folder of bound libraries alone if nothing else is set.
            if value != "/.singularity.d/libs" && value.len() < 4096 {
                variables.push((name.to_owned(), value));
            }
        }
    }
    variables
}
