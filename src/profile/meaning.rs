//! What a text is, which is worked out once for each different value.

use crate::read::{Class, classify};
use crate::value::{Cell, Notation, Small, Value, count_characters, is_upper_case};

#[derive(Clone, Copy)]
pub(crate) struct Meaning {
    /// An amount, or a number in another notation, is classed as a name.
    pub class: Class,
    /// 0 for any other class.
    pub number: f64,
    pub characters: u32,
    pub is_upper_case: bool,
    pub letters: Letters,
}

impl Meaning {
    /// `text` has no outer spaces, and is not empty.
    #[inline(always)]
    pub(super) fn of(text: &[u8], notation: Notation) -> Meaning {
        let letters = Letters::of(text);
        let is_ascii = !letters.has(Letters::NOT_ASCII);
        let characters = if is_ascii { text.len() } else { count_characters(text) } as u32;
        if let Some(number) = number(text, notation) {
            let class = Class::Number;
            return Meaning { class, number, characters, is_upper_case: false, letters };
        }
        let class = match classify(text) {
            Class::Number => Class::Name,
            class => class,
        };
        let is_upper_case = !letters.has(Letters::SMALL)
            && if is_ascii { letters.has(Letters::CAPITAL) } else { is_upper_case(text) };
        Meaning { class, number: 0.0, characters, is_upper_case, letters }
    }
}

#[inline]
fn number(text: &[u8], notation: Notation) -> Option<f64> {
    if text[0].is_ascii_alphabetic() {
        return None;
    }
    match as_word(text).and_then(|word| Small::parse_word(word, text.len(), notation.point)) {
        Some(number) => Cell { value: Value::Number(number), raw: text }.approximate(),
        None => Cell::untyped(text, notation).approximate(),
    }
}

/// A text of four to eight bytes.
#[inline]
fn as_word(text: &[u8]) -> Option<u64> {
    let [first, last] = [text.first_chunk()?, text.last_chunk()?].map(|&it| u32::from_le_bytes(it));
    (text.len() <= 8).then(|| u64::from(first) | u64::from(last) << (8 * (text.len() - 4)))
}

/// The kinds of bytes that a text has, which answer most questions about it without a look at it.
#[derive(Clone, Copy)]
pub(crate) struct Letters(u8);

impl Letters {
    pub(crate) const DIGIT: u8 = 1;
    pub(crate) const CAPITAL: u8 = 1 << 1;
    pub(crate) const SMALL: u8 = 1 << 2;
    pub(crate) const ALPHABETIC: u8 = Letters::CAPITAL | Letters::SMALL;
    pub(crate) const SPACE: u8 = 1 << 3;
    /// `-`, `_` and `/`, which join the parts of a code.
    pub(crate) const JOINER: u8 = 1 << 4;
    /// Any other ASCII.
    pub(crate) const SIGN: u8 = 1 << 5;
    pub(crate) const NOT_ASCII: u8 = 1 << 6;

    #[inline]
    fn of(text: &[u8]) -> Letters {
        const KINDS: [u8; 256] = {
            let (mut kinds, mut byte) = ([Letters::NOT_ASCII; 256], 0);
            while byte < 128 {
                kinds[byte] = match byte as u8 {
                    b'0'..=b'9' => Letters::DIGIT,
                    b'A'..=b'Z' => Letters::CAPITAL,
                    b'a'..=b'z' => Letters::SMALL,
                    b' ' => Letters::SPACE,
                    b'-' | b'_' | b'/' => Letters::JOINER,
                    _ => Letters::SIGN,
                };
                byte += 1;
            }
            kinds
        };
        Letters(text.iter().fold(0, |kinds, &byte| kinds | KINDS[usize::from(byte)]))
    }

    /// Whether there is a byte of any of these kinds.
    #[inline]
    pub(crate) fn has(self, kinds: u8) -> bool {
        self.0 & kinds != 0
    }

    #[inline]
    pub(crate) fn has_only(self, kinds: u8) -> bool {
        !self.has(!kinds)
    }
}
