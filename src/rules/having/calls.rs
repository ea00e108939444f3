//! Finds the calls of aggregates, such as `sum(qty * price)`, in the text of a condition.

use std::ops::Range;

use super::total::Function;
use crate::document::Mistake;

pub(super) struct Call {
    pub function: Function,
    /// From the name to the closing bracket.
    pub span: Range<usize>,
    /// `(argument) is null`, which is a condition whatever the argument's type. Spaces in front
    /// keep it in its place, so that a mistake points into the whole text.
    pub argument: String,
}

pub(super) fn find(text: &str) -> Result<Vec<Call>, Mistake> {
    let code = without_quotes(text);
    let mut calls: Vec<Call> = Vec::new();
    for (open, _) in code.match_indices('(') {
        let before = code[..open].trim_end();
        let start = before.trim_end_matches(is_in_word).len();
        let mut function = match before[start..].to_ascii_lowercase().as_str() {
            "count" => Function::Count,
            "sum" => Function::Sum,
            "avg" => Function::Average,
            "min" => Function::Min,
            "max" => Function::Max,
            _ => continue,
        };
        if calls.last().is_some_and(|outer| start < outer.span.end) {
            return Err(Mistake::new(start..before.len(), "an aggregate cannot hold another"));
        }
        let close = closing_bracket(&code, open)
            .ok_or_else(|| Mistake::new(open..open + 1, "this bracket is never closed"))?;
        let mut inner = text[open + 1..close].to_owned();
        let first_word = inner.trim_start().split(|c| !is_in_word(c)).next().unwrap_or_default();
        if first_word.eq_ignore_ascii_case("distinct") {
            if function != Function::Count {
                return Err(Mistake::new(start..close + 1, "only `count` takes `distinct`"));
            }
            function = Function::CountDistinct;
            inner = inner.replacen(first_word, &" ".repeat(first_word.len()), 1);
        } else if function == Function::Count && inner.trim() == "*" {
            inner = "1".into();
        }
        let argument = format!("{}({inner}) is null", " ".repeat(open));
        calls.push(Call { function, span: start..close + 1, argument });
    }
    Ok(calls)
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The text with each byte of its quoted parts turned into a `?`.
fn without_quotes(text: &str) -> String {
    let (mut code, mut quote) = (String::new(), None);
    for character in text.chars() {
        match quote {
            None if character == '\'' || character == '"' => quote = Some(character),
            None => {
                code.push(character);
                continue;
            }
            Some(opening) if opening == character => quote = None,
            Some(_) => {}
        }
        code += &"?".repeat(character.len_utf8());
    }
    code
}

fn closing_bracket(code: &str, open: usize) -> Option<usize> {
    let mut depth = 0;
    for (at, bracket) in code[open..].match_indices(['(', ')']) {
        depth += if bracket == "(" { 1 } else { -1 };
        if depth == 0 {
            return Some(open + at);
        }
    }
    None
}
