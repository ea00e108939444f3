//! A rare word of longer text that is a typo of a word that the table often uses.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::spelling::{Look, look};
use super::suspect::{FACTOR, MAX_USUAL, RARE, Record, Suspect};
use super::vocabulary::{Phrase, Vocabulary, words};
use crate::audit::doubt::{Cells, Doubt};
use crate::audit::neighbours::Neighbours;
use crate::audit::stretch::Stretch;
use crate::value::Slip;
use crate::words::{counted, quoted, with_separators};

/// A word that occurs more often is taken for right.
const MAX_COUNT: u64 = 10;
/// Of each of two words that were run together.
const MIN_LETTERS: usize = 2;
const MAX_JOINED_BYTES: usize = 40;
const SURENESS_TO_SUGGEST: f64 = 0.92;

/// What a rare word may stand for.
struct Reading {
    text: String,
    /// Its first and its last word. They differ if the rare word has lost a space.
    ends: [usize; 2],
    look: Look,
    count: u64,
    rival: u64,
}

/// A rare word where it stands.
struct Use<'a> {
    phrase: &'a Phrase<'a>,
    /// Its place among the phrase's words.
    at: usize,
    reading: &'a Reading,
    suspect: Suspect,
}

pub(super) fn search(stretch: &Stretch, vocabulary: &Vocabulary) -> Vec<Doubt> {
    let readings = readings(vocabulary);
    let (mut uses, mut rare) = (Vec::new(), vec![0; stretch.columns.len()]);
    for phrase in &vocabulary.phrases {
        for (at, &id) in vocabulary.words_of(phrase).iter().enumerate() {
            let count = vocabulary.words[id].count;
            rare[phrase.column] += usize::from(count <= RARE);
            if count <= MAX_COUNT
                && let Some(reading) = readings.get(&id)
            {
                let suspect =
                    Suspect::new(phrase.column, reading.look, count, reading.count, reading.rival);
                uses.push(Use { phrase, at, reading, suspect });
            }
        }
    }
    weigh_contexts(&mut uses, vocabulary);
    let record = Record::of(stretch, &rare, uses.iter().map(|it| &it.suspect));
    let by_phrase = uses.chunk_by(|a, b| std::ptr::eq(a.phrase, b.phrase));
    by_phrase.filter_map(|uses| doubt(uses, &record, vocabulary)).collect()
}

/// By the id of the rare word.
fn readings(vocabulary: &Vocabulary) -> HashMap<usize, Reading> {
    let all = &vocabulary.words;
    let mut usual: Vec<usize> = (0..all.len()).filter(|&id| all[id].count >= FACTOR).collect();
    usual.sort_by_key(|&id| Reverse(all[id].count));
    usual.truncate(MAX_USUAL);
    let neighbours = Neighbours::of(usual.iter().map(|&id| all[id].text));
    let slipped = |id: usize| {
        let nearest = neighbours.nearest(all[id].text);
        let first = nearest.first()?;
        let meant =
            Some(usual[first.index]).filter(|&it| all[it].count >= FACTOR * all[id].count)?;
        let mut look = look(first.text, &first.slips, all[id].count, vocabulary)?;
        look.points -= (first.slips.len() - 1) as f64;
        let rival = nearest.get(1).map_or(0, |second| all[usual[second.index]].count);
        let (text, count) = (all[meant].text.into(), all[meant].count);
        Some(Reading { text, ends: [meant, meant], look, count, rival })
    };
    let rare = (0..all.len()).filter(|&id| all[id].count <= MAX_COUNT);
    let mut readings = run_together(rare.clone(), vocabulary);
    readings.extend(rare.filter_map(|id| Some((id, slipped(id)?))));
    readings
}

/// Such as `CensusTract`, where `Census Tract` is common.
fn run_together(
    rare: impl Iterator<Item = usize>,
    vocabulary: &Vocabulary,
) -> HashMap<usize, Reading> {
    let mut splits = Vec::new();
    for id in rare.filter(|&id| vocabulary.words[id].text.len() <= MAX_JOINED_BYTES) {
        let text = vocabulary.words[id].text;
        let split = |at: usize| {
            let (first, second) = text.split_at_checked(at)?;
            Some((id, [vocabulary.id(first)?, vocabulary.id(second)?]))
        };
        splits.extend((MIN_LETTERS..=text.len().saturating_sub(MIN_LETTERS)).filter_map(split));
    }
    let counts = vocabulary.count_pairs(splits.iter().map(|&(_, pair)| pair));
    let reading = |(id, ends): (usize, [usize; 2])| {
        let own = vocabulary.words[id].count;
        let count = Some(counts[&ends]).filter(|&count| count >= FACTOR * own)?;
        let [first, second] = ends.map(|id| vocabulary.words[id].text);
        let text = format!("{first} {second}");
        let slip = (first.chars().count(), Slip::Lost(' '));
        let mut look = look(&Vec::from_iter(text.chars()), &[slip], own, vocabulary)?;
        // Many compounds are right either way, as `healthcare` is.
        look.points -= 1.5;
        Some((id, Reading { text, ends, look, count, rival: 0 }))
    };
    splits.into_iter().filter_map(reading).collect()
}

/// A typo stands where its word does: `Creek Raod` is one if `Creek Road` is known.
fn weigh_contexts(uses: &mut [Use], vocabulary: &Vocabulary) {
    let pairs = |it: &Use| {
        let (words, [first, last]) = (vocabulary.words_of(it.phrase), it.reading.ends);
        let before = words[..it.at].last().map(|&before| [before, first]);
        before.into_iter().chain(words.get(it.at + 1).map(|&after| [last, after]))
    };
    let counts = vocabulary.count_pairs(uses.iter().flat_map(pairs));
    for it in uses {
        it.suspect.add(match pairs(it).map(|pair| counts[&pair]).max() {
            // A value of one word is better judged among the values of its column.
            None => -2.0,
            Some(0) => -1.3,
            Some(count) => 0.3 * ((count + 1) as f64).log2().min(3.0),
        });
    }
}

/// One doubt for a value, however many of its words are typos. It speaks of the surest.
fn doubt(uses: &[Use], record: &Record, vocabulary: &Vocabulary) -> Option<Doubt> {
    let typos: Vec<(&Use, f64)> =
        uses.iter().filter_map(|it| Some((it, record.sureness(&it.suspect)?))).collect();
    let &(surest, sureness) = typos.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let (phrase, reading) = (surest.phrase, surest.reading);
    let written: Vec<&str> = words(phrase.text).collect();
    let (word, meant) = (written[surest.at], quoted(reading.text.as_bytes()));
    let times = with_separators(&counted(reading.count, "time"));
    let mut claim = format!("may be a typo of {meant}: the table has that {times}");
    if word != phrase.text {
        claim = format!("has {}, which {claim}", quoted(word.as_bytes()));
    }
    let (mut mended, mut done) = (String::new(), 0);
    for (typo, _) in &typos {
        let word = written[typo.at];
        let start = word.as_ptr().addr() - phrase.text.as_ptr().addr();
        mended.extend([&phrase.text[done..start], &typo.reading.text]);
        done = start + word.len();
    }
    mended += &phrase.text[done..];
    let is_typo = |at: usize| typos.binary_search_by_key(&at, |(typo, _)| typo.at).is_ok();
    let is_sure = typos.iter().all(|&(typo, sureness)| {
        sureness >= SURENESS_TO_SUGGEST
            && !typo.suspect.has_rival
            && letter_source(typo, vocabulary).is_none_or(is_typo)
    });
    let doubt = Doubt::new(phrase.column, Cells::Values(vec![phrase.value.id]), claim, sureness);
    Some(doubt.suggesting(is_sure.then_some(mended.as_bytes())))
}

/// The place of a rare word next to the typo, with which it may have traded a letter, as in `Sout hCarolina`.
fn letter_source(typo: &Use, vocabulary: &Vocabulary) -> Option<usize> {
    let ids = vocabulary.words_of(typo.phrase);
    let (written, meant) = (vocabulary.words[ids[typo.at]].text, &typo.reading.text[..]);
    let at = if written.starts_with(meant) || meant.starts_with(written) {
        typo.at + 1
    } else if written.ends_with(meant) || meant.ends_with(written) {
        typo.at.checked_sub(1)?
    } else {
        return None;
    };
    let neighbour = &vocabulary.words[*ids.get(at)?];
    (neighbour.count <= RARE || neighbour.text.len() == 1).then_some(at)
}
