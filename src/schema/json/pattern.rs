//! ECMAScript's regular expressions, in the syntax of the `pattern` rule.

use crate::schema::regex_text::{Atom, Cursor};

const WORD: &str = "0-9A-Za-z_";
const SPACE: &str = r"\t-\r\p{Zs}\x{2028}\x{2029}\x{feff}";

/// A pattern that matches a whole text if `pattern` matches anywhere in it. `None` if a bracket is
/// left open, or the like.
pub(super) fn as_search(pattern: &str) -> Option<String> {
    let regex = Translator { text: Cursor { rest: pattern } }.pattern()?;
    Some(format!("(?s:.*)(?:{regex})(?s:.*)"))
}

struct Translator<'a> {
    text: Cursor<'a>,
}

impl Translator<'_> {
    fn pattern(mut self) -> Option<String> {
        let (mut regex, mut depth) = (String::new(), 0_usize);
        while let Some(c) = self.text.next() {
            match c {
                '\\' if self.text.skip("b") => regex += r"(?-u:\b)",
                '\\' if self.text.skip("B") => regex += r"(?-u:\B)",
                '\\' => regex += &self.escape()?.text(),
                '[' => regex += &self.class()?,
                '.' => regex += r"[^\n\r\x{2028}\x{2029}]",
                '{' if !self.is_in_count() => regex += r"\{",
                _ => regex.push(c),
            }
            match c {
                '(' => depth += 1,
                ')' => depth = depth.checked_sub(1)?,
                _ => {}
            }
        }
        (depth == 0).then_some(regex)
    }

    /// Whether what follows a `{` is like `2,3}`.
    fn is_in_count(&self) -> bool {
        let after = self.text.rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
        self.text.rest.starts_with(|c: char| c.is_ascii_digit()) && after.starts_with('}')
    }

    /// After a backslash. What ECMAScript lacks, such as `\A`, is left to the rule.
    fn escape(&mut self) -> Option<Atom> {
        let set = |members: &str, letter: char| {
            Atom::Other(format!("[{}{members}]", if letter.is_uppercase() { "^" } else { "" }))
        };
        Some(match self.text.next()? {
            c @ ('d' | 'D') => set("0-9", c),
            c @ ('w' | 'W') => set(WORD, c),
            c @ ('s' | 'S') => set(SPACE, c),
            c @ ('p' | 'P') if self.text.skip("{") => {
                Atom::Other(format!(r"\{c}{{{}}}", self.text.until("}")?))
            }
            // The rule refuses back-references, but recognises only the numbered kind.
            'k' => Atom::Other(r"\1".into()),
            'c' => Atom::literal(char::from(u8::try_from(self.text.next()?).ok()? % 32)),
            'x' => Atom::literal(char::from_u32(self.hex(2)?)?),
            'u' => Atom::literal(self.code_point()?),
            '0' => Atom::literal('\0'),
            'b' => Atom::literal('\x08'),
            't' => Atom::literal('\t'),
            'n' => Atom::literal('\n'),
            'v' => Atom::literal('\x0b'),
            'f' => Atom::literal('\x0c'),
            'r' => Atom::literal('\r'),
            c if c.is_ascii_alphanumeric() => Atom::Other(format!(r"\{c}")),
            c => Atom::literal(c),
        })
    }

    fn hex(&mut self, len: usize) -> Option<u32> {
        let (digits, rest) = self.text.rest.split_at_checked(len)?;
        self.text.rest = rest;
        u32::from_str_radix(digits, 16).ok()
    }

    /// After `\u`. Two of them may be the halves of one character.
    fn code_point(&mut self) -> Option<char> {
        if self.text.skip("{") {
            return char::from_u32(u32::from_str_radix(self.text.until("}")?, 16).ok()?);
        }
        let first = self.hex(4)?;
        char::from_u32(first).or_else(|| {
            let second = self.text.skip(r"\u").then(|| self.hex(4))??;
            char::decode_utf16([first as u16, second as u16]).next()?.ok()
        })
    }

    /// After a `[`. Classes do not nest, and one may be empty.
    fn class(&mut self) -> Option<String> {
        let sign = if self.text.skip("^") { "^" } else { "" };
        let mut members = String::new();
        while !self.text.skip("]") {
            let first = self.member()?;
            let may_be_range =
                matches!(first, Atom::Character(_)) && !self.text.rest.starts_with("-]");
            members += &first.text();
            if may_be_range && self.text.skip("-") {
                let last = self.member()?;
                members += if matches!(last, Atom::Character(_)) { "-" } else { r"\-" };
                members += &last.text();
            }
        }
        Some(format!("[{sign}{}]", if members.is_empty() { "a&&b" } else { &members }))
    }

    fn member(&mut self) -> Option<Atom> {
        match self.text.next()? {
            '\\' => self.escape(),
            c => Some(Atom::literal(c)),
        }
    }
}
