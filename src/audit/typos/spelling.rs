//! What two spellings alone say: whether one looks like a slip of the other, or like another word.

use super::vocabulary::Vocabulary;
use crate::value::Slip;

const KEYBOARD: [&str; 3] = ["qwertyuiop", "asdfghjkl", "zxcvbnm"];
/// Roman numerals, grades, points of the compass, and DNA: their letters, and how long they get.
const SYMBOLS: [(&str, usize); 4] = [("ivx", 6), ("abc", 3), ("nesw", 2), ("acgt", usize::MAX)];

#[derive(Clone, Copy)]
pub(super) struct Look {
    pub points: f64,
    /// Names often differ like this: `Philip` and `Phillip`, `Sara` and `Sarah`, `Olsen` and `Olson`.
    pub may_be_another_name: bool,
}

/// Judges slips in `meant` by the least likely. `None` if one of them changes what the text says.
/// `count` is how often the text with the slips occurs.
pub(super) fn look(
    meant: &[char],
    slips: &[(usize, Slip)],
    count: u64,
    vocabulary: &Vocabulary,
) -> Option<Look> {
    let look = |&(at, slip): &(usize, Slip)| {
        let word = SlippedWord::around(meant, at, slip);
        (!word.has_another_meaning()).then(|| word.look(count, vocabulary))
    };
    let looks: Vec<Look> = slips.iter().map(look).collect::<Option<_>>()?;
    looks.into_iter().min_by(|a, b| a.points.total_cmp(&b.points))
}

/// The word that a slip is in, or the two words if it is between them.
struct SlippedWord<'a> {
    slip: Slip,
    /// What comes before and after the slip.
    head: &'a [char],
    tail: &'a [char],
    meant: String,
    written: String,
    is_whole_text: bool,
}

impl<'a> SlippedWord<'a> {
    fn around(text: &'a [char], at: usize, slip: Slip) -> SlippedWord<'a> {
        let after = at + slip.widths().1;
        let start = at - text[..at].iter().rev().take_while(|c| c.is_alphanumeric()).count();
        let end = after + text[after..].iter().take_while(|c| c.is_alphanumeric()).count();
        let (head, tail) = (&text[start..at], &text[after..end]);
        let typed: &[char] = match slip {
            Slip::Added(written) | Slip::Replaced { written, .. } => &[written],
            Slip::Lost(_) => &[],
            Slip::Swapped(a, b) => &[b, a],
        };
        let written = head.iter().chain(typed).chain(tail).collect();
        let meant = text[start..end].iter().collect();
        SlippedWord { slip, head, tail, meant, written, is_whole_text: end - start == text.len() }
    }

    fn has_another_meaning(&self) -> bool {
        let (written, meant) = (self.written.to_lowercase(), self.meant.to_lowercase());
        let length = meant.chars().count();
        // `Site1` is numbered, but `B0ston` is mistyped.
        let is_code = meant.contains(char::is_numeric)
            || (written.contains(char::is_numeric) && (self.tail.is_empty() || length < 4));
        let is_plural =
            written.strip_suffix('s') == Some(&meant) || meant.strip_suffix('s') == Some(&written);
        let are_symbols = SYMBOLS.iter().any(|&(symbols, longest)| {
            length <= longest && written.chars().chain(meant.chars()).all(|c| symbols.contains(c))
        });
        // `Type A` and `Type B`, `A` and `A+`, or `Portland, OR` and `Portland, OH`.
        let is_label = !self.breaks_case()
            && (length <= 1 || (length == 2 && !self.is_whole_text && !self.is_swap()));
        let is_rating = matches!(self.slip.characters(), ['+' | '-' | '#' | '<' | '>', _])
            && (self.head.is_empty() || self.tail.is_empty());
        written == meant || is_code || is_plural || are_symbols || is_label || is_rating
    }

    fn look(&self, count: u64, vocabulary: &Vocabulary) -> Look {
        let length = self.meant.chars().count();
        // Most short strings of letters are words, and most long ones are not.
        let mut points = if length <= 2 { -2.0 } else { 0.3 * (length.min(10) as f64 - 5.0) };
        points += self.points_for_kind();
        if self.breaks_case() {
            points += 3.0;
        }
        if self.tail.is_empty() {
            // Endings make `African` of `Africa`.
            points -= 0.4;
        }
        points += 0.3 * vocabulary.strangeness(&self.written, &self.meant).log2().clamp(-3.0, 3.0);
        if vocabulary.count_in_any_case(&self.written) > count {
            points -= 1.0;
        }
        Look { points, may_be_another_name: self.may_be_another_name() }
    }

    fn points_for_kind(&self) -> f64 {
        let is_punctuation = |c: &char| !c.is_alphanumeric() && *c != ' ';
        match self.slip {
            _ if self.slip.characters().iter().any(is_punctuation) => -1.0,
            _ if self.is_swap() || self.is_doubling() => 1.3,
            Slip::Lost(_) => 0.6,
            Slip::Replaced { written, .. } if written.is_numeric() => 1.0,
            // Other words mostly have a vowel for a vowel, or a consonant for a consonant.
            Slip::Replaced { meant, written } => {
                let is_clumsy =
                    are_near_keys(meant, written) || is_vowel(meant) != is_vowel(written);
                if is_clumsy && !self.head.is_empty() { -0.6 } else { -1.8 }
            }
            _ => 0.0,
        }
    }

    fn is_swap(&self) -> bool {
        matches!(self.slip, Slip::Swapped(..))
    }

    fn is_doubling(&self) -> bool {
        matches!(self.slip, Slip::Added(c) | Slip::Lost(c) if self.head.last() == Some(&c))
    }

    /// As `LOUIgSVILLE` and `uSpporting` do.
    fn breaks_case(&self) -> bool {
        let is_mixed = |word: &str| {
            word.chars().skip(1).any(char::is_uppercase) && word.chars().any(char::is_lowercase)
        };
        let has_lost_capital = self.meant.starts_with(char::is_uppercase)
            && self.written.starts_with(char::is_lowercase);
        // `SWest` and `DeKalb` are written so on purpose.
        let adds_capital = matches!(self.slip, Slip::Added(c) if c.is_uppercase());
        has_lost_capital || (is_mixed(&self.written) && !is_mixed(&self.meant) && !adds_capital)
    }

    fn may_be_another_name(&self) -> bool {
        let is_soft = |c: char| is_vowel(c) || c.eq_ignore_ascii_case(&'h');
        let sounds_alike = self.is_doubling() || self.slip.characters().into_iter().all(is_soft);
        self.meant.starts_with(char::is_uppercase)
            && !self.breaks_case()
            && (sounds_alike || (self.tail.is_empty() && !self.is_swap()))
    }
}

fn is_vowel(letter: char) -> bool {
    "aeiouy".contains(letter.to_ascii_lowercase())
}

fn are_near_keys(a: char, b: char) -> bool {
    let place = |key: char| {
        let mut rows = KEYBOARD.iter().enumerate();
        rows.find_map(|(row, keys)| Some((row, keys.find(key.to_ascii_lowercase())?)))
    };
    place(a).zip(place(b)).is_some_and(|(a, b)| a.0.abs_diff(b.0) <= 1 && a.1.abs_diff(b.1) <= 1)
}
