//! The values of a column by their masks, if the column is one of codes, amounts or times.

use std::cell::OnceCell;
use std::cmp::Reverse;

use foldhash::HashMap;

use crate::audit::stretch::{Distinct, StretchColumn};
use crate::profile::Letters;
use crate::read::Class;
use crate::value::shape::{DIGIT, SMALL_LETTER, by_mask, class_of, outline, runs};

const MIN_CELLS: u64 = 12;
/// So many values show whether a column is free text, or hexadecimal.
const SAMPLE: usize = 200;
/// An outline is usual if it has one in so many cells.
const CELLS_A_USUAL_OUTLINE: u64 = 10;
const MIN_HEXADECIMAL_BYTES: usize = 16;

pub(super) struct Masks<'a> {
    /// The commonest come first.
    pub groups: Vec<Group<'a>>,
    pub cells: u64,
}

/// The values with one mask.
pub(super) struct Group<'a> {
    pub mask: String,
    pub outline: Vec<u8>,
    pub values: Vec<Distinct<'a>>,
    pub cells: u64,
    /// The cells of all groups with this outline.
    pub outline_cells: u64,
    is_hexadecimal: bool,
    fixed_runs: OnceCell<Vec<bool>>,
}

impl<'a> Masks<'a> {
    /// `None` also if all values have one mask, so that none can be broken.
    pub(super) fn of(column: &'a StretchColumn) -> Option<Masks<'a>> {
        if column.cells_of(Class::Name) + column.cells_of(Class::Date) == 0 {
            return None;
        }
        // The letters of other scripts have no class, and a marker such as `NA` has no shape.
        let values = column
            .values()
            .filter(|it| it.class != Class::Marker && !it.letters.has(Letters::NOT_ASCII));
        if values.clone().all(|value| value.class == Class::Number) {
            return None;
        }
        let step = column.values().len().div_ceil(SAMPLE);
        let sample: Vec<Distinct> = values.clone().step_by(step).collect();
        let is_hexadecimal = 2 * sample.iter().filter(|it| is_hash(it.text)).count() > sample.len();
        if step > 1 && Masks::group(sample, is_hexadecimal).usual_share() < 0.4 {
            return None;
        }
        let classes = &classes(is_hexadecimal);
        let mask = |value: Distinct<'a>| value.text.iter().map(|&byte| classes[usize::from(byte)]);
        let first = Vec::from_iter(mask(values.clone().next()?));
        if values.clone().all(|value| mask(value).eq(first.iter().copied())) {
            return None;
        }
        let masks = Masks::group(values, is_hexadecimal);
        (masks.cells >= MIN_CELLS && masks.usual_share() >= 0.65).then_some(masks)
    }

    fn group(values: impl IntoIterator<Item = Distinct<'a>>, is_hexadecimal: bool) -> Masks<'a> {
        let classes = classes(is_hexadecimal);
        let class = |byte: u8| classes[usize::from(byte)];
        let group = |(mask, values): (Vec<u8>, Vec<Distinct<'a>>)| Group {
            outline: outline(&mask),
            mask: mask.into_iter().map(char::from).collect(),
            cells: values.iter().map(|value| value.count).sum(),
            values,
            outline_cells: 0,
            is_hexadecimal,
            fixed_runs: OnceCell::new(),
        };
        let mut groups: Vec<Group> =
            by_mask(values, |value| value.text, class).into_iter().map(group).collect();
        let mut by_outline = HashMap::<Vec<u8>, u64>::default();
        for group in &groups {
            *by_outline.entry(group.outline.clone()).or_default() += group.cells;
        }
        for group in &mut groups {
            group.outline_cells = by_outline[&group.outline];
        }
        groups.sort_by_key(|group| Reverse(group.cells));
        Masks { groups, cells: by_outline.values().sum() }
    }

    /// The groups that others may be broken from. There is at least one.
    pub(super) fn usual(&self) -> Vec<&Group<'a>> {
        self.groups.iter().filter(|group| self.is_usual(group)).collect()
    }

    fn is_usual(&self, group: &Group) -> bool {
        group.cells > 1
            && group.cells * 100 >= self.cells
            && group.outline_cells * CELLS_A_USUAL_OUTLINE >= self.cells
            && group.outline.contains(&DIGIT)
    }

    fn usual_share(&self) -> f64 {
        let usual = self.groups.iter().filter(|group| self.is_usual(group));
        usual.map(|group| group.cells).sum::<u64>() as f64 / self.cells.max(1) as f64
    }
}

impl<'a> Group<'a> {
    pub(super) fn example(&self) -> &Distinct<'a> {
        &self.values[0]
    }

    /// Whether the values show that this run could have no other length.
    pub(super) fn has_fixed_length(&self, run: usize) -> bool {
        let fixed = || (0..self.outline.len()).map(|run| self.is_fixed(run)).collect();
        self.is_hexadecimal || self.fixed_runs.get_or_init(fixed)[run]
    }

    fn is_fixed(&self, run: usize) -> bool {
        let sample = self.values.iter().step_by(self.values.len().div_ceil(SAMPLE));
        let texts: Vec<(&[u8], u64)> =
            sample.filter_map(|it| Some((runs(it.text).nth(run)?, it.count))).collect();
        let cells = |is_wanted: &dyn Fn(&[u8]) -> bool| {
            texts.iter().filter(|(text, _)| is_wanted(text)).map(|(_, count)| count).sum::<u64>()
        };
        let all = cells(&|_| true);
        let is_constant =
            texts.iter().take(3).any(|(one, _)| 10 * cells(&|text| text == *one) >= 9 * all);
        match self.outline[run] {
            // Decimals lose their last zeros.
            DIGIT if run > 1 && self.outline[run - 2..run] == [DIGIT, b'.'] => false,
            DIGIT => {
                let is_padded = 20 * cells(&|text| text.len() > 1 && text[0] == b'0') >= all;
                let length = texts.first().map_or(0, |(text, _)| text.len());
                let is_year = self.example().class == Class::Date && length == 4;
                // Such as a later group of a telephone number.
                let groups = self.outline.iter().filter(|&&class| class == DIGIT).count();
                let is_group =
                    groups >= 3 && run > 0 && length >= 3 && !self.mask.contains(['A', 'a']);
                is_padded || is_year || is_group || (is_constant && length >= 4)
            }
            // Words are left to the search for typos.
            SMALL_LETTER => false,
            _ => is_constant && self.values.len() >= MIN_CELLS as usize,
        }
    }
}

/// What stands for each byte in a mask.
fn classes(is_hexadecimal: bool) -> [u8; 256] {
    std::array::from_fn(|byte| match byte as u8 {
        byte if is_hexadecimal && byte.is_ascii_hexdigit() => DIGIT,
        byte => class_of(byte),
    })
}

/// A hash or a UUID, in which digits and letters take turns at random.
fn is_hash(text: &[u8]) -> bool {
    text.len() >= MIN_HEXADECIMAL_BYTES
        && text.iter().any(u8::is_ascii_alphabetic)
        && text.iter().all(|byte| byte.is_ascii_hexdigit() || b"-:{}".contains(byte))
}
