//! What the translators of regular expressions share.

pub(super) enum Atom {
    Character(String),
    /// Anything that cannot be the end of a range, such as `\w`.
    Other(String),
}

impl Atom {
    pub(super) fn literal(c: char) -> Atom {
        Atom::Character(format!(r"\x{{{:x}}}", u32::from(c)))
    }

    pub(super) fn text(self) -> String {
        match self {
            Atom::Character(text) | Atom::Other(text) => text,
        }
    }
}

/// The part of a pattern that has not been read. A method returns `None` if it ends too early.
pub(super) struct Cursor<'a> {
    pub rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub(super) fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    pub(super) fn skip(&mut self, start: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(start) else { return false };
        self.rest = rest;
        true
    }

    /// Takes the text up to `end`, and skips that.
    pub(super) fn until(&mut self, end: &str) -> Option<&'a str> {
        let (text, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(text)
    }
}
