//! One request, with its redirects, its login and its retries.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use ureq::Body;
use ureq::http::Response;
use url::Origin;

use crate::address::Address;
use crate::error::{Error, Result};
use crate::routes::Routes;
use crate::{digest, logins};

const REDIRECTS: usize = 10;
/// How often a request is made again, when the server is busy or the connection is cut.
pub(crate) const RETRIES: u32 = 4;
/// The longest `Retry-After` that is waited for.
const PATIENCE: Duration = Duration::from_secs(60);
/// The largest pages, those of nightly builds, have a tenth of it.
const PAGE_BYTES: u64 = 64 << 20;

/// Makes requests. It uses the proxies and the certificates that this process's variables name.
#[derive(Default)]
pub struct Client {
    routes: Routes,
    /// A login is sent to the scheme, host and port that it belongs to, and no other.
    logins: Mutex<HashMap<Origin, Login>>,
}

#[derive(Clone, Default)]
struct Login {
    /// The value of `Authorization`.
    header: Option<String>,
    /// The repository that is being read, if the server is a registry.
    repository: Option<String>,
}

/// A small file, read whole.
pub struct Page {
    /// Where it was found, after any redirect.
    pub address: Address,
    /// Its contents.
    pub bytes: Vec<u8>,
}

/// A server's answer, with a status of 2xx.
pub(crate) struct Reply {
    address: Address,
    pub(crate) response: Response<Body>,
}

pub(crate) fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// How long to wait before a request's retry with this number.
pub(crate) fn backoff(retry: u32) -> Duration {
    Duration::from_millis(125 << retry)
}

fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let value = header(response, "retry-after")?.trim();
    value.parse().map(Duration::from_secs).ok().or_else(|| {
        let date = httpdate::parse_http_date(value).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    })
}

/// Whether the server took the connection, and closed it before the end.
pub(crate) fn is_cut(error: &io::Error) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    matches!(
        error.kind(),
        UnexpectedEof | ConnectionReset | ConnectionAborted | BrokenPipe
    )
}

impl Client {
    /// Sets how long a server may take to accept a connection, to answer, or to send more.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.routes.timeout = timeout;
        self
    }

    /// Sets a file of certificates to trust beside the system's, and a proxy in place of the variables'.
    #[must_use]
    pub fn with_route(mut self, certificates: Option<PathBuf>, proxy: Option<String>) -> Self {
        (self.routes.certificates, self.routes.proxy) = (certificates, proxy);
        self
    }

    /// Reads a small file whole, and verifies the hash that `address` states.
    pub fn page(&self, address: &Address, accept: &str) -> Result<Page> {
        self.page_as(address, &[("accept", accept)])
    }

    fn page_as(&self, address: &Address, headers: &[(&str, &str)]) -> Result<Page> {
        let mut retry = 0;
        loop {
            let reply = self.get(address, headers)?;
            let mut body = reply
                .response
                .into_body()
                .into_reader()
                .take(PAGE_BYTES + 1);
            let (mut bytes, start) = (Vec::new(), Instant::now());
            let read = loop {
                let mut piece = [0; 16 << 10];
                match body.read(&mut piece) {
                    Ok(0) => break Ok(()),
                    Ok(_) if start.elapsed() > self.routes.timeout * 8 => {
                        break Err(io::ErrorKind::TimedOut.into());
                    }
                    Ok(count) => bytes.extend(&piece[..count]),
                    Err(error) => break Err(error),
                }
            };
            match read {
                Ok(()) if body.limit() == 0 => {
                    let cause = format!(
                        "it is larger than {} MiB, which is the limit",
                        PAGE_BYTES >> 20
                    );
                    return Err(Error::new(address, cause));
                }
                Ok(()) => {
                    digest::verify(address, &digest::sha256(&bytes))?;
                    return Ok(Page {
                        address: reply.address,
                        bytes,
                    });
                }
                Err(error) if is_cut(&error) && retry < RETRIES => sleep(backoff(retry)),
                Err(error) => return Err(self.broken(address, error)),
            }
            retry += 1;
        }
    }

    /// The error for a connection that failed.
    pub(crate) fn broken(&self, address: &Address, error: io::Error) -> Error {
        let too_slow = format!(
            "it timed out: the limit is {} s, and --timeout sets it",
            self.routes.timeout.as_secs()
        );
        let cause = match ureq::Error::from(error) {
            ureq::Error::Io(error) if is_cut(&error) => "the connection was cut".to_owned(),
            ureq::Error::Io(error) if error.kind() == io::ErrorKind::TimedOut => too_slow,
            ureq::Error::Timeout(_) => too_slow,
            ureq::Error::Io(error) => error.to_string(),
            error => error.to_string(),
        };
        Error::new(address, cause)
    }

    fn logins(&self) -> MutexGuard<'_, HashMap<Origin, Login>> {
        self.logins.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes that the server of `address` is a registry, and which of its repositories is read.
    pub(crate) fn enter(&self, address: &Address, repository: &str) {
        let login = Login {
            header: None,
            repository: Some(repository.to_owned()),
        };
        self.logins().insert(address.0.origin(), login);
    }

    fn login(&self, address: &Address) -> Login {
        let mut logins = self.logins();
        let login = logins.entry(address.0.origin()).or_insert_with(|| Login {
            header: logins::of_netrc(address).map(logins::basic),
            repository: None,
        });
        login.header = address.login().map(logins::basic).or(login.header.take());
        login.clone()
    }

    /// Answers a registry's challenge, with a token or with the saved login.
    fn log_in(&self, address: &Address, repository: &str, challenge: &str) -> Result<()> {
        let saved = logins::of_registry(repository).map(logins::basic);
        let header = match logins::token_address(challenge, repository) {
            Some(realm) if !realm.is_encrypted() && !realm.is_loopback() => {
                return Err(Error::new(
                    address,
                    format!("it asks for a login at {realm}, which is not HTTPS"),
                ));
            }
            Some(realm) => {
                let page = self.page_as(
                    &realm,
                    &[("authorization", saved.as_deref().unwrap_or_default())],
                )?;
                let json: serde_json::Value =
                    serde_json::from_slice(&page.bytes).unwrap_or_default();
                let token = json["token"].as_str().or(json["access_token"].as_str());
                Some(format!(
                    "Bearer {}",
                    token.ok_or_else(|| Error::new(&realm, "it gave no token"))?
                ))
            }
            None => saved,
        };
        self.logins().entry(address.0.origin()).or_default().header = header;
        Ok(())
    }

    /// An `authorization` among the `headers` takes the place of the login, for the first server only.
    pub(crate) fn get(&self, first: &Address, headers: &[(&str, &str)]) -> Result<Reply> {
        let own_login = headers.iter().find(|it| it.0 == "authorization");
        let (mut address, mut redirects, mut retry) = (first.clone(), 0, 0);
        let mut may_log_in = own_login.is_none();
        loop {
            let login = self.login(&address);
            let authorization = match own_login.filter(|_| address.0.origin() == first.0.origin()) {
                Some((_, value)) => Some(*value).filter(|it| !it.is_empty()),
                None => login.header.as_deref(),
            };
            let agent = self
                .routes
                .agent(&address)
                .map_err(|it| Error::new(first, it))?;
            let sent = (headers.iter().copied().filter(|it| it.0 != "authorization"))
                .chain(authorization.map(|it| ("authorization", it)))
                .fold(agent.get(address.target().as_str()), |request, it| {
                    request.header(it.0, it.1)
                })
                .call();
            let (wait, failure) = match sent {
                Err(ureq::Error::Io(error)) if is_cut(&error) => (None, self.broken(first, error)),
                Err(error) => return Err(self.broken(first, error.into_io())),
                Ok(response) => match (response.status().as_u16(), &login.repository) {
                    (200..=299, _) => return Ok(Reply { address, response }),
                    (301..=303 | 307 | 308, _) if redirects < REDIRECTS => {
                        address =
                            redirected(&address, &response).map_err(|it| Error::new(first, it))?;
                        redirects += 1;
                        continue;
                    }
                    (401, Some(repository)) if may_log_in => {
                        let challenge = header(&response, "www-authenticate");
                        self.log_in(&address, repository, challenge.unwrap_or_default())?;
                        may_log_in = false;
                        continue;
                    }
                    // 501 says that it will never do what is asked.
                    (408 | 429 | 500 | 502.., _) => {
                        (retry_after(&response), refused(first, &response))
                    }
                    _ => return Err(refused(first, &response)),
                },
            };
            if retry == RETRIES || wait > Some(PATIENCE) {
                return Err(failure);
            }
            sleep(wait.unwrap_or(backoff(retry)));
            retry += 1;
        }
    }
}

fn redirected(from: &Address, response: &Response<Body>) -> std::result::Result<Address, String> {
    let to = header(response, "location").and_then(|it| from.join(it));
    match to.ok_or("the server redirects to no URL that can be read")? {
        to if from.is_encrypted() && !to.is_encrypted() => {
            Err(format!("the server redirects to {to}, which is not HTTPS"))
        }
        to => Ok(to),
    }
}

fn refused(address: &Address, response: &Response<Body>) -> Error {
    let status = response.status();
    let hint = match (status.as_u16(), retry_after(response)) {
        (301..=303 | 307 | 308, _) => format!(", after {REDIRECTS} redirects"),
        (401, _) => ": it needs a login, or refuses the one given".to_owned(),
        (_, Some(wait)) => format!(", and asks to wait {} s", wait.as_secs()),
        _ => String::new(),
    };
    let mut error = Error::new(address, format!("the server answered {status}{hint}"));
    error.status = Some(status.as_u16());
    error
}
