//! The keys of a whole file, and the columns that they make.

use std::ops::Range;

use foldhash::HashMap;

use super::gaps::{Follower, Gaps};
use super::line::{self, JsonFault, Members, ROOT};
use super::token::Token;
use crate::read::{Limits, Stop};

/// A tree of keys, numbered in the order in which they first appear.
#[derive(Debug)]
pub(crate) struct Keys {
    all: Vec<Key>,
    /// The length of all dotted names together.
    name_bytes: usize,
    keeps_empty_objects: bool,
}

#[derive(Debug, Default)]
struct Key {
    /// With the keys above it, as in `size.kg`.
    dotted: String,
    /// Where its own name starts in that.
    start: usize,
    parent: usize,
    children: HashMap<String, usize>,
    /// Whether some line gives it a value other than null or an object.
    has_values: bool,
}

impl Keys {
    pub(crate) fn new(keeps_empty_objects: bool) -> Keys {
        Keys { all: vec![Key::default()], name_bytes: 0, keeps_empty_objects }
    }

    /// Most lines have their keys in one order, so the key after `last` is tried first.
    #[inline]
    pub(super) fn find(&self, parent: usize, name: &str, last: usize) -> Option<usize> {
        match self.all.get(last + 1) {
            Some(next) if next.parent == parent && &next.dotted[next.start..] == name => {
                Some(last + 1)
            }
            _ => self.all[parent].children.get(name).copied(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.all.len()
    }

    pub(super) fn name(&self, key: usize) -> &str {
        &self.all[key].dotted
    }

    /// Where the line after the one at `at` starts, if `gaps` show that it brings nothing new.
    #[inline]
    pub(super) fn skip_line(
        &self,
        text: &[u8],
        at: usize,
        gaps: &Gaps,
        limits: &Limits,
    ) -> Option<usize> {
        gaps.follow(text, at, &mut NothingNew(self)).filter(|next| next - at <= limits.row_bytes)
    }

    /// Adds the keys of the line that starts at `at`, and returns where the next one starts, or
    /// `None` if it is too long. A line that is not JSON adds nothing. Splitting reports it.
    #[inline]
    pub(crate) fn add_line(
        &mut self,
        text: &[u8],
        at: usize,
        gaps: &mut Gaps,
        limits: &Limits,
    ) -> Result<Option<usize>, Stop> {
        if let Some(next) = self.skip_line(text, at, gaps, limits) {
            return Ok(Some(next));
        }
        let (line, next) = line::next_line(text, at);
        if line.len() > limits.row_bytes {
            return Ok(None);
        }
        if let Ok(line) = simdutf8::basic::from_utf8(line) {
            let mut survey = Survey { keys: self, limits, unchecked: Some(line), last: ROOT };
            _ = gaps.walk(line, next < text.len(), &mut survey);
            self.check(limits)?;
        }
        Ok(Some(next))
    }

    fn check(&self, limits: &Limits) -> Result<(), Stop> {
        let why = if self.all.len() - 1 > limits.columns {
            format!("it has more than {} different keys; raise --max-columns", limits.columns)
        } else if self.name_bytes > limits.row_bytes {
            "the names of its keys are longer than a row may be; raise --max-row-bytes".into()
        } else {
            return Ok(());
        };
        Err(Stop::TooLarge(why))
    }

    fn add(&mut self, parent: usize, name: &str) -> usize {
        let dotted = match parent {
            ROOT => name.into(),
            _ => format!("{}.{name}", self.name(parent)),
        };
        let (key, start) = (self.all.len(), dotted.len() - name.len());
        self.name_bytes += dotted.len();
        self.all[parent].children.insert(name.into(), key);
        self.all.push(Key { dotted, start, parent, ..Key::default() });
        key
    }

    /// A key that only holds other keys is no column. `"a.b"` and a `b` within `a` share one.
    pub(crate) fn into_columns(self) -> Columns {
        let (mut names, mut by_name) = (Vec::new(), HashMap::default());
        let mut of_key = vec![None];
        for key in &self.all[1..] {
            of_key.push((key.has_values || key.children.is_empty()).then(|| {
                *by_name.entry(&key.dotted).or_insert_with(|| {
                    names.push(key.dotted.clone());
                    names.len() - 1
                })
            }));
        }
        Columns { names, of_key, keys: self }
    }
}

#[derive(Debug)]
pub(crate) struct Columns {
    pub names: Vec<String>,
    pub(super) of_key: Vec<Option<usize>>,
    pub(super) keys: Keys,
}

/// Follows a line for as long as a [`Survey`] would add nothing.
struct NothingNew<'a>(&'a Keys);

impl Follower for NothingNew<'_> {
    #[inline]
    fn object(&mut self, key: usize) -> bool {
        !self.0.keeps_empty_objects || self.0.all[key].has_values
    }

    #[inline]
    fn token(&mut self, key: usize, token: Token, _: Range<usize>) -> bool {
        self.0.all[key].has_values || token == Token::Null
    }
}

/// Adds what is new in one line.
struct Survey<'a> {
    keys: &'a mut Keys,
    limits: &'a Limits,
    /// The line, until it has brought something new and its syntax has been checked to its end.
    unchecked: Option<&'a str>,
    last: usize,
}

impl Survey<'_> {
    fn check_syntax(&mut self) -> Result<(), JsonFault> {
        self.unchecked.take().map_or(Ok(()), line::check_syntax)
    }
}

impl Members for Survey<'_> {
    fn key(&mut self, parent: usize, name: &str) -> Result<usize, JsonFault> {
        self.last = match self.keys.find(parent, name, self.last) {
            Some(key) => key,
            None => {
                self.check_syntax()?;
                self.keys.check(self.limits).map_err(|_| JsonFault::UnknownKey)?;
                self.keys.add(parent, name)
            }
        };
        Ok(self.last)
    }

    fn value(&mut self, key: usize, json: &str, is_opened: bool) -> Result<(), JsonFault> {
        let may_be_empty =
            || json[1..].trim_ascii_start().starts_with('}') || json.contains("null");
        let is_cell = || {
            if is_opened { self.keys.keeps_empty_objects && may_be_empty() } else { json != "null" }
        };
        if !self.keys.all[key].has_values && is_cell() {
            self.check_syntax()?;
            self.keys.all[key].has_values = true;
        }
        Ok(())
    }
}
