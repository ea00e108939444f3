//! A shortcut through a pattern's items, for cells that are written the usual way.
//!
//! A step reads a field and the mark after it, with no branch on how many digits the field has.
//! Where steps succeed, they have read what the items would. Where they fail, the items decide.

use super::fields::{Field, Fields};
use super::item::{Item, Number};

#[derive(Clone, Debug)]
pub(super) struct Step {
    action: Action,
    /// The byte that must follow.
    mark: Option<u8>,
}

/// `repr(u8)` gives it a tag of its own, which is quicker to read than one packed into the
/// [`Item`].
#[derive(Clone, Debug)]
#[repr(u8)]
enum Action {
    TwoDigits(Field),
    OneOrTwoDigits(Field),
    FourDigits(Field),
    Name(Field, Box<NameTable>),
    Item(Item),
}

/// Names, which their first letters tell apart.
#[derive(Clone, Debug)]
struct NameTable {
    names: &'static [&'static str],
    letters: usize,
    /// The [`start_of`] each name, and then zeros.
    starts: [u32; 12],
}

pub(super) fn compile(items: &[Item]) -> Vec<Step> {
    let (mut steps, mut rest) = (Vec::new(), items);
    while let [item, after @ ..] = rest {
        let mark = match after {
            [Item::Literal(byte), ..] => Some(*byte),
            // Only a step that fails on a second space may follow.
            [Item::Spaces, next, ..] if !matches!(Action::of(next), Action::Item(_)) => Some(b' '),
            _ => None,
        };
        steps.push(Step { action: Action::of(item), mark });
        rest = &after[usize::from(mark.is_some())..];
    }
    steps
}

/// `Some` if the steps read all of `text`.
#[inline(always)]
pub(super) fn read(steps: &[Step], mut text: &[u8], fields: &mut Fields) -> Option<()> {
    for Step { action, mark } in steps {
        text = action.read(text, fields)?;
        if let Some(mark) = mark {
            text = text.split_first().filter(|(first, _)| *first == mark)?.1;
        }
    }
    text.is_empty().then_some(())
}

impl Action {
    fn of(item: &Item) -> Action {
        match *item {
            Item::Number(Number { field, fewest, most, reserved, .. }) => match (fewest, most) {
                (2, 2) => Action::TwoDigits(field),
                (1, 2) if reserved == 0 => Action::OneOrTwoDigits(field),
                (4, 4) => Action::FourDigits(field),
                _ => Action::Item(*item),
            },
            Item::Name(field, names) => Action::Name(field, Box::new(NameTable::new(names))),
            _ => Action::Item(*item),
        }
    }

    #[inline(always)]
    fn read<'a>(&self, text: &'a [u8], fields: &mut Fields) -> Option<&'a [u8]> {
        let (field, (value, len)) = match self {
            Action::TwoDigits(field) => (field, (two_digits(text)?, 2)),
            Action::OneOrTwoDigits(field) => (field, one_or_two_digits(text)?),
            Action::FourDigits(field) => {
                (field, (two_digits(text)? * 100 + two_digits(&text[2..])?, 4))
            }
            Action::Name(field, table) => (field, table.find(text)?),
            Action::Item(item) => return read_item(item, text, fields),
        };
        fields.set(*field, value)?;
        text.get(len..)
    }
}

/// Kept out of the loop, which it would crowd.
#[inline(never)]
fn read_item<'a>(item: &Item, text: &'a [u8], fields: &mut Fields) -> Option<&'a [u8]> {
    item.read(text, fields)
}

#[inline(always)]
fn two_digits(text: &[u8]) -> Option<i64> {
    let [tens, ones] = text.first_chunk()?.map(|byte| i64::from(byte.wrapping_sub(b'0')));
    (tens < 10 && ones < 10).then_some(tens * 10 + ones)
}

/// The value, and how many digits it has.
#[inline(always)]
fn one_or_two_digits(text: &[u8]) -> Option<(i64, usize)> {
    let digit = |at: usize| i64::from(text.get(at).unwrap_or(&0).wrapping_sub(b'0'));
    let (first, second) = (digit(0), digit(1));
    let value = std::hint::select_unpredictable(second < 10, first * 10 + second, first);
    (first < 10).then_some((value, 1 + usize::from(second < 10)))
}

impl NameTable {
    fn new(names: &'static [&'static str]) -> NameTable {
        let letters = names.iter().map(|name| name.len()).fold(3, usize::min);
        let start = |at: usize| start_of(names.get(at)?.as_bytes(), letters);
        NameTable { names, letters, starts: std::array::from_fn(|at| start(at).unwrap_or(0)) }
    }

    /// The number and the length of the name at the start of `text`.
    #[inline(always)]
    fn find(&self, text: &[u8]) -> Option<(i64, usize)> {
        let start = start_of(text, self.letters)?;
        // A sum, since a search would stop at a place that the processor cannot guess.
        let matches =
            self.starts.iter().zip(1..).map(|(&known, at)| u32::from(known == start) * at);
        let number: u32 = matches.sum();
        let name = self.names.get((number as usize).checked_sub(1)?)?.as_bytes();
        let is_whole =
            text.get(self.letters..name.len())?.eq_ignore_ascii_case(&name[self.letters..]);
        is_whole.then_some((number.into(), name.len()))
    }
}

/// The first two or three letters, in lower case.
#[inline(always)]
fn start_of(text: &[u8], letters: usize) -> Option<u32> {
    let start = [*text.first()?, *text.get(1)?, *text.get(letters - 1)?, 0];
    Some(u32::from_le_bytes(start) | 0x2020_2020)
}
