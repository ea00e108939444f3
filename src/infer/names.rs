//! What a column's name says of it.

use std::collections::HashMap;

use super::FileSample;
use crate::engine::Selector;
use crate::words::words_of;

const KEY_WORDS: [&str; 6] = ["id", "key", "code", "uuid", "sku", "email"];
const COUNTER_WORDS: [&str; 11] = [
    "id", "key", "no", "nr", "number", "index", "seq", "sequence", "serial", "version", "rownames",
];
const TIME_WORDS: [&str; 14] = [
    "year",
    "yr",
    "quarter",
    "month",
    "week",
    "day",
    "date",
    "period",
    "wave",
    "timestamp",
    "ts",
    "epoch",
    "t",
    "time",
];

/// Each column's name, or its position if the name would not find it.
pub(super) fn selectors(sample: &FileSample) -> Vec<String> {
    let mut uses: HashMap<String, usize> = HashMap::new();
    sample
        .names
        .iter()
        .flatten()
        .for_each(|name| *uses.entry(name.to_lowercase()).or_default() += 1);
    let is_usable = |name: &&String| {
        !name.is_empty()
            && uses[&name.to_lowercase()] == 1
            && matches!(Selector::parse(name), Selector::Name(_))
    };
    (0..sample.width)
        .map(|at| {
            sample
                .names
                .as_ref()
                .and_then(|names| names.get(at))
                .filter(is_usable)
                .cloned()
                .unwrap_or_else(|| format!("#{}", at + 1))
        })
        .collect()
}

fn ends_with_one_of(name: &str, wanted: &[&str]) -> bool {
    words_of(name).last().is_some_and(|word| wanted.contains(&word.as_str()))
}

pub(super) fn is_key(name: &str) -> bool {
    ends_with_one_of(name, &KEY_WORDS)
}

pub(super) fn is_counter(name: &str) -> bool {
    ends_with_one_of(name, &COUNTER_WORDS) || name.to_lowercase().starts_with("cum")
}

pub(super) fn is_time(name: &str) -> bool {
    ends_with_one_of(name, &TIME_WORDS)
}

/// Like [`is_key`], for a name whose words have been run together.
pub(super) fn is_key_word(name: &str) -> bool {
    KEY_WORDS.iter().any(|word| name.ends_with(word))
}

pub(super) fn is_unit(name: &str) -> bool {
    ends_with_one_of(name, &["unit", "units", "uom", "currency", "version"])
}
