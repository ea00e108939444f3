//! Typos: a rare value, or a rare word of longer text, that is a slip or two from a common one.
//!
//! Many right words are that close too, and there is no dictionary to ask. So each such pair is a
//! [`Suspect`](suspect::Suspect) that gets points for and against, and is doubted if it has enough.
//!
//! - `values` and `words` find the suspects, and `variants` the values in another case or spacing.
//! - `spelling` gives points for how the slip looks, and `rows` for the rest of the row.
//! - `suspect` adds what the counts say, and how often the column and the table slip elsewhere.

mod rows;
mod spelling;
mod suspect;
mod values;
mod variants;
mod vocabulary;
mod words;

use vocabulary::Vocabulary;

use super::doubt::Doubt;
use super::stretch::Stretch;

pub(super) fn search(stretch: &Stretch) -> Vec<Doubt> {
    let vocabulary = Vocabulary::of(stretch);
    let mut doubts = variants::search(stretch);
    doubts.extend(values::search(stretch, &vocabulary));
    doubts.extend(words::search(stretch, &vocabulary));
    doubts
}
