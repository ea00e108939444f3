//! Stands in for a hash table that is too large for memory.
//!
//! A table on disk would cost one read for each key. So all questions are asked first. They are
//! sorted by key and answered, and the answers are sorted back into the order of the questions.

use serde::Serialize;

use super::by_key::{ByKey, Cursor, Dictionary};
use super::disk::Disk;
use super::sorter::{Sorted, Sorter};
use super::{decode_first, encode};

/// In place of a question's number, which counts from 1.
const NO_QUESTION: u64 = 0;

pub(crate) struct Recall {
    /// Until they are answered. Each note follows the number of its question.
    notes: Option<ByKey>,
    asked: u64,
    answers: Answers,
    /// Whether a key was looked up twice in a dictionary.
    pub has_repeats: bool,
}

/// A clone goes on from the same place.
#[derive(Clone, Default)]
pub(crate) struct Answers {
    sorted: Sorted,
    taken: u64,
}

impl Answers {
    /// The answer to the next question, if that has one.
    #[inline]
    pub(crate) fn next(&mut self) -> Option<&[u8]> {
        self.taken += 1;
        let number = self.taken.to_be_bytes();
        self.sorted.next_if(|key| key == number).map(|record| record.note)
    }
}

impl Recall {
    pub(crate) fn on(disk: &Disk) -> Recall {
        Recall {
            notes: Some(ByKey::on(disk)),
            asked: 0,
            answers: Answers::default(),
            has_repeats: false,
        }
    }

    /// Leaves a note that needs no answer.
    #[inline]
    pub(crate) fn tell(&mut self, key: &[u8], note: &impl Serialize) {
        self.note(key, note, false);
    }

    /// Asks what is known of `key` so far, and then leaves a note.
    #[inline]
    pub(crate) fn ask(&mut self, key: &[u8], note: &impl Serialize) {
        self.note(key, note, true);
    }

    #[inline]
    pub(crate) fn note(&mut self, key: &[u8], note: &impl Serialize, asks: bool) {
        self.asked += u64::from(asks);
        let number = if asks { self.asked } else { NO_QUESTION };
        let notes = self.notes.as_mut().expect("all questions come before the answers");
        notes.push_with(key, |bytes| encode(&(number, note), bytes));
    }

    /// `step` folds the notes of each key into bytes that start empty. A question is answered with
    /// those bytes as they were before its own note, unless they were empty.
    pub(crate) fn answer(&mut self, mut step: impl FnMut(&mut Vec<u8>, &[u8])) {
        let Some(notes) = self.notes.take() else { return };
        let (mut answers, mut known) = (Sorter::on(&notes.disk), Vec::new());
        notes.for_each(|record, is_first| {
            let (number, note): (u64, _) = decode_first(record.note);
            if is_first {
                known.clear();
            } else if number != NO_QUESTION && !known.is_empty() {
                answers.push(&number.to_be_bytes(), &known);
            }
            step(&mut known, note);
        });
        self.answers.sorted = answers.sorted();
    }

    /// Answers each question with its key's note in `dictionary`, if that has the key.
    pub(crate) fn look_up(&mut self, dictionary: &Dictionary) {
        self.answer_from(dictionary, |found| found);
    }

    /// Answers only the questions whose key is not in `dictionary`.
    pub(crate) fn look_for_absent(&mut self, dictionary: &Dictionary) {
        self.answer_from(dictionary, |found| found.is_none().then_some(&[]));
    }

    fn answer_from(
        &mut self,
        dictionary: &Dictionary,
        answer: impl Fn(Option<&[u8]>) -> Option<&[u8]>,
    ) {
        let Some(notes) = self.notes.take() else { return };
        let (disk, mut cursor) = (notes.disk.clone(), Cursor::new(dictionary));
        let mut answers = Sorter::on(&disk);
        notes.for_each(|record, is_first| {
            self.has_repeats |= !is_first;
            if let Some(answer) = answer(cursor.find(record.key)) {
                answers.push(&decode_first::<u64>(record.note).0.to_be_bytes(), answer);
            }
        });
        self.answers.sorted = answers.sorted();
        dictionary.records.disk().inspect(|other| disk.rely_on(other));
    }

    /// See [`Answers::next`].
    #[inline]
    pub(crate) fn next(&mut self) -> Option<&[u8]> {
        self.answers.next()
    }

    pub(crate) fn into_answers(self) -> Answers {
        self.answers
    }
}
