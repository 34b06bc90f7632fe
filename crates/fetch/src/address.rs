//! A URL that cannot be printed with its secrets.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use percent_encoding::percent_decode_str;
use url::{Host, Url};

/// A URL. It prints without its user, password, query and fragment, any of which can be a secret.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Address(pub(crate) Url);

pub(crate) fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

impl Address {
    /// That of a file or folder on this machine.
    pub fn of_path(path: &Path) -> Option<Self> {
        let url = Url::from_file_path(std::path::absolute(path).ok()?);
        url.ok().map(Self)
    }

    /// The file or folder, if it is on this machine.
    pub fn to_path(&self) -> Option<PathBuf> {
        (self.0.scheme() == "file").then(|| self.0.to_file_path().ok())?
    }

    /// Where a link on this page leads. A server's page cannot lead to this machine's files.
    pub fn join(&self, link: &str) -> Option<Self> {
        let url = self.0.join(link).ok()?;
        (url.scheme().starts_with("http") || url.scheme() == self.0.scheme()).then_some(Self(url))
    }

    /// The folder of that name in this one.
    #[must_use]
    pub fn folder(&self, name: &str) -> Self {
        let mut url = self.0.clone();
        if let Ok(mut parts) = url.path_segments_mut() {
            parts.pop_if_empty().extend([name, ""]);
        }
        Self(url)
    }

    /// The file whose name is this one's with `suffix`.
    #[must_use]
    pub fn with_suffix(&self, suffix: &str) -> Self {
        let mut url = self.0.clone();
        url.set_path(&format!("{}{suffix}", self.0.path()));
        url.set_fragment(None);
        Self(url)
    }

    /// The last part of its path.
    pub fn file_name(&self) -> String {
        decoded(self.0.path().rsplit('/').next().unwrap_or_default())
    }

    /// The hash that its `#sha256=` states, in lower case.
    pub fn sha256(&self) -> Option<String> {
        let mut parts = self.0.fragment()?.split('&');
        let hash = parts.find_map(|it| it.strip_prefix("sha256="))?;
        Some(hash.to_ascii_lowercase())
    }

    /// States the hash that its bytes must have.
    #[must_use]
    pub fn with_sha256(mut self, hash: Option<&str>) -> Self {
        if let Some(hash) = hash {
            self.0.set_fragment(Some(&format!("sha256={hash}")));
        }
        self
    }

    /// Whether printing it leaves out something that the server may ask for.
    pub fn has_secrets(&self) -> bool {
        self.login().is_some() || self.0.query().is_some()
    }

    /// The user and password that it holds.
    pub(crate) fn login(&self) -> Option<(String, String)> {
        let (user, password) = (self.0.username(), self.0.password());
        (!user.is_empty() || password.is_some())
            .then(|| (decoded(user), decoded(password.unwrap_or_default())))
    }

    /// As a request names it.
    pub(crate) fn target(&self) -> Url {
        let mut url = self.0.clone();
        // These fail only for a URL that cannot have them.
        let _ = (url.set_username(""), url.set_password(None));
        url.set_fragment(None);
        url
    }

    pub(crate) fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(ip)) => ip.is_loopback(),
            Some(Host::Ipv6(ip)) => ip.is_loopback(),
            None => false,
        }
    }

    pub(crate) fn is_encrypted(&self) -> bool {
        self.0.scheme() == "https"
    }
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let cause = match Url::parse(text) {
            Ok(url) if matches!(url.scheme(), "http" | "https" | "file") => return Ok(Self(url)),
            Ok(_) => "only http, https and file URLs can be read".to_owned(),
            Err(error) => error.to_string(),
        };
        Err(format!(
            "{} is no URL that can be read: {cause}",
            without_credentials(text)
        ))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut url = self.target();
        url.set_query(None);
        url.fmt(f)
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A message without the logins and queries of the URLs in it, however malformed those are.
pub fn without_credentials(text: &str) -> String {
    let word = |word: &str| match word.split_once("://") {
        Some((scheme, rest)) => {
            let login = rest.rmatch_indices('@').map(|it| it.0 + 1);
            let mut login = login.filter(|&at| !rest[at..].starts_with("sha256:"));
            let rest = &rest[login.next().unwrap_or(0)..];
            let end = rest.split_once('?').map_or(rest.len(), |it| it.0.len());
            let space = &rest[rest.trim_end().len().max(end)..];
            format!("{scheme}://{}{space}", &rest[..end])
        }
        None => word.to_owned(),
    };
    text.split_inclusive(char::is_whitespace)
        .map(word)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_secret_is_printed() {
        let address: Address = "https://u:p%40w@h.test/a%2Bb.whl?sig=s#sha256=AB"
            .parse()
            .unwrap();
        assert_eq!(
            format!("{address} {address:?}"),
            "https://h.test/a%2Bb.whl https://h.test/a%2Bb.whl"
        );
        assert_eq!(address.login(), Some(("u".into(), "p@w".into())));
        assert_eq!(
            (address.file_name(), address.sha256()),
            ("a+b.whl".into(), Some("ab".into()))
        );
        assert_eq!(
            without_credentials("x @ ftp://u:p/w@h/x?t=1 or docker://h/r@sha256:0\n"),
            "x @ ftp://h/x or docker://h/r@sha256:0\n"
        );
    }

    #[test]
    fn a_servers_page_cannot_name_a_local_file() {
        let page: Address = "https://h.test/simple/x/".parse().unwrap();
        assert_eq!(page.join("file:///etc/passwd"), None);
        assert_eq!(
            page.join("../../x.whl").unwrap().to_string(),
            "https://h.test/x.whl"
        );
    }
}
