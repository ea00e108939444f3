//! A small automaton cut down to ASCII, so that a byte costs one load and no check.

use regex_automata::dfa::{Automaton, dense};
use regex_automata::util::primitives::StateID;
use wide::u8x16;

const STATES: usize = 64;
/// Any other byte leads here, and nothing leads away.
const UNKNOWN: u8 = 0;
const START: u8 = 1;

pub(super) struct AsciiTable {
    /// By byte and state. In this order, a byte's row is found without waiting for the state.
    next: Box<[[u8; STATES]; 256]>,
    is_match: [bool; STATES],
}

/// The texts that go through the same states as one that matches: a range of bytes for each place.
/// In a column of codes, all cells have the shape of the first.
pub(super) struct Shape {
    len: usize,
    lows: u8x16,
    widths: u8x16,
}

impl Shape {
    /// Whether the first `len` bytes of `padded` surely have it.
    #[inline(always)]
    pub(super) fn fits(&self, (padded, len): (&[u8], usize)) -> bool {
        padded.first_chunk().is_some_and(|&bytes| {
            let offsets = u8x16::from(bytes) - self.lows;
            len == self.len && offsets.min(self.widths) == offsets
        })
    }
}

impl AsciiTable {
    /// `None` if ASCII reaches too many states.
    pub(super) fn of(automaton: &dense::DFA<Vec<u32>>, start: StateID) -> Option<AsciiTable> {
        let next = Box::new([[UNKNOWN; STATES]; 256]);
        let (mut table, mut states) = (AsciiTable { next, is_match: [false; STATES] }, vec![start]);
        let mut at = usize::from(START);
        while let Some(&state) = states.get(at - usize::from(START)) {
            table.is_match[at] = automaton.is_match_state(automaton.next_eoi_state(state));
            for byte in 0..0x80 {
                let next = automaton.next_state(state, byte);
                if !states.contains(&next) {
                    states.push(next);
                }
                let number = usize::from(START) + states.iter().position(|&known| known == next)?;
                table.next[usize::from(byte)][at] = (number < STATES).then_some(number as u8)?;
            }
            at += 1;
        }
        Some(table)
    }

    /// That of `text`, if it is short and accepted.
    pub(super) fn shape_of(&self, text: &[u8]) -> Option<Shape> {
        let (mut lows, mut widths, mut state) = ([0; 16], [u8::MAX; 16], usize::from(START));
        if text.len() > lows.len() || !self.accepts(text) {
            return None;
        }
        for (at, &byte) in text.iter().enumerate() {
            let next = self.next[usize::from(byte)][state];
            // With no spaces in their place, a cell of this shape needs no trimming if `text` needs none.
            let is_alike =
                |&other: &u8| other > b' ' && self.next[usize::from(other)][state] == next;
            let below = (0..byte).rev().take_while(is_alike).count() as u8;
            let above = (byte + 1..0x80).take_while(is_alike).count() as u8;
            (lows[at], widths[at], state) = (byte - below, below + above, next.into());
        }
        Some(Shape { len: text.len(), lows: lows.into(), widths: widths.into() })
    }

    /// Whether `text` is ASCII and matches.
    #[inline(always)]
    pub(super) fn accepts(&self, text: &[u8]) -> bool {
        let step =
            |state: u8, &byte: &u8| self.next[usize::from(byte)][usize::from(state) % STATES];
        self.is_match[usize::from(text.iter().fold(START, step)) % STATES]
    }
}
