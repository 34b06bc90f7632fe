//! What one command has to work with. Nothing is looked up before it is needed.

use std::cell::{OnceCell, RefCell};
use std::fmt::Display;
use std::time::Duration;

use rocmkit_compat::{Machine, Os, Platform};
use rocmkit_fetch::Client;
use rocmkit_scan::Scanner;

use crate::cache::Cache;
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::index::Python;
use crate::reader::Reader;
use crate::settings::Settings;

/// What the command line says.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Where packages come from.
    pub settings: Settings,
    /// The Python to pick wheels for, in place of the active one.
    pub python: Option<Python>,
    /// Whether the cache is neither read nor written.
    pub no_cache: bool,
    /// Whether `find` answers without the network.
    pub offline: bool,
    /// How long a server may stay silent.
    pub timeout: Option<Duration>,
    /// Whether the machine is this one, so that the packages that are installed here count.
    pub is_this_machine: bool,
}

/// Reads arguments that are not paths, and finds packages.
pub struct Finder<'a> {
    pub(crate) options: Options,
    pub(crate) scanner: Scanner<'a>,
    environment: OnceCell<Environment>,
    user: OnceCell<Result<Settings>>,
    client: OnceCell<Client>,
    warnings: RefCell<Vec<String>>,
}

impl<'a> Finder<'a> {
    /// One that reads files with `scanner`.
    pub fn new(options: Options, scanner: Scanner<'a>) -> Self {
        Self {
            options,
            scanner,
            environment: OnceCell::new(),
            user: OnceCell::new(),
            client: OnceCell::new(),
            warnings: RefCell::default(),
        }
    }

    /// What the user should know of the search so far.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.borrow().clone()
    }

    pub(crate) fn warn(&self, message: impl Display) {
        self.warnings.borrow_mut().push(message.to_string());
    }

    pub(crate) fn environment(&self) -> &Environment {
        self.environment.get_or_init(Environment::active)
    }

    /// The settings of the user's pip or uv.
    pub(crate) fn user(&self) -> Result<&Settings> {
        let settings = self
            .user
            .get_or_init(|| Settings::of_user(self.environment()));
        settings.as_ref().map_err(Error::clone)
    }

    /// It takes the installer's certificates and proxy, if its settings have been read.
    pub(crate) fn client(&self) -> &Client {
        self.client.get_or_init(|| {
            let client = self
                .options
                .timeout
                .into_iter()
                .fold(Client::default(), Client::with_timeout);
            let user = self.user.get().into_iter().flatten();
            user.fold(client, |client, it| {
                client.with_route(it.certificates.clone(), it.proxy.clone())
            })
        })
    }

    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader::new(
            self.client(),
            Cache::open().filter(|_| !self.options.no_cache),
            self.scanner,
        )
    }

    pub(crate) fn python(&self) -> Result<Python> {
        let active = || self.environment().python()?.parse().ok();
        (self.options.python.clone().or_else(active))
            .ok_or_else(|| Error::new("no Python is active: name its version, as in --python 3.12"))
    }
}

/// The platform that wheels are picked for. A machine that is only named is Linux on x86-64.
pub(crate) fn platform(machine: Option<&Machine>) -> Platform {
    let platform = machine
        .and_then(Machine::platform)
        .cloned()
        .unwrap_or(Platform::new(Os::Linux));
    if platform.cpu().is_some() {
        platform
    } else {
        platform.with_cpu("x86_64")
    }
}
