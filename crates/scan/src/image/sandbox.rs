//! Root file systems that lie in a folder or a squashfs, as Apptainer and enroot run them.

use crate::listing::Listing;
use crate::names;

/// The variables that a sandbox's start-up scripts set to plain values.
///
/// An image's `ENV` is written there as `export NAME="${NAME:-"value"}"`, and a definition file's
/// `%environment` as it was typed. enroot writes an image's `ENV` to `/etc/environment`.
pub(crate) fn environment(listing: &Listing) -> Vec<(String, String)> {
    let folder = names::join(names::SANDBOX_MARK, "env");
    let mut scripts = Vec::from_iter(
        listing
            .texts()
            .filter(|(path, _)| names::parent(path) == folder),
    );
    if scripts.is_empty() {
        scripts.extend(
            listing
                .texts()
                .filter(|(path, _)| *path == "etc/environment"),
        );
    }
    let mut variables: Vec<(String, String)> = Vec::new();
    for words in scripts
        .into_iter()
        .flat_map(|(_, text)| text.lines())
        .flat_map(commands)
    {
        if words.first().is_some_and(|it| it == "unset") {
            variables.retain(|(name, _)| !words.contains(name));
        }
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
    // What is computed at the start is not known. A list of folders is still good for its other items.
    variables.retain(|(name, value)| {
        !value.contains(['$', '`']) || name.ends_with("PATH") && value.contains(':')
    });
    variables
}

/// The words of each command on a line.
fn commands(line: &str) -> Vec<Vec<String>> {
    let words = shlex::split(line).unwrap_or_default();
    let commands = words.split_inclusive(|it| it.ends_with(';'));
    let bare = |word: &String| word.trim_end_matches(';').to_owned();
    commands.map(|it| it.iter().map(bare).collect()).collect()
}
