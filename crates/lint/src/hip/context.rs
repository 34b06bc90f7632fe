//! What the tokens around a name ask of it.

use super::lexer::{Token, text_at};
use super::scope::{LOOK, Region, Scopes, Side};

/// A token among its neighbours.
#[derive(Clone, Copy)]
pub(super) struct Site<'s, 'a> {
    pub tokens: &'s [Token<'a>],
    pub index: usize,
    pub scopes: &'s Scopes<'a>,
}

/// Whether a word before a name makes the two a declaration.
fn is_type(token: &Token) -> bool {
    token.is_word()
        && !matches!(
            token.text,
            "return" | "else" | "case" | "do" | "new" | "delete" | "throw" | "and" | "or" | "not"
        )
}

impl<'s, 'a> Site<'s, 'a> {
    pub(super) fn token(&self) -> Token<'a> {
        self.tokens[self.index]
    }

    pub(super) fn behind(&self, by: usize) -> &'a str {
        text_at(self.tokens, self.index.wrapping_sub(by))
    }

    pub(super) fn ahead(&self, by: usize) -> &'a str {
        text_at(self.tokens, self.index + by)
    }

    /// The statement up to this token.
    pub(super) fn lead(&self) -> &'s [Token<'a>] {
        &self.tokens[self.scopes.statement(self.index)..self.index]
    }

    pub(super) fn lead_has(&self, text: &str) -> bool {
        self.lead().iter().any(|token| token.text == text)
    }

    pub(super) fn is_member(&self) -> bool {
        matches!(self.behind(1), "." | "->")
    }

    /// Whether the name is being declared: `int warpSize`.
    pub(super) fn is_declaration(&self) -> bool {
        self.lead().last().is_some_and(is_type)
            || (self.scopes.region() == Region::Enum && matches!(self.behind(1), "{" | ","))
    }

    /// The words before each open bracket, innermost first.
    pub(super) fn callers(&self) -> impl Iterator<Item = &'a str> {
        self.scopes
            .brackets()
            .iter()
            .rev()
            .map(|&open| text_at(self.tokens, open.wrapping_sub(1)))
    }

    /// The index of the `static_assert` that holds this token.
    pub(super) fn assertion(&self) -> Option<usize> {
        let mut callers = self
            .scopes
            .brackets()
            .iter()
            .map(|open| open.wrapping_sub(1));
        callers.find(|&caller| text_at(self.tokens, caller) == "static_assert")
    }

    /// The variable whose initialiser holds this token, with the tokens that declare it.
    pub(super) fn initialises(&self) -> Option<(Token<'a>, &'s [Token<'a>])> {
        let lead = self.lead();
        let mut depth = 0;
        let equals = lead.iter().position(|token| {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            depth == 0 && matches!(token.text, "=" | "{")
        })?;
        let (name, declaration) = lead[..equals].split_last()?;
        let plain = declaration
            .iter()
            .all(|token| !matches!(token.text, "if" | "(" | "." | "->"));
        (plain && !declaration.is_empty()).then_some((*name, declaration))
    }

    /// The construct that needs a constant here, if any.
    pub(super) fn needs_constant(&self) -> Option<&'static str> {
        for caller in self.callers() {
            match caller {
                "static_assert" => return Some("a static_assert"),
                "constexpr" => return Some("an `if constexpr`"),
                "__launch_bounds__" | "amdgpu_flat_work_group_size" => {
                    return Some("launch bounds");
                }
                "alignas" | "__align__" => return Some("an alignment"),
                _ => {}
            }
        }
        let region = self.scopes.region();
        if let Some((_, declaration)) = self.initialises() {
            let has = |text| declaration.iter().any(|token| token.text == text);
            if has("constexpr") {
                return Some("a constexpr initialiser");
            }
            if has("const")
                && (region == Region::Namespace || (region == Region::Class && has("static")))
            {
                return Some("the initialiser of a static constant");
            }
        }
        if region == Region::Enum {
            Some("an enumerator")
        } else if text_at(self.lead(), 0) == "case" && !self.lead_has(":") {
            Some("a case label")
        } else if self.in_array_bound() {
            Some("an array size")
        } else {
            self.in_template_arguments()
                .then_some("a template argument")
        }
    }

    fn in_array_bound(&self) -> bool {
        let start = self.scopes.statement(self.index);
        let brackets = self.scopes.brackets();
        if !brackets
            .first()
            .is_some_and(|&open| open >= start && self.tokens[open].text == "[")
        {
            return false;
        }
        let lead = self.lead();
        let declarator = &lead[..lead.iter().position(|token| token.text == "[").unwrap_or(0)];
        let [.., kind, name] = declarator else {
            return false;
        };
        !self.lead_has("=")
            && name.is_word()
            && (is_type(kind) || kind.text == ">" || self.lead_has("__shared__"))
            && declarator
                .iter()
                .all(|token| !matches!(token.text, "new" | "return" | "+=" | "<<<"))
    }

    /// `f<…, here, …>` rather than a comparison: both angles are there, with nothing between them
    /// that only an expression would hold.
    fn in_template_arguments(&self) -> bool {
        let lead = self.lead();
        let (mut angles, mut parens, mut left) = (0, 0, 0);
        let mut opens = 0;
        for (index, token) in lead.iter().enumerate().rev() {
            match token.text {
                ")" | "]" => parens += 1,
                "(" | "[" if parens > 0 => parens -= 1,
                "(" | "[" if opens == 0 => left += 1,
                _ if parens > 0 => {}
                "(" | "[" | "&&" | "||" | "?" | "<<<" => break,
                ">" => angles += 1,
                "<" if angles > 0 => angles -= 1,
                "<" if index > 0 && lead[index - 1].is_word() => opens += 1,
                _ => {}
            }
        }
        opens > 0 && self.closes_template(left, opens)
    }

    /// `parens` brackets stand open between the nearest `<` and this token.
    fn closes_template(&self, mut parens: i32, opens: i32) -> bool {
        let mut angles = 0;
        for by in 1..LOOK {
            match self.ahead(by) {
                "" | ";" => return false,
                "(" | "[" => parens += 1,
                ")" | "]" if parens == 0 => return false,
                ")" | "]" => parens -= 1,
                _ if parens > 0 => {}
                "&&" | "||" | "?" | "{" => return false,
                "<" => angles += 1,
                ">" if angles > 0 => angles -= 1,
                // With one `<` open, `>>` is a shift.
                ">" => return self.ahead(by + 1) != ">" || opens > 1,
                _ => {}
            }
        }
        false
    }

    fn in_launch_configuration(&self) -> bool {
        let lead = self.lead();
        let chevrons = lead
            .iter()
            .rposition(|token| token.text == "<<<")
            .is_some_and(|open| {
                !lead[open..]
                    .windows(3)
                    .any(|three| three.iter().all(|token| token.text == ">"))
            });
        chevrons || self.callers().any(|caller| caller.contains("LaunchKernel"))
    }

    /// The host code that this token is part of, if it surely is.
    pub(super) fn host_code(&self) -> Option<&'static str> {
        let region = self.scopes.region();
        let on_host = region == Region::Function(Side::Host);
        if self.token().guards.device_only || region == Region::Function(Side::Device) {
            None
        } else if self.in_launch_configuration()
            || ((on_host || region == Region::Macro) && self.lead_has("dim3"))
        {
            Some("a launch configuration")
        } else {
            on_host.then_some("host code")
        }
    }
}
