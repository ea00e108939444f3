//! The words of a stretch, and how often each is used.

use std::ops::Range;

use foldhash::HashMap;

use crate::audit::stretch::{Distinct, Stretch, StretchColumn};
use crate::profile::Letters;
use crate::read::Class;

/// So many words show which letters go together.
const WORDS_FOR_LETTER_PAIRS: usize = 20_000;
const MANY_VALUES: usize = 10_000;

#[derive(Default)]
pub(super) struct Vocabulary<'a> {
    /// As they are written, so `Main` and `MAIN` are two.
    pub words: Vec<Word<'a>>,
    /// The different values that have words.
    pub phrases: Vec<Phrase<'a>>,
    ids: HashMap<&'a str, usize>,
    /// The words of all phrases, end to end.
    sequence: Vec<usize>,
    /// How often two letters stand side by side in the different words, in lower case.
    letter_pairs: HashMap<[char; 2], u32>,
}

pub(super) struct Word<'a> {
    pub text: &'a str,
    /// How many times it occurs in all cells.
    pub count: u64,
}

pub(super) struct Phrase<'a> {
    pub column: usize,
    pub value: Distinct<'a>,
    pub text: &'a str,
    words: Range<usize>,
}

impl<'a> Vocabulary<'a> {
    pub(super) fn of(stretch: &'a Stretch) -> Vocabulary<'a> {
        let mut vocabulary = Vocabulary::default();
        for (at, column) in stretch.columns.iter().enumerate().filter(|(_, it)| !holds_ids(it)) {
            for value in column.values_of(Class::Name) {
                vocabulary.add(at, value);
            }
        }
        for word in vocabulary.words.iter().take(WORDS_FOR_LETTER_PAIRS) {
            for pair in letter_pairs(word.text) {
                *vocabulary.letter_pairs.entry(pair).or_default() += 1;
            }
        }
        vocabulary
    }

    fn add(&mut self, column: usize, value: Distinct<'a>) {
        let (text, start) = (value.as_str(), self.sequence.len());
        for word in words(text) {
            let id = *self.ids.entry(word).or_insert_with(|| {
                self.words.push(Word { text: word, count: 0 });
                self.words.len() - 1
            });
            self.words[id].count += value.count;
            self.sequence.push(id);
        }
        if self.sequence.len() > start {
            self.phrases.push(Phrase { column, value, text, words: start..self.sequence.len() });
        }
    }

    /// The places in `self.words` of what [`words`] gives for the phrase.
    pub(super) fn words_of(&self, phrase: &Phrase) -> &[usize] {
        &self.sequence[phrase.words.clone()]
    }

    pub(super) fn id(&self, word: &str) -> Option<usize> {
        self.ids.get(word).copied()
    }

    /// How often each of these pairs of words stands side by side.
    pub(super) fn count_pairs(
        &self,
        pairs: impl Iterator<Item = [usize; 2]>,
    ) -> HashMap<[usize; 2], u64> {
        let mut counts: HashMap<[usize; 2], u64> = pairs.map(|pair| (pair, 0)).collect();
        if !counts.is_empty() {
            for phrase in &self.phrases {
                for pair in self.words_of(phrase).windows(2) {
                    if let Some(count) = counts.get_mut(&[pair[0], pair[1]]) {
                        *count += phrase.value.count;
                    }
                }
            }
        }
        counts
    }

    /// How often a word occurs as it is, in small letters, in capitals, or with one capital.
    pub(super) fn count_in_any_case(&self, word: &str) -> u64 {
        let small = word.to_lowercase();
        let mut letters = small.chars();
        let titled =
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        let mut forms = vec![word.into(), word.to_uppercase(), titled, small];
        forms.sort_unstable();
        forms.dedup();
        forms.iter().filter_map(|form| self.id(form)).map(|id| self.words[id].count).sum()
    }

    /// How many times rarer than in `meant` the rarest pair of letters is that only `written` has.
    pub(super) fn strangeness(&self, written: &str, meant: &str) -> f64 {
        let rarest = |word: &str, other: &str| {
            let own = letter_pairs(word).filter(|pair| !letter_pairs(other).any(|p| p == *pair));
            own.map(|pair| self.letter_pairs.get(&pair).copied().unwrap_or(1)).min()
        };
        match (rarest(written, meant), rarest(meant, written)) {
            (Some(written), Some(meant)) => f64::from(meant) / f64::from(written),
            _ => 1.0,
        }
    }
}

/// Very many values with no spaces, which would take long and show nothing.
fn holds_ids(column: &StretchColumn) -> bool {
    let len = column.values().len();
    let mut sample = (0..len as u32).step_by(MANY_VALUES / 100).map(|id| column.value(id));
    len > MANY_VALUES && sample.all(|value| !value.letters.has(Letters::SPACE))
}

/// Runs of letters. Those that touch a digit are parts of codes.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && !word.bytes().any(|byte| byte.is_ascii_digit()))
}

/// A space stands for each end of the word.
fn letter_pairs(word: &str) -> impl Iterator<Item = [char; 2]> {
    let letters = word.chars().flat_map(char::to_lowercase).chain([' ']);
    letters.scan(' ', |last, letter| Some([std::mem::replace(last, letter), letter]))
}
