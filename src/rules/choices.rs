//! A set of values, as `when` and `one-of` list them.

use std::sync::{Arc, OnceLock};

use crate::cache::Cache;
use crate::document::{Mistake, Node};
use crate::keys::{KeyMap, TextList, TextTable};
use crate::value::{
    Cell, Decimal, Kind, Missing, Notation, OwnedCell, Parser, Value, parse_boolean,
};

/// A value that cells are compared with.
pub(crate) struct Literal {
    /// The value as it was parsed from the rules file or the schema.
    pub cell: OwnedCell,
    /// Whether it keeps that reading, whichever type its column turns out to have.
    pub is_final: bool,
    /// Whether it was written as a string, which also stands for any cell that is spelled so.
    pub is_quoted: bool,
}

impl Literal {
    pub(crate) fn read(node: &Node) -> Result<Literal, Mistake> {
        Ok(Literal { cell: node.untyped_cell()?, is_final: false, is_quoted: node.text().is_ok() })
    }
    /// The value as a cell of type `kind`. A date may be written the ISO way whatever the column's
    /// format, and a number always has a decimal point.
    pub(crate) fn as_kind(&self, kind: &Kind) -> Cell<'_> {
        let written = self.cell.cell();
        let is_as_written = self.is_final
            || kind.is_untyped()
            || (written.value.is_number() && kind.serves(&Kind::Number));
        match str::from_utf8(written.raw).map(|text| kind.parse_literal(text)) {
            Ok(typed) if !is_as_written && typed.value != Value::Invalid => typed,
            _ => kind.localize(written),
        }
    }
}

/// The values as they are listed. Another check may give their column its type.
pub(crate) struct Choices {
    listed: Vec<Literal>,
    by_reading: Cache<(Kind, Notation), ChoiceSet>,
}

impl Choices {
    pub(crate) fn new(listed: Vec<Literal>) -> Choices {
        Choices { listed, by_reading: Cache::default() }
    }

    /// Whether the empty cell is listed, for which an absent column stands.
    pub(crate) fn has_empty(&self) -> bool {
        self.listed.iter().any(|literal| literal.cell.raw.is_empty())
    }

    /// The values, for the cells that `parser` reads.
    pub(crate) fn for_parser(&self, parser: Parser) -> Arc<ChoiceSet> {
        let parser = Parser { missing: &Missing::NONE, ..parser };
        let reading = (parser.kind.clone(), parser.notation);
        self.by_reading.get(&reading, || ChoiceSet::new(&self.listed, parser))
    }
}

/// The values as cells of one type and notation.
pub(crate) struct ChoiceSet {
    /// Those that are numbers, sorted, once a tolerance needs them.
    numbers: OnceLock<Vec<Decimal>>,
    pub listed: Vec<OwnedCell>,
    /// Most cells are spelled just as they are listed, and need no key.
    spellings: TextTable,
    keys: KeyMap<()>,
    has_booleans: bool,
    has_numbers: bool,
    is_ascii: bool,
    /// The [`length_bit`] of every spelling.
    lengths: u64,
}

impl ChoiceSet {
    fn new(literals: &[Literal], parser: Parser) -> ChoiceSet {
        let (mut listed, mut spelled) = (Vec::<OwnedCell>::new(), TextList::default());
        let (mut spellings, mut keys, mut lengths) = (TextTable::default(), KeyMap::default(), 0);
        for literal in literals {
            let (choice, mut key) = (literal.as_kind(parser.kind), Vec::new());
            choice.write_key(&mut key);
            keys.get_or_add(&key, || ());
            // Where points separate thousands, the cell `1.125` is not the number 1.125.
            let as_data = Cell { value: parser.parse(choice.raw), ..choice };
            if literal.is_quoted || !choice.value.is_number() || as_data.equals(choice, None) {
                spelled.push(choice.text(), choice.text().len());
                lengths |= length_bit(choice.text().len());
            }
            listed.push(choice.into());
        }
        spellings.add_all(&spelled, &mut Vec::new());
        ChoiceSet {
            has_booleans: listed.iter().any(|choice| matches!(choice.value, Value::Boolean(_))),
            has_numbers: listed.iter().any(|choice| choice.value.is_number()),
            is_ascii: listed.iter().all(|choice| choice.raw.is_ascii()),
            lengths,
            listed,
            spellings,
            keys,
            numbers: OnceLock::new(),
        }
    }

    /// Whether the first `len` bytes of `padded` are spelled just as a listed value is.
    #[inline(always)]
    pub(crate) fn has_spelling(&self, (padded, len): (&[u8], usize)) -> bool {
        self.lengths & length_bit(len) != 0
            && (len == 0 || self.spellings.find(padded, len).is_some())
    }

    /// `key` is scratch space.
    #[inline]
    pub(crate) fn contains(
        &self,
        cell: Cell,
        tolerance: Option<&Decimal>,
        key: &mut Vec<u8>,
    ) -> bool {
        let mut has = |value: Value| {
            key.clear();
            Cell { value, ..cell }.write_key(key);
            self.keys.get(key).is_some()
        };
        let text = cell.text();
        let may_be_respelled = || match cell.value {
            Value::Text => !(self.is_ascii && text.is_ascii()),
            value => self.has_numbers || !value.is_number(),
        };
        self.has_spelling((text, text.len()))
            || (may_be_respelled() && has(cell.value))
            || (self.has_booleans
                && parse_boolean(cell.text()).is_some_and(|value| has(Value::Boolean(value))))
            || tolerance.is_some_and(|tolerance| self.has_near(cell, tolerance))
    }

    fn has_near(&self, cell: Cell, tolerance: &Decimal) -> bool {
        let Some(number) = cell.decimal() else { return false };
        let numbers = self.numbers.get_or_init(|| {
            let mut numbers: Vec<Decimal> =
                self.listed.iter().filter_map(|choice| choice.cell().decimal()).collect();
            numbers.sort_unstable();
            numbers
        });
        let lowest = number.minus(tolerance);
        let first = numbers.get(numbers.partition_point(|choice| *choice < lowest));
        first.is_some_and(|choice| *choice <= number.plus(tolerance))
    }
}

#[inline]
fn length_bit(len: usize) -> u64 {
    1 << len.min(63)
}
