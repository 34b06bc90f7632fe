//! Evaluates `#if` conditions as a HIP build for an AMD GPU sees them. What the build may or may
//! not define is unknown, and both of its branches count.

use std::collections::HashMap;

use super::lexer::{Guards, Kind, Token, text_at};
use crate::names::{self, Vendor};

/// Version macros as ROCm 7.2 sets them: the first release in which all that the rules report is
/// gone. Code kept for older releases behind a version test is therefore not a finding.
const VERSIONS: &[(&str, i64)] = &[
    ("HIP_VERSION", 70_200_000),
    ("HIP_VERSION_MAJOR", 7),
    ("HIP_VERSION_MINOR", 2),
    ("ROCM_VERSION", 70_200),
    ("ROCM_VERSION_MAJOR", 7),
    ("ROCM_VERSION_MINOR", 2),
    ("TORCH_HIP_VERSION", 702),
    ("hipblasVersionMajor", 3),
    ("__clang_major__", 22),
];

/// Deeper conditions are unknown, so that no input overflows the stack.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    Host,
    Device,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Macro {
    Undefined,
    Value(i64),
    /// Defined, as something that is no known number.
    Defined,
    Unknown,
}

impl Macro {
    pub(super) fn is_defined(self) -> Option<bool> {
        (self != Self::Unknown).then_some(self != Self::Undefined)
    }
}

pub(super) fn is_wavefront_macro(name: &str) -> bool {
    matches!(
        name,
        "__AMDGCN_WAVEFRONT_SIZE" | "__AMDGCN_WAVEFRONT_SIZE__"
    )
}

pub(super) fn is_target_macro(name: &str) -> bool {
    name.starts_with("__gfx") || name.starts_with("__GFX")
}

fn is_device_pass_macro(name: &str) -> bool {
    name == "__HIP_DEVICE_COMPILE__"
}

/// What the compiler or any HIP build makes of a name.
pub(super) fn predefined(name: &str, pass: Pass) -> Macro {
    if let Some(&(_, value)) = VERSIONS.iter().find(|(known, _)| *known == name) {
        return Macro::Value(value);
    }
    match pass {
        Pass::Host if is_target_macro(name) || is_device_pass_macro(name) => Macro::Undefined,
        Pass::Device if is_device_pass_macro(name) => Macro::Value(1),
        _ if is_wavefront_macro(name) || matches!(name, "false" | "__HCC__") => Macro::Undefined,
        _ if name == "true" => Macro::Value(1),
        _ => match names::vendor(name) {
            Some(Vendor::Amd) => Macro::Value(1),
            Some(Vendor::Other) => Macro::Undefined,
            None => Macro::Unknown,
        },
    }
}

/// What choosing a branch by these tokens implies. `derived` holds the file's own macros that
/// were themselves chosen so.
pub(super) fn guards(tokens: &[Token], derived: &HashMap<&str, Guards>) -> Guards {
    let mut guards = Guards::default();
    for name in tokens
        .iter()
        .filter(|token| token.is_word())
        .map(|token| token.text)
    {
        let inherited = derived.get(name).copied().unwrap_or_default();
        let has = |parts: &[&str]| names::contains_any(name, parts);
        guards.per_pass |= inherited.per_pass
            || is_target_macro(name)
            || is_device_pass_macro(name)
            || is_wavefront_macro(name);
        guards.per_target |=
            inherited.per_target || has(&["gfx", "rdna", "cdna", "gcn", "navi", "wave", "warp"]);
        guards.per_vendor |= inherited.per_vendor || names::vendor(name).is_some();
        guards.per_version |= inherited.per_version
            || (has(&["hip", "rocm"])
                && has(&["version", "_ver", "major", "_v2", "legacy"])
                && VERSIONS.iter().all(|(known, _)| *known != name));
    }
    guards
}

/// The value of an integer expression, if that can be told.
pub(super) fn value(tokens: &[Token], macros: &dyn Fn(&str) -> Macro) -> Option<i64> {
    let mut parser = Parser {
        tokens,
        next: 0,
        macros,
        depth: 0,
    };
    let value = parser.expression(0);
    value.filter(|_| parser.next == tokens.len())
}

pub(super) fn holds(tokens: &[Token], macros: &dyn Fn(&str) -> Macro) -> Option<bool> {
    value(tokens, macros).map(|value| value != 0)
}

/// The value of an integer literal.
pub(super) fn integer(text: &str) -> Option<i64> {
    let digits = text
        .trim_end_matches(['u', 'U', 'l', 'L'])
        .replace('\'', "");
    match digits
        .strip_prefix("0x")
        .or_else(|| digits.strip_prefix("0X"))
    {
        Some(hex) => i64::from_str_radix(hex, 16).ok(),
        None => digits.parse().ok(),
    }
}

struct Parser<'t> {
    tokens: &'t [Token<'t>],
    next: usize,
    macros: &'t dyn Fn(&str) -> Macro,
    depth: usize,
}

fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "&&" => 2,
        "==" | "!=" => 3,
        "<" | "<=" | ">" | ">=" => 4,
        "+" | "-" => 5,
        "*" | "/" | "%" => 6,
        _ => return None,
    })
}

fn apply(operator: &str, left: Option<i64>, right: Option<i64>) -> Option<i64> {
    let either_is = |truth| {
        [left, right]
            .iter()
            .flatten()
            .any(|&side| (side != 0) == truth)
    };
    match operator {
        "||" if either_is(true) => return Some(1),
        "&&" if either_is(false) => return Some(0),
        _ => {}
    }
    let (left, right) = (left?, right?);
    match operator {
        "||" => Some(0),
        "&&" => Some(1),
        "==" => Some((left == right).into()),
        "!=" => Some((left != right).into()),
        "<" => Some((left < right).into()),
        "<=" => Some((left <= right).into()),
        ">" => Some((left > right).into()),
        ">=" => Some((left >= right).into()),
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" => left.checked_div(right),
        _ => left.checked_rem(right),
    }
}

impl Parser<'_> {
    fn eat(&mut self, text: &str) -> bool {
        let found = text_at(self.tokens, self.next) == text;
        self.next += usize::from(found);
        found
    }

    fn expression(&mut self, above: u8) -> Option<i64> {
        let mut left = self.operand();
        loop {
            let operator = match text_at(self.tokens, self.next) {
                "and" => "&&",
                "or" => "||",
                operator => operator,
            };
            let Some(level) = precedence(operator).filter(|&level| level > above) else {
                return left;
            };
            self.next += 1;
            left = apply(operator, left, self.expression(level));
        }
    }

    fn operand(&mut self) -> Option<i64> {
        if self.depth == MAX_DEPTH {
            self.next = self.tokens.len() + 1;
        }
        let token = *self.tokens.get(self.next)?;
        self.next += 1;
        self.depth += 1;
        let value = match token.text {
            "!" | "not" => self.operand().map(|value| (value == 0).into()),
            "-" => self.operand().and_then(i64::checked_neg),
            "(" => {
                let value = self.expression(0);
                self.eat(")");
                value
            }
            "defined" => self.defined(),
            _ if token.kind == Kind::Number => integer(token.text),
            _ if self.eat("(") => self.skip_arguments(),
            name => match (self.macros)(name) {
                Macro::Undefined => Some(0),
                Macro::Value(value) => Some(value),
                Macro::Defined | Macro::Unknown => None,
            },
        };
        self.depth -= 1;
        value
    }

    fn defined(&mut self) -> Option<i64> {
        let parenthesised = self.eat("(");
        let name = text_at(self.tokens, self.next);
        self.next += 1 + usize::from(parenthesised);
        (self.macros)(name).is_defined().map(i64::from)
    }

    /// A call such as `__has_include(…)` has no known value.
    fn skip_arguments(&mut self) -> Option<i64> {
        let mut open = 1;
        while open > 0 {
            match self.tokens.get(self.next)?.text {
                "(" => open += 1,
                ")" => open -= 1,
                _ => {}
            }
            self.next += 1;
        }
        None
    }
}
