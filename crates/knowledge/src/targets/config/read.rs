//! From TOML to lists, keeping each value's place for the errors.

use std::fmt::Display;

use gfx_arch::{ListParser, ParseErrorKind, TargetList, closest};
use rocm_version::{RocmVersion, Status};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Config, ConfigError, NamedList};
use crate::targets::Filters;

type Value<'a> = Spanned<DeValue<'a>>;
type Result<T> = std::result::Result<T, ConfigError>;

pub(super) fn lists(text: &str) -> Result<Vec<NamedList>> {
    let file = File(text.trim_start_matches('\u{feff}'));
    let root = DeTable::parse(file.0).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        let line = file.0.split('\n').nth(file.line(at) as usize - 1);
        // It comes with text from a web page, and looks like a space.
        match line.is_some_and(|it| it.contains('\u{a0}')) {
            true => file.error(at, "the line has a no-break space; type a plain one"),
            false => file.error(at, error.message().replace('\n', "; ")),
        }
    })?;
    let root = root.get_ref();
    // First, since a newer format may have keys that this one does not.
    if let Some(version) = root.get("version") {
        file.check_version(version)?;
    }
    file.check_keys(root, &["version", "rocm", "lists"])?;
    let mut common = Filters::new();
    if let Some(rocm) = root.get("rocm") {
        common = common.rocm(file.rocm(rocm)?);
    }
    let Some(tables) = root.get("lists") else {
        return Ok(Vec::new());
    };
    let mut tables: Vec<_> = file.table(tables)?.iter().collect();
    tables.sort_by_key(|(name, _)| name.span().start);

    let mut lists = Vec::new();
    for (name, table) in tables {
        let name = Word {
            text: name.get_ref(),
            offset: name.span().start,
        };
        lists.push(file.list(name, file.table(table)?, &common, &lists)?);
    }
    Ok(lists)
}

/// A piece of a value, and where in the file it is.
#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    offset: usize,
}

#[derive(Clone, Copy)]
struct File<'a>(&'a str);

impl File<'_> {
    fn line(self, offset: usize) -> u64 {
        self.0
            .bytes()
            .take(offset)
            .filter(|byte| *byte == b'\n')
            .count() as u64
            + 1
    }

    fn error(self, offset: usize, message: impl Display) -> ConfigError {
        ConfigError {
            line: self.line(offset),
            message: message.to_string(),
        }
    }

    fn expected(self, what: &str, value: &Value) -> ConfigError {
        let found = value.get_ref().type_str();
        self.error(
            value.span().start,
            format_args!("expected {what}, found {found}"),
        )
    }

    fn unknown(self, word: Word, what: &str, known: &[&str]) -> ConfigError {
        let hint = match closest(word.text, known) {
            Some(meant) => format!("; did you mean `{meant}`?"),
            None if known.is_empty() => String::new(),
            None => format!("; expected one of {}", known.join(", ")),
        };
        self.error(
            word.offset,
            format_args!("`{}` is not {what}{hint}", word.text.escape_debug()),
        )
    }

    fn check_version(self, value: &Value) -> Result<()> {
        let newest = Config::VERSION;
        let number = value.get_ref().as_integer();
        match number.and_then(|it| u64::from_str_radix(it.as_str(), it.radix()).ok()) {
            Some(version) if version > newest.into() => {
                let message = format!(
                    "this file is of version {version}, and this rocmkit reads version {newest}: upgrade rocmkit"
                );
                Err(self.error(value.span().start, message))
            }
            Some(1..) => Ok(()),
            _ => Err(self.error(
                value.span().start,
                format_args!("write `version = {newest}`"),
            )),
        }
    }

    fn check_keys(self, table: &DeTable, known: &[&str]) -> Result<()> {
        let keys = table.keys().map(|key| Word {
            text: key.get_ref(),
            offset: key.span().start,
        });
        match keys
            .filter(|key| !known.contains(&key.text))
            .min_by_key(|key| key.offset)
        {
            Some(key) => Err(self.unknown(key, "a key here", known)),
            None => Ok(()),
        }
    }

    fn table<'v>(self, value: &'v Value) -> Result<&'v DeTable<'v>> {
        value
            .get_ref()
            .as_table()
            .ok_or_else(|| self.expected("a table such as [lists.default]", value))
    }

    fn string<'v>(self, value: &'v Value) -> Result<Word<'v>> {
        let text = value
            .get_ref()
            .as_str()
            .ok_or_else(|| self.expected("a string in quotes", value))?;
        Ok(Word {
            text,
            offset: value.span().start,
        })
    }

    /// The words of a string, or of an array of strings.
    fn words<'v>(self, value: &'v Value) -> Result<Vec<Word<'v>>> {
        let items = value
            .get_ref()
            .as_array()
            .map_or(std::slice::from_ref(value), |it| it);
        let mut words = Vec::new();
        for item in items {
            let string = self.string(item)?;
            let mut offset = string.offset;
            for text in ListParser::words(string.text) {
                // A string can span lines. A word written with escapes is not found, and stays put.
                let rest = self.0.get(offset..item.span().end).unwrap_or_default();
                let found = rest.find(text);
                offset += found.unwrap_or(0);
                words.push(Word { text, offset });
                offset += found.map_or(0, |_| text.len());
            }
        }
        Ok(words)
    }

    fn rocm(self, value: &Value) -> Result<RocmVersion> {
        let word = self.string(value)?;
        let rocm: RocmVersion = word.text.parse().map_err(|error| {
            self.error(word.offset, format_args!("`rocm` is no release: {error}"))
        })?;
        if rocm.status() == Status::NeverExisted {
            return Err(self.error(word.offset, format_args!("there is no ROCm {rocm}")));
        }
        Ok(rocm)
    }

    /// The words of a target list, checked one by one so that an error has its line.
    fn targets(self, value: &Value) -> Result<String> {
        let words = self.words(value)?;
        if words.is_empty() {
            return Err(self.error(value.span().start, "this list names no target"));
        }
        for word in &words {
            word.text
                .parse::<TargetList>()
                .map_err(|error| {
                    match error.kind() {
                ParseErrorKind::Native => self.error(
                    word.offset,
                    "`native` differs from machine to machine: give it through the list's `env`",
                ),
                _ => self.error(word.offset, error),
            }
                })?;
        }
        Ok(words
            .iter()
            .map(|word| word.text)
            .collect::<Vec<_>>()
            .join(";"))
    }

    fn variables(self, value: &Value) -> Result<Vec<String>> {
        let check = |word: Word| match is_name(word.text, "_") {
            true => Ok(word.text.to_owned()),
            false => Err(self.unknown(word, "the name of an environment variable", &[])),
        };
        self.words(value)?.into_iter().map(check).collect()
    }

    fn list(
        self,
        name: Word,
        table: &DeTable,
        common: &Filters,
        above: &[NamedList],
    ) -> Result<NamedList> {
        // Each list holds a copy of all that it takes over.
        const MOST: usize = 256;
        if above.len() == MOST {
            return Err(self.error(
                name.offset,
                format_args!("there are more than {MOST} lists, which is the limit"),
            ));
        }
        if !is_name(name.text, "-_") {
            return Err(self.unknown(name, "a name of letters, digits, `-` and `_`", &[]));
        }
        self.check_keys(table, &["targets", "from", "env", "allow", "needs", "rocm"])?;
        let (text, inherited_env, mut filters) = match (table.get("targets"), table.get("from")) {
            (Some(targets), None) => (self.targets(targets)?, &[][..], common.clone()),
            (None, Some(from)) => {
                let from = self.string(from)?;
                let parent = above
                    .iter()
                    .find(|it| it.name == from.text)
                    .ok_or_else(|| {
                        let names: Vec<_> = above.iter().map(NamedList::name).collect();
                        self.unknown(from, "a list above this one", &names)
                    })?;
                (parent.text.clone(), parent.env(), parent.filters.clone())
            }
            _ => return Err(self.error(name.offset, "a list needs either `targets` or `from`")),
        };
        let mut env = table
            .get("env")
            .map_or(Ok(Vec::new()), |it| self.variables(it))?;
        env.extend_from_slice(inherited_env);

        if let Some(rocm) = table.get("rocm") {
            filters = filters.rocm(self.rocm(rocm)?);
        }
        let parser = filters.parser();
        let parse = |text: &str| {
            parser
                .parse(text)
                .map_err(|error| self.error(name.offset, error))
        };
        if let Some(allow) = table.get("allow") {
            filters = filters.allow(parse(&self.targets(allow)?)?);
        }
        for word in table
            .get("needs")
            .map_or(Ok(Vec::new()), |it| self.words(it))?
        {
            filters = filters.need(
                word.text
                    .parse()
                    .map_err(|error| self.error(word.offset, error))?,
            );
        }
        Ok(NamedList {
            name: name.text.to_owned(),
            line: self.line(name.offset),
            declared: parse(&text)?,
            text,
            env,
            filters,
        })
    }
}

fn is_name(text: &str, punctuation: &str) -> bool {
    !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}
