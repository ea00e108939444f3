//! Puts a list or a map together from its stored columns, as JSON.

use std::io;

use super::errors::{ensure, too_large};
use super::leaf::{Leaf, OUT_OF_STEP};
use super::schema::{Field, Shape};
use crate::source::CellKind;

pub(super) struct JsonWriter<'a> {
    /// Those of one column, and the place of the first among all of the file's.
    pub leaves: &'a mut [Leaf],
    pub first_leaf: usize,
    pub scratch: &'a mut String,
    pub out: &'a mut Vec<u8>,
    pub max_row_bytes: usize,
}

impl JsonWriter<'_> {
    /// Takes the field's next value from its leaves.
    pub(super) fn write(&mut self, field: &Field) -> io::Result<()> {
        check_row_len(self.out.len(), self.max_row_bytes)?;
        if self.skip_if_below(field, field.definition)? {
            self.out.extend(b"null");
            return Ok(());
        }
        match &field.shape {
            Shape::Value => {
                let cell = self.leaves[field.leaves.start - self.first_leaf].take(self.scratch)?;
                if matches!(cell.kind, CellKind::Number | CellKind::Boolean) {
                    self.out.extend(cell.text.bytes());
                } else {
                    serde_json::to_writer(&mut *self.out, cell.text)?;
                }
            }
            Shape::Struct(fields) => {
                for (at, (name, field)) in fields.iter().enumerate() {
                    self.out.push(if at == 0 { b'{' } else { b',' });
                    serde_json::to_writer(&mut *self.out, name)?;
                    self.out.push(b':');
                    self.write(field)?;
                }
                self.out.push(b'}');
            }
            Shape::List { repetition, item } => {
                self.out.push(b'[');
                self.write_items(field, *repetition, |json| json.write(item))?;
                self.out.push(b']');
            }
            Shape::Map { repetition, key, value } => {
                self.out.push(b'{');
                self.write_items(field, *repetition, |json| {
                    json.write_key(key)?;
                    json.write(value)
                })?;
                self.out.push(b'}');
            }
        }
        Ok(())
    }

    fn write_items(
        &mut self,
        field: &Field,
        repetition: i16,
        write_item: impl Fn(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        if self.skip_if_below(field, field.definition + 1)? {
            return Ok(());
        }
        loop {
            write_item(self)?;
            let leaves = self.leaves_of(field);
            let next = leaves[0].repetition();
            let agree = leaves.iter().all(|leaf| leaf.repetition() == next);
            ensure(agree && next <= repetition, OUT_OF_STEP)?;
            if next < repetition {
                return Ok(());
            }
            ensure(leaves.iter().all(|leaf| leaf.definition() > field.definition), OUT_OF_STEP)?;
            self.out.push(b',');
        }
    }

    /// A key that is no string becomes the string of its JSON.
    fn write_key(&mut self, key: &Field) -> io::Result<()> {
        let start = self.out.len();
        self.write(key)?;
        if self.out[start] != b'"' {
            let json = self.out.split_off(start);
            serde_json::to_writer(&mut *self.out, &String::from_utf8_lossy(&json))?;
        }
        self.out.push(b':');
        Ok(())
    }

    fn leaves_of(&mut self, field: &Field) -> &mut [Leaf] {
        &mut self.leaves[field.leaves.start - self.first_leaf..field.leaves.end - self.first_leaf]
    }

    /// What is null or empty has one entry in each of its leaves. Returns whether it passed those.
    fn skip_if_below(&mut self, field: &Field, definition: i16) -> io::Result<bool> {
        let leaves = self.leaves_of(field);
        let is_below = leaves[0].definition() < definition;
        for leaf in leaves {
            ensure((leaf.definition() < definition) == is_below, OUT_OF_STEP)?;
            if is_below {
                leaf.advance();
            }
        }
        Ok(is_below)
    }
}

/// A few bytes can stand for a long value many times over.
pub(super) fn check_row_len(len: usize, most: usize) -> io::Result<()> {
    if len > most { Err(row_too_long(most)) } else { Ok(()) }
}

pub(super) fn row_too_long(most: usize) -> io::Error {
    let most = most >> 20;
    too_large(format!(
        "a row holds more than {most} MiB; raise --max-memory, of which it may take an eighth"
    ))
}
