//! How a connection is made: through which proxy, with which certificates, and within which time.

use std::collections::HashMap;
use std::env;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use crate::address::Address;

pub(crate) struct Routes {
    pub(crate) timeout: Duration,
    /// A file of certificates to trust beside the system's.
    pub(crate) certificates: Option<PathBuf>,
    /// The proxy that comes before those of the variables.
    pub(crate) proxy: Option<String>,
    /// By proxy, and by whether they have loaded the certificates, which takes a while.
    agents: Mutex<HashMap<(Option<String>, bool), Agent>>,
}

impl Default for Routes {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(15),
            certificates: None,
            proxy: None,
            agents: Mutex::default(),
        }
    }
}

/// As curl and pip read it: in lower case first.
fn variable(name: &str) -> Option<String> {
    let names = [name.to_owned(), name.to_uppercase()];
    names.iter().flat_map(env::var).find(|it| !it.is_empty())
}

/// Whether an entry of `no_proxy` names the host, or a domain that it is in.
fn is_exempt(address: &Address, list: &str) -> bool {
    let host = address.0.host_str().unwrap_or_default();
    let port = address.0.port_or_known_default().unwrap_or_default();
    let names = [
        format!(".{}", host.trim_matches(['[', ']'])),
        format!(".{host}:{port}"),
    ];
    list.split([',', ' '])
        .filter(|it| !it.is_empty())
        .any(|entry| {
            let domain = format!(
                ".{}",
                entry.trim_start_matches(['*', '.']).to_ascii_lowercase()
            );
            entry == "*" || names.iter().any(|it| it.ends_with(&domain))
        })
}

impl Routes {
    pub(crate) fn agent(&self, address: &Address) -> Result<Agent, String> {
        let proxy = (self.proxy.clone())
            .or_else(|| variable(&format!("{}_proxy", address.0.scheme())))
            .or_else(|| variable("all_proxy"))
            .filter(|_| !variable("no_proxy").is_some_and(|it| is_exempt(address, &it)));
        let uses_tls = address.is_encrypted() || proxy.iter().any(|it| it.starts_with("https:"));
        let mut agents = self.agents.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (proxy, uses_tls);
        if let Some(agent) = agents.get(&key) {
            return Ok(agent.clone());
        }
        let proxy = key.0.as_deref().map(Proxy::new).transpose();
        let limit = Some(self.timeout);
        let mut config = Agent::config_builder()
            .proxy(proxy.map_err(|_| "the proxy's address is no URL")?)
            .http_status_as_error(false)
            .max_redirects(0)
            .user_agent(concat!("rocmkit/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(limit)
            .timeout_connect(limit)
            .timeout_send_request(limit)
            .timeout_recv_response(limit)
            .timeout_per_read(limit);
        if uses_tls {
            config = config.tls_config(self.tls()?);
        }
        Ok(agents.entry(key).or_insert(config.build().into()).clone())
    }

    #[allow(
        deprecated,
        reason = "the provider with post-quantum keys is a large C library"
    )]
    fn tls(&self) -> Result<TlsConfig, String> {
        let mut roots = rustls_native_certs::load_native_certs().certs;
        if let Some(file) = &self.certificates {
            let more = rustls_native_certs::load_certs_from_paths(Some(file), None).certs;
            if more.is_empty() {
                return Err(format!("{} holds no certificate", file.display()));
            }
            roots.extend(more);
        }
        let roots = roots.iter().map(|it| Certificate::from_der(it).to_owned());
        Ok(TlsConfig::builder()
            .root_certs(RootCerts::Specific(Arc::new(roots.collect())))
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .build())
    }
}

/// The cases of curl's manual for `CURLOPT_NOPROXY`.
#[cfg(test)]
#[test]
fn no_proxy_names_a_host_or_its_domain() {
    for (url, list, expected) in [
        ("http://example.com:80", "example.com", true),
        ("http://www.example.com", "other, example.com", true),
        ("http://www.notanexample.com", "example.com", false),
        ("http://www.example.com", ".EXAMPLE.com", true),
        ("http://[::1]:8080", "::1", true),
        ("http://h:8080", "h:8081", false),
        ("http://h", "*", true),
    ] {
        assert_eq!(
            is_exempt(&url.parse().unwrap(), list),
            expected,
            "{url} {list}"
        );
    }
}
