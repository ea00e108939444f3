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

/// The first word of each pair names what lies below the second.
const ENDS: &str = "min:max minimum:maximum tmin:tmax low:high lo:hi lowest:highest lower:upper \
    low:open low:close open:high close:high min:mean mean:max min:avg avg:max min:median median:max \
    start:end start:stop begin:end from:to first:last net:gross";

/// The words of a name, to compare with those of many others.
pub(super) struct Words(Vec<String>);

impl Words {
    pub(super) fn of(name: &str) -> Words {
        Words(words_of(name))
    }

    /// Whether the names are those of two ends, as `t_min` and `t_max` are.
    pub(super) fn lie_below(&self, other: &Words) -> bool {
        let mut differing = self.0.iter().zip(&other.0).filter(|(own, other)| own != other);
        let (Some((low, high)), None) = (differing.next(), differing.next()) else { return false };
        let is_word = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphabetic());
        self.0.len() == other.0.len()
            && is_word(low)
            && ENDS.split(' ').any(|pair| pair.split_once(':') == Some((low, high)))
    }

    /// Whether they start or end alike, as `sales_north` and `sales_south` do.
    pub(super) fn are_akin_to(&self, other: &Words) -> bool {
        self.0.len() > 1 && (self.0.first() == other.0.first() || self.0.last() == other.0.last())
    }
}
