//! Takes the names of people and hosts out of paths.

use std::path::Path;

use rocm_version::{FileTree, Folder};

use super::Variables;

/// Names that identify nobody, and that paths and groups need.
const COMMON: &[&str] = &[
    "amd", "bin", "conda", "core", "dev", "gpu", "hip", "home", "lib", "local", "opt", "render",
    "rocm", "root", "user", "usr", "venv", "video",
];

/// The names to remove.
#[derive(Default)]
pub(super) struct Names {
    home: Option<String>,
    /// Each name with its replacement, the longest first.
    words: Vec<(String, &'static str)>,
}

impl Names {
    /// Those in these variables, and of the machine with these files.
    pub(super) fn of(files: &Folder, variables: &Variables) -> Self {
        let variable = |name| Some(super::variable(variables, name)?.to_str()?.to_owned());
        let file = |path| String::from_utf8(files.read(Path::new(path), 256).ok()?).ok();
        let home = variable("HOME").map(|home| home.trim_end_matches('/').to_owned());
        let homes = files
            .list(Path::new("/home"))
            .into_iter()
            .filter_map(|name| name.into_string().ok());
        let own = home
            .as_deref()
            .and_then(|home| home.rsplit('/').next())
            .map(str::to_owned);
        let users = ["USER", "LOGNAME", "SUDO_USER"]
            .into_iter()
            .filter_map(variable)
            .chain(own)
            .chain(homes);
        let hosts = ["/etc/hostname", "/proc/sys/kernel/hostname"]
            .into_iter()
            .filter_map(file)
            .chain(variable("HOSTNAME"));
        Self::new(home, users, hosts)
    }

    fn new(
        home: Option<String>,
        users: impl Iterator<Item = String>,
        hosts: impl Iterator<Item = String>,
    ) -> Self {
        let hosts = hosts.flat_map(|host| {
            [
                host.trim(),
                host.trim().split('.').next().unwrap_or_default(),
            ]
            .map(str::to_owned)
        });
        let mut words: Vec<_> = users
            .map(|name| (name, "user"))
            .chain(hosts.map(|name| (name, "host")))
            .collect();
        words.retain(|(name, _)| {
            name.contains(char::is_alphabetic) && !COMMON.contains(&name.as_str())
        });
        words.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        Self {
            home: home.filter(|home| !home.is_empty()),
            words,
        }
    }

    /// A home folder becomes `~`, and a name elsewhere `user` or `host`.
    pub(super) fn remove_from(&self, text: &str) -> String {
        let below = |rest: &str| rest.is_empty() || rest.starts_with('/');
        let own = self
            .home
            .as_deref()
            .and_then(|home| text.strip_prefix(home))
            .filter(|rest| below(rest));
        let anyones = || {
            let parents = ["/home/", "/var/home/", "/Users/", "/mnt/c/Users/"];
            let rest = parents
                .iter()
                .find_map(|parent| text.strip_prefix(parent))?;
            Some(&rest[rest.find('/').unwrap_or(rest.len())..])
        };
        let text = own
            .or_else(anyones)
            .map_or(text.to_owned(), |rest| format!("~{rest}"));
        self.words.iter().fold(text, |text, (name, replacement)| {
            replace_word(&text, name, replacement)
        })
    }
}

fn replace_word(text: &str, word: &str, replacement: &str) -> String {
    let (mut replaced, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(word) {
        let end = start + word.len();
        if !text[..start].ends_with(char::is_alphabetic)
            && !text[end..].starts_with(char::is_alphabetic)
        {
            replaced += &text[copied..start];
            replaced += replacement;
            copied = end;
        }
    }
    replaced + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_go_and_the_rest_of_a_path_stays() {
        let owned = |names: [&str; 2]| names.map(str::to_owned).into_iter();
        let names = Names::new(
            Some("/nfs/u/mar".into()),
            owned(["mar", "rocm"]),
            owned(["node7.example.org\n", "7"]),
        );
        for (path, expected) in [
            ("/nfs/u/mar/venv", "~/venv"),
            ("/nfs/u/market", "/nfs/u/market"),
            ("/home/someone else/rocm", "~/rocm"),
            (
                "/scratch/mar_2/node7/rocm-7.2",
                "/scratch/user_2/host/rocm-7.2",
            ),
            ("/net/node7.example.org/opt", "/net/host/opt"),
        ] {
            assert_eq!(names.remove_from(path), expected);
        }
    }
}
