//! A small automaton cut down to ASCII, so that a byte costs one load and no check.

use regex_automata::dfa::{Automaton, dense};
use regex_automata::util::primitives::StateID;

const STATES: usize = 64;
/// Any other byte leads here, and nothing leads away.
const UNKNOWN: u8 = 0;
const START: u8 = 1;

pub(super) struct AsciiTable {
    /// By byte and state. In this order, a byte's row is found without waiting for the state.
    next: Box<[[u8; STATES]; 256]>,
    is_match: [bool; STATES],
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

    /// Whether `text` is ASCII and matches.
    #[inline(always)]
    pub(super) fn accepts(&self, text: &[u8]) -> bool {
        let step =
            |state: u8, &byte: &u8| self.next[usize::from(byte)][usize::from(state) % STATES];
        self.is_match[usize::from(text.iter().fold(START, step)) % STATES]
    }
}
