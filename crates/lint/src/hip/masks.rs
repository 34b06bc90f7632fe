//! Lane masks of 32 bits. HIP's `_sync` functions refuse them at compile time, and a ballot
//! narrowed to 32 bits loses half the lanes of a wave64 GPU.

use std::collections::HashSet;

use super::condition::integer;
use super::context::Site;
use super::lexer::{Kind, Token};
use super::scope::LOOK;

/// Whether HIP declares this function with a mask, which must have 64 bits, as its first argument.
pub(super) fn takes_mask(name: &str) -> bool {
    let Some(stem) = name
        .strip_prefix("__")
        .and_then(|name| name.strip_suffix("_sync"))
    else {
        return false;
    };
    matches!(stem, "ballot" | "any" | "all")
        || ["shfl", "match_", "reduce_"]
            .iter()
            .any(|family| stem.starts_with(family))
}

pub(super) fn returns_mask(name: &str) -> bool {
    matches!(
        name,
        "__ballot" | "__ballot_sync" | "__activemask" | "__match_any" | "__match_any_sync"
    )
}

fn is_narrow_type(word: &str) -> bool {
    matches!(word, "unsigned" | "int" | "uint" | "uint32_t" | "int32_t")
}

/// Whether these tokens end in a 32-bit integer type.
pub(super) fn declares_narrow(declaration: &[Token]) -> bool {
    let mut words = declaration
        .iter()
        .rev()
        .map(|token| token.text)
        .filter(|&word| word != "const");
    words.next().is_some_and(is_narrow_type) && words.next() != Some("long")
}

/// Whether an expression surely has 32 bits: it is made only of such literals, casts and names.
pub(super) fn is_narrow(expression: &[Token], is_narrow_name: impl Fn(&str) -> bool) -> bool {
    !expression.is_empty()
        && expression.iter().all(|token| match token.kind {
            Kind::Number => {
                let limit = if token.text.contains(['x', 'X', 'u', 'U']) {
                    u32::MAX.into()
                } else {
                    i32::MAX.into()
                };
                !token.text.contains(['l', 'L'])
                    && integer(token.text).is_some_and(|value| value <= limit)
            }
            Kind::Word => {
                is_narrow_type(token.text)
                    || matches!(
                        token.text,
                        "static_cast" | "std" | "UINT32_MAX" | "UINT_MAX"
                    )
                    || is_narrow_name(token.text)
            }
            _ => token.kind == Kind::Punct,
        })
}

/// The name that is the whole of a mask argument: `FULL`, or `warp::FULL`.
pub(super) fn named<'a>(argument: &[Token<'a>]) -> Option<&'a str> {
    let (name, path) = argument.split_last()?;
    let is_path = path.iter().all(|it| it.is_word() || it.text == "::");
    (is_path && name.is_word()).then_some(name.text)
}

/// The names that these tokens pass as masks.
pub(super) fn names<'a>(tokens: &[Token<'a>]) -> HashSet<&'a str> {
    let calls = (0..tokens.len()).filter(|&index| takes_mask(tokens[index].text));
    calls
        .filter_map(|index| named(first_argument(tokens, index)))
        .collect()
}

/// The first argument of the call whose name is `tokens[index]`.
pub(super) fn first_argument<'s, 'a>(tokens: &'s [Token<'a>], index: usize) -> &'s [Token<'a>] {
    let rest = tokens.get(index + 2..).unwrap_or_default();
    let mut depth = 0;
    let end = rest.iter().take(LOOK).position(|token| {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        depth < 0 || (depth == 0 && token.text == ",")
    });
    &rest[..end.unwrap_or(0)]
}

/// Whether the whole result of the call at `site` goes into 32 bits.
pub(super) fn is_truncated(site: &Site) -> bool {
    let mut depth = 0;
    let close = (1..LOOK).find(|&by| {
        depth += i32::from(site.ahead(by) == "(") - i32::from(site.ahead(by) == ")");
        depth == 0
    });
    let after = close.map_or("", |close| site.ahead(close + 1));
    match site.behind(1) {
        "=" => {
            after == ";"
                && site
                    .initialises()
                    .is_some_and(|(_, declaration)| declares_narrow(declaration))
        }
        "(" => after == ")" && matches!(site.behind(2), "__popc" | "__ffs" | "__clz"),
        _ => false,
    }
}
