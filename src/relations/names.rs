//! What the names of two columns say of their relation.

use crate::words::words_of;

/// The first word of each pair names what lies below the second.
const ENDS: &str = "min:max minimum:maximum tmin:tmax low:high lo:hi lowest:highest lower:upper \
    low:open low:close open:high close:high min:mean mean:max min:avg avg:max min:median median:max \
    start:end start:stop begin:end from:to first:last net:gross";

/// The words of a name, to compare with those of many others.
pub(crate) struct Words(Vec<String>);

impl Words {
    pub(crate) fn of(name: &str) -> Words {
        Words(words_of(name))
    }

    /// Whether the names are those of two ends, as `t_min` and `t_max` are.
    pub(crate) fn lie_below(&self, other: &Words) -> bool {
        let mut differing = self.0.iter().zip(&other.0).filter(|(own, other)| own != other);
        let (Some((low, high)), None) = (differing.next(), differing.next()) else { return false };
        let is_word = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphabetic());
        self.0.len() == other.0.len()
            && is_word(low)
            && ENDS.split(' ').any(|pair| pair.split_once(':') == Some((low, high)))
    }

    /// Whether they start or end alike, as `sales_north` and `sales_south` do.
    pub(crate) fn are_akin_to(&self, other: &Words) -> bool {
        self.0.len() > 1 && (self.0.first() == other.0.first() || self.0.last() == other.0.last())
    }
}
