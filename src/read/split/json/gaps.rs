//! Reads a line by the text that earlier lines had between their values.
//!
//! A gap, such as `,"size":{"kg":`, leads from the value of one key to that of the next. A key says
//! which objects are open, so known gaps with sound values between them are sound JSON. Any other
//! line is left to [`line::walk`], and teaches its gaps.

use std::ops::Range;

use super::line::{self, JsonFault, Members, ROOT};
use super::token::{self, Token};
use crate::read::lines::after_line_end;

/// These bound the memory for gaps, and the time to try them.
const MAX_GAPS: usize = 1 << 13;
const MAX_GAPS_AFTER_KEY: usize = 12;
const MAX_GAP_BYTES: usize = 256;

/// Takes the members of a line that [`Gaps::follow`] reads. False leaves the line to the parser.
pub(super) trait Follower {
    /// The key's value is an object, whose members follow.
    fn object(&mut self, key: usize) -> bool;

    fn token(&mut self, key: usize, token: Token, json: Range<usize>) -> bool;
}

#[derive(Default)]
pub(crate) struct Gaps {
    /// By the key before them. Those of [`ROOT`] start a line.
    after: Vec<Vec<Gap>>,
    count: usize,
    /// The values of the line that is being learnt.
    values: Vec<SeenValue>,
}

struct Gap {
    text: Box<[u8]>,
    /// The first 16 bytes of `text`, and the bits that they fill.
    head: u128,
    mask: u128,
    /// The keys whose objects start in it.
    objects: Box<[usize]>,
    /// The key whose value follows, or [`ROOT`] if the line ends.
    key: usize,
}

struct SeenValue {
    key: usize,
    json: Range<usize>,
    is_opened: bool,
}

impl Gaps {
    /// Reads the line that starts at `at`, and returns where the next one starts. The caller checks
    /// that it is UTF-8. After `None`, `follower` may have seen a part of the line.
    #[inline]
    pub(super) fn follow(
        &self,
        text: &[u8],
        mut at: usize,
        follower: &mut impl Follower,
    ) -> Option<usize> {
        let (mut gaps, mut line_end) = (self.after.first()?.iter(), None);
        loop {
            let gap = gaps.next()?;
            if !gap.starts(text.get(at..)?) {
                continue;
            }
            let start = at + gap.text.len();
            let mut opens = || gap.objects.iter().all(|&key| follower.object(key));
            if gap.key == ROOT {
                if matches!(text.get(start)?, b'\n' | b'\r') {
                    return opens().then(|| after_line_end(text, start));
                }
            } else if let Some((token, end)) = token::scan(text, start, &mut line_end) {
                if !(opens() && follower.token(gap.key, token, start..end)) {
                    return None;
                }
                (gaps, at) = (self.after.get(gap.key)?.iter(), end);
            }
        }
    }

    /// [`line::walk`], which also learns the line's gaps if `is_worthwhile`.
    pub(super) fn walk(
        &mut self,
        line: &str,
        is_worthwhile: bool,
        members: &mut impl Members,
    ) -> Result<(), JsonFault> {
        if !is_worthwhile || self.count >= MAX_GAPS {
            return line::walk(line, members);
        }
        let mut values = std::mem::take(&mut self.values);
        values.clear();
        line::walk(line, &mut Recorder { members, line, values: &mut values })?;
        let (mut before, mut start, mut first) = (ROOT, 0, 0);
        for (index, value) in values.iter().enumerate().filter(|(_, value)| !value.is_opened) {
            self.add(before, &line[start..value.json.start], &values[first..index], value.key);
            (before, start, first) = (value.key, value.json.end, index + 1);
        }
        self.add(before, &line[start..], &values[first..], ROOT);
        self.values = values;
        Ok(())
    }

    fn add(&mut self, before: usize, text: &str, objects: &[SeenValue], key: usize) {
        if self.after.len() <= before {
            self.after.resize_with(before + 1, Vec::new);
        }
        let (gaps, text) = (&mut self.after[before], text.as_bytes());
        if self.count >= MAX_GAPS
            || gaps.len() >= MAX_GAPS_AFTER_KEY
            || text.len() > MAX_GAP_BYTES
            || gaps.iter().any(|gap| gap.key == key && *gap.text == *text)
        {
            return;
        }
        let (mut head, mut mask, len) = ([0; 16], [0; 16], text.len().min(16));
        head[..len].copy_from_slice(&text[..len]);
        mask[..len].fill(0xFF);
        gaps.push(Gap {
            text: text.into(),
            head: u128::from_le_bytes(head),
            mask: u128::from_le_bytes(mask),
            objects: objects.iter().map(|object| object.key).collect(),
            key,
        });
        self.count += 1;
    }
}

impl Gap {
    #[inline(always)]
    fn starts(&self, text: &[u8]) -> bool {
        text.first_chunk().is_some_and(|head| u128::from_le_bytes(*head) & self.mask == self.head)
            && (self.text.len() <= 16 || text.starts_with(&self.text))
    }
}

/// Notes where the values of a line are, on their way to `members`.
struct Recorder<'a, M> {
    members: &'a mut M,
    line: &'a str,
    values: &'a mut Vec<SeenValue>,
}

impl<M: Members> Members for Recorder<'_, M> {
    fn key(&mut self, parent: usize, name: &str) -> Result<usize, JsonFault> {
        self.members.key(parent, name)
    }

    fn value(&mut self, key: usize, json: &str, is_opened: bool) -> Result<(), JsonFault> {
        let start = json.as_ptr().addr() - self.line.as_ptr().addr();
        self.values.push(SeenValue { key, json: start..start + json.len(), is_opened });
        self.members.value(key, json, is_opened)
    }
}
