//! Tracks where a token stands: in which kind of braces, in which statement, on host or device.

use super::lexer::{Kind, Token, text_at};

/// Signatures aside, no rule looks further back or ahead than this, which keeps generated code linear.
pub(super) const LOOK: usize = 256;

/// Where a function runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Host,
    Device,
    /// `__host__ __device__`, `constexpr`, or marked by a macro that may mean either.
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Region {
    Namespace,
    Class,
    Enum,
    Function(Side),
    /// The body of a `#define`, which may be used anywhere.
    Macro,
}

struct Frame<'a> {
    region: Region,
    depth: usize,
    function: &'a str,
    /// The statement that goes on after the closing brace.
    resumes: Option<usize>,
    /// The brackets that were open outside.
    brackets: Vec<usize>,
}

pub(super) struct Scopes<'a> {
    outermost: Region,
    outermost_depth: usize,
    frames: Vec<Frame<'a>>,
    /// The indices of the open `(`, `[` and initialiser `{`, innermost last.
    brackets: Vec<usize>,
    statement: usize,
    /// How many initialiser braces the statement has had.
    initialisers: usize,
}

impl<'a> Scopes<'a> {
    pub(super) fn new(outermost: Region, outermost_depth: usize) -> Self {
        Self {
            outermost,
            outermost_depth,
            frames: Vec::new(),
            brackets: Vec::new(),
            statement: 0,
            initialisers: 0,
        }
    }

    pub(super) fn region(&self) -> Region {
        self.frames
            .last()
            .map_or(self.outermost, |frame| frame.region)
    }

    /// The name of the enclosing function, or `""`.
    pub(super) fn function(&self) -> &'a str {
        self.frames.last().map_or("", |frame| frame.function)
    }

    /// How many braces are open, less those of namespaces: their names outlive them.
    pub(super) fn depth(&self) -> usize {
        self.frames
            .last()
            .map_or(self.outermost_depth, |frame| frame.depth)
    }

    /// The innermost open brackets, innermost last.
    pub(super) fn brackets(&self) -> &[usize] {
        &self.brackets[self.brackets.len().saturating_sub(LOOK)..]
    }

    /// Where the statement that holds token `index` starts.
    pub(super) fn statement(&self, index: usize) -> usize {
        self.statement.clamp(index.saturating_sub(LOOK), index)
    }

    /// Moves past the punctuation at `index`.
    pub(super) fn step(&mut self, tokens: &[Token<'a>], index: usize) {
        let innermost = self.brackets.last().map(|&open| tokens[open].text);
        match (tokens[index].text, innermost) {
            ("(" | "[", _) => self.brackets.push(index),
            (")", Some("(")) | ("]", Some("[")) | ("}", Some("{")) => {
                self.brackets.pop();
            }
            (";", _) => (self.statement, self.initialisers) = (index + 1, 0),
            ("{", _) => self.open(tokens, index),
            ("}", _) => {
                let frame = self.frames.pop();
                self.statement = frame
                    .as_ref()
                    .and_then(|frame| frame.resumes)
                    .unwrap_or(index + 1);
                self.brackets = frame.map(|frame| frame.brackets).unwrap_or_default();
            }
            _ => {}
        }
    }

    fn open(&mut self, tokens: &[Token<'a>], index: usize) {
        let header = &tokens[self.statement(index)..index];
        let opened = match self.region() {
            Region::Function(_) | Region::Macro => self.block(header),
            _ if !self.brackets.is_empty() => None,
            // A signature can be of any length. Reading it whole for every brace would be quadratic.
            _ if self.initialisers < 16 => {
                self.initialisers += 1;
                definition(&tokens[self.statement.min(index)..index])
            }
            _ => definition(header),
        };
        let Some((region, function)) = opened else {
            return self.brackets.push(index);
        };
        let resumes = (!self.brackets.is_empty()).then_some(self.statement);
        self.frames.push(Frame {
            region,
            depth: self.depth() + usize::from(region != Region::Namespace),
            function,
            resumes,
            brackets: std::mem::take(&mut self.brackets),
        });
        (self.statement, self.initialisers) = (index + 1, 0);
    }

    /// What a brace inside a function opens; `None` for an initialiser.
    fn block(&self, header: &[Token<'a>]) -> Option<(Region, &'a str)> {
        let has = |text| header.iter().any(|token| token.text == text);
        let last = header.last().map_or(";", |token| token.text);
        let keyword = matches!(
            last,
            "else" | "do" | "try" | "mutable" | "const" | "noexcept"
        );
        if header.iter().any(|token| marks_device(token.text)) {
            Some((Region::Function(Side::Device), self.function()))
        } else if text_at(header, 0) == "enum" {
            Some((Region::Enum, ""))
        } else if keyword || matches!(last, ")" | ";" | ":") || has("->") || has("struct") {
            Some((self.region(), self.function()))
        } else {
            let is_lambda = last == "]"
                && matches!(
                    text_at(header, header.len().wrapping_sub(2)),
                    "[" | "&" | "="
                );
            is_lambda.then(|| (self.region(), self.function()))
        }
    }
}

pub(super) fn is_macro_like(word: &str) -> bool {
    word.len() > 1 && !word.bytes().any(|byte| byte.is_ascii_lowercase())
}

fn marks_device(word: &str) -> bool {
    matches!(word, "__device__" | "__global__")
        || (is_macro_like(word) && (word.ends_with("_DEVICE") || word.ends_with("_LAMBDA")))
}

/// The header less its leading `template <…>` parts.
fn skip_templates<'t, 'a>(mut header: &'t [Token<'a>]) -> &'t [Token<'a>] {
    while let Some(start) = header.iter().position(|token| token.text == "template") {
        let (mut angles, mut parens) = (0, 0);
        let end = header[start..].iter().position(|token| {
            parens += i32::from(token.text == "(") - i32::from(token.text == ")");
            if parens == 0 {
                angles += i32::from(token.text == "<") - i32::from(token.text == ">");
            }
            angles == 0 && token.text == ">"
        });
        header = &header[start + end.unwrap_or(0) + 1..];
    }
    header
}

/// What a brace outside any function opens; `None` for an initialiser.
fn definition<'a>(header: &[Token<'a>]) -> Option<(Region, &'a str)> {
    let header = skip_templates(header);
    let has = |text| header.iter().any(|token| token.text == text);
    let last = header.last()?;
    if has("namespace") || last.kind == Kind::Literal {
        return Some((Region::Namespace, ""));
    }
    let is_attribute =
        |word: &str| word.starts_with("__") || matches!(word, "alignas" | "decltype");
    let parameters = (1..header.len())
        .find(|&index| header[index].text == "(" && !is_attribute(header[index - 1].text));
    let before = &header[..parameters.unwrap_or(header.len())];
    let precedes = |text| before.iter().any(|token| token.text == text);
    if precedes("=") && !precedes("operator") {
        return None;
    }
    if precedes("enum") && parameters.is_none() {
        return Some((Region::Enum, ""));
    }
    if (precedes("struct") || precedes("class") || precedes("union")) && last.text != ")" {
        return Some((Region::Class, ""));
    }
    let name = header[parameters? - 1].text;
    // A piece of some function's body, in a file that is included or pasted there.
    if matches!(name, "for" | "if" | "while" | "switch" | "constexpr") {
        return Some((Region::Function(Side::Either), ""));
    }
    let initialises_member = last.is_word()
        && matches!(text_at(header, header.len().wrapping_sub(2)), ":" | ",")
        && has(":");
    (!initialises_member).then(|| (Region::Function(side(header, before)), name))
}

/// `before` is the part of the header up to the parameters.
fn side(header: &[Token], before: &[Token]) -> Side {
    let words = || {
        before
            .iter()
            .filter(|token| token.is_word())
            .map(|token| token.text)
    };
    let host = words().any(|word| word == "__host__" || word.ends_with("_HOST"));
    let both = words().any(|word| word.contains("HOST_DEVICE"));
    let device = header.iter().any(|token| marks_device(token.text));
    let may_hide_device =
        |word: &str| word == "constexpr" || (word.len() > 2 && is_macro_like(word));
    // In `Tensor GEMM(…)` the capitals are the name; in `TEST(…)` or `ATTR(…) void f()`, a macro.
    let is_name = before.len() > 1
        && header[before.len()..]
            .iter()
            .filter(|token| token.text == "(")
            .count()
            == 1;
    let mut specifiers = before[..before.len() - usize::from(is_name)]
        .iter()
        .filter(|token| token.is_word());
    match (host || both, device) {
        (true, true) => Side::Either,
        (false, true) => Side::Device,
        (true, false) if !both => Side::Host,
        _ if specifiers.any(|token| may_hide_device(token.text)) => Side::Either,
        _ => Side::Host,
    }
}
