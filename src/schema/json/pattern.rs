//! ECMAScript's regular expressions, in the syntax of the `pattern` rule.

const WORD: &str = "0-9A-Za-z_";
const SPACE: &str = r"\t-\r\p{Zs}\x{2028}\x{2029}\x{feff}";

/// A pattern that matches a whole text if `pattern` matches anywhere in it. `None` if a bracket is
/// left open, or the like.
pub(super) fn as_search(pattern: &str) -> Option<String> {
    let regex = Translator { rest: pattern }.pattern()?;
    Some(format!("(?s:.*)(?:{regex})(?s:.*)"))
}

struct Translator<'a> {
    rest: &'a str,
}

enum Atom {
    Character(char),
    /// Anything that cannot be the end of a range, such as `\w`.
    Other(String),
}

impl Atom {
    fn text(self) -> String {
        match self {
            Atom::Character(c) => format!(r"\x{{{:x}}}", u32::from(c)),
            Atom::Other(text) => text,
        }
    }
}

impl<'a> Translator<'a> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn skip(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    /// Takes the text up to `end`, and skips that.
    fn until(&mut self, end: char) -> Option<&'a str> {
        let (text, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(text)
    }

    fn pattern(mut self) -> Option<String> {
        let (mut regex, mut depth) = (String::new(), 0_usize);
        while let Some(c) = self.next() {
            match c {
                '\\' if self.skip("b") => regex += r"(?-u:\b)",
                '\\' if self.skip("B") => regex += r"(?-u:\B)",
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
        let after = self.rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
        self.rest.starts_with(|c: char| c.is_ascii_digit()) && after.starts_with('}')
    }

    /// After a backslash. What ECMAScript lacks, such as `\A`, is left to the rule.
    fn escape(&mut self) -> Option<Atom> {
        let set = |members: &str, letter: char| {
            Atom::Other(format!("[{}{members}]", if letter.is_uppercase() { "^" } else { "" }))
        };
        Some(match self.next()? {
            c @ ('d' | 'D') => set("0-9", c),
            c @ ('w' | 'W') => set(WORD, c),
            c @ ('s' | 'S') => set(SPACE, c),
            c @ ('p' | 'P') if self.skip("{") => {
                Atom::Other(format!(r"\{c}{{{}}}", self.until('}')?))
            }
            // The rule refuses back-references, but recognises only the numbered kind.
            'k' => Atom::Other(r"\1".into()),
            'c' => Atom::Character(char::from(u8::try_from(self.next()?).ok()? % 32)),
            'x' => Atom::Character(char::from_u32(self.hex(2)?)?),
            'u' => Atom::Character(self.code_point()?),
            '0' => Atom::Character('\0'),
            'b' => Atom::Character('\x08'),
            't' => Atom::Character('\t'),
            'n' => Atom::Character('\n'),
            'v' => Atom::Character('\x0b'),
            'f' => Atom::Character('\x0c'),
            'r' => Atom::Character('\r'),
            c if c.is_ascii_alphanumeric() => Atom::Other(format!(r"\{c}")),
            c => Atom::Character(c),
        })
    }

    fn hex(&mut self, len: usize) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(len)?;
        self.rest = rest;
        u32::from_str_radix(digits, 16).ok()
    }

    /// After `\u`. Two of them may be the halves of one character.
    fn code_point(&mut self) -> Option<char> {
        if self.skip("{") {
            return char::from_u32(u32::from_str_radix(self.until('}')?, 16).ok()?);
        }
        let first = self.hex(4)?;
        char::from_u32(first).or_else(|| {
            let second = self.skip(r"\u").then(|| self.hex(4))??;
            char::decode_utf16([first as u16, second as u16]).next()?.ok()
        })
    }

    /// After a `[`. Classes do not nest, and one may be empty.
    fn class(&mut self) -> Option<String> {
        let sign = if self.skip("^") { "^" } else { "" };
        let mut members = String::new();
        while !self.skip("]") {
            let first = self.member()?;
            let may_be_range = matches!(first, Atom::Character(_)) && !self.rest.starts_with("-]");
            members += &first.text();
            if may_be_range && self.skip("-") {
                let last = self.member()?;
                members += if matches!(last, Atom::Character(_)) { "-" } else { r"\-" };
                members += &last.text();
            }
        }
        Some(format!("[{sign}{}]", if members.is_empty() { "a&&b" } else { &members }))
    }

    fn member(&mut self) -> Option<Atom> {
        match self.next()? {
            '\\' => self.escape(),
            c => Some(Atom::Character(c)),
        }
    }
}
