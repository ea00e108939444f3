//! Shows where two long cells differ.

use crate::words::{EXCERPT_CHARACTERS, shorten};

/// So many bytes are shown before the first difference.
const LEAD: usize = 10;

/// Both cells from just before their first difference, if their starts alone would look the same.
pub(super) fn contrast(own: &[u8], other: &[u8]) -> Option<Box<[String; 2]>> {
    let shared = own.iter().zip(other).take_while(|(a, b)| a == b).count();
    let shared_start = shorten(&own[..shared], EXCERPT_CHARACTERS);
    if own == other || shared_start.chars().count() < EXCERPT_CHARACTERS {
        return None;
    }
    let is_in_character = |at: &usize| own[*at] & 0xC0 == 0x80;
    let start = shared.saturating_sub(LEAD);
    let start = (start..shared).find(|at| !is_in_character(at)).unwrap_or(shared);
    let cut = |cell: &[u8]| format!("…{}", shorten(&cell[start..], EXCERPT_CHARACTERS - 1));
    Some(Box::new([cut(own), cut(other)]))
}
