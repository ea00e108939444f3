//! A schema's patterns, in the syntax of the `pattern` rule.
//!
//! The standard asks for XML Schema's regular expressions, but most descriptors are written for
//! Python's. Spellings of both are understood. What neither allows is left for the rule to refuse.

use super::regex_text::{Atom, Cursor};

/// Far deeper than any real pattern's classes.
const MAX_DEPTH: usize = 50;

pub(super) fn from_xml_schema(pattern: &str) -> String {
    // A `[` within a class opens another class if all of them close. If not, as in `[[]`, it is a
    // literal bracket.
    let translate =
        |classes_nest| Translator { text: Cursor { rest: pattern }, classes_nest }.pattern();
    translate(true).or_else(|| translate(false)).unwrap_or_else(|| pattern.into())
}

/// Its methods return `None` if the pattern ends too early.
struct Translator<'a> {
    text: Cursor<'a>,
    classes_nest: bool,
}

impl<'a> Translator<'a> {
    fn pattern(mut self) -> Option<String> {
        let mut regex = String::new();
        while let Some(c) = self.text.next() {
            match c {
                '\\' => regex += &self.escape(false)?.text(),
                '[' => regex += &self.class(0)?,
                '{' => regex += &self.brace(),
                '(' if self.text.skip("?#") => self.text.rest = self.text.rest.split_once(')')?.1,
                '(' if self.text.skip("?P=") => regex += self.back_reference(")")?,
                _ => regex.push(c),
            }
        }
        Some(regex)
    }

    /// A named one becomes `\1`. The rule refuses both, but recognises only the numbered kind.
    fn back_reference(&mut self, end: &str) -> Option<&'static str> {
        self.text.until(end).map(|_| r"\1")
    }

    /// After a `{`, which is a literal brace unless it opens a count.
    fn brace(&mut self) -> String {
        let after =
            self.text.rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',' || c == ' ');
        let count = &self.text.rest[..self.text.rest.len() - after.len()];
        if !after.starts_with('}') || count.trim().is_empty() || count.matches(',').count() > 1 {
            r"\{".into()
        } else if count.starts_with(',') {
            "{0".into()
        } else {
            "{".into()
        }
    }

    /// After a backslash.
    fn escape(&mut self, is_in_class: bool) -> Option<Atom> {
        let other = |text: &str| Atom::Other(text.into());
        Some(match self.text.next()? {
            'i' => other(r"[\p{L}_:]"),
            'I' => other(r"[^\p{L}_:]"),
            'c' => other(r"[\p{L}\p{M}\p{Nd}._:\-]"),
            'C' => other(r"[^\p{L}\p{M}\p{Nd}._:\-]"),
            'h' => other(r"[\t\p{Zs}]"),
            'Z' => other(r"\z"),
            'e' => Atom::literal('\x1b'),
            'b' if is_in_class => Atom::literal('\x08'),
            'k' if self.text.skip("<") => other(self.back_reference(">")?),
            'Q' => {
                let text =
                    self.text.until(r"\E").unwrap_or_else(|| std::mem::take(&mut self.text.rest));
                Atom::Other(regex_syntax::escape(text))
            }
            '0' => Atom::literal(char::from(
                u8::from_str_radix(&format!("0{}", self.digits(2, 8)), 8).ok()?,
            )),
            c @ ('p' | 'P') if self.text.skip("{") => {
                Atom::Other(property(self.text.until("}")?, c == 'P'))
            }
            c @ ('p' | 'P') => Atom::Other(format!(r"\{c}{}", self.text.next()?)),
            c @ ('x' | 'u' | 'U') if self.text.skip("{") => {
                Atom::Character(format!(r"\{c}{{{}}}", self.text.until("}")?))
            }
            'x' => Atom::Character(format!(r"\x{}", self.digits(2, 16))),
            'u' => Atom::Character(format!(r"\u{}", self.digits(4, 16))),
            'U' => Atom::Character(format!(r"\U{}", self.digits(8, 16))),
            c @ ('a' | 'f' | 'n' | 'r' | 't' | 'v') => Atom::Character(format!(r"\{c}")),
            c if c.is_ascii_alphanumeric() => Atom::Other(format!(r"\{c}")),
            c => Atom::literal(c),
        })
    }

    fn digits(&mut self, most: usize, radix: u32) -> &'a str {
        let len = self.text.rest.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        let (digits, rest) = self.text.rest.split_at(len);
        self.text.rest = rest;
        digits
    }

    /// After a `[`.
    fn class(&mut self, depth: usize) -> Option<String> {
        if depth > MAX_DEPTH {
            return None;
        }
        let sign = if self.text.skip("^") { "^" } else { "" };
        let mut members = self.range(depth)?;
        while !self.text.skip("]") {
            if self.classes_nest && (self.text.skip("-[") || self.text.skip("--[")) {
                let removed = self.class(depth + 1)?;
                return self.text.skip("]").then(|| format!("[[{sign}{members}]--{removed}]"));
            }
            members += &self.range(depth)?;
        }
        Some(format!("[{sign}{members}]"))
    }

    /// A hyphen makes a range only between two characters. Elsewhere it is a member.
    fn range(&mut self, depth: usize) -> Option<String> {
        let first = match self.member(depth)? {
            Atom::Character(first) => first,
            Atom::Other(set) => return Some(set),
        };
        let is_subtraction =
            self.classes_nest && ["-[", "--["].iter().any(|sign| self.text.rest.starts_with(sign));
        if is_subtraction || self.text.rest.starts_with("-]") || !self.text.skip("-") {
            return Some(first);
        }
        Some(match self.member(depth)? {
            Atom::Character(last) => format!("{first}-{last}"),
            Atom::Other(set) => format!(r"{first}\-{set}"),
        })
    }

    fn member(&mut self, depth: usize) -> Option<Atom> {
        match self.text.next()? {
            '\\' => self.escape(true),
            '[' if self.is_at_posix_class() => {
                Some(Atom::Other(format!("[{}]", self.text.until("]")?)))
            }
            '[' if self.classes_nest => self.class(depth + 1).map(Atom::Other),
            c => Some(Atom::literal(c)),
        }
    }

    /// Whether what follows a `[` is like `:alpha:]`.
    fn is_at_posix_class(&self) -> bool {
        self.text.rest.strip_prefix(':').is_some_and(|name| {
            name.trim_start_matches(|c: char| c.is_ascii_lowercase() || c == '^').starts_with(":]")
        })
    }
}

/// `\p{name}`. The rule knows scripts and categories, but not blocks such as `IsBasicLatin`.
fn property(name: &str, is_negated: bool) -> String {
    let written = format!(r"\{}{{{name}}}", if is_negated { 'P' } else { 'p' });
    if let Some(block_name) = name.strip_prefix("Is").or(name.strip_prefix("In"))
        && regex_syntax::parse(&written).is_err()
        && let Some((first, last)) = block(block_name)
    {
        return format!(r"[{}\x{{{first:x}}}-\x{{{last:x}}}]", if is_negated { "^" } else { "" });
    }
    written
}

fn block(name: &str) -> Option<(u32, u32)> {
    let bare = |name: &str| name.replace([' ', '-', '_'], "").to_lowercase();
    let (wanted, mut code) = (bare(name), 0);
    while code <= u32::from(char::MAX) {
        match char::from_u32(code).and_then(unicode_blocks::find_unicode_block) {
            Some(block) if bare(block.name()) == wanted => {
                return Some((block.start(), block.end()));
            }
            Some(block) => code = block.end() + 1,
            // Blocks start at multiples of 16.
            None => code += 16,
        }
    }
    None
}
