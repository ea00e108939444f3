//! Cuts an expression into words, numbers, quoted texts and symbols.

use std::ops::Range;

use crate::document::Mistake;

#[derive(Clone, PartialEq)]
pub(super) enum Token<'a> {
    /// A keyword, a function or a column.
    Word(&'a str),
    Number(&'a str),
    /// In single quotes.
    Text(String),
    /// In double quotes.
    Name(String),
    Symbol(&'a str),
    End,
}

/// The longer ones first.
const SYMBOLS: [&str; 17] =
    ["<=", ">=", "<>", "!=", "==", "||", "<", ">", "=", "+", "-", "*", "/", "%", "(", ")", ","];

/// The last token is [`Token::End`].
pub(super) fn split(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>, Mistake> {
    let mut tokens = Vec::new();
    let mut end = 0;
    loop {
        let rest = text[end..].trim_start();
        let start = text.len() - rest.len();
        let Some(first) = rest.chars().next() else {
            tokens.push((Token::End, end..end));
            return Ok(tokens);
        };
        let here = start..start + first.len_utf8();
        let (token, len) = if first == '\'' || first == '"' {
            let (inner, len) = unquote(rest, first)
                .ok_or_else(|| Mistake::new(here, "this quote is never closed"))?;
            (if first == '"' { Token::Name(inner) } else { Token::Text(inner) }, len)
        } else if first.is_ascii_digit() || first == '.' {
            let len = number_len(rest);
            (Token::Number(&rest[..len]), len)
        } else if is_in_word(first) {
            let len = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
            (Token::Word(&rest[..len]), len)
        } else if rest.starts_with("--") {
            // Read as two signs, an SQL comment would silently join the calculation.
            return Err(Mistake::new(start..start + 2, "an expression cannot hold a comment")
                .help("for two minus signs, write `- -`"));
        } else if let Some(symbol) = SYMBOLS.iter().find(|symbol| rest.starts_with(*symbol)) {
            (Token::Symbol(symbol), symbol.len())
        } else {
            return Err(stray(first, here));
        };
        end = start + len;
        tokens.push((token, start..end));
    }
}

fn stray(character: char, span: Range<usize>) -> Mistake {
    let help = match character {
        '&' | '|' | '!' => "the logical operators are `and`, `or` and `not`",
        '[' => "a list stands in round brackets, as in `size in (1, 2)`",
        _ => "a column's name may stand in double quotes, and text in single quotes",
    };
    Mistake::new(span, format!("{character:?} has no meaning in an expression")).help(help)
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric()
        || character == '_'
        || unicode_normalization::char::is_combining_mark(character)
}

/// Letters are taken in too, so that `2x` is one mistake and not two tokens.
fn number_len(text: &str) -> usize {
    let ends_number = |&(at, c): &(usize, char)| {
        let is_exponent_sign = matches!(c, '+' | '-') && text[..at].ends_with(['e', 'E']);
        !(is_in_word(c) || c == '.' || is_exponent_sign)
    };
    text.char_indices().find(ends_number).map_or(text.len(), |(at, _)| at)
}

/// What stands between the quotes that `text` starts with, and the length with them. A doubled
/// quote stands for one.
fn unquote(text: &str, quote: char) -> Option<(String, usize)> {
    let (mut inner, mut rest) = (String::new(), &text[1..]);
    loop {
        let (piece, after) = rest.split_once(quote)?;
        inner += piece;
        match after.strip_prefix(quote) {
            Some(after) => rest = after,
            None => return Some((inner, text.len() - after.len())),
        }
        inner.push(quote);
    }
}
