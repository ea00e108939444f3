//! What a search holds against some cells of a stretch.

use crate::words::{counted, with_separators, words_of};

pub(super) struct Doubt {
    pub column: usize,
    pub cells: Cells,
    /// It follows a cell's name, as in `"x" in "price" is not a number`, and gives the evidence in counts.
    pub claim: String,
    pub hint: Option<&'static str>,
    /// What the cells should be, if the table shows that.
    pub suggestion: Option<String>,
    /// About the share of such doubts that turn out right.
    pub sureness: f64,
}

pub(super) enum Cells {
    /// All that have one of the values with these ids.
    Values(Vec<u32>),
    Rows(Vec<usize>),
    /// The doubt is about all cells of these rows.
    WholeRows(Vec<usize>),
}

impl Doubt {
    pub(super) fn new(column: usize, cells: Cells, claim: String, sureness: f64) -> Doubt {
        Doubt { column, cells, claim, hint: None, suggestion: None, sureness }
    }

    pub(super) fn suggesting(self, text: Option<&[u8]>) -> Doubt {
        Doubt { suggestion: text.map(|text| String::from_utf8_lossy(text).into()), ..self }
    }
}

/// Such as `1 cell` or `4,210 cells`.
pub(super) fn cells(count: u64) -> String {
    with_separators(&counted(count, "cell"))
}

pub(super) fn rows(count: usize) -> String {
    with_separators(&counted(count as u64, "row"))
}

/// Whether any word of a column's name, such as `zipCode` or `item_id`, is one of `words`.
pub(super) fn has_word(name: &str, words: &[&str]) -> bool {
    let is_wanted = |word: &String| word.split(char::is_numeric).any(|part| words.contains(&part));
    words_of(name).iter().any(is_wanted)
}

#[test]
fn counts_have_their_thousands_marked() {
    let texts = [1, 999, 4210, 1_234_567].map(cells);
    assert_eq!(texts, ["1 cell", "999 cells", "4,210 cells", "1,234,567 cells"]);
}
