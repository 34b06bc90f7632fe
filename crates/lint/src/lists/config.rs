//! The lists that a `rocmkit.toml` declares.

use std::path::Path;

use rocmkit_knowledge::targets::Config;

use super::binding::Role;
use super::extract::{Entry, List};
use super::release::Mention;
use crate::Error;
use crate::text::{self, Document};

pub(super) struct Declared {
    document: Document,
    config: Config,
}

impl Declared {
    pub(super) fn read(path: &str, location: &Path) -> Result<Self, Error> {
        let text = text::read_required(location)?;
        let config = Config::parse(&text).map_err(|error| Error::Config {
            path: location.to_owned(),
            line: error.line(),
            message: error.message().to_owned(),
        })?;
        Ok(Self {
            document: Document::new(path.to_owned(), text),
            config,
        })
    }

    pub(super) fn path(&self) -> &str {
        &self.document.path
    }

    /// Each after its filters. The environment is not read, so that the result is the same anywhere.
    pub(super) fn lists(&self) -> Vec<List<'_>> {
        let document = &self.document;
        let lists = self.config.lists().iter().map(|list| {
            let line = (list.line() as usize).clamp(1, document.line_count()) - 1;
            let span = document.line_span(line);
            List {
                releases: Vec::from_iter(list.filters().release().map(|version| Mention {
                    version,
                    at: span.start,
                })),
                variables: list.env(),
                entries: vec![Entry {
                    span: span.clone(),
                    targets: Ok(list.filtered().kept().clone()),
                }],
                windows: list.name().contains("windows"),
                ..List::new(document, list.name().to_owned(), span, Role::Request)
            }
        });
        lists.collect()
    }
}
