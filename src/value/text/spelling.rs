//! Texts that are one word written in two ways.

use unicode_normalization::UnicodeNormalization;

use super::slip::Slip;

/// A shorter word with one slip in it is likely to be another word.
const MIN_SLIPPED_LETTERS: usize = 5;

/// A text without its case, its accents, and the spaces and dashes between its words.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Spelling(Vec<char>);

impl Spelling {
    pub(crate) fn of(text: &[u8]) -> Spelling {
        let plain: Vec<char> = String::from_utf8_lossy(text)
            .nfkd()
            .filter(|c| !('\u{300}'..='\u{36f}').contains(c))
            .flat_map(char::to_lowercase)
            .collect();
        // The dash of `A-` and of `1-2` means something, and that of `non-smoker` does not.
        let parts_words = |at: usize| {
            let is_inside = at > 0 && at + 1 < plain.len();
            plain[at].is_whitespace()
                || ("-_".contains(plain[at])
                    && is_inside
                    && plain[at - 1].is_alphabetic()
                    && plain[at + 1].is_alphabetic())
        };
        Spelling((0..plain.len()).filter(|&at| !parts_words(at)).map(|at| plain[at]).collect())
    }

    /// Whether this is `known`, or `known` with one letter doubled, left out or out of turn. A letter
    /// in place of another makes a new word too often, as in `group a` and `group b`.
    pub(crate) fn resembles(&self, known: &Spelling) -> bool {
        let (this, known) = (&self.0[..], &known.0[..]);
        let Some((at, slip)) = Slip::between(this, known) else { return this == known };
        let is_likely = match slip {
            Slip::Added(extra) => at > 0 && known[at - 1] == extra && known.len() > 1,
            Slip::Lost(_) | Slip::Swapped(..) => known.len() >= MIN_SLIPPED_LETTERS,
            Slip::Replaced { .. } => false,
        };
        is_likely && slip.characters().iter().all(|c| c.is_alphabetic())
    }
}

#[test]
fn slips_resemble_a_word_and_other_words_do_not() {
    let resembles = |text: &str, known: &str| {
        Spelling::of(text.as_bytes()).resembles(&Spelling::of(known.as_bytes()))
    };
    for text in ["north", "NORTH", "Northh", "Noorth", "Nrth", "Nroth", "Nörth", "Nor-th"] {
        assert!(resembles(text, "North"), "{text}");
    }
    for (text, known) in
        [("South", "North"), ("group b", "group a"), ("A-", "A"), ("lot 11", "lot 1"), ("", "a")]
    {
        assert!(!resembles(text, known), "{text}");
    }
}
