//! What a column's name says of it.

use crate::words::words_of;

const KEY_WORDS: &str = "id key code uuid sku email";
const COUNTER_WORDS: &str = "id key no nr number index seq sequence serial version rownames";
const TIME_WORDS: &str =
    "year yr quarter month week day date period wave timestamp ts epoch t time";

fn ends_with_one_of(name: &str, wanted: &str) -> bool {
    words_of(name).last().is_some_and(|word| wanted.split(' ').any(|other| other == word))
}

pub(super) fn is_key(name: &str) -> bool {
    ends_with_one_of(name, KEY_WORDS)
}

pub(super) fn is_counter(name: &str) -> bool {
    ends_with_one_of(name, COUNTER_WORDS) || name.to_lowercase().starts_with("cum")
}

pub(super) fn is_time(name: &str) -> bool {
    ends_with_one_of(name, TIME_WORDS)
}

/// Like [`is_key`], for a name whose words have been run together.
pub(super) fn is_key_word(name: &str) -> bool {
    KEY_WORDS.split(' ').any(|word| name.ends_with(word))
}

pub(super) fn is_unit(name: &str) -> bool {
    ends_with_one_of(name, "unit units uom currency version")
}

pub(super) fn is_rank(name: &str) -> bool {
    words_of(name).iter().any(|word| ["rank", "ranking", "place", "position"].contains(&&**word))
}
