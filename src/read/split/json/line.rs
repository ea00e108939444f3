//! Goes through the members of one line's object. Values stay slices of the line, so numbers keep
//! every digit and nothing is allocated.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::read::lines::first_line;

/// An object that lies deeper is one cell, as a list is. Each level reads its text once more.
const MAX_DEPTH: usize = 32;

/// The key of the line's own object.
pub(super) const ROOT: usize = 0;

/// Why a line is no row.
#[derive(Debug)]
pub(crate) enum JsonFault {
    NotUtf8,
    Syntax(serde_json::Error),
    NotAnObject,
    /// The name that has two values.
    Repeated(String),
    /// An escape such as `\ud800`, which is no character by itself.
    HalfCharacter,
    /// It has a key that the first pass did not see, so the file has changed since.
    UnknownKey,
}

/// What is done with the members of a line. Keys are known by their numbers.
pub(super) trait Members {
    fn key(&mut self, parent: usize, name: &str) -> Result<usize, JsonFault>;

    /// `json` is the value as it is written. The members of an object follow, if `is_opened`.
    fn value(&mut self, key: usize, json: &str, is_opened: bool) -> Result<(), JsonFault>;
}

/// The line that starts at `at`, and where the next one starts. It has neither its end nor the byte
/// order mark of a file that was appended.
pub(super) fn next_line(text: &[u8], at: usize) -> (&[u8], usize) {
    let (line, len) = first_line(&text[at..]);
    (line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line), at + len)
}

pub(super) fn check_syntax(line: &str) -> Result<(), JsonFault> {
    serde_json::from_str::<IgnoredAny>(line).map(drop).map_err(JsonFault::Syntax)
}

/// On a fault, `members` may have seen a part of the line.
pub(super) fn walk(line: &str, members: &mut impl Members) -> Result<(), JsonFault> {
    let outcome = if line.trim_ascii_start().starts_with('{') {
        walk_object(line, ROOT, 1, members)
    } else {
        Err(JsonFault::NotAnObject)
    };
    // Bad syntax explains any other fault.
    outcome.or_else(|fault| check_syntax(line).and(Err(fault)))
}

fn walk_object(
    json: &str,
    parent: usize,
    depth: usize,
    members: &mut impl Members,
) -> Result<(), JsonFault> {
    let (mut parser, mut fault) = (serde_json::Deserializer::from_str(json), None);
    let outcome = parser.deserialize_map(Object { parent, depth, members, fault: &mut fault });
    // In sound syntax, only the escapes of a key can fail to parse.
    outcome.and_then(|()| parser.end()).map_err(|_| fault.unwrap_or(JsonFault::HalfCharacter))
}

struct Object<'a, M> {
    parent: usize,
    depth: usize,
    members: &'a mut M,
    /// A parser's error has no room for it.
    fault: &'a mut Option<JsonFault>,
}

impl<M: Members> Object<'_, M> {
    fn take(&mut self, key: usize, json: &str) -> Result<(), JsonFault> {
        let is_opened = json.starts_with('{') && self.depth < MAX_DEPTH;
        self.members.value(key, json, is_opened)?;
        if is_opened { walk_object(json, key, self.depth + 1, self.members) } else { Ok(()) }
    }

    fn fail<E: de::Error>(&mut self, fault: JsonFault) -> E {
        *self.fault = Some(fault);
        E::custom("")
    }
}

impl<'de, M: Members> Visitor<'de> for Object<'_, M> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key_seed(Key(&mut self))? {
            let value: &RawValue = map.next_value()?;
            self.take(key, value.get()).map_err(|fault| self.fail(fault))?;
        }
        Ok(())
    }
}

/// Reads a key as its number.
struct Key<'a, 'b, M>(&'a mut Object<'b, M>);

impl<'de, M: Members> DeserializeSeed<'de> for Key<'_, '_, M> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<usize, D::Error> {
        parser.deserialize_str(self)
    }
}

impl<M: Members> Visitor<'_> for Key<'_, '_, M> {
    type Value = usize;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<usize, E> {
        let Key(object) = self;
        object.members.key(object.parent, name).map_err(|fault| object.fail(fault))
    }
}
