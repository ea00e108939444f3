//! Finds the texts that are a slip or two from a given one, without comparing all pairs.

use foldhash::HashMap;

use crate::value::Slip;

/// Longer values are searched word by word.
const MAX_CHARACTERS: usize = 100;
/// A text may have one slip for this many characters, and always one.
const CHARACTERS_A_SLIP: usize = 5;
const MAX_SLIPS: usize = 3;
/// How many characters at its start, middle or end must be whole in a text with several slips.
const PIECE: usize = 3;
/// Only the first texts with a key are kept, which bounds the time of a search.
const TEXTS_A_KEY: usize = 8;

/// An index of texts. Two texts that are one slip apart are the same once each has lost at most one
/// character, so a text is filed under itself and under each such remainder.
#[derive(Default)]
pub(super) struct Neighbours {
    texts: Vec<Vec<char>>,
    by_key: HashMap<u64, Vec<usize>>,
}

/// A text of the index that another may stand for.
pub(super) struct Neighbour<'a> {
    /// Its place among the texts that the index was made of.
    pub index: usize,
    pub text: &'a [char],
    pub slips: Vec<(usize, Slip)>,
}

impl Neighbours {
    /// The commonest texts should come first. An empty or a very long one is never found.
    pub(super) fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Neighbours {
        let mut neighbours = Neighbours::default();
        for (index, text) in texts.into_iter().enumerate() {
            let text = characters(text);
            for_each_key(&text, |key| {
                let filed = neighbours.by_key.entry(key).or_default();
                if filed.len() < TEXTS_A_KEY && filed.last() != Some(&index) {
                    filed.push(index);
                }
            });
            neighbours.texts.push(text);
        }
        neighbours
    }

    /// The other texts that are fewest slips from `written`, in the order of the index.
    pub(super) fn nearest(&self, written: &str) -> Vec<Neighbour<'_>> {
        let written = characters(written);
        let mut indices = Vec::new();
        for_each_key(&written, |key| indices.extend(self.by_key.get(&key).into_iter().flatten()));
        indices.sort_unstable();
        indices.dedup();
        let neighbour = |index: usize| {
            let text = &self.texts[index][..];
            let limit = (text.len() / CHARACTERS_A_SLIP).clamp(1, MAX_SLIPS);
            let slips = Slip::all_between(&written, text, limit)?;
            (!slips.is_empty()).then_some(Neighbour { index, text, slips })
        };
        let mut found: Vec<Neighbour> = indices.into_iter().filter_map(neighbour).collect();
        let fewest = found.iter().map(|neighbour| neighbour.slips.len()).min();
        found.retain(|neighbour| Some(neighbour.slips.len()) == fewest);
        found
    }
}

/// Empty for a text that is too long.
fn characters(text: &str) -> Vec<char> {
    let mut characters = Vec::with_capacity(text.len().min(MAX_CHARACTERS + 1));
    characters.extend(text.chars().take(MAX_CHARACTERS + 1));
    if characters.len() > MAX_CHARACTERS { Vec::new() } else { characters }
}

/// The keys are polynomial hashes, so that the hash of each remainder follows from the last in one
/// step. A collision costs only a comparison.
fn for_each_key(text: &[char], mut visit: impl FnMut(u64)) {
    const BASE: u64 = 0x9e37_79b9_7f4a_7c15;
    let hash = |text: &[char]| {
        text.iter().rfold(0u64, |hash, &c| hash.wrapping_mul(BASE).wrapping_add(c.into()))
    };
    let Some((_, rest)) = text.split_first() else { return };
    visit(hash(text));
    let (mut remainder, mut power) = (hash(rest), 1u64);
    visit(remainder);
    for pair in text.windows(2) {
        let change = u64::from(pair[0]).wrapping_sub(pair[1].into());
        remainder = remainder.wrapping_add(change.wrapping_mul(power));
        power = power.wrapping_mul(BASE);
        visit(remainder);
    }
    if text.len() + MAX_SLIPS > 2 * CHARACTERS_A_SLIP {
        for start in [0, text.len() / 2 - 1, text.len() - PIECE] {
            visit(!hash(&text[start..start + PIECE]));
        }
    }
}

#[test]
fn every_single_slip_finds_its_text() {
    let index = Neighbours::of(["Lyon", "Besançon", "Clermont-Ferrand"]);
    let nearest = |text: &str| Vec::from_iter(index.nearest(text).iter().map(|found| found.index));
    let meant = characters("Besançon");
    for at in 0..meant.len() {
        let mut slipped = [meant.clone(), meant.clone(), meant.clone(), meant.clone()];
        slipped[0].remove(at);
        slipped[1].insert(at, 'ß');
        slipped[2][at] = 'ß';
        slipped[3].swap(at, at.max(1) - 1 + usize::from(at == 0));
        for text in slipped.map(String::from_iter) {
            assert_eq!(nearest(&text), [1], "{text}");
        }
    }
    assert_eq!(nearest("Clrmont-Ferand"), [2]);
    assert!(nearest("Lyon").is_empty() && nearest("Nice").is_empty() && nearest("").is_empty());
}
