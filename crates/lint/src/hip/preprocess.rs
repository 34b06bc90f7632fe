//! Follows `#if`, and keeps what a HIP build for an AMD GPU may compile.

use std::collections::{HashMap, HashSet};

use super::condition::{self, Pass};
use super::lexer::{Guards, Kind, Lexer, Token, text_at};

/// A directive that the build may reach.
pub(super) enum Directive<'a> {
    Define {
        name: Token<'a>,
        takes_arguments: bool,
        body: Vec<Token<'a>>,
    },
    Undef(&'a str),
    /// The tokens of an `#if`, `#ifdef`, `#ifndef` or `#elif`, after its keyword.
    Condition {
        tokens: Vec<Token<'a>>,
        tests_definition: bool,
    },
    Include {
        path: &'a str,
        token: Token<'a>,
    },
}

/// One file, less its comments and its dead branches.
#[derive(Default)]
pub(super) struct Unit<'a> {
    pub code: Vec<Token<'a>>,
    /// Each with the index in `code` that it stands before.
    pub directives: Vec<(usize, Directive<'a>)>,
    /// What only dead branches include.
    pub dead_includes: Vec<&'a str>,
    /// The names that dead branches call or instantiate.
    dead_calls: HashSet<&'a str>,
}

impl<'a> Unit<'a> {
    /// The names that dead branches call, and that live code has only once: where it defines them.
    pub(super) fn only_called_when_dead(&self) -> HashSet<&'a str> {
        let mut live = HashMap::<&str, usize>::new();
        for pair in self.code.windows(2) {
            if matches!(pair[1].text, "(" | "<") && self.dead_calls.contains(pair[0].text) {
                *live.entry(pair[0].text).or_default() += 1;
            }
        }
        live.into_iter()
            .filter(|(_, times)| *times == 1)
            .map(|(name, _)| name)
            .collect()
    }
}

/// Which passes may compile a stretch of the file.
#[derive(Clone, Copy)]
struct Reach {
    host: bool,
    device: bool,
    guards: Guards,
}

impl Reach {
    fn is_live(self) -> bool {
        self.host || self.device
    }
}

/// An open `#if`.
struct Chain {
    outside: Reach,
    /// The passes that no branch so far has surely taken.
    remaining: Reach,
    braces_at_start: isize,
}

struct Preprocessor<'a> {
    text: &'a str,
    unit: Unit<'a>,
    reach: Reach,
    chains: Vec<Chain>,
    braces: isize,
    derived: HashMap<&'a str, Guards>,
}

pub(super) fn preprocess(text: &str) -> Unit<'_> {
    let mut state = Preprocessor {
        text,
        unit: Unit {
            code: Vec::with_capacity(text.len() / 6),
            ..Unit::default()
        },
        reach: Reach {
            host: true,
            device: true,
            guards: Guards::default(),
        },
        chains: Vec::new(),
        braces: 0,
        derived: HashMap::new(),
    };
    let mut lexer = Lexer::new(text);
    let mut previous = [""; 2];
    while let Some(token) = lexer.next() {
        let guards = state.reach.guards;
        if token.kind == Kind::Hash {
            let line = lexer
                .by_ref()
                .take_while(|token| token.kind != Kind::DirectiveEnd);
            state.directive(
                &line
                    .map(|token| Token { guards, ..token })
                    .collect::<Vec<_>>(),
            );
        } else if state.reach.is_live() {
            state.braces += isize::from(token.text == "{") - isize::from(token.text == "}");
            state.unit.code.push(Token { guards, ..token });
        } else if matches!(token.text, "(" | "<") && !previous[0].starts_with(char::is_alphabetic) {
            // After a word it would be a definition, and the live one may be its twin.
            state.unit.dead_calls.insert(previous[1]);
        }
        previous = [previous[1], token.text];
    }
    state.unit
}

fn merge(a: Guards, b: Guards) -> Guards {
    Guards {
        device_only: a.device_only,
        per_pass: a.per_pass || b.per_pass,
        per_target: a.per_target || b.per_target,
        per_version: a.per_version || b.per_version,
    }
}

impl<'a> Preprocessor<'a> {
    fn record(&mut self, directive: Directive<'a>) {
        self.unit.directives.push((self.unit.code.len(), directive));
    }

    fn directive(&mut self, line: &[Token<'a>]) {
        let Some((keyword, rest)) = line.split_first() else {
            return;
        };
        match keyword.text {
            "if" | "ifdef" | "ifndef" => {
                let (outside, braces_at_start) = (self.reach, self.braces);
                self.chains.push(Chain {
                    outside,
                    remaining: outside,
                    braces_at_start,
                });
                self.branch(keyword.text, rest);
            }
            "elif" | "elifdef" | "elifndef" => self.branch(&keyword.text[2..], rest),
            "else" => self.branch("else", &[]),
            "endif" => {
                if let Some(chain) = self.chains.pop() {
                    self.reach = chain.outside;
                }
            }
            "include" => self.include(rest),
            "define" if self.reach.is_live() => self.define(rest),
            "undef" if self.reach.is_live() => self.record(Directive::Undef(text_at(rest, 0))),
            _ => {}
        }
    }

    fn branch(&mut self, keyword: &str, tokens: &[Token<'a>]) {
        let Some(chain) = self.chains.last_mut() else {
            return;
        };
        // Branches that each open a brace are alternatives: reading both would nest them.
        if self.braces != chain.braces_at_start {
            (chain.remaining.host, chain.remaining.device) = (false, false);
        }
        let reached = chain.remaining;
        if !reached.is_live() {
            self.reach = reached;
            return;
        }
        let [host, device] = [Pass::Host, Pass::Device].map(|pass| match keyword {
            "if" => condition::holds(tokens, pass),
            "ifdef" => condition::is_defined(text_at(tokens, 0), pass),
            "ifndef" => condition::is_defined(text_at(tokens, 0), pass).map(|defined| !defined),
            _ => Some(true),
        });
        // `#ifndef WARP_SIZE` or an include guard only asks whether this text was seen before.
        let is_default = keyword == "ifndef" && !text_at(tokens, 0).starts_with("__");
        let own = condition::guards(tokens, &self.derived);
        let guards = if is_default && !own.per_pass {
            reached.guards
        } else {
            merge(reached.guards, own)
        };
        chain.remaining = Reach {
            host: reached.host && host != Some(true),
            device: reached.device && device != Some(true),
            guards,
        };
        let host = reached.host && host != Some(false);
        let device = reached.device && device != Some(false);
        self.reach = Reach {
            host,
            device,
            guards: Guards {
                device_only: !host,
                ..guards
            },
        };
        let tokens = tokens
            .iter()
            .map(|&token| Token { guards, ..token })
            .collect();
        self.record(Directive::Condition {
            tokens,
            tests_definition: keyword != "if",
        });
    }

    fn include(&mut self, tokens: &[Token<'a>]) {
        let (Some(&first), Some(last)) = (tokens.first(), tokens.last()) else {
            return;
        };
        let path = self.text[first.at..last.at + last.text.len()].trim_matches(['"', '<', '>']);
        if self.reach.is_live() {
            self.record(Directive::Include { path, token: first });
        } else {
            self.unit.dead_includes.push(path);
        }
    }

    fn define(&mut self, tokens: &[Token<'a>]) {
        let Some((&name, mut body)) = tokens.split_first() else {
            return;
        };
        let takes_arguments = body
            .first()
            .is_some_and(|next| next.text == "(" && next.at == name.at + name.text.len());
        if takes_arguments {
            let close = body.iter().position(|token| token.text == ")");
            body = &body[close.map_or(body.len(), |close| close + 1)..];
        } else {
            let guards = merge(name.guards, condition::guards(body, &self.derived));
            if guards != Guards::default() {
                self.derived.insert(name.text, guards);
            }
        }
        self.record(Directive::Define {
            name,
            takes_arguments,
            body: body.to_vec(),
        });
    }
}
